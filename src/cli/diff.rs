//! Defines the command `diff`, which writes patch notes.

use super::book::BookFlags;
use super::flags::borrowed;
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::study::{Answer, Study};

/// What does a change do to each ritual?
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  augury diff old.csv new.csv --with adept.toml\n  \
    augury diff spells.csv --with adept.toml --change rules.dc.moderate=18\n  \
    augury diff spells.csv --with adept.toml --change system=house.rules")]
pub(super) struct DiffCommand {
    #[command(flatten)]
    book: BookFlags,
    /// A change to make, in place of a second book; can be repeated
    #[arg(long = "change", value_name = "KEY=VALUE")]
    changes: Vec<String>,
    /// Compare only this figure; can be repeated [default: every figure]
    #[arg(long = "metric", value_name = "METRIC")]
    metrics: Vec<String>,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for DiffCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let (study, figures) = (self.book.bases.laid_on(study), borrowed(&self.metrics));
        match (&self.book.paths[..], &self.changes[..]) {
            (paths @ [_, _], []) => {
                study.diff(&study.find(&paths[..1])?, &study.find(&paths[1..])?, &figures)
            }
            (_, []) => Err(Error::with_help(
                "there is no change to describe",
                "name the old book and the new, or add --change KEY=VALUE",
            )),
            (paths, changes) => {
                study.diff_of_changes(&study.find(paths)?, &borrowed(changes), &figures)
            }
        }
    }
}
