//! Reads a base: a scenario, usually a caster, that the rituals of a book are laid over.

use crate::error::Error;
use crate::files::{Files, read_text};
use crate::scenario::contents::FileContents;
use crate::scenario::extends::FileHeader;
use crate::systems::RuleSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub(in crate::scenario) struct BaseScenario {
    pub(in crate::scenario) name: String,
    pub(in crate::scenario) file: PathBuf,
    pub(in crate::scenario) rule_set: Arc<RuleSet>,
    pub(in crate::scenario) contents: FileContents,
}

impl BaseScenario {
    pub(in crate::scenario) fn read(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let (rule_set, mut contents) =
            FileHeader::new(path, read_text(files, path)?)?.merged_contents(path, files)?;
        if !contents.problems.is_empty() {
            return Err(Error::of_a_file(contents.problems));
        }
        contents.sweep = None;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = contents.given["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .unwrap_or(&stem)
            .to_string();
        Ok(Self { name, file: path.into(), rule_set, contents })
    }
}
