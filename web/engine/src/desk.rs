//! The files that are open in the page.

use augury::{Diagnostic, Draft, Error, Files, Options, Study};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Deserialize)]
pub struct Desk {
    pub files: BTreeMap<PathBuf, String>,
    /// The scenario or list that is asked about.
    pub main: PathBuf,
    /// What a list's rows are laid over.
    pub with: Vec<PathBuf>,
}

pub enum Refusal {
    Library(Error),
    Plain(String),
}

impl<T: Into<Error>> From<T> for Refusal {
    fn from(error: T) -> Self {
        Self::Library(error.into())
    }
}

impl Files for Desk {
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

    /// A dropped file has lost its folder, and is known by its name.
    fn identity(&self, path: &Path) -> PathBuf {
        let whole = self.files.identity(path);
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        if !self.files.contains_key(&whole) && self.files.contains_key(&name) {
            name
        } else {
            whole
        }
    }
}

/// A desk that notes which of its files are read.
struct Recording<'a>(&'a Desk, Mutex<BTreeSet<PathBuf>>);

impl Files for Recording<'_> {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let bytes = self.0.read(path, most)?;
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

impl Desk {
    /// The files that it takes to read the main one and some others, or to meet what is wrong with them.
    pub fn needed(&self, others: &[PathBuf]) -> Value {
        let recording = Recording(self, Mutex::default());
        let study = self.study(Options::default()).reading(&recording);
        for file in [&self.main].into_iter().chain(others) {
            let _ = study.read_each(std::slice::from_ref(file));
        }
        json!({ "names": recording.1.lock().map(|read| read.clone()).unwrap_or_default() })
    }

    pub fn study(&self, options: Options) -> Study<'_> {
        self.with.iter().fold(Study::new(options).reading(self), Study::with)
    }

    pub fn drafts(&self) -> Result<Vec<Draft>, Error> {
        self.study(Options::default()).read_each(std::slice::from_ref(&self.main))
    }

    /// What the form and the questions offer.
    pub fn describe(&self) -> Result<Value, Refusal> {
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

    pub fn problems(&self, refusal: &Refusal) -> Vec<Value> {
        let problem = |problem: &Diagnostic| {
            let file = problem.file().map(|file| self.identity(file.as_ref()));
            let text = file.as_ref().and_then(|file| self.files.get(file));
            // The editor counts in UTF-16.
            let place = |byte: usize| Some(text?.get(..byte)?.encode_utf16().count());
            json!({
                "key": problem.key(),
                "message": problem.message(),
                "fix": problem.fix(),
                "notes": problem.notes(),
                "file": text.and(file.as_ref()),
                "from": problem.span().and_then(|span| place(span.start)),
                "to": problem.span().and_then(|span| place(span.end)),
            })
        };
        match refusal {
            Refusal::Library(error) => error.diagnostics().iter().map(problem).collect(),
            Refusal::Plain(message) => vec![json!({ "message": message })],
        }
    }
}
