//! A workspace holds the files that are open in the page, and stands in for the file system when
//! the library reads a scenario. This module also describes the scenario and its errors to the page.

use augury::{Diagnostic, Draft, Error, Files, Options, Study};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Deserialize)]
pub struct Workspace {
    pub files: BTreeMap<PathBuf, String>,
    /// Questions are about this scenario or list.
    pub main: PathBuf,
    /// Each row of a list is played for each of these scenarios, as with `--with`.
    pub with: Vec<PathBuf>,
}

pub enum RequestError {
    Library(Error),
    Message(String),
}

impl<T: Into<Error>> From<T> for RequestError {
    fn from(error: T) -> Self {
        Self::Library(error.into())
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
    /// Lists the files that are read in loading the main file and `others`. Errors are ignored, so
    /// that a link to a faulty scenario still holds the files that reproduce the fault.
    pub fn dependencies(&self, others: &[PathBuf]) -> Value {
        let recorder = ReadRecorder(self, Mutex::default());
        let study = self.study(Options::default()).reading(&recorder);
        for file in [&self.main].into_iter().chain(others) {
            let _ = study.read_each(std::slice::from_ref(file));
        }
        json!({ "names": recorder.1.lock().map(|read| read.clone()).unwrap_or_default() })
    }

    pub fn study(&self, options: Options) -> Study<'_> {
        self.with.iter().fold(Study::new(options).reading(self), Study::with)
    }

    pub fn drafts(&self) -> Result<Vec<Draft>, Error> {
        self.study(Options::default()).read_each(std::slice::from_ref(&self.main))
    }

    /// Lists the keys, figures and outcomes that the form and the questions can offer.
    pub fn describe(&self) -> Result<Value, RequestError> {
        let draft = self.drafts()?.swap_remove(0);
        let scenario = draft.scenario().ok();
        let sheet = scenario.as_ref().map(|scenario| scenario.ritual().sheet());
        Ok(json!({
            "name": draft.name(),
            "fields": draft.fields(),
            "system": sheet.map(augury::Sheet::system),
            "figures": scenario.as_ref().map(augury::Scenario::figures),
            "outcomes": sheet.map(|sheet| Vec::from_iter(sheet.outcomes().iter().map(|outcome| outcome.name()))),
        }))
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
