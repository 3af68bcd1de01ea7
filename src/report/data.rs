//! Defines tables for programs to read: named columns of plain values, from which CSV, JSON, workbooks and
//! dataframes are written.

use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct DataTable {
    pub(crate) height: usize,
    pub(crate) columns: Vec<(String, ColumnData)>,
}

#[derive(Clone)]
pub(crate) enum ColumnData {
    /// Equal texts are shared, since a large sweep repeats a few names a million times.
    Text(Vec<Option<Arc<str>>>),
    /// A figure that does not exist is not finite.
    Figure(Vec<f64>),
    Count(Vec<Option<u64>>),
    Flag(Vec<bool>),
}

#[derive(Clone, Copy)]
pub(crate) enum Datum<'a> {
    Empty,
    Text(&'a str),
    Figure(f64),
    Count(u64),
    Flag(bool),
}

impl DataTable {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn is_ascii(&self) -> bool {
        self.columns.iter().all(|(name, column)| match column {
            ColumnData::Text(texts) => {
                name.is_ascii() && texts.iter().flatten().all(|it| it.is_ascii())
            }
            _ => name.is_ascii(),
        })
    }

    /// Appends the rows of another table that has the same columns.
    fn above(mut self, other: Self) -> Self {
        self.height += other.height;
        for ((_, column), (_, more)) in self.columns.iter_mut().zip(other.columns) {
            match (column, more) {
                (ColumnData::Text(cells), ColumnData::Text(more)) => cells.extend(more),
                (ColumnData::Figure(cells), ColumnData::Figure(more)) => cells.extend(more),
                (ColumnData::Count(cells), ColumnData::Count(more)) => cells.extend(more),
                (ColumnData::Flag(cells), ColumnData::Flag(more)) => cells.extend(more),
                _ => unreachable!("the tables have the same columns"),
            }
        }
        self
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = Datum<'_>> {
        self.columns.iter().map(move |(_, column)| match column {
            ColumnData::Text(texts) => texts[row].as_deref().map_or(Datum::Empty, Datum::Text),
            ColumnData::Figure(figures) if figures[row].is_finite() => Datum::Figure(figures[row]),
            ColumnData::Figure(_) => Datum::Empty,
            ColumnData::Count(counts) => counts[row].map_or(Datum::Empty, Datum::Count),
            ColumnData::Flag(flags) => Datum::Flag(flags[row]),
        })
    }
}

/// A table may be too long to hold, and is then made a chunk at a time as it is written.
pub(crate) enum Rows<'a> {
    Whole(DataTable),
    /// There is at least one chunk, and all have the same columns.
    InChunks(Vec<Chunk<'a>>),
}

pub(crate) type Chunk<'a> = Box<dyn Fn() -> DataTable + Send + Sync + 'a>;

impl Default for Rows<'_> {
    fn default() -> Self {
        DataTable { height: 0, columns: Vec::new() }.into()
    }
}

impl From<DataTable> for Rows<'_> {
    fn from(table: DataTable) -> Self {
        Self::Whole(table)
    }
}

impl Rows<'_> {
    pub(crate) fn chunks(&self) -> usize {
        if let Self::InChunks(chunks) = self { chunks.len() } else { 1 }
    }

    pub(crate) fn chunk(&self, number: usize) -> Cow<'_, DataTable> {
        match self {
            Self::Whole(table) => Cow::Borrowed(table),
            Self::InChunks(chunks) => Cow::Owned(chunks[number]()),
        }
    }

    pub(crate) fn whole(&self) -> DataTable {
        let chunk = |number| self.chunk(number).into_owned();
        (1..self.chunks()).map(chunk).fold(chunk(0), DataTable::above)
    }
}
