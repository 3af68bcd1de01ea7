//! Defines the command `compare`, which puts scenarios side by side.

use super::flags::{Bases, Labels};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// Which is cheaper, safer, quicker, in one system or across them?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury compare first.toml second.toml\n  augury compare first.toml second.toml --set 2:plan.tries=3"
)]
pub(super) struct CompareCommand {
    /// Two or more scenarios, or lists; differences are from the first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Take the files two at a time, each pair as a step
    #[arg(long)]
    pairs: bool,
    /// Name a step, as in "Protect a place"; give it once for each
    #[arg(long = "step", value_name = "NAME")]
    steps: Vec<String>,
    #[command(flatten)]
    bases: Bases,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for CompareCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let look = Look {
            labels: self.labels.labels.clone(),
            steps: self.steps.clone(),
            ..self.flags.styling.look()
        };
        let study = self.bases.laid_on(study).styled(look)?;
        let drafts = study.read_each(&self.files)?;
        if self.pairs { study.compare_pairs(&drafts) } else { study.compare(&drafts) }
    }
}
