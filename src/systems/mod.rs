//! Rule sets. Each of the five built in has a folder with its keys, what follows from them before
//! any roll, and the rule file of its procedure.

mod bash;
mod basis;
mod decisions;
mod immu;
pub(crate) mod layout;
pub(crate) mod registry;
pub(crate) mod rule_files;
mod skill_ritual;
mod tier;
mod true20;

use basis::{AnyCasting, Basis, Casting, Fact};
pub(crate) use decisions::{Decision, Pick};
use layout::Tables;

use crate::engine::{Plan, Sheet};
use crate::keys::{Key, Problems};
use crate::language::{Rulebook, Script};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// No purchase may cost more silver than this, so that no total can overflow.
const MOST_SILVER: f64 = 1e9;

/// A system as scenario files know it.
#[derive(Debug)]
pub(crate) struct RuleSet {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) credit: &'static str,
    /// Every setting of a file in this system.
    pub(crate) keys: Vec<Key>,
    pub(crate) basis: Option<&'static Basis>,
    pub(crate) rulebook: Rulebook,
    /// The user's, from the one that the others extend. A built-in system has none.
    pub(crate) own_files: Vec<OwnFile>,
}

#[derive(Debug)]
pub(crate) struct OwnFile {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) is_a_house_rule: bool,
}

impl PartialEq for RuleSet {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.name == other.name && self.texts().eq(other.texts())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ExchangeRate {
    /// The key that holds it, in silver pieces.
    pub(crate) key: &'static str,
    /// What that much silver stands for: "100 sp for …".
    pub(crate) buys: &'static str,
}

#[derive(Debug)]
pub(crate) struct Assumption {
    pub(crate) we_play: &'static str,
    pub(crate) mark: crate::keys::Mark,
    /// The key outside `[rules]` that gets round it, if any does.
    pub(crate) switch: Option<&'static str>,
}

/// A scenario's values, each already checked against its key.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// What the user wrote.
    pub(crate) given: Value,
    /// The same, with the defaults filled in.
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

impl RuleSet {
    /// `None` if it is too broken to make. It may be played only if there is no problem.
    pub(crate) fn script(
        &'static self,
        settings: &Settings,
        plan: Plan,
        problems: &mut Problems,
    ) -> Option<(Script, Sheet)> {
        (self.basis.map_or(&AnyCasting::of::<()>(), |basis| &basis.casting).build)(
            self, settings, plan, problems,
        )
    }

    /// What we assume that no key under `[rules]` changes.
    pub(crate) fn assumptions(&self) -> &'static [Assumption] {
        self.basis.map_or(&[], |basis| basis.assumptions)
    }

    /// What turns this system's prices into silver, if they are not coins already.
    pub(crate) fn exchange_rate(&self) -> Option<ExchangeRate> {
        self.basis?.exchange_rate
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.rulebook.sources.iter().map(|source| source.text.as_str())
    }

    /// Whether it has all of another's keys, with their meanings.
    pub(crate) fn builds_on(&self, other: &Self) -> bool {
        let takes_its_keys =
            other.own_files.is_empty() && self.basis.is_some_and(|basis| basis.name == other.name);
        takes_its_keys || self.texts().take(other.rulebook.sources.len()).eq(other.texts())
    }

    /// Changes with any line of the user's files, but not with their line endings.
    pub(crate) fn checksum(&self) -> Option<u32> {
        let own = self.texts().skip(self.rulebook.sources.len() - self.own_files.len());
        let lines = Vec::from_iter(own.flat_map(str::lines));
        (!lines.is_empty()).then(|| crc32fast::hash(lines.join("\n").as_bytes()))
    }

    /// What a scenario's `system` is, from the rule file's folder.
    pub(crate) fn as_named(&self) -> &str {
        self.own_files.last().map_or(self.name, |file| &file.name)
    }

    /// `[caster]`, `[ritual]`, `[situation]`, `[plan]` and `[rules]`.
    pub(crate) fn sections(&self) -> impl Iterator<Item = &Key> + Clone {
        self.keys.iter().filter(|key| matches!(key.shape, crate::keys::Shape::Table(_)))
    }

    pub(crate) fn section(&self, name: &str) -> &[Key] {
        self.sections().find(|section| section.name == name).map_or(&[], Key::children)
    }
}
