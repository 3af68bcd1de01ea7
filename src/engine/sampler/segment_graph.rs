//! The state graph cut into segments, with the tables that the two fast paths sample from.
//!
//! A small trial is one segment. Otherwise one starts wherever many paths meet: at the start of a
//! try, at a checkpoint, and where a loop comes back.

use super::branch_tables::BranchTables;
use super::packed_graph::PackedGraph;
use super::packing::Packing;
use super::segment::{NextSegment, Segment};
use super::segment_builder::SegmentBuilder;
use crate::engine::graph::Node;
use crate::engine::{OutcomeId, Plan, StateGraph};

/// Beyond this many branches, one segment for the whole trial costs a block more than it saves.
const MOST_BRANCHES: usize = 60_000;
/// The segments may hold each of the graph's branches this many times, after different gains.
const MOST_REPEATS: usize = 4;

pub(super) struct SegmentGraph {
    /// A trial starts in the first segment.
    pub(super) segments: Vec<Segment>,
    pub(super) tables: BranchTables,
    pub(super) outcomes: Vec<OutcomeId>,
    pub(super) packing: Packing,
    /// This is set if one segment takes every trial to its end.
    pub(super) is_one_segment: bool,
}

impl SegmentGraph {
    pub(super) fn new(graph: &StateGraph, plan: &Plan, may_be_one: bool) -> Option<Self> {
        let (packed, builder) =
            rayon::join(|| PackedGraph::new(graph, plan), || SegmentBuilder::new(graph));
        let packed = packed?;
        let may_be_one = may_be_one && graph.most_returns.is_none() && !graph.is_truncated();
        let one = may_be_one
            .then(|| builder.segments(&packed, &[0], &vec![None; graph.len()], MOST_BRANCHES))
            .flatten();
        let is_one_segment = one.is_some();
        let between = |is_start: &[bool]| {
            let is_expanded = |&state: &usize| !graph.branches_of(state).is_empty();
            let segment_starts = (0..graph.len()).filter(|&state| is_start[state]);
            let (starts, mut onward) =
                (Vec::from_iter(segment_starts.filter(is_expanded)), vec![None; graph.len()]);
            for (segment, &state) in (0..).zip(&starts) {
                onward[state] = Some(NextSegment {
                    segment,
                    is_within: !graph.checkpoints.contains_key(&state),
                });
            }
            let room = MOST_BRANCHES + MOST_REPEATS * graph.branches.len();
            builder.segments(&packed, &starts, &onward, room)
        };
        let segments = one
            .or_else(|| between(&segment_starts(graph)))
            .or_else(|| between(&vec![true; graph.len()]))?;
        let PackedGraph { outcomes, packing, .. } = packed;
        Some(Self { segments, tables: builder.tables, outcomes, packing, is_one_segment })
    }

    /// Gives the trials of a block. A cohort costs a little however few are in it, so more is
    /// faster, but threads need blocks to share, and particles take memory.
    pub(super) fn block(&self, trials: u64) -> u64 {
        if self.is_one_segment {
            return 1 << 20;
        }
        let for_the_segments =
            self.segments.iter().map(Segment::fewest_trials).sum::<usize>() as u64;
        trials.div_ceil(8).clamp((4 * for_the_segments).clamp(1 << 14, 1 << 18), 3 << 20)
    }
}

/// Marks each state where a try begins, a checkpoint lies or a loop comes back.
fn segment_starts(graph: &StateGraph) -> Vec<bool> {
    let mut is_start = vec![false; graph.len()];
    for &state in graph.checkpoints.keys() {
        // A checkpoint that leads straight to the end is not worth waiting at.
        is_start[state] = !matches!(graph.branches_of(state), [only] if matches!(only.target.node(), Node::Exit(_)));
    }
    graph.entries().into_iter().for_each(|state| is_start[state] = true);
    if graph.most_returns.is_some() {
        let mut is_behind = vec![false; graph.len()];
        for state in graph.order().states {
            is_behind[state] = true;
            for branch in graph.branches_of(state) {
                if let Node::State(next) = branch.target.node() {
                    is_start[next] |= is_behind[next];
                }
            }
        }
    }
    is_start
}
