//! Opens a list's file, and finds its sheet, its dialect and its row of headings.

use super::cells::{self, Dialect, Row};
use super::columns::{self, ColumnMeaning, ColumnRole};
use super::workbook::Workbook;
use super::{BaseScenario, ListOptions, MOST_BYTES, MOST_COLUMNS, MOST_SCENARIOS, is_a_workbook};
use crate::error::DiagnosticKind::{Syntax, Unreadable};
use crate::error::{Diagnostic, Error, Location, Source};
use crate::files::{Files, decode, read_bytes};
use crate::keys::spelling;
use crate::systems::{RuleSet, registry};
use crate::words::{first_few, quoted};
use std::path::Path;
use std::sync::Arc;

/// The headings are looked for in so many rows.
const MOST_ABOVE: usize = 20;

/// This is a list whose cells are not yet read as keys.
pub(super) struct OpenList<'a> {
    pub(super) path: &'a Path,
    pub(super) source: Arc<Source>,
    pub(super) dialect: Dialect,
    pub(super) header: Row,
    pub(super) rows: Vec<Row>,
    /// These say what was passed over.
    pub(super) notes: Vec<String>,
}

/// Finds the dialect and the row under which the most cells are headings that we know.
pub(super) fn find_the_header(
    text: &str,
    dialects: &[Dialect],
    bases: &[BaseScenario],
    options: &ListOptions,
) -> Option<(Dialect, Row)> {
    let rule_sets: Vec<&RuleSet> = if bases.is_empty() {
        registry::all().collect()
    } else {
        bases.iter().map(|base| &*base.rule_set).collect()
    };
    let is_known = |heading: &str| {
        let is_a_key = |&rule_set: &&RuleSet| {
            !matches!(columns::meaning(rule_set, heading), ColumnMeaning::Unknown(_))
        };
        (1..100).contains(&heading.len())
            && (options.mapped(heading).is_some()
                || matches!(
                    ColumnRole::of(heading),
                    ColumnRole::System | ColumnRole::Extends | ColumnRole::Target
                )
                || rule_sets.iter().any(is_a_key))
    };
    let candidates = dialects.iter().flat_map(|&dialect| {
        cells::rows(text, dialect).take(MOST_ABOVE).map(move |row| (dialect, row))
    });
    let known = candidates.map(|(dialect, row)| {
        (row.cells.iter().filter(|cell| is_known(&cell.text)).count(), dialect, row)
    });
    let (_, dialect, header) = known
        .filter(|(known, ..)| *known > 0)
        .min_by_key(|(known, _, row)| (std::cmp::Reverse(*known), row.number))?;
    Some((dialect, header))
}

/// Gives the sheet that was asked for, or else the first that is shown and has headings.
fn sheet_of(
    name: &str,
    bytes: &[u8],
    bases: &[BaseScenario],
    options: &ListOptions,
    notes: &mut Vec<String>,
) -> Result<String, Error> {
    let unreadable =
        |why: String| Error::from(Diagnostic::new(Unreadable, format_args!("{name} {why}")));
    let mut workbook = Workbook::open(bytes).map_err(unreadable)?;
    let sheets = workbook.sheets();
    let names = sheets.iter().map(|(name, _)| name.as_str());
    if let Some(typed) = &options.sheet {
        let by_number = || typed.parse::<usize>().ok()?.checked_sub(1);
        let place = spelling::position(typed, names.clone()).or_else(by_number);
        let (sheet, _) = place.and_then(|place| sheets.get(place)).ok_or_else(|| {
            let message = format!("{name} has no sheet {}", quoted(typed));
            Error::with_help(message, spelling::suggestion(typed, names.take(30)))
        })?;
        return workbook.as_csv(sheet).map_err(unreadable);
    }
    let shown = Vec::from_iter(sheets.iter().filter(|it| it.1).map(|(name, _)| name.as_str()));
    for sheet in &shown {
        let text = workbook.as_csv(sheet).map_err(unreadable)?;
        if find_the_header(&text, &[Dialect::OF_A_WORKBOOK], bases, options).is_some() {
            let others =
                Vec::from_iter(shown.iter().filter(|it| *it != sheet).map(|it| quoted(it)));
            notes.extend((!others.is_empty()).then(|| {
                let (sheet, others) = (quoted(sheet), first_few(others.into_iter(), 8));
                format!(
                    "{name}: the sheet {sheet} was read, and not {others}; --sheet chooses another"
                )
            }));
            return Ok(text);
        }
    }
    Ok(String::new())
}

impl<'a> OpenList<'a> {
    pub(super) fn open(
        files: &dyn Files,
        path: &'a Path,
        bases: &[BaseScenario],
        options: &ListOptions,
    ) -> Result<Self, Error> {
        let (name, bytes) = (path.display().to_string(), read_bytes(files, path, MOST_BYTES)?);
        let mut notes = Vec::new();
        let (source, dialects) = if is_a_workbook(path) {
            let text = sheet_of(&name, &bytes, bases, options, &mut notes)?;
            (Source { name, text }, vec![Dialect::OF_A_WORKBOOK])
        } else {
            let source = decode(name, &bytes)?;
            let dialects = b",;\t".map(|separator| Dialect::of(&source.text, separator));
            (source, dialects.into())
        };
        let source = Arc::new(source);
        let refuse = |message: &str, fix: &str| {
            let place = Location { source: source.clone(), span: None };
            Err(Diagnostic::new(Syntax, message).fixed_by(fix).at(place).into())
        };
        let Some((dialect, header)) = find_the_header(&source.text, &dialects, bases, options)
        else {
            return refuse(
                "this list has no row of headings that are keys",
                "above the rituals, put `name` and a key for each column, such as `ritual.kind`; \
                 or give a heading its key, as in --column \"Spell=name\"",
            );
        };
        let (above, rows): (Vec<Row>, Vec<Row>) = cells::rows(&source.text, dialect)
            .filter(|row| row.number != header.number)
            .take(MOST_ABOVE + MOST_SCENARIOS + 1)
            .partition(|row| row.number < header.number);
        let is_no_title =
            |row: &&Row| row.cells.iter().filter(|it| !it.text.is_empty()).count() > 1;
        notes.extend(above.iter().filter(is_no_title).map(|row| {
            format!(
                "{}: row {} stands above the headings, and is passed over",
                source.name, row.number
            )
        }));
        if rows.is_empty() {
            return refuse("this list has headings, but no ritual", "add a row for each");
        } else if rows.len() * bases.len().max(1) > MOST_SCENARIOS {
            let limit = "this list makes more than 10,000 scenarios, which is the limit";
            return refuse(limit, "split it, or play it for fewer casters");
        } else if rows.iter().chain([&header]).any(|row| row.cells.len() > MOST_COLUMNS) {
            return refuse(
                "this list has more than 200 columns, which is the limit",
                "take some out",
            );
        }
        Ok(Self { path, source, dialect, header, rows, notes })
    }

    /// Gives the filled cells under a heading.
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = self.rows.iter().filter_map(move |row| row.cells.get(column));
        cells.map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    pub(super) fn place(&self, span: &std::ops::Range<usize>) -> Location {
        Location { source: self.source.clone(), span: Some(span.clone()) }
    }
}
