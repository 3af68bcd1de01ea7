//! Defines the command `tune`, which finds the value of a key that reaches a target.

use super::flags::{Labels, borrowed};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Fit, Study};
use std::path::PathBuf;

/// Which DC gives 70%? Exits 1 if the target is out of reach
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury tune first.toml --vary ritual.dc=5..40 --target success=70%\n  \
    augury tune first.toml --vary ritual.dc=5..40 --target success=0.7 --for caster.rank=1..20"
)]
pub(super) struct TuneCommand {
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
    labels: Labels,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for TuneCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let study = study
            .styled(Look { labels: self.labels.labels.clone(), ..self.flags.styling.look() })?;
        let fit = if self.monotone { Fit::Monotone } else { Fit::Nearest };
        study.tune(
            &study.read(&self.file)?,
            &self.vary,
            &self.target,
            &borrowed(&self.rows_by),
            fit,
        )
    }
}
