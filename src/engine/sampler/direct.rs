//! The direct path: the rules played line by line, where a table would be too large or too dear.

use super::pace::Pace;
use super::tally::Recent;
use super::{Path, Tally};
use crate::dice::{Dice, Thrown};
use crate::engine::trial::{Trial, Turn};
use crate::engine::{Amount, Dealing, Ledger, Metric, Plan, Procedure, Seat, Stop, Table, Verdict};
use crate::error::Error;

/// How a rule file's rolls are made.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Rolling {
    /// One draw for a roll, or for a function that only rolls, as on the other paths.
    Whole,
    /// With no odds worked out at all, which makes it a check on them.
    DieByDie,
}

impl Rolling {
    pub(super) fn on(asked: Path) -> Self {
        if asked == Path::Direct { Self::DieByDie } else { Self::Whole }
    }
}

struct Direct {
    dice: Thrown,
    rolling: Rolling,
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

impl Seat for Direct {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    #[inline(always)]
    fn dealing(&mut self) -> Dealing<'_> {
        match self.rolling {
            Rolling::Whole => Dealing::Drawn(&mut self.dice),
            Rolling::DieByDie => Dealing::Thrown,
        }
    }
}

/// A finished trial.
pub(in crate::engine) struct Played {
    pub(super) verdict: Verdict,
    pub(super) totals: Ledger,
    pub(super) steps: u64,
}

/// Runs out of work if the trial takes more than `most_steps`.
#[inline(always)]
fn trial(
    procedure: &mut impl Procedure,
    plan: &Plan,
    table: &mut Direct,
    most_steps: u64,
) -> Result<Played, Stop> {
    let (mut trial, mut steps) = (Trial::new(procedure.start()), 0);
    table.totals = Ledger::default();
    while steps < most_steps {
        let turn = trial.step(plan, procedure, table)?;
        steps += 1 + procedure.effort();
        if let Turn::Over(verdict) = turn {
            return Ok(Played { verdict, totals: table.totals, steps });
        }
    }
    Err(Stop::OutOfWork)
}

pub(in crate::engine) fn play(
    mut procedure: impl Procedure,
    plan: &Plan,
    dice: Thrown,
    rolling: Rolling,
    trials: u32,
    tally: &mut Tally,
    pace: &mut Pace,
) -> Result<(), Error> {
    let (mut table, mut recent) =
        (Direct { dice, rolling, totals: Ledger::default() }, Recent::new());
    for _ in 0..trials {
        let played = trial(&mut procedure, plan, &mut table, u64::MAX)?;
        recent.add(played.verdict, played.totals, tally);
        tally.steps += played.steps;
        pace.played(1, played.steps)?;
    }
    recent.empty_into(tally);
    Ok(())
}

/// Trial after trial, each of up to `most_steps`.
pub(in crate::engine) fn trials(
    mut procedure: impl Procedure,
    plan: Plan,
    dice: Thrown,
    rolling: Rolling,
    most_steps: u64,
) -> impl FnMut() -> Option<Played> {
    let mut table = Direct { dice, rolling, totals: Ledger::default() };
    move || trial(&mut procedure, &plan, &mut table, most_steps).ok()
}
