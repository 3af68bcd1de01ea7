//! Retries, several successes and rest, written once around any procedure.

use super::lookahead::Lookahead;
use super::{Metric, Outcome, Plan, Procedure, Seat, Step, Stop, Try, Verdict};

/// Where a trial stands between two steps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stage<State> {
    pub(super) state: State,
    phase: Phase,
    /// Whether a caster who keeps trying has rested since their last try.
    has_rested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Preparing,
    Ready,
    Trying,
    /// The try has ended so, and the rules are asked whether the caster can go on, with a rest or without.
    Recovering {
        outcome: &'static Outcome,
        resting: bool,
    },
    BetweenTries {
        resting: bool,
    },
    /// A rest after a refusal has the wait between two tries behind it.
    Resting {
        has_waited: bool,
    },
    Waiting {
        after_a_rest: bool,
    },
}

/// How a try ended, or why none was begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct TryEnd {
    pub(super) outcome: &'static Outcome,
    pub(super) can_go_on: bool,
}

impl<State: Clone + Eq> Stage<State> {
    #[inline]
    pub(super) fn start(procedure: &mut impl Procedure<State = State>) -> Self {
        Self { state: procedure.start(), phase: Phase::Preparing, has_rested: false }
    }

    /// Keeps its own memory, which a derived `clone_from` would not.
    #[inline]
    pub(super) fn reset_to(&mut self, other: &Self) {
        self.state.clone_from(&other.state);
        (self.phase, self.has_rested) = (other.phase, other.has_rested);
    }

    /// Plays one step. After an ending, the stage is that before the next try.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        table: &mut impl Seat,
    ) -> Step<TryEnd> {
        let Self { state, phase, has_rested } = self;
        match *phase {
            Phase::Preparing => match procedure.prepare(state, table)? {
                None => {}
                Some(None) => *phase = Phase::Ready,
                Some(Some(outcome)) => {
                    let can_go_on =
                        outcome.is_a_refusal() && self.refill_for_preparing(plan, procedure);
                    return Ok(Some(TryEnd { outcome, can_go_on }));
                }
            },
            Phase::BetweenTries { resting: true } => *phase = Phase::Resting { has_waited: false },
            Phase::BetweenTries { resting: false } => {
                *phase = Phase::Waiting { after_a_rest: false };
                // The rules may wait only for a caster who can pay, or less long after a rest.
                if plan.is_persistent
                    && procedure.has_a_between_tries()
                    && Lookahead::new(plan, procedure).is_refused(state, false, true)
                {
                    self.remedy_a_refusal(plan, procedure, false);
                }
            }
            Phase::Resting { has_waited } => {
                if procedure.rest(state, plan.rest_minutes, table)?.is_some() {
                    *has_rested = plan.is_persistent && procedure.may_refuse();
                    *phase = if has_waited {
                        Phase::Ready
                    } else {
                        Phase::Waiting { after_a_rest: true }
                    };
                }
            }
            Phase::Waiting { after_a_rest } => {
                if procedure.between_tries(state, after_a_rest, table)?.is_some() {
                    *phase = Phase::Ready;
                }
            }
            Phase::Ready | Phase::Trying => match procedure.attempt(state, table)? {
                None => *phase = Phase::Trying,
                Some(Try::Refused(outcome)) => {
                    *phase = Phase::Ready;
                    let can_go_on =
                        plan.is_persistent && self.remedy_a_refusal(plan, procedure, true);
                    return Ok(Some(TryEnd { outcome, can_go_on }));
                }
                Some(Try::Made(outcome)) => {
                    *has_rested = false;
                    *phase = Phase::Recovering { outcome, resting: plan.rests };
                }
            },
            Phase::Recovering { .. } => {}
        }
        let Phase::Recovering { outcome, resting } = self.phase else { return Ok(None) };
        let Some(can_go_on) = procedure.can_go_on(&mut self.state, resting, table)? else {
            return Ok(None);
        };
        if !can_go_on && plan.is_persistent && !outcome.is_success() {
            if self.refill_for_going_on(plan, procedure, resting) {
                return Ok(None);
            } else if !resting && procedure.can_rest() {
                self.phase = Phase::Recovering { outcome, resting: true };
                return Ok(None);
            }
        }
        self.phase = Phase::BetweenTries { resting };
        if !plan.is_whole {
            table.add(Metric::TRIES, 1);
            table.add(Metric::SUCCESSES, u8::from(outcome.is_success()));
        }
        Ok(Some(TryEnd { outcome, can_go_on: can_go_on && plan.may_retry }))
    }

    /// The state with the purse at its first value, if the plan refills it.
    fn refilled(&self, plan: &Plan, procedure: &impl Procedure<State = State>) -> Option<State> {
        plan.refills.then(|| procedure.refilled(&self.state))
    }

    /// Refills the purse of a caster who is refused, or else has them rest. Gives whether either is left to do.
    #[cold]
    fn remedy_a_refusal(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        has_waited: bool,
    ) -> bool {
        let can_rest = procedure.can_rest() && !self.has_rested;
        if let Some(refilled) = self.refilled(plan, procedure) {
            let mut lookahead = Lookahead::new(plan, procedure);
            let mut is_refused = |rests| lookahead.is_refused(&refilled, rests, !has_waited);
            // A try that buys in several lots may take more than one purse.
            if !is_refused(false) || refilled != self.state && (!can_rest || is_refused(true)) {
                self.state = refilled;
                return true;
            }
        }
        if can_rest {
            self.phase = Phase::Resting { has_waited };
        }
        can_rest
    }

    /// Gives whether the caster, who could not pay for preparing, may get further now.
    #[cold]
    fn refill_for_preparing(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
    ) -> bool {
        let Some(refilled) = self.refilled(plan, procedure) else { return false };
        std::mem::replace(&mut self.state, refilled) != self.state
            || !Lookahead::new(plan, procedure).cannot_pay_to_prepare(&self.state)
    }

    /// Refills the purse if that alone keeps the caster from going on, and gives whether it did.
    #[cold]
    fn refill_for_going_on(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        resting: bool,
    ) -> bool {
        let Some(refilled) = self.refilled(plan, procedure) else { return false };
        let mut lookahead = Lookahead::new(plan, procedure);
        let is_broke = lookahead.cannot_go_on(&self.state, resting)
            && !lookahead.cannot_go_on(&refilled, resting);
        if is_broke {
            self.state = refilled;
        }
        is_broke
    }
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

impl<State: Clone + Eq> Trial<State> {
    #[inline(always)]
    pub(crate) fn new(state: State) -> Self {
        let stage = Stage { state, phase: Phase::Preparing, has_rested: false };
        Self { stage, tries: 0, successes: 0 }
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
            stage: Stage { state, phase: self.stage.phase, has_rested: self.stage.has_rested },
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
        if matches!(self.stage.phase, Phase::BetweenTries { .. }) {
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
