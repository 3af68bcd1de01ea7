//! Writes tables as a workbook, with a sheet for each. Its numbers are numbers in every language, and its text
//! is never a formula.

use super::DIGITS;
use crate::engine::Unit;
use crate::error::Error;
use crate::report::data::{DataTable, Datum, Rows};
use crate::words::{printable, significant};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use std::ops::Range;

/// These are the columns that hold the figure which a row's `metric` or `unit` names.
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

/// A sheet holds so many rows below its heading. A longer table goes on in another sheet.
const MOST_ROWS: usize = (1 << 20) - 1;

/// A percentage has two decimals, or as many more as keep a chance from showing as 0% or 100%.
fn percent(chance: f64) -> Format {
    let size = chance.abs();
    Format::new().set_num_format(match size.min(1.0 - size) {
        ..=0.0 | 1e-4.. => "0.00%".to_string(),
        ..1e-10 if size > 0.5 => "\">99.99999999%\"".to_string(),
        ..1e-10 => "0.00E+00".to_string(),
        to_the_end => format!("0.{}%", "0".repeat((-1.0 - to_the_end.log10().floor()) as usize)),
    })
}

fn head(sheet: &mut Worksheet, table: &DataTable) -> Result<(), XlsxError> {
    for (column, name) in (0..).zip(table.names()) {
        sheet.write_string_with_format(0, column, name, &Format::new().set_bold())?;
    }
    sheet.set_freeze_panes(1, 1).map(drop)
}

/// Writes some rows of a table, from row `first` of the sheet on.
fn fill(
    sheet: &mut Worksheet,
    first: u32,
    table: &DataTable,
    rows: Range<usize>,
) -> Result<(), XlsxError> {
    let figure_of = |name| {
        str::trim_start_matches(name, "as_written_")
            .trim_end_matches("_ci_low")
            .trim_end_matches("_ci_high")
    };
    let names = Vec::from_iter(table.names().map(figure_of));
    let is_of_chances = names.contains(&Unit::Chance.name());
    for (number, row) in (first..).zip(rows) {
        let names_a_chance = |(name, entry): (&&str, Datum)| {
            ["metric", "unit"].contains(name)
                && matches!(entry, Datum::Text(text) if is_a_chance(text))
        };
        let is_a_row_of_chances = names.iter().zip(table.row(row)).any(names_a_chance);
        for (column, (name, entry)) in (0..).zip(names.iter().zip(table.row(row))) {
            let is_percent = is_a_chance(name)
                || OF_THE_ROW.contains(name)
                    && (is_a_row_of_chances || is_of_chances && *name != "value");
            match entry {
                Datum::Empty => continue,
                Datum::Text(text) => sheet.write_string(number, column, printable(text)),
                Datum::Figure(figure) if is_percent => sheet.write_number_with_format(
                    number,
                    column,
                    significant(figure, DIGITS),
                    &percent(figure),
                ),
                Datum::Figure(figure) => {
                    sheet.write_number(number, column, significant(figure, DIGITS))
                }
                Datum::Count(count) => sheet.write_number(number, column, count as f64),
                Datum::Flag(flag) => sheet.write_boolean(number, column, flag),
            }?;
        }
    }
    Ok(())
}

/// Adds a table's sheets: `summary`, and for a long one `summary 2` and so on.
fn add(
    workbook: &mut Workbook,
    name: &str,
    rows: &Rows,
    most_rows: usize,
) -> Result<(), XlsxError> {
    let (mut sheets, mut filled) = (Vec::<Worksheet>::new(), most_rows);
    for part in 0..rows.chunks() {
        let (table, mut next) = (rows.chunk(part), 0);
        while next < table.height || sheets.is_empty() {
            if filled == most_rows {
                let mut sheet = Worksheet::new();
                sheet.set_name(if sheets.is_empty() {
                    name.into()
                } else {
                    format!("{name} {}", sheets.len() + 1)
                })?;
                head(&mut sheet, &table)?;
                sheets.push(sheet);
                filled = 0;
            }
            let taken = (table.height - next).min(most_rows - filled);
            let sheet = sheets.last_mut().expect("one has been added");
            fill(sheet, 1 + filled as u32, &table, next..next + taken)?;
            (next, filled) = (next + taken, filled + taken);
        }
    }
    for mut sheet in sheets {
        sheet.set_autofit_max_row(200).set_autofit_max_width(320).autofit();
        workbook.push_worksheet(sheet);
    }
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
            add(&mut workbook, file.trim_end_matches(".csv"), rows, MOST_ROWS)?;
        }
        workbook.save_to_buffer()
    };
    write().map_err(|error| {
        Error::with_help(format!("cannot write the workbook: {error}"), "leave out --xlsx")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::data::Chunk;
    use crate::report::table::Table;
    use calamine::{Reader, Xlsx};

    #[test]
    fn a_long_table_goes_on_in_further_sheets() {
        let part = |rows: &'static [f64]| -> Chunk {
            Box::new(move || Table::of(rows).number("n", |&n| n).data())
        };
        let rows =
            Rows::InChunks(vec![part(&[1.0, 2.0]), part(&[]), part(&[3.0, 4.0, 5.0, 6.0, 7.0])]);
        let mut workbook = Workbook::new();
        add(&mut workbook, "it", &rows, 3).unwrap();
        let mut read = Xlsx::new(std::io::Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
        let sheets = read.worksheets().into_iter().map(|(name, cells)| {
            format!("{name}: {}", String::from_iter(cells.cells().map(|cell| cell.2.to_string())))
        });
        assert_eq!(Vec::from_iter(sheets), ["it: n123", "it 2: n456", "it 3: n7"]);
    }

    #[test]
    fn only_what_is_certain_shows_as_0_or_100_percent() {
        for (chance, format) in [
            (1.0, "0.00%"),
            (0.25, "0.00%"),
            (0.99998, "0.0000%"),
            (-0.000_003, "0.00000%"),
            (1e-12, "0.00E+00"),
            (1f64.next_down(), "\">99.99999999%\""),
        ] {
            assert_eq!(percent(chance), Format::new().set_num_format(format), "{chance}");
        }
    }
}
