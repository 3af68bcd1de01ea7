//! Finds which scenario leads on a figure, by how much, and which assumptions would reverse that.

use super::{Comparison, Contender, Figure, Flip};
use crate::analysis::levers::other_readings;
use crate::analysis::{Analyst, Estimate};
use crate::engine::{Metric, Plan};
use crate::error::Error;
use crate::scenario::{Address, Measure, Setting};
use rayon::prelude::*;

/// Every ruling is tried on every entry, so none is tried if there are more entries than this.
const MOST_REPLAYED: usize = 40;

pub(crate) struct AspectVerdict {
    pub(crate) aspect: Measure,
    /// Each step has a lead, unless no entry is certainly ahead.
    pub(crate) leads: Vec<Option<Lead>>,
    pub(crate) reversals: Vec<Reversal>,
    /// A comparison of one step has the nearest flip between its leader and another entry.
    pub(crate) flip: Option<Flip>,
}

/// Some entries of a step, by their places, are certainly ahead of all the rest.
pub(crate) struct Lead {
    /// The best entry comes first, and then those that it does not certainly beat.
    pub(crate) leaders: Vec<usize>,
    pub(crate) best: Figure,
    /// The runner-up is the best of the rest that has a figure.
    pub(crate) runner_up: Option<(usize, Figure)>,
}

pub(crate) struct Reversal {
    pub(crate) under: WhatIf,
    /// This is the new lead at the first step that is reversed.
    pub(crate) lead: Lead,
}

#[derive(Clone)]
pub(crate) enum WhatIf {
    /// Every scenario has this plan's tries and successes.
    SamePlan(Plan),
    /// Every scenario of a system is played under another reading of a ruling.
    Reading { system: String, setting: Setting },
}

impl Contender {
    fn contending(&self, aspect: &Measure) -> Option<&Figure> {
        self.figure(aspect).filter(|figure| figure.estimate.value().is_some())
    }
}

impl Lead {
    fn among(entries: &[Contender], aspect: &Measure) -> Option<Self> {
        let best_of = |places: &[usize]| {
            let figures = places
                .iter()
                .filter_map(|&place| Some((place, entries[place].contending(aspect)?.estimate)));
            let (place, _) = Estimate::extremes(figures)?[usize::from(
                *aspect == Measure::Success || aspect.metric() == Some(Metric::STEPS_WON),
            )];
            Some((place, entries[place].contending(aspect)?.clone()))
        };
        let allowed =
            Vec::from_iter((0..entries.len()).filter(|&place| entries[place].found.is_ok()));
        let (first, best) = best_of(&allowed)?;
        let is_beaten = |&other: &usize| match entries[other].contending(aspect) {
            Some(_) => entries[first]
                .minus(&entries[other], aspect)
                .is_some_and(|gap| gap.is_significant()),
            None => !entries[other].estimate(aspect).is_unknown,
        };
        let (rest, level): (Vec<usize>, Vec<usize>) =
            allowed.into_iter().filter(|&place| place != first).partition(is_beaten);
        (!rest.is_empty()).then(|| Self {
            leaders: [vec![first], level].concat(),
            best,
            runner_up: best_of(&rest),
        })
    }
}

impl WhatIf {
    fn settings(&self, entry: &Contender) -> Vec<Setting> {
        let rule_set = &entry.draft.rule_set;
        let plan_key =
            |(key, value): (&str, u32)| Some(Address::new(rule_set, key).ok()?.to(value.into()));
        match self {
            Self::SamePlan(plan) => {
                [("plan.tries", plan.tries), ("plan.successes", plan.successes)]
                    .into_iter()
                    .filter_map(plan_key)
                    .collect()
            }
            Self::Reading { system, setting } => {
                Vec::from_iter((*system == rule_set.name).then(|| setting.clone()))
            }
        }
    }
}

impl Comparison {
    /// Gives the different plans, the longest first.
    pub(crate) fn plans(&self) -> Vec<Plan> {
        let mut plans =
            Vec::from_iter(self.entries().flat_map(|entry| &entry.found).map(|found| found.plan));
        plans.sort_by_key(|plan| std::cmp::Reverse((plan.tries, plan.successes)));
        plans.dedup_by_key(|plan| (plan.tries, plan.successes));
        plans
    }

