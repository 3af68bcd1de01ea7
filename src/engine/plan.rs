//! How many tries a trial has, and when it is over.

use super::OutcomeId;

/// How many tries a trial has, how many must succeed, and whether the caster rests between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub(crate) tries: u32,
    pub(crate) successes: u32,
    /// Whether the caster rests before every further try.
    pub(crate) rests: bool,
    pub(crate) rest_minutes: f64,
    /// Whether its one try is a whole trial, which counts the tries in it itself.
    pub(crate) is_whole: bool,
    /// Whether the caster keeps trying until the first success, and rests whenever they need to.
    pub(crate) is_persistent: bool,
    /// Whether a caster who goes broke has their purse filled again.
    pub(crate) refills: bool,
    /// Whether the rules let a caster who keeps trying have a second try.
    pub(crate) may_retry: bool,
}

impl Default for Plan {
    /// A single try.
    fn default() -> Self {
        Self::SINGLE
    }
}

impl Plan {
    /// The most tries that a plan may have.
    pub(crate) const MOST_TRIES: u32 = 1_000;
    /// The minutes of a rest, unless the scenario says otherwise.
    pub(crate) const NIGHT: u32 = 480;

    const SINGLE: Self = Self {
        tries: 1,
        successes: 1,
        rests: false,
        rest_minutes: Self::NIGHT as f64,
        is_whole: false,
        is_persistent: false,
        refills: false,
        may_retry: true,
    };
    pub(crate) const WHOLE: Self = Self { is_whole: true, ..Self::SINGLE };

    /// The plan of a caster who keeps trying until the first success.
    pub(super) fn persistent(self, may_retry: bool, refills: bool) -> Self {
        Self { tries: u32::MAX, successes: 1, is_persistent: true, may_retry, refills, ..self }
    }

    /// Whether the trial stops after this many tries and successes.
    #[inline(always)]
    pub(super) fn is_over(&self, can_go_on: bool, tries: u32, successes: u32) -> bool {
        !can_go_on | (tries >= self.tries) | (successes >= self.successes)
    }

    /// Gives a finished trial's outcome, which is a success only if the whole plan is won.
    #[inline]
    pub(super) fn final_outcome(&self, last: OutcomeId, successes: u32) -> OutcomeId {
        let fell_short = last.is_success() & (successes < self.successes);
        if fell_short { OutcomeId::FELL_SHORT } else { last }
    }
}
