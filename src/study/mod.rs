//! Defines [`Study`], through which the library and the command line ask every question.

mod answer;
mod books;
mod built_in;
mod check;
mod questions;
mod trace;

pub use crate::report::folder::Extras;
pub use answer::Answer;
pub use built_in::BuiltIn;
pub use check::Check;
pub use questions::{Fit, Goal};

use crate::analysis::{Analyst, Method, Options, Progress};
use crate::engine::sampler::Path as SamplerPath;
use crate::error::{DiagnosticKind, Error};
use crate::files::{self, Files};
use crate::keys::spelling;
use crate::report::Invocation;
use crate::scenario::{
    Draft, ListCells, ListOptions, Look, Setting, WrittenFigure, cells_of, discover, read_each,
};
use std::path::{Path, PathBuf};

/// A study asks the design questions, with some [`Options`] and a place to read files from.
///
/// Keys, values and metrics are written as on the command line. The work is done on rayon's
/// current thread pool.
///
/// ```
/// use augury::{Fit, Options, Scenario, Study};
///
/// let text = "system = 'skill-ritual'\ncaster.level = 5\nritual.kind = 'magic-circle'";
/// let circle = Scenario::parse("Magic Circle", text)?;
/// let study = Study::new(Options::default());
/// let answer = study.tune(circle.draft(), "ritual.dc=5..40", "success=70%", &[], Fit::Nearest)?;
/// assert_eq!(answer.sentence(), "DC 15 brings success nearest to 70%: it gives 72.3%.");
/// # Ok::<(), augury::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Study<'a> {
    pub(crate) analyst: Analyst<'a>,
    files: &'a dyn Files,
    /// Each setting is written as `KEY=VALUE`.
    settings: Vec<String>,
    /// A message says that the settings came from this flag.
    settings_flag: &'static str,
    /// Each figure is written as `NAME=FORMULA`, and is compiled only once.
    figures: Vec<(String, Result<WrittenFigure, Error>)>,
    /// The rows of lists are laid over these scenarios.
    bases: Vec<PathBuf>,
    lists: ListOptions,
    /// This says whether a run gives every figure, and not only those that matter.
    shows_all: bool,
    /// These choose a book's table.
    columns: Vec<String>,
    sort: Option<String>,
    look: Look,
    /// The first dice of a trace show these faces.
    faces: Vec<i64>,
    /// This says whether a run looks for the lines that no trial reaches.
    covers: bool,
    /// This says whether the files are the examples inside the program.
    pub(crate) is_built_in: bool,
    pub(crate) wanted: Wanted,
}

/// This says what will be read of an answer. The rest need not be worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Everything,
    /// Only the rows are read, as CSV.
    Rows,
    /// Only what the terminal shows is read.
    Brief,
    /// All is read but a run's saved sweeps.
    NoSweeps,
}

impl<'a> Study<'a> {
    /// Makes a study that reads the machine's own files, and reports no progress.
    pub fn new(options: Options) -> Self {
        let analyst = Analyst::new(options, &());
        Self {
            analyst,
            files: files::usual(),
            settings: Vec::new(),
            settings_flag: "--set",
            figures: Vec::new(),
            bases: Vec::new(),
            lists: ListOptions::default(),
            shows_all: false,
            columns: Vec::new(),
            sort: None,
            look: Look::default(),
            faces: Vec::new(),
            covers: false,
            is_built_in: false,
            wanted: Wanted::Everything,
        }
    }

    /// Tells `progress` how each job is going, and of notes and warnings, and lets it cancel.
    pub fn watched_by(self, progress: &'a dyn Progress) -> Self {
        Self { analyst: Analyst::new(self.analyst.options, progress), ..self }
    }

    /// Reads scenarios and baselines from these files.
    pub fn reading(self, files: &'a dyn Files) -> Self {
        Self { files, ..self }
    }

    /// Changes a key in every scenario that is asked about, as `--set KEY=VALUE` does.
    pub fn set(mut self, setting: &str) -> Self {
        self.settings.push(setting.to_string());
        self
    }

