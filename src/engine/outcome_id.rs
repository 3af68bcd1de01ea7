//! The small number that stands for an outcome while a ritual is explored, solved or sampled.
//!
//! Only the ritual's [`Sheet`] can turn it back into an [`Outcome`].

use super::{Ledger, MetricId, Outcome, Sheet};
use std::collections::BTreeMap;

/// An id is an outcome's place in its [`Sheet`], with two flags in the low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OutcomeId(u32);

impl OutcomeId {
    const SUCCESS: u32 = 1;
    const UNAFFORDABLE_FLAG: u32 = 2;
    const FLAG_BITS: u32 = 2;
    /// A recorded failure is one number: its rank times this, plus its place.
    const PLACES_IN_A_RANK: usize = 1 << 16;
    const LAST_PLACE: usize = (u32::MAX >> Self::FLAG_BITS) as usize;

    /// The plan gives this outcome, and not the rules, so its id is the same in every ritual.
    pub(crate) const FELL_SHORT: Self = Self::failure(Self::LAST_PLACE);
    /// A procedure ends with this to mean the failure that it gave to [`Ledger::record_failure`].
    pub(crate) const RECORDED: Self = Self::failure(Self::LAST_PLACE - 1);

    /// Gives the id of the outcome that has this place in a sheet.
    pub(crate) fn new(place: usize, outcome: &Outcome) -> Self {
        let flags = match outcome {
            _ if outcome.is_success() => Self::SUCCESS,
            _ if outcome.is_unaffordable() => Self::UNAFFORDABLE_FLAG,
            _ if outcome == Outcome::FELL_SHORT => return Self::FELL_SHORT,
            _ => 0,
        };
        Self(Self::failure(place).0 | flags)
    }

    const fn failure(place: usize) -> Self {
        Self((place as u32) << Self::FLAG_BITS)
    }

    #[inline(always)]
    pub(crate) fn is_success(self) -> bool {
        self.0 & Self::SUCCESS != 0
    }

    /// Says whether the caster could not pay, so that the try does not count.
    #[inline(always)]
    pub(crate) fn is_unaffordable(self) -> bool {
        self.0 & Self::UNAFFORDABLE_FLAG != 0
    }

    /// Gives the failure that so many ticks of [`MetricId::RECORDED_FAILURE`] stand for, if any.
    #[inline]
    pub(super) fn recorded(ticks: i64) -> Option<Self> {
        let code = MetricId::RECORDED_FAILURE.amount(ticks) as usize;
        (ticks != 0).then(|| Self::failure(code % Self::PLACES_IN_A_RANK))
    }

    /// Replaces [`Self::RECORDED`] with the failure that a finished trial's totals hold.
    #[inline]
    pub(super) fn resolved(self, totals: &Ledger) -> Self {
        match self {
            Self::RECORDED => Self::recorded(totals[MetricId::RECORDED_FAILURE]).unwrap_or(self),
            _ => self,
        }
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        self.0
    }

    /// Finds this outcome's value in a list, and adds it if need be. Outcomes are too few to repay
    /// a map.
    #[inline]
    pub(super) fn entry_in<T: Default>(self, list: &mut Vec<(Self, T)>) -> &mut T {
        let place = list.iter().position(|known| known.0 == self).unwrap_or_else(|| {
            list.push((self, T::default()));
            list.len() - 1
        });
        &mut list[place].1
    }
}

impl Ledger {
    /// Settles how the trial will fail, while play goes on. It may be called once in a trial, with
    /// any place in the sheet's outcomes but 0. Among a trial's independent parts, the failure of
    /// the lowest `rank` counts.
    ///
    /// The failure is kept as a total, because remembering it in the state would multiply the
    /// states.
    pub(crate) fn record_failure(&mut self, place: usize, rank: usize) {
        self.add(MetricId::RECORDED_FAILURE, (rank * OutcomeId::PLACES_IN_A_RANK + place) as f64);
    }
}

impl Sheet {
    pub(crate) fn outcome(&self, id: OutcomeId) -> &Outcome {
        match id {
            OutcomeId::FELL_SHORT => Outcome::FELL_SHORT,
            _ => &self.outcomes[(id.0 >> OutcomeId::FLAG_BITS) as usize],
        }
    }

    /// Turns ids into outcomes, and adds up the chances or counts of each.
    pub(super) fn by_outcome(
        &self,
        weights: impl IntoIterator<Item = (OutcomeId, f64)>,
    ) -> BTreeMap<Outcome, f64> {
        let mut sums = BTreeMap::new();
        for (id, weight) in weights {
            *sums.entry(self.outcome(id).clone()).or_default() += weight;
        }
        sums
    }

    /// Gives this sheet's id for an outcome of another, all of whose outcomes it must list.
    pub(crate) fn id_of(&self, id: OutcomeId, other: &Self) -> OutcomeId {
        self.outcome_id(other.outcome(id)).unwrap_or(OutcomeId::FELL_SHORT)
    }

    /// Gives `None` if the sheet lists no outcome of this name.
    pub(crate) fn outcome_id(&self, outcome: &Outcome) -> Option<OutcomeId> {
        let place = self.outcomes.iter().position(|listed| listed.name() == outcome.name())?;
        Some(OutcomeId::new(place, outcome))
    }
}

/// Gives the one of two recorded failures that counts. Each is in ticks, and 0 stands for none.
pub(super) fn first_failure(one: i64, other: i64) -> i64 {
    if one == 0 || other == 0 { one + other } else { one.min(other) }
}
