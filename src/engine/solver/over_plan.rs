//! One total's distribution over a whole plan, by convolving the results of one try after another.
//!
//! Between tries, all that matters is the state in which the next begins and the successes so far.

use super::distribution::{SUMS_FOR_A_LOOKUP, TotalDistribution};
use super::over_try::{TryResults, TrySolver};
use crate::engine::{OutcomeId, Plan, StateGraph, WeightMap, WorkLimit};
use std::collections::BTreeMap;

/// Gives the chance of a try's least likely outcome.
fn least_likely(graph: &StateGraph, results: &TryResults<impl TotalDistribution>) -> f64 {
    let mut chances = Vec::<(OutcomeId, f64)>::new();
    for (exit, gained) in results {
        *graph.exits[*exit].outcome.entry_in(&mut chances) += gained.weight();
    }
    chances.into_iter().fold(1.0, |least, (_, chance)| chance.min(least))
}

/// This has the total's distribution in the trials that end in each outcome.
pub(super) type ByOutcome<T> = Vec<(OutcomeId, T)>;

pub(super) struct PlanSolver<'a, T> {
    graph: &'a StateGraph,
    plan: &'a Plan,
    tries: TrySolver<'a, T>,
    pub(super) least_in_a_try: f64,
    /// These two are keyed by the state in which a try begins and the successes before it. The
    /// first is for this try, and the second for the next.
    playing: WeightMap<(usize, u32), T>,
    going_on: WeightMap<(usize, u32), T>,
}

impl<'a, T: TotalDistribution> PlanSolver<'a, T> {
    pub(super) fn new(graph: &'a StateGraph, plan: &'a Plan, limit: WorkLimit) -> Self {
        let (playing, going_on) = Default::default();
        Self {
            graph,
            plan,
            tries: TrySolver::new(graph, limit),
            least_in_a_try: 1.0,
            playing,
            going_on,
        }
    }

    pub(super) fn over_plan(&mut self, gains: &[T::Total]) -> Option<ByOutcome<T>> {
        let Self { graph, plan, playing, going_on, .. } = self;
        let mut known_tries = BTreeMap::<usize, TryResults<T>>::new();
        let start = T::certain(Default::default());
        let (mut ended, mut points) = (ByOutcome::with_capacity(8), start.size());
        *playing.weight_of(&(0, 0)) = start;

        for tries in 1..=plan.tries {
            for (&(entry, successes), before) in playing.each_mut() {
                points -= before.size();
                before.trim();
                let results = match known_tries.get(&entry) {
                    Some(results) => results,
                    None => {
                        let results = self.tries.over_try(entry, gains)?;
                        points +=
                            results.iter().map(|(_, gained)| 2 + gained.size()).sum::<usize>();
                        if graph.tail.is_some() {
                            self.least_in_a_try =
                                self.least_in_a_try.min(least_likely(graph, &results));
                        }
                        known_tries.entry(entry).or_insert(results)
                    }
                };
                for (exit, gained) in results {
                    let exit = graph.exits[*exit];
                    let successes = successes + u32::from(exit.outcome.is_success());
                    let after = match exit.next {
                        Some(next) if !plan.is_over(true, tries, successes) => {
                            // Trials that can no longer win all play alike, so they are merged.
                            let in_reach = successes + plan.tries - tries >= plan.successes;
                            let successes = if in_reach { successes } else { 0 };
                            going_on.weight_of(&(next as usize, successes))
                        }
                        _ => plan.final_outcome(exit.outcome, successes).entry_in(&mut ended),
                    };
                    let (work, size) = (&mut self.tries.work, after.size());
                    after.add_sum(before, gained, work)?;
                    points += after.size() - size;
                    work.spend(SUMS_FOR_A_LOOKUP).filter(|()| points <= work.most_points)?;
                }
                *before = T::default();
            }
            playing.clear();
            std::mem::swap(playing, going_on);
        }
        Some(ended)
    }
}
