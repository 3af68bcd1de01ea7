//! Building segments, by following every path from a segment's first state as far as the next
//! segment.

use super::branch_tables::BranchTables;
use super::packed_graph::{PackedBranch, PackedGraph};
use super::packing::Packed;
use super::segment::{Cohort, NextSegment, Segment, SegmentEnd};
use crate::engine::{Numbered, StateGraph};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Fewer segments than this are not worth another thread.
const SEGMENTS_FOR_A_THREAD: usize = 256;

/// The builder first gives each state a branch table, which all segments then share.
pub(super) struct SegmentBuilder {
    pub(super) tables: BranchTables,
    /// Each state has here its table, and its range of `branch_order`.
    by_state: Vec<(u32, Range<u32>)>,
    /// This maps each branch of a state's table to its place among the state's own branches.
    branch_order: Vec<u32>,
}

impl SegmentBuilder {
    pub(super) fn new(graph: &StateGraph) -> Self {
        let mut builder = Self {
            tables: BranchTables::default(),
            by_state: Vec::new(),
            branch_order: Vec::new(),
        };
        // Tables are shared by the bits of their chances, the likeliest first. Many states roll
        // alike, and the cache holds few tables.
        let mut shared = FxHashMap::<Vec<u64>, (u32, Vec<usize>)>::default();
        let (mut order, mut chances) = (Vec::new(), Vec::new());
        for branches in (0..graph.len()).map(|state| graph.branches_of(state)) {
            let (bits, first) =
                (|at: u32| branches[at as usize].chance.to_bits(), builder.branch_order.len());
            order.splice(.., 0..branches.len() as u32);
            order.sort_by_key(|&branch| Reverse(bits(branch)));
            chances.splice(.., order.iter().map(|&branch| bits(branch)));
            let (table, branch_order) = match shared.get(&chances) {
                Some(known) => known,
                None => {
                    let table = builder.tables.add(chances.iter().map(|&it| f64::from_bits(it)));
                    shared.entry(chances.clone()).or_insert(table)
                }
            };
            builder.branch_order.extend(branch_order.iter().map(|&branch| order[branch]));
            builder.by_state.push((*table, first as u32..builder.branch_order.len() as u32));
        }
        builder
    }

    /// Builds a segment from each of the `starts`, as far as the trial's end or a state that has an
    /// entry in `onward`. Every loop must have such a state. It gives `None` if together the
    /// segments have more branches than `room`.
    pub(super) fn segments(
        &self,
        packed: &PackedGraph,
        starts: &[usize],
        onward: &[Option<NextSegment>],
        room: usize,
    ) -> Option<Vec<Segment>> {
        let taken = AtomicUsize::new(0);
        let build = |cohorts: &mut CohortGraph, &start: &usize| {
            cohorts.explore(start, self, packed, onward, room.checked_sub(taken.load(Relaxed))?)?;
            let branches = cohorts.next.len();
            (taken.fetch_add(branches, Relaxed) + branches <= room).then(|| cohorts.in_order(self))
        };
        starts
            .par_iter()
            .with_min_len(SEGMENTS_FOR_A_THREAD)
            .map_init(CohortGraph::default, build)
            .collect()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum CohortKey {
    Playing(u32, Packed),
    Arrived(SegmentEnd),
}

/// This holds the cohorts of the segment that is being built, and is reused for the next.
#[derive(Default)]
struct CohortGraph {
    met: Numbered<CohortKey>,
    /// Each cohort has here its range of `next`, which lists the cohorts that it leads to.
    leads_to: Vec<Range<usize>>,
    next: Vec<u32>,
    // The rest is scratch space, kept to save allocations.
    waiting_for: Vec<u32>,
    ready: Vec<u32>,
    numbers: Vec<u32>,
}

impl CohortGraph {
    fn explore(
        &mut self,
        start: usize,
        builder: &SegmentBuilder,
        packed: &PackedGraph,
        onward: &[Option<NextSegment>],
        room: usize,
    ) -> Option<()> {
        let Self { met, leads_to, next, .. } = self;
        met.clear();
        leads_to.clear();
        next.clear();
        met.number(&CohortKey::Playing(start as u32, 0));
        while let Some(cohort) = met.items.get(leads_to.len()).filter(|_| next.len() <= room) {
            let first = next.len();
            if let CohortKey::Playing(state, gained) = *cohort {
                let (branches, branch_order) =
                    (packed.graph.branches_of(state as usize), &builder.by_state[state as usize].1);
                for &branch in
                    &builder.branch_order[branch_order.start as usize..branch_order.end as usize]
                {
                    let cohort =
                        CohortKey::after(packed.along(&branches[branch as usize], gained), onward);
                    next.push(met.number(&cohort).0);
                }
            }
            leads_to.push(first..next.len());
        }
        (next.len() <= room).then_some(())
    }

    /// Numbers the cohorts in topological order, by Kahn's algorithm.
    fn in_order(&mut self, builder: &SegmentBuilder) -> Segment {
        let Self { met, leads_to, next, waiting_for, ready, numbers } = self;
        let is_playing = |cohort: &&CohortKey| matches!(cohort, CohortKey::Playing(..));
        let playing = met.items.iter().filter(is_playing).count();
        let (mut cohorts, mut ends) =
            (Vec::with_capacity(playing), Vec::with_capacity(met.items.len() - playing));
        // The last call counted every entry down to 0, so none needs clearing.
        waiting_for.resize(met.items.len(), 0);
        numbers.resize(met.items.len(), 0);
        next.iter().for_each(|&cohort| waiting_for[cohort as usize] += 1);
        ready.push(0);
        while let Some(cohort) = ready.pop().map(|cohort| cohort as usize) {
            let leads_to = leads_to[cohort].clone();
            numbers[cohort] = match met.items[cohort] {
                CohortKey::Playing(state, _) => {
                    let table = builder.by_state[state as usize].0;
                    cohorts.push(Cohort { table, first_next: leads_to.start as u32 });
                    cohorts.len() - 1
                }
                CohortKey::Arrived(end) => {
                    ends.push(end);
                    playing + ends.len() - 1
                }
            } as u32;
            for &next in &next[leads_to] {
                waiting_for[next as usize] -= 1;
                ready.extend((waiting_for[next as usize] == 0).then_some(next));
            }
        }
        let next = next.iter().map(|&cohort| numbers[cohort as usize]).collect();
        Segment { cohorts: cohorts.into(), next, ends: ends.into() }
    }
}

impl CohortKey {
    #[inline]
    fn after(
        PackedBranch { gain, next, outcome }: PackedBranch,
        onward: &[Option<NextSegment>],
    ) -> Self {
        let onward = match next.map(|state| (state, onward[state as usize])) {
            Some((state, None)) => return Self::Playing(state, gain),
            Some((_, Some(it))) => {
                Some(NextSegment { is_within: it.is_within && outcome.is_none(), ..it })
            }
            None => None,
        };
        Self::Arrived(SegmentEnd { gain, onward, outcome })
    }
}
