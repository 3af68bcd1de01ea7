//! Finds the chances and costs of each step of a campaign.

use super::{Estimate, Results, intervals, population};
use crate::campaign::ByStep;
use crate::engine::Metric;
use crate::error::Error;
use crate::scenario::Scenario;

#[derive(Clone, Debug)]
pub(crate) struct StepFigures {
    pub(crate) name: String,
    /// This names the member of a party who casts it.
    pub(crate) caster: Option<String>,
    /// These are the chances that it is begun, and that it is won.
    pub(crate) reached: Estimate,
    pub(crate) won: Estimate,
    /// Each metric has its mean over all trials.
    pub(crate) totals: Vec<(Metric, Estimate)>,
    /// Each level is the mean of what its caster has after the step, in the trials that get so far.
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
    /// Only a campaign has steps, and a population only if they are the same for all its members.
    /// Their figures are exact if it could be solved.
    pub(crate) fn steps(&self, scenario: &Scenario) -> Result<Vec<StepFigures>, Error> {
        let (Scenario { ritual, campaign, .. }, most) =
            (scenario, self.trials().unwrap_or(u64::MAX));
        let has_the_same_steps = self.sheet.is_a_campaign()
            && scenario.each_played().into_iter().all(|(own, its_campaign)| {
                own.sheet.checkpoints == self.sheet.checkpoints
                    && its_campaign.casters().eq(campaign.casters())
            });
        let ByStep { mut steps, trials } = match (&self.by_step, &scenario.population) {
            _ if !has_the_same_steps => return Ok(Vec::new()),
            (Some(found), _) => found.clone(),
            (None, Some(population)) => {
                population::play_by_step(population, ritual, self.seed, most)?
            }
            (None, None) => ByStep::play(ritual, self.seed, most)?,
        };
        steps.resize(self.sheet.checkpoints.len(), Default::default());
        let all = trials.map_or(1.0, |trials| trials as f64);
        let figures = self.sheet.checkpoints.iter().zip(campaign.casters()).zip(steps).map(
            |((name, caster), step)| {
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
                    caster: caster.cloned(),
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
            },
        );
        Ok(figures.collect())
    }
}
