//! The description of a table's columns, from which both its data and its display follow.
//!
//! A [`Table`] has typed rows, and for each column a function of a row. A column with a *name* goes
//! into [`Table::data`], for CSV, JSON, workbooks and dataframes. A column with a *heading* goes into
//! [`Table::block`], for the terminal, Markdown and HTML. [`Table::measure`] describes one that has
//! both. Only the side that is asked for is worked out.

use super::data::{ColumnData, DataTable};
use super::document::{Align, Block, TextTable};
use super::figures::{self, NOT_ALLOWED};
use crate::analysis::Estimate;
use crate::engine::{OwnedUnit, Unit};
use crate::scenario::Measure;
use crate::words::own_name;
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::sync::Arc;

/// A row is a reference, an index or a tuple of those, and is passed by value.
pub(super) struct Table<'a, R> {
    rows: Vec<R>,
    named: Vec<NamedColumn<'a, R>>,
    shown: Vec<ShownColumn<'a, R>>,
    anchor: Option<Getter<'a, R, String>>,
    is_a_grid: bool,
}

type Getter<'a, R, T> = Box<dyn Fn(R) -> T + 'a>;
type ColumnGetter<'a, R> = Box<dyn Fn(&[R]) -> ColumnData + 'a>;

struct NamedColumn<'a, R> {
    name: String,
    /// A rule file may have chosen this name, so it gives way to one of Augury's own.
    is_a_metric: bool,
    values: ColumnGetter<'a, R>,
}

struct ShownColumn<'a, R> {
    heading: String,
    align: Align,
    cell: Getter<'a, R, String>,
    sort_key: Option<Getter<'a, R, Option<f64>>>,
}

/// A style says how a column of estimates is shown to people.
pub(super) struct Style {
    pub(super) heading: String,
    pub(super) unit: OwnedUnit,
    pub(super) wording: fn(&Estimate, Unit) -> String,
    /// This text stands in a row that has no estimate.
    pub(super) missing: &'static str,
}

impl Style {
    pub(super) fn new(heading: impl ToString, unit: Unit) -> Self {
        Self {
            heading: heading.to_string(),
            unit: unit.into(),
            wording: figures::figure,
            missing: NOT_ALLOWED,
        }
    }

    pub(super) fn of(measure: &Measure) -> Self {
        Self::new(figures::heading(measure), measure.unit())
    }

    pub(super) fn worded(self, wording: fn(&Estimate, Unit) -> String) -> Self {
        Self { wording, ..self }
    }

    pub(super) fn or(self, missing: &'static str) -> Self {
        Self { missing, ..self }
    }
}

impl<'a, R: Copy + 'a> Table<'a, R> {
    pub(super) fn of(rows: impl IntoIterator<Item = R>) -> Self {
        let rows = rows.into_iter().collect();
        Self { rows, named: Vec::new(), shown: Vec::new(), anchor: None, is_a_grid: false }
    }

    /// Adds the columns that `add` gives for each item. An `Option` makes them conditional.
    pub(super) fn each<T>(
        self,
        items: impl IntoIterator<Item = T>,
        add: impl FnMut(Self, T) -> Self,
    ) -> Self {
        items.into_iter().fold(self, add)
    }

    /// Adds a column of estimates for both programs and people.
    pub(super) fn measure(
        self,
        name: impl ToString,
        style: Style,
        get: impl Fn(R) -> Option<Estimate> + Copy + 'a,
    ) -> Self {
        self.estimate(name, get).show_estimate(style, get)
    }
}

