//! The direct path: the rules played die by die, for rituals too large for a table.

use super::Tally;
use super::pace::Pace;
use super::tally::Recent;
use crate::dice::{Dice, Thrown};
use crate::engine::plan::{Trial, Turn};
use crate::engine::{Amount, Ledger, Metric, Plan, System, Table, Verdict};
use std::ops::ControlFlow;

struct Direct {
    dice: Thrown,
    totals: Ledger,
}

impl crate::dice::Sealed for Direct {}

impl Dice for Direct {
    #[inline(always)]
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    #[inline(always)]
    fn handful(&mut self, dice: u32, sides: u32, each: impl FnMut(i32)) {
        self.dice.handful(dice, sides, each);
    }

    #[inline(always)]
    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Table for Direct {
    #[inline(always)]
    fn add(&mut self, metric: Metric, amount: impl Amount) {
        self.totals.add(metric, amount);
    }
}

/// A finished trial.
pub(in crate::engine) struct Played {
    pub(super) verdict: Verdict,
    pub(super) totals: Ledger,
    pub(super) steps: u64,
}

/// `None` if the trial takes more than `most_steps`.
#[inline(always)]
fn trial<S: System>(
    system: &S,
    plan: &Plan,
    table: &mut Direct,
    most_steps: u64,
) -> Option<Played> {
    let mut trial = Trial::new(system);
    table.totals = Ledger::default();
    for steps in 1..most_steps {
        if let Turn::Over(verdict, _) = trial.step(plan, system, table) {
            return Some(Played { verdict, totals: table.totals, steps });
        }
    }
    None
}

pub(in crate::engine) fn play<S: System>(
    system: &S,
    plan: &Plan,
    dice: Thrown,
    trials: u32,
    tally: &mut Tally,
    pace: &mut Pace,
) -> ControlFlow<()> {
    let (mut table, mut recent) = (Direct { dice, totals: Ledger::default() }, Recent::new());
    for played in (0..trials).filter_map(|_| trial(system, plan, &mut table, u64::MAX)) {
        recent.add(played.verdict, played.totals, tally);
        tally.steps += played.steps;
        pace.played(1, played.steps)?;
    }
    recent.empty_into(tally);
    ControlFlow::Continue(())
}

/// Trial after trial, each of up to `most_steps`.
pub(in crate::engine) fn trials<S: System>(
    system: &S,
    plan: Plan,
    dice: Thrown,
    most_steps: u64,
) -> impl FnMut() -> Option<Played> {
    let mut table = Direct { dice, totals: Ledger::default() };
    move || trial(system, &plan, &mut table, most_steps)
}
