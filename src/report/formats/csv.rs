//! A dataframe as CSV.

use super::{Cell, rows};
use crate::analysis::frames::DataFrame;
use crate::words::{looks_like_a_formula, plain};

pub(crate) fn write(frame: &DataFrame) -> Vec<u8> {
    let is_negative = |text: &str| text.parse::<f64>().is_ok_and(|number| number < 0.0);
    let field = |cell: &Option<Cell>| match *cell {
        None => String::new(),
        Some(Cell::Text(text)) if looks_like_a_formula(text) && !is_negative(text) => {
            format!("'{text}")
        }
        Some(Cell::Text(text)) => text.to_string(),
        Some(Cell::Figure(figure)) => plain(figure),
        Some(Cell::Count(count)) => count.to_string(),
        Some(Cell::Flag(flag)) => flag.to_string(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let written =
        csv.write_record(frame.columns().iter().map(|column| column.name().as_str())).is_ok()
            && rows(frame).all(|row| csv.write_record(row.iter().map(field)).is_ok());
    csv.into_inner().ok().filter(|_| written).expect("memory can be written to")
}
