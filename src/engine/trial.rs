//! The state machine that plays a trial: preparation, tries, and the rests and waits between them.
//!
//! It is written once around any procedure, so the explorer, the sampler and the tracer agree on
//! it.

use super::lookahead::{Lookahead, ResumeAt};
use super::{Context, MetricId, OutcomeId, Plan, Procedure, Sheet, StepResult};

/// This says where a trial stands between two steps, apart from its counts. The explorer's states
/// are these, so all tries can share them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TryState<State> {
    pub(super) state: State,
    phase: TrialPhase,
    /// Whether a caster who keeps trying has rested since their last try.
    has_rested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TrialPhase {
    Preparing,
    Ready,
    Trying,
    /// A try has ended, and the rules are asked whether the caster can go on, with a rest or
    /// without.
    Recovering {
        outcome: OutcomeId,
        resting: bool,
    },
    BetweenTries {
        resting: bool,
    },
    Resting(ResumeAt),
    Waiting {
        after_a_rest: bool,
    },
}

/// This says how a try ended, or why none was begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct TryEnd {
    pub(super) outcome: OutcomeId,
    pub(super) can_go_on: bool,
}

impl<State: Clone + Eq> TryState<State> {
    #[inline]
    pub(super) fn start(procedure: &mut impl Procedure<State = State>) -> Self {
        Self { state: procedure.start(), phase: TrialPhase::Preparing, has_rested: false }
    }

    /// Copies another state into its own memory, which a derived `clone_from` would not.
    #[inline]
    pub(super) fn reset_to(&mut self, other: &Self) {
        self.state.clone_from(&other.state);
        (self.phase, self.has_rested) = (other.phase, other.has_rested);
    }

    /// Plays one step. After an ending, the state is that before the next try.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        context: &mut impl Context,
    ) -> StepResult<TryEnd> {
        let Self { state, phase, has_rested } = self;
        match *phase {
            TrialPhase::Preparing => match procedure.prepare(state, context)? {
                None => {}
                Some(None) => {
                    (*phase, *has_rested) = (TrialPhase::Ready, false);
                    if plan.refills {
                        self.forestall_a_refusal(plan, procedure, ResumeAt::Trying);
                    }
                }
                Some(Some(outcome)) => {
                    let can_go_on = plan.is_persistent
                        && outcome.is_unaffordable()
                        && self.remedy_a_refusal(plan, procedure, ResumeAt::Preparing);
                    return Ok(Some(TryEnd { outcome, can_go_on }));
                }
            },
            TrialPhase::BetweenTries { resting: true } => {
                *phase = TrialPhase::Resting(ResumeAt::Waiting)
            }
            TrialPhase::BetweenTries { resting: false } => {
                let waits = plan.refills || procedure.has_a_between_tries();
                *phase = if waits {
                    TrialPhase::Waiting { after_a_rest: false }
                } else {
                    TrialPhase::Ready
                };
                if plan.refills || plan.is_persistent && waits {
                    self.forestall_a_refusal(plan, procedure, ResumeAt::Waiting);
                }
            }
            TrialPhase::Resting(next) => {
                if procedure.rest(state, plan.rest_minutes, context)?.is_some() {
                    *has_rested = plan.is_persistent && procedure.may_refuse();
                    *phase = match next {
                        ResumeAt::Preparing => TrialPhase::Preparing,
                        ResumeAt::Waiting => TrialPhase::Waiting { after_a_rest: true },
                        ResumeAt::Trying => TrialPhase::Ready,
                    };
                    if plan.refills && next == ResumeAt::Waiting {
                        self.forestall_a_refusal(plan, procedure, next);
                    }
                }
            }
            TrialPhase::Waiting { after_a_rest } => {
                if procedure.between_tries(state, after_a_rest, context)?.is_some() {
                    *phase = TrialPhase::Ready;
                }
            }
            TrialPhase::Ready | TrialPhase::Trying => match procedure.attempt(state, context)? {
                None => *phase = TrialPhase::Trying,
                Some(outcome) if outcome.is_unaffordable() => {
                    *phase = TrialPhase::Ready;
                    let can_go_on = plan.is_persistent
                        && self.remedy_a_refusal(plan, procedure, ResumeAt::Trying);
                    return Ok(Some(TryEnd { outcome, can_go_on }));
                }
                Some(outcome) => {
                    *has_rested = false;
                    *phase = TrialPhase::Recovering { outcome, resting: plan.rests };
                }
            },
            TrialPhase::Recovering { .. } => {}
        }
        let TrialPhase::Recovering { outcome, resting } = self.phase else { return Ok(None) };
        let Some(can_go_on) = procedure.can_go_on(&mut self.state, resting, context)? else {
            return Ok(None);
        };
        if !can_go_on && plan.is_persistent && !outcome.is_success() {
            if self.refill_for_going_on(plan, procedure, resting) {
                return Ok(None);
            } else if !resting && procedure.can_rest() {
                self.phase = TrialPhase::Recovering { outcome, resting: true };
                return Ok(None);
            }
        }
        self.phase = TrialPhase::BetweenTries { resting };
        if !plan.is_whole {
            context.totals().add_count(MetricId::TRIES, 1);
            context.totals().add_count(MetricId::SUCCESSES, outcome.is_success().into());
        }
        Ok(Some(TryEnd { outcome, can_go_on: can_go_on && plan.may_retry }))
    }

    /// Gives the state with the purse at its first value, if the plan refills it.
    fn refilled(
        &self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
    ) -> Option<State> {
        plan.refills.then(|| procedure.refilled(&self.state))
    }

    /// Remedies a refusal before it happens, if it is certain. The order matters: rules may charge
    /// for part of a try before they refuse it, and a wait may depend on the purse or on a rest.
    #[inline(never)]
    fn forestall_a_refusal(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        next: ResumeAt,
    ) {
        if Lookahead::new(plan, procedure).is_refused(&self.state, false, next) {
            self.remedy_a_refusal(plan, procedure, next);
        }
    }

    /// Refills the purse of a caster who is refused, or else has them rest. Gives false if neither
    /// can be done.
    #[cold]
    fn remedy_a_refusal(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        next: ResumeAt,
    ) -> bool {
        let can_rest = procedure.can_rest() && !self.has_rested;
        if let Some(refilled) = self.refilled(plan, procedure) {
            let mut lookahead = Lookahead::new(plan, procedure);
            let mut is_refused = |rests| lookahead.is_refused(&refilled, rests, next);
            // What is bought in several lots may take more than one purse.
            if !is_refused(false) || refilled != self.state && (!can_rest || is_refused(true)) {
                self.state = refilled;
                return true;
            }
        }
        if can_rest {
            self.phase = TrialPhase::Resting(next);
        }
        can_rest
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
        let mut is_sure =
            |state: &State, answer: bool| lookahead.can_go_on_is(state, resting, answer);
        let is_broke = refilled != self.state
            && (is_sure(&refilled, true)
                || is_sure(&self.state, false) && !is_sure(&refilled, false));
        if is_broke {
            self.state = refilled;
        }
        is_broke
    }
}

