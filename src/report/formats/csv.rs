//! Writes a table as CSV.

use super::DIGITS;
use crate::files::BYTE_ORDER_MARK;
use crate::report::data::{DataTable, Datum, Rows};
use crate::words::{looks_like_a_formula, plain, significant};
use rayon::prelude::*;
use std::io::{self, Write};

/// Gives a table as a file has it.
pub(crate) fn write(table: &DataTable) -> Vec<u8> {
    [mark(table.is_ascii()), &lines(table, true)].concat()
}

fn mark(is_ascii: bool) -> &'static [u8] {
    if is_ascii { b"" } else { BYTE_ORDER_MARK.as_bytes() }
}

/// A file gets the mark that Excel needs for accents, where a pipe gets none.
pub(crate) fn stream_to_a_file(rows: &Rows, to: &mut dyn Write) -> io::Result<()> {
    let is_ascii = (0..rows.chunks()).into_par_iter().all(|number| rows.chunk(number).is_ascii());
    to.write_all(mark(is_ascii)).and_then(|()| stream(rows, to))
}

pub(crate) fn stream(rows: &Rows, to: &mut dyn Write) -> io::Result<()> {
    const AT_ONCE: usize = 16;
    (0..rows.chunks()).step_by(AT_ONCE).try_for_each(|first| {
        let parts = (first..rows.chunks().min(first + AT_ONCE)).into_par_iter();
        let parts = Vec::from_par_iter(parts.map(|number| lines(&rows.chunk(number), number == 0)));
        parts.iter().try_for_each(|part| to.write_all(part))
    })
}

fn lines(table: &DataTable, with_names: bool) -> Vec<u8> {
    let is_negative = |text: &str| text.parse::<f64>().is_ok_and(|number| number < 0.0);
    let field = |entry| match entry {
        Datum::Empty => String::new(),
        Datum::Text(text) if looks_like_a_formula(text) && !is_negative(text) => format!("'{text}"),
        Datum::Text(text) => text.to_string(),
        Datum::Figure(figure) => plain(significant(figure, DIGITS)),
        Datum::Count(count) => count.to_string(),
        Datum::Flag(flag) => flag.to_string(),
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    let written = (!with_names
        || csv.write_record(table.names().map(Datum::Text).map(field)).is_ok())
        && (0..table.height).all(|row| csv.write_record(table.row(row).map(field)).is_ok());
    csv.into_inner().ok().filter(|_| written).expect("memory can be written to")
}
