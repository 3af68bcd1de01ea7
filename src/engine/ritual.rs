//! A ritual's rules together with its plan and its sheet, as one type that is not generic.

use super::direct::CheckpointVisitor;
use super::playable::DynPlayable;
use super::{Growth, Outcome, Plan, Playable, Sheet, StateGraph, Stop, WorkLimit};
use crate::dice::SeededDice;
use crate::error::Error;
use std::sync::Arc;

/// A ritual is a set of rules under a plan, ready to play.
#[derive(Clone)]
pub struct Ritual {
    pub(super) rules: Arc<dyn DynPlayable>,
    /// The engine plays `rules` under this plan. It is `plan`, unless the rules play whole trials.
    pub(crate) played_plan: Plan,
    /// These rules play one try, which is what a caster who keeps trying needs.
    pub(super) rules_of_a_try: Arc<dyn DynPlayable>,
    pub(crate) plan: Plan,
    pub(crate) sheet: Arc<Sheet>,
    pub(super) parts: Option<Arc<[Self]>>,
}

impl Ritual {
    pub(crate) fn of(mut sheet: Sheet, rules: impl Playable, plan: Plan) -> Self {
        if plan.successes > 1 {
            sheet.outcomes.push(Outcome::FELL_SHORT.clone());
        }
        let rules = Arc::new(rules);
        Self {
            rules: rules.clone(),
            played_plan: plan,
            rules_of_a_try: rules,
            plan,
            sheet: sheet.into(),
            parts: None,
        }
    }

    /// Makes a ritual whose rules play a whole trial as one try. `plan` only describes them.
    pub(crate) fn of_whole_trials(sheet: Arc<Sheet>, rules: impl Playable, plan: Plan) -> Self {
        let rules = Arc::new(rules);
        Self {
            rules: rules.clone(),
            played_plan: Plan::WHOLE,
            rules_of_a_try: rules,
            plan,
            sheet,
            parts: None,
        }
    }

    /// Gives the same ritual, with rules that play all of its plan as one try.
    pub(crate) fn played_whole(&self, rules: impl Playable) -> Self {
        Self { rules: Arc::new(rules), played_plan: Plan::WHOLE, ..self.clone() }
    }

    /// Plays trials die by die until either limit is met, and gives how many it played.
    pub(crate) fn visit_checkpoints(
        &self,
        dice: SeededDice,
        most_trials: u64,
        most_steps: u64,
        visit: CheckpointVisitor,
    ) -> Result<u64, Stop> {
        self.rules.visit_checkpoints(&self.played_plan, dice, most_trials, most_steps, visit)
    }

    /// Gives its metrics, outcomes and facts.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// Gives the same ritual for a caster who keeps trying until the first success, on the purse as
    /// written.
    pub(crate) fn persistent(&self) -> Self {
        self.under(self.plan.persistent(self.sheet.may_retry, false))
    }

    /// Gives it for such a caster whose purse is filled again whenever they go broke.
    pub(crate) fn refilling(&self) -> Self {
        self.under(self.plan.persistent(self.sheet.may_retry, self.sheet.has_a_purse))
    }

    fn under(&self, plan: Plan) -> Self {
        Self { rules: self.rules_of_a_try.clone(), played_plan: plan, plan, ..self.clone() }
    }

    /// Has its rules note the lines that are reached, in up to so many `trials` or else in every
    /// state. It gives how many trials were played, if any were.
    pub(crate) fn cover(&self, trials: Option<u64>, seed: u64) -> Result<Option<u64>, Error> {
        let each =
            self.parts().iter().map(|part| part.rules.cover(&part.played_plan, trials, seed));
        Ok(each.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().min())
    }

    /// Finds what multiplies its states, if they are many and its rules have a name for it.
    pub(crate) fn growth(&self) -> Option<Growth> {
        self.parts().iter().find_map(|part| part.rules.growth(&part.played_plan))
    }

    /// Finds every state that a trial can reach. It gives `None` if they are too many for the
    /// limit.
    pub(crate) fn explore(&self, limit: WorkLimit) -> Result<Option<Arc<StateGraph>>, Error> {
        match self.rules.explore(&self.played_plan, limit) {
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
