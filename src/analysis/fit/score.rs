//! Says how well some values of the keys meet the targets.

use crate::analysis::search::Score;
use crate::scenario::Condition;

/// Less is better in each field, and an earlier field outweighs all later ones.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Penalty {
    /// This counts the rituals that were allowed and are now forbidden.
    pub(super) forbidden: usize,
    broken_bounds: usize,
    squared_misses: f64,
    /// Every miss of a target of 0 is scaled to the same size, so these are summed as they are.
    misses_of_zero: f64,
    /// This is how far the values lie from those as written.
    pub(super) distance: f64,
}

impl Penalty {
    /// With `are_all_bounds`, what a bound has to spare counts as its miss.
    pub(super) fn of(target: &Condition, figure: Option<f64>, are_all_bounds: bool) -> Self {
        let is_broken = target.is_broken_by(figure);
        let missed = figure.filter(|_| is_broken || are_all_bounds || !target.is_a_bound());
        let miss = missed.map_or(0.0, |figure| target.scaled_miss(figure));
        Self {
            broken_bounds: is_broken.into(),
            squared_misses: miss * miss,
            misses_of_zero: missed.filter(|_| target.amount == 0.0).map_or(0.0, f64::abs),
            ..Self::default()
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            forbidden: self.forbidden + other.forbidden,
            broken_bounds: self.broken_bounds + other.broken_bounds,
            squared_misses: self.squared_misses + other.squared_misses,
            misses_of_zero: self.misses_of_zero + other.misses_of_zero,
            distance: self.distance + other.distance,
        }
    }
}

impl Score for Penalty {
    fn is_perfect(&self) -> bool {
        !Self::default().is_better_than(self)
    }

    /// Sums that differ only by rounding are equal.
    fn is_better_than(&self, other: &Self) -> bool {
        let order =
            |one: f64, other: f64| match (one - other).abs() <= 1e-10 * one.max(other) + 1e-14 {
                true => std::cmp::Ordering::Equal,
                false => one.total_cmp(&other),
            };
        let counts =
            (self.forbidden, self.broken_bounds).cmp(&(other.forbidden, other.broken_bounds));
        let misses = order(self.squared_misses, other.squared_misses)
            .then(order(self.misses_of_zero, other.misses_of_zero));
        counts.then(misses).then(order(self.distance, other.distance)).is_lt()
    }
}