    /// Adds a figure to every scenario that is asked about, as `--figure "NAME=FORMULA"` does.
    pub fn figure(mut self, definition: &str) -> Self {
        self.figures.push((definition.to_string(), WrittenFigure::parse(definition)));
        self
    }

    /// Has [`Self::run`] leave out the scenarios' saved sweeps, which can take far longer than they do.
    pub fn without_saved_sweeps(self) -> Self {
        Self { wanted: Wanted::NoSweeps, ..self }
    }

    /// Has [`Self::run`] list the lines of the user's rule files that no trial reaches, as `--coverage` does.
    pub fn with_coverage(self) -> Self {
        Self { covers: true, ..self }
    }

    /// Plays each ritual of a book for this scenario too, as `--with FILE` does.
    pub fn with(mut self, base: impl Into<PathBuf>) -> Self {
        self.bases.push(base.into());
        self
    }

    /// Reads this sheet of each workbook, as `--sheet` does.
    pub fn on_sheet(mut self, sheet: &str) -> Self {
        self.lists.sheet = Some(sheet.into());
        self
    }

    /// Reads a list's column as a key, or as the user's own, as `--column "HEADING=KEY"` does.
    pub fn column(mut self, mapping: &str) -> Self {
        self.lists.columns.push(mapping.into());
        self
    }

    /// Has [`Self::run`] show every figure and fact, as `--all` does.
    pub fn with_all_figures(self) -> Self {
        Self { shows_all: true, ..self }
    }

    /// Has [`Self::run`] give a book's table these columns, as `--columns` does.
    pub fn with_columns(self, columns: &[&str]) -> Self {
        Self { columns: columns.iter().map(|column| column.to_string()).collect(), ..self }
    }

    /// Has [`Self::run`] sort a book's table by a column, as `--sort` does. After a `-`, the highest comes first.
    pub fn sorted_by(self, column: &str) -> Self {
        Self { sort: Some(column.into()), ..self }
    }

    /// Gives the answers' charts a title, a size and labels.
    ///
    /// # Errors
    /// If a size is out of range, or a text too long.
    pub fn styled(self, look: Look) -> Result<Self, Error> {
        look.check().map(|()| Self { look, ..self })
    }

    /// Reads each scenario file, and each row of each list, in their order.
    ///
    /// # Errors
    /// With every problem in them.
    pub fn read_each(&self, paths: &[PathBuf]) -> Result<Vec<Draft>, Error> {
        read_each(self.files, paths, &self.bases, &self.lists, &mut |skipped| {
            self.analyst.progress.note(&skipped)
        })
    }

    /// Cuts the text of a list into its cells.
    ///
    /// # Errors
    /// If the list is past its limits, or a stray quotation mark hides cells.
    pub fn cells_of(&self, text: &str) -> Result<ListCells, Error> {
        cells_of(self.files, text, &self.bases, &self.lists)
    }

