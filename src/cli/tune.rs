//! Defines the command `tune`, which finds the values of some keys that reach some targets.

use super::book::{BookFlags, Saving};
use super::flags::{Labels, borrowed};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Fit, Study};

/// Which DC gives 70%? Exits 1 if a bound is broken, or one key cannot reach its one target
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury tune first.toml --vary ritual.dc=5..40 --target success=70%\n  \
    augury tune first.toml --vary ritual.dc=5..40 --target success=0.7 --for caster.rank=1..20\n  \
    augury tune spells.csv --with adept.toml --vary ritual.dc=5..40 --target success=70% --save tuned.csv"
)]
pub(super) struct TuneCommand {
    #[command(flatten)]
    book: BookFlags,
    /// A key to tune, and the values to try; can be repeated
    #[arg(long, value_name = "KEY=VALUES", required = true)]
    vary: Vec<String>,
    /// A figure to reach, as in success=0.7; or in quotes a bound, as in "success>=70%"; can be repeated
    #[arg(long = "target", value_name = "METRIC=VALUE")]
    targets: Vec<String>,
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
    #[command(flatten)]
    saving: Saving,
}

impl QuestionCommand for TuneCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn saving(&self) -> Option<&Saving> {
        Some(&self.saving)
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let study = study
            .styled(Look { labels: self.labels.labels.clone(), ..self.flags.styling.look() })?;
        let ((study, drafts), rows_by) = (self.book.read(study)?, borrowed(&self.rows_by));
        self.saving.check(&drafts, &self.flags.reporting, "tune")?;
        match (self.book.only_scenario(&drafts), &self.vary[..], &self.targets[..]) {
            (Some(draft), [vary], [target]) => {
                let fit = if self.monotone { Fit::Monotone } else { Fit::Nearest };
                study.tune(draft, vary, target, &rows_by, fit)
            }
            _ if self.monotone => Err(Error::with_help(
                "--monotone is for one scenario, one key and one target",
                "leave it out, or tune one key at a time",
            )),
            _ => {
                study.tune_book(&drafts, &borrowed(&self.vary), &borrowed(&self.targets), &rows_by)
            }
        }
    }
}
