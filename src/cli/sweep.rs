//! Defines the command `sweep`, which varies some keys.

use super::flags::{Bases, Labels, borrowed};
use super::question_command::{QuestionCommand, QuestionFlags};
use crate::error::Error;
use crate::scenario::Look;
use crate::study::{Answer, Study};
use std::path::PathBuf;

/// How do the figures change with the skill, the DC, the tier?
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  augury sweep first.toml --vary caster.rank=1..20\n  \
    augury sweep first.toml --vary caster.rank=4..16:4 --vary ritual.complexity=simple,moderate --metric silver_per_success")]
pub(super) struct SweepCommand {
    /// The scenario, or a list
    file: PathBuf,
    /// A key and its values: 10..30, 0..1:0.25 or a,b. Keys joined by + move together. Can be repeated [default: the file's sweep table]
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// The figure to chart, as in cost.p95 or outcome.awry [default: success]
    #[arg(long)]
    metric: Option<String>,
    #[command(flatten)]
    bases: Bases,
    /// Draw the second key as lines [default: where it has up to 6 values]
    #[arg(long, help_heading = "Charts")]
    lines: bool,
    /// Draw a heatmap, even if the second key has few values
    #[arg(long, help_heading = "Charts", conflicts_with = "lines")]
    heatmap: bool,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    flags: QuestionFlags,
}

impl QuestionCommand for SweepCommand {
    fn flags(&self) -> &QuestionFlags {
        &self.flags
    }

    fn ask<'a>(&self, study: Study<'a>) -> Result<Answer<'a>, Error> {
        let lines = (self.lines || self.heatmap).then_some(self.lines);
        let study = self.bases.laid_on(study).styled(Look {
            lines,
            labels: self.labels.labels.clone(),
            ..self.flags.styling.look()
        })?;
        study.sweep_each(
            &study.read_each(std::slice::from_ref(&self.file))?,
            &borrowed(&self.vary),
            self.metric.as_deref(),
        )
    }
}
