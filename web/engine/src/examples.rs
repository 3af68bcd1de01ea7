//! This module lists and loads what a user can start from: a starter scenario for each built-in
//! system, and the examples in `scenarios/`, which are compiled in.

use augury::{BuiltIn, Draft, Files};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../scenarios");

type Texts = BTreeMap<PathBuf, &'static str>;

fn files_in(folder: &'static Dir) -> Texts {
    let here = folder.files().filter_map(|file| Some((file.path().into(), file.contents_utf8()?)));
    here.chain(folder.dirs().flat_map(files_in)).collect()
}

pub fn catalogue() -> Value {
    let files = files_in(&EXAMPLES);
    let drafts = files
        .keys()
        .filter(|path| path.extension() == Some("toml".as_ref()) && path.components().count() == 2);
    let examples = drafts.filter_map(|path| {
        Some(json!({ "path": path, "name": Draft::read_from(&files, path).ok()?.name() }))
    });
    let systems =
        BuiltIn::all().map(|system| json!({ "name": system.name(), "title": system.title() }));
    json!({ "systems": Vec::from_iter(systems), "examples": Vec::from_iter(examples) })
}

/// This wrapper records which example files are read, to find those that one example depends on.
struct ReadRecorder(Texts, Mutex<Texts>);

impl Files for ReadRecorder {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        if let (Some((path, text)), Ok(mut read)) =
            (self.0.get_key_value(&self.identity(path)), self.1.lock())
        {
            read.insert(path.clone(), text);
        }
        self.0.read(path, max_bytes)
    }

    fn list(&self, _: &Path, _: &mut dyn FnMut(String)) -> io::Result<Option<Vec<PathBuf>>> {
        Ok(None)
    }
}

/// Returns an example with the files that it depends on, or a starter if `path` names a system.
pub fn example(path: &str) -> Value {
    if let Some(system) = BuiltIn::all().find(|system| system.name() == path) {
        let (main, starter) = (format!("my-{path}.toml"), system.starter());
        // The starter's opening comment is dropped, because it is about the command line.
        return json!({ "files": { &main: starter.split_once("\n\n").map_or(starter.as_str(), |(_, rest)| rest) }, "main": main });
    }
    let recorder = ReadRecorder(files_in(&EXAMPLES), Mutex::default());
    match Draft::read_from(&recorder, path) {
        Ok(_) => json!({ "files": recorder.1.into_inner().unwrap_or_default(), "main": path }),
        Err(error) => json!({ "problems": [{ "message": error.to_string() }] }),
    }
}
