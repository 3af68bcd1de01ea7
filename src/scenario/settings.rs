//! Holds a scenario's values, as the user gave them and with the defaults filled in.

use serde::de::DeserializeOwned;
use serde_json::Value;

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