    /// Says whether any step holds scenarios with different numbers of tries or successes.
    pub(crate) fn has_unequal_plans(&self) -> bool {
        !self.has_a_campaign()
            && self.steps.iter().any(|entries| {
                let mut plans = entries
                    .iter()
                    .flat_map(|entry| &entry.found)
                    .map(|found| (found.plan.tries, found.plan.successes));
                plans.next().is_some_and(|first| plans.any(|plan| plan != first))
            })
    }

    fn assumptions(&self) -> Vec<WhatIf> {
        let plans = self.plans().into_iter().filter(|_| self.has_unequal_plans()).take(4);
        let mut assumptions = Vec::from_iter(plans.map(WhatIf::SamePlan));
        let is_solved = self
            .entries()
            .all(|entry| entry.estimate(&Measure::Success).trials_if_unsolved().is_none());
        let mut seen = std::collections::HashSet::new();
        for scenario in self.scenarios.iter().filter(|_| is_solved) {
            let (system, rate) = (
                &scenario.rule_set().name,
                scenario.rule_set().exchange_rate().map(|rate| rate.key.as_str()),
            );
            // The rate has a search of its own, and a key that some file sets is what is being compared.
            let is_open = |key: &str| {
                Some(key) != rate
                    && !self.scenarios.iter().any(|other| other.settings.is_given(key))
            };
            let readings = other_readings(scenario)
                .into_iter()
                .filter(|setting| is_open(&setting.address.to_string()));
            let readings = readings.filter(|setting| seen.insert((system, setting.to_string())));
            assumptions.extend(
                readings.map(|setting| WhatIf::Reading { system: system.clone(), setting }),
            );
        }
        assumptions
    }
}

impl Analyst<'_> {
    pub(super) fn verdicts(&self, comparison: &Comparison) -> Result<Vec<AspectVerdict>, Error> {
        let mut prices =
            [Metric::SILVER, Metric::COST].into_iter().map(|metric| comparison.leading(metric));
        let price = prices.find(|aspect| comparison.shared_unit(aspect).is_some());
        let aspects = Vec::from_iter(
            [
                Some(Measure::Success),
                Some(Measure::mean(Metric::STEPS_WON))
                    .filter(|won| comparison.shared_unit(won).is_some()),
                price,
                Some(comparison.leading(Metric::MINUTES)),
            ]
            .into_iter()
            .flatten(),
        );
        let mut verdicts = Vec::from_iter(aspects.iter().map(|aspect| {
            let leads =
                Vec::from_iter(comparison.steps.iter().map(|entries| Lead::among(entries, aspect)));
            let flip = match (comparison.steps.as_slice(), leads.as_slice()) {
                ([entries], [Some(lead)]) if aspect.metric() == Some(Metric::SILVER) => {
                    self.nearest_flip(entries, lead, aspect)
                }
                _ => None,
            };
            AspectVerdict { aspect: aspect.clone(), leads, reversals: Vec::new(), flip }
        }));

        let assumptions = if comparison.entries().count() <= MOST_REPLAYED {
            comparison.assumptions()
        } else {
            Vec::new()
        };
        let replay = |assumption: &WhatIf| {
            let varied = |entry| self.varied(entry, &assumption.settings(entry), &aspects);
            comparison
                .steps
                .iter()
                .map(|entries| entries.iter().map(varied).collect())
                .collect::<Result<Vec<Vec<Contender>>, Error>>()
        };
        for (under, steps) in assumptions
            .iter()
            .zip(Error::gather(Vec::from_par_iter(assumptions.par_iter().map(replay)))?)
        {
            for verdict in &mut verdicts {
                let reversed = verdict.leads.iter().zip(&steps).find_map(|(ours, entries)| {
                    let (ours, theirs) = (ours.as_ref()?, Lead::among(entries, &verdict.aspect)?);
                    let is_beaten = |&leader: &usize| {
                        entries[leader].found.is_ok() && !theirs.leaders.contains(&leader)
                    };
                    ours.leaders.iter().all(is_beaten).then_some(theirs)
                });
                verdict
                    .reversals
                    .extend(reversed.map(|lead| Reversal { under: under.clone(), lead }));
            }
        }
        Ok(verdicts)
    }

    /// Gives the flip between the leader and another entry that takes the least change of rate.
    fn nearest_flip(&self, entries: &[Contender], lead: &Lead, aspect: &Measure) -> Option<Flip> {
        let flips =
            entries.iter().filter_map(|other| self.flip(&entries[lead.leaders[0]], other, aspect));
        let distance = |flip: &Flip| {
            flip.flips_at.map_or(f64::INFINITY, |rate| (rate / flip.assumed).ln().abs())
        };
        flips.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
