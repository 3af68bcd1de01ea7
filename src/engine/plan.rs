//! How many tries a trial has, and when it is over.

use super::Outcome;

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

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Verdict(pub(crate) &'static Outcome);

impl Verdict {
    /// A trial ends on a successful outcome only by winning: otherwise it fell short.
    pub(crate) fn won(self) -> bool {
        self.0.is_success()
    }

    /// Its place, which is added if need be. It goes by address, which is quick, so equal verdicts may lie apart.
    #[inline]
    pub(super) fn place_among<T: Default>(self, known: &mut Vec<(Self, T)>) -> usize {
        known.iter().position(|(other, _)| std::ptr::eq(other.0, self.0)).unwrap_or_else(|| {
            known.push((self, T::default()));
            known.len() - 1
        })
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

    #[inline]
    pub(super) fn verdict(&self, last: &'static Outcome, successes: u32) -> Verdict {
        let fell_short = last.is_success() & (successes < self.successes);
        Verdict(if fell_short { Outcome::FELL_SHORT } else { last })
    }
}
