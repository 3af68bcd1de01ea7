//! The budget that suffices 9 times in 10, for a caster who starts the plan afresh after each loss.

use super::intervals::Z;
use super::{Distribution, Estimate, Results};
use crate::engine::Metric;
use std::collections::BTreeMap;

const ENOUGH: f64 = 0.9;
const MOST_SUMS: usize = 1_000_000;
const GRID: usize = 10_000;

/// It has no figure if the plan is never won.
pub(super) fn nine_in_ten(results: &Results, metric: Metric) -> Estimate {
    let [lost, won] = results.best().lost_and_won(metric);
    let trials = results.only_trials();
    let unknown = Estimate { trials, ..Estimate::default() };
    if won.weight == 0.0 {
        return unknown;
    }
    let whole = results.best().distribution(metric);
    let success = won.weight / whole.weight;
    let gridded = |enough| on_a_grid(&lost, &won, whole.mean() / success, enough);
    let budget = |enough| summed(&lost, &won, metric, enough).unwrap_or_else(|| gridded(enough));
    let Some(trials) = trials else {
        let rough = || Estimate { sampled: Some(gridded(ENOUGH)), ..unknown };
        return summed(&lost, &won, metric, ENOUGH).map_or_else(rough, Estimate::exactly);
    };
    // The share that a budget covers errs as a count does, and through the rate at which spending
    // buys successes: a tail of s = exp(−rate × budget) moves by s ln s times the rate's error.
    let tail = 1.0 - ENOUGH;
    let of_rate = (1.0 / success - 1.0).sqrt() + whole.variance().sqrt() / whole.mean().max(1e-300);
    let error = *Z * ((ENOUGH * tail).sqrt() - tail * tail.ln() * of_rate) / (trials as f64).sqrt();
    let interval = (error < 0.9 * tail).then(|| (budget(ENOUGH - error), budget(ENOUGH + error)));
    Estimate { sampled: Some(budget(ENOUGH)), interval, ..unknown }
}

/// For amounts too many to sum. Each is shared between two steps of a grid, which keeps its mean.
fn on_a_grid(lost: &Distribution, won: &Distribution, mean: f64, enough: f64) -> f64 {
    // By Markov's inequality, the answer lies within the grid.
    let step = mean / (1.0 - enough) / GRID as f64;
    let [lost, won] = [lost, won].map(|amounts| {
        let mut grid = vec![0.0; GRID + 2];
        for &(amount, weight) in &amounts.points {
            let place = (amount / step).min(GRID as f64);
            grid[place as usize] += weight * (1.0 - place.fract());
            grid[place as usize + 1] += weight * place.fract();
        }
        grid
    });
    let moves_on: f64 = lost[1..].iter().chain(&won).sum();
    // For each amount spent: the chance of having lost just that, over the weight of going on.
    let (mut after_losses, mut chance_won) = (Vec::new(), 0.0);
    let then = |after_losses: &[f64], next: &[f64]| {
        after_losses.iter().rev().zip(next).map(|(before, next)| before * next).sum::<f64>()
    };
    let is_enough = |&spent: &usize| {
        let reached = if spent == 0 { 1.0 } else { then(&after_losses, &lost[1..]) };
        after_losses.push(reached / moves_on);
        chance_won += then(&after_losses, &won);
        chance_won >= enough
    };
    (0..GRID).find(is_enough).unwrap_or(GRID) as f64 * step
}

/// Follows the sums of losses and a win in rising order, until enough have been won.
fn summed(lost: &Distribution, won: &Distribution, metric: Metric, enough: f64) -> Option<f64> {
    // A loss that costs nothing changes nothing.
    let weight = won.weight
        + lost.points.iter().filter(|point| point.0 > 0.0).map(|point| point.1).sum::<f64>();
    let mut sums = BTreeMap::from([((0i128, false), 1.0)]);
    let (mut chance_won, mut work) = (0.0, 0);
    while let Some(((spent, has_won), chance)) = sums.pop_first().filter(|_| work < MOST_SUMS) {
        if has_won {
            chance_won += chance;
            if chance_won >= enough - 1e-11 {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_agrees_with_the_sums_and_with_the_limit_of_rare_success() {
        let points = |points: &[(f64, f64)]| Distribution::new(points.to_vec(), false);
        let (lost, won) = (points(&[(0.0, 0.1), (7.0, 0.3), (30.0, 0.2)]), points(&[(11.0, 0.4)]));
        let exact = summed(&lost, &won, Metric::COST, ENOUGH).unwrap();
        assert!((on_a_grid(&lost, &won, 12.5 / 0.4, ENOUGH) / exact - 1.0).abs() < 0.005);

        // A billion tries of 1 each, on average, are all but exponential.
        let rare = on_a_grid(&points(&[(1.0, 1.0 - 1e-9)]), &points(&[(1.0, 1e-9)]), 1e9, ENOUGH);
        assert!((rare / (1e9 * 10f64.ln()) - 1.0).abs() < 0.005, "{rare}");
    }
}
