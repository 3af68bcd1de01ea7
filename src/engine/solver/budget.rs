//! An exact quantile of what a caster who keeps trying spends before the first success.
//!
//! Casters are followed in the order of what they have spent, as in Dijkstra's algorithm, until
//! enough of them have succeeded.

use super::over_try::{TryResults, TrySolver};
use crate::engine::{Histogram, MetricId, StateGraph, WorkLimit};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

pub(crate) enum Budget {
    Suffices(f64),
    /// Too many casters never succeed.
    NoneSuffices,
    TooMuchWork,
}

/// An entry of the queue takes about as long as this many additions.
const SUMS_FOR_AN_ENTRY: usize = 64;

pub(crate) fn budget(
    graph: &StateGraph,
    metric: MetricId,
    enough: f64,
    limit: WorkLimit,
) -> Budget {
    search(graph, metric, enough, limit).unwrap_or(Budget::TooMuchWork)
}

/// Gives `None` if the work outgrows its limit, or the total can fall.
fn search(graph: &StateGraph, metric: MetricId, enough: f64, limit: WorkLimit) -> Option<Budget> {
    let gains = Vec::from_iter(graph.gains.iter().map(|gain| gain[metric]));
    // A total that can fall has no such order.
    gains.iter().all(|&gain| gain >= 0).then_some(())?;
    let (mut solver, mut tries) =
        (TrySolver::new(graph, limit), BTreeMap::<u32, TryResults<Histogram>>::new());
    // The queue is keyed by the ticks spent and the state in which the next try begins, which is
    // `None` after a success.
    let mut casters = BTreeMap::from([((0i128, Some(0)), 1.0)]);
    let mut succeeded = 0.0;
    while let Some(((spent, entry), share)) = casters.pop_first() {
        let Some(entry) = entry else {
            succeeded += share;
            if succeeded >= enough - 1e-11 {
                return Some(Budget::Suffices(spent as f64 / metric.ticks_per_unit()));
            }
            continue;
        };
        let results = match tries.entry(entry) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(solver.over_try(entry as usize, &gains)?),
        };
        let endings = results.iter().flat_map(|(exit, gained)| {
            gained.points().iter().map(|&(gain, chance)| (graph.exits[*exit], gain, chance))
        });
        // A failure that costs nothing and changes nothing can be left out.
        let endings = endings.filter(|&(exit, gain, _)| gain > 0 || exit.next != Some(entry));
        let leaves: f64 = endings.clone().map(|(.., chance)| chance).sum();
        for (exit, gain, chance) in
            endings.filter(|(exit, ..)| exit.outcome.is_success() || exit.next.is_some())
        {
            solver.work.spend(SUMS_FOR_AN_ENTRY)?;
            if share * chance / leaves > 1e-20 {
                *casters.entry((spent + i128::from(gain), exit.next)).or_default() +=
                    share * chance / leaves;
            }
        }
    }
    Some(Budget::NoneSuffices)
}
