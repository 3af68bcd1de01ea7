use super::Exit;
use super::flags::Playing;
use super::output::{Format, Printing, Reporting};
use crate::Error;
use crate::analysis::run;
use crate::report::{Invocation, pages};
use crate::scenario::{Examples, Scenario, discover};
use std::path::PathBuf;

/// What are the odds and the costs?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury run\n  augury run first.toml --set plan.tries=3 --trials 10M"
)]
pub(super) struct Run {
    /// Scenario files or folders [default: ./scenarios, or else the built-in examples]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

/// The scenarios at some paths, and whether they are the built-in ones.
pub(super) fn find(
    paths: &[PathBuf],
    examples: Option<Examples>,
    playing: &Playing,
    printing: &Printing,
) -> Result<(Vec<Scenario>, bool), Error> {
    playing.start_threads()?;
    let found = discover(paths, examples)?;
    found.notes.iter().for_each(|note| printing.note(note));
    let drafts = found
        .drafts
        .iter()
        .map(|draft| playing.overrides.apply(draft))
        .collect::<Result<Vec<_>, _>>()?;
    let scenarios = run::scenarios(&drafts)?;
    scenarios.iter().for_each(|scenario| printing.warn_of(scenario));
    Ok((scenarios, found.is_built_in))
}

impl Run {
    pub(super) fn execute(self, examples: Examples) -> Result<Exit, Error> {
        let Self { paths, playing, reporting } = self;
        let printing = &reporting.printing;
        let (scenarios, is_built_in) = find(&paths, Some(examples), &playing, printing)?;
        let in_full = !reporting.no_report || printing.format != Format::Csv;
        let played = playing.study(printing.quiet, |analyst| analyst.run(scenarios, in_full))?;
        reporting.deliver(
            &pages::run::Run(played),
            &Invocation { is_built_in, ..playing.invocation("run", Vec::new()) },
        )?;
        Ok(Exit::Done)
    }
}
