//! A system with its plan, behind one type, so that the rest of the crate is not generic.

use super::narrator::{Narrator, Trace};
use super::sampler::{Tally, direct};
use super::{Outcome, Plan, Sheet, States, System, WorkLimit};
use crate::dice::Thrown;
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

pub(super) trait Machine: Send + Sync {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Option<States>;
    fn play(&self, plan: &Plan, dice: Thrown, trials: u32, tally: &mut Tally);
    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace;
}

impl<S: System> Machine for S {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Option<States> {
        States::list(self, plan, limit)
    }

    fn play(&self, plan: &Plan, dice: Thrown, trials: u32, tally: &mut Tally) {
        direct::play(self, plan, dice, trials, tally);
    }

    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace {
        narrator.play(self, plan)
    }
}
