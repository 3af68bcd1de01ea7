//! The sampler's direct path, which plays the rules one trial at a time and needs no state graph.
//!
//! It serves where the graph would be too large, or would cost more than the sample saves.

use super::ending_cache::EndingCache;
use super::progress::ProgressMeter;
use super::{
    Checkpoint, Context, Ledger, OutcomeId, Plan, PlayPurpose, Procedure, Ritual, RollMode, Stop,
    Tally, Trial,
};
use crate::dice::{Dice, SeededDice};
use crate::error::Error;

/// This says how the direct path makes its rolls.
#[derive(Clone, Copy)]
pub(super) enum DirectRolls {
    /// A roll, or a function that only rolls, takes one draw, as on the other paths.
    FromOdds,
    /// Every die is thrown and no odds are worked out, which makes this a check on them.
    DieByDie,
}

impl DirectRolls {
    pub(super) fn purpose(self) -> PlayPurpose {
        match self {
            Self::FromOdds => PlayPurpose::Solving,
            Self::DieByDie => PlayPurpose::Throwing,
        }
    }
}

struct DirectContext {
    dice: SeededDice,
    rolls: DirectRolls,
    totals: Ledger,
}

impl Dice for DirectContext {
    #[inline(always)]
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    #[inline(always)]
    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Context for DirectContext {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    #[inline(always)]
    fn roll_mode(&mut self) -> RollMode<'_> {
        match self.rolls {
            DirectRolls::FromOdds => RollMode::Drawn(&mut self.dice),
            DirectRolls::DieByDie => RollMode::DieByDie,
        }
    }
}

pub(super) struct FinishedTrial {
    pub(super) outcome: OutcomeId,
    pub(super) totals: Ledger,
    pub(super) steps: u64,
}

/// Plays a trial in the memory of the last one, and gives its outcome and its steps. Its totals are
/// added to the context's. It runs out of work if it takes more than `most_steps`.
#[inline(always)]
fn play_one<P: Procedure>(
    trial: &mut Trial<P::State>,
    procedure: &mut P,
    plan: &Plan,
    context: &mut DirectContext,
    most_steps: u64,
) -> Result<(OutcomeId, u64), Stop> {
    let mut steps = 0;
    trial.start_afresh(plan, procedure);
    while steps < most_steps {
        let ending = trial.step(plan, procedure, context)?;
        steps += 1 + procedure.effort();
        if let Some(outcome) = ending {
            return Ok((outcome, steps));
        }
    }
    Err(Stop::OutOfWork)
}

/// Plays one block of trials into a tally.
pub(super) fn play(
    mut procedure: impl Procedure,
    Ritual { played_plan: plan, sheet, .. }: &Ritual,
    dice: SeededDice,
    rolls: DirectRolls,
    trials: u32,
    tally: &mut Tally,
    meter: &mut ProgressMeter,
) -> Result<(), Error> {
    let (mut context, mut cache) =
        (DirectContext { dice, rolls, totals: Ledger::default() }, EndingCache::new(sheet));
    let mut trial = Trial::new(procedure.start());
    for _ in 0..trials {
        let (outcome, steps) = play_one(&mut trial, &mut procedure, plan, &mut context, u64::MAX)?;
        cache.take(outcome, &mut context.totals, tally);
        tally.steps += steps;
        meter.played(1, steps)?;
    }
    cache.empty_into(tally);
    Ok(())
}

/// Gives a function that plays one more trial at each call. That gives `None` for a trial that
/// meets a fault or takes more than `most_steps`.
pub(super) fn trials(
    mut procedure: impl Procedure,
    plan: Plan,
    dice: SeededDice,
    rolls: DirectRolls,
    most_steps: u64,
) -> impl FnMut() -> Option<FinishedTrial> {
    let mut context = DirectContext { dice, rolls, totals: Ledger::default() };
    let mut trial = Trial::new(procedure.start());
    move || {
        context.totals = Ledger::default();
        let (outcome, steps) =
            play_one(&mut trial, &mut procedure, &plan, &mut context, most_steps).ok()?;
        Some(FinishedTrial { outcome, totals: context.totals, steps })
    }
}

/// This is called at each checkpoint, with what the totals have gained since the one before.
pub(crate) type CheckpointVisitor<'a> = &'a mut dyn FnMut(&Checkpoint, &Ledger);

/// Plays trials die by die until either limit is met, and gives how many it played.
pub(super) fn visit_checkpoints(
    mut procedure: impl Procedure,
    plan: &Plan,
    dice: SeededDice,
    most_trials: u64,
    most_steps: u64,
    visit: CheckpointVisitor,
) -> Result<u64, Stop> {
    let mut context =
        DirectContext { dice, rolls: DirectRolls::DieByDie, totals: Ledger::default() };
    let (mut trials, mut steps) = (0, 0);
    while trials < most_trials && steps < most_steps {
        let mut trial = Trial::new(procedure.start());
        context.totals = Ledger::default();
        while trial.step(plan, &mut procedure, &mut context)?.is_none() {
            steps += 1 + procedure.effort();
            if let Some(checkpoint) = procedure.checkpoint(trial.state()) {
                visit(&checkpoint, &std::mem::take(&mut context.totals));
            }
        }
        trials += 1;
    }
    Ok(trials)
}
