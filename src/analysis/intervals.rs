//! Computes confidence intervals: the 95% ones of reports, and the all but certain ones of `check`.

use super::Distribution;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use std::sync::LazyLock;

pub(super) type Interval = (f64, f64);

pub(super) static Z: LazyLock<f64> = LazyLock::new(|| Normal::standard().inverse_cdf(0.975));

/// A formula has no bound that holds for any distribution, so `check` takes so many of its 95%
/// margins. That is about six standard errors.
pub(super) const SURE_MARGINS: f64 = 3.0;

/// Gives Student's t for a 95% interval, which past a few thousand trials is the normal's z.
fn t(trials: f64) -> Option<f64> {
    if trials > 10_000.0 {
        Some(*Z)
    } else {
        Some(StudentsT::new(0.0, 1.0, trials - 1.0).ok()?.inverse_cdf(0.975))
    }
}

/// Gives the score interval of Wilson (1927).
pub(super) fn wilson(count: f64, trials: f64) -> Interval {
    let z2 = *Z * *Z;
    let centre = (count + z2 / 2.0) / (trials + z2);
    let half = *Z / (trials + z2) * (count * (trials - count) / trials + z2 / 4.0).sqrt();
    (
        if count == 0.0 { 0.0 } else { centre - half },
        if count == trials { 1.0 } else { centre + half },
    )
}

/// Gives the interval around a mean of a sample's trials that have this variance. It goes below 0 only if the sample does.
pub(super) fn around(mean: f64, variance: f64, sample: &Distribution) -> Option<Interval> {
    let half = t(sample.weight)? * (variance.max(0.0) / (sample.weight - 1.0)).sqrt();
    Some((if sample.min() < 0.0 { mean - half } else { (mean - half).max(0.0) }, mean + half))
}

pub(super) fn mean(sample: &Distribution) -> Option<Interval> {
    around(sample.mean(), sample.variance(), sample)
}

/// Gives the interval between the order statistics that the share's own interval reaches.
pub(super) fn quantile(sample: &Distribution, share: f64) -> Interval {
    let (low, high) = wilson(share * sample.weight, sample.weight);
    (sample.quantile(low), sample.quantile(high))
}

/// These bounds hold for any distribution and any number of trials, and each misses with a chance of at most
/// `risk`. Normal intervals would not do: rare costs are far from normal in the tails.
#[derive(Clone, Copy, Debug)]
pub(super) struct SureBounds {
    pub(super) risk: f64,
}

impl SureBounds {
    /// These bounds are for a mean's lower end, where no greatest total is known. That end holds
    /// for totals capped at any power of two, so the risk is shared among those caps.
    pub(super) fn for_any_cap(self) -> Self {
        Self { risk: self.risk / 128.0 }
    }

    /// Gives Chernoff's bound: the chances whose divergence from the sample's is small enough.
    pub(super) fn chance(self, seen: f64, trials: f64) -> Interval {
        let most = (2.0 / self.risk).ln() / trials;
        let part =
            |seen: f64, chance: f64| if seen > 0.0 { seen * (seen / chance).ln() } else { 0.0 };
        let edge = |mut outside: f64| {
            let mut inside = seen;
            for _ in 0..80 {
                let middle = f64::midpoint(inside, outside);
                if part(seen, middle) + part(1.0 - seen, 1.0 - middle) <= most {
                    inside = middle
                } else {
                    outside = middle
                }
            }
            outside
        };
        (edge(0.0), edge(1.0))
    }

    /// Gives the empirical Bernstein bound of Maurer and Pontil (2009), theorem 4.
    pub(super) fn mean(self, mean: f64, sd: f64, range: f64, trials: f64) -> Interval {
        let per_trial = (4.0 / self.risk).ln() / (trials - 1.0).max(f64::MIN_POSITIVE);
        let half = sd * (2.0 * per_trial).sqrt() + 7.0 / 3.0 * range * per_trial;
        (mean - half, mean + half)
    }

    /// Gives the bound of Maurer and Pontil (2009), theorem 10.
    pub(super) fn sd(self, sd: f64, range: f64, trials: f64) -> Interval {
        let half = range
            * (2.0 * (2.0 / self.risk).ln() / (trials - 1.0).max(f64::MIN_POSITIVE)).sqrt()
            + sd / trials;
        (sd - half, sd + half)
    }

    /// Gives Hoeffding's bound on the share at or below a value.
    pub(super) fn quantile(self, sample: &Distribution, share: f64) -> Interval {
        let half = ((2.0 / self.risk).ln() / (2.0 * sample.weight)).sqrt();
        let at = |share: f64, beyond| {
            if (0.0..=1.0).contains(&share) { sample.quantile(share) } else { beyond }
        };
        (at(share - half, f64::NEG_INFINITY), at(share + half, f64::INFINITY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, Discrete};

    #[test]
    fn an_unseen_event_is_not_an_impossible_one() {
        assert!((wilson(0.0, 10.0).1 - 0.2775).abs() < 5e-5);
        assert!((wilson(10.0, 10.0).0 - 0.7225).abs() < 5e-5);
        assert_eq!(wilson(38.0, 38.0).1, 1.0);
        assert_eq!(wilson(0.0, 77.0).0, 0.0);
    }

    #[test]
    fn a_certain_interval_misses_less_often_than_its_risk() {
        for chance in [0.0005, 0.02, 0.5, 0.999] {
            let counts = Binomial::new(chance, 2000).unwrap();
            let misses = |&count: &u64| {
                let (low, high) = SureBounds { risk: 1e-6 }.chance(count as f64 / 2000.0, 2000.0);
                !(low..=high).contains(&chance)
            };
            let missed: f64 = (0..=2000).filter(misses).map(|count| counts.pmf(count)).sum();
            assert!(0.0 < missed && missed < 1e-6, "{chance}: {missed}");
        }
    }
}
