//! The context in which rules are played, which gives them their dice and keeps their totals.
//!
//! The rules are written once. Whether they are sampled, explored or traced depends on the context
//! alone.

use super::{Ledger, MetricId};
use crate::dice::{Dice, PathEnumerator, SeededDice};

/// This says how a context wants its rolls made.
pub(crate) enum RollMode<'a> {
    DieByDie,
    /// One result is drawn from the roll's odds, where those are cheap to find.
    Drawn(&'a mut SeededDice),
    /// Every result of the roll's odds is taken in turn.
    Enumerated(&'a mut PathEnumerator),
}

impl RollMode<'_> {
    /// Says whether a trial is really being played, and not explored.
    #[inline(always)]
    pub(crate) fn is_by_chance(&self) -> bool {
        matches!(self, Self::DieByDie | Self::Drawn(_))
    }
}

/// A context throws the rules' dice, keeps their totals and takes down their trace.
pub(crate) trait Context: Dice {
    /// Gives the totals themselves. What is added through them does not show in a trace.
    fn totals(&mut self) -> &mut Ledger;

    /// Adds an amount in the metric's unit, and shows it in a trace.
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

/// This context takes every path through the rolls in turn, and keeps what the present one gains.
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
