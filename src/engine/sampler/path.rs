//! The three ways in which the sampler can play trials.

use crate::engine::direct::DirectRolls;

/// A path is a way of playing trials. All three play the same rules with the same odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Path {
    /// Trials in the same state, with the same totals, take their draws together. This is the
    /// fastest.
    Cohorts,
    /// Trials do so for one segment at a time, and carry their totals between segments.
    Particles,
    /// The rules are played line by line, with no state graph. If this path is asked for, every die
    /// is thrown.
    Direct,
}

impl Path {
    /// Says how trials that are played directly make their rolls, when this path was asked for.
    pub(super) fn rolls(self) -> DirectRolls {
        if self == Self::Direct { DirectRolls::DieByDie } else { DirectRolls::FromOdds }
    }
}
