//! Defines the command `convert`, which moves a book to another system.

use super::book::{BookFlags, Saving};
use super::flags::{Labels, borrowed};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// Which numbers give these rituals the same odds and prices in another system?
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  augury convert spells.csv --with adept.toml --as tier-adept.toml --save tier-spells.csv"
)]
pub(super) struct ConvertCommand {
    #[command(flatten)]
    book: BookFlags,
    /// The same caster in the other system; give it once for each --with
    #[arg(long = "as", value_name = "FILE", required = true)]
    characters: Vec<PathBuf>,
    /// A key to set, and the values to try; can be repeated [default: those that the other system marks]
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// A figure to keep; can be repeated [default: success and silver_until_success]
    #[arg(long = "match", value_name = "METRIC")]
    matched: Vec<String>,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    flags: QuestionFlags,
    #[command(flatten)]
    saving: Saving,
}

impl QuestionCommand for ConvertCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn saving(&self) -> Option<&Saving> {
        Some(&self.saving)
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let look = Look { labels: self.labels.labels.clone(), ..self.flags.styling.look() };
        let (study, drafts) = self.book.read(study.styled(look)?)?;
        self.saving.check(&drafts, &self.flags.reporting, "convert")?;
        let characters = Error::gather(self.characters.iter().map(|path| study.read(path)))?;
        study.convert(&drafts, &characters, &borrowed(&self.vary), &borrowed(&self.matched))
    }
}
