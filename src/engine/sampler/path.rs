//! The three ways in which the sampler can play trials.

use crate::engine::direct::DirectRolls;

/// A way of playing trials. All three play the same rules with the same odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Path {
    /// Trials in the same state, with the same totals, take their draws together. The fastest.
    Cohorts,
    /// They do so for one try or one stretch between checkpoints at a time, with their totals kept beside them.
    Particles,
    /// The rules are played line by line, with no table; and if this path is asked for, die by die.
    Direct,
}

impl Path {
    /// Says how trials that are played directly make their rolls, when this path was asked for.
    pub(super) fn rolls(self) -> DirectRolls {
        if self == Self::Direct { DirectRolls::DieByDie } else { DirectRolls::FromOdds }
    }
}
