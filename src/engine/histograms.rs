//! What the solver or the sampler finds: the weight of each outcome, and a histogram of each total.

use super::graph::Tail;
use super::{Histogram, Metric, Moments, Outcome, SLOTS, Sheet};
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

impl Endless {
    /// Keeps all that is lacking in either. The moments are those of either, and must be replaced.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            moments: self.moments.or(other.moments),
            has_no_min: self.has_no_min || other.has_no_min,
            has_no_max: self.has_no_max || other.has_no_max,
            mean_is_unsettled: self.mean_is_unsettled || other.mean_is_unsettled,
            sd_is_unsettled: self.sd_is_unsettled || other.sd_is_unsettled,
        }
    }
}

impl Histograms {
    /// Gives those of a trial that ends in this failure before anything is spent.
    pub(crate) fn of_nothing(outcome: &Outcome, wanted: &[&Metric]) -> Self {
        let mut nothing = Self { outcomes: [(outcome.clone(), 1.0)].into(), ..Self::default() };
        wanted.iter().for_each(|metric| nothing.totals[metric.slot()][0] = Histogram::certain(0));
        nothing
    }

    /// Says whether some total's histogram was too much work.
    pub(crate) fn lacks_a_histogram(&self) -> bool {
        self.endless.keys().any(|&slot| self.lacks(slot))
    }

    fn lacks(&self, slot: usize) -> bool {
        self.endless.contains_key(&slot)
            && self.totals[slot].iter().all(|it| it.points().is_empty())
    }

    /// Gives a total's moments in ticks, over all trials.
    pub(super) fn moments(&self, slot: usize) -> Moments {
        self.endless.get(&slot).and_then(|it| it.moments).unwrap_or_else(|| {
            let mut moments = Moments::default();
            for &(total, weight) in self.totals[slot].iter().flat_map(Histogram::points) {
                moments.join(Moments { weight, mean: total as f64, squares: 0.0 });
            }
            moments
        })
    }

    /// Adds the chances of another ritual, which a share of the trials play. `sheet` lists the
    /// outcomes of both.
    pub(crate) fn mix_in(&mut self, other: &Self, share: f64, sheet: &Sheet) {
        for (outcome, chance) in &other.outcomes {
            let listed = sheet.outcome_id(outcome).map_or(outcome, |id| sheet.outcome(id));
            *self.outcomes.entry(listed.clone()).or_default() += share * chance;
        }
        let tails = self.tail.into_iter().chain(other.tail);
        self.tail = tails.max_by(|one, other| one.chance.total_cmp(&other.chance));
        for slot in 0..SLOTS {
            let is_lacking = self.lacks(slot) || other.lacks(slot);
            let known = self.endless.get(&slot).into_iter().chain(other.endless.get(&slot));
            if let Some(mut endless) = known.copied().reduce(Endless::or) {
                if let Some(moments) = &mut endless.moments {
                    *moments = self.moments(slot);
                    moments.join(other.moments(slot).weighted(share));
                }
                self.endless.insert(slot, endless);
            }
            for (mine, theirs) in self.totals[slot].iter_mut().zip(&other.totals[slot]) {
                match is_lacking {
                    true => *mine = Histogram::default(),
                    false => _ = mine.add(theirs, 0, share),
                }
            }
        }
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
