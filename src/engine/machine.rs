//! A system with its plan, behind one type, so that the rest of the crate is not generic.

use super::narrator::{Narrator, Trace};
use super::sampler::pace::Pace;
use super::sampler::{Tally, direct};
use super::{Outcome, Plan, Sheet, States, System, WorkLimit};
use crate::dice::Thrown;
use std::ops::ControlFlow;
use std::sync::Arc;

/// A ritual that is ready to play: any [`System`], under a [`Plan`].
#[derive(Clone)]
pub struct Ritual {
    pub(super) machine: Arc<dyn Machine>,
    pub(crate) plan: Plan,
    pub(crate) sheet: Sheet,
}

impl Ritual {
    /// Puts a plan around a system.
    pub fn new(system: impl System, plan: Plan) -> Self {
        let mut sheet = system.sheet();
        if plan.successes > 1 {
            sheet.outcomes.push(Outcome::FELL_SHORT);
        }
        Self { machine: Arc::new(system), plan, sheet }
    }

    /// Its metrics, outcomes and facts.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// The same ritual, for a caster who keeps trying until the first success.
    pub(crate) fn persistent(&self) -> Self {
        Self { plan: self.plan.persistent(self.sheet.may_retry), ..self.clone() }
    }

    /// Every state that a trial can reach, unless there are too many for the budget.
    pub(crate) fn states(&self, limit: WorkLimit) -> Option<States> {
        self.machine.states(&self.plan, limit)
    }
}

impl std::fmt::Debug for Ritual {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ritual").field("plan", &self.plan).field("sheet", &self.sheet).finish()
    }
}

type Trials<'a> = Box<dyn FnMut() -> Option<direct::Played> + 'a>;

pub(super) trait Machine: Send + Sync {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Option<States>;
    fn play(
        &self,
        plan: &Plan,
        dice: Thrown,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> ControlFlow<()>;
    fn trials(&self, plan: Plan, dice: Thrown, most_steps: u64) -> Trials<'_>;
    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace;
}

impl<S: System> Machine for S {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Option<States> {
        States::list(self, plan, limit)
    }

    fn play(
        &self,
        plan: &Plan,
        dice: Thrown,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> ControlFlow<()> {
        direct::play(self, plan, dice, trials, tally, pace)
    }

    fn trials(&self, plan: Plan, dice: Thrown, most_steps: u64) -> Trials<'_> {
        Box::new(direct::trials(self, plan, dice, most_steps))
    }

    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace {
        narrator.play(self, plan)
    }
}
