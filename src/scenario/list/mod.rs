//! Reads a list: a spreadsheet of rituals, with a row for each, and a column for each key.

mod base;
mod cells;
mod columns;
mod editing;
mod headings;
mod opening;
mod rows;
mod workbook;
mod writing;

pub(super) use base::BaseScenario;
pub use editing::ListCells;
pub(super) use writing::Spreadsheet;

use super::Draft;
use super::row_origin::ListRow;
use crate::error::{DiagnosticKind::BadValue, Error};
use crate::files::{Files, has_ending};
use crate::keys::spelling;
use crate::systems::RuleSet;
use crate::words::{first_few, quoted, shortened};
use cells::{Dialect, Row};
use columns::{Column, ColumnRole};
use opening::OpenList;
use rows::{LaidRow, RowReader};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// This limits a list's rows, times the casters that each is played for.
const MOST_SCENARIOS: usize = 10_000;
const MOST_COLUMNS: usize = 200;
const MOST_BYTES: u64 = 20 << 20;
/// A remark names so many rows.
const MOST_NAMED: usize = 12;

pub(crate) fn is_a_list(path: impl AsRef<Path>) -> bool {
    has_ending(path.as_ref(), &["csv", "tsv", "xlsx", "xlsm", "ods", "xls", "xlsb", "numbers"])
}

pub(super) fn is_a_workbook(path: &Path) -> bool {
    is_a_list(path) && !has_ending(path, &["csv", "tsv"])
}

/// These options say how the user wants lists to be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListOptions {
    /// A workbook's sheet goes by its name or its place.
    pub(crate) sheet: Option<String>,
    /// Each is written as `HEADING=KEY`, where the key `none` keeps the column for the user.
    pub(crate) columns: Vec<String>,
}

impl ListOptions {
    fn mapped(&self, heading: &str) -> Option<&str> {
        let pairs = self.columns.iter().rev().filter_map(|typed| typed.rsplit_once('='));
        let place = spelling::position(heading, pairs.clone().map(|(heading, _)| heading.trim()));
        pairs.map(|(_, key)| key.trim()).nth(place.filter(|_| !heading.is_empty())?)
    }

    /// An option that changed nothing would leave the user with odds that they did not ask for.
    fn check_against(&self, lists: &[OpenList]) -> Result<(), Error> {
        if self.sheet.is_some() && !lists.iter().any(|list| list.dialect.is_of_a_workbook) {
            let message = "--sheet chooses a sheet of a workbook, and there is none here";
            return Err(Error::with_help(message, "name an .xlsx or .ods file, or leave it out"));
        }
        let headings = lists.iter().flat_map(|list| &list.header.cells).map(|it| it.text.as_str());
        let headings = headings.filter(|heading| !heading.is_empty());
        let check = |typed: &String| {
            let fault = match typed.rsplit_once('=').map(|(heading, _)| heading.trim()) {
                None => ("this has no `=`".into(), "write HEADING=KEY, or HEADING=none".into()),
                Some(_) if lists.is_empty() => {
                    ("--column is for a list, and there is none here".into(), "leave it out".into())
                }
                Some(it)
                    if headings
                        .clone()
                        .any(|own| spelling::folded(own) == spelling::folded(it)) =>
                {
                    return Ok(());
                }
                Some(it) => (
                    format!("no column has the heading {}", quoted(it)),
                    spelling::suggestion(it, headings.clone()),
                ),
            };
            Err(Error::in_typed(BadValue, typed, fault))
        };
        Error::gather(self.columns.iter().map(check)).map(drop)
    }
}

/// This is how a list was read, and so how it is written again.
#[derive(Debug)]
pub(super) struct Layout {
    dialect: Dialect,
    /// The headings are in the row of this number.
    header: usize,
    columns: Vec<Column>,
    pub(super) options: ListOptions,
    /// These sentences say which rows were not played as a reader would take them to be.
    pub(super) remarks: Vec<String>,
}

/// Gives the drafts of each list: one of each row for each base. `note` hears how the lists were read.
pub(super) fn read_each(
    files: &dyn Files,
    paths: &[&PathBuf],
    bases: &[BaseScenario],
    options: &ListOptions,
    note: &mut dyn FnMut(String),
) -> Result<Vec<Vec<Draft>>, Error> {
    let lists =
        Error::gather(paths.iter().map(|path| OpenList::open(files, path, bases, options)))?;
    options.check_against(&lists)?;
    let casters = casters_of_each(&lists, bases, options);
    let read =
        |(list, bases): (OpenList, Vec<BaseScenario>)| read(files, list, &bases, options, note);
    Error::gather(lists.into_iter().zip(casters).map(read))
}

