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
const SUMS_FOR_AN_ENTRY: u64 = 64;

/// Each graph comes with the share of casters who play it.
pub(crate) fn budget(
    graphs: &[(f64, &StateGraph)],
    metric: MetricId,
    enough: f64,
    limit: WorkLimit,
) -> Budget {
    search(graphs, metric, enough, limit).unwrap_or(Budget::TooMuchWork)
}

/// Gives `None` if the work outgrows its limit, or the total can fall.
fn search(
    graphs: &[(f64, &StateGraph)],
    metric: MetricId,
    enough: f64,
    limit: WorkLimit,
) -> Option<Budget> {
    let gains_of = |graph: &StateGraph| Vec::from_iter(graph.gains.iter().map(|gain| gain[metric]));
    let gains = Vec::from_iter(graphs.iter().map(|(_, graph)| gains_of(graph)));
    // A total that can fall has no such order.
    gains.iter().flatten().all(|&gain| gain >= 0).then_some(())?;
    let mut solvers = Vec::from_iter(graphs.iter().map(|(_, graph)| TrySolver::new(graph, limit)));
    let mut tries = BTreeMap::<(usize, u32), TryResults<Histogram>>::new();
    // The queue is keyed by the ticks spent, and by the graph and the state in which the next try
    // begins. After a success there is none.
    let starts = graphs.iter().enumerate().map(|(at, (share, _))| ((0i128, Some((at, 0))), *share));
    let mut casters = BTreeMap::from_iter(starts);
    let (mut succeeded, mut sums_left) = (0.0, limit.sums);
    while let Some(((spent, next), share)) = casters.pop_first() {
        let Some((at, entry)) = next else {
            succeeded += share;
            if succeeded >= enough - 1e-11 {
                return Some(Budget::Suffices(spent as f64 / metric.ticks_per_unit()));
            }
            continue;
        };
        let results = match tries.entry((at, entry)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(gap) => gap.insert(solvers[at].over_try(entry as usize, &gains[at])?),
        };
        let exits = &graphs[at].1.exits;
        let endings = results.iter().flat_map(|(exit, gained)| {
            gained.points().iter().map(|&(gain, chance)| (exits[*exit], gain, chance))
        });
        // A failure that costs nothing and changes nothing can be left out.
        let endings = endings.filter(|&(exit, gain, _)| gain > 0 || exit.next != Some(entry));
        let leaves: f64 = endings.clone().map(|(.., chance)| chance).sum();
        for (exit, gain, chance) in
            endings.filter(|(exit, ..)| exit.outcome.is_success() || exit.next.is_some())
        {
            sums_left = sums_left.checked_sub(SUMS_FOR_AN_ENTRY)?;
            if share * chance / leaves > 1e-20 {
                let next = exit.next.map(|next| (at, next));
                *casters.entry((spent + i128::from(gain), next)).or_default() +=
                    share * chance / leaves;
            }
        }
    }
    Some(Budget::NoneSuffices)
}
