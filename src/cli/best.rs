//! Defines the command `best`, which searches a player's choices.

use super::book::BookFlags;
use super::flags::borrowed;
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::study::{Answer, Goal, Study};

/// Which choices should a player make, and which are traps? Exits 1 if no choice meets the demands
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  augury best first.toml --minimize silver_per_success --require \"success>=0.7\""
)]
pub(super) struct BestCommand {
    #[command(flatten)]
    book: BookFlags,
    /// The figure to make as small as can be
    #[arg(long, alias = "minimise", value_name = "METRIC", required_unless_present = "maximize")]
    minimize: Option<String>,
    /// The figure to make as large as can be
    #[arg(long, alias = "maximise", value_name = "METRIC", conflicts_with = "minimize")]
    maximize: Option<String>,
    /// A demand, in quotes, as in "success>=0.7" or "minutes<=60"; can be repeated
    #[arg(long, value_name = "METRIC>=X")]
    require: Vec<String>,
    /// Ask again for each of these values; can be repeated
    #[arg(long = "for", value_name = "KEY=VALUES")]
    rows_by: Vec<String>,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for BestCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let goal = self
            .maximize
            .as_deref()
            .map_or(Goal::Minimize(self.minimize.as_deref().unwrap_or_default()), Goal::Maximize);
        let ((study, drafts), demands) = (self.book.read(study)?, borrowed(&self.require));
        match self.book.only_scenario(&drafts).filter(|_| self.rows_by.is_empty()) {
            Some(draft) => study.best(draft, goal, &demands),
            None => study.best_of_book(&drafts, goal, &demands, &borrowed(&self.rows_by)),
        }
    }
}
