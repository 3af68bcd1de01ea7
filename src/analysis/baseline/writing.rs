//! Writes a baseline as a sorted CSV file.

use super::{
    Baseline, BaselineRow, CASTER, FIRST_LINE, FORMAT, LAST_LINE, NEVER, Quantity, Record, RowKind,
    Scatter,
};
use crate::words::{looks_like_a_formula, plain, significant};

/// The solver is good for more digits than this, so every platform writes the same file.
const DIGITS: usize = 10;

/// An apostrophe keeps a name from being a formula, and is doubled so that reading can undo it.
fn guarded(name: &str) -> String {
    if name.starts_with('\'') || looks_like_a_formula(name) {
        format!("'{name}")
    } else {
        name.to_string()
    }
}

fn rows(scenario: &str, record: &Record) -> Vec<BaselineRow> {
    let row = |cell: &str, kind, name: &str, value| BaselineRow {
        scenario: guarded(scenario),
        cell: cell.into(),
        kind,
        name: name.into(),
        value,
        sd: String::new(),
        range: String::new(),
        trials: None,
    };
    let number = |figure: f64| plain(significant(figure, DIGITS));
    // These numbers keep their decimal point, so that upgrading a baseline changes no other line.
    let as_in_format_1 = |figure: f64| format!("{:?}", significant(figure, DIGITS));
    let setting =
        |value: &String| if value.parse::<f64>().is_ok() { value.clone() } else { guarded(value) };
    let mut rows =
        Vec::from_iter(record.file.iter().map(|file| row("", RowKind::File, "", guarded(file))));
    rows.extend(record.caster.iter().map(|file| row("", RowKind::File, CASTER, guarded(file))));
    rows.extend(record.keys.iter().map(|(key, value)| row("", RowKind::Key, key, setting(value))));
    for (cell, figures) in &record.cells {
        rows.extend(figures.is_empty().then(|| row(cell, RowKind::NotAllowed, "", String::new())));
        rows.extend(figures.iter().map(|(name, figure)| {
            let (kind, scatter) = match figure.quantity {
                Quantity::Chance => (RowKind::Chance, None),
                Quantity::Total(scatter) => (RowKind::Total, Some(scatter)),
                Quantity::UntilSuccess(scatter) => (RowKind::UntilSuccess, scatter),
                Quantity::Formula { margin } => {
                    (RowKind::Formula, Some(Scatter { sd: 0.0, range: margin }))
                }
            };
            let value = if figure.value.is_finite() { number(figure.value) } else { NEVER.into() };
            let [sd, range] =
                scatter.map(|it| [it.sd, it.range].map(as_in_format_1)).unwrap_or_default();
            BaselineRow { sd, range, trials: figure.trials, ..row(cell, kind, name, value) }
        }));
    }
    rows
}

impl Baseline {
    pub(crate) fn to_csv(&self) -> Vec<u8> {
        let mut csv = csv::Writer::from_writer(format!("{FIRST_LINE} {FORMAT}\n").into_bytes());
        let written = self
            .0
            .iter()
            .flat_map(|(name, record)| rows(name, record))
            .all(|row| csv.serialize(row).is_ok());
        let body = csv.into_inner().ok().filter(|_| written).expect("memory can be written to");
        [body, format!("{LAST_LINE}\n").into_bytes()].concat()
    }
}
