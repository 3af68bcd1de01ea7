//! How many tries a trial has, and when it is over.

use super::OutcomeId;

/// A plan says how many tries a trial has, how many must succeed, and whether the caster rests
/// between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub(crate) tries: u32,
    pub(crate) successes: u32,
    /// The caster rests before every further try.
    pub(crate) rests: bool,
    pub(crate) rest_minutes: f64,
    /// The procedure plays a whole trial as one try, and counts the tries in it itself.
    pub(crate) is_whole: bool,
    /// The caster keeps trying until the first success, and rests whenever they need to.
    pub(crate) is_persistent: bool,
    /// A caster who goes broke has their purse filled again.
    pub(crate) refills: bool,
    /// The rules let a caster who keeps trying have a second try.
    pub(crate) may_retry: bool,
}

impl Default for Plan {
    /// Gives a plan of one try.
    fn default() -> Self {
        Self::SINGLE
    }
}

impl Plan {
    /// A plan may have up to this many tries.
    pub(crate) const MOST_TRIES: u32 = 1_000;
    /// A rest takes this many minutes, unless the scenario says otherwise.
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

    /// Gives the plan of a caster who keeps trying until the first success.
    pub(super) fn persistent(self, may_retry: bool, refills: bool) -> Self {
        Self { tries: u32::MAX, successes: 1, is_persistent: true, may_retry, refills, ..self }
    }

    /// Says whether the trial stops after this many tries and successes.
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
