//! A campaign's steps, and the order in which they are played.

use super::losses::LossPlaces;
use super::{Step, sheet};
use crate::engine::{Outcome, Plan, Sheet};
use crate::language::Script;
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
        let loss_places = LossPlaces::new(&steps, &losses);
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
            loss_places: LossPlaces::default(),
        }
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        self.steps.iter().map(|step| &step.script)
    }

    /// Says whether it is a real campaign, and not a plain scenario.
    pub(super) fn has_steps(&self) -> bool {
        !self.losses.is_empty()
    }

    /// Says of each step as played whether `between_tries` comes before it. After other rituals it
    /// does only if it calls `wait`, since a time that it adds would be counted whole.
    pub(super) fn between_tries(&self) -> Vec<bool> {
        let (mut last, mut earlier) = (None, 0u128);
        let comes_before = |&place: &usize| {
            let Step { ritual, ref script, .. } = self.steps[place];
            let recurs = earlier >> ritual & 1 == 1;
            earlier |= 1 << ritual;
            last.replace(ritual) == Some(ritual) || recurs && script.waits_between_tries()
        };
        self.played.iter().map(comes_before).collect()
    }
}
