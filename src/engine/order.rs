//! The states of a try in the order in which they are solved: one strongly connected component at a time.

use super::elimination::{Elimination, Transitions};
use super::states::{Branch, Place};
use super::{FIRST_ROOM, StateGraph, WorkLimit, components};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A cycle that is too dense to eliminate is gone round until this share of what entered is left.
pub(super) const LEFT_IN_A_CYCLE: f64 = 1e-18;
/// Eliminating a cycle may take so many sums for each of its branches. Past that, going round it is mostly quicker.
const SUMS_FOR_A_BRANCH: u64 = 6000;

/// Some states, each before those that it leads to, but for the ways back within a cycle.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub(super) states: Vec<usize>,
    /// The states of each of these ranges can all reach each other.
    cycles: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visit {
    NotYet,
    Open,
    Done,
}

/// A branch that stays within a cycle. Its states are counted from the cycle's first.
pub(super) struct InnerBranch {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) chance: f64,
    pub(super) gain: usize,
}

pub(super) struct Cycle {
    pub(super) branches: Vec<InnerBranch>,
    /// This is `None` if it takes too much work, or if the cycle cannot be left.
    pub(super) elimination: Option<Elimination>,
}

impl Order {
    pub(super) fn comes_back(&self) -> bool {
        !self.cycles.is_empty()
    }

    pub(super) fn cycles(&self) -> impl Iterator<Item = &[usize]> {
        self.cycles.iter().map(|cycle| &self.states[cycle.clone()])
    }

    /// Gives the states before each cycle, with those of the cycle. The last cycle is empty.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&[usize], &[usize])> {
        let (all, mut done) = (self.states.len(), 0);
        self.cycles.iter().cloned().chain(std::iter::once(all..all)).map(move |cycle| {
            let before = std::mem::replace(&mut done, cycle.end)..cycle.start;
            (&self.states[before], &self.states[cycle])
        })
    }
}

impl Cycle {
    /// Gives how often a way back is taken, from the visits of each state.
    pub(super) fn returns(&self, visits: &[f64]) -> f64 {
        self.branches
            .iter()
            .filter(|it| it.to <= it.from)
            .map(|it| visits[it.from] * it.chance)
            .sum()
    }
}

fn places(states: &[usize]) -> FxHashMap<usize, usize> {
    states.iter().copied().zip(0..).collect()
}

impl StateGraph {
    /// Gives the states of any try.
    pub(super) fn order(&self) -> Order {
        self.in_order(&self.entries(), &mut vec![Visit::NotYet; self.len()])
    }

    /// Gives the states of a try that begins in one of `entries`. `visits` is scratch space, left as it was found.
    pub(super) fn in_order(&self, entries: &[usize], visits: &mut [Visit]) -> Order {
        let (mut states, mut comes_back) = (Vec::with_capacity(FIRST_ROOM), false);
        let mut path: Vec<(usize, usize)> = Vec::with_capacity(FIRST_ROOM);
        for &entry in entries {
            if visits[entry] == Visit::NotYet {
                visits[entry] = Visit::Open;
                path.push((entry, 0));
            }
            while let Some((state, taken)) = path.last_mut() {
                let unvisited = self.row(*state)[*taken..].iter().find_map(|branch| {
                    *taken += 1;
                    branch.target.as_state().filter(|&next| visits[next] != Visit::Done)
                });
                match unvisited {
                    Some(next) if visits[next] == Visit::Open => comes_back = true,
                    Some(next) => {
                        visits[next] = Visit::Open;
                        path.push((next, 0));
                    }
                    None => {
                        visits[*state] = Visit::Done;
                        states.push(*state);
                        path.pop();
                    }
                }
            }
        }
        states.iter().for_each(|&state| visits[state] = Visit::NotYet);
        states.reverse();
        if comes_back { self.by_component(&states) } else { Order { states, cycles: Vec::new() } }
    }

    /// Brings the states of each cycle together, and keeps their order.
    fn by_component(&self, states: &[usize]) -> Order {
        let (places, mut order) = (places(states), Order::default());
        let leads_to = |place: usize| {
            self.row(states[place])
                .iter()
                .filter_map(|branch| Some(places[&branch.target.as_state()?]))
        };
        for mut component in components(states.len(), 0..states.len(), leads_to).into_iter().rev() {
            component.sort_unstable();
            let first = order.states.len();
            order.states.extend(component.iter().map(|&place| states[place]));
            if component.len() > 1 || leads_to(component[0]).any(|next| next == component[0]) {
                order.cycles.push(first..order.states.len());
            }
        }
        order
    }

