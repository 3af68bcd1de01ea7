use super::Exit;
use super::flags::Playing;
use super::output::Reporting;
use crate::error::Error;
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
        self.playing.study(self.reporting.printing.quiet, |study, watch| {
            let answer = study.levers(&study.read(&self.file)?, &self.metric)?;
            self.reporting.deliver(&answer, "reports/levers", watch)
        })
    }
}
