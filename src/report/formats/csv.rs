//! A frame as CSV.

use super::DIGITS;
use crate::analysis::frame::{Entry, Frame, Rows};
use crate::words::{looks_like_a_formula, plain, significant};
use rayon::prelude::*;
use std::io::{self, Write};

pub(crate) fn write(frame: &Frame) -> Vec<u8> {
    lines(frame, true)
}

pub(crate) fn stream(rows: &Rows, to: &mut dyn Write) -> io::Result<()> {
    const AT_ONCE: usize = 16;
    (0..rows.parts()).step_by(AT_ONCE).try_for_each(|first| {
        let parts = (first..rows.parts().min(first + AT_ONCE)).into_par_iter();
        let parts = Vec::from_par_iter(parts.map(|number| lines(&rows.part(number), number == 0)));
        parts.iter().try_for_each(|part| to.write_all(part))
    })
}

fn lines(frame: &Frame, with_names: bool) -> Vec<u8> {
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
    let written = (!with_names || csv.write_record(frame.names()).is_ok())
        && (0..frame.height).all(|row| csv.write_record(frame.row(row).map(field)).is_ok());
    csv.into_inner().ok().filter(|_| written).expect("memory can be written to")
}
