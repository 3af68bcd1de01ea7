//! The five rule sets. Each folder has the system's keys, what follows from them before any
//! roll, and the procedure of one try.

mod bash;
mod immu;
pub(crate) mod layout;
mod registry;
mod skill_ritual;
mod tier;
mod true20;

use layout::Tables;
pub(crate) use registry::Registry;

use crate::engine::{Plan, Ritual};
use crate::keys::{Key, Problems};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::LazyLock;

/// No purchase may cost more silver than this, so that no total can overflow.
const MOST_SILVER: f64 = 1e9;

/// A system as scenario files know it.
#[derive(Debug)]
pub(crate) struct RuleSet {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) credit: &'static str,
    /// The outcomes that some ritual of this system has.
    pub(crate) outcomes: &'static [&'static str],
    /// Every setting of a file in this system.
    pub(crate) keys: LazyLock<Vec<Key>>,
    /// What we assume that no key under `[rules]` changes.
    pub(crate) assumptions: &'static [Assumption],
    /// The ritual, unless it is too broken to make. It may be used only if there is no problem.
    pub(crate) build: fn(&Settings, Plan, &mut Problems) -> Option<Ritual>,
    /// What a player may decide, for `best`.
    pub(crate) decisions: fn(&Settings) -> Vec<Decision>,
    /// What turns this system's prices into silver, if they are not coins already.
    pub(crate) exchange_rate: Option<ExchangeRate>,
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

/// One thing that a player decides. The first option is to do nothing special.
#[derive(Clone, Debug)]
pub(crate) struct Decision(pub(crate) Vec<Pick>);

#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub(crate) label: String,
    pub(crate) settings: Vec<(&'static str, Value)>,
}

impl Decision {
    fn whether(label: &str, key: &'static str) -> Self {
        Self::among(key, [false, true], |_| label.to_string())
    }

    fn among<V: Copy + Into<Value>>(
        key: &'static str,
        values: impl IntoIterator<Item = V>,
        label: impl Fn(V) -> String,
    ) -> Self {
        let pick = |value: V| Pick { label: label(value), settings: vec![(key, value.into())] };
        Self(values.into_iter().map(pick).collect())
    }
}

impl RuleSet {
    /// `[caster]`, `[ritual]`, `[situation]`, `[plan]` and `[rules]`.
    pub(crate) fn sections(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().filter(|key| matches!(key.shape, crate::keys::Shape::Table(_)))
    }

    pub(crate) fn section(&self, name: &str) -> &[Key] {
        self.sections().find(|section| section.name == name).map_or(&[], Key::children)
    }
}

/// Spends up to `wanted` of a resource, and gives what was spent.
#[inline(always)]
fn spend(resource: &mut i32, wanted: i32) -> i32 {
    let spent = wanted.min(*resource);
    *resource -= spent;
    spent
}

/// A rest takes its time in the systems where it restores something.
#[inline(always)]
fn take_rest(minutes: f64, restores: &str, table: &mut impl crate::engine::Table) {
    table.tell(|_| format!("The caster rests, which restores {restores}."));
    table.add(crate::engine::Metric::MINUTES, minutes);
}
