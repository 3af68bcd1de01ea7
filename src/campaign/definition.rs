//! A campaign's steps, and the order in which they are played.

use super::losses::LossPlaces;
use super::{Step, sheet};
use crate::engine::{Outcome, Plan, Sheet};
use crate::language::{Cooldown, Script};
use crate::words::person;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Campaign {
    /// The steps are in the order in which they are written.
    pub(super) steps: Arc<[Step]>,
    /// This has a place in `steps` for each step that is played, so a repeated step comes several
    /// times.
    pub(super) played: Arc<[usize]>,
    /// A step can be lost with these outcomes. A plain scenario has none, since it ends as its plan
    /// does.
    pub(super) losses: Arc<[Outcome]>,
    pub(super) loss_places: LossPlaces,
    /// These are the names of a party's members. A lone caster has none.
    pub(crate) party: Arc<[String]>,
}

impl std::fmt::Debug for Campaign {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.steps.iter().map(|step| &step.name)).finish()
    }
}

impl Campaign {
    pub(crate) fn new(steps: Vec<Step>, party: &[String]) -> Self {
        let played = steps
            .iter()
            .enumerate()
            .flat_map(|(place, step)| std::iter::repeat_n(place, step.repeat));
        let losses = sheet::losses(&steps);
        let loss_places = LossPlaces::new(&steps, &losses);
        Self {
            played: played.collect(),
            losses: losses.into(),
            loss_places,
            steps: steps.into(),
            party: party.into(),
        }
    }

    pub(crate) fn of_a_scenario(script: Script, sheet: Sheet, plan: Plan) -> Self {
        let step = Step {
            name: String::new(),
            script: script.into(),
            sheet,
            plan,
            repeat: 1,
            caster: 0,
            ritual: 0,
            is_required: false,
            rests_before: false,
        };
        Self {
            steps: [step].into(),
            played: [0].into(),
            losses: [].into(),
            loss_places: LossPlaces::default(),
            party: [].into(),
        }
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        self.steps.iter().map(|step| &step.script)
    }

    /// Says whether it is a real campaign, and not a plain scenario.
    pub(super) fn has_steps(&self) -> bool {
        !self.losses.is_empty()
    }

    pub(super) fn step_played(&self, at: usize) -> &Step {
        &self.steps[self.played[at]]
    }

    /// Gives the name of the member who casts each step as played.
    pub(crate) fn casters(&self) -> impl Iterator<Item = Option<&String>> {
        self.played.iter().map(|&place| self.party.get(self.steps[place].caster))
    }

    pub(crate) fn casters_as_written(&self) -> impl Iterator<Item = Option<&String>> {
        self.steps.iter().map(|step| self.party.get(step.caster))
    }

    /// Gives the places of the members who cast some step, in order.
    pub(super) fn active_members(&self) -> Vec<usize> {
        BTreeSet::from_iter(self.steps.iter().map(|step| step.caster)).into_iter().collect()
    }

    /// Gives the places of each active member's steps, which tell one part from another.
    pub(crate) fn steps_of_each_part(&self) -> impl Iterator<Item = (usize, Vec<usize>)> {
        self.active_members().into_iter().map(|member| {
            (member, (0..self.steps.len()).filter(|&at| self.steps[at].caster == member).collect())
        })
    }

    /// Says whether nothing that befalls one member bears on another. A required step ends
    /// everybody's trial, and the time that one member takes shortens another's wait.
    pub(super) fn members_are_independent(&self) -> bool {
        let played = || self.played.iter().map(|&place| &self.steps[place]);
        let waits_over_others = |(at, step): (usize, &Step)| {
            let mut later = played().skip(at).skip_while(|it| it.caster == step.caster);
            later.any(|it| it.ritual == step.ritual) && self.cooldown(step.ritual).is_running()
        };
        let is_the_last = |at: usize| at + 1 == self.played.len();
        !played()
            .enumerate()
            .any(|(at, step)| step.is_required && !is_the_last(at) || waits_over_others((at, step)))
    }

    /// Says whether the members may bear on each other under some rota.
    pub(crate) fn may_couple_members(&self) -> bool {
        let waits =
            || self.steps.iter().filter(|step| step.script.cooldown().is_running()).count() > 1;
        self.steps.iter().any(|step| step.is_required) || waits()
    }

    /// Steps of one ritual may differ in their rules, and must count from the same longest wait.
    pub(super) fn cooldown(&self, ritual: usize) -> Cooldown {
        let steps = self.steps.iter().filter(|step| step.ritual == ritual);
        steps.map(|step| step.script.cooldown()).max().unwrap_or_default()
    }

    /// Says what a trace says at the head of a step.
    pub(super) fn heading(&self, at: usize) -> String {
        let step = self.step_played(at);
        let caster = self.party.get(step.caster).map(|name| format!(", cast by {}", person(name)));
        format!(
            "Step {} of {}: {}{}",
            at + 1,
            self.played.len(),
            step.name,
            caster.unwrap_or_default()
        )
    }
}
