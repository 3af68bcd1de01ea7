//! What one try adds to one total, for each way in which it can end.

use super::states::{Order, Place, Visit};
use super::{Spread, States, WorkLimit};

/// For each exit that a try can reach, what it adds to the total on the way.
pub(super) type TryResults = Vec<(usize, Spread)>;

/// What making or finding a spread costs, in sums.
pub(super) const LOOKUP: usize = 16;

pub(super) struct TrySolver<'a> {
    states: &'a States,
    sums_left: u64,
    /// For each state that a try begins in, the try's states in order.
    orders: Vec<Order>,
    visits: Vec<Visit>,
    at_state: Vec<Spread>,
    at_exit: Vec<Spread>,
}

impl<'a> TrySolver<'a> {
    pub(super) fn new(states: &'a States, limit: WorkLimit) -> Self {
        Self {
            states,
            sums_left: limit.sums,
            orders: vec![Order::default(); states.len()],
            visits: vec![Visit::NotYet; states.len()],
            at_state: vec![Spread::default(); states.len()],
            at_exit: vec![Spread::default(); states.exits.len()],
        }
    }

    pub(super) fn spend(&mut self, sums: usize) -> Option<()> {
        self.sums_left = self.sums_left.checked_sub(sums as u64)?;
        Some(())
    }

    /// `gains` are the total's share of each of the states' gains.
    pub(super) fn over_try(&mut self, entry: usize, gains: &[i64]) -> Option<TryResults> {
        let mut order = std::mem::take(&mut self.orders[entry]);
        if order.states.is_empty() {
            order = self.states.in_order(&[entry], &mut self.visits);
        }
        let mut exits = TryResults::with_capacity(8);
        self.at_state[entry] = Spread::certain(0);
        loop {
            order.states.iter().try_for_each(|&state| self.leave(state, gains, &mut exits))?;
            if order.is_done(|state| self.at_state[state].weight()) {
                break;
            }
        }
        for &state in &order.states {
            self.at_state[state] = Spread::default();
        }
        self.orders[entry] = order;
        exits
            .iter_mut()
            .for_each(|(exit, gained)| std::mem::swap(gained, &mut self.at_exit[*exit]));
        Some(exits)
    }

    /// Moves on all that has reached a state, and notes the exits that are reached for the first time.
    #[inline]
    fn leave(&mut self, state: usize, gains: &[i64], exits: &mut TryResults) -> Option<()> {
        let mut here = std::mem::take(&mut self.at_state[state]);
        here.trim();
        let mut sums = LOOKUP;
        for branch in self.states.row(state) {
            let there = match branch.target.place() {
                Place::State(next) => &mut self.at_state[next],
                Place::Exit(exit) => {
                    if self.at_exit[exit].points().is_empty() {
                        exits.push((exit, Spread::default()));
                    }
                    &mut self.at_exit[exit]
                }
            };
            sums += there.add(&here, gains[branch.gain as usize], branch.chance);
        }
        self.spend(sums)
    }
}
