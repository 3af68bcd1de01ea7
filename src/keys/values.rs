//! Makes the JSON values that keys hold, and writes them as a scenario file or a label has them.

use serde_json::Value;

pub(crate) fn whole_value(whole: i128) -> Value {
    i64::try_from(whole).map_or(Value::from(whole as u64), Value::from)
}

/// A whole number stays one, so that `8` and `8.0` are the same value.
pub(crate) fn number_value(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        (number as i64).into()
    } else {
        number.into()
    }
}

/// Writes a value as it would be written in a file.
pub(crate) fn written(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(written).collect::<Vec<_>>().join(", "))
        }
        Value::Object(table) => {
            let entries = table.iter().map(|(name, value)| format!("{name} = {}", written(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// Writes a value as a label: like [`written`], but a name has no quotes.
pub(crate) fn label(value: &Value) -> String {
    match value {
        Value::String(name) => name.clone(),
        Value::Null => "default".to_string(),
        Value::Array(items) if items.is_empty() => "none".to_string(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(label).collect::<Vec<_>>().join("+")
        }
        other => written(other),
    }
}