/// This is one trial in play, with its count of tries and successes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Trial<State> {
    try_state: TryState<State>,
    pub(crate) tries: u32,
    pub(crate) successes: u32,
}

impl<State: Clone + Eq> Trial<State> {
    #[inline(always)]
    pub(crate) fn new(state: State) -> Self {
        let try_state = TryState { state, phase: TrialPhase::Preparing, has_rested: false };
        Self { try_state, tries: 0, successes: 0 }
    }

    pub(crate) fn state(&self) -> &State {
        &self.try_state.state
    }

    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.try_state.state
    }

    #[inline]
    pub(crate) fn reset_to(&mut self, other: &Self) {
        self.try_state.reset_to(&other.try_state);
        (self.tries, self.successes) = (other.tries, other.successes);
    }

    /// Begins a new trial from the state that this one has come to.
    pub(crate) fn start_again(&mut self) {
        (self.try_state.phase, self.tries, self.successes) = (TrialPhase::Preparing, 0, 0);
    }

    /// Begins a new trial by chance, from the procedure's first state. Only the plan may then look
    /// at the state.
    #[inline(always)]
    pub(crate) fn start_afresh(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
    ) {
        procedure.start_again(&mut self.try_state.state, !plan.is_persistent);
        self.try_state.has_rested = false;
        self.start_again();
        if !procedure.has_a_prepare() && !plan.refills {
            self.skip_preparing();
        }
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.try_state.phase != TrialPhase::Preparing
    }

    pub(crate) fn skip_preparing(&mut self) {
        self.try_state.phase = TrialPhase::Ready;
    }

    /// Plays one step, and gives the trial's outcome if that ends it.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        plan: &Plan,
        procedure: &mut impl Procedure<State = State>,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        Ok(self.try_state.advance(plan, procedure, context)?.and_then(|end| self.count(plan, end)))
    }

    /// Does the same, and tells a trace where each try begins and how it ends.
    #[inline(always)]
    pub(crate) fn traced_step(
        &mut self,
        plan: &Plan,
        sheet: &Sheet,
        procedure: &mut impl Procedure<State = State>,
        context: &mut impl Context,
    ) -> StepResult<OutcomeId> {
        if self.try_state.phase == TrialPhase::Ready && !plan.is_whole {
            context.head(|| format!("Try {}", self.tries + 1));
        }
        let Some(end) = self.try_state.advance(plan, procedure, context)? else { return Ok(None) };
        if self.has_just_tried() && plan.tries > 1 {
            context.tell(|| format!("=> {}", sheet.outcome(end.outcome).name()));
        }
        Ok(self.count(plan, end))
    }

    #[inline(always)]
    fn has_just_tried(&self) -> bool {
        matches!(self.try_state.phase, TrialPhase::BetweenTries { .. })
    }

    /// Counts a try, unless it was never begun, and gives the trial's outcome if the plan is over.
    #[inline(always)]
    fn count(&mut self, plan: &Plan, TryEnd { outcome, can_go_on }: TryEnd) -> Option<OutcomeId> {
        if self.has_just_tried() {
            self.tries += 1;
            self.successes += u32::from(outcome.is_success());
        }
        plan.is_over(can_go_on, self.tries, self.successes)
            .then(|| plan.final_outcome(outcome, self.successes))
    }
}
