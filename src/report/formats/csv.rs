//! A frame as CSV.

use super::DIGITS;
use crate::analysis::frame::{Entry, Frame};
use crate::words::{looks_like_a_formula, plain, significant};

pub(crate) fn write(frame: &Frame) -> Vec<u8> {
    let is_negative = |text: &str| text.parse::<f64>().is_ok_and(|number| number < 0.0);
    let field = |entry| match entry {
        Entry::Empty => String::new(),
        Entry::Text(text) if looks_like_a_formula(text) && !is_negative(text) => format!("'{text}"),
        Entry::Text(text) => text.to_string(),
        Entry::Figure(figure) => plain(significant(figure, DIGITS)),
        Entry::Count(count) => count.to_string(),
        Entry::Flag(flag) => flag.to_string(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let written = csv.write_record(frame.names()).is_ok()
        && (0..frame.height).all(|row| csv.write_record(frame.row(row).map(field)).is_ok());
    csv.into_inner().ok().filter(|_| written).expect("memory can be written to")
}
