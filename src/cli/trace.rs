use super::flags::{Overrides, doubts};
use super::{Exit, output};
use crate::analysis::{Method, Options};
use crate::engine::narrator::{self, SEARCH};
use crate::error::Error;
use crate::files::Disk;
use crate::keys::spelling;
use crate::scenario::{Draft, Measure, Scenario, Setting};
use crate::words::{count, list, printable};
use std::path::PathBuf;

/// What happens at the table? One trial, told die by die
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury trace first.toml --seed 7\n  augury trace first.toml --outcome failed --count 2"
)]
pub(super) struct Trace {
    /// The scenario
    file: PathBuf,
    /// Find a trial that ends in this outcome
    #[arg(long, value_name = "NAME")]
    outcome: Option<String>,
    /// How many trials to tell
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    #[command(flatten)]
    overrides: Overrides,
    /// Print no warnings
    #[arg(long, short)]
    quiet: bool,
    /// Accepted for the sake of scripts; trace writes no report
    #[arg(long, hide = true)]
    no_report: bool,
}

impl Trace {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let draft = Draft::read_from(&Disk, &self.file)?;
        let settings = Error::gather(
            self.overrides.set.iter().map(|typed| Setting::parse(draft.rule_set, typed)),
        )?;
        let scenario = draft.with(&settings).scenario()?;
        for doubt in doubts().iter().chain(draft.doubts()).filter(|_| !self.quiet) {
            output::say(printable(&format!("warning: {doubt}")));
        }
        let (ritual, seed) = (&scenario.ritual, self.overrides.seed.unwrap_or(scenario.seed));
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

        let trials = match &self.outcome {
            None => (0..self.count.into()).collect(),
            Some(outcome) => match find(&scenario, seed, outcome, self.count.into())? {
                Ok(trials) => trials,
                Err(why_not) => {
                    return output::print(format!("{heading}\n{why_not}\n")).map(|_| Exit::Done);
                }
            },
        };
        output::print(heading)?;
        for (number, &trial) in (1..).zip(&trials) {
            let title = if self.count > 1 {
                format!("Trial {number} of {}\n", trials.len())
            } else {
                String::new()
            };
            let loaded = if trial >= SEARCH {
                "This outcome is rare, so the dice were loaded to find it. Every roll is a legal one.\n"
            } else {
                ""
            };
            let trace = narrator::tell(ritual, seed, trial);
            if !output::print(format!("\n{title}{loaded}{trace}"))? {
                break;
            } else if let Some(fault) = trace.fault() {
                return Err(fault.clone());
            }
        }
        Ok(Exit::Done)
    }
}

/// The numbers of some trials that end so, or else why there are none.
fn find(
    scenario: &Scenario,
    seed: u64,
    typed: &str,
    wanted: usize,
) -> Result<Result<Vec<u64>, String>, Error> {
    let results = scenario.analyze(Options::default().method(Method::ExactOrSampled).trials(1))?;
    let cannot_happen = |name: &str| {
        let ends = [("won", true), ("lost", false)].map(|(end, is_success)| {
            let possible = results.listed_outcomes().into_iter().filter(|&outcome| {
                outcome.is_success() == is_success
                    && results.measure(Measure::Outcome(outcome)).exact > Some(0.0)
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
    let chance = results.measure(Measure::Outcome(outcome));
    if chance.exact == Some(0.0) && !chance.open_ended {
        return cannot_happen(outcome.name());
    }
    let (trials, searched) = narrator::find(&scenario.ritual, seed, outcome.name(), wanted);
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
