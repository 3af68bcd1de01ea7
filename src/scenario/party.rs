//! Lays the keys of a party's members over `[caster]`, and finds the member that a name means.

use super::contents::merge;
use crate::error::{Diagnostic, DiagnosticKind, Fault};
use crate::keys::{Problems, spelling};
use crate::systems::layout::PARTY;
use crate::words::{person, quoted};
use serde_json::Value;

/// These are the names of the members, in the order in which they are written. Most scenarios have none.
#[derive(Clone, Debug, Default)]
pub(super) struct Party(pub(super) Vec<String>);

impl Party {
    /// Adds those of a file that extends this party's.
    pub(super) fn extend_with(&mut self, other: Self) {
        let new = Vec::from_iter(other.0.into_iter().filter(|name| !self.0.contains(name)));
        self.0.extend(new);
    }

    pub(super) fn place_of(&self, typed: &str) -> Result<usize, Fault> {
        let names = self.0.iter().map(String::as_str);
        let fix = match self.0.is_empty() {
            true => format!("add the member, under [party.{}]", spelling::slug(typed)).into(),
            false => spelling::suggestion(typed, names.clone()),
        };
        spelling::position(typed, names)
            .ok_or_else(|| (format!("the party has no member {}", quoted(typed)), fix))
    }

    /// Checks that a key's path names nobody who is not in the party.
    pub(super) fn check(&self, path: &str) -> Result<(), Fault> {
        match path.split('.').collect::<Vec<_>>()[..] {
            [PARTY, name, ..] => self.place_of(name).map(drop),
            _ => Ok(()),
        }
    }

    /// Refuses each member that a setting has made up, since that is a slip more often than not.
    pub(super) fn refuse_strangers(&self, given: &Value, problems: &mut Problems) {
        for (name, keys) in given[PARTY].as_object().into_iter().flatten() {
            let key = keys.as_object().and_then(|keys| keys.keys().next());
            let path =
                format!("{PARTY}.{name}{}", key.map(|key| format!(".{key}")).unwrap_or_default());
            let fault = self.place_of(name).err();
            problems
                .0
                .extend(fault.map(|it| Diagnostic::of_key(DiagnosticKind::BadValue, &path, it)));
        }
    }

    /// Gives a scenario's tables with one member as the caster.
    pub(super) fn cast_by(&self, member: usize, mut given: Value) -> Value {
        let party = given.as_object_mut().and_then(|tables| tables.remove(PARTY));
        if let Some(own) = self.0.get(member).and_then(|name| party.as_ref()?.get(name)) {
            merge(&mut given["caster"], own);
        }
        given
    }

    /// Places a problem with a caster's key at the member's own, unless only `[caster]` sets it.
    pub(super) fn owning(&self, member: usize, problem: Diagnostic, given: &Value) -> Diagnostic {
        let Some(name) = self.0.get(member) else { return problem };
        let sets = |table: &Value, key: &str| {
            key.split('.').try_fold(table, |it, name| it.get(name)).is_some()
        };
        match problem.key.strip_prefix("caster.") {
            Some(key) if sets(&given[PARTY][name], key) || !sets(&given["caster"], key) => {
                let key = format!("{PARTY}.{name}.{key}");
                Diagnostic { message: problem.message.replace(&problem.key, &key), key, ..problem }
            }
            _ => Diagnostic {
                message: format!("for {}, {}", person(name), problem.message),
                ..problem
            },
        }
    }

    /// Gives each member all of a caster's keys, in settings whose `[caster]` has its defaults.
    pub(super) fn fill(&self, full: &mut Value) {
        for name in &self.0 {
            let mut own = full["caster"].clone();
            full[PARTY].get(name).into_iter().for_each(|keys| merge(&mut own, keys));
            full[PARTY][name] = own;
        }
    }
}
