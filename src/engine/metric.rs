//! The names and units of the totals that a trial runs up, as reports and the library show them.

use super::{Ledger, MetricId};
use std::ops::Index;

/// A unit is what a metric is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// The figure is a fraction from 0 to 1.
    Chance,
    /// The figure is in minutes of game time.
    Minutes,
    /// Any other unit goes by its name in the plural, such as `"sp"` or `"Hero Points"`.
    Of(&'static str),
}

impl Unit {
    /// Gives the unit as the CSV files name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chance => "probability",
            Self::Minutes => "minutes",
            Self::Of(name) => name,
        }
    }
}

/// A metric is a total over one trial, such as the money spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metric {
    id: MetricId,
    name: &'static str,
    noun: &'static str,
    unit: Unit,
}

impl Metric {
    pub(crate) const SUCCESSES: Self =
        Self::new(MetricId::SUCCESSES, "successes", Unit::Of("successes"));
    /// The engine counts the tries that are begun, and those that succeed.
    pub(crate) const TRIES: Self = Self::new(MetricId::TRIES, "tries", Unit::Of("tries"));
    /// Fatigue is what the ritual takes out of the caster.
    pub const FATIGUE: Self = Self::new(MetricId::FATIGUE, "fatigue", Unit::Of(""));
    /// Backlash counts the times that the magic turns on the caster.
    pub const BACKLASH: Self = Self::new(MetricId::BACKLASH, "backlash", Unit::Of(""));
    /// The cost is what is paid, in the system's own currency.
    pub const COST: Self = Self::new(MetricId::COST, "cost", Unit::Of(""));
    /// This is the time that passes in the game.
    pub const MINUTES: Self =
        Self::new(MetricId::MINUTES, "minutes", Unit::Minutes).spoken_as("time");
    /// This is what is paid in silver pieces, in systems that have coins.
    pub const SILVER: Self = Self::new(MetricId::SILVER, "silver", Unit::Of("sp"));

    /// A rule file can have this many metrics of its own.
    pub(crate) const MOST_OWN: usize = MetricId::MOST_OWN;

    /// Every system reports these, with 0 where it has no such rule.
    pub(crate) const STANDARD: [Self; 6] =
        [Self::SUCCESSES, Self::TRIES, Self::FATIGUE, Self::BACKLASH, Self::COST, Self::MINUTES];

    pub(crate) const fn new(id: MetricId, name: &'static str, unit: Unit) -> Self {
        Self { id, name, noun: name, unit }
    }

    /// Gives the same metric, with other words than its name for use in a sentence.
    pub(crate) const fn spoken_as(self, noun: &'static str) -> Self {
        Self { noun, ..self }
    }

    /// Gives one of a rule file's own metrics, which are numbered from 0.
    pub(crate) const fn own(number: usize, name: &'static str, unit: &'static str) -> Self {
        Self::new(MetricId::own(number), name, Unit::Of(unit))
    }

    /// Gives the same metric in a system's own unit, as in `Metric::COST.counted_in("Waka")`.
    pub(crate) const fn counted_in(self, unit: &'static str) -> Self {
        Self { unit: Unit::Of(unit), ..self }
    }

    /// Gives its name in files and on the command line.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Gives what it is counted in.
    pub fn unit(self) -> Unit {
        self.unit
    }

    /// Gives its name in a sentence.
    pub(crate) fn noun(self) -> &'static str {
        self.noun
    }

    #[inline(always)]
    pub(crate) const fn id(self) -> MetricId {
        self.id
    }

    pub(crate) fn is_own(self) -> bool {
        self.id.is_own()
    }

    #[inline]
    pub(crate) fn slot(self) -> usize {
        self.id.slot()
    }

    #[inline]
    pub(crate) fn ticks_per_unit(self) -> f64 {
        self.id.ticks_per_unit()
    }

    #[inline]
    pub(crate) fn ticks(self, amount: f64) -> i64 {
        self.id.ticks(amount)
    }

    pub(crate) fn amount(self, ticks: i64) -> f64 {
        self.id.amount(ticks)
    }
}

impl Index<Metric> for Ledger {
    type Output = i64;

    fn index(&self, metric: Metric) -> &i64 {
        &self[metric.id]
    }
}
