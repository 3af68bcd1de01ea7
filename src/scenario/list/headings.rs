//! Decides for each column of a list whether it holds a key or is the user's own.

use super::cells::Cell;
use super::columns::{self, Column, ColumnMeaning, ColumnRole};
use super::opening::OpenList;
use super::{ListOptions, cells};
use crate::error::DiagnosticKind::UnknownKey;
use crate::error::{Diagnostic, Error, Fault, Fix};
use crate::keys::Shape;
use crate::keys::spelling::folded;
use crate::scenario::Address;
use crate::systems::RuleSet;
use crate::words::{first_few, quoted};

/// A note names so many columns of each kind.
const MOST_NAMED: usize = 40;

/// Gives the keys that are one edit or swap away from a heading. A text key changes no odds.
pub(super) fn near_keys(rule_set: &RuleSet, heading: &str) -> Vec<Address> {
    let typed = folded(&crate::words::shortened(heading, 100));
    let keys = rule_set.sections().flat_map(|table| {
        table
            .children()
            .iter()
            .map(move |key| [key.name.clone(), format!("{}.{}", table.name, key.name)])
    });
    keys.filter(|names| names.iter().any(|name| strsim::osa_distance(&folded(name), &typed) == 1))
        .filter_map(|[_, path]| Address::resolve(rule_set, &path).ok())
        .filter(|key| !matches!(key.shape(), Shape::Text(_)))
        .collect()
}

