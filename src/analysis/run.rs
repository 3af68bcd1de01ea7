//! What are the odds and the costs?

use super::sweep::Sweep;
use super::{Analyst, Estimate, Method, Results};
use crate::Error;
use crate::engine::Alternative;
use crate::scenario::{Draft, Measure, Scenario};
use crate::words::quoted;
use rayon::prelude::*;
use std::collections::HashMap;

pub(crate) struct Played {
    pub(crate) scenario: Scenario,
    pub(crate) results: Results,
    /// Success under another reading of the rules, where that is a large lever.
    pub(crate) alternative: Option<(Alternative, Estimate)>,
    pub(crate) sweep: Option<Sweep>,
}

/// Checks every scenario, and that no two share a name.
pub(crate) fn scenarios(drafts: &[Draft]) -> Result<Vec<Scenario>, Error> {
    let scenarios = Error::gather(drafts.par_iter().map(Draft::scenario).collect::<Vec<_>>())?;
    let mut files = HashMap::new();
    Error::gather(scenarios.iter().map(|scenario| match files.insert(&scenario.name, scenario.draft.path()) {
        None => Ok(()),
        Some(first) => Err(Error::new(format!(
            "two scenarios are named {}: {first} and {}\n  = help: give one of them a `name` of its own",
            quoted(&scenario.name),
            scenario.draft.path(),
        ))),
    }))?;
    Ok(scenarios)
}

impl Analyst<'_> {
    /// Without `in_full`, only the figures of the CSV files are found.
    pub(crate) fn run(
        &self,
        scenarios: Vec<Scenario>,
        in_full: bool,
    ) -> Result<Vec<Played>, Error> {
        self.progress.expect(scenarios.len());
        let play = |scenario: Scenario| {
            let (results, alternative) = rayon::join(
                || self.in_depth().analyze(&scenario),
                || in_full.then(|| self.alternative(&scenario)).flatten(),
            );
            let sweep = if in_full { self.saved_sweep(&scenario.draft)? } else { None };
            Ok(Played { results: results?, alternative, sweep, scenario })
        };
        Error::gather(scenarios.into_par_iter().with_max_len(1).map(play).collect::<Vec<_>>())
    }

    pub(super) fn alternative(&self, scenario: &Scenario) -> Option<(Alternative, Estimate)> {
        /// It is a side remark, and must not double a long run.
        const MOST_TRIALS: u64 = 100_000;
        let alternative = scenario.ritual.sheet.alternative.clone()?;
        let other = scenario.with(alternative.key, &alternative.value).ok()?;
        let is_sampled = self.options.method == Method::Sampled;
        let mut options =
            self.options.method(if is_sampled { Method::Sampled } else { Method::ExactOrSampled });
        (options.precision, options.trials) =
            (None, Some(options.trials.unwrap_or(scenario.trials).min(MOST_TRIALS)));
        Some((alternative, other.analyze(options).ok()?.measure(Measure::Success)))
    }
}
