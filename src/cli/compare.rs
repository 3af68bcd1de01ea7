use super::Exit;
use super::flags::Playing;
use super::output::Reporting;
use crate::error::Error;
use std::path::PathBuf;

/// Which is cheaper, safer, quicker, in one system or across them?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury compare first.toml second.toml\n  augury compare first.toml second.toml --set 2:plan.tries=3"
)]
pub(super) struct Compare {
    /// Two or more scenarios; differences are from the first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Compare {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        self.playing.study(self.reporting.printing.quiet, |study, watch| {
            let answer =
                study.compare(&Error::gather(self.files.iter().map(|file| study.read(file)))?)?;
            self.reporting.deliver(&answer, "reports/compare", watch)
        })
    }
}
