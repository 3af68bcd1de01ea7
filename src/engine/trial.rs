//! Retries, several successes and rest, written once around any procedure.

use super::{
    Amount, Dealing, Ledger, Metric, Outcome, Plan, Procedure, Rest, Seat, Step, Stop, Table, Try,
    Verdict,
};
use crate::dice::{Dice, Thrown};

/// Where a trial stands between two steps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage<State> {
    pub(super) state: State,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Preparing,
    Ready,
    Trying,
    /// The try has ended so, and the caster may or may not be fit for another.
    Recovering(&'static Outcome),
    BetweenTries,
    Resting,
    Waiting {
        has_rested: bool,
    },
}

/// How a try ended, or why none was begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct TryEnd {
    pub(super) outcome: &'static Outcome,
    pub(super) can_go_on: bool,
}

impl<State: Clone> Stage<State> {
    #[inline]
    pub(super) fn start(procedure: &mut impl Procedure<State = State>) -> Self {
        Self { state: procedure.start(), phase: Phase::Preparing }
    }

    /// Keeps its own memory, which a derived `clone_from` would not.
    #[inline]
    pub(super) fn reset_to(&mut self, other: &Self) {
        self.state.clone_from(&other.state);
        self.phase = other.phase;
    }

    /// Plays one step. After an ending, the stage is that before the next try.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        table: &mut impl Seat,
    ) -> Step<TryEnd> {
        let Self { state, phase } = self;
        let stop = |outcome| Ok(Some(TryEnd { outcome, can_go_on: false }));
        match *phase {
            Phase::Preparing => match procedure.prepare(state, table)? {
                None => {}
                Some(None) => *phase = Phase::Ready,
                Some(Some(outcome)) => return stop(outcome),
            },
            Phase::BetweenTries => {
                let rests = plan.rests()
                    || plan.rest == Rest::WhenNeeded && needs_rest(plan, procedure, state);
                *phase = if rests { Phase::Resting } else { Phase::Waiting { has_rested: false } };
            }
            Phase::Resting => {
                if procedure.rest(state, plan.rest_minutes, table)?.is_some() {
                    *phase = Phase::Waiting { has_rested: true };
                }
            }
            Phase::Waiting { has_rested } => {
                if procedure
                    .between_tries(state, has_rested.then_some(plan.rest_minutes), table)?
                    .is_some()
                {
                    *phase = Phase::Ready;
                }
            }
            Phase::Ready | Phase::Trying => match procedure.attempt(state, table)? {
                None => *phase = Phase::Trying,
                Some(Try::Refused(outcome)) => return stop(outcome),
                Some(Try::Made(outcome)) => *phase = Phase::Recovering(outcome),
            },
            Phase::Recovering(_) => {}
        }
        let Phase::Recovering(outcome) = *phase else { return Ok(None) };
        let Some(can_go_on) = procedure.can_go_on(state, plan.rest != Rest::Never, table)? else {
            return Ok(None);
        };
        *phase = Phase::BetweenTries;
        if !plan.is_whole {
            table.add(Metric::TRIES, 1);
            table.add(Metric::SUCCESSES, u8::from(outcome.is_success()));
        }
        Ok(Some(TryEnd { outcome, can_go_on }))
    }
}

/// Whether the caster is sure to be unable to try again now, and may be able to after a rest.
#[cold]
fn needs_rest<P: Procedure>(plan: &Plan, procedure: &mut P, state: &P::State) -> bool {
    let can_go_on = procedure.can_go_on(&mut state.clone(), false, &mut Rehearsal::new());
    let mut is_refused = |rest: Option<f64>| {
        let (state, table) = (&mut state.clone(), &mut Rehearsal::new());
        rest.is_none_or(|minutes| matches!(procedure.rest(state, minutes, table), Ok(Some(()))))
            && matches!(procedure.between_tries(state, rest, table), Ok(Some(())))
            && matches!(procedure.attempt(state, table), Ok(Some(Try::Refused(_))))
            && !table.has_rolled
    };
    !matches!(can_go_on, Ok(Some(true))) || is_refused(None) && !is_refused(Some(plan.rest_minutes))
}

/// One trial in play, with its count of tries and successes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Trial<State> {
    stage: Stage<State>,
    pub(crate) tries: u32,
    pub(crate) successes: u32,
}

/// What a step of a trial came to.
pub(crate) enum Turn {
    Playing,
    Over(Verdict),
}

impl<State: Clone> Trial<State> {
    #[inline(always)]
    pub(crate) fn new(state: State) -> Self {
        Self { stage: Stage { state, phase: Phase::Preparing }, tries: 0, successes: 0 }
    }

    pub(crate) fn state(&self) -> &State {
        &self.stage.state
    }

    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.stage.state
    }

    /// The same trial, with something else for its state.
    pub(crate) fn with<Other>(&self, state: Other) -> Trial<Other> {
        Trial {
            stage: Stage { state, phase: self.stage.phase },
            tries: self.tries,
            successes: self.successes,
        }
    }

    #[inline]
    pub(crate) fn reset_to(&mut self, other: &Self) {
        self.stage.reset_to(&other.stage);
        (self.tries, self.successes) = (other.tries, other.successes);
    }

    /// As a new trial, from the state that this one has come to.
    pub(crate) fn start_again(&mut self) {
        (self.stage.phase, self.tries, self.successes) = (Phase::Preparing, 0, 0);
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.stage.phase != Phase::Preparing
    }

    pub(crate) fn skip_preparing(&mut self) {
        self.stage.phase = Phase::Ready;
    }

    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        table: &mut impl Seat,
    ) -> Result<Turn, Stop> {
        if self.stage.phase == Phase::Ready && !plan.is_whole {
            table.head(|| format!("Try {}", self.tries + 1));
        }
        let Some(TryEnd { outcome, can_go_on }) = self.stage.advance(plan, procedure, table)?
        else {
            return Ok(Turn::Playing);
        };
        if self.stage.phase == Phase::BetweenTries {
            self.tries += 1;
            self.successes += u32::from(outcome.is_success());
            if plan.tries > 1 {
                table.tell(|_| format!("=> {}", outcome.name()));
            }
        }
        let is_over = plan.is_over(can_go_on, self.tries, self.successes);
        Ok(if is_over { Turn::Over(plan.verdict(outcome, self.successes)) } else { Turn::Playing })
    }
}

/// A table at which nothing counts, to see what would happen.
struct Rehearsal {
    dice: Thrown,
    has_rolled: bool,
    totals: Ledger,
}

impl Rehearsal {
    fn new() -> Self {
        Self { dice: Thrown::seeded(0, 0), has_rolled: false, totals: Ledger::default() }
    }
}

impl crate::dice::Sealed for Rehearsal {}

impl Dice for Rehearsal {
    fn die(&mut self, sides: u32) -> i32 {
        self.has_rolled = true;
        self.dice.die(sides)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.has_rolled |= 0.0 < chance && chance < 1.0;
        self.dice.chance(chance)
    }
}

impl Table for Rehearsal {
    fn add(&mut self, _: Metric, _: impl Amount) {}
}

impl Seat for Rehearsal {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    fn dealing(&mut self) -> Dealing<'_> {
        Dealing::Withheld
    }
}
