use super::Exit;
use super::flags::{Playing, spelt};
use super::output::Reporting;
use crate::Error;
use crate::scenario::{Axis, Grid};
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
        let Self { file, vary, metric, playing, reporting } = self;
        playing.start_threads()?;
        let draft = playing.overrides.read(&file)?;
        let (grid, usual_metric) = match draft.sweep() {
            _ if !vary.is_empty() => {
                (Grid::new(vary.iter().map(|typed| Axis::parse(draft.rule_set, typed)))?, None)
            }
            Some(saved) => (saved.grid.clone(), saved.metric.as_deref()),
            None => {
                let help = "add --vary KEY=VALUES, as in --vary plan.tries=1..5";
                return Err(Error::new(format!(
                    "there is nothing to vary: {} has no [sweep] table\n  = help: {help}",
                    draft.path()
                )));
            }
        };
        for setting in draft.overrides().filter(|setting| grid.varies(&setting.address.to_string()))
        {
            reporting
                .printing
                .note(format_args!("--set {setting} is left out, since the sweep varies that key"));
        }
        let sweep = playing.study(reporting.printing.quiet, |analyst| {
            analyst.sweep(&draft, grid, metric.as_deref().or(usual_metric))
        })?;
        reporting.printing.warn_of(&sweep.scenario);
        reporting.deliver(
            &sweep,
            &playing.invocation("sweep", [spelt("vary", &vary), spelt("metric", &metric)].concat()),
        )?;
        Ok(Exit::Done)
    }
}
