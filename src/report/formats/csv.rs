//! A dataframe as CSV.

use super::{Cell, for_each_row};
use crate::analysis::frames::DataFrame;
use crate::words::{looks_like_a_formula, plain};

pub(crate) fn write(frame: &DataFrame) -> Vec<u8> {
    let field = |cell: &Option<Cell>| match *cell {
        None => String::new(),
        Some(Cell::Text(text)) if looks_like_a_formula(text) && text.parse::<f64>().is_err() => {
            format!("'{text}")
        }
        Some(Cell::Text(text)) => text.to_string(),
        Some(Cell::Figure(figure)) => plain(figure),
        Some(Cell::Count(count)) => count.to_string(),
        Some(Cell::Flag(flag)) => flag.to_string(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let mut written =
        csv.write_record(frame.columns().iter().map(|column| column.name().as_str())).is_ok();
    for_each_row(frame, |row| written &= csv.write_record(row.iter().map(field)).is_ok());
    csv.into_inner().ok().filter(|_| written).expect("memory can be written to")
}
