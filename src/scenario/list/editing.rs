//! Gives a list's cells as they stand, for a program that lets its user edit them.

use super::cells::{self, Dialect};
use super::opening::find_the_header;
use super::workbook::Workbook;
use super::{BaseScenario, ListOptions, MOST_COLUMNS, MOST_SCENARIOS};
use crate::error::Error;
use serde::Serialize;

/// These are the cells of a list, whether or not they can be played.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListCells {
    /// Empty rows are kept, so that each row has the number that messages give it.
    pub rows: Vec<Vec<String>>,
    /// This is the index of the row of headings.
    pub header: usize,
    /// This letter parts the cells in the list's text.
    pub separator: char,
}

impl ListCells {
    pub(in crate::scenario) fn of(
        text: &str,
        bases: &[BaseScenario],
        options: &ListOptions,
    ) -> Result<Self, Error> {
        let dialects = b"\t;,".map(|separator| Dialect::of(text, separator));
        let widest = || {
            let width =
                |dialect: &&Dialect| cells::rows(text, **dialect).next().map(|row| row.width);
            (*dialects.iter().max_by_key(width).unwrap_or(&dialects[0]), 0)
        };
        let [tab, semicolon, comma] = dialects;
        let found = find_the_header(text, &[comma, semicolon, tab], bases, options);
        let (dialect, header) =
            found.map_or_else(widest, |(dialect, row)| (dialect, row.number - 1));
        let mut rows = Vec::new();
        for row in cells::rows(text, dialect) {
            let is_too_large = row.number > 2 * MOST_SCENARIOS || row.cells.len() > MOST_COLUMNS;
            if is_too_large || row.stray_quote(text, dialect).is_some() {
                return Err(Error::new(format!("row {} cannot be shown in a table", row.number)));
            }
            rows.resize(row.number.max(rows.len() + 1) - 1, Vec::new());
            rows.push(row.cells.into_iter().map(|cell| cell.text).collect());
        }
        Ok(Self { rows, header, separator: dialect.separator.into() })
    }

    /// Gives each sheet that an `.xlsx` or `.ods` workbook shows, by its name, as the text of a CSV file.
    ///
    /// # Errors
    /// If the workbook is damaged, or past the limits of a list.
    pub fn sheets_as_csv(workbook: &[u8]) -> Result<Vec<(String, String)>, Error> {
        let refusal = |why: String| Error::new(format!("the workbook {why}"));
        let mut workbook = Workbook::open(workbook).map_err(refusal)?;
        let shown = workbook.sheets().into_iter().filter(|(_, is_shown)| *is_shown);
        shown
            .map(|(name, _)| workbook.as_csv(&name).map(|text| (name, text)).map_err(refusal))
            .collect()
    }
}
