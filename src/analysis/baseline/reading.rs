//! Reads a baseline's CSV file, even after git has merged it or a spreadsheet has saved it.

use super::{
    Baseline, BaselineRow, CASTER, FIRST_LINE, FORMAT, LAST_LINE, NEVER, Quantity, Recorded,
    RowKind, Scatter, composed,
};
use crate::words::{list, quoted, shortened, significant};
use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

/// An unusable file must be neither trusted nor replaced.
pub(crate) enum Unusable {
    Newer(u32),
    NotABaseline,
}

/// A damaged baseline cannot be checked against, though its sound scenarios can be kept.
pub(crate) enum Damage {
    /// A merge has left two versions of the `conflicting` scenarios.
    Merge {
        marker_at: Option<usize>,
        conflicting: BTreeSet<String>,
    },
    BadRow {
        line: usize,
        why: String,
    },
    CutShort,
    Empty,
}

impl Damage {
    /// Says whether a scenario's figures may be wrong or incomplete.
    pub(crate) fn touches(&self, scenario: &str) -> bool {
        !matches!(self, Self::Merge { conflicting, .. } if !conflicting.contains(scenario))
    }
}

impl Baseline {
    pub(crate) fn from_csv(bytes: &[u8]) -> Result<(Self, Option<Damage>), Unusable> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        match text.trim().lines().take(3).find_map(format_version) {
            None if text.trim().is_empty() => return Ok((Self::default(), Some(Damage::Empty))),
            None => return Err(Unusable::NotABaseline),
            Some(newer) if newer > FORMAT => return Err(Unusable::Newer(newer)),
            Some(_) => {}
        }
        let BaselineLines { rows, separator, marker_at, has_its_end } = BaselineLines::of(&text);
        let body = Vec::from_iter(rows.iter().map(|(_, row)| *row)).join("\n");
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(separator).trim(csv::Trim::All);

        let (mut baseline, mut conflicting, mut bad_row) = (Self::default(), BTreeSet::new(), None);
        for (row, &(line, _)) in reader.from_reader(body.as_bytes()).into_deserialize().zip(&rows) {
            let added = row
                .map_err(|error| complaint(&error))
                .and_then(|row| baseline.add(row, separator, &mut conflicting));
            bad_row = bad_row.or(added.err().map(|why| Damage::BadRow { line, why }));
        }
        let merge = (marker_at.is_some() || !conflicting.is_empty())
            .then_some(Damage::Merge { marker_at, conflicting });
        let empty = baseline.0.is_empty().then_some(Damage::Empty);
        Ok((baseline, (!has_its_end).then_some(Damage::CutShort).or(bad_row).or(merge).or(empty)))
    }

    fn add(
        &mut self,
        row: BaselineRow,
        separator: u8,
        conflicting: &mut BTreeSet<String>,
    ) -> Result<(), String> {
        let without_leading_apostrophe =
            |name: &str| composed(name.strip_prefix('\'').unwrap_or(name));
        // Where commas do not part the cells, they are decimal commas.
        let number = |typed: &str, allowed: RangeInclusive<f64>| {
            let number =
                if separator == b',' { typed.parse() } else { typed.replace(',', ".").parse() };
            let number = number.ok().filter(|number| allowed.contains(number));
            number
                .ok_or_else(|| format!("{} is no figure for {}", quoted(typed), quoted(&row.name)))
        };
        let scatter = || {
            Ok::<_, String>(Scatter {
                sd: number(&row.sd, 0.0..=f64::MAX)?,
                range: number(&row.range, 0.0..=f64::MAX)?,
            })
        };
        let (value, quantity) = match row.kind {
            _ if row.trials == Some(0) => return Err("a sample cannot have 0 trials".into()),
            RowKind::Chance => (number(&row.value, 0.0..=1.0)?, Quantity::Chance),
            RowKind::Total => {
                (number(&row.value, f64::MIN..=f64::MAX)?, Quantity::Total(scatter()?))
            }
            RowKind::UntilSuccess if row.value == NEVER => {
                (f64::INFINITY, Quantity::UntilSuccess(None))
            }
            RowKind::UntilSuccess => (
                number(&row.value, f64::MIN..=f64::MAX)?,
                Quantity::UntilSuccess(row.trials.map(|_| scatter()).transpose()?),
            ),
            RowKind::Formula => (
                if row.value == NEVER {
                    f64::INFINITY
                } else {
                    number(&row.value, f64::MIN..=f64::MAX)?
                },
                Quantity::Formula { margin: scatter()?.range },
            ),
            RowKind::File | RowKind::Key | RowKind::NotAllowed => (0.0, Quantity::Chance),
        };
        let name = without_leading_apostrophe(&row.scenario);
        let record = self.0.entry(name.clone()).or_default();
        let is_torn = match row.kind {
            RowKind::File => {
                let file = if row.name == CASTER { &mut record.caster } else { &mut record.file };
                file.replace(without_leading_apostrophe(&row.value))
                    .is_some_and(|other| other != without_leading_apostrophe(&row.value))
            }
            RowKind::Key => {
                let value = setting(&without_leading_apostrophe(&row.value), separator);
                record.keys.insert(row.name, value.clone()).is_some_and(|other| other != value)
            }
            RowKind::NotAllowed => !record.cells.entry(row.cell).or_default().is_empty(),
            RowKind::Chance | RowKind::Total | RowKind::UntilSuccess | RowKind::Formula => {
                let figure = Recorded { value, quantity, trials: row.trials };
                record
                    .cells
                    .entry(row.cell)
                    .or_default()
                    .insert(row.name, figure)
                    .is_some_and(|other| other != figure)
            }
        };
        conflicting.extend(is_torn.then_some(name));
        Ok(())
    }
}

