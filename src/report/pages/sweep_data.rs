//! Describes the columns of a sweep's CSV files.

use crate::analysis::sweep::{CellFigures, Sweep};
use crate::keys::label;
use crate::report::csv_files::summary_columns;
use crate::report::data::{Chunk, DataTable};
use crate::report::table::Table;
use crate::scenario::Measure;
use serde_json::Value;
use std::ops::Range;

/// A large sweep is written so many cells at a time.
const CHUNK: usize = 250;

impl Sweep {
    /// Starts a table with a column for each varied key, and then `allowed`.
    fn keyed<'a, R: Copy + 'a>(
        &'a self,
        rows: impl IntoIterator<Item = R>,
        cell: fn(R) -> usize,
    ) -> Table<'a, R> {
        Table::of(rows)
            .each(self.grid.axes.iter().enumerate(), |table, (at, axis)| {
                let value = move |row| &axis.values[self.grid.step(cell(row), at)];
                // The whole axis decides, so that every chunk has the same columns.
                table.each(&axis.keys, |table, key| {
                    match axis.values.iter().all(Value::is_number) {
                        true => table.number(key, move |row| value(row).as_f64()),
                        false => table.text(&key.to_string(), move |row| label(value(row))),
                    }
                })
            })
            .flag("allowed", move |row| self.cells[cell(row)].is_ok())
    }

    /// Gives a row for each cell and metric.
    pub(super) fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        let all = self.cells.len();
        (0..all).step_by(CHUNK).map(move |first| -> Chunk {
            Box::new(move || self.chunk(first..all.min(first + CHUNK)))
        })
    }

    fn chunk(&self, cells: Range<usize>) -> DataTable {
        let usual = Measure::summarised(&self.scenario.ritual.sheet);
        let mut rows = Vec::new();
        for cell in cells {
            match &self.cells[cell] {
                Ok(CellFigures { summaries, .. }) => {
                    let all = summaries.measures.iter().enumerate();
                    rows.extend(
                        all.map(|(row, measure)| (cell, measure, Some(summaries.row(row)))),
                    );
                }
                Err(_) => rows.extend(usual.iter().map(|measure| (cell, measure, None))),
            }
        }
        let (name, system) = (self.scenario.name.as_str(), self.scenario.rule_set().name.as_str());
        let table = self.keyed(&rows, |&(cell, ..)| cell);
        summary_columns(
            table,
            move |&(_, measure, _)| (name, system, measure),
            |(.., it)| it.as_ref(),
        )
        .data()
    }

    /// Gives a row for each cell, with the charted figure alone.
    pub(super) fn charted_data(&self) -> DataTable {
        let table = self.keyed(0..self.cells.len(), |cell| cell);
        table.sampled_and_exact(&self.measure, |cell| self.charted(cell)).data()
    }
}
