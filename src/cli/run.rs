use super::Exit;
use super::flags::{Playing, borrowed};
use super::output::Reporting;
use crate::analysis::Progress;
use crate::error::Error;
use crate::study::Study;
use include_dir::Dir;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What are the odds and the costs?
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury run\n  augury run first.toml --set plan.tries=3 --trials 10M"
)]
pub(super) struct Run {
    /// Scenario files or folders [default: ./scenarios, or else the built-in examples]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Describe only the trials that meet a condition, in quotes, as in "success=1" or "fatigue<=1"; can be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Write endings.csv too: each outcome with its totals, and how many trials ended so
    #[arg(long, conflicts_with_all = ["exact", "no_report"])]
    endings: bool,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

fn files_in(folder: &'static Dir) -> BTreeMap<PathBuf, &'static [u8]> {
    let here =
        folder.files().map(|file| (Path::new("scenarios").join(file.path()), file.contents()));
    here.chain(folder.dirs().flat_map(files_in)).collect()
}

impl Run {
    pub(super) fn execute(mut self, examples: &'static Dir) -> Result<Exit, Error> {
        self.reporting.endings = self.endings;
        let (printing, examples) = (&self.reporting.printing, files_in(examples));
        self.playing.study(printing.quiet, |study, watch| {
            let mut study: Study = study;
            study.wanted = self.reporting.wanted();
            if self.paths.is_empty() && study.usual_folder().is_none() {
                watch.note("there is no scenarios folder here, so these are the built-in examples");
                study = study.reading(&examples);
                study.is_built_in = true;
            }
            let paths = if self.paths.is_empty() {
                Vec::from_iter(study.usual_folder())
            } else {
                self.paths.clone()
            };
            let answer = study.run(&study.find(&paths)?, &borrowed(&self.conditions))?;
            self.reporting.deliver(&answer, "reports", watch)
        })
    }
}
