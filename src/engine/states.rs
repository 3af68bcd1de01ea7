//! Every state that a trial can reach, listed once for the solver and the sampler's tables.
//!
//! The states hold neither totals nor the count of tries. Totals ride on the branches, and the
//! end of a try points back at the state in which the next begins, so a long plan reuses the
//! states of one try.

use super::{FIRST_ROOM, Landmark, Ledger, Metric, Outcome};
use crate::dice::NEGLIGIBLE;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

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

#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) chance: f64,
    pub(super) target: Target,
    /// What it adds to the totals, as an index into [`States::gains`].
    pub(super) gain: u32,
}

/// The end of a try.
#[derive(Clone, Copy, Debug, Eq)]
pub(super) struct Exit {
    pub(super) outcome: &'static Outcome,
    /// The state before the next try, unless there can be none.
    pub(super) next: Option<u32>,
}

/// Mostly the address tells, which spares comparing the outcome's words.
impl PartialEq for Exit {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.next == other.next
            && (std::ptr::eq(self.outcome, other.outcome) || self.outcome == other.outcome)
    }
}

impl Hash for Exit {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.outcome, self.next).hash(hasher);
    }
}

/// State 0 is the start of a trial.
#[derive(Clone)]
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
    /// In a campaign: the states between steps, and the outcomes that [`Metric::FIRST_LOSS`] numbers.
    pub(super) landmarks: FxHashMap<usize, Landmark>,
    pub(super) losses: Vec<&'static Outcome>,
}

impl States {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// But for rounding, since the same chances may have been added up in another order.
    pub(crate) fn are_as(&self, other: &Self) -> bool {
        let is_as = |(one, other): (&Branch, &Branch)| {
            (one.target, one.gain) == (other.target, other.gain)
                && (one.chance - other.chance).abs() <= 1e-13 * one.chance
        };
        let Self { rows, branches, exits, gains, open_ended, laps, landmarks, losses } = other;
        (&self.rows, &self.exits, &self.gains) == (rows, exits, gains)
            && (&self.open_ended, &self.laps) == (open_ended, laps)
            && (&self.landmarks, &self.losses) == (landmarks, losses)
            && self.branches.iter().zip(branches).all(is_as)
    }

    #[inline]
    pub(super) fn row(&self, state: usize) -> &[Branch] {
        let (first, end) = self.rows[state];
        &self.branches[first as usize..end as usize]
    }

    #[inline]
    pub(super) fn first_loss(&self, ticks: i64) -> Option<&'static Outcome> {
        if ticks == 0 {
            None
        } else {
            self.losses.get(Metric::FIRST_LOSS.amount(ticks) as usize - 1).copied()
        }
    }

    pub(super) fn comes_back(&self) -> bool {
        self.in_order(&self.entries(), &mut vec![Visit::NotYet; self.len()]).comes_back
    }

    /// How often a try may come back to a state: `Some(None)` if never. `None` if the sums run out.
    pub(super) fn count_laps(&self, sums_left: &mut u64) -> Option<Option<u32>> {
        let (entries, mut reached) = (self.entries(), vec![0.0; self.len()]);
        let order = self.in_order(&entries, &mut vec![Visit::NotYet; self.len()]);
        entries.into_iter().for_each(|entry| reached[entry] = 1.0);
        if order.comes_back {
            self.flow(&order, &mut reached, sums_left, |_, _, _| ()).map(Some)
        } else {
            Some(None)
        }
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
        let mut order = Order { states: Vec::with_capacity(FIRST_ROOM), comes_back: false };
        let mut path: Vec<(usize, usize)> = Vec::with_capacity(FIRST_ROOM);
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
        along: impl FnMut(usize, &Branch, f64),
    ) -> Option<u32> {
        self.flow_by(order, reached, sums_left, |_, _, branch| branch.chance, along)
    }

    /// [`Self::flow`], with the chance of each branch by its state and its place there.
    pub(super) fn flow_by(
        &self,
        order: &Order,
        reached: &mut [f64],
        sums_left: &mut u64,
        chance_of: impl Fn(usize, usize, &Branch) -> f64,
        mut along: impl FnMut(usize, &Branch, f64),
    ) -> Option<u32> {
        for laps in 1.. {
            for &state in &order.states {
                let here = std::mem::take(&mut reached[state]);
                let row = if here > 0.0 { self.row(state) } else { &[] };
                *sums_left = sums_left.checked_sub(4 + 4 * row.len() as u64)?;
                for (place, branch) in row.iter().enumerate() {
                    let chance = here * chance_of(state, place, branch);
                    if let Place::State(next) = branch.target.place() {
                        reached[next] += chance;
                    }
                    along(state, branch, chance);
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
