//! The state of a campaign's trial: the step in play, that step's own trial, and what carries over.

use crate::engine::Trial;
use crate::language::{Cooldown, SavedState};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum StepPhase {
    Arrived,
    /// The rules are asked whether the caster can take a rest.
    BeforeRest,
    Resting,
    /// The rules are asked whether the caster can go on.
    BeforeStep,
    Waiting,
    Playing,
    Over,
}

/// This says where a trial stands in the campaign, apart from the ritual in play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CampaignPosition {
    pub(super) steps_behind: usize,
    pub(super) phase: StepPhase,
    pub(super) has_lost: bool,
    /// Each ritual that has been learned has a bit here. It is cleared once the ritual will not
    /// come again, so that more states are equal.
    pub(super) learned: u128,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct CampaignState {
    pub(super) at: CampaignPosition,
    pub(super) trial: Trial<SavedState>,
    /// The other rituals that will come again have their cooldowns here, sorted by ritual.
    pub(super) cooldowns: Vec<(usize, Cooldown)>,
}

impl Clone for CampaignState {
    fn clone(&self) -> Self {
        Self { trial: self.trial.clone(), cooldowns: self.cooldowns.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.trial.reset_to(&other.trial);
        self.cooldowns.clone_from(&other.cooldowns);
        self.at = other.at;
    }
}

impl CampaignState {
    /// Puts one ritual's cooldown aside and takes up another's. Only those of rituals `to_come` are
    /// kept.
    pub(super) fn change_rituals(&mut self, last: usize, next: usize, to_come: u128) {
        let in_play = &mut self.trial.state_mut().cooldown;
        if in_play.is_running() {
            self.cooldowns.push((last, *in_play));
            self.cooldowns.sort();
        }
        self.cooldowns.retain(|(ritual, _)| to_come >> ritual & 1 == 1);
        let place = self.cooldowns.iter().position(|&(ritual, _)| ritual == next);
        *in_play = place.map(|place| self.cooldowns.remove(place).1).unwrap_or_default();
    }

    pub(super) fn without_cooldowns(&self) -> Self {
        let mut trial = self.trial.clone();
        trial.state_mut().cooldown = Cooldown::default();
        Self { at: self.at, trial, cooldowns: Vec::new() }
    }

    /// Shortens the cooldowns of the rituals that are not in play.
    pub(super) fn pass_the_time(&mut self, ticks: i64) {
        self.cooldowns.retain_mut(|(_, cooldown)| {
            cooldown.pass(ticks);
            cooldown.is_running()
        });
    }
}
