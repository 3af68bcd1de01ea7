//! Defines [`Setting`], a value for one key, with which `--set`, sweeps and searches change a scenario.

use super::address::{Address, AddressSegment};
use crate::error::DiagnosticKind::{BadValue, UnknownKey};
use crate::error::{Error, Fault};
use crate::systems::RuleSet;
use crate::systems::layout::PARTY;
use serde_json::{Value, json};
use std::fmt;

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) address: Address,
    pub(crate) value: Value,
}

impl Address {
    pub(crate) fn to(&self, value: Value) -> Setting {
        Setting { address: self.clone(), value }
    }
}

impl Setting {
    pub(crate) fn new(rule_set: &RuleSet, key: &str, value: &str) -> Result<Self, Error> {
        let fail = |kind, fault| Error::in_typed(kind, &format!("{key}={value}"), fault);
        let address = Address::resolve(rule_set, key).map_err(|fault| fail(UnknownKey, fault))?;
        Ok(address.to(address.read(value).map_err(|fault| fail(BadValue, fault))?))
    }

    /// Reads `KEY=VALUE`.
    pub(crate) fn parse(rule_set: &RuleSet, typed: &str) -> Result<Self, Error> {
        let no_value = || {
            Error::in_typed(
                BadValue,
                typed,
                ("this has no `=`".into(), "write KEY=VALUE, as in plan.tries=3".into()),
            )
        };
        let (key, value) = typed.split_once('=').ok_or_else(no_value)?;
        Self::new(rule_set, key, value)
    }

    /// Writes the value into a scenario's tables. That fails only for an entry past the end of a
    /// list.
    pub(super) fn apply(&self, given: &mut Value) -> Result<(), Fault> {
        // A change to part of a member's key starts from what they have in common with the others.
        if let [
            AddressSegment::Key(table),
            AddressSegment::Key(member),
            AddressSegment::Key(key),
            _,
            ..,
        ] = self.address.segments()
            && table == PARTY
            && given[PARTY][member].get(key).is_none()
            && let Some(common) = given["caster"].get(key).cloned()
        {
            given[PARTY][member][key] = common;
        }
        let mut place = given;
        for (depth, segment) in (1..).zip(self.address.segments()) {
            place = match segment {
                AddressSegment::Key(name)
                    if self.value.is_null()
                        && (depth == self.address.segments().len()
                            || place.get(name).is_none()) =>
                {
                    place.as_object_mut().map(|table| table.remove(name));
                    return Ok(());
                }
                AddressSegment::Key(name) => &mut place[name],
                AddressSegment::Entry(entry, default) => {
                    if place.is_null() {
                        *place = default.clone().unwrap_or(json!([]));
                    }
                    let missing = || {
                        (
                            format!("the list has no entry {entry}"),
                            "add that entry to the file".into(),
                        )
                    };
                    place.get_mut(entry - 1).ok_or_else(missing)?
                }
                AddressSegment::Member(member, names) => {
                    let held = |name: &str| {
                        place.as_array().is_some_and(|held| held.iter().any(|held| held == name))
                    };
                    let kept = names.iter().filter(|name| {
                        if *name == member { self.value == true } else { held(name) }
                    });
                    *place = kept.cloned().collect();
                    return Ok(());
                }
            };
        }
        *place = self.value.clone();
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.address, crate::keys::label(&self.value))
    }
}
