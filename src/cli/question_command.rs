//! Defines what the commands that ask a question have in common.

use super::book::Saving;
use super::flags::{Playing, Styling};
use super::output::Reporting;
use crate::error::Error;
use crate::study::{Answer, Study};

/// Every question takes these flags.
#[derive(clap::Args)]
pub(super) struct QuestionFlags {
    #[command(flatten)]
    pub(super) playing: Playing,
    #[command(flatten)]
    pub(super) reporting: Reporting,
    #[command(flatten)]
    pub(super) styling: Styling,
}

pub(super) trait QuestionCommand {
    fn flags(&self) -> &QuestionFlags;
    /// Only a command that finds new values can save them.
    fn saving(&self) -> Option<&Saving> {
        None
    }
    /// The study already has the flags of [`Self::flags`].
    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error>;
}
