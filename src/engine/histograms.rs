//! What the solver or the sampler finds: the weight of each outcome, and a histogram of each total.

use super::graph::Tail;
use super::{Histogram, Metric, Moments, Outcome, SLOTS};
use std::collections::BTreeMap;

/// What the solver or the sampler found. Weights are chances, or counts of trials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Histograms {
    pub(crate) outcomes: BTreeMap<&'static Outcome, f64>,
    /// For each metric's slot: its totals in the trials that were lost, and in those won.
    pub(crate) totals: Box<[[Histogram; 2]; SLOTS]>,
    /// With this, something that has no chance here may still have a negligible one.
    pub(crate) tail: Option<Tail>,
    /// No outcome that a try can end in is less likely than this, wherever the try begins.
    pub(super) least_in_a_try: f64,
    /// These go by slot, for the totals whose histograms do not tell all.
    pub(crate) endless: BTreeMap<usize, Endless>,
}

/// What is known of a total that a loop adds to, or that the tail of a roll does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Endless {
    /// These are in ticks, and leave out no tail. With them the histogram may be empty, if it takes too much work.
    pub(crate) moments: Option<Moments>,
    pub(crate) has_no_min: bool,
    pub(crate) has_no_max: bool,
    /// These two say whether the tail that was left out may change a printed digit.
    pub(crate) mean_is_unsettled: bool,
    pub(crate) sd_is_unsettled: bool,
}

impl Histograms {
    /// Says whether a loop has made some total's histogram too much work.
    pub(crate) fn lacks_a_histogram(&self) -> bool {
        self.endless
            .keys()
            .any(|&slot| self.totals[slot].iter().all(|part| part.points().is_empty()))
    }

    /// A metric whose total has outgrown what can be held.
    pub(crate) fn overflowed(&self, metrics: &[Metric]) -> Option<Metric> {
        let is_full = |histogram: &Histogram| {
            histogram.points().last().is_some_and(|point| point.0 == i64::MAX)
        };
        metrics.iter().copied().find(|metric| self.totals[metric.slot()].iter().any(is_full))
    }
}
