//! Turns the sheets of an `.xlsx` or `.ods` workbook into CSV text, which is then read as any list is.

use super::{MOST_BYTES, MOST_COLUMNS};
use crate::words::{plain, significant};
use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Xlsx};
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use zip::ZipArchive;

/// A workbook is a zip archive, and a small one can unpack to gigabytes.
const MOST_UNPACKED_BYTES: u64 = 100 << 20;
/// This limits a sheet's rows times its columns.
const MOST_CELLS: u64 = 4_000_000;
/// A spreadsheet shows so many digits, and any further ones are only rounding.
const DIGITS: usize = 15;

type Bytes<'a> = Cursor<&'a [u8]>;
/// A failure is worded to follow the workbook's name.
type Unpacked<T> = Result<T, String>;

pub(super) enum Workbook<'a> {
    Xlsx(Box<Xlsx<Bytes<'a>>>),
    Ods(Box<Ods<Bytes<'a>>>),
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("is damaged, has a password, or is no workbook ({error})")
}

fn too_large() -> String {
    "has a sheet past the limits of a list, which are 20 MB of text and 200 columns".into()
}

/// The sizes that an archive states may be false, so its files are unpacked and counted.
fn check_the_unpacked_size(archive: &mut ZipArchive<Bytes>) -> Unpacked<()> {
    let mut room = MOST_UNPACKED_BYTES;
    for place in 0..archive.len() {
        let file = archive.by_index(place).map_err(damaged)?;
        let size = match file.size() {
            stated if stated > room => stated,
            _ => io::copy(&mut file.take(room + 1), &mut io::sink()).map_err(damaged)?,
        };
        room = room.checked_sub(size).ok_or("unpacks to more than 100 MB, which is the limit")?;
    }
    Ok(())
}

/// A few bytes of an `.ods` file can repeat a cell for billions of times, and calamine makes each copy.
fn check_the_repeats(content: impl BufRead) -> Unpacked<()> {
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let repeats = |tag: &BytesStart, name: &str| {
        let times = tag.try_get_attribute(name).ok().flatten();
        times.and_then(|times| times.value.parse::<u32>().ok()).map_or(1, u64::from)
    };
    let (mut rows, mut column, mut row_repeats, mut copies) = (0u64, 0u64, 1, 0u64);
    let (mut width, mut cells, mut earlier_cells, mut bytes) = (0, 0u64, 0u64, 0u64);
    loop {
        buffer.clear();
        let start = xml.buffer_position();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "table" => (rows, width, earlier_cells, copies) = (0, 0, cells, 0),
                "table-row" => {
                    row_repeats = repeats(&tag, "table:number-rows-repeated");
                    (rows, column, copies) = (rows.saturating_add(row_repeats), 0, 0);
                }
                "table-cell" | "covered-table-cell" => {
                    let across = repeats(&tag, "table:number-columns-repeated");
                    let is_filled = tag.attributes().flatten().any(|it| {
                        let name = it.key.local_name();
                        name.as_ref().contains("value") || name.as_ref() == "formula"
                    });
                    column = column.saturating_add(across);
                    copies = if is_filled { across.saturating_mul(row_repeats) } else { 0 };
                    if is_filled {
                        width = width.max(column);
                        cells = earlier_cells.saturating_add(rows.saturating_mul(width));
                    }
                }
                _ => {}
            },
            _ => {}
        }
        bytes = bytes.saturating_add(copies.saturating_mul(xml.buffer_position() - start));
        if cells > MOST_CELLS || bytes > MOST_UNPACKED_BYTES {
            return Err(
                "unpacks to more than 100 MB or 4,000,000 cells, which are the limits".into()
            );
        }
    }
}

/// Writes a cell by its own type, so that the workbook's language makes no difference.
fn text_of(cell: &Data) -> String {
    match cell {
        Data::Float(number) => plain(significant(*number, DIGITS)),
        Data::Bool(is_on) => is_on.to_string().to_uppercase(),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        Data::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}

/// These are the filled cells of a sheet, by rows that are counted from 0.
#[derive(Default)]
struct FilledCells {
    rows: BTreeMap<u32, BTreeMap<u32, String>>,
    bytes: u64,
}

impl FilledCells {
    fn put(&mut self, (row, column): (u32, u32), text: String) -> Unpacked<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.bytes += text.len() as u64 + 1;
        if self.bytes > MOST_BYTES || column as usize >= MOST_COLUMNS || u64::from(row) > MOST_CELLS
        {
            return Err(too_large());
        }
        self.rows.entry(row).or_default().insert(column, text);
        Ok(())
    }

    /// A cell that is merged downward holds for each row beside it.
    fn fill_down(&mut self, Dimensions { start, end }: Dimensions) -> Unpacked<()> {
        let text = self.rows.get(&start.0).and_then(|row| row.get(&start.1)).cloned();
        let below = self.rows.range(start.0..=end.0.max(start.0)).skip(1).map(|(&row, _)| row);
        let Some(text) = text else { return Ok(()) };
        Vec::from_iter(below).into_iter().try_for_each(|row| self.put((row, start.1), text.clone()))
    }

    /// Empty rows become empty lines, so that each row keeps its number.
    fn to_csv(&self) -> Unpacked<String> {
        let width = self.rows.values().flat_map(BTreeMap::keys).max().map_or(0, |last| last + 1);
        if self.rows.len() as u64 * u64::from(width) > MOST_CELLS {
            return Err(too_large());
        }
        let (mut csv, mut next) = (Vec::new(), 0);
        for (&number, row) in &self.rows {
            csv.extend((next..number).map(|_| b'\n'));
            let cells = (0..width).map(|column| row.get(&column).map_or("", String::as_str));
            csv::Writer::from_writer(&mut csv).write_record(cells).map_err(damaged)?;
            next = number + 1;
        }
        String::from_utf8(csv).map_err(damaged)
    }
}

impl<'a> Workbook<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Unpacked<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        check_the_unpacked_size(&mut archive)?;
        let Ok(content) = archive.by_name("content.xml") else {
            return Ok(Self::Xlsx(Xlsx::new(Cursor::new(bytes)).map_err(damaged)?.into()));
        };
        check_the_repeats(BufReader::new(content))?;
        Ok(Self::Ods(Ods::new(Cursor::new(bytes)).map_err(damaged)?.into()))
    }

    /// Gives each sheet's name, and whether it is shown.
    pub(super) fn sheets(&self) -> Vec<(String, bool)> {
        let all = match self {
            Self::Xlsx(book) => book.sheets_metadata(),
            Self::Ods(book) => book.sheets_metadata(),
        };
        let tables = all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        tables.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    pub(super) fn as_csv(&mut self, sheet: &str) -> Unpacked<String> {
        let mut filled = FilledCells::default();
        match self {
            Self::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
                    // A formula that was never worked out must not pass for an empty cell.
                    let text = match (Data::from(cell.value), cell.formula) {
                        (Data::Empty, Some(formula)) => format!("={formula}"),
                        (value, _) => text_of(&value),
                    };
                    filled.put(cell.pos, text)?;
                }
                drop(cells);
                let merged = book.merge_cells_by_sheet_name(sheet).map_err(damaged)?;
                merged.into_iter().try_for_each(|cells| filled.fill_down(cells))?;
            }
            Self::Ods(book) => {
                let range = book.worksheet_range(sheet).map_err(damaged)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, cell) in range.used_cells() {
                    filled.put((top + row as u32, left + column as u32), text_of(cell))?;
                }
            }
        }
        filled.to_csv()
    }
}
