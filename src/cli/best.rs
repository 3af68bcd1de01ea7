use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Reporting;
use crate::Error;
use crate::analysis::best::Goal;
use crate::scenario::{Demand, Measure};
use std::path::PathBuf;

/// Which choices should a player make, and which are traps? Exits 1 if no choice meets the demands
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  augury best first.toml --minimize silver_per_success --require 'success>=0.7'"
)]
pub(super) struct Best {
    /// The scenario
    file: PathBuf,
    /// The figure to make as small as can be
    #[arg(long, alias = "minimise", value_name = "METRIC", required_unless_present = "maximize")]
    minimize: Option<String>,
    /// The figure to make as large as can be
    #[arg(long, alias = "maximise", value_name = "METRIC", conflicts_with = "minimize")]
    maximize: Option<String>,
    /// A demand, in quotes, as in 'success>=0.7' or 'minutes<=60'; can be repeated
    #[arg(long, value_name = "METRIC>=X")]
    require: Vec<String>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Best {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { file, minimize, maximize, require, playing, reporting } = self;
        playing.start_threads()?;
        let scenario = playing.overrides.read(&file)?.scenario()?;
        reporting.printing.warn_of(&scenario);
        let sheet = &scenario.ritual.sheet;
        let measure =
            Measure::parse(minimize.as_deref().or(maximize.as_deref()).unwrap_or_default(), sheet)?;
        let demands = Error::gather(require.iter().map(|typed| Demand::parse(typed, sheet)))?;
        let goal = Goal { measure, is_maximised: maximize.is_some() };
        let search = playing
            .study(reporting.printing.quiet, |analyst| analyst.best(scenario, goal, demands))?;
        let flags =
            [spelt("minimize", minimize), spelt("maximize", maximize), spelt("require", require)]
                .concat();
        reporting.deliver(&search, &playing.invocation("best", flags))?;
        Ok(Exit::met_if(search.best().is_some()))
    }
}
