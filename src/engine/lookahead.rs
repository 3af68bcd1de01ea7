//! Finding what is sure to happen next to a caster who keeps trying, however the dice fall.
//!
//! This tells a caster who lacks money from one who needs a rest. It plays a copy of the state, so
//! nothing that happens here counts.

use super::context::EnumeratingContext;
use super::{Plan, Procedure, StepResult};

/// Anything that takes more steps than this to find out counts as not sure.
const MOST_STEPS: u32 = 2_000;

/// This is the part of a trial that follows a rest, or the refilling of the purse.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ResumeAt {
    Preparing,
    /// The wait between two tries comes next, and then the try.
    Waiting,
    Trying,
}

pub(super) struct Lookahead<'a, P> {
    plan: &'a Plan,
    procedure: &'a mut P,
    context: EnumeratingContext,
    steps_left: u32,
}

impl<'a, P: Procedure> Lookahead<'a, P> {
    pub(super) fn new(plan: &'a Plan, procedure: &'a mut P) -> Self {
        Self { plan, procedure, context: EnumeratingContext::default(), steps_left: 0 }
    }

    /// Says whether what comes next is sure to end in a refusal, after a rest if `rests`.
    pub(super) fn is_refused(&mut self, state: &P::State, rests: bool, next: ResumeAt) -> bool {
        let minutes = self.plan.rest_minutes;
        self.always(state, |this, state| {
            if rests {
                this.finish(|procedure, context| procedure.rest(state, minutes, context))?;
            }
            if next == ResumeAt::Preparing {
                let ending = this.finish(|procedure, context| procedure.prepare(state, context))?;
                return Some(ending?.is_unaffordable());
            } else if next == ResumeAt::Waiting {
                this.finish(|procedure, context| procedure.between_tries(state, rests, context))?;
            }
            let tried = this.finish(|procedure, context| procedure.attempt(state, context))?;
            Some(tried.is_unaffordable())
        })
    }

    /// Says whether the rules are sure to give this answer.
    pub(super) fn can_go_on_is(&mut self, state: &P::State, resting: bool, answer: bool) -> bool {
        self.always(state, |this, state| {
            Some(
                this.finish(|procedure, context| procedure.can_go_on(state, resting, context))?
                    == answer,
            )
        })
    }

    /// Plays a copy of the state in every way that the dice can fall, until something does not
    /// hold.
    fn always(
        &mut self,
        state: &P::State,
        holds: impl Fn(&mut Self, &mut P::State) -> Option<bool>,
    ) -> bool {
        self.context.paths.start();
        self.steps_left = MOST_STEPS;
        while holds(self, &mut state.clone()) == Some(true) {
            if !self.context.paths.next_path() {
                return true;
            }
        }
        false
    }

    /// Plays one part to its end. A fault is left for real play to meet.
    fn finish<T>(
        &mut self,
        mut part: impl FnMut(&mut P, &mut EnumeratingContext) -> StepResult<T>,
    ) -> Option<T> {
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            if let Some(result) = part(self.procedure, &mut self.context).ok()? {
                return Some(result);
            }
        }
    }
}
