//! Finished figures as plain columns: what pages, charts and files are made from.

use super::Estimate;
use crate::words::own_name;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) height: usize,
    pub(crate) columns: Vec<(String, Column)>,
}

#[derive(Clone)]
pub(crate) enum Column {
    /// Equal texts are shared, since a large sweep repeats a few names a million times.
    Text(Vec<Option<Arc<str>>>),
    /// A figure that does not exist is not finite.
    Figure(Vec<f64>),
    Count(Vec<Option<u64>>),
    Flag(Vec<bool>),
}

#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    Empty,
    Text(&'a str),
    Figure(f64),
    Count(u64),
    Flag(bool),
}

impl Frame {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// With the rows of another below its own. They have the same columns.
    fn above(mut self, other: Self) -> Self {
        self.height += other.height;
        for ((_, column), (_, more)) in self.columns.iter_mut().zip(other.columns) {
            match (column, more) {
                (Column::Text(cells), Column::Text(more)) => cells.extend(more),
                (Column::Figure(cells), Column::Figure(more)) => cells.extend(more),
                (Column::Count(cells), Column::Count(more)) => cells.extend(more),
                (Column::Flag(cells), Column::Flag(more)) => cells.extend(more),
                _ => unreachable!("the frames have the same columns"),
            }
        }
        self
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = Entry<'_>> {
        self.columns.iter().map(move |(_, column)| match column {
            Column::Text(texts) => texts[row].as_deref().map_or(Entry::Empty, Entry::Text),
            Column::Figure(figures) if figures[row].is_finite() => Entry::Figure(figures[row]),
            Column::Figure(_) => Entry::Empty,
            Column::Count(counts) => counts[row].map_or(Entry::Empty, Entry::Count),
            Column::Flag(flags) => Entry::Flag(flags[row]),
        })
    }
}

/// A table that may be too long to hold, and is then made a part at a time as it is written.
pub(crate) enum Rows<'a> {
    Whole(Frame),
    /// There is at least one, and all have the same columns.
    InParts(Vec<Part<'a>>),
}

pub(crate) type Part<'a> = Box<dyn Fn() -> Frame + Send + Sync + 'a>;

impl From<Frame> for Rows<'_> {
    fn from(frame: Frame) -> Self {
        Self::Whole(frame)
    }
}

impl Rows<'_> {
    pub(crate) fn parts(&self) -> usize {
        if let Self::InParts(parts) = self { parts.len() } else { 1 }
    }

    pub(crate) fn part(&self, number: usize) -> Cow<'_, Frame> {
        match self {
            Self::Whole(frame) => Cow::Borrowed(frame),
            Self::InParts(parts) => Cow::Owned(parts[number]()),
        }
    }

    pub(crate) fn whole(&self) -> Frame {
        let part = |number| self.part(number).into_owned();
        (1..self.parts()).map(part).fold(part(0), Frame::above)
    }
}

/// Builds a frame from rows of any type, a column at a time.
pub(crate) struct Columns<'a, Row> {
    rows: &'a [Row],
    frame: Frame,
    /// The places of the columns that a rule file may have named.
    of_metrics: Vec<usize>,
}

impl<'a, Row> Columns<'a, Row> {
    pub(crate) fn of(rows: &'a [Row]) -> Self {
        Self {
            rows,
            frame: Frame { height: rows.len(), columns: Vec::new() },
            of_metrics: Vec::new(),
        }
    }

    fn with<T>(
        mut self,
        name: &str,
        column: fn(Vec<T>) -> Column,
        cell: impl FnMut(&'a Row) -> T,
    ) -> Self {
        // Augury's own columns keep their names, and a metric of the same name gives way.
        let mut name = name.to_string();
        if let Some(taken) = self.frame.columns.iter().position(|(known, _)| *known == name) {
            if self.of_metrics.contains(&taken) {
                self.frame.columns[taken].0 = own_name(&name);
            } else {
                name = own_name(&name);
            }
        }
        self.frame.columns.push((name, column(self.rows.iter().map(cell).collect())));
        self
    }

    pub(crate) fn text<T: ToString>(self, name: &str, cell: impl Fn(&'a Row) -> T) -> Self {
        self.maybe_text(name, |row| Some(cell(row)))
    }

    pub(crate) fn maybe_text<T: ToString>(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<T>,
    ) -> Self {
        let mut seen = FxHashSet::<Arc<str>>::default();
        self.with(name, Column::Text, |row| {
            let text = cell(row)?.to_string();
            if !seen.contains(text.as_str()) {
                seen.insert(text.as_str().into());
            }
            seen.get(text.as_str()).cloned()
        })
    }

    pub(crate) fn figure<T: Into<Option<f64>>>(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> T,
    ) -> Self {
        self.with(name, Column::Figure, |row| cell(row).into().unwrap_or(f64::NAN))
    }

    pub(crate) fn count(self, name: &str, cell: impl Fn(&'a Row) -> Option<u64>) -> Self {
        self.with(name, Column::Count, cell)
    }

    pub(crate) fn flag(self, name: &str, cell: impl Fn(&'a Row) -> bool) -> Self {
        self.with(name, Column::Flag, cell)
    }

    /// The values of a key: numbers where they all are, and else their labels.
    pub(crate) fn setting(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<&'a serde_json::Value>,
    ) -> Self {
        let are_numbers = self.rows.iter().filter_map(&cell).all(serde_json::Value::is_number);
        self.numbers_or_labels(name, are_numbers, cell)
    }

    pub(crate) fn numbers_or_labels(
        self,
        name: &str,
        are_numbers: bool,
        cell: impl Fn(&'a Row) -> Option<&'a serde_json::Value>,
    ) -> Self {
        if are_numbers {
            self.figure(name, |row| cell(row)?.as_f64())
        } else {
            self.maybe_text(name, |row| cell(row).map(crate::keys::label))
        }
    }

    /// A figure whose name may be that of a rule file's metric.
    pub(crate) fn metric<T: Into<Option<f64>>>(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> T,
    ) -> Self {
        let mut columns = self.figure(name, cell);
        columns.of_metrics.push(columns.frame.columns.len() - 1);
        columns
    }

    /// The figure that a decision was made on, and its interval if it was sampled.
    pub(crate) fn estimate(self, name: &str, cell: impl Fn(&'a Row) -> Option<Estimate>) -> Self {
        let interval = |row| cell(row).filter(|estimate| estimate.exact.is_none())?.interval;
        self.metric(name, |row| cell(row)?.value())
            .figure(&format!("{name}_ci_low"), |row| Some(interval(row)?.0))
            .figure(&format!("{name}_ci_high"), |row| Some(interval(row)?.1))
    }

    /// The sampled figure (or with no sample, the exact one), its interval, and the exact figure.
    pub(crate) fn side_by_side(
        self,
        name: &str,
        cell: impl Fn(&'a Row) -> Option<Estimate>,
    ) -> Self {
        self.metric(name, |row| {
            cell(row).and_then(|e| if e.trials.is_some() { e.sampled } else { e.exact })
        })
        .figure("ci_low", |row| Some(cell(row)?.interval?.0))
        .figure("ci_high", |row| Some(cell(row)?.interval?.1))
        .figure("exact", |row| cell(row)?.exact)
    }

    pub(crate) fn frame(self) -> Frame {
        self.frame
    }
}
