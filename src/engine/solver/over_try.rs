//! The distribution of what one try adds to one total, for each way in which the try can end.

use super::distribution::{SUMS_FOR_A_LOOKUP, SolverBudget, TotalDistribution};
use crate::engine::graph::{CYCLE_RESIDUAL, Cycle, Node, TopologicalOrder, VisitMark};
use crate::engine::{StateGraph, WorkLimit};

/// This lists each exit that a try can reach, with the distribution of what it adds to the total on
/// the way.
pub(super) type TryResults<T> = Vec<(usize, T)>;

type OrderedTry = (TopologicalOrder, Vec<Cycle>);

pub(super) struct TrySolver<'a, T> {
    graph: &'a StateGraph,
    pub(super) work: SolverBudget,
    /// For each state that a try begins in, this has the try's states in order, and their cycles.
    orders: Vec<Option<Box<OrderedTry>>>,
    visits: Vec<VisitMark>,
    at_state: Vec<T>,
    at_exit: Vec<T>,
    /// This many points lie in `at_state` and `at_exit`.
    points: usize,
}

impl<'a, T: TotalDistribution> TrySolver<'a, T> {
    pub(super) fn new(graph: &'a StateGraph, limit: WorkLimit) -> Self {
        Self {
            graph,
            work: SolverBudget { sums_left: limit.sums, most_points: limit.points },
            orders: std::iter::repeat_with(|| None).take(graph.len()).collect(),
            visits: vec![VisitMark::NotYet; graph.len()],
            at_state: vec![T::default(); graph.len()],
            at_exit: vec![T::default(); graph.exits.len()],
            points: 0,
        }
    }

    /// Solves a try that begins in `entry`. `gains` has this total's part of each of the graph's
    /// gains. After `None`, which means that the budget ran out, the solver is of no further use.
    pub(super) fn over_try(&mut self, entry: usize, gains: &[T::Total]) -> Option<TryResults<T>> {
        let known = self.orders[entry].take().unwrap_or_else(|| {
            let order = self.graph.in_order(&[entry], &mut self.visits);
            let cycles = order.cycles().map(|cycle| {
                self.graph.cycle(cycle, |_, _, branch| branch.chance, &mut self.work.sums_left)
            });
            let cycles = cycles.collect();
            Box::new((order, cycles))
        });
        let ((order, cycles), mut exits) = (&*known, TryResults::with_capacity(8));
        self.at_state[entry] = T::certain(Default::default());
        self.points = self.at_state[entry].size();
        for (number, (before, cycle)) in order.parts().enumerate() {
            self.leave_each(before, gains, &mut exits)?;
            if let Some(solved) = cycles.get(number) {
                self.solve_cycle(cycle, solved, gains, &mut exits)?;
            }
        }
        // The orders of many long tries would together take more memory than the graph, so only
        // short ones are kept.
        self.orders[entry] = Some(known).filter(|known| entry == 0 || known.0.states.len() < 64);
        exits
            .iter_mut()
            .for_each(|(exit, gained)| std::mem::swap(gained, &mut self.at_exit[*exit]));
        Some(exits)
    }

    /// Moves all that has entered a cycle out of it.
    fn solve_cycle(
        &mut self,
        states: &[usize],
        cycle: &Cycle,
        gains: &[T::Total],
        exits: &mut TryResults<T>,
    ) -> Option<()> {
        let mut visits = Vec::from_iter(states.iter().map(|&state| self.at_state[state].clone()));
        let least = CYCLE_RESIDUAL * visits.iter().map(T::weight).sum::<f64>();
        let is_summed = match &cycle.elimination {
            Some(elimination)
                if least > 0.0
                    && cycle
                        .branches
                        .iter()
                        .any(|branch| gains[branch.gain] != Default::default()) =>
            {
                T::sum_visits(cycle, elimination, gains, &mut visits, &mut self.work)?
            }
            Some(elimination) => {
                let mut points = self.points;
                elimination.sum_visits(&mut visits, |sum, totals, factor| {
                    let (before, sums) = (sum.size(), sum.add(totals, Default::default(), factor));
                    points += sum.size() - before;
                    self.work.spend(sums).filter(|()| points <= self.work.most_points)
                })?;
                true
            }
            None => false,
        };
        if is_summed {
            states
                .iter()
                .zip(&visits)
                .try_for_each(|(&state, totals)| self.leave(state, totals, gains, exits))?;
        }
        while !is_summed
            && states.iter().map(|&state| self.at_state[state].weight()).sum::<f64>() > least
        {
            self.leave_each(states, gains, exits)?;
        }
        states
            .iter()
            .for_each(|&state| self.points -= std::mem::take(&mut self.at_state[state]).size());
        Some(())
    }

    #[inline(always)]
    fn leave_each(
        &mut self,
        states: &[usize],
        gains: &[T::Total],
        exits: &mut TryResults<T>,
    ) -> Option<()> {
        states.iter().try_for_each(|&state| {
            let mut here = std::mem::take(&mut self.at_state[state]);
            self.points -= here.size();
            here.trim();
            self.leave(state, &here, gains, exits)
        })
    }

    /// Moves some totals on from a state, and notes the exits that are reached for the first time.
    #[inline]
    fn leave(
        &mut self,
        state: usize,
        here: &T,
        gains: &[T::Total],
        exits: &mut TryResults<T>,
    ) -> Option<()> {
        let mut sums = SUMS_FOR_A_LOOKUP;
        for branch in self.graph.branches_of(state) {
            let (there, exit) = match branch.target.node() {
                Node::State(next) => (&mut self.at_state[next], None),
                Node::Exit(exit) => (&mut self.at_exit[exit], Some(exit)),
            };
            let before = there.size();
            sums += there.add(here, gains[branch.gain as usize], branch.chance);
            self.points += there.size() - before;
            if let Some(exit) = exit
                && before == 0
                && there.size() > 0
            {
                exits.push((exit, T::default()));
            }
            (self.points <= self.work.most_points).then_some(())?;
        }
        self.work.spend(sums)
    }
}
