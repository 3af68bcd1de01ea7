//! The budget that suffices 9 times in 10, for a caster who starts the plan afresh after each loss.

use super::{Distribution, Results};
use crate::engine::Metric;
use std::collections::BTreeMap;

const ENOUGH: f64 = 0.9;
const MOST_SUMS: usize = 1_000_000;

pub(super) struct Budget {
    pub(super) amount: f64,
    pub(super) is_exact: bool,
}

/// `None` if the plan is never won.
pub(super) fn nine_in_ten(results: &Results, metric: Metric) -> Option<Budget> {
    let [lost, won] = results.best().lost_and_won(metric);
    if won.weight == 0.0 {
        return None;
    }
    // A long run of losses adds up to nearly an exponential distribution.
    let roughly = || {
        -(1.0 - ENOUGH).ln()
            * results.best().distribution(metric).mean()
            * (lost.weight + won.weight)
            / won.weight
    };
    let summed = summed(&lost, &won, metric);
    Some(Budget {
        is_exact: summed.is_some() && results.solved().is_some(),
        amount: summed.unwrap_or_else(roughly),
    })
}

/// Follows the sums of losses and a win in rising order, until enough have been won.
fn summed(lost: &Distribution, won: &Distribution, metric: Metric) -> Option<f64> {
    // A loss that costs nothing changes nothing.
    let weight = won.weight
        + lost.points.iter().filter(|point| point.0 > 0.0).map(|point| point.1).sum::<f64>();
    let mut sums = BTreeMap::from([((0i128, false), 1.0)]);
    let (mut chance_won, mut work) = (0.0, 0);
    while let Some(((spent, has_won), chance)) = sums.pop_first().filter(|_| work < MOST_SUMS) {
        if has_won {
            chance_won += chance;
            if chance_won >= ENOUGH - 1e-11 {
                return Some(spent as f64 / metric.ticks_per_unit());
            }
            continue;
        }
        let ways = lost.points.iter().filter(|point| point.0 > 0.0).map(|point| (point, false));
        for (&(amount, share), wins) in ways.chain(won.points.iter().map(|point| (point, true))) {
            *sums.entry((spent + i128::from(metric.ticks(amount)), wins)).or_default() +=
                chance * share / weight;
            work += 1;
        }
    }
    None
}
