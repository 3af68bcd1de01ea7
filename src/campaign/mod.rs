//! Several rituals on one purse and one body, and best play through all of them.
//!
//! To the engine, either is one long try whose states also hold the step and the count of tries.
//! A plain scenario under best play is a course of one step.

mod by_step;
mod course;
mod figures;
mod losses;
mod policy;
mod sheet;

pub(crate) use by_step::ByStep;
pub(crate) use policy::{Decision, Decisions};

use crate::engine::{
    Outcome, Plan, PlayPurpose, Playable, Procedure, Ritual, Sheet, StateGraph, Stop, WorkLimit,
};
use crate::language::Script;
use course::{Course, Play};
use losses::LossPlaces;
use policy::Policy;
use std::sync::{Arc, OnceLock};

/// One ritual with its plan.
#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) script: Arc<Script>,
    pub(crate) sheet: Sheet,
    pub(crate) plan: Plan,
    /// How many times in a row it is played.
    pub(crate) repeat: usize,
    /// The first of the steps whose `ritual` table equals its own.
    pub(crate) ritual: usize,
    pub(crate) is_required: bool,
    pub(crate) rests_before: bool,
}

#[derive(Clone)]
pub(crate) struct Campaign {
    /// As they are written.
    steps: Arc<[Step]>,
    /// As they are played, by their places among those.
    played: Arc<[usize]>,
    /// How a step can be lost. There are none in a plain scenario, whose outcome is its plan's.
    losses: Arc<[&'static Outcome]>,
    loss_places: Arc<LossPlaces>,
}

impl std::fmt::Debug for Campaign {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.steps.iter().map(|step| &step.name)).finish()
    }
}

impl Campaign {
    pub(crate) fn new(steps: Vec<Step>) -> Self {
        let played = steps
            .iter()
            .enumerate()
            .flat_map(|(place, step)| std::iter::repeat_n(place, step.repeat));
        let losses = sheet::losses(&steps);
        let loss_places = LossPlaces::new(&steps, &losses).into();
        Self { played: played.collect(), losses: losses.into(), loss_places, steps: steps.into() }
    }

    pub(crate) fn of_a_scenario(script: Script, sheet: Sheet, plan: Plan) -> Self {
        let step = Step {
            name: String::new(),
            script: script.into(),
            sheet,
            plan,
            repeat: 1,
            ritual: 0,
            is_required: false,
            rests_before: false,
        };
        Self {
            steps: [step].into(),
            played: [0].into(),
            losses: [].into(),
            loss_places: Arc::default(),
        }
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        self.steps.iter().map(|step| &step.script)
    }

    fn has_steps(&self) -> bool {
        !self.losses.is_empty()
    }

    /// Says of each step as played whether `between_tries` comes before it. After other rituals it
    /// does only if it calls `wait`, since a time that it adds would be counted whole.
    fn between_tries(&self) -> Vec<bool> {
        let (mut last, mut earlier) = (None, 0u128);
        let comes_before = |&place: &usize| {
            let Step { ritual, ref script, .. } = self.steps[place];
            let recurs = earlier >> ritual & 1 == 1;
            earlier |= 1 << ritual;
            last.replace(ritual) == Some(ritual) || recurs && script.waits_between_tries()
        };
        self.played.iter().map(comes_before).collect()
    }

    pub(crate) fn ritual(&self, plays_best: bool) -> Ritual {
        let first = &self.steps[0];
        let policy = (plays_best && first.script.has_decisions()).then(OnceLock::new);
        let is_best = policy.is_some();
        let whole = |sheet| Whole { campaign: self.clone(), sheet, policy };
        if self.has_steps() {
            let (sheet, plan) = sheet::of(self);
            let sheet = Arc::new(sheet);
            return Ritual::of_whole_trials(sheet.clone(), whole(sheet), plan);
        }
        let mut sheet = first.sheet.clone();
        if is_best {
            let note = "Best play is for this plan's tries, so the figures until success, which have no last try, are not worked out.";
            sheet.notes.push(note.into());
            sheet.is_played_best = true;
        }
        let ritual = Ritual::of(sheet, first.script.clone(), first.plan);
        if is_best { ritual.played_whole(whole(ritual.sheet.clone())) } else { ritual }
    }
}

struct Whole {
    campaign: Campaign,
    sheet: Arc<Sheet>,
    /// Under best play. It is found when it is first needed.
    policy: Option<OnceLock<Result<Policy, crate::Error>>>,
}

impl Whole {
    fn policy(&self) -> Option<&Result<Policy, crate::Error>> {
        Some(self.policy.as_ref()?.get_or_init(|| Policy::new(&self.campaign, &self.sheet)))
    }
}

impl Playable for Whole {
    fn procedure(&self, purpose: PlayPurpose) -> impl Procedure {
        let play = match purpose {
            // A line counts as reached if any choice leads there.
            PlayPurpose::Covering if self.policy.is_some() => Play::Open,
            _ => self.policy().map_or(Play::Usual, Play::Following),
        };
        Course::new(&self.campaign, play, purpose)
    }

    fn needs_its_states(&self) -> bool {
        self.policy.is_some()
    }

    fn explore(&self, plan: &Plan, limit: WorkLimit) -> Result<Arc<StateGraph>, Stop> {
        match self.policy() {
            None => StateGraph::explore(&mut self.procedure(PlayPurpose::Solving), plan, limit)
                .map(Arc::new),
            Some(Ok(policy)) => Ok(policy.states.clone()),
            Some(Err(error)) => Err(Stop::Fault(error.clone())),
        }
    }
}
