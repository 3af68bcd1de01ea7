//! The mean and the variance of one total, where its histogram would have no end.

use super::elimination::Elimination;
use super::order::Cycle;
use super::tries::{Totals, Work};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    weight: f64,
    pub(crate) mean: f64,
    /// This sums the weighted squares of the distances from the mean, so a large mean costs it no digits.
    squares: f64,
}

impl Moments {
    pub(crate) fn variance(self) -> f64 {
        self.squares / self.weight
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, squares: self.squares * factor * factor, ..self }
    }

    /// Chan, Golub and LeVeque (1979) give this way to join two groups.
    fn join(&mut self, other: Self) {
        if other.weight > 0.0 {
            let (gap, share) =
                (other.mean - self.mean, other.weight / (self.weight + other.weight));
            self.squares += other.squares + gap * gap * self.weight * share;
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }
}

impl Totals for Moments {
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
        self.join(Self {
            weight: other.weight * factor,
            mean: other.mean + shift as f64,
            squares: other.squares * factor,
        });
        4
    }

    fn add_sum(&mut self, one: &Self, other: &Self, work: &mut Work) -> Option<()> {
        let squares = one.squares * other.weight + other.squares * one.weight;
        self.join(Self { weight: one.weight * other.weight, mean: one.mean + other.mean, squares });
        work.spend(4)
    }

    /// The weights, the first moments and the second moments each solve one linear system.
    fn sum_visits(
        cycle: &Cycle,
        elimination: &Elimination,
        gains: &[i64],
        entering: &mut [Self],
        work: &mut Work,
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
