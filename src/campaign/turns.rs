//! What each step of a campaign asks of one caster, who casts it or else at most rests.

use super::{Campaign, Step};
use crate::language::ScriptProcedure;

#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub(super) step: &'a Step,
    pub(super) is_own: bool,
    pub(super) is_the_first_own: bool,
    pub(super) rests_before: bool,
    /// The caster has no step and no rest from here on, so their state no longer matters.
    pub(super) is_retired: bool,
    /// These rules hold the caster's state: those of their next step, or after the last of that.
    pub(super) procedure: usize,
    /// This is the ritual of those rules.
    pub(super) ritual: usize,
    /// This says whether `between_tries` comes before the step. After other rituals it does only if
    /// it calls `wait`, since a time that it adds would be counted whole.
    pub(super) is_between_tries: bool,
    /// Each of the caster's rituals from here on has a bit in `to_come`, and one in `to_learn` if it
    /// has anything to learn.
    pub(super) to_come: u128,
    pub(super) to_learn: u128,
}

impl Campaign {
    /// Gives a member's turn at each step as played, and one more for after the last. There is a
    /// procedure for each of that member's steps as written.
    pub(super) fn turns(&self, member: usize, procedures: &[ScriptProcedure]) -> Vec<Turn<'_>> {
        let own =
            Vec::from_iter((0..self.steps.len()).filter(|&at| self.steps[at].caster == member));
        let (mut last, mut earlier) = (None, 0u128);
        let turn = |(at, &place): (usize, &usize)| {
            let step = &self.steps[place];
            let is_own = step.caster == member && at < self.played.len();
            let procedure = own.partition_point(|&it| it < place).min(own.len() - 1);
            let (ritual, is_the_first_own) = (self.steps[own[procedure]].ritual, last.is_none());
            let recurs = earlier >> ritual & 1 == 1;
            let is_between_tries = is_own
                && (last.replace(ritual) == Some(ritual)
                    || recurs && step.script.waits_between_tries());
            let to_come = u128::from(is_own) << ritual;
            earlier |= to_come;
            let rests_before = step.rests_before && (1..self.played.len()).contains(&at);
            Turn {
                step,
                is_own,
                is_the_first_own,
                rests_before,
                is_retired: !is_own && !rests_before,
                procedure,
                ritual,
                is_between_tries,
                to_come,
                to_learn: if procedures[procedure].prepares() { to_come } else { 0 },
            }
        };
        let mut turns =
            Vec::from_iter(self.played.iter().chain(self.played.last()).enumerate().map(turn));
        for at in (0..self.played.len()).rev() {
            let (next, turn) = (turns[at + 1], &mut turns[at]);
            turn.to_come |= next.to_come;
            turn.to_learn |= next.to_learn;
            turn.is_retired &= next.is_retired;
        }
        turns
    }
}
