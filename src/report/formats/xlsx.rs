//! Frames as a workbook, a sheet for each. Its numbers are numbers in every language, and its text is never a formula.

use super::DIGITS;
use crate::analysis::frame::{Entry, Frame, Rows};
use crate::engine::Unit;
use crate::error::Error;
use crate::words::{printable, significant};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

/// The columns that hold the figure which a row's `metric` or `unit` names.
const OF_THE_ROW: [&str; 12] = [
    "mean",
    "exact",
    "value",
    "difference",
    "base",
    "change",
    "usual",
    "short_form",
    "best",
    "gain",
    "ci_low",
    "ci_high",
];

fn is_a_chance(name: &str) -> bool {
    ["success", "never_succeeds", "where", "at_least", Unit::Chance.name()].contains(&name)
        || name.starts_with("outcome.")
}

fn fill(sheet: &mut Worksheet, frame: &Frame) -> Result<(), XlsxError> {
    let (bold, percent) = (Format::new().set_bold(), Format::new().set_num_format("0.00%"));
    let figure_of = |name| {
        str::trim_start_matches(name, "as_written_")
            .trim_end_matches("_ci_low")
            .trim_end_matches("_ci_high")
    };
    let names = Vec::from_iter(frame.names().map(figure_of));
    let is_of_chances = names.contains(&Unit::Chance.name());
    for (column, name) in (0..).zip(frame.names()) {
        sheet.write_string_with_format(0, column, name, &bold)?;
    }
    for (number, row) in (1..).zip(0..frame.height) {
        let names_a_chance = |(name, entry): (&&str, Entry)| {
            ["metric", "unit"].contains(name)
                && matches!(entry, Entry::Text(text) if is_a_chance(text))
        };
        let is_a_row_of_chances = names.iter().zip(frame.row(row)).any(names_a_chance);
        for (column, (name, entry)) in (0..).zip(names.iter().zip(frame.row(row))) {
            let is_percent = is_a_chance(name)
                || OF_THE_ROW.contains(name)
                    && (is_a_row_of_chances || is_of_chances && *name != "value");
            match entry {
                Entry::Empty => continue,
                Entry::Text(text) => sheet.write_string(number, column, printable(text)),
                Entry::Figure(figure) if is_percent => sheet.write_number_with_format(
                    number,
                    column,
                    significant(figure, DIGITS),
                    &percent,
                ),
                Entry::Figure(figure) => {
                    sheet.write_number(number, column, significant(figure, DIGITS))
                }
                Entry::Count(count) => sheet.write_number(number, column, count as f64),
                Entry::Flag(flag) => sheet.write_boolean(number, column, flag),
            }?;
        }
    }
    sheet.set_freeze_panes(1, 1)?.set_autofit_max_row(200).set_autofit_max_width(320).autofit();
    Ok(())
}

/// The tables are named by their CSV files. Those in a folder of their own are left out.
pub(crate) fn write(tables: &[(String, Rows)]) -> Result<Vec<u8>, Error> {
    let write = || {
        let mut workbook = Workbook::new();
        // With today's date in it, the same input would not give the same file.
        workbook.set_properties(
            &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
        );
        for (file, rows) in tables.iter().filter(|(file, _)| !file.contains('/')) {
            fill(workbook.add_worksheet().set_name(file.trim_end_matches(".csv"))?, &rows.whole())?;
        }
        workbook.save_to_buffer()
    };
    write().map_err(|error| {
        Error::with_help(
            format!("cannot write the workbook: {error}"),
            "a sheet holds about a million rows; leave out --xlsx",
        )
    })
}
