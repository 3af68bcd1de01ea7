//! Rules that can make a [`Procedure`] for each thread, and the same behind a trait object.
//!
//! Each loop that plays rules is compiled for their own type here, so a dynamic call is made for a
//! whole job, and not for each step.

use super::direct::{self, CheckpointVisitor, DirectRolls};
use super::graph::find_growth;
use super::progress::ProgressMeter;
use super::tracer::{Trace, Tracer};
use super::{Growth, Plan, PlayPurpose, Procedure, Ritual, StateGraph, Stop, Tally, WorkLimit};
use crate::dice::SeededDice;
use crate::error::Error;
use std::sync::Arc;

/// Any number of threads can play these rules at once, each with a procedure of its own.
pub(crate) trait Playable: Send + Sync + 'static {
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure;

    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop> {
        StateGraph::explore(&mut self.procedure(PlayPurpose::Solving), plan, limit).map(Arc::new)
    }

    /// Says whether its decisions are looked up by state, so that no trial can be played before
    /// exploring.
    fn needs_its_states(&self) -> bool {
        false
    }
}

type TrialSource<'a> = Box<dyn FnMut() -> Option<direct::FinishedTrial> + 'a>;

/// This is [`Playable`] as a trait object. It has a method for each job that plays a procedure.
pub(super) trait DynPlayable: Send + Sync {
    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop>;
    fn play(
        &self,
        ritual: &Ritual,
        dice: SeededDice,
        rolls: DirectRolls,
        trials: u32,
        tally: &mut Tally,
        meter: &mut ProgressMeter,
    ) -> Result<(), Error>;
    fn trials(
        &self,
        plan: Plan,
        dice: SeededDice,
        rolls: DirectRolls,
        most_steps: u64,
    ) -> TrialSource<'_>;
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

impl<P: Playable> DynPlayable for P {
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
        ritual: &Ritual,
        dice: SeededDice,
        rolls: DirectRolls,
        trials: u32,
        tally: &mut Tally,
        meter: &mut ProgressMeter,
    ) -> Result<(), Error> {
        let purpose = if matches!(rolls, DirectRolls::FromOdds) {
            PlayPurpose::Drawing
        } else {
            PlayPurpose::Throwing
        };
        direct::play(self.procedure(purpose), ritual, dice, rolls, trials, tally, meter)
    }

    fn trials(
        &self,
        plan: Plan,
        dice: SeededDice,
        rolls: DirectRolls,
        most_steps: u64,
    ) -> TrialSource<'_> {
        Box::new(direct::trials(self.procedure(rolls.purpose()), plan, dice, rolls, most_steps))
    }

    fn cover(&self, plan: &Plan, trials: Option<u64>, seed: u64) -> Result<Option<u64>, Stop> {
        let mut procedure = self.procedure(PlayPurpose::Covering);
        let Some(most_trials) = trials.filter(|_| !self.needs_its_states()) else {
            return StateGraph::explore(&mut procedure, plan, WorkLimit::PATIENT).map(|_| None);
        };
        let (dice, most_steps) = (SeededDice::new(seed, 0), WorkLimit::PATIENT.steps);
        let (mut trial, mut trials, mut steps) =
            (direct::trials(procedure, *plan, dice, DirectRolls::DieByDie, most_steps), 0, 0);
        while trials < most_trials && steps < most_steps {
            steps += trial().map_or(most_steps, |played| played.steps);
            trials += 1;
        }
        Ok(Some(trials))
    }

    fn growth(&self, plan: &Plan) -> Option<Growth> {
        find_growth(&mut self.procedure(PlayPurpose::Solving), plan)
    }

    fn trace(&self, plan: &Plan, tracer: Tracer) -> Trace {
        tracer.play(self.procedure(PlayPurpose::Tracing), plan)
    }
}