/// Where lists of different systems are read together, each goes to the casters of its own system.
fn casters_of_each(
    lists: &[OpenList],
    bases: &[BaseScenario],
    options: &ListOptions,
) -> Vec<Vec<BaseScenario>> {
    let are_related = |a: &RuleSet, b: &RuleSet| a.builds_on(b) || b.builds_on(a);
    let for_all = vec![bases.to_vec(); lists.len()];
    if lists.len() < 2 || bases.iter().all(|it| are_related(&it.rule_set, &bases[0].rule_set)) {
        return for_all;
    }
    let suited = |list: &OpenList| {
        let cells = Vec::from_iter(bases.iter().map(|it| list.cells_for(&it.rule_set, options)));
        let best = bases.iter().zip(&cells).filter(|(_, own)| Some(*own) == cells.iter().max());
        let is_suited = |it: &&BaseScenario| {
            best.clone().any(|(best, _)| are_related(&best.rule_set, &it.rule_set))
        };
        Vec::from_iter(bases.iter().filter(is_suited).cloned())
    };
    let suited = Vec::from_iter(lists.iter().map(suited));
    let has_a_list = |base: &BaseScenario| suited.iter().flatten().any(|it| it.file == base.file);
    if bases.iter().all(has_a_list) { suited } else { for_all }
}

fn read(
    files: &dyn Files,
    mut list: OpenList,
    bases: &[BaseScenario],
    options: &ListOptions,
    note: &mut dyn FnMut(String),
) -> Result<Vec<Draft>, Error> {
    list.notes.drain(..).for_each(&mut *note);
    let mut scout = RowReader::new(files, &list, list.columns_as_asked(options));
    scout.refuse_a_stray_quote(&list.header)?;
    let parents = Vec::from_iter(list.rows.iter().filter_map(|row| scout.parent(row).ok()?));
    let mut seen = HashSet::new();
    let rule_sets = bases.iter().chain(parents.iter().map(|it| &**it)).map(|it| &*it.rule_set);
    let rule_sets = Vec::from_iter(rule_sets.filter(|it| seen.insert(std::ptr::from_ref(*it))));
    let columns = list.columns(&rule_sets, options)?;
    list.note_on(&columns, &rule_sets).into_iter().for_each(&mut *note);
    let keys = Vec::from_iter(
        columns.iter().map(|it| rule_sets.iter().find_map(|rules| it.address(rules))),
    );
    let numeric =
        (0..keys.len()).filter(|&at| keys[at].as_ref().is_some_and(columns::takes_a_number));
    let has_decimal_commas =
        numeric.flat_map(|at| list.column(at)).any(columns::has_a_decimal_comma);
    list.dialect.has_decimal_commas |= has_decimal_commas && !list.dialect.is_of_a_workbook;

    // A name or a description changes no odds.
    let is_text = |column: usize| match &keys[column] {
        Some(key) => matches!(key.to_string().as_str(), "name" | "description"),
        None => {
            columns[column].role.is_the_users() || columns[column].key.eq_ignore_ascii_case("name")
        }
    };
    let sets_no_key =
        |row: &Row| row.cells.iter().enumerate().all(|(at, it)| it.text.is_empty() || is_text(at));
    let mut reader = RowReader::new(files, &list, columns.clone());
    let has_own_columns = (0..columns.len())
        .any(|at| columns[at].role == ColumnRole::Own && list.column(at).next().is_some());
    let can_be_played = |laid: &LaidRow| {
        Draft::of_a_row(laid.rule_set.clone(), laid.contents.clone(), laid.origin.clone())
            .cell_for_figures()
            .is_ok()
    };
    let read_rows = list.rows.iter().map(|row| {
        let laid = reader.read(row, bases);
        // A column with no heading mostly numbers the rows.
        let headed = row.cells.iter().zip(&columns).filter(|(_, it)| !it.heading.is_empty());
        let has_one_cell = headed.filter(|(cell, _)| !cell.text.is_empty()).count() <= 1;
        let is_a_heading = sets_no_key(row)
            && has_one_cell
            && reader.refuse_a_stray_quote(row).is_ok()
            && (has_own_columns || !laid.iter().flatten().any(can_be_played));
        (row, laid, is_a_heading)
    });
    let (mut headings, mut rituals): (Vec<_>, Vec<_>) = read_rows.partition(|it| it.2);
    if rituals.is_empty() {
        std::mem::swap(&mut headings, &mut rituals);
    }
    let rituals = rituals.into_iter().map(|(row, laid, _)| Ok((row, laid?)));
    let mut rituals = Error::gather(rituals).map_err(Error::cut_short)?;

    let renamed = tell_apart(&mut rituals);
    let in_row = |name: &str, row: &Row| format!("{} (row {})", shortened(name, 60), row.number);
    let headings =
        headings.iter().map(|(row, ..)| in_row(row.cells.last().map_or("", |it| &it.text), row));
    let bare = rituals.iter().filter(|(row, _)| sets_no_key(row));
    let remarks = [
        ("Left out as headings", Vec::from_iter(headings)),
        (
            "Played as the caster's file has it, since the row sets no key",
            bare.map(|(row, laid)| in_row(&laid[0].origin.ritual, row)).collect(),
        ),
        ("Numbered, since an earlier row has the same name", renamed),
    ];
    let file = list.path.file_name().unwrap_or_default().to_string_lossy();
    let remarks = remarks.into_iter().filter(|(_, rows)| !rows.is_empty());
    let remarks = remarks.map(|(what, rows)| {
        format!("{what}, in {file}: {}.", first_few(rows.into_iter(), MOST_NAMED))
    });
    let layout = Arc::new(Layout {
        dialect: list.dialect,
        header: list.header.number,
        remarks: remarks.collect(),
        options: options.clone(),
        columns,
    });
    Ok(drafts(rituals, &reader, &layout))
}

