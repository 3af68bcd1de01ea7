use super::Exit;
use super::flags::{Playing, borrowed};
use super::output::Reporting;
use crate::error::Error;
use std::path::PathBuf;

/// How do the figures change with the skill, the DC, the tier?
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  augury sweep first.toml --vary caster.rank=1..20\n  \
    augury sweep first.toml --vary caster.rank=4..16:4 --vary ritual.complexity=simple,moderate --metric silver_per_success")]
pub(super) struct Sweep {
    /// The scenario
    file: PathBuf,
    /// A key and its values: 10..30, 0..1:0.25 or a,b. Keys joined by + move together. Can be repeated [default: the file's sweep table]
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// The figure to chart, as in cost.p95 or outcome.awry [default: success]
    #[arg(long)]
    metric: Option<String>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Sweep {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        self.playing.study(self.reporting.printing.quiet, |mut study, watch| {
            study.wanted = self.reporting.wanted();
            let answer = study.sweep(
                &study.read(&self.file)?,
                &borrowed(&self.vary),
                self.metric.as_deref(),
            )?;
            self.reporting.deliver(&answer, "reports/sweep", watch)
        })
    }
}
