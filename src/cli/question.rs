//! Lists the commands that ask a question, and runs one: it asks, prints the answer and writes the report.

use super::question_command::{QuestionCommand, QuestionFlags};
use super::{Exit, advise, best, compare, convert, diff, levers, roll, run, sweep, tune};
use crate::analysis::Progress;
use crate::error::Error;
use crate::study::Study;
use include_dir::Dir;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Question {
    Run(run::RunCommand),
    Sweep(sweep::SweepCommand),
    Tune(tune::TuneCommand),
    Convert(convert::ConvertCommand),
    Diff(diff::DiffCommand),
    Compare(compare::CompareCommand),
    Levers(levers::LeversCommand),
    Best(best::BestCommand),
    Advise(advise::AdviseCommand),
    Roll(roll::RollCommand),
}

fn example_files(folder: &'static Dir) -> BTreeMap<PathBuf, &'static [u8]> {
    let here =
        folder.files().map(|file| (Path::new("scenarios").join(file.path()), file.contents()));
    here.chain(folder.dirs().flat_map(example_files)).collect()
}

impl Question {
    pub(super) fn command(&self) -> &dyn QuestionCommand {
        match self {
            Self::Run(command) => command,
            Self::Sweep(command) => command,
            Self::Tune(command) => command,
            Self::Convert(command) => command,
            Self::Diff(command) => command,
            Self::Compare(command) => command,
            Self::Levers(command) => command,
            Self::Best(command) => command,
            Self::Advise(command) => command,
            Self::Roll(command) => command,
        }
    }

    pub(super) fn execute(self, examples: &'static Dir) -> Result<Exit, Error> {
        let (QuestionFlags { playing, reporting, styling }, examples) =
            (self.command().flags(), example_files(examples));
        playing.study(reporting.printing.quiet, |study, display| {
            let mut study: Study = study.styled(styling.look())?;
            study.wanted = reporting.wanted();
            if matches!(&self, Self::Run(run) if run.paths.is_empty())
                && study.usual_folder().is_none()
            {
                display
                    .note("there is no scenarios folder here, so these are the built-in examples");
                study = study.reading(&examples);
                study.is_built_in = true;
            }
            let answer = self.command().ask(study)?;
            let exit =
                reporting.deliver(&answer, matches!(&self, Self::Run(run) if run.endings), display);
            self.command().saving().map_or(Ok(()), |saving| saving.write(&answer)).and(exit)
        })
    }
}