/// These columns are for programs.
impl<'a, R: Copy + 'a> Table<'a, R> {
    fn column(mut self, name: impl ToString, values: impl Fn(&[R]) -> ColumnData + 'a) -> Self {
        let mut name = name.to_string();
        match self.named.iter_mut().find(|column| column.name == name) {
            Some(earlier) if earlier.is_a_metric => earlier.name = own_name(&name),
            Some(_) => name = own_name(&name),
            None => {}
        }
        self.named.push(NamedColumn { name, is_a_metric: false, values: Box::new(values) });
        self
    }

    pub(super) fn text<T: ToString>(self, name: &str, get: impl Fn(R) -> T + 'a) -> Self {
        self.optional_text(name, move |row| Some(get(row)))
    }

    pub(super) fn optional_text<T: ToString>(
        self,
        name: &str,
        get: impl Fn(R) -> Option<T> + 'a,
    ) -> Self {
        self.column(name, move |rows| texts(rows.iter().map(|&row| get(row))))
    }

    pub(super) fn number<T: Into<Option<f64>>>(
        self,
        name: impl ToString,
        get: impl Fn(R) -> T + 'a,
    ) -> Self {
        self.column(name, move |rows| numbers(rows.iter().map(|&row| get(row).into())))
    }

    pub(super) fn count(self, name: &str, get: impl Fn(R) -> Option<u64> + 'a) -> Self {
        self.column(name, move |rows| ColumnData::Count(rows.iter().map(|&row| get(row)).collect()))
    }

    pub(super) fn flag(self, name: &str, get: impl Fn(R) -> bool + 'a) -> Self {
        self.column(name, move |rows| ColumnData::Flag(rows.iter().map(|&row| get(row)).collect()))
    }

    /// Adds the values of a key: as numbers if they all are, and otherwise as labels.
    pub(super) fn setting(self, name: &str, get: impl Fn(R) -> Option<&'a Value> + 'a) -> Self {
        self.column(name, move |rows| {
            let values = rows.iter().map(|&row| get(row));
            if values.clone().flatten().all(Value::is_number) {
                numbers(values.map(|value| value?.as_f64()))
            } else {
                texts(values.map(|value| value.map(crate::keys::label)))
            }
        })
    }

    /// Adds a number whose name may be that of a rule file's metric.
    pub(super) fn metric(self, name: impl ToString, get: impl Fn(R) -> Option<f64> + 'a) -> Self {
        let mut table = self.number(name, get);
        table.named.last_mut().expect("a column was just added").is_a_metric = true;
        table
    }

    /// Adds an estimate's value, and the two ends of its interval if it is not exact.
    pub(super) fn estimate(
        self,
        name: impl ToString,
        get: impl Fn(R) -> Option<Estimate> + Copy + 'a,
    ) -> Self {
        let name = name.to_string();
        let interval = move |row| get(row).filter(|estimate| estimate.exact.is_none())?.interval;
        self.metric(&name, move |row| get(row)?.value())
            .number(format!("{name}_ci_low"), move |row| Some(interval(row)?.0))
            .number(format!("{name}_ci_high"), move |row| Some(interval(row)?.1))
    }

    /// Adds the sampled figure (or with no sample, the exact one), its interval, and the exact figure.
    pub(super) fn sampled_and_exact(
        self,
        name: impl ToString,
        get: impl Fn(R) -> Option<Estimate> + Copy + 'a,
    ) -> Self {
        let first = |it: Estimate| if it.trials.is_some() { it.sampled } else { it.exact };
        self.metric(name, move |row| first(get(row)?))
            .number("ci_low", move |row| Some(get(row)?.interval?.0))
            .number("ci_high", move |row| Some(get(row)?.interval?.1))
            .number("exact", move |row| get(row)?.exact)
    }

    pub(super) fn data(self) -> DataTable {
        let columns = self.named.into_iter().map(|it| (it.name, (it.values)(&self.rows)));
        DataTable { height: self.rows.len(), columns: columns.collect() }
    }
}

fn numbers(numbers: impl Iterator<Item = Option<f64>>) -> ColumnData {
    ColumnData::Figure(numbers.map(|number| number.unwrap_or(f64::NAN)).collect())
}

