//! Finds which of a scenario's keys have changed since it was accepted.

use crate::analysis::baseline::{RULE_FILE, Record, spreadsheet_rounding, text_of};
use crate::scenario::{Address, Scenario};
use serde_json::Value;
use std::collections::BTreeSet;

/// A value is `None` where the key was not set and has no default.
#[derive(Clone)]
pub(crate) struct ChangedKey {
    pub(crate) key: String,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

impl ChangedKey {
    fn is_a_change(&self) -> bool {
        match [&self.old, &self.new].map(|value| value.as_ref()?.parse::<f64>().ok()) {
            [Some(old), Some(new)] => old != new && (old - new).abs() > spreadsheet_rounding(old),
            _ => self.old != self.new,
        }
    }
}

/// `new` is the record of `scenario`.
pub(super) fn changed(old: &Record, new: &Record, scenario: &Scenario) -> Vec<ChangedKey> {
    let address = |key: &str| Address::new(scenario.rule_set(), key).ok();
    let value_in = |scenario: &Scenario, key: &str| {
        address(key)?
            .value_in(&scenario.settings.full)
            .filter(|value| !value.is_null())
            .as_ref()
            .map(text_of)
    };
    let newly_set = new.keys.keys().filter(|key| !old.keys.contains_key(*key));
    let unsetting = Vec::from_iter(newly_set.filter_map(|key| Some(address(key)?.to(Value::Null))));
    // Under other rules, today's defaults need not be those that were accepted.
    let has_the_same_rules =
        ["system", RULE_FILE].iter().all(|&key| old.keys.get(key) == new.keys.get(key));
    let by_default = (has_the_same_rules && !unsetting.is_empty())
        .then(|| scenario.draft.with(&unsetting).scenario().ok())
        .flatten();

    let keys = BTreeSet::from_iter(old.keys.keys().chain(new.keys.keys())).into_iter();
    let keys = keys.map(|key| ChangedKey {
        key: key.clone(),
        old: old.keys.get(key).cloned().or_else(|| value_in(by_default.as_ref()?, key)),
        new: new.keys.get(key).cloned().or_else(|| value_in(scenario, key)),
    });
    keys.filter(ChangedKey::is_a_change).collect()
}
