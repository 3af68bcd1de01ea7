//! Finds the chances and costs of each step of a campaign.

use super::{Estimate, Results, intervals};
use crate::campaign::ByStep;
use crate::engine::{Metric, Ritual};
use crate::error::Error;

#[derive(Clone, Debug)]
pub(crate) struct StepFigures {
    pub(crate) name: String,
    /// These are the chances that it is begun, and that it is won.
    pub(crate) reached: Estimate,
    pub(crate) won: Estimate,
    /// Each metric has its mean over all trials.
    pub(crate) totals: Vec<(Metric, Estimate)>,
    /// Each level is the mean of what the caster has after the step, in the trials that get so far.
    pub(crate) levels: Vec<(String, Option<f64>)>,
}

impl StepFigures {
    pub(crate) fn total(&self, metric: &Metric) -> Estimate {
        self.totals
            .iter()
            .find(|(known, _)| known.name() == metric.name())
            .map(|(_, total)| *total)
            .unwrap_or_default()
    }
}

impl Results {
    /// Only a campaign has steps. Their figures are exact if it could be solved.
    pub(crate) fn steps(&self, ritual: &Ritual) -> Result<Vec<StepFigures>, Error> {
        let ByStep { mut steps, trials } = match &self.by_step {
            _ if !self.sheet.is_a_campaign() => return Ok(Vec::new()),
            Some(found) => found.clone(),
            None => ByStep::play(ritual, self.seed, self.trials().unwrap_or(u64::MAX))?,
        };
        steps.resize(self.sheet.checkpoints.len(), Default::default());
        let all = trials.map_or(1.0, |trials| trials as f64);
        let figures = self.sheet.checkpoints.iter().zip(steps).map(|(name, step)| {
            let sum = |metric: &Metric| step.ticks[metric.slot()] / metric.ticks_per_unit();
            let mean = |metric: &Metric| match trials {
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
                    .filter(|metric| *metric != Metric::STEPS_WON)
                    .map(|metric| (metric.clone(), mean(metric)))
                    .collect(),
                levels: self
                    .sheet
                    .levels
                    .iter()
                    .enumerate()
                    .map(|(at, name)| (name.clone(), level(at)))
                    .collect(),
            }
        });
        Ok(figures.collect())
    }
}
