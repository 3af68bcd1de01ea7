//! Defines the command `advise`, which asks when a player should spend a resource.

use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::study::{Answer, Goal, Study};
use std::path::PathBuf;

/// When should a player spend a resource, such as a reroll? Best play, in a few lines
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury advise first.toml --set caster.conviction=2\n  augury advise first.toml --set caster.conviction=2 --minimize fatigue"
)]
pub(super) struct AdviseCommand {
    /// The scenario
    file: PathBuf,
    /// The figure to make as small as can be: an outcome, a mean, or a figure for each success
    #[arg(long, alias = "minimise", value_name = "METRIC")]
    minimize: Option<String>,
    /// The figure to make as large as can be [default: success]
    #[arg(long, alias = "maximise", value_name = "METRIC", conflicts_with = "minimize")]
    maximize: Option<String>,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for AdviseCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let goal = self
            .minimize
            .as_deref()
            .map_or(Goal::Maximize(self.maximize.as_deref().unwrap_or("success")), Goal::Minimize);
        study.advise(&study.read(&self.file)?, goal)
    }
}
