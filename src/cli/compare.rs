use super::Exit;
use super::flags::Playing;
use super::output::Reporting;
use crate::Error;
use std::path::PathBuf;

/// Which is cheaper, safer, quicker, in one system or across them?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury compare first.toml second.toml")]
pub(super) struct Compare {
    /// Two or more scenarios; differences are from the first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    reporting: Reporting,
}

impl Compare {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let Self { files, playing, reporting } = self;
        if files.len() < 2 {
            return Err(Error::new(
                "it takes two scenarios to compare\n  = help: name another file",
            ));
        }
        playing.start_threads()?;
        let drafts = Error::gather(files.iter().map(|file| playing.overrides.read(file)))?;
        let comparison =
            playing.study(reporting.printing.quiet, |analyst| analyst.compare(&drafts))?;
        comparison.scenarios.iter().for_each(|scenario| reporting.printing.warn_of(scenario));
        reporting.deliver(&comparison, &playing.invocation("compare", Vec::new()))?;
        Ok(Exit::Done)
    }
}
