//! Every state that a trial can reach, listed once for the solver and the sampler's tables.
//!
//! The states hold neither totals nor the count of tries. Totals ride on the branches, and the
//! end of a try points back at the state in which the next begins, so a long plan reuses the
//! states of one try.

use super::{Ledger, Outcome};
use crate::dice::NEGLIGIBLE;

/// Where a branch leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Target(u32);

pub(super) enum Place {
    State(usize),
    Exit(usize),
}

impl Target {
    const EXIT: u32 = 1 << 31;

    pub(super) fn state(number: u32) -> Self {
        Self(number)
    }

    pub(super) fn exit(number: u32) -> Self {
        Self(number | Self::EXIT)
    }

    #[inline]
    pub(super) fn place(self) -> Place {
        let number = (self.0 & !Self::EXIT) as usize;
        if self.0 & Self::EXIT == 0 { Place::State(number) } else { Place::Exit(number) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Branch {
    pub(super) chance: f64,
    pub(super) target: Target,
    /// What it adds to the totals, as an index into [`States::gains`].
    pub(super) gain: u32,
}

/// The end of a try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Exit {
    pub(super) outcome: &'static Outcome,
    /// The state before the next try, unless there can be none.
    pub(super) next: Option<u32>,
}

/// State 0 is the start of a trial.
#[derive(PartialEq)]
pub(crate) struct States {
    /// Where each state's branches lie in `branches`.
    pub(super) rows: Vec<(u32, u32)>,
    pub(super) branches: Vec<Branch>,
    pub(super) exits: Vec<Exit>,
    pub(super) gains: Vec<Ledger>,
    /// Whether a negligible tail was left out, of some roll or of the states.
    pub(crate) open_ended: bool,
    /// If a try can come back to a state: how often it may, with more than a negligible chance.
    pub(super) laps: Option<u32>,
}

impl States {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(super) fn row(&self, state: usize) -> &[Branch] {
        let (first, end) = self.rows[state];
        &self.branches[first as usize..end as usize]
    }

    /// The start of the trial, and of each further try.
    pub(super) fn entries(&self) -> Vec<usize> {
        self.exits.iter().filter_map(|exit| Some(exit.next? as usize)).chain([0]).collect()
    }

    /// Whether some states were too unlikely to follow, and so have no branches.
    pub(super) fn is_cut(&self) -> bool {
        self.rows.iter().any(|(first, end)| first == end)
    }

    /// The states of a try that begins in one of `entries`. `visits` is scratch space, left as it was found.
    pub(super) fn in_order(&self, entries: &[usize], visits: &mut [Visit]) -> Order {
        let mut order = Order::default();
        let mut path: Vec<(usize, usize)> = Vec::new();
        for &entry in entries {
            if visits[entry] == Visit::NotYet {
                visits[entry] = Visit::Open;
                path.push((entry, 0));
            }
            while let Some((state, taken)) = path.last_mut() {
                let unvisited = self.row(*state)[*taken..].iter().find_map(|branch| {
                    *taken += 1;
                    match branch.target.place() {
                        Place::State(next) if visits[next] != Visit::Done => Some(next),
                        _ => None,
                    }
                });
                match unvisited {
                    Some(next) if visits[next] == Visit::Open => order.comes_back = true,
                    Some(next) => {
                        visits[next] = Visit::Open;
                        path.push((next, 0));
                    }
                    None => {
                        visits[*state] = Visit::Done;
                        order.states.push(*state);
                        path.pop();
                    }
                }
            }
        }
        order.states.iter().for_each(|&state| visits[state] = Visit::NotYet);
        order.states.reverse();
        order
    }

    /// Moves the chances in `reached` through a try, lap after lap, until a negligible one is left.
    /// `along` hears of each branch taken. Gives the laps, unless the sums run out.
    pub(super) fn flow(
        &self,
        order: &Order,
        reached: &mut [f64],
        sums_left: &mut u64,
        mut along: impl FnMut(&Branch, f64),
    ) -> Option<u32> {
        for laps in 1.. {
            for &state in &order.states {
                let here = std::mem::take(&mut reached[state]);
                *sums_left = sums_left.checked_sub(4 + 4 * self.row(state).len() as u64)?;
                for branch in self.row(state) {
                    if let Place::State(next) = branch.target.place() {
                        reached[next] += here * branch.chance;
                    }
                    along(branch, here * branch.chance);
                }
            }
            if order.is_done(|state| reached[state]) {
                order.states.iter().for_each(|&state| reached[state] = 0.0);
                return Some(laps);
            }
        }
        None
    }

    /// A state from which the try can never end, if there is one.
    pub(super) fn trap(&self) -> Option<usize> {
        let mut comes_from = vec![Vec::new(); self.len()];
        let mut ending =
            Vec::from_iter((0..self.len()).filter(|&state| self.row(state).is_empty()));
        for state in 0..self.len() {
            for branch in self.row(state) {
                match branch.target.place() {
                    Place::State(next) => comes_from[next].push(state),
                    Place::Exit(_) => ending.push(state),
                }
            }
        }
        let mut can_end = vec![false; self.len()];
        while let Some(state) = ending.pop() {
            can_end[state] = true;
            ending.append(&mut comes_from[state]);
        }
        can_end.iter().rposition(|can_end| !can_end)
    }
}

/// Some states, each before those that it leads to, but for the ways back.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub(super) states: Vec<usize>,
    pub(super) comes_back: bool,
}

impl Order {
    /// Whether a lap has left too little in its states to be worth another.
    pub(super) fn is_done(&self, left: impl Fn(usize) -> f64) -> bool {
        !self.comes_back || self.states.iter().map(|&state| left(state)).sum::<f64>() < NEGLIGIBLE
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visit {
    NotYet,
    Open,
    Done,
}
