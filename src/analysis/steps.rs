//! A campaign, step by step.

use super::frame::{Columns, Frame};
use super::{Estimate, Results, intervals};
use crate::engine::{ByStep, Metric, Ritual};
use crate::error::Error;

#[derive(Clone, Debug)]
pub(crate) struct StepFigures {
    pub(crate) name: String,
    /// The chances that it is begun, and that it is won.
    pub(crate) reached: Estimate,
    pub(crate) won: Estimate,
    /// The mean of each metric, over all trials.
    pub(crate) totals: Vec<(Metric, Estimate)>,
    /// The mean of what the caster has after it, in the trials that get so far.
    pub(crate) levels: Vec<(&'static str, Option<f64>)>,
}

impl StepFigures {
    pub(crate) fn total(&self, metric: Metric) -> Estimate {
        self.totals
            .iter()
            .find(|(known, _)| known.name() == metric.name())
            .map(|(_, total)| *total)
            .unwrap_or_default()
    }
}

impl Results {
    /// None unless it is a campaign's. They are exact if it could be solved.
    pub(crate) fn steps(&self, ritual: &Ritual) -> Result<Vec<StepFigures>, Error> {
        let ByStep { mut steps, trials } = match &self.by_step {
            _ if !self.sheet.is_a_campaign() => return Ok(Vec::new()),
            Some(found) => found.clone(),
            None => ritual.sample_steps(self.seed, self.trials().unwrap_or(u64::MAX))?,
        };
        steps.resize(self.sheet.steps.len(), Default::default());
        let all = trials.map_or(1.0, |trials| trials as f64);
        let figures = self.sheet.steps.iter().zip(steps).map(|(name, step)| {
            let sum = |metric: Metric| step.ticks[metric.slot()] / metric.ticks_per_unit();
            let mean = |metric| match trials {
                None => Estimate {
                    open_ended: self.sheet.foe_is_open_ended
                        && self.exact.as_ref().is_some_and(|exact| exact.tail.is_some()),
                    ..Estimate::exactly(sum(metric))
                },
                Some(_) => {
                    Estimate { sampled: Some(sum(metric) / all), trials, ..Estimate::default() }
                }
            };
            let chance = |metric| Estimate {
                exact: mean(metric)
                    .exact
                    .map(|chance: f64| if chance > 1.0 - 1e-13 { 1.0 } else { chance }),
                interval: trials.map(|_| intervals::wilson(sum(metric), all)),
                ..mean(metric)
            };
            let level = |at: usize| {
                step.levels_after
                    .get(at)
                    .map(|sum| sum / step.passed)
                    .filter(|level| level.is_finite())
            };
            StepFigures {
                name: name.clone(),
                reached: chance(Metric::STEPS_BEGUN),
                won: chance(Metric::STEPS_WON),
                totals: self
                    .sheet
                    .metrics
                    .iter()
                    .filter(|metric| **metric != Metric::STEPS_WON)
                    .map(|&metric| (metric, mean(metric)))
                    .collect(),
                levels: self
                    .sheet
                    .levels
                    .iter()
                    .enumerate()
                    .map(|(at, name)| (*name, level(at)))
                    .collect(),
            }
        });
        Ok(figures.collect())
    }
}

/// `steps.csv`: a row for each figure of each step of each named campaign.
pub(crate) fn frame<'a>(campaigns: impl Iterator<Item = (&'a str, &'a [StepFigures])>) -> Frame {
    let mut rows = Vec::new();
    for (scenario, steps) in campaigns {
        for (number, step) in (1..).zip(steps) {
            let chances = [("reached", step.reached), ("won", step.won)];
            let name_of =
                |metric: &Metric| match chances.iter().any(|(name, _)| *name == metric.name()) {
                    true => crate::words::own_name(metric.name()),
                    false => metric.name().to_string(),
                };
            let chances = chances.map(|(name, chance)| (name.to_string(), "probability", chance));
            let totals = step
                .totals
                .iter()
                .map(|(metric, total)| (name_of(metric), metric.unit().name(), *total));
            let levels = step.levels.iter().filter_map(|&(name, level)| {
                let (level, is_exact) = (level?, step.won.exact.is_some());
                let level = if is_exact {
                    Estimate::exactly(level)
                } else {
                    Estimate { sampled: Some(level), interval: None, ..step.won }
                };
                Some((format!("after.{}", name.replace(' ', "_")), "", level))
            });
            rows.extend(
                chances
                    .into_iter()
                    .chain(totals)
                    .chain(levels)
                    .map(|figure| (scenario, number, &step.name, figure)),
            );
        }
    }
    Columns::of(&rows)
        .text("scenario", |row| row.0)
        .count("step", |row| Some(row.1))
        .text("name", |row| row.2)
        .text("metric", |row| &row.3.0)
        .text("unit", |row| row.3.1)
        .estimate("value", |row| Some(row.3.2))
        .flag("is_exact", |row| row.3.2.exact.is_some())
        .frame()
}
