use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Reporting;
use crate::Error;
use crate::scenario::{Axis, Grid};
use std::path::PathBuf;

/// Which DC gives 70%? Exits 1 if the target is out of reach
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury tune first.toml --vary ritual.dc=5..40 --target success=70%\n  \
    augury tune first.toml --vary ritual.dc=5..40 --target success=0.7 --for caster.rank=1..20"
)]
pub(super) struct Tune {
    /// The scenario
    file: PathBuf,
    /// The key to tune, and the values to try
    #[arg(long, value_name = "KEY=VALUES")]
    vary: String,
    /// The figure to reach, as in success=0.7
    #[arg(long, value_name = "METRIC=VALUE")]
    target: String,
    /// Tune again for each of these values, to make a table; can be repeated
    #[arg(long = "for", value_name = "KEY=VALUES")]
    rows_by: Vec<String>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Tune {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { file, vary, target, rows_by, playing, reporting } = self;
        playing.start_threads()?;
        let draft = playing.overrides.read(&file)?;
        let tuned = Axis::parse(draft.rule_set, &vary)?;
        let rows = Grid::new(rows_by.iter().map(|typed| Axis::parse(draft.rule_set, typed)))?;
        let tuning = playing.study(reporting.printing.quiet, |analyst| {
            analyst.tune(&draft, tuned, rows, &target)
        })?;
        reporting.printing.warn_of(&tuning.scenario);
        let flags =
            [spelt("vary", [vary]), spelt("target", [target]), spelt("for", rows_by)].concat();
        reporting.deliver(&tuning, &playing.invocation("tune", flags))?;
        Ok(Exit::met_if(tuning.is_met()))
    }
}
