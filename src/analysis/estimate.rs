//! Defines [`Estimate`], a figure that is exact, sampled or missing, and how two of them are compared.

use crate::engine::{Metric, Outcome};
use crate::scenario::Measure;

/// An estimate is a figure from the solver, the sampler or both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub(crate) exact: Option<f64>,
    pub(crate) sampled: Option<f64>,
    pub(crate) interval: Option<(f64, f64)>,
    /// The sample has this number of trials, if there is a sample.
    pub(crate) trials: Option<u64>,
    /// If the solver ran, a figure that it lacks does not exist.
    pub(crate) was_solved: bool,
    /// The solver left out a negligible tail, so its 0 may not be quite 0.
    pub(crate) open_ended: bool,
    /// The ritual has no such metric.
    pub(crate) has_no_such_rule: bool,
    /// The figure may well exist, but was too much work to find.
    pub(crate) is_unknown: bool,
    /// The figure is unknown because best play needs a limit on tries, which a figure until success lacks.
    pub(crate) is_left_out: bool,
    /// The figure is the least or the greatest value of a total that has no such limit.
    pub(crate) is_unbounded: bool,
    /// A formula has no value here, as when it divides by 0.
    pub(crate) is_undefined: bool,
}

impl Estimate {
    pub(crate) fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    pub(crate) fn no_such_rule() -> Self {
        Self { has_no_such_rule: true, ..Self::default() }
    }

    pub(crate) fn left_out() -> Self {
        Self { is_unknown: true, is_left_out: true, ..Self::default() }
    }

    pub(crate) fn exactly(value: f64) -> Self {
        Self { exact: Some(value), was_solved: true, ..Self::default() }
    }

    /// Gives the solver's figure, if it ran and the figure exists.
    pub fn exact(&self) -> Option<f64> {
        self.exact
    }

    /// Gives the sampler's figure, if it ran and the figure exists.
    pub fn sampled(&self) -> Option<f64> {
        self.sampled
    }

    /// Gives the 95% interval of the sampler's figure.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.interval
    }

    /// Gives the exact figure, or else the sampled one. A figure for each success does not exist when nothing succeeds.
    pub fn value(&self) -> Option<f64> {
        self.exact.or(self.sampled)
    }

    /// Says whether there is a figure, and it is not 0.
    pub(crate) fn is_nonzero(&self) -> bool {
        self.value().is_some_and(|value| value != 0.0)
    }

    /// Says whether it has no figure because nothing succeeds.
    pub(crate) fn is_never(&self) -> bool {
        self.value().is_none()
            && !(self.has_no_such_rule || self.is_unknown || self.is_unbounded || self.is_undefined)
    }

    /// Gives the trials played, if they are all that the figure rests on.
    pub(crate) fn trials_if_unsolved(&self) -> Option<u64> {
        self.trials.filter(|_| !self.was_solved)
    }

    /// Gives how far the truth may be from [`Self::value`]: 0 if that is exact.
    pub(crate) fn margin(&self) -> f64 {
        match (self.exact, self.sampled, self.interval) {
            (None, Some(value), Some((low, high))) => (value - low).max(high - value),
            _ => 0.0,
        }
    }

    /// Gives the first of the least and the first of the greatest, among figures that exist.
    pub(crate) fn extremes<T>(
        figures: impl Iterator<Item = (T, Self)> + Clone,
    ) -> Option<[(T, Self); 2]> {
        let extreme = |sign: f64| {
            let existing = figures.clone().filter(|figure| figure.1.value().is_some());
            existing.reduce(|best, next| {
                if next.1.minus(&best.1).is_some_and(|d| d.amount * sign > 0.0) {
                    next
                } else {
                    best
                }
            })
        };
        Some([extreme(-1.0)?, extreme(1.0)?])
    }

    /// Says whether two figures differ by more than the noise, or only one of them exists.
    pub(crate) fn differs_significantly(&self, other: &Self) -> bool {
        match self.minus(other) {
            Some(difference) => difference.is_significant(),
            None => {
                self.value().is_some() != other.value().is_some()
                    && !self.is_unknown
                    && !other.is_unknown
            }
        }
    }

    /// Subtracts `other`. Margins add, which holds however two samples of one seed are correlated.
    pub(crate) fn minus(&self, other: &Self) -> Option<Difference> {
        let (mine, theirs) = (self.value()?, other.value()?);
        let is_rounding = (mine - theirs).abs() <= 1e-11 * mine.abs().max(theirs.abs());
        Some(Difference {
            amount: if is_rounding { 0.0 } else { mine - theirs },
            margin: self.margin() + other.margin(),
        })
    }
}

impl Measure {
    /// Picks the measure to quote for a metric: until success if that differs from per success, and otherwise per success.
    pub(crate) fn headline(metric: &Metric, figure: impl Fn(&Self) -> Estimate) -> Self {
        let (until, each) = (Self::until_success(metric), Self::per_success(metric));
        // Less than a thousandth would not show in the three digits that sentences give.
        let least = 1e-3 * figure(&each).value().unwrap_or_default().abs();
        let difference = figure(&until).minus(&figure(&each));
        let differs =
            difference.is_some_and(|gap| gap.is_significant() && gap.amount.abs() > least);
        let is_the_only_one = figure(&until).value().is_some() && figure(&each).value().is_none();
        if differs || is_the_only_one { until } else { each }
    }

    /// Gives the one figure to quote for several rituals: that until success, if it leads for any and all have one.
    pub(crate) fn headline_among(
        metric: &Metric,
        mut rituals: impl Iterator<Item = impl Fn(&Self) -> Estimate> + Clone,
    ) -> Self {
        let until = Self::until_success(metric);
        let leads = rituals.clone().any(|figure| Self::headline(metric, figure) == until);
        if leads && !rituals.any(|figure| figure(&until).is_left_out) {
            until
        } else {
            Self::per_success(metric)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Difference {
    pub(crate) amount: f64,
    pub(crate) margin: f64,
}

impl Difference {
    pub(crate) fn is_noise(&self) -> bool {
        self.margin > 0.0 && self.amount.abs() <= self.margin
    }

    /// Says whether the two figures certainly differ.
    pub(crate) fn is_significant(&self) -> bool {
        self.amount.abs() > self.margin
    }
}

/// This is one metric's mean among the trials that had one outcome.
#[derive(Clone, Debug)]
pub(crate) struct MeanByOutcome {
    pub(crate) outcome: Outcome,
    pub(crate) metric: Metric,
    pub(crate) mean: Estimate,
}
