//! Defines the command `run`, which gives the odds and the costs of some scenarios.

use super::flags::{Bases, Labels, borrowed};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// What are the odds and the costs?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury run\n  augury run first.toml --set plan.tries=3 --trials 10M\n  augury run spells.csv --with novice.toml --with master.toml"
)]
pub(super) struct RunCommand {
    /// Scenario files, lists or folders [default: ./scenarios, or else the built-in examples]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Describe only the trials that meet a condition, in quotes, as in "fatigue<=1" or "success and cost < 5"; can be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// The columns of a book's table, as in name,fact.dc,success
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// The column to sort a book's table by; --sort=-success puts the highest first
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    sort: Option<String>,
    /// Write endings.csv too: each outcome with its totals, and how many trials ended so
    #[arg(long, conflicts_with_all = ["exact", "no_report"])]
    pub(super) endings: bool,
    /// Show every figure, sampled and exact, and the facts with their working
    #[arg(long)]
    all: bool,
    /// List the lines of your rule files that no trial reaches
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    bases: Bases,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for RunCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let study = study
            .styled(Look { labels: self.labels.labels.clone(), ..self.flags.styling.look() })?;
        let study = if self.all { study.with_all_figures() } else { study };
        let study = self.bases.laid_on(if self.coverage { study.with_coverage() } else { study });
        let study = self
            .sort
            .iter()
            .fold(study.with_columns(&borrowed(&self.columns)), |it, column| it.sorted_by(column));
        let paths =
            if self.paths.is_empty() { vec!["scenarios".into()] } else { self.paths.clone() };
        study.run(&study.find(&paths)?, &borrowed(&self.conditions))
    }
}
