//! The two forms in which the solver carries a total's distribution: a histogram, or only its
//! moments.
//!
//! Both offer the same few operations, so the solver is written once for either.

use crate::engine::graph::{CYCLE_RESIDUAL, Cycle, Elimination};
use crate::engine::{Histogram, Moments};

/// Making or finding a distribution takes about as long as this many additions.
pub(super) const SUMS_FOR_A_LOOKUP: usize = 16;

/// This is the work that the solver may still do.
pub(super) struct SolverBudget {
    pub(super) sums_left: u64,
    pub(super) most_points: usize,
}

impl SolverBudget {
    #[inline]
    pub(super) fn spend(&mut self, sums: usize) -> Option<()> {
        self.sums_left = self.sums_left.checked_sub(sums as u64)?;
        Some(())
    }
}

/// This is the distribution of a total among the trials that come to some place. Its weight is
/// their chance.
pub(super) trait TotalDistribution: Clone + Default {
    /// This is a value of the total, or of several totals together.
    type Total: Copy + Default + PartialEq;

    fn certain(total: Self::Total) -> Self;

    fn weight(&self) -> f64;

    /// Counts the points that it holds.
    fn size(&self) -> usize;

    /// Adds `other`, with `shift` added to its totals and its weights multiplied by `factor`. Gives
    /// the sums that this took.
    fn add(&mut self, other: &Self, shift: Self::Total, factor: f64) -> usize;

    /// Adds the convolution of two distributions, which is that of the sum of two independent
    /// totals.
    fn add_sum(&mut self, one: &Self, other: &Self, work: &mut SolverBudget) -> Option<()>;

    fn trim(&mut self) {}

    /// Turns what enters at each state of a cycle that adds to the total into the sum of all its
    /// visits there, and says whether it could. If not, the cycle must be iterated, as a histogram's
    /// always is. This gives up at once where that would take too long.
    fn sum_visits(
        cycle: &Cycle,
        elimination: &Elimination,
        _gains: &[Self::Total],
        entering: &mut [Self],
        work: &mut SolverBudget,
    ) -> Option<bool> {
        let weights = Vec::from_iter(entering.iter().map(Self::weight));
        let entered: f64 = weights.iter().sum();
        let iterations =
            -CYCLE_RESIDUAL.ln() * cycle.returns(&elimination.visits(weights)) / entered;
        let sums =
            iterations * (SUMS_FOR_A_LOOKUP * (entering.len() + cycle.branches.len())) as f64;
        (sums <= work.sums_left as f64).then_some(false)
    }
}

impl TotalDistribution for Histogram {
    type Total = i64;

    fn certain(total: i64) -> Self {
        Self::certain(total)
    }

    fn weight(&self) -> f64 {
        self.weight()
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.points().len()
    }

    #[inline(always)]
    fn add(&mut self, other: &Self, shift: i64, factor: f64) -> usize {
        self.add(other, shift, factor)
    }

    #[inline]
    fn add_sum(&mut self, one: &Self, other: &Self, work: &mut SolverBudget) -> Option<()> {
        other.points().iter().try_for_each(|&(gain, chance)| {
            work.spend(self.add(one, gain, chance)).filter(|()| self.size() <= work.most_points)
        })
    }

    #[inline]
    fn trim(&mut self) {
        self.trim();
    }
}

impl TotalDistribution for Moments {
    type Total = i64;

    fn certain(total: i64) -> Self {
        Self { weight: 1.0, mean: total as f64, squares: 0.0 }
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn size(&self) -> usize {
        usize::from(self.weight > 0.0)
    }

    fn add(&mut self, other: &Self, shift: i64, factor: f64) -> usize {
        self.join(Self { mean: other.mean + shift as f64, ..other.weighted(factor) });
        4
    }

    fn add_sum(&mut self, one: &Self, other: &Self, work: &mut SolverBudget) -> Option<()> {
        self.join(one.convolved(*other));
        work.spend(4)
    }

    /// The weights, the first moments and the second moments each solve one linear system.
    fn sum_visits(
        cycle: &Cycle,
        elimination: &Elimination,
        gains: &[i64],
        entering: &mut [Self],
        work: &mut SolverBudget,
    ) -> Option<bool> {
        let mut all = Self::default();
        entering.iter().for_each(|it| all.join(*it));
        let from_the_mean = |it: &Self| it.mean - all.mean;
        let weights = elimination.visits(entering.iter().map(|it| it.weight).collect());
        let mut firsts = Vec::from_iter(entering.iter().map(|it| it.weight * from_the_mean(it)));
        for branch in &cycle.branches {
            firsts[branch.to] += branch.chance * gains[branch.gain] as f64 * weights[branch.from];
        }
        let firsts = elimination.visits(firsts);
        let mut seconds = Vec::from_iter(
            entering.iter().map(|it| it.squares + it.weight * from_the_mean(it).powi(2)),
        );
        for branch in &cycle.branches {
            let gain = gains[branch.gain] as f64;
            seconds[branch.to] +=
                branch.chance * gain * (2.0 * firsts[branch.from] + gain * weights[branch.from]);
        }
        for (place, second) in elimination.visits(seconds).into_iter().enumerate() {
            let (weight, shift) =
                (weights[place], firsts[place] / weights[place].max(f64::MIN_POSITIVE));
            entering[place] = Self {
                weight,
                mean: all.mean + shift,
                squares: (second - shift * firsts[place]).max(0.0),
            };
        }
        work.spend(8 * cycle.branches.len()).map(|()| true)
    }
}
