//! Finds the key that a column's heading names, and reads a cell as a value of that key.

use super::cells::Dialect;
use crate::error::{Fault, Fix};
use crate::keys::{Key, Shape, spelling};
use crate::scenario::Address;
use crate::scenario::values::scalar;
use crate::systems::RuleSet;
use crate::words::{list, quoted, shortened};
use serde_json::Value;

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub(super) heading: String,
    /// This is what `--column` gives for the heading, or else the heading itself.
    pub(super) key: String,
    pub(super) role: ColumnRole,
}

impl Column {
    /// Gives the key that it holds in some system.
    pub(super) fn address(&self, rule_set: &RuleSet) -> Option<Address> {
        match meaning(rule_set, &self.key) {
            ColumnMeaning::Key(address) if self.role == ColumnRole::Key => Some(address),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ColumnRole {
    System,
    Extends,
    /// The heading says that the column holds notes. Any row may leave it empty.
    Notes,
    /// The column is no key, and so the user's own.
    Own,
    /// The column holds each row's own target for `tune`.
    Target,
    Key,
}

impl ColumnRole {
    pub(super) fn is_the_users(self) -> bool {
        matches!(self, Self::Notes | Self::Own)
    }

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
    let unknown =
        |fix: Fix| ColumnMeaning::Unknown((format!("{} has no such key", rule_set.name), fix));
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
            format!(
                "write the one that you mean in full, or add --column \"{heading}={}\"",
                paths[0]
            )
            .into(),
        )),
    }
}

pub(super) fn takes_a_number(key: &Address) -> bool {
    matches!(key.shape(), Shape::Whole(_) | Shape::Count(_) | Shape::Number { .. } | Shape::Chance)
}

pub(super) fn has_a_decimal_comma(cell: &str) -> bool {
    let is_a_number = spelling::fraction(&cell.replacen(',', ".", 1)).is_some();
    is_a_number && cell.contains(',') && !spelling::is_grouped(cell, ',')
}

/// Reads a cell as a spreadsheet in any language may have written it.
pub(super) fn value(address: &Address, cell: &str, dialect: Dialect) -> Result<Value, Fault> {
    let pointed = cell.replacen(',', ".", 1);
    match address.shape() {
        // A spell's whole text is often far longer than a report has use for.
        Shape::Text(most) if address.to_string() == "description" => {
            scalar(&shortened(cell, most - 1), address.shape())
        }
        Shape::Text(_) => scalar(cell, address.shape()),
        Shape::Switch => match cell.to_lowercase().as_str() {
            "x" | "y" | "1" | "✓" | "✔" | "wahr" | "vrai" | "verdadero" | "vero" => Ok(true.into()),
            "n" | "0" | "falsch" | "faux" | "falso" => Ok(false.into()),
            _ if dialect.is_of_a_workbook => address.read(cell),
            _ => address.read(cell).map_err(|(message, _)| {
                let fix = "write true or false; or name the workbook itself (.xlsx or .ods), whose switches are read in any language";
                (message, fix.into())
            }),
        },
        _ if dialect.has_decimal_commas && spelling::is_grouped(cell, '.') => Err((
            format!("the point in {} may be a decimal point or set off thousands", quoted(cell)),
            "save the column without a thousands separator, or name the workbook itself".into(),
        )),
        _ if has_a_decimal_comma(cell) => address
            .read(&pointed)
            .map_err(|(message, fix)| (message.replace(&pointed, cell), fix)),
        _ => address.read(&cell.replace(';', ",")),
    }
}
