//! What the solver or the sampler finds: the weight of each outcome, and a histogram of each total.

use super::graph::Tail;
use super::{Histogram, Metric, Moments, Outcome, SLOTS};
use std::collections::BTreeMap;

/// The weights are chances if they come from the solver, and counts of trials if from the sampler.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Histograms {
    pub(crate) outcomes: BTreeMap<Outcome, f64>,
    /// Each slot has one histogram for the trials that were lost, and one for those that were won.
    pub(crate) totals: Box<[[Histogram; 2]; SLOTS]>,
    /// If a tail was left out, something that has no chance here may still have a negligible one.
    pub(crate) tail: Option<Tail>,
    /// No outcome that a try can end in is less likely than this, wherever the try begins.
    pub(crate) least_in_a_try: f64,
    /// These go by slot, for the totals whose histograms do not tell all.
    pub(crate) endless: BTreeMap<usize, Endless>,
}

/// This is what is known of a total that a loop, or the tail of a roll, can add to without end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Endless {
    /// These are in ticks, and leave out no tail. With them the histogram may be empty, if it takes
    /// too much work.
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

    /// Finds a metric whose total has outgrown 64 bits.
    pub(crate) fn overflowed<'a>(
        &self,
        metrics: impl IntoIterator<Item = &'a Metric>,
    ) -> Option<&'a Metric> {
        let is_full = |histogram: &Histogram| {
            histogram.points().last().is_some_and(|point| point.0 == i64::MAX)
        };
        metrics.into_iter().find(|metric| self.totals[metric.slot()].iter().any(is_full))
    }
}
