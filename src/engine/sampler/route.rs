//! A trial's states, cut into legs: one if that is small enough, and otherwise one from each waypoint.

use super::leg::{Leg, Surveyor};
use super::moves::{Moves, Packing};
use super::splits::Splits;
use crate::engine::states::{Place, Visit};
use crate::engine::{Outcome, States};

/// Beyond this, one leg for the whole trial costs a block more than it saves.
const MOST_BRANCHES: usize = 60_000;
/// Legs may hold each of the listed branches so many times over, with other gains behind it.
const MOST_REPEATS: usize = 4;

pub(super) struct Route {
    /// A trial meets them in this order, but for loops and further tries.
    pub(super) legs: Vec<Leg>,
    /// For each state, the leg that starts there, if any does.
    pub(super) leg_from: Vec<Option<u32>>,
    pub(super) splits: Splits,
    pub(super) outcomes: Vec<&'static Outcome>,
    pub(super) packing: Packing,
    /// Whether one leg takes every trial to its end.
    pub(super) is_whole: bool,
}

impl Route {
    pub(super) fn new(moves: Moves, may_be_whole: bool) -> Option<Self> {
        let (states, mut surveyor) = (moves.states, Surveyor::new(&moves));
        surveyor.room = MOST_BRANCHES;
        let may_be_whole = may_be_whole && states.laps.is_none() && !states.is_cut();
        let whole = may_be_whole.then(|| surveyor.leg(0, |_| false)).flatten();
        let is_whole = whole.is_some();
        let (legs, leg_from) = match whole {
            Some(leg) => (vec![leg], vec![Some(0)]),
            None => {
                let order = followed_in_order(states);
                let mut legs_between = |is_waypoint: &[bool]| {
                    surveyor.room = MOST_BRANCHES + MOST_REPEATS * states.branches.len();
                    legs(&mut surveyor, &order, is_waypoint)
                };
                legs_between(&waypoints(states, &order))
                    .or_else(|| legs_between(&vec![true; states.len()]))?
            }
        };
        let (splits, Moves { outcomes, packing, .. }) = (surveyor.splits, moves);
        Some(Self { legs, leg_from, splits, outcomes, packing, is_whole })
    }

    /// The trials of a block. A cohort costs a little however few are in it, so more is faster,
    /// but threads need blocks to share, and stragglers take memory.
    pub(super) fn block(&self, trials: u64) -> u64 {
        const MOST: u64 = 1 << 20;
        let for_the_legs = self.legs.iter().map(Leg::fewest_trials).sum::<usize>() as u64;
        let least = if self.is_whole { MOST } else { (4 * for_the_legs).clamp(1 << 14, 1 << 18) };
        (trials / 16).clamp(least, MOST).next_power_of_two()
    }
}

fn followed_in_order(states: &States) -> Vec<usize> {
    let mut order =
        states.in_order(&states.entries(), &mut vec![Visit::NotYet; states.len()]).states;
    order.retain(|&state| !states.row(state).is_empty());
    order
}

/// Where a try begins, a campaign's step has ended or a loop comes back.
fn waypoints(states: &States, order: &[usize]) -> Vec<bool> {
    let (mut is_waypoint, mut is_behind) = (vec![false; states.len()], vec![false; states.len()]);
    for state in states.entries().into_iter().chain(states.landmarks.keys().copied()) {
        is_waypoint[state] = true;
    }
    for &state in order {
        is_behind[state] = true;
        for branch in states.row(state) {
            if let Place::State(next) = branch.target.place() {
                is_waypoint[next] |= is_behind[next];
            }
        }
    }
    is_waypoint
}

fn legs(
    surveyor: &mut Surveyor,
    order: &[usize],
    is_waypoint: &[bool],
) -> Option<(Vec<Leg>, Vec<Option<u32>>)> {
    let (mut legs, mut leg_from) = (Vec::new(), vec![None; is_waypoint.len()]);
    for &start in order.iter().filter(|&&state| is_waypoint[state]) {
        leg_from[start] = Some(legs.len() as u32);
        legs.push(surveyor.leg(start as u32, |state| is_waypoint[state as usize])?);
    }
    Some((legs, leg_from))
}
