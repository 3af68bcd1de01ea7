//! Defines the command `trace`, which tells trials die by die.

use super::flags::Overrides;
use super::progress::with_a_display;
use super::{Exit, output};
use crate::analysis::Options;
use crate::error::Error;
use crate::keys::spelling;
use crate::study::Study;
use std::ops::ControlFlow;
use std::path::PathBuf;

/// What happens at the table? One trial, told die by die
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury trace first.toml --seed 7\n  augury trace first.toml --outcome failed --count 2"
)]
pub(super) struct TraceCommand {
    /// The scenario
    file: PathBuf,
    /// Find a trial that ends in this outcome
    #[arg(long, value_name = "NAME")]
    outcome: Option<String>,
    /// Throw these faces first, as in 20,1,7
    #[arg(long, value_name = "FACES", value_delimiter = ',', allow_hyphen_values = true, value_parser = face)]
    dice: Vec<i64>,
    /// How many trials to tell
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    #[command(flatten)]
    overrides: Overrides,
    /// Print no warnings
    #[arg(long, short)]
    quiet: bool,
    /// Accepted for the sake of scripts; trace writes no report
    #[arg(long, hide = true)]
    no_report: bool,
}

fn face(typed: &str) -> Result<i64, &'static str> {
    spelling::whole(typed)
        .and_then(|face| face.try_into().ok())
        .ok_or("give whole numbers, parted by commas")
}

impl TraceCommand {
    pub(super) fn tell(
        &self,
        study: Study,
        hear: impl FnMut(String) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let study = self.overrides.laid_on(study, Options::default()).throwing_first(&self.dice);
        study.trace(&study.read(&self.file)?, self.outcome.as_deref(), self.count, hear)
    }

    pub(super) fn execute(self) -> Result<Exit, Error> {
        with_a_display(self.quiet, |display| {
            let mut printed = Ok(true);
            self.tell(Study::new(Options::default()).watched_by(display), |text| {
                printed = display.aside(|| output::print(text));
                if printed == Ok(true) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            printed.map(|_| Exit::Done)
        })
    }
}
