//! What Rust works out for a built-in system: all that comes before its procedure.

use super::{Assumption, Decision, ExchangeRate, RuleSet, Settings, Tables};
use crate::engine::{Plan, Sheet, Term};
use crate::keys::Problems;
use crate::language::Script;
use serde_json::Value;

/// A rule file takes one with `system(…, keys=NAME)`.
#[derive(Debug)]
pub(crate) struct Basis {
    pub(crate) name: &'static str,
    /// The built-in rule file.
    pub(crate) procedure: &'static str,
    pub(super) tables: fn() -> Tables,
    /// What we assume that no key under `[rules]` changes.
    pub(super) assumptions: &'static [Assumption],
    pub(super) casting: AnyCasting,
    /// What a player may decide, for `best`.
    pub(super) decisions: fn(&Settings) -> Vec<Decision>,
    pub(super) exchange_rate: Option<ExchangeRate>,
}

/// A name under `fact`, and how it is found.
pub(super) type Fact<C> = (&'static str, fn(&C) -> Value);

/// What follows from a scenario's keys before any roll.
pub(super) trait Casting: Sized + 'static {
    const FACTS: &[Fact<Self>];

    /// It may be played only if there is no problem.
    fn new(settings: &Settings, plan: Plan, problems: &mut Problems) -> Self;

    /// What is true of the ritual, whatever its procedure.
    fn describe(&self, sheet: &mut Sheet);

    /// Its DC, price and time, or what stands for them.
    fn terms(&self) -> Vec<Term>;

    /// What is true of it only under the built-in procedure.
    fn describe_play(&self, _: &mut Sheet) {}
}

/// Of a system that is all in its rule file.
impl Casting for () {
    const FACTS: &[Fact<Self>] = &[];

    fn new(_: &Settings, _: Plan, _: &mut Problems) {}

    fn describe(&self, _: &mut Sheet) {}

    fn terms(&self) -> Vec<Term> {
        Vec::new()
    }
}

type Build = fn(&'static RuleSet, &Settings, Plan, &mut Problems) -> Option<(Script, Sheet)>;

#[derive(Debug)]
pub(super) struct AnyCasting {
    pub(super) facts: fn() -> Vec<&'static str>,
    pub(super) build: Build,
}

impl AnyCasting {
    pub(super) const fn of<C: Casting>() -> Self {
        Self { facts: || C::FACTS.iter().map(|fact| fact.0).collect(), build: build::<C> }
    }
}

fn build<C: Casting>(
    rule_set: &'static RuleSet,
    settings: &Settings,
    plan: Plan,
    problems: &mut Problems,
) -> Option<(Script, Sheet)> {
    let casting = C::new(settings, plan, problems);
    let fact = |number: usize| C::FACTS[number].1(&casting);
    let (script, mut sheet) =
        rule_set.rulebook.script(rule_set.name, &settings.full, fact, problems)?;
    casting.describe(&mut sheet);
    sheet.terms = casting.terms();
    script.show_facts(&mut sheet);
    if rule_set.own_files.is_empty() {
        casting.describe_play(&mut sheet);
    } else {
        sheet.foe_is_open_ended = true;
    }
    Some((script, sheet))
}
