//! Pushing probability through the states of a try, to find how often each branch is taken.
//!
//! States outside cycles are passed once, in topological order. Each cycle is solved as a linear
//! system or, if it is too dense for that, iterated until almost nothing is left in it.

use super::elimination::{Elimination, Transitions};
use super::order::{TopologicalOrder, VisitMark, places};
use super::state_graph::{Branch, Node, StateGraph};
use crate::engine::WorkLimit;

/// A cycle that is too dense to eliminate is iterated until this share of what entered it is left.
pub(in crate::engine) const CYCLE_RESIDUAL: f64 = 1e-18;
/// Eliminating a cycle may take this many sums for each of its branches. Past that, iterating is
/// mostly quicker.
const SUMS_FOR_A_BRANCH: u64 = 6000;

/// This is a branch that stays within a cycle. Its states are counted from the cycle's first.
pub(in crate::engine) struct InnerBranch {
    pub(in crate::engine) from: usize,
    pub(in crate::engine) to: usize,
    pub(in crate::engine) chance: f64,
    pub(in crate::engine) gain: usize,
}

pub(in crate::engine) struct Cycle {
    pub(in crate::engine) branches: Vec<InnerBranch>,
    /// This is `None` if it takes too much work, or if the cycle cannot be left.
    pub(in crate::engine) elimination: Option<Elimination>,
}

impl Cycle {
    /// Gives how often a back edge is taken, from the visits to each state.
    pub(in crate::engine) fn returns(&self, visits: &[f64]) -> f64 {
        self.branches
            .iter()
            .filter(|it| it.to <= it.from)
            .map(|it| visits[it.from] * it.chance)
            .sum()
    }
}

impl StateGraph {
    /// Prepares a strongly connected component for solving. `chance_of` gives each branch's chance
    /// from its state and its place there.
    pub(in crate::engine) fn cycle(
        &self,
        states: &[usize],
        chance_of: impl Fn(usize, usize, &Branch) -> f64,
        sums_left: &mut u64,
    ) -> Cycle {
        let (places, mut branches, mut chain) = (places(states), Vec::new(), Vec::new());
        for (from, &state) in states.iter().enumerate() {
            let mut transitions = Transitions::default();
            for (place, branch) in self.branches_of(state).iter().enumerate() {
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
        let order = self.in_order(&[0], &mut vec![VisitMark::NotYet; self.len()]);
        let mut reached = vec![0.0; self.len()];
        reached[0] = 1.0;
        self.flow(&order, &mut reached, &mut { limit.sums }, along)
    }

    /// Pushes the probability in `reached` through a try, and calls `along` for each branch with
    /// how often it is taken. It gives `None` if the sums run out.
    pub(in crate::engine) fn flow(
        &self,
        order: &TopologicalOrder,
        reached: &mut [f64],
        sums_left: &mut u64,
        along: impl FnMut(usize, &Branch, f64),
    ) -> Option<()> {
        self.flow_by(order, reached, sums_left, |_, _, branch| branch.chance, along)
    }

    /// Does the same, where `chance_of` gives each branch's chance from its state and its place
    /// there.
    pub(in crate::engine) fn flow_by(
        &self,
        order: &TopologicalOrder,
        reached: &mut [f64],
        sums_left: &mut u64,
        chance_of: impl Fn(usize, usize, &Branch) -> f64,
        mut along: impl FnMut(usize, &Branch, f64),
    ) -> Option<()> {
        let mut leave = |state: usize, here: f64, reached: &mut [f64], sums_left: &mut u64| {
            let branches = if here > 0.0 { self.branches_of(state) } else { &[] };
            for (place, branch) in branches.iter().enumerate() {
                let chance = here * chance_of(state, place, branch);
                if let Node::State(next) = branch.target.node() {
                    reached[next] += chance;
                }
                along(state, branch, chance);
            }
            sums_left.checked_sub(4 + 4 * branches.len() as u64).map(|left| *sums_left = left)
        };
        for (before, cycle) in order.parts() {
            before.iter().try_for_each(|&state| {
                leave(state, std::mem::take(&mut reached[state]), reached, sums_left)
            })?;
            let entering = Vec::from_iter(cycle.iter().map(|&state| reached[state]));
            let least = CYCLE_RESIDUAL * entering.iter().sum::<f64>();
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

    /// Gives a bound on the back edges that a try takes, which it passes with a chance under 1e-60.
    /// It gives `None` if the sums run out.
    pub(in crate::engine) fn most_returns(
        &self,
        order: &TopologicalOrder,
        sums_left: &mut u64,
    ) -> Option<i64> {
        let (places, mut reached, mut returns) =
            (places(&order.states), vec![0.0; self.len()], 1.0);
        let back_to = |state: usize, branch: &Branch| {
            branch.target.as_state().filter(|next| places[next] <= places[&state])
        };
        let after_a_return = order.cycles().flatten().flat_map(|&state| {
            self.branches_of(state).iter().filter_map(move |branch| back_to(state, branch))
        });
        after_a_return.for_each(|state| reached[state] = 1.0);
        self.flow(order, &mut reached, sums_left, |state, branch, chance| {
            returns += back_to(state, branch).map_or(0.0, |_| chance)
        })?;
        // By Markov's inequality, e times the mean is passed with a chance under 1/e from any
        // state, and 139 of those in a row make 1e-60.
        Some((139.0 * std::f64::consts::E * returns) as i64)
    }

    /// Gives the gains of the branches that a try can take again and again.
    pub(in crate::engine) fn repeated_gains(&self) -> Vec<usize> {
        let mut gains = Vec::new();
        for cycle in self.most_returns.map(|_| self.order()).unwrap_or_default().cycles() {
            let places = places(cycle);
            let stays = |branch: &&Branch| {
                branch.target.as_state().is_some_and(|next| places.contains_key(&next))
            };
            gains.extend(
                cycle
                    .iter()
                    .flat_map(|&state| self.branches_of(state))
                    .filter(stays)
                    .map(|branch| branch.gain as usize),
            );
        }
        gains
    }
}
