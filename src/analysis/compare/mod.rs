//! Works out `compare`: the same figures for each scenario, and their differences. Figures in different units
//! are never subtracted.

mod flip;
mod lineup;
mod verdict;

pub(crate) use flip::Flip;
pub(crate) use lineup::Lineup;
pub(crate) use verdict::{AspectVerdict, Lead, Reversal, WhatIf};

use super::cells::IfAllowed;
use super::steps::StepFigures;
use super::{Analyst, Difference, Estimate, Results};
use crate::engine::{Alternative, Metric, OwnedUnit, Plan, Unit};
use crate::error::Error;
use crate::scenario::{Across, Draft, Measure, Scenario, Setting};
use rayon::prelude::*;

/// Gives the figures that scenarios are compared on, with their metrics in no system's unit.
fn usual_aspects() -> [Measure; 15] {
    [
        Measure::Success,
        Measure::per_success(Metric::TRIES),
        Measure::per_success(Metric::FATIGUE),
        Measure::per_success(Metric::BACKLASH),
        Measure::per_success(Metric::COST),
        Measure::per_success(Metric::SILVER),
        Measure::per_success(Metric::MINUTES),
        Measure::budget(Metric::COST),
        Measure::budget(Metric::SILVER),
        Measure::budget(Metric::MINUTES),
        Measure::until_success(Metric::TRIES),
        Measure::until_success(Metric::COST),
        Measure::until_success(Metric::SILVER),
        Measure::until_success(Metric::MINUTES),
        Measure::NeverSucceeds,
    ]
}

/// Gives the usual figures, a campaign's totals, those of the metrics of users' rule files, and
/// the designer's own.
fn aspects(scenarios: &[Scenario]) -> Vec<Measure> {
    let written = scenarios.iter().filter(|scenario| !scenario.rule_set().own_files.is_empty());
    let mut own = Vec::<&Metric>::new();
    for metric in written.flat_map(|scenario| &scenario.ritual.sheet.metrics) {
        own.extend(
            (metric.is_own() && own.iter().all(|known| known.name() != metric.name()))
                .then_some(metric),
        );
    }
    let mut figures = Vec::<Measure>::new();
    for figure in scenarios.iter().flat_map(|scenario| Measure::own(&scenario.ritual.sheet)) {
        let is_new = figures.iter().all(|known| known.to_string() != figure.to_string());
        figures.extend(is_new.then_some(figure));
    }
    let has_a_campaign = scenarios.iter().any(|scenario| scenario.ritual.sheet.is_a_campaign());
    let has_best_play = scenarios.iter().any(|scenario| scenario.ritual.sheet.is_played_best);
    let in_all = [
        Metric::STEPS_WON,
        Metric::FATIGUE,
        Metric::BACKLASH,
        Metric::COST,
        Metric::SILVER,
        Metric::MINUTES,
    ]
    .map(Measure::mean);
    usual_aspects()
        .into_iter()
        .filter(|aspect| !((has_a_campaign || has_best_play) && aspect.is_until_success()))
        .chain(in_all.into_iter().filter(|_| has_a_campaign))
        .chain(
            own.into_iter()
                .flat_map(|metric| [Measure::mean(metric), Measure::per_success(metric)]),
        )
        .chain(figures)
        .collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub(crate) estimate: Estimate,
    pub(crate) unit: OwnedUnit,
}

/// A contender is one scenario at one step.
pub(crate) struct Contender {
    pub(crate) name: String,
    /// There is a step only if the comparison goes step by step.
    pub(crate) step: Option<ComparisonStep>,
    pub(crate) draft: Draft,
    pub(crate) found: IfAllowed<ContenderFigures>,
    /// There is a flip against the first scenario for each figure of silver.
    flips: Vec<Flip>,
}

/// A step is a cell of a saved sweep, a row of a list, or a pair of files.
pub(crate) struct ComparisonStep {
    pub(crate) settings: String,
    pub(crate) in_words: String,
}

pub(crate) struct ContenderFigures {
    /// A figure is left out if the system has no rule for it.
    figures: Vec<(Measure, Figure)>,
    pub(crate) plan: Plan,
    /// Prices that are not coins were turned into silver at this rate.
    pub(crate) exchange_rate: Option<f64>,
    pub(crate) alternative: Option<(Alternative, Estimate)>,
    pub(crate) steps: Vec<StepFigures>,
}

impl ContenderFigures {
    fn new(scenario: &Scenario, results: &Results, aspects: &[Measure]) -> Self {
        let figure = |aspect: &Measure| {
            // Two systems' own metrics are the same if their names are.
            let own = |metric: &Metric| {
                results.sheet.metrics.iter().find(|own| own.name() == metric.name())
            };
            let measure = match aspect {
                Measure::Own(_) | Measure::Fact(_) => aspect.in_sheet(&results.sheet)?,
                Measure::PerSuccess(metric) => Measure::per_success(own(metric)?),
                Measure::Total(metric, statistic) => Measure::total(own(metric)?, *statistic),
                _ => aspect.clone(),
            };
            let unit = aspect.metric().map_or(Some(measure.unit()), |it| Some(own(it)?.unit()))?;
            Some((
                aspect.clone(),
                Figure { estimate: results.measure(&measure), unit: unit.into() },
            ))
        };
        let figures = aspects.iter().filter_map(figure).collect();
        Self {
            figures,
            plan: results.plan,
            exchange_rate: scenario.exchange_rate(),
            alternative: None,
            steps: Vec::new(),
        }
    }
}

