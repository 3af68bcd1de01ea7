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

static BOOK: [(&str, &str); 4] = [
    ("spells.csv", include_str!("../../../docs/examples/list/spells.csv")),
    ("novice.toml", include_str!("../../../docs/examples/list/novice.toml")),
    ("adept.toml", include_str!("../../../docs/examples/list/adept.toml")),
    ("master.toml", include_str!("../../../docs/examples/list/master.toml")),
];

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

/// Returns the text of a system's starter without its ritual.
pub fn caster(system: &str) -> Value {
    let starter =
        BuiltIn::all().find(|it| it.name() == system).map(BuiltIn::starter).unwrap_or_default();
    let mut file: toml_edit::DocumentMut =
        without_its_opening(&starter).parse().unwrap_or_default();
    file.remove("ritual");
    json!({ "text": file.to_string() })
}

/// A starter's opening comment is about the command line.
fn without_its_opening(starter: &str) -> &str {
    starter.split_once("\n\n").map_or(starter, |(_, rest)| rest)
}

/// Returns an example with the files that it depends on, or a starter if `path` names a system.
pub fn example(path: &str) -> Value {
    if path == "book" {
        let [(list, _), casters @ ..] = BOOK;
        return json!({ "files": BTreeMap::from(BOOK), "main": list, "with": casters.map(|it| it.0) });
    } else if path == "own-system" {
        let (rules, main) = (include_str!("my-system.rules"), "my-ritual.toml");
        return json!({ "files": { main: "system = \"my-system.rules\"\n", "my-system.rules": rules }, "main": main });
    }
    if let Some(system) = BuiltIn::all().find(|system| system.name() == path) {
        let (main, starter) = (format!("my-{path}.toml"), system.starter());
        return json!({ "files": { &main: without_its_opening(&starter) }, "main": main });
    }
    let recorder = ReadRecorder(files_in(&EXAMPLES), Mutex::default());
    match Draft::read_from(&recorder, path) {
        Ok(_) => json!({ "files": recorder.1.into_inner().unwrap_or_default(), "main": path }),
        Err(error) => json!({ "problems": [{ "message": error.to_string() }] }),
    }
}
