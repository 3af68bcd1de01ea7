//! A dataframe as JSON.

use super::{Cell, DIGITS, for_each_row};
use crate::analysis::frames::DataFrame;
use serde_json::Value;

/// An object for each row. A figure that does not exist is `null`.
pub(crate) fn rows(frame: &DataFrame) -> Value {
    let value = |cell: &Option<Cell>| match *cell {
        None => Value::Null,
        Some(Cell::Text(text)) => text.into(),
        Some(Cell::Figure(value)) => figure(Some(value)),
        Some(Cell::Count(count)) => count.into(),
        Some(Cell::Flag(flag)) => flag.into(),
    };
    let mut rows = Vec::<Value>::new();
    for_each_row(frame, |row| {
        rows.push(
            frame
                .columns()
                .iter()
                .map(|column| column.name().as_str())
                .zip(row.iter().map(value))
                .collect(),
        )
    });
    rows.into()
}

pub(crate) fn figure(value: Option<f64>) -> Value {
    value.map_or(Value::Null, |value| {
        crate::keys::number_value(crate::words::significant(value, DIGITS))
    })
}

pub(crate) fn write(value: &Value) -> String {
    format!("{value:#}\n")
}
