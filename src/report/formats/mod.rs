//! One file a format.

pub(crate) mod csv;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod terminal;

use crate::analysis::frames::DataFrame;

/// Fewer than the solver's figures have, so that rounding in the last bits changes no file.
const DIGITS: usize = 12;

/// A cell of a dataframe.
#[derive(Clone, Copy)]
enum Cell<'a> {
    Text(&'a str),
    Figure(f64),
    Count(u64),
    Flag(bool),
}

type Cells<'a> = Box<dyn Iterator<Item = Option<Cell<'a>>> + 'a>;

fn rows<'a>(frame: &'a DataFrame) -> impl Iterator<Item = Vec<Option<Cell<'a>>>> {
    let cells = |column: &'a polars_core::prelude::Column| -> Cells<'a> {
        let series = column.as_materialized_series();
        if let Some(figures) = series.try_f64() {
            Box::new(figures.iter().map(|cell| {
                cell.map(|figure| Cell::Figure(crate::words::significant(figure, DIGITS)))
            }))
        } else if let Some(counts) = series.try_u64() {
            Box::new(counts.iter().map(|cell| cell.map(Cell::Count)))
        } else if let Some(flags) = series.try_bool() {
            Box::new(flags.iter().map(|cell| cell.map(Cell::Flag)))
        } else {
            Box::new(
                series
                    .try_str()
                    .into_iter()
                    .flat_map(|texts| texts.iter())
                    .map(|cell| cell.map(Cell::Text)),
            )
        }
    };
    let mut columns: Vec<Cells> = frame.columns().iter().map(cells).collect();
    (0..frame.height())
        .map(move |_| columns.iter_mut().map(|column| column.next().flatten()).collect())
}
