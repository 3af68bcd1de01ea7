//! Writes a tuned or converted book as a list or as a scenario, for `--save`.

use super::list::{Spreadsheet, is_a_workbook};
use super::{Draft, ListOptions, is_a_list, read_each};
use crate::error::Error;
use crate::files::{Files, WithOneMore, beside, path_from};
use crate::systems::layout::{PARTY, STEP};
use crate::words::quoted;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// This is all that is needed to write a result down.
pub(crate) struct SavedBook {
    pub(crate) rows: Vec<SavedRow>,
    /// The saved file is to be played with these casters.
    pub(crate) casters: Vec<PathBuf>,
    /// This says whether the rows keep their own keys, as they do within one system.
    pub(crate) keeps_its_keys: bool,
}

pub(crate) struct SavedRow {
    pub(crate) name: String,
    /// The ritual was read from this draft's file or row.
    pub(crate) origin: Draft,
    /// There is a draft for each caster, whose overrides are what is saved.
    pub(crate) drafts: Vec<Draft>,
}

/// Gives all that a draft's figures rest on, or `None` if the rules forbid it.
fn played_keys(draft: &Draft) -> Option<Value> {
    let mut keys = draft.cell_for_figures().ok()?.settings.full;
    keys.as_object_mut()?.retain(|_, value| value.is_object() || value.is_array());
    Some(keys)
}

impl SavedBook {
    /// Refuses a name that a book of these drafts cannot be saved under. This needs no search.
    pub(crate) fn check_the_name(path: &Path, drafts: &[Draft]) -> Result<(), Error> {
        let is_a_scenario = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        let mut lists = drafts.iter().filter(|it| it.list_row().is_some());
        let is_one_file = drafts.iter().all(|it| it.path() == drafts[0].path());
        let refusal = |why: &str, fix: &str| {
            Err(Error::with_help(format!("cannot save {}: {why}", path.display()), fix))
        };
        match lists.next() {
            Some(_) if !is_one_file => {
                refusal("the book is more than one list", "save each list by itself")
            }
            _ if is_a_workbook(path) => refusal("a list is saved as CSV", "end the name in .csv"),
            _ if is_a_list(path) => Ok(()),
            None if is_a_scenario && is_one_file => Ok(()),
            _ if is_a_scenario => refusal("a book is saved as a list", "end the name in .csv"),
            _ => refusal(
                "its kind is not clear",
                "end the name in .csv for a list, or in .toml for a scenario",
            ),
        }
    }

    /// Gives the contents of a file at `path`, once they are known to play as the result does.
    pub(crate) fn contents(&self, files: &dyn Files, path: &Path) -> Result<Vec<u8>, Error> {
        Self::check_the_name(
            path,
            &Vec::from_iter(self.rows.iter().map(|row| row.origin.clone())),
        )?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let from_there = |file: &Path| path_from(files, folder, file);
        let (contents, casters) = match &self.rows[..] {
            _ if is_a_list(path) => (self.as_a_list(path, &from_there), &self.casters[..]),
            [SavedRow { name, origin, drafts }] if self.keeps_its_keys || drafts.len() == 1 => {
                let is_for_one = !self.keeps_its_keys || self.casters.is_empty();
                let parent = if is_for_one { &drafts[0] } else { origin };
                let name = Some(name).filter(|_| !self.keeps_its_keys);
                let text = as_a_scenario(name, &from_there(parent.path().as_ref()), &drafts[0]);
                (text.into_bytes(), if is_for_one { &[] } else { &self.casters[..] })
            }
            _ => {
                return Err(Error::with_help(
                    "the result is more than one scenario",
                    "save it as a .csv",
                ));
            }
        };
        let files = WithOneMore { files, path, contents: &contents };
        let row = self.rows[0].origin.list_row().filter(|_| self.keeps_its_keys);
        let columns = row.map(|row| row.layout.options.columns.clone()).unwrap_or_default();
        let options = ListOptions { sheet: None, columns };
        let read = read_each(&files, &[path.into()], casters, &options, &mut drop);
        self.check_against(
            &read.map_err(|it| it.noting("This is in what would be saved; nothing was."))?,
        )?;
        Ok(contents)
    }

    fn check_against(&self, read: &[Draft]) -> Result<(), Error> {
        let mut by_row = HashMap::<Option<usize>, Vec<Option<Value>>>::new();
        for draft in read {
            by_row
                .entry(draft.list_row().map(|row| row.number))
                .or_default()
                .push(played_keys(draft));
        }
        for (place, row) in self.rows.iter().enumerate() {
            let saved = by_row.get(&Some(row.number(place))).or(by_row.get(&None));
            if row
                .drafts
                .iter()
                .any(|it| saved.is_none_or(|saved| !saved.contains(&played_keys(it))))
            {
                return Err(Error::with_help(
                    format!(
                        "cannot save {}, since it would not play as it does here",
                        quoted(&row.name)
                    ),
                    "take any [ritual], and each key that was varied, out of the casters' files",
                ));
            }
        }
        Ok(())
    }

    fn as_a_list(&self, path: &Path, from_there: &dyn Fn(&Path) -> String) -> Vec<u8> {
        let first = &self.rows[0].origin;
        let mut sheet = match first.list_row() {
            Some(row) => Spreadsheet::read(&first.file.source.text, &row.layout),
            None => Spreadsheet::new(),
        };
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tsv")) {
            sheet.separate_by(b'\t');
        }
        sheet.change_paths(|cell| from_there(&beside(first.path().as_ref(), cell)));
        if !self.keeps_its_keys {
            sheet.keep_only_own_columns(&self.rows[0].drafts[0].rule_set);
        }
        for (place, row) in self.rows.iter().enumerate() {
            let (number, is_a_file) = (row.number(place), row.origin.list_row().is_none());
            if is_a_file || !self.keeps_its_keys {
                sheet.set_text(number, "name", row.name.clone());
            }
            if is_a_file && self.keeps_its_keys {
                sheet.set_text(number, "extends", from_there(row.origin.path().as_ref()));
            }
            for draft in &row.drafts {
                draft
                    .overrides()
                    .for_each(|setting| sheet.set_key(number, &setting.address, draft));
            }
        }
        sheet.to_csv()
    }
}

impl SavedRow {
    /// Gives its number in the saved list, where `place` is its place in the book.
    fn number(&self, place: usize) -> usize {
        self.origin.list_row().map_or(place + 2, |row| row.number)
    }
}

/// Writes a scenario that extends another by a draft's overrides.
fn as_a_scenario(name: Option<&String>, parent: &str, draft: &Draft) -> String {
    let (given, mut file) = (draft.with_its_overrides(), json!({}));
    let parent_key = if crate::systems::is_a_rule_file(parent) { "system" } else { "extends" };
    file[parent_key] = parent.into();
    name.into_iter().for_each(|name| file["name"] = name.as_str().into());
    // A list or a ritual's table replaces the one that it inherits, so each key is written whole.
    for setting in draft.overrides() {
        let path = setting.address.to_string();
        match path.split('.').collect::<Vec<_>>()[..] {
            [PARTY, member, key, ..] if !given[PARTY][member][key].is_null() => {
                file[PARTY][member][key] = given[PARTY][member][key].clone()
            }
            [table, key, ..] if table != STEP && !given[table][key].is_null() => {
                file[table][key] = given[table][key].clone()
            }
            [key, ..] if key == STEP || key == path && !given[key].is_null() => {
                file[key] = given[key].clone()
            }
            _ => {}
        }
    }
    toml::to_string(&file).expect("the values of keys can be written as TOML")
}
