//! A workspace holds the files that are open in the page, and stands in for the file system when
//! the library reads a scenario.

use augury::{Diagnostic, Draft, Error, Files, Options, Study};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use toml_edit::DocumentMut;

#[derive(Clone, Deserialize)]
pub struct Workspace {
    pub files: BTreeMap<PathBuf, String>,
    /// Questions are about this scenario or list.
    pub main: PathBuf,
    /// Each row of a list is played for each of these scenarios, as with `--with`.
    pub with: Vec<PathBuf>,
    /// Each has a heading of the list, and its key or `none`.
    columns: Vec<KeyValues>,
    /// Each has the name of one of the user's own figures, and its formula.
    figures: Vec<KeyValues>,
}

/// `values` is one value or several, written as on the command line.
#[derive(Clone, Deserialize)]
pub struct KeyValues {
    key: String,
    values: String,
}

impl KeyValues {
    pub fn to_argument(&self) -> Option<String> {
        (!self.key.trim().is_empty()).then(|| format!("{}={}", self.key, self.values))
    }
}

pub fn is_a_list(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"))
}

pub enum RequestError {
    Library(Error),
    Message(&'static str),
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<&'static str> for RequestError {
    fn from(message: &'static str) -> Self {
        Self::Message(message)
    }
}

impl Files for Workspace {
    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        Ok(self
            .files
            .get(&self.identity(path))
            .ok_or_else(|| io::Error::other("it is not open here; open or drop it too"))?
            .clone()
            .into_bytes())
    }

    fn list(&self, _: &Path, _: &mut dyn FnMut(String)) -> io::Result<Option<Vec<PathBuf>>> {
        Ok(None)
    }

    /// A browser does not reveal the folder of a dropped file, so its name alone also matches.
    fn identity(&self, path: &Path) -> PathBuf {
        let full_path = self.files.identity(path);
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        if !self.files.contains_key(&full_path) && self.files.contains_key(&name) {
            name
        } else {
            full_path
        }
    }
}

/// This wrapper records which files of a workspace are read.
struct ReadRecorder<'a>(&'a Workspace, Mutex<BTreeSet<PathBuf>>);

impl Files for ReadRecorder<'_> {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let bytes = self.0.read(path, max_bytes)?;
        self.1.lock().into_iter().for_each(|mut read| _ = read.insert(self.identity(path)));
        Ok(bytes)
    }

    fn list(&self, path: &Path, note: &mut dyn FnMut(String)) -> io::Result<Option<Vec<PathBuf>>> {
        self.0.list(path, note)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }
}

impl Workspace {
    /// Lists the files that are read in loading one. Errors are ignored, so that a link to a faulty
    /// scenario still holds the files that reproduce the fault.
    pub fn dependencies(&self, file: &Path) -> BTreeSet<PathBuf> {
        let recorder = ReadRecorder(self, Mutex::default());
        let study = match is_a_list(file) {
            true => self.study(Options::default()).reading(&recorder),
            false => Study::new(Options::default()).reading(&recorder),
        };
        let _ = study.read_each(&[file.into()]);
        drop(study);
        recorder.1.into_inner().unwrap_or_default()
    }

    pub fn text(&self, file: &Path) -> &str {
        self.files.get(file).map_or("", String::as_str)
    }

    pub fn with_text(&self, file: &Path, text: String) -> Self {
        let mut changed = self.clone();
        changed.files.insert(file.into(), text);
        changed
    }

    pub fn document(&self, file: &Path) -> Result<DocumentMut, RequestError> {
        self.text(file)
            .parse()
            .map_err(|_| "the file has a mistake that must first be mended under Text".into())
    }

    pub fn study(&self, options: Options) -> Study<'_> {
        let study = self.with.iter().fold(Study::new(options).reading(self), Study::with);
        let figures = self.figures.iter().filter_map(KeyValues::to_argument);
        let mut study = figures.fold(study, |study, figure| study.figure(&figure));
        if !self.columns.is_empty() && is_a_list(&self.main) {
            // A heading may have been changed since its key was chosen.
            let rows = study.cells_of(self.text(&self.main)).map(|it| it.rows).unwrap_or_default();
            let is_there = |it: &&KeyValues| rows.iter().flatten().any(|cell| *cell == it.key);
            let columns = self.columns.iter().filter(is_there).filter_map(KeyValues::to_argument);
            study = columns.fold(study, |study, column| study.column(&column));
        }
        study
    }

    /// Reads a scenario without the lines that are at fault, so that a slip in the text does not empty the form.
    pub fn lenient_draft(&self, file: &Path) -> Result<Draft, Error> {
        const MOST_SLIPS: usize = 10;
        let (mut draft, mut text) = (Draft::read_from(self, file), self.text(file).to_string());
        for _ in 0..MOST_SLIPS {
            let problems = draft.as_ref().err().into_iter().flat_map(Error::diagnostics);
            let mut own = problems
                .filter(|it| it.file().is_some_and(|it| self.identity(it.as_ref()) == file));
            let Some((before, after)) = own.find_map(|it| text.split_at_checked(it.span()?.start))
            else {
                break;
            };
            text = format!(
                "{}{}",
                &before[..before.rfind('\n').unwrap_or(0)],
                &after[after.find('\n').unwrap_or(after.len())..]
            );
            draft = Draft::read_from(&self.with_text(file, text.clone()), file);
        }
        draft
    }

    pub fn problems(&self, error: &RequestError) -> Vec<Value> {
        let problem = |problem: &Diagnostic| {
            let file = problem.file().map(|file| self.identity(file.as_ref()));
            let text = file.as_ref().and_then(|file| self.files.get(file));
            // The editor counts UTF-16 code units, whereas a span counts bytes.
            let utf16_offset = |byte: usize| Some(text?.get(..byte)?.encode_utf16().count());
            json!({
                "key": problem.key(),
                "message": problem.message(),
                "fix": problem.fix(),
                "notes": problem.notes(),
                "file": text.and(file.as_ref()),
                "from": problem.span().and_then(|span| utf16_offset(span.start)),
                "to": problem.span().and_then(|span| utf16_offset(span.end)),
            })
        };
        match error {
            RequestError::Library(error) => error.diagnostics().iter().map(problem).collect(),
            RequestError::Message(message) => vec![json!({ "message": message })],
        }
    }
}
