//! The five built-in rule sets. Each is compiled when it is first used.

use super::{Basis, RuleSet, bash, immu, skill_ritual, tier, true20};
use crate::error::Fix;
use crate::keys::spelling;
use std::sync::OnceLock;

static BASES: [&Basis; 5] =
    [&true20::BASIS, &tier::BASIS, &bash::BASIS, &immu::BASIS, &skill_ritual::BASIS];

pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
    BASES.iter().map(|basis| basis.name)
}

fn numbered(number: usize) -> &'static RuleSet {
    static COMPILED: [OnceLock<RuleSet>; 5] = [const { OnceLock::new() }; 5];
    COMPILED[number].get_or_init(|| RuleSet::built_in(BASES[number]))
}

pub(crate) fn all() -> impl Iterator<Item = &'static RuleSet> + Clone {
    (0..BASES.len()).map(numbered)
}

pub(super) fn basis(name: &str) -> Result<&'static Basis, Fix> {
    spelling::position(name, names())
        .map(|known| BASES[known])
        .ok_or_else(|| spelling::suggestion(name, names()))
}

/// By its name or its title.
pub(crate) fn named(name: &str) -> Result<&'static RuleSet, Fix> {
    let known = spelling::position(name, names())
        .or_else(|| spelling::position(name, all().map(|rule_set| rule_set.title)));
    known.map(numbered).ok_or_else(|| spelling::suggestion(name, names()))
}

/// For listing rule sets: the five in their order, and then users' own.
pub(crate) fn rank(rule_set: &RuleSet) -> (usize, usize) {
    let basis = names().position(|name| rule_set.basis.is_some_and(|basis| basis.name == name));
    (usize::from(!rule_set.own_files.is_empty()), basis.unwrap_or(BASES.len()))
}
