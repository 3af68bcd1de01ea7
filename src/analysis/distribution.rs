//! Computes the statistics of one metric's distribution, whether exact or sampled.

use crate::engine::{Endless, Histogram, Metric};
use crate::scenario::Statistic;

/// A distribution has values in rising order, each with its weight: a chance, or a count of trials.
#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    pub(crate) points: Vec<(f64, f64)>,
    pub(crate) weight: f64,
    is_counted: bool,
    /// Its moments are in the metric's unit. With them there may be no points.
    endless: Endless,
}

/// An absence says why the solver has no figure for a statistic of a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absence {
    /// The total has no limit on that side.
    Unbounded,
    /// The figure rests on a tail that cannot be followed far enough. No sample can tell it either.
    Unsettled,
    /// A loop makes the histogram too much work.
    NoHistogram,
}

impl Distribution {
    pub(super) fn new(points: Vec<(f64, f64)>, is_counted: bool) -> Self {
        let weight = points.iter().fold(0.0, |sum, point| sum + point.1);
        Self { weight, points, is_counted, endless: Endless::default() }
    }

    pub(super) fn of(metric: &Metric, parts: &[Histogram], is_counted: bool) -> Self {
        let mut all = Histogram::default();
        for part in parts {
            all.add(part, 0, 1.0);
        }
        Self::new(
            all.points().iter().map(|&(ticks, weight)| (metric.amount(ticks), weight)).collect(),
            is_counted,
        )
    }

    /// `endless` has its moments in ticks.
    pub(super) fn with(self, metric: &Metric, endless: Endless) -> Self {
        let moments = endless.moments.map(|moments| moments.scaled(1.0 / metric.ticks_per_unit()));
        Self { endless: Endless { moments, ..endless }, ..self }
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.points.len() <= 1 && self.endless.moments.is_none()
    }

    pub(crate) fn absence(&self, statistic: Statistic) -> Option<Absence> {
        let Endless { moments, has_no_min, has_no_max, mean_is_unsettled, sd_is_unsettled } =
            self.endless;
        match statistic {
            Statistic::Mean => mean_is_unsettled.then_some(Absence::Unsettled),
            Statistic::Sd => sd_is_unsettled.then_some(Absence::Unsettled),
            Statistic::Min if has_no_min => Some(Absence::Unbounded),
            Statistic::Max if has_no_max => Some(Absence::Unbounded),
            _ => (moments.is_some() && self.points.is_empty()).then_some(Absence::NoHistogram),
        }
    }

    pub(crate) fn mean(&self) -> f64 {
        let (mean, size) = match self.endless.moments {
            Some(moments) => (
                moments.mean,
                if self.endless.has_no_min || self.min() < 0.0 {
                    moments.variance().sqrt()
                } else {
                    0.0
                },
            ),
            None => (self.mean_of_the_points(), (-self.min()).max(0.0)),
        };
        // Where gains and losses cancel, all that is left is rounding.
        if mean.abs() < 1e-13 * size { 0.0 } else { mean }
    }

    fn mean_of_the_points(&self) -> f64 {
        // The sum starts from the least value, so that a constant's mean is that constant to the last bit.
        let least = self.min();
        least
            + self.points.iter().map(|(value, weight)| (value - least) * weight).sum::<f64>()
                / self.weight
    }

    /// A sample's variance is not corrected by n − 1.
    pub(crate) fn variance(&self) -> f64 {
        if let Some(moments) = self.endless.moments {
            return moments.variance();
        }
        let mean = self.mean();
        self.points.iter().map(|(value, weight)| (value - mean).powi(2) * weight).sum::<f64>()
            / self.weight
    }

    pub(crate) fn min(&self) -> f64 {
        self.points.first().map_or(0.0, |point| point.0)
    }

    pub(crate) fn max(&self) -> f64 {
        self.points.last().map_or(0.0, |point| point.0)
    }

    /// Gives the least value with at least this share at or below it, which is the nearest-rank method.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        // Exact chances carry rounding, and 0.7 + 0.25 must count as 95%.
        let rank = share * self.weight * if self.is_counted { 1.0 - 1e-15 } else { 1.0 - 1e-11 };
        let mut below = 0.0;
        let reached = self.points.iter().find(|point| {
            below += point.1;
            below >= rank
        });
        reached.map_or(self.max(), |point| point.0)
    }

    pub(crate) fn statistic(&self, statistic: Statistic) -> f64 {
        match (statistic, share(statistic)) {
            (_, Some(share)) => self.quantile(share),
            (Statistic::Sd, _) => self.variance().sqrt(),
            (Statistic::Min, _) => self.min(),
            (Statistic::Max, _) => self.max(),
            _ => self.mean(),
        }
    }

    pub(crate) fn weight_of(&self, value: f64) -> f64 {
        self.points
            .binary_search_by(|point| point.0.total_cmp(&value))
            .map_or(0.0, |at| self.points[at].1)
    }
}

/// Gives the share at or below a percentile.
pub(super) fn share(statistic: Statistic) -> Option<f64> {
    match statistic {
        Statistic::P5 => Some(0.05),
        Statistic::P25 => Some(0.25),
        Statistic::Median => Some(0.5),
        Statistic::P75 => Some(0.75),
        Statistic::P95 => Some(0.95),
        Statistic::P99 => Some(0.99),
        Statistic::Mean | Statistic::Sd | Statistic::Min | Statistic::Max => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_of_1_to_100_are_by_nearest_rank() {
        for (weight, is_counted) in [(1.0, true), (0.01, false)] {
            let values = Distribution::new(
                (1..=100).map(|value| (f64::from(value), weight)).collect(),
                is_counted,
            );
            let statistics = Statistic::ALL.map(|statistic| values.statistic(statistic));
            assert_eq!(statistics[2..], [1.0, 5.0, 25.0, 50.0, 75.0, 95.0, 99.0, 100.0]);
            assert!((statistics[0] - 50.5).abs() < 1e-12);
        }
    }
}
