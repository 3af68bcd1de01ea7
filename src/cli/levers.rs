//! Defines the command `levers`, which asks what one step of each key is worth.

use super::asking::{Ask, Asking};
use crate::error::Error;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// What is +1 of each thing worth?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury levers first.toml --metric silver_per_success")]
pub(super) struct Levers {
    /// The scenario
    file: PathBuf,
    /// The figure to move, as in cost.p95 or outcome.awry
    #[arg(long, default_value = "success")]
    metric: String,
    #[command(flatten)]
    asking: Asking,
}

impl Ask for Levers {
    fn asking(&self) -> &Asking {
        &self.asking
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        study.levers(&study.read(&self.file)?, &self.metric)
    }
}
