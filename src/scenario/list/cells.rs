//! A spreadsheet's text as rows of cells, each of which knows where it was written.

use std::ops::Range;

pub(super) struct Row {
    /// As the spreadsheet numbers it.
    pub(super) number: usize,
    pub(super) span: Range<usize>,
    /// Up to the last that is filled.
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Cell {
    pub(super) text: String,
    pub(super) span: Range<usize>,
}

/// The rows that are not empty.
pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut number, mut last_end) = (csv::StringRecord::new(), 0, 0);
    let rows = std::iter::from_fn(move || {
        reader.read_record(&mut record).ok().filter(|has_one| *has_one)?;
        let written =
            text.get(last_end..reader.position().byte() as usize)?.trim_end_matches(['\r', '\n']);
        let line = written.trim_start_matches(['\r', '\n']);
        let span = last_end + written.len() - line.len()..last_end + written.len();
        // The reader passes over blank lines, which a spreadsheet counts.
        number += text[last_end..span.start].matches('\n').count().max(usize::from(last_end > 0))
            + usize::from(last_end == 0);
        last_end = span.end;

        let mut from = span.start;
        let cell = |cell: &str| {
            let found = text[from..span.end]
                .find(cell.trim())
                .map(|at| from + at..from + at + cell.trim().len());
            from = found.as_ref().map_or(from, |found| found.end);
            Cell { text: cell.trim().into(), span: found.unwrap_or(span.clone()) }
        };
        let mut cells = Vec::from_iter(record.iter().map(cell));
        cells.truncate(
            cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1),
        );
        Some(Row { number, span, cells })
    });
    rows.filter(|row| !row.cells.is_empty())
}

/// `A`, `B`, … `AA`.
pub(super) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    format!("{}{last}", if column < 26 { String::new() } else { letters(column / 26 - 1) })
}