fn texts(texts: impl Iterator<Item = Option<impl ToString>>) -> ColumnData {
    let mut seen = FxHashSet::<Arc<str>>::default();
    let shared = texts.map(|text| {
        let text = text?.to_string();
        if !seen.contains(text.as_str()) {
            seen.insert(text.as_str().into());
        }
        seen.get(text.as_str()).cloned()
    });
    ColumnData::Text(shared.collect())
}

/// These columns are for people.
impl<'a, R: Copy + 'a> Table<'a, R> {
    fn show<T: ToString>(
        mut self,
        heading: String,
        align: Align,
        get: impl Fn(R) -> T + 'a,
    ) -> Self {
        let cell = Box::new(move |row| get(row).to_string());
        self.shown.push(ShownColumn { heading, align, cell, sort_key: None });
        self
    }

    /// Adds a column that is aligned to the left.
    pub(super) fn show_text<T: ToString>(
        self,
        heading: impl ToString,
        get: impl Fn(R) -> T + 'a,
    ) -> Self {
        self.show(heading.to_string(), Align::Text, get)
    }

    /// Adds a column that is aligned to the right. `None` is an empty cell.
    pub(super) fn show_figure<T: Into<Option<String>>>(
        self,
        heading: impl ToString,
        get: impl Fn(R) -> T + 'a,
    ) -> Self {
        self.show(heading.to_string(), Align::Figure, move |row| {
            get(row).into().unwrap_or_default()
        })
    }

    pub(super) fn show_estimate(
        self,
        style: Style,
        get: impl Fn(R) -> Option<Estimate> + 'a,
    ) -> Self {
        let Style { heading, unit, wording, missing } = style;
        self.show_figure(heading, move |row| {
            get(row).map_or(missing.into(), |it| wording(&it, unit.as_unit()))
        })
    }

    /// Lets a web page sort a [linked](Self::linked) table by the column that was shown last.
    pub(super) fn sorted_by(mut self, key: impl Fn(R) -> Option<f64> + 'a) -> Self {
        self.shown.last_mut().expect("a column is shown first").sort_key = Some(Box::new(key));
        self
    }

    /// Links each row's first cell to an anchor on the page.
    pub(super) fn linked(self, anchor: impl Fn(R) -> String + 'a) -> Self {
        Self { anchor: Some(Box::new(anchor)), ..self }
    }

    /// Has the table keep its columns even on a phone.
    pub(super) fn grid(self) -> Self {
        Self { is_a_grid: true, ..self }
    }

    /// A column that is empty in every row is left out, unless it is the first.
    pub(super) fn block(self) -> Block {
        let rows = || self.rows.iter().copied();
        let mut table = TextTable {
            columns: Vec::new(),
            rows: vec![Vec::new(); self.rows.len()],
            anchors: self.anchor.iter().flat_map(|anchor| rows().map(anchor)).collect(),
            sort_keys: Vec::new(),
            is_a_grid: self.is_a_grid,
        };
        for ShownColumn { heading, align, cell, sort_key } in self.shown {
            let cells = Vec::from_iter(rows().map(cell));
            if table.columns.is_empty() || cells.iter().any(|cell| !cell.is_empty()) {
                table.columns.push((heading, align));
                let sort_key = sort_key.filter(|_| self.anchor.is_some());
                table.sort_keys.push(sort_key.iter().flat_map(|key| rows().map(key)).collect());
                table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
            }
        }
        Block::Table(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::formats::{csv, markdown};

    #[test]
    fn one_description_gives_both_the_data_and_the_display() {
        let table = || {
            Table::of([Some(Estimate::exactly(0.25)), None])
                .measure("won", Style::new("Won", Unit::Chance), |row| row)
                .flag("won", |row| row.is_some())
                .show_text("Empty", |_| "")
        };
        let data = "own.won,won_ci_low,won_ci_high,won\n0.25,,,true\n,,,false\n";
        assert_eq!(csv::write(&table().data()), data.as_bytes());
        let shown = "| Won |\n| --: |\n| 25.0% |\n| not allowed |\n";
        assert_eq!(markdown::write(&[table().block()]), shown);
    }
}