    /// `chance_of` gives the chance of each branch by its state and its place there.
    pub(super) fn cycle(
        &self,
        states: &[usize],
        chance_of: impl Fn(usize, usize, &Branch) -> f64,
        sums_left: &mut u64,
    ) -> Cycle {
        let (places, mut branches, mut chain) = (places(states), Vec::new(), Vec::new());
        for (from, &state) in states.iter().enumerate() {
            let mut transitions = Transitions::default();
            for (place, branch) in self.row(state).iter().enumerate() {
                let chance = chance_of(state, place, branch);
                match branch.target.as_state().and_then(|next| places.get(&next)) {
                    Some(&to) => {
                        branches.push(InnerBranch { from, to, chance, gain: branch.gain as usize });
                        *transitions.leads_to.entry(to).or_default() += chance;
                    }
                    None => transitions.leaves += chance,
                }
            }
            chain.push(transitions);
        }
        let allowed = (*sums_left / 2).min(SUMS_FOR_A_BRANCH * branches.len() as u64);
        let mut left = allowed;
        let elimination =
            Elimination::new(chain, &mut left).filter(|it| it.traps().next().is_none());
        *sums_left -= allowed - left;
        Cycle { branches, elimination }
    }

    /// Calls `along` for each branch of the first try, with its state and how often it is taken.
    /// It gives `None` if the work outgrows its limit.
    pub(crate) fn flow_from_the_start(
        &self,
        limit: WorkLimit,
        along: impl FnMut(usize, &Branch, f64),
    ) -> Option<()> {
        let order = self.in_order(&[0], &mut vec![Visit::NotYet; self.len()]);
        let mut reached = vec![0.0; self.len()];
        reached[0] = 1.0;
        self.flow(&order, &mut reached, &mut { limit.sums }, along)
    }

    /// Moves the chances in `reached` through a try. `along` hears of each branch, with how often it
    /// is taken. It gives `None` if the sums run out.
    pub(super) fn flow(
        &self,
        order: &Order,
        reached: &mut [f64],
        sums_left: &mut u64,
        along: impl FnMut(usize, &Branch, f64),
    ) -> Option<()> {
        self.flow_by(order, reached, sums_left, |_, _, branch| branch.chance, along)
    }

    /// Does the same with the chance of each branch by its state and its place there.
    pub(super) fn flow_by(
        &self,
        order: &Order,
        reached: &mut [f64],
        sums_left: &mut u64,
        chance_of: impl Fn(usize, usize, &Branch) -> f64,
        mut along: impl FnMut(usize, &Branch, f64),
    ) -> Option<()> {
        let mut leave = |state: usize, here: f64, reached: &mut [f64], sums_left: &mut u64| {
            let row = if here > 0.0 { self.row(state) } else { &[] };
            for (place, branch) in row.iter().enumerate() {
                let chance = here * chance_of(state, place, branch);
                if let Place::State(next) = branch.target.place() {
                    reached[next] += chance;
                }
                along(state, branch, chance);
            }
            sums_left.checked_sub(4 + 4 * row.len() as u64).map(|left| *sums_left = left)
        };
        for (before, cycle) in order.parts() {
            before.iter().try_for_each(|&state| {
                leave(state, std::mem::take(&mut reached[state]), reached, sums_left)
            })?;
            let entering = Vec::from_iter(cycle.iter().map(|&state| reached[state]));
            let least = LEFT_IN_A_CYCLE * entering.iter().sum::<f64>();
            if least > 0.0
                && let Some(elimination) = self.cycle(cycle, &chance_of, sums_left).elimination
            {
                cycle
                    .iter()
                    .zip(elimination.visits(entering))
                    .try_for_each(|(&state, visits)| leave(state, visits, reached, sums_left))?;
            } else {
                while cycle.iter().map(|&state| reached[state]).sum::<f64>() > least {
                    cycle.iter().try_for_each(|&state| {
                        leave(state, std::mem::take(&mut reached[state]), reached, sums_left)
                    })?;
                }
            }
            cycle.iter().for_each(|&state| reached[state] = 0.0);
        }
        Some(())
    }

    /// Gives a number of returns that a try passes with a chance under 1e-60, or `None` if the sums run out.
    pub(super) fn most_laps(&self, order: &Order, sums_left: &mut u64) -> Option<i64> {
        let (places, mut reached, mut returns) =
            (places(&order.states), vec![0.0; self.len()], 1.0);
        let back_to = |state: usize, branch: &Branch| {
            branch.target.as_state().filter(|next| places[next] <= places[&state])
        };
        let after_a_return = order.cycles().flatten().flat_map(|&state| {
            self.row(state).iter().filter_map(move |branch| back_to(state, branch))
        });
        after_a_return.for_each(|state| reached[state] = 1.0);
        self.flow(order, &mut reached, sums_left, |state, branch, chance| {
            returns += back_to(state, branch).map_or(0.0, |_| chance)
        })?;
        // From any state, e times the mean is passed with a chance under 1/e (Markov), and 139 of those make 1e-60.
        Some((139.0 * std::f64::consts::E * returns) as i64)
    }

    /// Gives the gains of the branches that a try can take again and again.
    pub(super) fn repeated_gains(&self) -> Vec<usize> {
        let mut gains = Vec::new();
        for cycle in self.laps.map(|_| self.order()).unwrap_or_default().cycles() {
            let places = places(cycle);
            let stays = |branch: &&Branch| {
                branch.target.as_state().is_some_and(|next| places.contains_key(&next))
            };
            gains.extend(
                cycle
                    .iter()
                    .flat_map(|&state| self.row(state))
                    .filter(stays)
                    .map(|branch| branch.gain as usize),
            );
        }
        gains
    }
}
