use super::Exit;
use super::flags::{Playing, borrowed};
use super::output::Reporting;
use crate::error::Error;
use crate::study::Fit;
use std::path::PathBuf;

/// Which DC gives 70%? Exits 1 if the target is out of reach
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury tune first.toml --vary ritual.dc=5..40 --target success=70%\n  \
    augury tune first.toml --vary ritual.dc=5..40 --target success=0.7 --for caster.rank=1..20"
)]
pub(super) struct Tune {
    /// The scenario
    file: PathBuf,
    /// The key to tune, and the values to try
    #[arg(long, value_name = "KEY=VALUES")]
    vary: String,
    /// The figure to reach, as in success=0.7; or in quotes a bound, as in "success>=70%"
    #[arg(long, value_name = "METRIC=VALUE")]
    target: String,
    /// Tune again for each of these values, to make a table; can be repeated
    #[arg(long = "for", value_name = "KEY=VALUES")]
    rows_by: Vec<String>,
    /// Make a table that never turns back along the first --for, so that a DC never falls as the level rises
    #[arg(long, requires = "rows_by", alias = "monotonic")]
    monotone: bool,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Tune {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        self.playing.study(self.reporting.printing.quiet, |study, watch| {
            let fit = if self.monotone { Fit::Monotone } else { Fit::Nearest };
            let answer = study.tune(
                &study.read(&self.file)?,
                &self.vary,
                &self.target,
                &borrowed(&self.rows_by),
                fit,
            )?;
            self.reporting.deliver(&answer, "reports/tune", watch)
        })
    }
}
