//! Defines the command `roll`, which gives the distribution of some dice.

use super::flags::borrowed;
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// What do these dice come to?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury roll 4d6kh3 3d6\n  augury roll \"max(d(20), d(20)) >= 15\"\n  augury roll \"casting_roll()\" --in first.toml"
)]
pub(super) struct RollCommand {
    /// Dice, as in 4d6kh3, or an expression of the rule language in quotes, as in "max(d(20), d(20))"
    #[arg(value_name = "EXPRESSION", required = true)]
    expressions: Vec<String>,
    /// A scenario or a rule file, whose functions and keys the expressions can use
    #[arg(long = "in", value_name = "FILE")]
    within: Option<PathBuf>,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for RollCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let within = self.within.as_ref().map(|file| study.read(file)).transpose()?;
        study.roll(&borrowed(&self.expressions), within.as_ref())
    }
}
