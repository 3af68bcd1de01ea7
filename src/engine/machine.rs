//! A system with its plan, behind one type, so that the rest of the crate is not generic.

use super::narrator::{Narrator, Trace};
use super::procedure::Seated;
use super::sampler::pace::Pace;
use super::sampler::{Tally, direct};
use super::{Outcome, Plan, Procedure, Sheet, States, Stop, System, WorkLimit, listing};
use crate::dice::Thrown;
use crate::error::Error;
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
        Self::of(system.sheet(), system, plan)
    }

    pub(crate) fn of(mut sheet: Sheet, rules: impl Playable, plan: Plan) -> Self {
        if plan.successes > 1 {
            sheet.outcomes.push(Outcome::FELL_SHORT);
        }
        Self { machine: Arc::new(rules), plan, sheet }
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
    pub(crate) fn states(&self, limit: WorkLimit) -> Result<Option<States>, Error> {
        match self.machine.states(&self.plan, limit) {
            Ok(states) => Ok(Some(states)),
            Err(Stop::OutOfWork) => Ok(None),
            Err(Stop::Fault(error)) => Err(error),
        }
    }
}

impl std::fmt::Debug for Ritual {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ritual").field("plan", &self.plan).field("sheet", &self.sheet).finish()
    }
}

/// Rules that any number of threads can play at once.
pub(crate) trait Playable: Send + Sync + 'static {
    fn procedure(&self) -> impl Procedure;
}

impl<S: System> Playable for S {
    fn procedure(&self) -> impl Procedure {
        Seated(self)
    }
}

type Trials<'a> = Box<dyn FnMut() -> Option<direct::Played> + 'a>;

pub(super) trait Machine: Send + Sync {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Result<States, Stop>;
    fn play(
        &self,
        plan: &Plan,
        dice: Thrown,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error>;
    fn trials(&self, plan: Plan, dice: Thrown, most_steps: u64) -> Trials<'_>;
    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace;
}

impl<P: Playable> Machine for P {
    fn states(&self, plan: &Plan, limit: WorkLimit) -> Result<States, Stop> {
        listing::list(&mut self.procedure(), plan, limit)
    }

    fn play(
        &self,
        plan: &Plan,
        dice: Thrown,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        direct::play(self.procedure(), plan, dice, trials, tally, pace)
    }

    fn trials(&self, plan: Plan, dice: Thrown, most_steps: u64) -> Trials<'_> {
        Box::new(direct::trials(self.procedure(), plan, dice, most_steps))
    }

    fn narrate(&self, plan: &Plan, narrator: Narrator) -> Trace {
        narrator.play(self.procedure(), plan)
    }
}