/// Undoes a spreadsheet's changes to a key's value: TRUE and FALSE, decimal commas and exponents.
fn setting(saved: &str, separator: u8) -> String {
    let pointed = if separator == b',' { saved.into() } else { saved.replacen(',', ".", 1) };
    match pointed.parse::<f64>() {
        _ if ["TRUE", "FALSE"].contains(&saved) => saved.to_lowercase(),
        Ok(number) if number.is_finite() && saved.contains([',', 'E']) => number.to_string(),
        _ => saved.into(),
    }
}

/// Gives how far a figure may have been from this one before a spreadsheet cut it to 11 characters.
pub(in crate::analysis) fn spreadsheet_rounding(figure: f64) -> f64 {
    let has_no_more = |digits: usize| significant(figure, digits) == figure;
    let has_9_decimals = format!("{figure:.9}").parse() == Ok(figure);
    match figure.abs() {
        0.0 => 0.0,
        // A spreadsheet writes such a figure as 1.23457E-05.
        size @ (..1e-4 | 1e11..) if has_no_more(6) && !(size < 1e-4 && has_9_decimals) => {
            1e-5 * size
        }
        _ if has_9_decimals => 1e-9,
        _ => 0.0,
    }
}

/// These are a file's numbered rows of figures, from both sides of any merge.
struct BaselineLines<'a> {
    rows: Vec<(usize, &'a str)>,
    separator: u8,
    marker_at: Option<usize>,
    has_its_end: bool,
}

impl<'a> BaselineLines<'a> {
    fn of(text: &'a str) -> Self {
        let mut lines =
            Self { rows: Vec::new(), separator: b',', marker_at: None, has_its_end: false };
        let mut is_common_ancestor = false;
        for (number, line) in (1..).zip(text.lines()) {
            let is_marker = |sign: &str| line.starts_with(&sign.repeat(7)) && !line.contains(",,");
            let cells = Vec::from_iter(line.splitn(4, SEPARATORS).map(bare));
            if ["<", "|", "=", ">"].into_iter().any(is_marker) {
                is_common_ancestor = is_marker("|");
                lines.marker_at = lines.marker_at.or(Some(number));
            } else if cells.starts_with(&["scenario", "cell", "kind"]) {
                lines.separator =
                    line.bytes().find(|&byte| SEPARATORS.contains(&byte.into())).unwrap_or(b',');
            } else if bare(line) == LAST_LINE {
                lines.has_its_end = true;
            } else if !(is_common_ancestor
                || bare(line).is_empty()
                || format_version(line).is_some())
            {
                lines.rows.push((number, line));
            }
        }
        lines
    }
}

const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// Strips the empty cells and quotes that a spreadsheet adds.
fn bare(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c))
}

fn format_version(line: &str) -> Option<u32> {
    bare(line).strip_prefix(FIRST_LINE)?.trim().parse().ok()
}

fn complaint(error: &csv::Error) -> String {
    match error.kind() {
        csv::ErrorKind::Deserialize { err, .. }
            if *err.kind() != csv::DeserializeErrorKind::UnexpectedEndOfRow =>
        {
            shortened(&err.kind().to_string(), 120)
        }
        _ => "the row does not have the 8 cells of a baseline".into(),
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer(format) => write!(
                f,
                "it is in format {format}, from a newer Augury, and this one reads up to format {FORMAT}; upgrade Augury"
            ),
            Self::NotABaseline => {
                write!(f, "it is not a baseline: it does not start with `{FIRST_LINE}`")
            }
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Merge { marker_at: Some(line), .. } => {
                write!(f, "it holds the markers of an unresolved merge conflict, from line {line}")
            }
            Self::Merge { conflicting, .. } => {
                write!(
                    f,
                    "a merge has left two versions of {}",
                    list(conflicting.iter().take(5).map(|name| quoted(name)), "and")
                )
            }
            Self::BadRow { line, why } => write!(f, "it is damaged at line {line}: {why}"),
            Self::CutShort => write!(
                f,
                "it is damaged: it does not end with `{LAST_LINE}`, so it may have been cut short"
            ),
            Self::Empty => f.write_str("it holds no figures, so it is no baseline yet"),
        }
    }
}
