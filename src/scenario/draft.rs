//! Defines [`Draft`]: a scenario file that has been read, with its overrides, but not yet checked
//! against the rules.

use super::Setting;
use super::contents::{FileContents, SavedSweep};
use super::extends::FileHeader;
use super::row_origin::RowOrigin;
use crate::error::{Error, Source};
use crate::files::{self, Files};
use crate::systems::RuleSet;
use crate::words::printable;
use std::path::Path;
use std::sync::Arc;

/// A draft is a scenario file whose values each suit their key, but which the rules may yet forbid.
/// A sweep can start from one that could not be played as it stands.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) rule_set: Arc<RuleSet>,
    pub(super) file: Arc<DraftFile>,
    /// These settings are laid over the file, in this order.
    pub(super) overrides: Vec<Setting>,
}

#[derive(Debug)]
pub(super) struct DraftFile {
    pub(super) source: Arc<Source>,
    pub(super) stem: String,
    pub(super) contents: FileContents,
    /// Only a draft that is a row of a list has an origin.
    row_origin: Option<RowOrigin>,
}

impl Draft {
    /// Reads a scenario file, and the files that it extends.
    ///
    /// # Errors
    /// With every problem in the file, each with its line and its fix.
    pub fn read_from(files: &dyn Files, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(path, FileHeader::new(path, files::read_text(files, path)?)?, files)
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let path = Path::new("");
        let header = FileHeader::new(path, files::decode(name.to_string(), text.as_bytes())?)?;
        Self::named(name, path, header, files::usual())
    }

    pub(super) fn new(path: &Path, header: FileHeader, files: &dyn Files) -> Result<Self, Error> {
        Self::named(&path.file_stem().unwrap_or_default().to_string_lossy(), path, header, files)
    }

    fn named(
        stem: &str,
        path: &Path,
        header: FileHeader,
        files: &dyn Files,
    ) -> Result<Self, Error> {
        let source = header.source.clone();
        let (rule_set, contents) = header.merged_contents(path, files)?;
        let file = Arc::new(DraftFile {
            source,
            stem: printable(stem).trim().to_string(),
            contents,
            row_origin: None,
        });
        let draft = Self { rule_set, file, overrides: Vec::new() };
        if draft.file.contents.problems.is_empty() { Ok(draft) } else { Err(draft.all_problems()) }
    }

    pub(super) fn of_a_row(
        rule_set: Arc<RuleSet>,
        contents: FileContents,
        row_origin: RowOrigin,
    ) -> Self {
        let (source, stem) = (row_origin.place.source.clone(), row_origin.caster.clone());
        Self {
            rule_set,
            file: Arc::new(DraftFile { source, stem, contents, row_origin: Some(row_origin) }),
            overrides: Vec::new(),
        }
    }

    /// Gives what its files set.
    pub(super) fn given(&self) -> &serde_json::Value {
        &self.file.contents.given
    }

    pub(crate) fn row_origin(&self) -> Option<&RowOrigin> {
        self.file.row_origin.as_ref()
    }

    /// Says where the draft comes from: its file's path, or a row such as `spells.csv, row 7`.
    pub(crate) fn origin(&self) -> String {
        self.row_origin().map_or(self.path().into(), |row_origin| {
            format!("{}, row {}", self.path(), row_origin.row)
        })
    }

    /// Gives the name that the file gives it.
    pub fn name(&self) -> String {
        let given = self.file.contents.given["name"].as_str().filter(|name| !name.is_empty());
        given.unwrap_or(&self.file.stem).to_string()
    }

    pub(crate) fn stem(&self) -> &str {
        &self.file.stem
    }

    /// Gives the file's path, as the user gave it.
    pub(crate) fn path(&self) -> &str {
        &self.file.source.name
    }

    pub(crate) fn sweep(&self) -> Option<&SavedSweep> {
        self.file.contents.sweep.as_ref().filter(|sweep| !sweep.grid.axes.is_empty())
    }

    pub(crate) fn overrides(&self) -> impl Iterator<Item = &Setting> {
        self.overrides.iter()
    }

    pub(crate) fn with<'a>(&self, settings: impl IntoIterator<Item = &'a Setting>) -> Self {
        let mut draft = self.clone();
        draft.overrides.extend(settings.into_iter().cloned());
        draft
    }

    /// Gives the same draft without its overrides of one key.
    pub(crate) fn without(&self, key: &str) -> Self {
        let mut draft = self.clone();
        draft.overrides.retain(|setting| setting.address.to_string() != key);
        draft
    }
}
