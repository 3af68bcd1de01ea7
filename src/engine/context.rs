//! The context in which rules are played, which gives them their dice and keeps their totals.
//!
//! The rules are written once. Whether they are sampled, explored or traced depends on the context alone.

use super::{Ledger, MetricId};
use crate::dice::{Dice, PathEnumerator, SeededDice};

/// How a context gives out its rolls.
pub(crate) enum RollMode<'a> {
    DieByDie,
    /// One result, drawn from the roll's odds where those are cheap to find.
    Drawn(&'a mut SeededDice),
    /// Every result in turn, from the roll's odds.
    Enumerated(&'a mut PathEnumerator),
}

impl RollMode<'_> {
    /// Whether a trial is really being played, and not worked out.
    #[inline(always)]
    pub(crate) fn is_by_chance(&self) -> bool {
        matches!(self, Self::DieByDie | Self::Drawn(_))
    }
}

/// What rules are played in: it throws their dice, keeps their totals and hears their trace.
pub(crate) trait Context: Dice {
    /// Unless somebody is listening, rules may add to these themselves.
    fn totals(&mut self) -> &mut Ledger;

    /// Adds an amount in the metric's unit.
    #[inline(always)]
    fn add(&mut self, metric: MetricId, amount: f64) {
        self.totals().add(metric, amount);
    }

    fn roll_mode(&mut self) -> RollMode<'_> {
        RollMode::DieByDie
    }

    fn is_listening(&self) -> bool {
        false
    }

    /// Adds a line to a trace. `line` is not called unless somebody is listening.
    #[inline(always)]
    fn tell(&mut self, _line: impl FnOnce() -> String) {}

    /// Adds a line that is not indented.
    #[inline(always)]
    fn head(&mut self, _: impl FnOnce() -> String) {}
}

#[derive(Default)]
pub(super) struct EnumeratingContext {
    pub(super) paths: PathEnumerator,
    pub(super) gain: Ledger,
}

impl Dice for EnumeratingContext {
    #[inline]
    fn die(&mut self, sides: u32) -> i32 {
        self.paths.die(sides)
    }

    #[inline]
    fn chance(&mut self, chance: f64) -> bool {
        self.paths.chance(chance)
    }
}

impl Context for EnumeratingContext {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.gain
    }

    fn roll_mode(&mut self) -> RollMode<'_> {
        RollMode::Enumerated(&mut self.paths)
    }
}