/// Numbers the rows that repeat a name for the same caster, and gives their new names.
fn tell_apart(rituals: &mut [(&Row, Vec<LaidRow>)]) -> Vec<String> {
    let composed = |name: &str| String::from_iter(name.nfc());
    let all = rituals.iter().flat_map(|(_, laid)| laid);
    let written = HashSet::<String>::from_iter(all.map(|it| composed(&it.origin.ritual)));
    let (mut repeats, mut renamed) = (HashMap::new(), Vec::new());
    for (row, casters) in rituals {
        for LaidRow { origin, .. } in casters {
            let name = composed(&origin.ritual);
            let repeat = repeats.entry((name.clone(), origin.caster.clone())).or_insert(0);
            *repeat += 1;
            while *repeat > 1 && written.contains(&format!("{name} ({repeat})")) {
                *repeat += 1;
            }
            if *repeat > 1 {
                origin.ritual = format!("{} ({repeat})", shortened(&origin.ritual, 190));
                renamed.push(format!("{} in row {}", origin.ritual, row.number));
            }
        }
    }
    renamed.dedup();
    renamed
}

fn drafts(
    rituals: Vec<(&Row, Vec<LaidRow>)>,
    reader: &RowReader,
    layout: &Arc<Layout>,
) -> Vec<Draft> {
    let all = rituals.iter().flat_map(|(_, laid)| laid);
    let has_casters = BTreeSet::from_iter(all.map(|it| &it.origin.caster)).len() > 1;
    let mut drafts = Vec::new();
    for (row, casters) in rituals {
        let (targets, cells) =
            (reader.targets(row), Arc::from_iter(row.cells.iter().map(|it| it.text.clone())));
        for LaidRow { rule_set, mut contents, mut origin, headings } in casters {
            contents.given["name"] =
                if has_casters { origin.full_name() } else { origin.ritual.clone() }.into();
            origin.row = Some(ListRow {
                number: row.number,
                layout: layout.clone(),
                cells: Arc::clone(&cells),
                headings,
                targets: targets.clone(),
            });
            drafts.push(Draft::of_a_row(rule_set, contents, origin));
        }
    }
    drafts
}

impl Draft {
    /// Gives the heading and the cell of each column of its list that is the user's own.
    pub(crate) fn own_cells(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.list_row().into_iter().flat_map(|ListRow { layout, cells, .. }| {
            let own = layout.columns.iter().enumerate().filter(|(_, it)| it.role.is_the_users());
            own.map(|(at, it)| (it.heading.as_str(), cells.get(at).map_or("", String::as_str)))
        })
    }

    /// Gives what a reader must know of how its list was read.
    pub(crate) fn remarks_on_its_list(&self) -> &[String] {
        self.list_row().map_or(&[], |row| &row.layout.remarks)
    }
}
