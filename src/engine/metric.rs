//! The totals that a trial runs up.

use std::ops::Index;

/// How many totals a trial can keep.
pub(crate) const SLOTS: usize = FIRST_OWN_SLOT + Metric::MOST_OWN + 3;
const FIRST_OWN_SLOT: usize = 7;

/// What a metric is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// A fraction from 0 to 1.
    Chance,
    /// Minutes of game time.
    Minutes,
    /// Anything else, by its name in the plural: `"sp"`, `"Hero Points"`.
    Of(&'static str),
}

impl Unit {
    /// The unit as the CSV files name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chance => "probability",
            Self::Minutes => "minutes",
            Self::Of(name) => name,
        }
    }
}

/// A total over one trial, such as the money spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metric {
    slot: usize,
    name: &'static str,
    unit: Unit,
}

impl Metric {
    /// Tries that succeeded. The engine counts them.
    pub(crate) const SUCCESSES: Self = Self::at(0, "successes", Unit::Of("successes"));
    /// Tries begun. The engine counts them.
    pub(crate) const TRIES: Self = Self::at(1, "tries", Unit::Of("tries"));
    /// What the ritual takes out of the caster.
    pub const FATIGUE: Self = Self::at(2, "fatigue", Unit::Of(""));
    /// The times that the magic turns on the caster.
    pub const BACKLASH: Self = Self::at(3, "backlash", Unit::Of(""));
    /// What is paid, in the system's own currency.
    pub const COST: Self = Self::at(4, "cost", Unit::Of(""));
    /// Game time.
    pub const MINUTES: Self = Self::at(5, "minutes", Unit::Minutes);
    /// What is paid, in silver pieces, for systems that have coins.
    pub const SILVER: Self = Self::at(6, "silver", Unit::Of("sp"));

    /// Of a campaign.
    pub(crate) const STEPS_WON: Self = Self::at(SLOTS - 3, "steps_won", Unit::Of("steps"));
    /// This total is never reported. It holds what [`Ledger::record_failure`] was given.
    pub(super) const RECORDED_FAILURE: Self = Self::at(SLOTS - 2, "", Unit::Of(""));
    pub(crate) const STEPS_BEGUN: Self = Self::at(SLOTS - 1, "", Unit::Of(""));

    /// How many a rule file can have beyond those.
    pub(crate) const MOST_OWN: usize = 18;

    /// Every system reports these, with 0 where it has no such rule.
    pub(crate) const STANDARD: [Self; 6] =
        [Self::SUCCESSES, Self::TRIES, Self::FATIGUE, Self::BACKLASH, Self::COST, Self::MINUTES];

    const fn at(slot: usize, name: &'static str, unit: Unit) -> Self {
        Self { slot, name, unit }
    }

    /// Gives one of a rule file's own metrics, which are numbered from 0.
    pub(crate) const fn own(number: usize, name: &'static str, unit: &'static str) -> Self {
        assert!(number < Self::MOST_OWN, "own metrics are numbered 0 to 17");
        Self::at(FIRST_OWN_SLOT + number, name, Unit::Of(unit))
    }

    /// The same metric, in a system's own unit: `Metric::COST.counted_in("Waka")`.
    pub(crate) const fn counted_in(self, unit: &'static str) -> Self {
        Self::at(self.slot, self.name, Unit::Of(unit))
    }

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is counted in.
    pub fn unit(self) -> Unit {
        self.unit
    }

    /// The name in a sentence.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::MINUTES => "time",
            Self::STEPS_WON => "steps won",
            _ => self.name,
        }
    }

    pub(crate) fn is_own(self) -> bool {
        (FIRST_OWN_SLOT..FIRST_OWN_SLOT + Self::MOST_OWN).contains(&self.slot)
    }

    pub(crate) fn slot(self) -> usize {
        self.slot
    }

    /// Totals are whole numbers of small ticks, so that equal totals are equal to the last bit
    /// in whatever order they were added up. A minute's ticks are microseconds.
    #[inline]
    pub(crate) fn ticks_per_unit(self) -> f64 {
        if self.slot == Self::MINUTES.slot { 60e6 } else { 1e6 }
    }

    #[inline]
    pub(crate) fn ticks(self, amount: f64) -> i64 {
        (amount * self.ticks_per_unit() + 0.5f64.copysign(amount)) as i64
    }

    pub(crate) fn amount(self, ticks: i64) -> f64 {
        ticks as f64 / self.ticks_per_unit()
    }
}

/// A trial's totals, or what one step adds to them, in ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ledger(pub(crate) [i64; SLOTS]);

impl Ledger {
    #[inline]
    pub(crate) fn add(&mut self, metric: Metric, amount: f64) {
        self.add_ticks(metric.slot, metric.ticks(amount));
    }

    #[inline]
    pub(crate) fn add_ticks(&mut self, slot: usize, ticks: i64) {
        self.0[slot] = self.0[slot].saturating_add(ticks);
    }

    /// Each total that is not 0, by its slot.
    #[inline]
    pub(crate) fn gained(&self) -> impl Iterator<Item = (usize, i64)> {
        self.0.iter().copied().enumerate().filter(|&(_, ticks)| ticks != 0)
    }

    /// A total that counts things, such as tries.
    pub(crate) fn count(&self, metric: Metric) -> u32 {
        (self[metric] / metric.ticks(1.0)) as u32
    }
}

impl Index<Metric> for Ledger {
    type Output = i64;

    fn index(&self, metric: Metric) -> &i64 {
        &self.0[metric.slot]
    }
}
