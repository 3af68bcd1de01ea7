//! Holds a scenario's values, as the user gave them and with the defaults filled in.

use crate::systems::layout::STEP;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeMap;

/// These are a scenario's values, each already checked against its key.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// These are the values that the user wrote.
    pub(crate) given: Value,
    /// These are the same values, with the defaults filled in.
    pub(crate) full: Value,
}

impl Settings {
    pub(crate) fn table<T: DeserializeOwned>(&self, name: &str) -> T {
        T::deserialize(&self.full[name]).expect("the values were checked against these keys")
    }

    pub(crate) fn value(&self, path: &str) -> Option<&Value> {
        find(&self.full, path)
    }

    pub(crate) fn is_given(&self, path: &str) -> bool {
        find(&self.given, path).is_some()
    }
}

fn find<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, name| value.get(name))
}

/// Gives each key that is set in one of a scenario's tables, by its path, in order of name.
pub(super) fn given_keys(given: &Value) -> BTreeMap<String, &Value> {
    let tables = given.as_object().into_iter().flatten();
    let tables = tables.filter(|(_, table)| table.is_object() || table.is_array());
    let (mut open, mut keys) =
        (Vec::from_iter(tables.map(|(name, it)| (name.clone(), it))), BTreeMap::new());
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Object(table) => {
                open.extend(table.iter().map(|(name, value)| (format!("{path}.{name}"), value)))
            }
            Value::Array(steps) if path == STEP => open
                .extend((1..).zip(steps).map(|(number, step)| (format!("{path}.{number}"), step))),
            _ => drop(keys.insert(path, value)),
        }
    }
    keys
}
