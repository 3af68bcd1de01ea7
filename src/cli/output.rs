//! Sends results to standard output, messages to standard error, and the report to its folder.

use super::Exit;
use super::progress::ProgressDisplay;
use crate::analysis::Progress;
use crate::error::Error;
use crate::report::formats::csv;
use crate::study::Wanted;
use crate::study::{Answer, Extras};
use clap::{Args, ValueEnum};
use std::io::{BufWriter, ErrorKind, StdoutLock, Write};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum OutputFormat {
    Table,
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
    /// To paste into a blog
    Html,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Printing {
    /// How results are printed
    #[arg(long, value_enum, ignore_case = true, default_value_t = OutputFormat::Table)]
    pub(super) format: OutputFormat,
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
    /// Write the tables as a workbook too, tables.xlsx
    #[arg(long, conflicts_with = "no_report")]
    xlsx: bool,
}

/// Prints a message. Nothing more can be done if standard error is closed.
pub(super) fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// Prints some results, and says whether anybody is still reading.
pub(super) fn print(bytes: impl AsRef<[u8]>) -> Result<bool, Error> {
    print_with(|stdout| stdout.write_all(bytes.as_ref()))
}

/// A reader that has gone away, as `head` does, is no error.
fn print_with(
    write: impl FnOnce(&mut BufWriter<StdoutLock>) -> std::io::Result<()>,
) -> Result<bool, Error> {
    let mut stdout = BufWriter::new(std::io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        written => Ok(written.is_ok()),
    }
}

impl Printing {
    pub(super) fn print(&self, answer: &Answer, display: &ProgressDisplay) -> Result<Exit, Error> {
        let print_text = |text: String| display.aside(|| print(text));
        match self.format {
            OutputFormat::Table => print_text(answer.text()),
            OutputFormat::Markdown => print_text(answer.markdown()),
            OutputFormat::Html => print_text(answer.html()),
            OutputFormat::Csv => {
                display.aside(|| print_with(|to| csv::stream(&answer.report().rows.get(), to)))
            }
            OutputFormat::Json => display.aside(|| print_with(|to| answer.write_json(to))),
        }?;
        if [OutputFormat::Csv, OutputFormat::Json].contains(&self.format) {
            answer.report().remarks().into_iter().for_each(|remark| display.note(remark));
        }
        if self.format == OutputFormat::Csv
            && let Some(coverage) = answer.coverage()
        {
            display.aside(|| say(coverage));
        }
        Ok(if answer.is_met() { Exit::Done } else { Exit::Unmet })
    }
}

impl Reporting {
    /// Gives the folder of a command's report, if it has one.
    pub(super) fn folder(&self, command: &str) -> Option<PathBuf> {
        let command = Some(command).filter(|command| *command != "run");
        let usual = || ["reports"].into_iter().chain(command).collect();
        (!self.no_report).then(|| self.out.clone().unwrap_or_else(usual))
    }

    pub(super) fn asks_for_files(&self) -> bool {
        self.out.is_some() || self.png || self.xlsx
    }

    pub(super) fn wanted(&self) -> Wanted {
        match self.printing.format {
            OutputFormat::Csv if self.no_report => Wanted::Rows,
            OutputFormat::Table | OutputFormat::Markdown | OutputFormat::Html if self.no_report => {
                Wanted::Brief
            }
            _ => Wanted::Everything,
        }
    }

    /// The results are printed even if the report cannot be written, since they may have taken long.
    pub(super) fn deliver(
        &self,
        answer: &Answer,
        endings: bool,
        display: &ProgressDisplay,
    ) -> Result<Exit, Error> {
        let exit = self.printing.print(answer, display)?;
        if let Some(folder) = self.folder(answer.invocation.command) {
            answer.publish_after(
                &folder,
                Extras { png: self.png, endings, xlsx: self.xlsx },
                outlast_interrupts,
            )?;
            display.note(&format!("the report is in {}", folder.join("index.html").display()));
        }
        Ok(exit)
    }
}

/// The program has only its files left to write, and finishes those. Since it never acts on these
/// signals, one that `nohup` or the shell had it ignore stays ignored.
pub(super) fn outlast_interrupts() {
    use signal_hook::consts::*;
    for signal in [
        SIGINT,
        SIGTERM,
        #[cfg(unix)]
        SIGHUP,
    ] {
        let _ = signal_hook::flag::register(signal, Arc::default());
    }
}
