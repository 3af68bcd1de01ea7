//! Rules with their plan, behind one type, so that the rest of the crate is not generic.

use super::sampler::Tally;
use super::sampler::direct::{self, CheckpointVisitor, Rolling};
use super::sampler::pace::Pace;
use super::tracer::{Trace, Tracer};
use super::{Growth, Outcome, Plan, PlayPurpose, Procedure, Sheet, StateGraph, Stop, WorkLimit};
use crate::dice::SeededDice;
use crate::error::Error;
use std::sync::Arc;

/// A ritual that is ready to play: its rules, under its plan.
#[derive(Clone)]
pub struct Ritual {
    pub(super) machine: Arc<dyn Machine>,
    /// The plan that the machine is played under: `plan`, unless it plays whole trials.
    pub(crate) played_plan: Plan,
    /// The machine of one try, for a caster who keeps trying.
    of_a_try: Arc<dyn Machine>,
    pub(crate) plan: Plan,
    pub(crate) sheet: Arc<Sheet>,
}

impl Ritual {
    pub(crate) fn of(mut sheet: Sheet, rules: impl Playable, plan: Plan) -> Self {
        if plan.successes > 1 {
            sheet.outcomes.push(Outcome::FELL_SHORT);
        }
        let machine = Arc::new(rules);
        Self {
            machine: machine.clone(),
            played_plan: plan,
            of_a_try: machine,
            plan,
            sheet: sheet.into(),
        }
    }

    /// Makes a ritual whose rules play a whole trial as one try. `plan` only describes them.
    pub(crate) fn of_whole_trials(sheet: Arc<Sheet>, rules: impl Playable, plan: Plan) -> Self {
        let machine = Arc::new(rules);
        Self { machine: machine.clone(), played_plan: Plan::WHOLE, of_a_try: machine, plan, sheet }
    }

    /// Gives the same ritual, with rules that play all of its plan as one try.
    pub(crate) fn played_whole(&self, rules: impl Playable) -> Self {
        Self { machine: Arc::new(rules), played_plan: Plan::WHOLE, ..self.clone() }
    }

    /// Plays trials die by die until either limit is met, and gives how many it played.
    pub(crate) fn visit_checkpoints(
        &self,
        dice: SeededDice,
        most_trials: u64,
        most_steps: u64,
        visit: CheckpointVisitor,
    ) -> Result<u64, Stop> {
        self.machine.visit_checkpoints(&self.played_plan, dice, most_trials, most_steps, visit)
    }

    /// Its metrics, outcomes and facts.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// The same ritual, for a caster who keeps trying until the first success, on the purse as written.
    pub(crate) fn persistent(&self) -> Self {
        self.under(self.plan.persistent(self.sheet.may_retry, false))
    }

    /// The same, for a caster whose purse is filled again whenever they go broke.
    pub(crate) fn refilling(&self) -> Self {
        self.under(self.plan.persistent(self.sheet.may_retry, self.sheet.has_a_purse))
    }

    fn under(&self, plan: Plan) -> Self {
        Self { machine: self.of_a_try.clone(), played_plan: plan, plan, ..self.clone() }
    }

    /// Has its rules note the lines that are reached: in every state, or else in up to so many `trials`.
    /// Gives how many trials were played, if any were.
    pub(crate) fn cover(&self, trials: Option<u64>, seed: u64) -> Result<Option<u64>, Error> {
        Ok(self.machine.cover(&self.played_plan, trials, seed)?)
    }

    /// Finds what multiplies its states, if they are many and its rules have a name for it.
    pub(crate) fn growth(&self) -> Option<Growth> {
        self.machine.growth(&self.played_plan)
    }

    /// Finds every state that a trial can reach. It gives `None` if they are too many for the limit.
    pub(crate) fn explore(&self, limit: WorkLimit) -> Result<Option<Arc<StateGraph>>, Error> {
        match self.machine.explore(&self.played_plan, limit) {
            Ok(graph) => Ok(Some(graph)),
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
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure;

    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop> {
        StateGraph::explore(&mut self.procedure(PlayPurpose::Solving), plan, limit).map(Arc::new)
    }

    /// Whether its decisions are looked up among its listed states, so that a trial cannot be played without those.
    fn needs_its_states(&self) -> bool {
        false
    }
}

type Trials<'a> = Box<dyn FnMut() -> Option<direct::Played> + 'a>;

pub(super) trait Machine: Send + Sync {
    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop>;
    fn play(
        &self,
        plan: &Plan,
        dice: SeededDice,
        rolling: Rolling,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error>;
    fn trials(&self, plan: Plan, dice: SeededDice, rolling: Rolling, most_steps: u64)
    -> Trials<'_>;
    fn cover(&self, plan: &Plan, trials: Option<u64>, seed: u64) -> Result<Option<u64>, Stop>;
    fn growth(&self, plan: &Plan) -> Option<Growth>;
    fn trace(&self, plan: &Plan, tracer: Tracer) -> Trace;
    fn visit_checkpoints(
        &self,
        plan: &Plan,
        dice: SeededDice,
        most_trials: u64,
        most_steps: u64,
        visit: CheckpointVisitor,
    ) -> Result<u64, Stop>;
}

impl<P: Playable> Machine for P {
    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop> {
        Playable::explore(self, plan, limit)
    }

    fn visit_checkpoints(
        &self,
        plan: &Plan,
        dice: SeededDice,
        most_trials: u64,
        most_steps: u64,
        visit: CheckpointVisitor,
    ) -> Result<u64, Stop> {
        direct::visit_checkpoints(
            self.procedure(PlayPurpose::Throwing),
            plan,
            dice,
            most_trials,
            most_steps,
            visit,
        )
    }

    fn play(
        &self,
        plan: &Plan,
        dice: SeededDice,
        rolling: Rolling,
        trials: u32,
        tally: &mut Tally,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let purpose = if matches!(rolling, Rolling::Whole) {
            PlayPurpose::Drawing
        } else {
            PlayPurpose::Throwing
        };
        direct::play(self.procedure(purpose), plan, dice, rolling, trials, tally, pace)
    }

    fn trials(
        &self,
        plan: Plan,
        dice: SeededDice,
        rolling: Rolling,
        most_steps: u64,
    ) -> Trials<'_> {
        Box::new(direct::trials(self.procedure(rolling.purpose()), plan, dice, rolling, most_steps))
    }

    fn cover(&self, plan: &Plan, trials: Option<u64>, seed: u64) -> Result<Option<u64>, Stop> {
        let mut procedure = self.procedure(PlayPurpose::Covering);
        let Some(most_trials) = trials.filter(|_| !self.needs_its_states()) else {
            return StateGraph::explore(&mut procedure, plan, WorkLimit::PATIENT).map(|_| None);
        };
        let (dice, most_steps) = (SeededDice::new(seed, 0), WorkLimit::PATIENT.steps);
        let (mut trial, mut trials, mut steps) =
            (direct::trials(procedure, *plan, dice, Rolling::DieByDie, most_steps), 0, 0);
        while trials < most_trials && steps < most_steps {
            steps += trial().map_or(most_steps, |played| played.steps);
            trials += 1;
        }
        Ok(Some(trials))
    }

    fn growth(&self, plan: &Plan) -> Option<Growth> {
        Growth::of(&mut self.procedure(PlayPurpose::Solving), plan)
    }

    fn trace(&self, plan: &Plan, tracer: Tracer) -> Trace {
        tracer.play(self.procedure(PlayPurpose::Tracing), plan)
    }
}
