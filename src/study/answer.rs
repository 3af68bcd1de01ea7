//! Defines the public [`Answer`], which gives a question's report in each format.

use crate::analysis::Results;
use crate::error::Error;
use crate::files::Files;
use crate::report::folder::{Extras, Folder};
use crate::report::formats::{csv, html, markdown, terminal};
use crate::report::pages::check::CheckFindings;
use crate::report::pages::layout;
use crate::report::pages::run::RunFindings;
use crate::report::{Findings, Invocation, Report, csv_files, folder};
use crate::scenario::SavedBook;
use std::io::{self, Write};
use std::path::Path;

/// This is the answer to one of a [`Study`](crate::Study)'s questions.
pub struct Answer<'a> {
    pub(super) kind: AnswerKind,
    pub(crate) invocation: Invocation<'a>,
    /// Only `tune` and `convert` have a result to save. Its paths lead to these files.
    pub(super) saved: Option<(SavedBook, &'a dyn Files)>,
}

pub(super) enum AnswerKind {
    Run(RunFindings),
    Check(CheckFindings),
    Other(Box<dyn Findings>),
}

impl<'a> Answer<'a> {
    pub(super) fn new(kind: AnswerKind, invocation: Invocation<'a>) -> Self {
        Self { kind, invocation, saved: None }
    }

    pub(crate) fn report(&self) -> Report<'_> {
        let report = match &self.kind {
            AnswerKind::Run(run) => run.report(),
            AnswerKind::Check(checked) => checked.report(),
            AnswerKind::Other(findings) => findings.report(),
        };
        report.with_its_remarks()
    }

    /// Gives the finding that the answer opens with.
    pub fn sentence(&self) -> String {
        self.report().sentence.get()
    }

    /// This is false where the command would exit with 1: a check fails, or a target or demand cannot be met.
    pub fn is_met(&self) -> bool {
        !self.report().is_unmet
    }

    /// Gives the answer as the terminal shows it.
    pub fn text(&self) -> String {
        terminal::write(&self.report().brief())
    }

    /// Gives the answer as `--format markdown` prints it.
    pub fn markdown(&self) -> String {
        markdown::write(&self.report().brief())
    }

    /// Gives the answer as `--format html` prints it.
    pub fn html(&self) -> String {
        html::pasted(&self.report().brief())
    }

    /// Gives the sentence, charts, tables and assumptions as a piece of HTML, with the classes of a report's
    /// page and no script.
    ///
    /// # Errors
    /// If the job is cancelled.
    pub fn fragment(&self) -> Result<String, Error> {
        if self.invocation.analyst.progress.is_cancelled() {
            return Err(Error::cancelled());
        }
        Ok(layout::fragment(&self.report(), &self.invocation))
    }

    /// Gives the command line that gives the same figures.
    pub fn command(&self) -> String {
        self.invocation.line_and_folder(&self.report().scenarios).0
    }

    /// Gives the answer as `--format csv` prints it.
    pub fn csv(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        csv::stream(&self.report().rows.get(), &mut bytes).expect("memory can be written to");
        bytes
    }

    /// Writes the answer as `--format json` prints it.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write_json(&self, mut to: impl Write) -> io::Result<()> {
        self.report().json().write(&mut to)
    }

    /// Gives the rows of [`Self::csv`] as a dataframe.
    #[cfg(not(target_family = "wasm"))]
    pub fn frame(&self) -> polars_core::prelude::DataFrame {
        self.report().rows.get().whole().to_polars()
    }

    /// Gives each scenario's figures, if this is a run.
    pub fn results(&self) -> Vec<&Results> {
        if let AnswerKind::Run(run) = &self.kind { run.results() } else { Vec::new() }
    }

    /// Gives the lines that no trial reaches as the terminal shows them, if they were asked for.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn coverage(&self) -> Option<String> {
        let AnswerKind::Run(run) = &self.kind else { return None };
        Some(terminal::write(&run.coverage.as_ref()?.blocks()))
    }

    /// Gives the baseline's new contents, if figures were accepted.
    pub fn baseline(&self) -> Option<Vec<u8>> {
        let AnswerKind::Check(checked) = &self.kind else { return None };
        checked.accepted.as_ref().map(|_| checked.verdicts.merged.to_csv())
    }

    /// Gives a tuned or converted book as `--save` would write it at `path`: a list if that ends in
    /// `.csv`, and a scenario if it ends in `.toml`.
    ///
    /// # Errors
    /// If this is no answer of `tune` or `convert`, or such a file would not give its figures.
    pub fn saved_as(&self, path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
        let (book, files) =
            self.saved.as_ref().ok_or_else(|| Error::new("this answer has no result to save"))?;
        book.contents(*files, path.as_ref())
    }

    /// Gives the findings as JUnit XML, if this is a check.
    pub fn junit(&self) -> Option<String> {
        if let AnswerKind::Check(checked) = &self.kind { Some(checked.junit()) } else { None }
    }

    /// Gives every file of its report, by its path in the report's folder.
    ///
    /// # Errors
    /// If a chart cannot be drawn, or the job is cancelled.
    pub fn files(&self, extras: Extras) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let files = self.folder(extras)?.into_iter();
        Ok(files.map(|(path, contents)| (path, contents.into_bytes())).collect())
    }

    fn folder(&self, extras: Extras) -> Result<Folder<'_>, Error> {
        let (results, mut endings) = (self.results(), None);
        if extras.endings && !results.is_empty() {
            for lacking in results.iter().filter(|results| results.kept_endings().is_none()) {
                self.invocation.analyst.progress.warn(&format!(
                    "endings.csv leaves a scenario out: {}",
                    lacking.why_no_endings()
                ));
            }
            endings = Some(("endings.csv".into(), csv_files::endings(&results).into()));
        }
        folder::files(&self.report(), &self.invocation, extras, endings)
    }

    /// Writes its report into a folder, in place of the last one there. No other file is touched.
    ///
    /// # Errors
    /// If a file in the way is not Augury's, or cannot be written. The old report is then as it was.
    #[cfg(not(target_family = "wasm"))]
    pub fn publish(&self, folder: impl AsRef<Path>, extras: Extras) -> Result<(), Error> {
        self.publish_after(folder.as_ref(), extras, || ())
    }

    /// `before_writing` is called when there is no more waiting to do.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn publish_after(
        &self,
        folder: &Path,
        extras: Extras,
        before_writing: impl FnOnce(),
    ) -> Result<(), Error> {
        use crate::report::publish::{FolderLock, publish};
        publish(
            folder,
            &self.folder(extras)?,
            |_| false,
            || {
                let turn = FolderLock::at(folder, |waiting| {
                    self.invocation.analyst.progress.note(&waiting)
                });
                before_writing();
                turn
            },
        )
    }
}
