//! Results go to standard output, messages to standard error, and the report to its folder.

use super::flags::Playing;
use crate::Error;
use crate::report::formats::{csv, markdown, terminal};
use crate::report::publish::publish;
use crate::report::{self, Answer, Invocation, Report};
use crate::scenario::Scenario;
use clap::{Args, ValueEnum};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{BufWriter, ErrorKind, StdoutLock, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Table,
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Printing {
    /// How results are printed
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub(super) format: Format,
    /// Print only results and errors: no progress, notes or warnings
    #[arg(long, short)]
    pub(super) quiet: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Reporting {
    #[command(flatten)]
    pub(super) printing: Printing,
    /// The report's folder [default: reports for run, and reports/COMMAND for the others]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no file
    #[arg(long)]
    pub(super) no_report: bool,
    /// Write each chart as PNG too
    #[arg(long)]
    png: bool,
}

/// Nothing more can be done if standard error is closed.
pub(super) fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

pub(super) fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    print_with(|stdout| stdout.write_all(bytes.as_ref()))
}

/// A reader that has gone away, as `head` does, is no error.
fn print_with(
    write: impl FnOnce(&mut BufWriter<StdoutLock>) -> std::io::Result<()>,
) -> Result<(), Error> {
    let mut stdout = BufWriter::new(std::io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

impl Printing {
    pub(super) fn note(&self, note: impl std::fmt::Display) {
        if !self.quiet {
            say(crate::words::printable(&format!("note: {note}")));
        }
    }

    pub(super) fn warn_of(&self, scenario: &Scenario) {
        for warning in scenario.ritual.sheet.warnings.iter().filter(|_| !self.quiet) {
            say(crate::words::printable(&format!("warning: {}: {warning}", scenario.draft.path())));
        }
    }

    pub(super) fn print(&self, answer: &impl Answer) -> Result<(), Error> {
        match self.format {
            Format::Table => print(terminal::write(&answer.brief())),
            Format::Markdown => print(markdown::write(&answer.brief())),
            Format::Csv => print(csv::write(&answer.frame())),
            Format::Json => print_with(|stdout| answer.json().write(stdout)),
        }
    }
}

impl Playing {
    /// `flags` are the command's own.
    pub(super) fn invocation(&self, command: &'static str, flags: Vec<String>) -> Invocation {
        Invocation {
            command,
            flags: [flags, self.spelt()].concat(),
            seed: self.overrides.seed,
            is_built_in: false,
        }
    }
}

impl Reporting {
    /// The results are printed even if the report cannot be written, since they may have taken long.
    pub(super) fn deliver(
        &self,
        answer: &impl Report,
        invocation: &Invocation,
    ) -> Result<(), Error> {
        self.printing.print(answer)?;
        if self.no_report {
            return Ok(());
        }
        let usual =
            || ["reports", invocation.command].iter().filter(|&&part| part != "run").collect();
        let folder: PathBuf = self.out.clone().unwrap_or_else(usual);
        let files = report::files(answer, invocation, self.png)?;

        // From here an interrupt waits until it can leave one report whole.
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ] {
            signal_hook::flag::register(signal, interrupted.clone()).map_err(Error::new)?;
        }
        publish(&folder, &files, || interrupted.load(Ordering::Relaxed))?;
        self.printing
            .note(format_args!("the report is in {}", folder.join("index.html").display()));
        Ok(())
    }
}
