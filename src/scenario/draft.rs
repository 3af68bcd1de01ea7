//! Defines [`Draft`]: a scenario file that has been read, with its overrides, but not yet checked
//! against the rules.

use super::contents::{FileContents, SavedSweep};
use super::extends::FileHeader;
use super::list::BaseScenario;
use super::row_origin::{ListRow, RowOrigin};
use super::settings::given_keys;
use super::steps::DefaultCaster;
use super::{Address, Draw, Setting, WrittenFigure};
use crate::error::{Error, Location, Source};
use crate::files::{self, Files};
use crate::systems::RuleSet;
use crate::systems::layout::STEP;
use crate::words::printable;
use serde_json::Value;
use std::collections::BTreeMap;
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
    /// These are the file's own figures, and those that were added to them.
    pub(crate) figures: Arc<[WrittenFigure]>,
    pub(super) default_caster: DefaultCaster,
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
        super::extends::refuse_a_list(path)?;
        Self::new(path, FileHeader::new(path, files::read_text(files, path)?)?, files)
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let path = Path::new("");
        let header = FileHeader::new(path, files::as_a_file(name, text)?)?;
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
        let figures = contents.figures[..].into();
        let file = Arc::new(DraftFile {
            source,
            stem: printable(stem).trim().to_string(),
            contents,
            row_origin: None,
        });
        let draft = Self {
            rule_set,
            file,
            overrides: Vec::new(),
            figures,
            default_caster: DefaultCaster::First,
        };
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
            figures: contents.figures[..].into(),
            file: Arc::new(DraftFile { source, stem, contents, row_origin: Some(row_origin) }),
            overrides: Vec::new(),
            default_caster: DefaultCaster::First,
        }
    }

    /// Gives it for another caster, whose keys are laid over its own, all but a ritual.
    pub(super) fn played_by(&self, base: &BaseScenario, has_others: bool) -> Option<Self> {
        let pairs = [(&self.rule_set, &base.rule_set), (&base.rule_set, &self.rule_set)];
        let (rule_set, _) = pairs.into_iter().find(|(one, other)| one.builds_on(other))?;
        let (mut contents, mut caster) = (self.file.contents.clone(), base.contents.clone());
        caster.given.as_object_mut()?.retain(|table, _| table != "ritual" && table != STEP);
        contents.extend_with(caster);
        let row_origin = RowOrigin {
            ritual: self.name(),
            caster: base.name.clone(),
            caster_file: Some(base.file.clone()),
            row: None,
            place: Location { source: self.file.source.clone(), span: None },
            own_keys: self.own_keys(),
        };
        contents.given["name"] =
            if has_others { row_origin.full_name() } else { self.name() }.into();
        Some(Self::of_a_row(rule_set.clone(), contents, row_origin))
    }

    /// Gives the keys that describe its ritual, as against its caster.
    pub(crate) fn own_keys(&self) -> Vec<String> {
        self.row_origin().map_or_else(|| self.file.contents.ritual_keys(), |it| it.own_keys.clone())
    }

    /// Gives what a key is set to, by its files or by an override.
    pub(crate) fn set_value(&self, address: &Address) -> Option<Value> {
        address.value_in(&self.with_its_overrides())
    }

    /// Gives each key that its files or an override set in a table, by its path.
    pub(crate) fn given_keys(&self) -> BTreeMap<String, Value> {
        given_keys(&self.with_its_overrides())
            .into_iter()
            .map(|(key, it)| (key, it.clone()))
            .collect()
    }

    pub(super) fn with_its_overrides(&self) -> Value {
        let mut given = self.given().clone();
        // One that cannot be applied is reported when the scenario is built.
        self.overrides.iter().for_each(|setting| _ = setting.apply(&mut given));
        given
    }

    /// Gives the same keys under other rules, which must take them all.
    pub(crate) fn under(&self, rule_set: Arc<RuleSet>) -> Result<Self, Error> {
        let draws = self.draws().into_iter().map(|Draw { axis, .. }| axis);
        let drawn = draws.flat_map(|axis| {
            Vec::from_iter((0..axis.values.len()).flat_map(|it| axis.settings(it)))
        });
        let drawn =
            drawn.filter(|it| !it.value.is_null()).map(|it| (it.address.to_string(), it.value));
        for (path, value) in self.given_keys().into_iter().chain(drawn) {
            let address = Address::new(&rule_set, &path).map_err(|error| {
                match rule_set.builds_on(&self.rule_set) {
                    true => error,
                    false => Error::with_help(
                        format!("{} has no `{path}`, which {} sets", rule_set.name, self.origin()),
                        "name a house rule of the book's own system; `augury convert` moves a book to another",
                    ),
                }
            })?;
            if address.shape().admitted(value).is_none() {
                let fix = format!("there it takes {}", address.shape().described());
                return Err(Error::with_help(
                    format!("{} does not take this `{path}`", rule_set.name),
                    fix,
                ));
            }
        }
        Ok(Self { rule_set, ..self.clone() })
    }

    /// Gives what its files set.
    pub(super) fn given(&self) -> &Value {
        &self.file.contents.given
    }

    pub(crate) fn row_origin(&self) -> Option<&RowOrigin> {
        self.file.row_origin.as_ref()
    }

    /// Says where the draft comes from: its file's path, or a row such as `spells.csv, row 7`.
    pub(crate) fn origin(&self) -> String {
        self.list_row()
            .map_or(self.path().into(), |row| format!("{}, row {}", self.path(), row.number))
    }

    pub(crate) fn is_of_a_list(&self) -> bool {
        self.list_row().is_some()
    }

    pub(super) fn list_row(&self) -> Option<&ListRow> {
        self.row_origin()?.row.as_ref()
    }

    /// Gives the names of its ritual and of its caster in a book. The caster's may be empty.
    pub(crate) fn ritual_and_caster(&self) -> (String, &str) {
        self.row_origin().map_or((self.name(), ""), |it| (it.ritual.clone(), &it.caster))
    }

    /// Gives the targets that its row of a list sets, each with its cell.
    pub(crate) fn own_targets(&self) -> &[(String, Location)] {
        self.list_row().map_or(&[], |row| &row.targets)
    }

    /// Says whether two drafts are of one file, with the same overrides.
    pub(crate) fn is_the_same_as(&self, other: &Self) -> bool {
        let written = |draft: &Self| Vec::from_iter(draft.overrides().map(Setting::to_string));
        Arc::ptr_eq(&self.file, &other.file) && written(self) == written(other)
    }

    /// Gives the name that the file, or an override, gives it.
    pub fn name(&self) -> String {
        let set = self.overrides.iter().rfind(|it| it.address.to_string() == "name");
        let given = set.map_or(&self.given()["name"], |it| &it.value).as_str();
        given.filter(|name| !name.is_empty()).unwrap_or(&self.file.stem).to_string()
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

    /// Gives each step that names nobody to the first member whom the rules allow to cast it.
    pub(crate) fn cast_by_whoever_may(&self) -> Self {
        Self { default_caster: DefaultCaster::FirstWhoMay, ..self.clone() }
    }

    pub(crate) fn with_figures(self, added: &[WrittenFigure]) -> Self {
        let mut figures = self.figures.to_vec();
        added.iter().for_each(|figure| figure.clone().add_to(&mut figures));
        Self { figures: figures.into(), ..self }
    }

    /// Gives the same draft without its overrides of one key.
    pub(crate) fn without(&self, key: &str) -> Self {
        let mut draft = self.clone();
        draft.overrides.retain(|setting| setting.address.to_string() != key);
        draft
    }
}
