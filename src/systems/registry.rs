//! Holds the built-in systems: the rule files in `systems/`, which the program carries. Each is
//! compiled when it is first used.

use super::loader;
use super::rule_set::{LoadedFile, RuleSet};
use crate::error::Fix;
use crate::keys::spelling;
use include_dir::{Dir, include_dir};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/systems");

/// A system named `NAME` is the file `NAME/NAME.rules`, with those that it includes.
struct BuiltInEntry {
    name: &'static str,
    files: OnceLock<Vec<LoadedFile>>,
    compiled: OnceLock<Arc<RuleSet>>,
}

/// These are in the order of `index.txt`, which is that of reports.
static ENTRIES: LazyLock<Vec<BuiltInEntry>> = LazyLock::new(|| {
    let index = FOLDER.get_file("index.txt").and_then(|file| file.contents_utf8());
    let entry = |name| BuiltInEntry { name, files: OnceLock::new(), compiled: OnceLock::new() };
    index.unwrap_or_default().split_whitespace().map(entry).collect()
});

impl BuiltInEntry {
    fn files(&self) -> &[LoadedFile] {
        self.files.get_or_init(|| {
            let all = FOLDER.get_dir(self.name).into_iter().flat_map(Dir::files);
            let all = BTreeMap::<PathBuf, _>::from_iter(
                all.map(|file| (file.path().into(), file.contents())),
            );
            loader::built_in(format!("{0}/{0}.rules", self.name).as_ref(), &all, files)
                .unwrap_or_else(|error| panic!("{error}"))
        })
    }

    fn rule_set(&self) -> &Arc<RuleSet> {
        self.compiled.get_or_init(|| {
            RuleSet::new(self.files()).unwrap_or_else(|error| panic!("{error}")).into()
        })
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
    ENTRIES.iter().map(|entry| entry.name)
}

pub(crate) fn all() -> impl Iterator<Item = &'static RuleSet> + Clone {
    ENTRIES.iter().map(|entry| &**entry.rule_set())
}

/// Gives a system's files, of which the last is the one that includes the others.
pub(super) fn files(name: &str) -> Result<&'static [LoadedFile], Fix> {
    let known = spelling::position(name, names());
    known.map(|known| ENTRIES[known].files()).ok_or_else(|| spelling::suggestion(name, names()))
}

/// Finds a system by its name or its title.
pub(crate) fn named(name: &str) -> Result<&'static Arc<RuleSet>, Fix> {
    let known = spelling::position(name, names())
        .or_else(|| spelling::position(name, all().map(|rule_set| rule_set.title.as_str())));
    known.map(|known| ENTRIES[known].rule_set()).ok_or_else(|| spelling::suggestion(name, names()))
}

/// Sorts the built-in systems first, in their order, and then users' own by the system that they build on.
pub(crate) fn rank(rule_set: &RuleSet) -> (bool, usize) {
    let first_file = &rule_set.rulebook.sources[0].name;
    let base = names().position(|name| first_file.starts_with(&format!("{name}/")));
    (
        !rule_set.own_files.is_empty(),
        base.filter(|_| rule_set.rulebook.roles[0].is_built_in).unwrap_or(usize::MAX),
    )
}
