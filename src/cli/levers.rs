//! Defines the command `levers`, which asks what one step of each key is worth.

use super::book::BookFlags;
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::study::{Answer, Study};

/// What is +1 of each thing worth?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury levers first.toml --metric silver_per_success")]
pub(super) struct LeversCommand {
    #[command(flatten)]
    book: BookFlags,
    /// The figure to move, as in cost.p95 or outcome.awry
    #[arg(long, default_value = "success")]
    metric: String,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for LeversCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let (study, drafts) = self.book.read(study)?;
        match self.book.only_scenario(&drafts) {
            Some(draft) => study.levers(draft, &self.metric),
            None => study.levers_of_book(&drafts, &self.metric),
        }
    }
}
