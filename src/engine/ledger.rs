//! A trial's running totals, kept as a fixed array of whole numbers with a slot for each metric.
//!
//! Totals are counted in ticks, which are small fractions of a unit. Whole numbers add up to the
//! same bits in any order, so equal totals always compare equal.

use std::ops::Index;

/// A trial can keep this many totals.
pub(crate) const SLOTS: usize = MetricId::FIRST_OWN + MetricId::MOST_OWN + 3;

/// This is a metric's slot in a [`Ledger`], which is all that the engine needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MetricId(u8);

impl MetricId {
    pub(crate) const SUCCESSES: Self = Self(0);
    pub(crate) const TRIES: Self = Self(1);
    pub(crate) const FATIGUE: Self = Self(2);
    pub(crate) const BACKLASH: Self = Self(3);
    pub(crate) const COST: Self = Self(4);
    pub(crate) const MINUTES: Self = Self(5);
    pub(crate) const SILVER: Self = Self(6);

    const FIRST_OWN: usize = 7;
    pub(super) const MOST_OWN: usize = 18;

    /// No rule file is given this slot, so a procedure that plays other procedures can use it.
    pub(crate) const SPARE: Self = Self(SLOTS as u8 - 3);
    /// This slot holds what [`Ledger::record_failure`] was given.
    pub(super) const RECORDED_FAILURE: Self = Self(SLOTS as u8 - 2);
    /// This slot is spare too, but a sample need not keep it. It is for a total that is read only
    /// from branches, and that would otherwise tell more trials apart and so slow the sampler.
    pub(crate) const UNSAMPLED: Self = Self(SLOTS as u8 - 1);

    pub(super) const fn own(number: usize) -> Self {
        assert!(number < Self::MOST_OWN, "own metrics are numbered 0 to 17");
        Self((Self::FIRST_OWN + number) as u8)
    }

    pub(super) fn is_own(self) -> bool {
        (Self::FIRST_OWN..Self::FIRST_OWN + Self::MOST_OWN).contains(&self.slot())
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> usize {
        self.0.into()
    }

    /// A tick is a millionth of a unit, but for time, whose ticks are microseconds.
    #[inline]
    pub(crate) fn ticks_per_unit(self) -> f64 {
        if self == Self::MINUTES { 60e6 } else { 1e6 }
    }

    #[inline]
    pub(crate) fn ticks(self, amount: f64) -> i64 {
        (amount * self.ticks_per_unit() + 0.5f64.copysign(amount)) as i64
    }

    pub(crate) fn amount(self, ticks: i64) -> f64 {
        ticks as f64 / self.ticks_per_unit()
    }
}

/// A ledger holds a trial's totals, or what one step adds to them, in ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ledger(pub(crate) [i64; SLOTS]);

impl Ledger {
    #[inline]
    pub(crate) fn add(&mut self, metric: MetricId, amount: f64) {
        self.add_ticks(metric.slot(), metric.ticks(amount));
    }

    /// Adds to a total that counts things, such as tries, with no rounding on the way.
    #[inline(always)]
    pub(crate) fn add_count(&mut self, metric: MetricId, count: u32) {
        self.add_ticks(metric.slot(), i64::from(count) * metric.ticks(1.0));
    }

    #[inline]
    pub(crate) fn add_ticks(&mut self, slot: usize, ticks: i64) {
        self.0[slot] = self.0[slot].saturating_add(ticks);
    }

    /// Gives each total that is not 0, with its slot.
    #[inline]
    pub(crate) fn nonzero(&self) -> impl Iterator<Item = (usize, i64)> {
        self.0.iter().copied().enumerate().filter(|&(_, ticks)| ticks != 0)
    }

    /// Reads a total that counts things, such as tries.
    pub(crate) fn count(&self, metric: MetricId) -> u32 {
        (self[metric] / metric.ticks(1.0)) as u32
    }

    /// Adds a multiple of each total to the sum in its slot, as when a mean is worked out.
    #[inline]
    pub(crate) fn add_to(&self, sums: &mut [f64; SLOTS], weight: f64) {
        sums.iter_mut().zip(self.0).for_each(|(sum, ticks)| *sum += weight * ticks as f64);
    }
}

impl Index<MetricId> for Ledger {
    type Output = i64;

    #[inline(always)]
    fn index(&self, metric: MetricId) -> &i64 {
        &self.0[metric.slot()]
    }
}

/// Gives the greatest common divisor, or 0 if every number is 0.
pub(crate) fn common_factor(numbers: impl Iterator<Item = i64>) -> i64 {
    numbers.map(i64::saturating_abs).fold(0, |mut factor, mut other| {
        while other != 0 {
            (factor, other) = (other, factor % other);
        }
        factor
    })
}
