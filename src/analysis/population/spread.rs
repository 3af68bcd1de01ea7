//! Finds how far a population's members differ in their success, and which key accounts for that.

use super::persistence::weighted_mean;
use crate::analysis::persistence::UntilSuccess;
use crate::analysis::{Analyst, Estimate, Method, Options, Results};
use crate::dice::SeededDice;
use crate::engine::Metric;
use crate::error::Error;
use crate::scenario::{Measure, Population};
use rayon::prelude::*;

const TENTH: f64 = 0.1;
/// If the members cannot be solved, each of two samples has about this many trials, shared evenly.
const TRIALS: u64 = 100_000;
const FEWEST_TRIALS_EACH: u64 = 20;

pub(crate) struct Spread {
    /// Each member has their chance of success here.
    pub(crate) successes: Vec<Estimate>,
    /// These are the successes of the weakest and of the strongest tenth of the trials.
    pub(crate) tenths: [Estimate; 2],
    /// Each draw has here the share of the variance between members that it explains by itself.
    /// There are none if the members do not certainly differ.
    pub(crate) explained: Vec<f64>,
    /// Each draw has here the success of those who have each of its values.
    pub(crate) by_value: Vec<Vec<Estimate>>,
    pub(crate) unable: Option<Unable>,
}

/// These members can never succeed, so the population has no figure until success.
pub(crate) struct Unable {
    pub(crate) members: Vec<usize>,
    /// These are the price and the time until success of all the others, where they are known.
    pub(crate) others: [(Measure, Estimate); 2],
}

/// Gives the mean success of some members, by weight.
fn mixed(members: impl Iterator<Item = (f64, Estimate)> + Clone) -> Estimate {
    let mean =
        weighted_mean(members.clone().map(|(weight, it)| (weight, it.value()))).unwrap_or(0.0);
    let Some(trials) = members.clone().filter_map(|(_, it)| it.trials).reduce(|a, b| a + b) else {
        return Estimate::exactly(mean);
    };
    // The members' samples are independent, so their margins add in squares.
    let weight: f64 = members.clone().map(|(weight, _)| weight).sum();
    let margin = members.map(|(own, it)| (own / weight * it.margin()).powi(2)).sum::<f64>().sqrt();
    let interval = Some(((mean - margin).max(0.0), (mean + margin).min(1.0)));
    Estimate { sampled: Some(mean), interval, trials: Some(trials), ..Estimate::default() }
}

impl Analyst<'_> {
    pub(crate) fn spread(
        &self,
        population: &Population,
        results: &Results,
    ) -> Result<Spread, Error> {
        // Ranking and measuring by one sample would count its luck as a difference between members.
        let [ranking, successes] = match &results.member_successes[..] {
            [] => [
                self.sample_each(population, results.seed, 1)?,
                self.sample_each(population, results.seed, 2)?,
            ],
            exact => {
                std::array::from_fn(|_| exact.iter().map(|&it| Estimate::exactly(it)).collect())
            }
        };
        let Population { members, grid, draws, .. } = population;
        let mut order = Vec::from_iter(0..members.len());
        order.sort_by(|&a, &b| {
            ranking[a].value().unwrap_or(0.0).total_cmp(&ranking[b].value().unwrap_or(0.0))
        });
        let tenth = |order: &mut dyn Iterator<Item = &usize>| {
            let taken = order.scan(TENTH, |left, &at| {
                let share = members[at].share.min(*left);
                *left -= share;
                (share > 1e-15).then(|| (share, successes[at]))
            });
            mixed(Vec::from_iter(taken).into_iter())
        };
        let tenths = [tenth(&mut order.iter()), tenth(&mut order.iter().rev())];

        let by_value = |figures: &[Estimate], draw: usize| {
            let mut having = vec![Vec::new(); draws[draw].shares.len()];
            (0..members.len())
                .for_each(|at| having[grid.step(at, draw)].push((members[at].share, figures[at])));
            Vec::from_iter(having.into_iter().map(|it| mixed(it.into_iter())))
        };
        let shares = Vec::from_iter(members.iter().map(|member| member.share));
        let variance = covariance(&shares, &ranking, &successes);
        let differ = variance > 0.0 && tenths[1].differs_significantly(&tenths[0]);
        let explained = (0..draws.len()).filter(|_| differ).map(|draw| {
            let own = covariance(
                &draws[draw].shares,
                &by_value(&ranking, draw),
                &by_value(&successes, draw),
            );
            (own / variance).clamp(0.0, 1.0)
        });
        Ok(Spread {
            tenths,
            explained: explained.collect(),
            by_value: (0..draws.len()).map(|draw| by_value(&successes, draw)).collect(),
            unable: results.unable(population),
            successes,
        })
    }

    fn sample_each(
        &self,
        population: &Population,
        seed: u64,
        sample: u64,
    ) -> Result<Vec<Estimate>, Error> {
        let trials =
            self.aside().options.trials.unwrap_or(TRIALS) / population.members.len() as u64;
        let options =
            Options { seed: None, trials: None, ..self.aside().options.method(Method::Sampled) };
        let seed = SeededDice::seed_for(seed, sample);
        let each = population.members.par_iter().enumerate().map(|(at, member)| {
            self.goes_on()?;
            let Some(ritual) = member.ritual() else { return Ok(Estimate::exactly(0.0)) };
            let (trials, seed) =
                (trials.max(FEWEST_TRIALS_EACH), SeededDice::seed_for(seed, at as u64));
            Ok(Analyst::new(options, &())
                .find("", (ritual, None), trials, seed)?
                .measure(&Measure::Success))
        });
        each.collect()
    }
}

/// Of two independent samples of the same figures, this is their variance without the noise.
fn covariance(weights: &[f64], one: &[Estimate], other: &[Estimate]) -> f64 {
    let deviations = |figures: &[Estimate]| {
        let values = figures.iter().map(Estimate::value);
        let mean = weighted_mean(weights.iter().copied().zip(values.clone())).unwrap_or(0.0);
        Vec::from_iter(values.map(|it| it.unwrap_or(mean) - mean))
    };
    weights
        .iter()
        .zip(deviations(one))
        .zip(deviations(other))
        .map(|((weight, a), b)| weight * a * b)
        .sum()
}

impl Results {
    fn unable(&self, population: &Population) -> Option<Unable> {
        let UntilSuccess::Mixed(mixed) = &self.until_success else { return None };
        self.measure(&Measure::until_success(Metric::TRIES)).is_never().then_some(())?;
        let tries = mixed.each_mean(Metric::TRIES);
        let is_unable = |&at: &usize| {
            population.members[at].played.is_err()
                || tries.as_ref().is_some_and(|it| it[at].is_never())
        };
        let others = [self.sheet.price(), Metric::MINUTES].map(|metric| {
            let mean = mixed.each_mean(metric).and_then(|each| {
                let able = (0..each.len()).filter(|at| !is_unable(at));
                weighted_mean(able.map(|at| (population.members[at].share, each[at].exact)))
            });
            (Measure::until_success(metric), mean.map_or(Estimate::unknown(), Estimate::exactly))
        });
        Some(Unable { members: (0..population.members.len()).filter(is_unable).collect(), others })
    }
}
