//! Holds [`Study::trace`], which tells trials die by die.

use super::Study;
use crate::analysis::{Method, Options};
use crate::engine::FIRST_LOADED_TRIAL;
use crate::error::Error;
use crate::keys::spelling;
use crate::scenario::{Draft, Measure, Scenario};
use crate::words::{count, list, printable};
use std::ops::ControlFlow;

impl Study<'_> {
    /// Has each trial of [`Self::trace`] throw these faces first, as `--dice` does.
    pub fn throwing_first(self, faces: &[i64]) -> Self {
        Self { faces: faces.into(), ..self }
    }

    /// Tells so many trials, each ending in `outcome` if that is given. `hear` gets the text piece by piece, and may break off.
    pub fn trace(
        &self,
        draft: &Draft,
        outcome: Option<&str>,
        trials: u16,
        mut hear: impl FnMut(String) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if outcome.is_some() && !self.faces.is_empty() {
            return Err(Error::with_help(
                "given dice leave no outcome to search for",
                "leave out --dice or --outcome",
            ));
        }
        let scenario = self.apply(draft)?.scenario()?;
        let (ritual, seed) = (&scenario.ritual, self.analyst.options.seed.unwrap_or(scenario.seed));
        let mut heading =
            format!("{} ({}, seed {seed})\n\n", scenario.name, scenario.rule_set().title);
        heading.extend(
            ritual
                .sheet
                .facts()
                .iter()
                .map(|fact| format!("{}: {}\n", fact.name(), printable(fact.value()))),
        );
        heading.extend(ritual.sheet.warnings.iter().map(|warning| format!("Warning: {warning}\n")));
        let found = outcome.map_or(Ok(Ok((0..trials.into()).collect())), |outcome| {
            find(&scenario, seed, outcome, trials.into())
        })?;
        heading.extend(found.as_ref().err().map(|why_not| format!("\n{why_not}\n")));
        let found = Some(found.unwrap_or_default())
            .filter(|_| hear(heading).is_continue())
            .unwrap_or_default();
        for (number, &trial) in (1..).zip(&found) {
            let title = if trials > 1 {
                format!("Trial {number} of {}\n", found.len())
            } else {
                String::new()
            };
            let loaded = if trial >= FIRST_LOADED_TRIAL {
                "This outcome is rare, so the dice were loaded to find it. Every roll is a legal one.\n"
            } else {
                ""
            };
            let trace = scenario.trace_trial(seed, trial, &self.faces);
            if hear(format!("\n{title}{loaded}{trace}")).is_break() {
                break;
            } else if let Some(fault) = trace.fault() {
                return Err(fault.clone());
            }
        }
        Ok(())
    }
}

/// Finds the numbers of some trials that end so, or else says why there are none.
fn find(
    scenario: &Scenario,
    seed: u64,
    typed: &str,
    wanted: usize,
) -> Result<Result<Vec<u64>, String>, Error> {
    let results = scenario.analyze(Options::default().method(Method::ExactOrSampled).trials(1))?;
    let cannot_happen = |name: &str| {
        let ends = [("won", true), ("lost", false)].map(|(end, is_success)| {
            let possible = results.listed_outcomes().into_iter().filter(|outcome| {
                outcome.is_success() == is_success
                    && results.measure(&Measure::outcome(outcome)).exact > Some(0.0)
            });
            let names = list(possible.map(|outcome| format!("“{}”", outcome.name())), "or");
            if names.is_empty() {
                names
            } else {
                format!("\nA trial that is {end} ends in {names}.")
            }
        });
        Ok(Err(format!("The outcome “{name}” cannot happen in this scenario.{}", ends.concat())))
    };
    let known = scenario.rule_set().rulebook.outcomes().chain(["unaffordable", "fell-short"]);
    let outcome = match (
        Measure::parse(&format!("outcome.{typed}"), &scenario.ritual.sheet),
        spelling::position(typed, known),
    ) {
        (Ok(Measure::Outcome(outcome)), _) => outcome,
        (Err(unknown), None) => return Err(unknown),
        _ => return cannot_happen(typed),
    };
    let chance = results.measure(&Measure::outcome(&outcome));
    if chance.exact == Some(0.0) && !chance.open_ended {
        return cannot_happen(outcome.name());
    }
    let (trials, searched) = scenario.find_trials(seed, outcome.name(), wanted);
    let odds = chance
        .exact
        .filter(|&chance| chance > 0.0)
        .map(|chance| format!(" It can happen, with a chance of {chance:.1e}."));
    let searched = count(searched as f64, "trials");
    let none = || {
        format!(
            "No trial ended in “{}” among {searched}, some of them with loaded dice.{}",
            outcome.name(),
            odds.unwrap_or_default()
        )
    };
    Ok(Some(trials).filter(|trials| !trials.is_empty()).ok_or_else(none))
}
