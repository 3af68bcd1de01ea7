//! The baseline: the figures that were last accepted, and the file that keeps them.

use super::Results;
use crate::Error;
use crate::keys::written;
use crate::scenario::{Measure, Scenario};
use crate::words::{quoted, significant};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: u32 = 1;
const FIRST_LINE: &str = "# augury baseline format";
/// Without it, a file that was cut short would pass for one with fewer scenarios.
const LAST_LINE: &str = "# end";
/// Fewer than the solver is good for, so that every platform writes the same file.
const DIGITS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Baseline(pub(super) BTreeMap<Subject, Record>);

/// A scenario, or a cell of its saved sweep.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subject {
    pub(crate) scenario: String,
    pub(crate) cell: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    /// What the scenario's file set, to say which keys changed.
    pub(super) keys: BTreeMap<String, String>,
    /// By their names on the command line. A cell that the rules forbid has none.
    pub(super) figures: BTreeMap<String, Recorded>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recorded {
    pub(super) value: f64,
    /// The standard deviation and the range of a total; `None` for a chance.
    pub(super) spread: Option<(f64, f64)>,
    /// `None` if the figure is exact.
    pub(super) trials: Option<u64>,
}

impl Record {
    pub(super) fn of(results: &Results) -> Self {
        let trials = results.only_trials();
        let outcomes = results.listed_outcomes().into_iter().map(Measure::Outcome);
        let totals = results.sheet.reported_metrics().into_iter().map(Measure::mean);
        let figures = [Measure::Success].into_iter().chain(totals).chain(outcomes).map(|measure| {
            let distribution = results.best().distribution_for(measure);
            let spread = matches!(measure, Measure::Total(..))
                .then(|| (distribution.variance().sqrt(), distribution.max() - distribution.min()));
            (measure.to_string(), Recorded { value: distribution.mean(), spread, trials })
        });
        Self { keys: BTreeMap::new(), figures: figures.collect() }
    }

    pub(super) fn with_keys(mut self, scenario: &Scenario) -> Self {
        self.keys.insert("system".into(), scenario.rule_set().name.into());
        let tables = scenario.settings.given.as_object().into_iter().flatten();
        let mut open: Vec<(String, &Value)> = tables
            .filter(|table| table.1.is_object())
            .map(|(name, table)| (name.clone(), table))
            .collect();
        while let Some((path, value)) = open.pop() {
            match value {
                Value::Object(table) => {
                    open.extend(table.iter().map(|(name, value)| (format!("{path}.{name}"), value)))
                }
                Value::String(name) => drop(self.keys.insert(path, name.clone())),
                value => drop(self.keys.insert(path, written(value))),
            }
        }
        self
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Key,
    Chance,
    Total,
    NotAllowed,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    scenario: String,
    cell: String,
    kind: Kind,
    name: String,
    value: String,
    sd: Option<f64>,
    range: Option<f64>,
    trials: Option<u64>,
}

impl Baseline {
    pub(super) fn sampled_figures(&self) -> usize {
        let figures = self.0.values().flat_map(|record| record.figures.values());
        figures.filter(|figure| figure.trials.is_some()).count()
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.sampled_figures() == 0
    }

    pub(crate) fn to_csv(&self) -> Vec<u8> {
        let mut csv = csv::Writer::from_writer(format!("{FIRST_LINE} {FORMAT}\n").into_bytes());
        for (subject, record) in &self.0 {
            let mut write = |kind, name: &str, value, figure: Option<&Recorded>| {
                // An apostrophe keeps a name from being a formula, and is doubled so that reading can undo it.
                let guard = if subject.scenario.starts_with('\'')
                    || crate::words::looks_like_a_formula(&subject.scenario)
                {
                    "'"
                } else {
                    ""
                };
                let spread = figure
                    .and_then(|figure| figure.spread)
                    .map(|(sd, range)| (significant(sd, DIGITS), significant(range, DIGITS)));
                let (scenario, cell) =
                    (format!("{guard}{}", subject.scenario), subject.cell.clone());
                let ((sd, range), trials) =
                    (spread.unzip(), figure.and_then(|figure| figure.trials));
                csv.serialize(Row {
                    scenario,
                    cell,
                    kind,
                    name: name.into(),
                    value,
                    sd,
                    range,
                    trials,
                })
                .expect("memory can be written to");
            };
            record.keys.iter().for_each(|(key, value)| write(Kind::Key, key, value.clone(), None));
            if record.figures.is_empty() {
                write(Kind::NotAllowed, "", String::new(), None);
            }
            for (name, figure) in &record.figures {
                let kind = if figure.spread.is_some() { Kind::Total } else { Kind::Chance };
                write(
                    kind,
                    name,
                    crate::words::plain(significant(figure.value, DIGITS)),
                    Some(figure),
                );
            }
        }
        [csv.into_inner().expect("memory can be written to"), format!("{LAST_LINE}\n").into_bytes()]
            .concat()
    }