    /// Reads one scenario file.
    ///
    /// # Errors
    /// With every problem in the file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Draft, Error> {
        Draft::read_from(self.files, path)
    }

    /// Reads the scenarios among some files, lists and folders.
    ///
    /// # Errors
    /// With every problem in them, or if there is no scenario.
    pub fn find(&self, paths: &[PathBuf]) -> Result<Vec<Draft>, Error> {
        discover(self.files, paths, &self.bases, &self.lists, &mut |skipped| {
            self.analyst.progress.note(&skipped)
        })
    }

    /// Gives the draft with this study's settings.
    pub(crate) fn apply(&self, draft: &Draft) -> Result<Draft, Error> {
        self.apply_some(draft, self.settings.iter().map(String::as_str))
    }

    fn apply_some<'s>(
        &self,
        draft: &Draft,
        typed: impl Iterator<Item = &'s str>,
    ) -> Result<Draft, Error> {
        let settings = Error::gather(typed.map(|typed| Setting::parse(&draft.rule_set, typed)));
        let settings = settings.map_err(|error| {
            error.noting(format_args!(
                "this is {}, applied to {}",
                self.settings_flag,
                draft.path()
            ))
        })?;
        let figures = Error::gather(self.figures.iter().map(|(_, figure)| figure.clone()))?;
        Ok(draft.with(&settings).with_figures(&figures))
    }

    /// Across systems, a setting goes to the scenarios that have its key; and `2:KEY=VALUE` to the
    /// second alone, as does one that starts with a file's stem or a system's name.
    fn apply_across(&self, drafts: &[Draft]) -> Result<Vec<Draft>, Error> {
        let mut own = vec![Vec::new(); drafts.len()];
        for typed in &self.settings {
            let whose = typed.split_once(':').filter(|(whose, _)| !whose.contains('='));
            let setting = whose.map_or(typed.as_str(), |(_, setting)| setting);
            let is_for = |&at: &usize| match whose {
                Some((whose, _)) => spelling::position(
                    whose,
                    [&(at + 1).to_string(), drafts[at].stem(), &drafts[at].rule_set.name]
                        .into_iter(),
                )
                .is_some(),
                None => !Setting::parse(&drafts[at].rule_set, setting)
                    .is_err_and(|error| error.diagnostics()[0].kind == DiagnosticKind::UnknownKey),
            };
            let takers = Vec::from_iter((0..drafts.len()).filter(is_for));
            match (takers.as_slice(), whose) {
                ([], None) => own.iter_mut().for_each(|own| own.push(setting)),
                ([], Some((whose, _))) => {
                    let fault = (format!("no scenario here is `{whose}`"), "before the colon, give a file's place, as in 2:plan.tries=3, its stem, or its system".into());
                    return Err(Error::in_typed(DiagnosticKind::BadValue, typed, fault));
                }
                (_, None) if takers.len() < drafts.len() => {
                    let paths = crate::words::list(
                        std::collections::BTreeSet::from_iter(
                            takers.iter().map(|&at| drafts[at].path()),
                        ),
                        "and",
                    );
                    let flag = self.settings_flag;
                    self.analyst.progress.note(&format!("{flag} {typed} goes only to {paths}, since the other systems have no such key"));
                }
                _ => {}
            }
            takers.into_iter().for_each(|at| own[at].push(setting));
        }
        Error::gather(
            drafts.iter().zip(own).map(|(draft, own)| self.apply_some(draft, own.into_iter())),
        )
    }

    /// Records the command line that would ask the same. `flags` are the command's own.
    fn invocation(&self, command: &'static str, mut flags: Vec<String>) -> Invocation<'a> {
        let Options { method, trials, seed, precision, path, .. } = self.analyst.options;
        flags.extend(
            [
                spelt("sheet", &self.lists.sheet),
                spelt("column", &self.lists.columns),
                spelt("set", &self.settings),
                spelt("figure", self.figures.iter().map(|(typed, _)| typed)),
                spelt("trials", trials),
                spelt("precision", precision),
                spelt("seed", seed),
            ]
            .concat(),
        );
        let switches = [
            (method == Method::Exact, "--exact"),
            (method == Method::Sampled, "--no-exact"),
            (path == SamplerPath::Direct, "--sampler=direct"),
        ];
        flags.extend(
            switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.to_string()),
        );
        let Look { title, width, height, lines, labels, steps, chart } = &self.look;
        flags.extend(lines.map(|lines| if lines { "--lines" } else { "--heatmap" }.to_string()));
        flags.extend(
            [
                spelt("title", title),
                spelt("width", width),
                spelt("height", height),
                spelt("label", labels),
                spelt("step", steps),
                spelt("chart", chart),
            ]
            .concat(),
        );
        let (bases, look) = (self.bases.clone(), self.look.clone());
        Invocation {
            command,
            operands: Vec::new(),
            files: None,
            characters: Vec::new(),
            flags,
            analyst: self.analyst,
            is_built_in: self.is_built_in,
            bases,
            look,
        }
    }
}

/// Gives a flag as it would be typed, once for each of its values.
fn spelt<T: ToString>(flag: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{flag}"), value.to_string()]).collect()
}
