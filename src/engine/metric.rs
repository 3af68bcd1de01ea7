//! The names and units of the totals that a trial runs up, as reports and the library show them.

use super::{Ledger, MetricId, SharedText};
use std::ops::Index;

/// A unit is what a metric is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit<'a> {
    /// The figure is a fraction from 0 to 1.
    Chance,
    /// The figure is in minutes of game time.
    Minutes,
    /// Any other unit goes by its name in the plural, such as `"sp"` or `"Hero Points"`.
    Of(&'a str),
}

impl<'a> Unit<'a> {
    /// Gives the unit as the CSV files name it.
    pub fn name(self) -> &'a str {
        match self {
            Self::Chance => "probability",
            Self::Minutes => "minutes",
            Self::Of(name) => name,
        }
    }
}

/// This is a [`Unit`] that keeps its name, for a value that outlives the sheet it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OwnedUnit {
    Chance,
    Minutes,
    Of(SharedText),
}

impl OwnedUnit {
    pub(crate) fn as_unit(&self) -> Unit<'_> {
        match self {
            Self::Chance => Unit::Chance,
            Self::Minutes => Unit::Minutes,
            Self::Of(name) => Unit::Of(name),
        }
    }
}

impl From<Unit<'_>> for OwnedUnit {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Chance => Self::Chance,
            Unit::Minutes => Self::Minutes,
            Unit::Of(name) => Self::Of(name.into()),
        }
    }
}

/// A metric is a total over one trial, such as the money spent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Metric {
    id: MetricId,
    name: SharedText,
    /// A sentence uses these words in place of the name.
    noun: Option<SharedText>,
    unit: OwnedUnit,
}

impl Metric {
    pub(crate) const SUCCESSES: &'static Self =
        &Self::built_in(MetricId::SUCCESSES, "successes", "successes");
    /// The engine counts the tries that are begun, and those that succeed.
    pub(crate) const TRIES: &'static Self = &Self::built_in(MetricId::TRIES, "tries", "tries");
    /// Fatigue is what the ritual takes out of the caster.
    pub const FATIGUE: &'static Self = &Self::built_in(MetricId::FATIGUE, "fatigue", "");
    /// Backlash counts the times that the magic turns on the caster.
    pub const BACKLASH: &'static Self = &Self::built_in(MetricId::BACKLASH, "backlash", "");
    /// The cost is what is paid, in the system's own currency.
    pub const COST: &'static Self = &Self::built_in(MetricId::COST, "cost", "");
    /// This is the time that passes in the game.
    pub const MINUTES: &'static Self = &Self {
        id: MetricId::MINUTES,
        name: SharedText::Static("minutes"),
        noun: Some(SharedText::Static("time")),
        unit: OwnedUnit::Minutes,
    };
    /// This is what is paid in silver pieces, in systems that have coins.
    pub const SILVER: &'static Self = &Self::built_in(MetricId::SILVER, "silver", "sp");

    /// A rule file can have this many metrics of its own.
    pub(crate) const MOST_OWN: usize = MetricId::MOST_OWN;

    /// Every system reports these, with 0 where it has no such rule.
    pub(crate) const STANDARD: [&'static Self; 6] =
        [Self::SUCCESSES, Self::TRIES, Self::FATIGUE, Self::BACKLASH, Self::COST, Self::MINUTES];

    pub(crate) const fn built_in(id: MetricId, name: &'static str, unit: &'static str) -> Self {
        Self {
            id,
            name: SharedText::Static(name),
            noun: None,
            unit: OwnedUnit::Of(SharedText::Static(unit)),
        }
    }

    /// Gives a built-in metric that has other words than its name for use in a sentence.
    pub(crate) const fn with_noun(
        id: MetricId,
        name: &'static str,
        noun: &'static str,
        unit: &'static str,
    ) -> Self {
        Self {
            id,
            name: SharedText::Static(name),
            noun: Some(SharedText::Static(noun)),
            unit: OwnedUnit::Of(SharedText::Static(unit)),
        }
    }

    /// Gives one of a rule file's own metrics, which are numbered from 0.
    pub(crate) fn own(number: usize, name: &str, unit: &str) -> Self {
        Self {
            id: MetricId::own(number),
            name: name.into(),
            noun: None,
            unit: Unit::Of(unit).into(),
        }
    }

    /// Gives the same metric in a system's own unit, as in `Metric::COST.counted_in("mana")`.
    pub(crate) fn counted_in(&self, unit: &str) -> Self {
        Self { unit: Unit::Of(unit).into(), ..self.clone() }
    }

    /// Gives the same metric with other words for use in a sentence.
    pub(crate) fn called(self, noun: &str) -> Self {
        Self { noun: Some(noun.into()), ..self }
    }

    /// Gives its name in files and on the command line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives what it is counted in.
    pub fn unit(&self) -> Unit<'_> {
        self.unit.as_unit()
    }

    /// Gives its name in a sentence.
    pub(crate) fn noun(&self) -> &str {
        self.noun.as_ref().unwrap_or(&self.name)
    }

    #[inline(always)]
    pub(crate) const fn id(&self) -> MetricId {
        self.id
    }

    pub(crate) fn is_own(&self) -> bool {
        self.id.is_own()
    }

    #[inline]
    pub(crate) fn slot(&self) -> usize {
        self.id.slot()
    }

    #[inline]
    pub(crate) fn ticks_per_unit(&self) -> f64 {
        self.id.ticks_per_unit()
    }

    pub(crate) fn amount(&self, ticks: i64) -> f64 {
        self.id.amount(ticks)
    }
}

impl Index<&Metric> for Ledger {
    type Output = i64;

    fn index(&self, metric: &Metric) -> &i64 {
        &self[metric.id]
    }
}