    /// Accepting must not overwrite a file that is something else, or that a newer release wrote.
    pub(crate) fn may_replace(path: &Path) -> Result<(), Error> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read
                .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?,
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let what = match text.lines().take(3).find_map(format_of) {
            Some(newer) if newer > FORMAT => {
                format!("it is in format {newer}, from a newer Augury")
            }
            None if !text.trim().is_empty() => "it is not a baseline".to_string(),
            _ => return Ok(()),
        };
        let help = "name another file with --baseline, or delete this one first";
        Err(Error::new(format!("will not overwrite {}: {what}\n  = help: {help}", path.display())))
    }

    /// The error says what is wrong with the file.
    pub(crate) fn from_csv(bytes: &[u8]) -> Result<Self, String> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let (first, rest) = text.trim().split_once('\n').unwrap_or((&text, ""));
        match format_of(first) {
            Some(FORMAT) => {}
            Some(newer) if newer > FORMAT => {
                return Err(format!(
                    "it is in format {newer}, from a newer Augury, and this one reads format {FORMAT}; upgrade Augury"
                ));
            }
            _ => {
                return Err(format!(
                    "it is damaged, or no baseline: it does not start with `{FIRST_LINE} {FORMAT}`"
                ));
            }
        }
        let (body, last) = rest.rsplit_once('\n').unwrap_or(("", rest));
        if bare(last) != LAST_LINE {
            return Err(format!(
                "it is damaged: it does not end with `{LAST_LINE}`, so it may have been cut short"
            ));
        }
        let mut baseline = Self::default();
        let rows = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(body.as_bytes());
        for (line, row) in (3..).zip(rows.into_deserialize()) {
            let added = row.map_err(|error| complaint(&error)).and_then(|row| baseline.add(row));
            added.map_err(|why| format!("it is damaged at line {line}: {why}"))?;
        }
        if baseline.0.is_empty() {
            Err("it is damaged: it holds no figures".into())
        } else {
            Ok(baseline)
        }
    }

    fn add(&mut self, row: Row) -> Result<(), String> {
        let scenario = row.scenario.strip_prefix('\'').unwrap_or(&row.scenario).to_string();
        let record = self.0.entry(Subject { scenario, cell: row.cell }).or_default();
        let (spread, most) = match row.kind {
            Kind::NotAllowed => return Ok(()),
            Kind::Key => {
                record.keys.insert(row.name, row.value);
                return Ok(());
            }
            Kind::Chance => (None, 1.0),
            Kind::Total => {
                (Some(row.sd.zip(row.range).ok_or("a total needs an sd and a range")?), f64::MAX)
            }
        };
        let value = row.value.trim().parse().ok().filter(|value| (0.0..=most).contains(value));
        let value = value.ok_or_else(|| {
            format!("{} is no figure for {}", quoted(&row.value), quoted(&row.name))
        })?;
        if row.trials == Some(0)
            || spread.is_some_and(|(sd, range)| {
                ![sd, range].iter().all(|figure| (0.0..=most).contains(figure))
            })
        {
            return Err("its sd, range or trials cannot be right".into());
        }
        match record.figures.insert(row.name, Recorded { value, spread, trials: row.trials }) {
            Some(_) => Err("this figure is there twice".into()),
            None => Ok(()),
        }
    }

    pub(crate) fn read(path: &Path, accept_command: &str) -> Result<Self, Error> {
        let read = std::fs::read(path)
            .map_err(|error| error.to_string())
            .and_then(|bytes| Self::from_csv(&bytes));
        read.map_err(|why| {
            let help = match Self::may_replace(path) {
                Ok(()) => format!("restore it, or record today's figures with `{accept_command}`"),
                Err(_) => "restore it, or name another file with --baseline".to_string(),
            };
            Error::new(format!(
                "cannot use the baseline {}: {why}\n  = help: {help}",
                path.display()
            ))
        })
    }
}

/// A comment line, without the empty cells and quotes that a spreadsheet adds.
fn bare(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '"'))
}

fn format_of(line: &str) -> Option<u32> {
    bare(line).strip_prefix(FIRST_LINE)?.trim().parse().ok()
}

fn complaint(error: &csv::Error) -> String {
    match error.kind() {
        csv::ErrorKind::Deserialize { err, .. } => {
            crate::words::printable(&crate::words::shortened(&err.kind().to_string(), 120))
        }
        _ => "the row does not have the 8 comma-separated cells of a baseline".into(),
    }
}
