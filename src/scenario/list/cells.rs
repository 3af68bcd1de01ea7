//! Cuts a spreadsheet's text into rows of cells, each of which knows where it was written.

use crate::words::looks_like_a_formula;
use std::ops::Range;

pub(super) struct Row {
    /// The row has this number in the spreadsheet.
    pub(super) number: usize,
    pub(super) span: Range<usize>,
    /// The cells end with the last that is filled.
    pub(super) cells: Vec<Cell>,
    /// This counts the empty cells at the end too.
    pub(super) width: usize,
}

pub(super) struct Cell {
    pub(super) text: String,
    pub(super) span: Range<usize>,
}

/// A dialect says how a list's text is cut into cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// With quoting, a quotation mark at the start of a cell holds it together up to the next.
    pub(super) has_quoting: bool,
    /// Where a comma is the decimal sign, a point may set off thousands.
    pub(super) has_decimal_commas: bool,
    pub(super) is_of_a_workbook: bool,
}

impl Dialect {
    pub(super) const OF_A_WORKBOOK: Self = Self {
        separator: b',',
        has_quoting: true,
        has_decimal_commas: false,
        is_of_a_workbook: true,
    };

    /// Some spreadsheets never quote tab-separated cells. A stray quotation mark shows such a file, unless another cell needs its quotes.
    pub(super) fn of(text: &str, separator: u8) -> Self {
        let quoted = Self {
            separator,
            has_quoting: true,
            has_decimal_commas: separator == b';',
            is_of_a_workbook: false,
        };
        if separator != b'\t' {
            return quoted;
        }
        let (mut has_strays, mut needs_quoting) = (false, false);
        for row in rows(text, quoted).take(2 * super::MOST_SCENARIOS) {
            match row.stray_quote(text, quoted) {
                Some(_) => has_strays = true,
                None => needs_quoting |= row.cells.iter().any(Cell::has_several_lines),
            }
        }
        Self { has_quoting: !has_strays || needs_quoting, ..quoted }
    }
}

impl Cell {
    pub(super) fn has_several_lines(&self) -> bool {
        self.text.contains(['\n', '\r'])
    }
}

impl Row {
    /// Finds the column of a cell that took in other cells after a quotation mark which is not
    /// closed at its end.
    pub(super) fn stray_quote(&self, text: &str, dialect: Dialect) -> Option<usize> {
        if !dialect.has_quoting {
            return None;
        }
        let (mut rest, separator) = (&text[self.span.clone()], char::from(dialect.separator));
        for column in 0..self.cells.len() {
            if let Some(inside) = rest.strip_prefix('"') {
                let mut marks = inside.match_indices('"').map(|(at, _)| at).peekable();
                // Two marks in a row stand for one.
                let end =
                    std::iter::from_fn(|| marks.next().map(|at| (at, marks.next_if_eq(&(at + 1)))))
                        .find_map(|(at, second)| second.is_none().then_some(at));
                rest = end.map_or("", |end| inside[end + 1..].trim_start_matches(' '));
                let is_closed = end.is_some() && (rest.is_empty() || rest.starts_with(separator));
                if !is_closed
                    && inside[..end.unwrap_or(inside.len())].contains([separator, '\n', '\r'])
                {
                    return Some(column);
                }
            }
            rest = rest.split_once(separator)?.1;
        }
        None
    }
}

/// Gives the rows that are not empty.
pub(super) fn rows(text: &str, dialect: Dialect) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(dialect.separator)
        .quoting(dialect.has_quoting)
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
            // An apostrophe keeps a spreadsheet from taking the text for a formula.
            let is_guarded = |rest: &&str| looks_like_a_formula(rest) && !rest.ends_with('\'');
            let text = cell.trim().strip_prefix('\'').filter(is_guarded).unwrap_or(cell.trim());
            Cell { text: text.into(), span: found.unwrap_or(span.clone()) }
        };
        // One cell past the limit is enough to refuse the list.
        let empty = record.iter().rev().take_while(|cell| cell.trim().is_empty()).count();
        let filled = (record.len() - empty).min(super::MOST_COLUMNS + 1);
        let cells = record.iter().take(filled).map(cell).collect();
        Some(Row { number, span, cells, width: record.len() })
    });
    rows.filter(|row| !row.cells.is_empty())
}

/// Names a column as a spreadsheet does: `A`, `B`, … `AA`.
pub(super) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    format!("{}{last}", if column < 26 { String::new() } else { letters(column / 26 - 1) })
}
