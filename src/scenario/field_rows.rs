//! Shows a key that is a list or a table as rows of cells, and reads such rows back.

use super::RowColumn;
use super::values::{own_name, scalar};
use crate::error::Fault;
use crate::keys::{DIE_SIDES, Key, Shape, label, written};
use crate::words::{capitalised, quoted};
use serde_json::{Map, Value};

fn item_of(shape: &Shape) -> &Shape {
    if let Shape::List(item, _) | Shape::Named(item, _) = shape { item } else { shape }
}

fn choices(shape: &Shape) -> Vec<String> {
    match shape {
        Shape::Choice(names) | Shape::Set(names) => names.to_vec(),
        Shape::OneOf(numbers) => numbers.iter().map(i64::to_string).collect(),
        Shape::Die => DIE_SIDES.map(|sides| format!("d{sides}")).into(),
        Shape::Switch => vec!["true".into(), "false".into()],
        _ => Vec::new(),
    }
}

/// A table of the user's own names has a column for them, before those of its entries.
pub(super) fn columns(key: &Key) -> Vec<RowColumn> {
    let examples = key.example.as_ref().map(|it| rows(&key.shape, it)).unwrap_or_default();
    let names = examples.iter().filter_map(|row| row.first().cloned());
    let is_named = matches!(key.shape, Shape::Named(..));
    let name = is_named.then(|| {
        (
            "Name".to_string(),
            if key.offers.is_empty() { names.collect() } else { key.offers.to_vec() },
        )
    });
    let entries = match item_of(&key.shape) {
        Shape::Table(keys) => Vec::from_iter(keys.iter().map(|it| {
            (
                capitalised(&it.name.replace('_', " ")),
                [choices(&it.shape), it.offers.to_vec()].concat(),
            )
        })),
        item => vec![(
            "Value".into(),
            if is_named { choices(item) } else { [choices(item), key.offers.to_vec()].concat() },
        )],
    };
    let column = |(place, (label, offers))| {
        let example = examples.first().and_then(|row: &Vec<String>| row.get(place)).cloned();
        RowColumn { label, offers, example: example.unwrap_or_default() }
    };
    name.into_iter().chain(entries).enumerate().map(column).collect()
}

pub(super) fn rows(shape: &Shape, value: &Value) -> Vec<Vec<String>> {
    let cell = |shape: &Shape, value: &Value| match (shape, value) {
        (_, Value::Null) => String::new(),
        (Shape::List(..) | Shape::Table(_) | Shape::Named(..), _) => written(value),
        _ => label(value),
    };
    let cells = |value: &Value| match item_of(shape) {
        Shape::Table(keys) => keys.iter().map(|key| cell(&key.shape, &value[&key.name])).collect(),
        item => vec![cell(item, value)],
    };
    match (shape, value) {
        (Shape::List(..), Value::Array(items)) => items.iter().map(cells).collect(),
        (Shape::Named(..), Value::Object(entries)) => entries
            .iter()
            .map(|(name, entry)| [vec![name.clone()], cells(entry)].concat())
            .collect(),
        _ => Vec::new(),
    }
}

/// A cell that is itself a list or a table is written in TOML.
fn cell_value(shape: &Shape, cell: &str) -> Result<Value, Fault> {
    let nested =
        || toml::from_str::<Value>(&format!("it = {cell}")).ok().map(|mut it| it["it"].take());
    let is_nested = matches!(shape, Shape::List(..) | Shape::Table(_) | Shape::Named(..));
    is_nested.then(nested).flatten().map_or_else(|| scalar(cell.trim(), shape), Ok)
}

fn entry(shape: &Shape, cells: &[String]) -> Result<Value, Fault> {
    let Shape::Table(keys) = shape else {
        return cell_value(shape, cells.first().map_or("", String::as_str));
    };
    let filled = keys.iter().zip(cells).filter(|(_, cell)| !cell.trim().is_empty());
    filled.map(|(key, cell)| Ok((key.name.clone(), cell_value(&key.shape, cell)?))).collect()
}

/// Empty rows are passed over.
pub(super) fn value(shape: &Shape, rows: &[Vec<String>]) -> Result<Option<Value>, Fault> {
    let (mut items, mut entries) = (Vec::new(), Map::new());
    let filled = (1..).zip(rows).filter(|(_, row)| row.iter().any(|cell| !cell.trim().is_empty()));
    for (number, row) in filled {
        let in_the_row = |(message, fix): Fault| (format!("in row {number}, {message}"), fix);
        if let Shape::Named(item, _) = shape {
            let name = own_name(&row[0]).map_err(in_the_row)?;
            if entries.insert(name, entry(item, &row[1..]).map_err(in_the_row)?).is_some() {
                return Err(in_the_row((
                    format!("{} is there twice", quoted(&row[0])),
                    "remove one".into(),
                )));
            }
        } else {
            items.push(entry(item_of(shape), row).map_err(in_the_row)?);
        }
    }
    let is_empty = items.is_empty() && entries.is_empty();
    Ok((!is_empty).then(|| if items.is_empty() { entries.into() } else { items.into() }))
}
