//! The mean and the variance of one total, for use where its histogram would have no end.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    pub(super) weight: f64,
    pub(crate) mean: f64,
    /// This sums the weighted squares of the distances from the mean, so a large mean costs it no
    /// digits.
    pub(super) squares: f64,
}

impl Moments {
    pub(crate) fn variance(self) -> f64 {
        self.squares / self.weight
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, squares: self.squares * factor * factor, ..self }
    }

    /// Gives the moments of the sum of two independent totals.
    pub(super) fn convolved(self, other: Self) -> Self {
        let squares = self.squares * other.weight + other.squares * self.weight;
        Self { weight: self.weight * other.weight, mean: self.mean + other.mean, squares }
    }

    pub(super) fn weighted(self, factor: f64) -> Self {
        Self { weight: self.weight * factor, squares: self.squares * factor, ..self }
    }

    /// Joins two groups, by the formula of Chan, Golub and LeVeque (1979).
    pub(super) fn join(&mut self, other: Self) {
        if other.weight > 0.0 {
            let (gap, share) =
                (other.mean - self.mean, other.weight / (self.weight + other.weight));
            self.squares += other.squares + gap * gap * self.weight * share;
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }
}
