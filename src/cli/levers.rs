use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Reporting;
use crate::Error;
use std::path::PathBuf;

/// What is +1 of each thing worth?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury levers first.toml --metric silver_per_success")]
pub(super) struct Levers {
    /// The scenario
    file: PathBuf,
    /// The figure to move, as in cost.p95 or outcome.awry
    #[arg(long, default_value = "success")]
    metric: String,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Levers {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { file, metric, playing, reporting } = self;
        playing.start_threads()?;
        let scenario = playing.overrides.read(&file)?.scenario()?;
        reporting.printing.warn_of(&scenario);
        let levers =
            playing.study(reporting.printing.quiet, |analyst| analyst.levers(scenario, &metric))?;
        reporting.deliver(&levers, &playing.invocation("levers", spelt("metric", [metric])))?;
        Ok(Exit::Done)
    }
}