impl Contender {
    pub(crate) fn figure(&self, aspect: &Measure) -> Option<&Figure> {
        self.found
            .as_ref()
            .ok()?
            .figures
            .iter()
            .find(|(known, _)| known == aspect)
            .map(|(_, figure)| figure)
    }

    pub(crate) fn estimate(&self, aspect: &Measure) -> Estimate {
        self.figure(aspect).map(|figure| figure.estimate).unwrap_or_default()
    }

    pub(crate) fn minus(&self, other: &Self, aspect: &Measure) -> Option<Difference> {
        let (mine, theirs) = (self.figure(aspect)?, other.figure(aspect)?);
        let difference =
            mine.estimate.minus(&theirs.estimate).filter(|_| mine.unit == theirs.unit)?;
        // A sample too small for an interval cannot tell a difference from noise.
        let is_blind = |figure: &Figure| {
            figure.estimate.trials_if_unsolved().is_some() && figure.estimate.interval.is_none()
        };
        Some(difference)
            .filter(|_| difference.amount == 0.0 || !(is_blind(mine) || is_blind(theirs)))
    }

    pub(crate) fn flip(&self, aspect: &Measure) -> Option<&Flip> {
        self.flips.iter().find(|flip| flip.aspect == *aspect)
    }
}

pub(crate) struct Comparison {
    /// There is a scenario for each file or row, as it was given.
    pub(crate) scenarios: Vec<Scenario>,
    pub(crate) aspects: Vec<Measure>,
    /// Each step has an entry for each scenario. Differences are from the first.
    pub(crate) steps: Vec<Vec<Contender>>,
    pub(crate) across: Option<Across>,
    pub(crate) is_by_ritual: bool,
    pub(crate) note: Option<String>,
    /// There are verdicts on success, on the price if all have one in the same unit, and on time.
    pub(crate) verdicts: Vec<AspectVerdict>,
}

impl Analyst<'_> {
    pub(crate) fn compare(
        &self,
        drafts: &[Draft],
        Lineup { sides, across, is_by_ritual, note }: Lineup,
    ) -> Result<Comparison, Error> {
        let scenarios =
            Error::gather(drafts.iter().map(Draft::scenario)).map_err(Error::cut_short)?;
        let (aspects, length) = (aspects(&scenarios), sides[0].steps.len());
        self.progress.expect(length * sides.len());
        let find = |cell: &Scenario, results: &Results| ContenderFigures {
            alternative: self.alternative(cell, !results.solver_gave_up),
            steps: results.steps(cell).unwrap_or_default(),
            ..ContenderFigures::new(cell, results, &aspects)
        };
        let entries = |at: usize| {
            let entry = |side: &lineup::LineupSide| {
                let (draft, settings) = side.steps[at].clone();
                let step = across
                    .as_ref()
                    .map(|across| ComparisonStep { settings, in_words: across.labels[at].clone() });
                Ok(Contender {
                    name: side.name.clone(),
                    step,
                    found: self.deciding().cell(&draft, find)?,
                    draft,
                    flips: Vec::new(),
                })
            };
            sides.par_iter().map(entry).collect()
        };
        let mut steps: Vec<Vec<Contender>> =
            (0..length).into_par_iter().map(entries).collect::<Result<_, Error>>()?;
        steps.par_iter_mut().for_each(|entries| {
            let (first, others) = entries.split_at_mut(1);
            for other in others {
                let silver = [Measure::per_success, Measure::until_success, Measure::mean]
                    .map(|of| of(Metric::SILVER));
                other.flips = silver
                    .into_iter()
                    .filter_map(|aspect| self.flip(&first[0], other, &aspect))
                    .collect();
            }
        });
        let mut comparison = Comparison {
            scenarios,
            aspects,
            steps,
            across,
            is_by_ritual,
            note,
            verdicts: Vec::new(),
        };
        comparison.verdicts = self.verdicts(&comparison)?;
        Ok(comparison)
    }

    /// Plays the same entry under some more settings, for only some of its figures.
    fn varied(
        &self,
        entry: &Contender,
        settings: &[Setting],
        aspects: &[Measure],
    ) -> Result<Contender, Error> {
        let draft = entry.draft.with(settings);
        self.progress.expect(1);
        let found = self
            .aside()
            .cell(&draft, |cell, results| ContenderFigures::new(cell, results, aspects))?;
        Ok(Contender { name: entry.name.clone(), step: None, draft, found, flips: Vec::new() })
    }
}

impl Comparison {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Contender> + Clone {
        self.steps.iter().flatten()
    }

    pub(crate) fn sides(&self) -> usize {
        self.steps[0].len()
    }

    /// Gives the unit of an aspect, if every scenario has the rule and they agree.
    pub(crate) fn shared_unit(&self, aspect: &Measure) -> Option<Unit<'_>> {
        let allowed = self.entries().filter(|entry| entry.found.is_ok());
        let mut units =
            allowed.map(|entry| entry.figure(aspect).map(|figure| figure.unit.as_unit()));
        let first = units.next()?;
        first.filter(|_| units.all(|unit| unit == first))
    }

    pub(crate) fn has_a_campaign(&self) -> bool {
        self.scenarios.iter().any(|scenario| scenario.ritual.sheet.is_a_campaign())
    }

    /// Gives the figure to quote for a metric: a campaign's mean; or that until success, if it is the one for any entry.
    pub(crate) fn leading(&self, metric: &Metric) -> Measure {
        if self.has_a_campaign() {
            return Measure::mean(metric);
        }
        Measure::headline_among(
            metric,
            self.entries().map(|entry| |aspect: &Measure| entry.estimate(aspect)),
        )
    }
}
