//! Changes some cells of a list, and writes it again with all else as it was.

use super::columns::{self, Column, ColumnMeaning, ColumnRole};
use super::headings::near_keys;
use super::{Layout, cells};
use crate::keys::label;
use crate::scenario::{Address, Draft};
use crate::systems::RuleSet;
use crate::words::looks_like_a_formula;
use serde_json::Value;

/// This is a list's cells, by rows that are counted from 1.
pub(in crate::scenario) struct Spreadsheet {
    rows: Vec<Vec<String>>,
    header: usize,
    columns: Vec<Column>,
    separator: u8,
    has_decimal_commas: bool,
}

impl Spreadsheet {
    /// Makes a list that has only its row of headings.
    pub(in crate::scenario) fn new() -> Self {
        Self {
            rows: vec![Vec::new()],
            header: 1,
            columns: Vec::new(),
            separator: b',',
            has_decimal_commas: false,
        }
    }

    pub(in crate::scenario) fn read(
        text: &str,
        &Layout { dialect, header, ref columns, .. }: &Layout,
    ) -> Self {
        let mut rows = Vec::new();
        for row in cells::rows(text, dialect) {
            rows.resize(row.number.max(rows.len() + 1) - 1, Vec::new());
            rows.push(row.cells.into_iter().map(|cell| cell.text).collect());
        }
        Self {
            rows,
            header,
            columns: columns.clone(),
            separator: dialect.separator,
            has_decimal_commas: dialect.has_decimal_commas,
        }
    }

    pub(in crate::scenario) fn separate_by(&mut self, separator: u8) {
        self.separator = separator;
    }

    /// Drops every column but the user's own, and marks any that another system would take for a key.
    pub(in crate::scenario) fn keep_only_own_columns(&mut self, rule_set: &RuleSet) {
        for row in &mut self.rows[self.header - 1..] {
            let mut columns = self.columns.iter();
            row.retain(|_| columns.next().is_some_and(|it| it.role.is_the_users()));
            row.insert(0, String::new());
        }
        let own = std::mem::take(&mut self.columns).into_iter().filter(|it| it.role.is_the_users());
        self.add_column("name".into());
        for Column { heading, role, .. } in own {
            let is_a_key =
                !matches!(columns::meaning(rule_set, &heading), ColumnMeaning::Unknown(_))
                    || ColumnRole::of(&heading) != ColumnRole::Key
                    || heading.contains('.')
                    || !near_keys(rule_set, &heading).is_empty();
            self.add_column(if role == ColumnRole::Own && is_a_key {
                format!("# {heading}")
            } else {
                heading
            });
        }
    }

    fn add_column(&mut self, heading: String) -> usize {
        self.put(self.header, self.columns.len(), heading.clone());
        self.columns.push(Column { role: ColumnRole::of(&heading), key: heading.clone(), heading });
        self.columns.len() - 1
    }

    fn put(&mut self, row: usize, column: usize, text: String) {
        self.rows.resize(self.rows.len().max(row), Vec::new());
        let cells = &mut self.rows[row - 1];
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }

    /// Writes a cell under a heading, which is added if it is new.
    pub(in crate::scenario) fn set_text(&mut self, row: usize, heading: &str, text: String) {
        let known = self.columns.iter().position(|it| it.key == heading && !it.role.is_the_users());
        let column = known.unwrap_or_else(|| self.add_column(heading.into()));
        self.put(row, column, text);
    }

    /// Writes a key as a draft has it, in the column that holds that key or the table that it is in.
    pub(in crate::scenario) fn set_key(&mut self, row: usize, key: &Address, draft: &Draft) {
        let held = self.columns.iter().map(|column| column.address(&draft.rule_set));
        let holder = held.enumerate().find_map(|(column, held)| {
            Some((column, held.filter(|held| key.is_at_or_below(&held.to_string()))?))
        });
        match holder {
            Some((column, held)) => self.put(row, column, self.cell(draft.set_value(&held))),
            None => self.set_text(row, &key.to_string(), self.cell(draft.set_value(key))),
        }
    }

    fn cell(&self, value: Option<Value>) -> String {
        let mut text = label(value.as_ref().unwrap_or(&Value::Null));
        if value.is_some_and(|it| it.is_number()) {
            // Three digits after the point could be read as thousands.
            text.extend(
                text.split_once('.').is_some_and(|(_, part)| part.len() == 3).then_some('0'),
            );
            text = if self.has_decimal_commas { text.replace('.', ",") } else { text };
        }
        text
    }

    /// Changes each path in the columns `extends` and `system`.
    pub(in crate::scenario) fn change_paths(&mut self, change: impl Fn(&str) -> String) {
        let roles = Vec::from_iter(self.columns.iter().map(|it| it.role));
        for (cell, role) in
            self.rows[self.header..].iter_mut().flat_map(|row| row.iter_mut().zip(&roles))
        {
            let is_a_path = match role {
                ColumnRole::System => crate::systems::is_a_rule_file(&*cell),
                _ => *role == ColumnRole::Extends && !cell.is_empty(),
            };
            *cell = if is_a_path { change(cell) } else { std::mem::take(cell) };
        }
    }

    pub(in crate::scenario) fn to_csv(&self) -> Vec<u8> {
        let width = self.rows.iter().map(Vec::len).max().unwrap_or_default();
        let is_ascii = self.rows.iter().flatten().all(|cell| cell.is_ascii());
        let mark = if is_ascii { "" } else { crate::files::BYTE_ORDER_MARK };
        let mut csv =
            csv::WriterBuilder::new().delimiter(self.separator).from_writer(Vec::from(mark));
        let guarded = |cell: &String| {
            let is_a_number = cell.replace(',', ".").parse::<f64>().is_ok();
            if looks_like_a_formula(cell) && !is_a_number {
                format!("'{cell}")
            } else {
                cell.clone()
            }
        };
        let is_written = self.rows.iter().all(|row| {
            let cells = row.iter().map(guarded).chain(std::iter::repeat(String::new()));
            csv.write_record(cells.take(width)).is_ok()
        });
        csv.into_inner().ok().filter(|_| is_written).expect("memory can be written to")
    }
}
