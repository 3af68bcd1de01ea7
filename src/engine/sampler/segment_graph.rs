//! The state graph cut into segments, with the tables that the two fast paths sample from.
//!
//! A small trial is one segment. Otherwise one starts wherever many paths meet: at the start of a
//! try, at a checkpoint, and where a loop comes back.

use super::branch_tables::Splits;
use super::packed_graph::Moves;
use super::packing::Packing;
use super::segment::{Leg, Onward};
use super::segment_builder::Survey;
use crate::engine::graph::Place;
use crate::engine::{OutcomeId, Plan, StateGraph};

/// Beyond this, one leg for the whole trial costs a block more than it saves.
const MOST_BRANCHES: usize = 60_000;
/// Legs may hold each of the listed branches so many times over, with other gains behind it.
const MOST_REPEATS: usize = 4;

pub(super) struct Route {
    /// A trial starts on the first.
    pub(super) legs: Vec<Leg>,
    pub(super) splits: Splits,
    pub(super) outcomes: Vec<OutcomeId>,
    pub(super) packing: Packing,
    /// Whether one leg takes every trial to its end.
    pub(super) is_whole: bool,
}

impl Route {
    pub(super) fn new(states: &StateGraph, plan: &Plan, may_be_whole: bool) -> Option<Self> {
        let (moves, survey) = rayon::join(|| Moves::new(states, plan), || Survey::new(states));
        let moves = moves?;
        let may_be_whole = may_be_whole && states.laps.is_none() && !states.is_cut();
        let whole = may_be_whole
            .then(|| survey.legs(&moves, &[0], &vec![None; states.len()], MOST_BRANCHES))
            .flatten();
        let is_whole = whole.is_some();
        let between = |is_waypoint: &[bool]| {
            let is_followed = |&state: &usize| !states.row(state).is_empty();
            let waypoints = (0..states.len()).filter(|&state| is_waypoint[state]);
            let (starts, mut onward) =
                (Vec::from_iter(waypoints.filter(is_followed)), vec![None; states.len()]);
            for (leg, &state) in (0..).zip(&starts) {
                onward[state] =
                    Some(Onward { leg, is_within: !states.checkpoints.contains_key(&state) });
            }
            let room = MOST_BRANCHES + MOST_REPEATS * states.branches.len();
            survey.legs(&moves, &starts, &onward, room)
        };
        let legs = whole
            .or_else(|| between(&waypoints(states)))
            .or_else(|| between(&vec![true; states.len()]))?;
        let Moves { outcomes, packing, .. } = moves;
        Some(Self { legs, splits: survey.splits, outcomes, packing, is_whole })
    }

    /// The trials of a block. A cohort costs a little however few are in it, so more is faster,
    /// but threads need blocks to share, and stragglers take memory.
    pub(super) fn block(&self, trials: u64) -> u64 {
        if self.is_whole {
            return 1 << 20;
        }
        let for_the_legs = self.legs.iter().map(Leg::fewest_trials).sum::<usize>() as u64;
        trials.div_ceil(8).clamp((4 * for_the_legs).clamp(1 << 14, 1 << 18), 3 << 20)
    }
}

/// Where a try begins, a checkpoint lies or a loop comes back.
fn waypoints(states: &StateGraph) -> Vec<bool> {
    let mut is_waypoint = vec![false; states.len()];
    for &state in states.checkpoints.keys() {
        // After the last step there is nothing to wait for.
        is_waypoint[state] =
            !matches!(states.row(state), [only] if matches!(only.target.place(), Place::Exit(_)));
    }
    states.entries().into_iter().for_each(|state| is_waypoint[state] = true);
    if states.laps.is_some() {
        let mut is_behind = vec![false; states.len()];
        for state in states.order().states {
            is_behind[state] = true;
            for branch in states.row(state) {
                if let Place::State(next) = branch.target.place() {
                    is_waypoint[next] |= is_behind[next];
                }
            }
        }
    }
    is_waypoint
}
