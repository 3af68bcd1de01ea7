//! Works out `run`: each scenario's odds and costs, with its steps, its saved sweep and its other reading.

use super::population::Spread;
use super::steps::StepFigures;
use super::sweep::Sweep;
use super::{Analyst, Estimate, Method, Results};
use crate::engine::sampler::Forecast;
use crate::engine::{Alternative, Metric};
use crate::error::Error;
use crate::scenario::{Draft, Measure, Scenario, TrialFilter};
use crate::words::quoted;
use rayon::prelude::*;
use std::collections::HashMap;

pub(crate) struct PlayedScenario {
    pub(crate) scenario: Scenario,
    pub(crate) results: Results,
    /// This is success under another reading of the rules, where that is a large lever.
    pub(crate) alternative: Option<(Alternative, Estimate)>,
    /// These are the price and the time of each further success, where learning is paid only once.
    pub(crate) once_learned: Option<[(Measure, Estimate); 2]>,
    pub(crate) sweep: Option<Sweep>,
    pub(crate) steps: Vec<StepFigures>,
    pub(crate) spread: Option<Spread>,
}

/// Checks every scenario, and that no two share a name.
pub(crate) fn scenarios(drafts: &[Draft]) -> Result<Vec<Scenario>, Error> {
    let scenarios = Error::gather(drafts.par_iter().map(Draft::scenario).collect::<Vec<_>>());
    let has_rows = drafts.iter().any(|draft| draft.row_origin().is_some());
    let scenarios = if has_rows { scenarios.map_err(Error::cut_short) } else { scenarios }?;
    let mut files = HashMap::new();
    Error::gather(scenarios.iter().map(|scenario| {
        match files.insert(super::baseline::composed(&scenario.name), scenario.draft.origin()) {
            None => Ok(()),
            Some(first) => Err(Error::with_help(
                format!(
                    "two scenarios are named {}: {first} and {}",
                    quoted(&scenario.name),
                    scenario.draft.origin()
                ),
                "give one of them a `name` of its own",
            )),
        }
    }))?;
    Ok(scenarios)
}

impl Analyst<'_> {
    /// Without `in_full`, only the figures of `summary.csv` are found.
    pub(crate) fn run(
        &self,
        scenarios: Vec<Scenario>,
        conditions: &[&str],
        in_full: bool,
        with_sweeps: bool,
    ) -> Result<Vec<PlayedScenario>, Error> {
        for scenario in &scenarios {
            let parsed = conditions.iter().map(|typed| TrialFilter::parse(typed, scenario));
            Error::gather(parsed).map_err(|error| {
                error.noting(format_args!("this is --where, applied to {}", scenario.draft.path()))
            })?;
        }
        self.progress.expect(scenarios.len());
        let play = |scenario: Scenario| {
            let has_remarks = in_full && conditions.is_empty();
            let wants_the_alternative = has_remarks && !self.progress.is_cancelled();
            // Listing the states takes only one thread.
            let (results, alternative) = rayon::join(
                || self.in_depth().analyze(&scenario),
                || wants_the_alternative.then(|| self.alternative(&scenario, true)).flatten(),
            );
            let results = results?;
            Measure::own(&results.sheet).for_each(|own| _ = results.measure(&own));
            let (_, steps) = rayon::join(
                // These figures are found here, in parallel, and not when a table first reads them.
                || {
                    rayon::join(
                        || results.measure(&Measure::NeverSucceeds),
                        || results.measure(&Measure::until_success(Metric::TRIES)),
                    )
                },
                || has_remarks.then(|| results.steps(&scenario)),
            );
            let mut played = PlayedScenario {
                alternative,
                once_learned: None,
                sweep: None,
                spread: None,
                steps: steps.transpose()?.unwrap_or_default(),
                results,
                scenario,
            };
            if has_remarks {
                let population = played.scenario.population.as_deref();
                played.spread =
                    population.map(|it| self.spread(it, &played.results)).transpose()?;
                played.once_learned = self.once_learned(&played.scenario);
                played.sweep =
                    if with_sweeps { self.saved_sweep(&played.scenario.draft)? } else { None };
            }
            Ok(played)
        };
        let mut all =
            Error::gather(Vec::from_par_iter(scenarios.into_par_iter().with_max_len(1).map(play)))?;
        // This loop is serial, since a thread of ours that waits for polars' threads takes on more jobs, until
        // its stack is full.
        for PlayedScenario { results, .. } in &mut all {
            if !conditions.is_empty() {
                *results = results.matching(conditions)?;
            }
            if in_full {
                results.work_out_by_outcome()?;
            }
        }
        Ok(all)
    }

    pub(super) fn alternative(
        &self,
        scenario: &Scenario,
        may_solve: bool,
    ) -> Option<(Alternative, Estimate)> {
        /// So many steps take about a second.
        const MOST_STEPS: u64 = 10_000_000;
        let alternative = scenario.ritual.sheet.alternative.clone()?;
        let mut options = self.aside().options;
        options.trials = options
            .trials
            .min(Some(scenario.trials))
            .min(Some(MOST_STEPS / Forecast::new(&scenario.ritual, 1).steps_a_trial()));
        if !may_solve {
            options.method = Method::Sampled;
        }
        let other = Analyst::new(options, &())
            .only(&Measure::Success)
            .analyze(&scenario.with(&alternative.key, &alternative.value).ok()?);
        Some((alternative, other.ok()?.measure(&Measure::Success)))
    }

    fn once_learned(&self, scenario: &Scenario) -> Option<[(Measure, Estimate); 2]> {
        let sheet = &scenario.ritual.sheet;
        let (key, value) = sheet.once_learned.as_ref()?;
        let results = Analyst::new(self.aside().options, &())
            .analyze(&scenario.with(key, value).ok()?)
            .ok()?;
        Some(
            [sheet.price(), Metric::MINUTES]
                .map(Measure::until_success)
                .map(|measure| (measure.clone(), results.measure(&measure))),
        )
    }
}
