//! Finds the key that a column's heading names, and reads a cell as a value of that key.

use crate::error::{Fault, Fix};
use crate::keys::{Key, Shape, spelling};
use crate::scenario::Address;
use crate::systems::RuleSet;
use crate::words::{list, quoted};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColumnRole {
    System,
    Extends,
    /// The column holds the user's own notes, which are passed over.
    Notes,
    /// The column holds each row's own target for `tune`.
    Target,
    Key,
}

impl ColumnRole {
    pub(super) fn of(heading: &str) -> Self {
        match spelling::folded(heading).as_str() {
            _ if heading.starts_with('#') => Self::Notes,
            _ if targeted(heading).is_some() => Self::Target,
            "note" | "notes" | "comment" | "comments" => Self::Notes,
            "system" => Self::System,
            "extends" => Self::Extends,
            _ => Self::Key,
        }
    }
}

/// Gives the figure that a heading such as `target.success` names.
pub(super) fn targeted(heading: &str) -> Option<&str> {
    heading
        .split_once('.')
        .filter(|(table, _)| spelling::folded(table) == "target")
        .map(|it| it.1.trim())
}

/// Writes a cell of such a column as a target is written after `--target`.
pub(super) fn target(figure: &str, cell: &str) -> String {
    let sign = if cell.starts_with(['<', '>', '=', '≤', '≥']) { "" } else { "=" };
    let amount = cell.trim_start_matches(['<', '>', '=', '≤', '≥', ' ']);
    let has_a_decimal_comma = !spelling::is_grouped(amount, ',') && cell.matches(',').count() == 1;
    format!(
        "{figure}{sign}{}",
        if has_a_decimal_comma { cell.replace(',', ".") } else { cell.into() }
    )
}

pub(super) enum ColumnMeaning {
    Key(Address),
    Ambiguous(Fault),
    Unknown(Fault),
}

/// Finds a heading's key. A heading is a key's whole path, or the name of just one key.
pub(super) fn meaning(rule_set: &RuleSet, heading: &str) -> ColumnMeaning {
    let unknown = |fix: Fix| {
        let fix = format!(
            "{fix}{} if the column holds notes of your own, put # before its heading",
            if matches!(fix, Fix::Nearest(_)) { " Or," } else { "; or," }
        );
        ColumnMeaning::Unknown((format!("{} has no such key", rule_set.name), fix.into()))
    };
    let keys = rule_set
        .sections()
        .flat_map(|section| section.children().iter().map(move |key| (section.name.as_str(), key)));
    let typed = spelling::folded(heading);
    let is_meant = |(table, key): &(&str, &Key)| {
        [key.name.clone(), format!("{table}.{}", key.name)]
            .iter()
            .any(|name| spelling::folded(name) == typed)
    };
    let mut meant = Vec::from_iter(keys.clone().filter(is_meant));
    // A cell seldom holds a whole table, such as the rules' DCs.
    let is_plain = |(_, key): &(&str, &Key)| !matches!(key.shape, Shape::Table(_));
    if meant.iter().any(is_plain) {
        meant.retain(is_plain);
    }
    let paths = Vec::from_iter(meant.iter().map(|(table, key)| format!("{table}.{}", key.name)));
    match (Address::resolve(rule_set, heading), paths.as_slice()) {
        (Ok(address), _) => ColumnMeaning::Key(address),
        (_, [path]) => {
            Address::resolve(rule_set, path).map_or_else(ColumnMeaning::Unknown, ColumnMeaning::Key)
        }
        (Err((_, fix)), []) if heading.contains('.') => unknown(fix),
        (_, []) => unknown(
            spelling::nearest(heading, keys.map(|(_, key)| key.name.as_str()).chain(["name"]))
                .map_or(
                    format!(
                        "`augury keys {}` lists them, and a ritual's name goes under `name`",
                        rule_set.as_named()
                    )
                    .into(),
                    |near| Fix::Nearest(near.into()),
                ),
        ),
        (_, paths) => ColumnMeaning::Ambiguous((
            format!("the heading could mean {}", list(paths, "or")),
            "write the one that you mean in full".into(),
        )),
    }
}

/// Reads a cell as a spreadsheet in any language may have written it.
pub(super) fn value(address: &Address, cell: &str, separator: u8) -> Result<Value, Fault> {
    let is_grouped = |mark: char| spelling::is_grouped(cell, mark);
    let pointed = cell.replacen(',', ".", 1);
    match address.shape() {
        Shape::Text(_) => crate::scenario::values::scalar(cell, address.shape()),
        Shape::Switch => match cell.to_lowercase().as_str() {
            "x" | "y" | "1" | "✓" | "✔" | "wahr" | "vrai" | "verdadero" | "vero" => {
                Ok(true.into())
            }
            "n" | "0" | "falsch" | "faux" | "falso" => Ok(false.into()),
            _ => address.read(cell),
        },
        // Where semicolons part the cells, a point mostly sets off thousands.
        _ if separator == b';' && is_grouped('.') => Err((
            format!("the point in {} may be a decimal point or set off thousands", quoted(cell)),
            "save the column without a thousands separator".into(),
        )),
        _ if !is_grouped(',') && spelling::fraction(&pointed).is_some() => address.read(&pointed),
        _ => address.read(&cell.replace(';', ",")),
    }
}