impl OpenList<'_> {
    /// Gives each column the role that its heading or `--column` asks for. Any may yet be no key.
    pub(super) fn columns_as_asked(&self, options: &ListOptions) -> Vec<Column> {
        let widest = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
        let column = |place: usize| {
            let heading = self.header.cells.get(place).map_or("", |cell| &cell.text).to_string();
            let mapped = options.mapped(&heading);
            let role = match mapped {
                Some(key) if folded(key) == "none" => ColumnRole::Own,
                // A cell beyond the row of headings most likely comes of a stray separator.
                None if heading.is_empty() && place < self.header.width => ColumnRole::Own,
                _ => ColumnRole::of(mapped.unwrap_or(&heading)),
            };
            Column { key: mapped.unwrap_or(&heading).into(), heading, role }
        };
        (0..widest.max(self.header.cells.len())).map(column).collect()
    }

    /// Counts the cells of a column that a key can take.
    fn fitting(&self, column: usize, key: &Address) -> usize {
        self.column(column).filter(|cell| columns::value(key, cell, self.dialect).is_ok()).count()
    }

    /// Says whether a column is most likely no key at all, since none of its first cells fits.
    pub(super) fn is_mistaken_for(&self, column: usize, key: &Address) -> bool {
        let first = self.rows.iter().take(MOST_NAMED).filter_map(|row| row.cells.get(column));
        let mut first = first.filter(|cell| !cell.text.is_empty());
        // A slip in writing a value has a fix of its own.
        let is_foreign = |cell: &Cell| {
            columns::value(key, &cell.text, self.dialect).is_err_and(|(_, fix)| {
                !matches!(fix, Fix::Nearest(_))
                    && crate::keys::spelling::number(&cell.text.replace(',', "")).is_none()
            })
        };
        first.clone().count() > 1 && !matches!(key.shape(), Shape::Switch) && first.all(is_foreign)
    }

    /// Counts the cells that set a key of some system.
    pub(super) fn cells_for(&self, rule_set: &RuleSet, options: &ListOptions) -> usize {
        let columns = self.columns_as_asked(options).into_iter().enumerate();
        let keys = columns.filter_map(|(place, column)| Some((place, column.address(rule_set)?)));
        keys.map(|(place, key)| self.fitting(place, &key)).sum()
    }

    /// Gives the columns, where those that are no key of any of the list's systems are the user's own.
    pub(super) fn columns(
        &self,
        rule_sets: &[&RuleSet],
        options: &ListOptions,
    ) -> Result<Vec<Column>, Error> {
        let asked = self.columns_as_asked(options);
        let keys =
            rule_sets.iter().flat_map(|rules| asked.iter().filter_map(|it| it.address(rules)));
        let keys = Vec::from_iter(keys);
        let decide = |(place, column): (usize, &Column)| {
            let unknown =
                rule_sets.iter().map(|rules| match columns::meaning(rules, &column.key) {
                    ColumnMeaning::Unknown(fault) => Some(fault),
                    _ => None,
                });
            let unknown =
                unknown.collect::<Option<Vec<Fault>>>().and_then(|it| it.into_iter().next());
            let is_undecided = column.role == ColumnRole::Key && !column.heading.is_empty();
            let Some(unknown) = unknown.filter(|_| is_undecided) else { return Ok(column.clone()) };
            let filled = self.column(place).count();
            let is_a_path = |rules: &&RuleSet| {
                let table = column.heading.split_once('.').map(|(table, _)| folded(table));
                rules.sections().any(|it| Some(&it.name) == table.as_ref())
            };
            let near =
                rule_sets.iter().flat_map(|rules| near_keys(rules, &column.heading)).find(|key| {
                    let is_set = keys.iter().any(|set| set.overlaps(key));
                    !is_set && filled > 0 && 2 * self.fitting(place, key) >= filled
                });
            let keep = format!("--column \"{}=none\"", column.heading);
            let (message, fix) = match near {
                _ if column.key != column.heading => {
                    let typed = format!("{}={}", column.heading, column.key);
                    return Err(Error::in_typed(UnknownKey, &typed, unknown));
                }
                Some(key) => (
                    "this heading is nearly a key, and its cells fit that key".into(),
                    format!("did you mean `{key}`? If the column is your own, add {keep}"),
                ),
                None if filled > 0 && rule_sets.iter().any(is_a_path) => (
                    unknown.0,
                    format!("{} If the column is your own, add {keep}", as_a_sentence(unknown.1)),
                ),
                None => return Ok(Column { role: ColumnRole::Own, ..column.clone() }),
            };
            let (row, heading) = (self.header.number, quoted(&column.heading));
            let problem =
                Diagnostic::new(UnknownKey, format_args!("row {row}, column {heading}: {message}"));
            Err(problem.fixed_by(fix).at(self.place(&self.header.cells[place].span)).into())
        };
        Error::gather(asked.iter().enumerate().map(decide))
    }

    /// Says which columns were read as keys, if some were not.
    pub(super) fn note_on(&self, columns: &[Column], rule_sets: &[&RuleSet]) -> Option<String> {
        let filled =
            columns.iter().enumerate().filter(|(place, _)| self.column(*place).next().is_some());
        let (own, read): (Vec<_>, Vec<_>) = filled.partition(|(_, it)| it.role.is_the_users());
        own.iter().any(|(_, it)| it.role == ColumnRole::Own).then_some(())?;
        let key = |column: &Column| {
            rule_sets.iter().find_map(|it| column.address(it)).map(|it| it.to_string())
        };
        let named = |(place, column): &(usize, &Column)| match key(column) {
            Some(key) if key != column.heading => format!("{} as `{key}`", quoted(&column.heading)),
            _ if column.heading.is_empty() => format!("column {}", cells::letters(*place)),
            _ => quoted(&column.heading),
        };
        let has_names = columns.iter().any(|it| key(it).is_some_and(|key| key == "name"));
        let [read, own] = [read, own].map(|some| first_few(some.iter().map(named), MOST_NAMED));
        Some(format!(
            "{}: read as keys: {}. Kept as your own, with no effect on the odds: {own}. To read one, add --column \"HEADING={}\"",
            self.source.name,
            if read.is_empty() { "no column" } else { &read },
            if has_names { "KEY" } else { "name" },
        ))
    }
}

fn as_a_sentence(words: impl ToString) -> String {
    let words = words.to_string();
    if words.ends_with('?') { words } else { words + "." }
}
