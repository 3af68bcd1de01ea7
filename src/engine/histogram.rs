//! A sparse histogram of one total, with the shifted and scaled addition that the solver is built
//! on.

use std::collections::BTreeMap;

/// A point is a total in ticks with its weight, which is a chance or a count of trials.
type HistogramPoint = (i64, f64);

/// A histogram keeps its points in rising order of their totals.
#[derive(Clone, Debug)]
pub(crate) struct Histogram(Points);

#[derive(Clone, Debug)]
enum Points {
    /// Within a try, most totals follow from the state, and one point needs no allocation.
    One(HistogramPoint),
    Any(Vec<HistogramPoint>),
}

impl Default for Histogram {
    #[inline]
    fn default() -> Self {
        Self(Points::Any(Vec::new()))
    }
}

impl PartialEq for Histogram {
    fn eq(&self, other: &Self) -> bool {
        self.points() == other.points()
    }
}

impl Histogram {
    /// A chance is never rounded down to 0, which is kept for what cannot happen.
    pub(super) const LEAST: f64 = 1e-280;
    /// [`Self::trim`] drops the ends that have less than this share of the weight.
    pub(super) const TRIMMED: f64 = 1e-24;

    pub(crate) fn certain(total: i64) -> Self {
        Self(Points::One((total, 1.0)))
    }

    /// Gives the same weight, all at a total of 0.
    pub(super) fn at_zero(&self) -> Self {
        if self.points().is_empty() {
            Self::default()
        } else {
            Self(Points::One((0, self.weight())))
        }
    }

    pub(crate) fn from_weights(weights: BTreeMap<i64, f64>) -> Self {
        Self(Points::Any(weights.into_iter().collect()))
    }

    pub(crate) fn from_counts(counts: impl Iterator<Item = (i64, u64)>) -> Self {
        let mut points: Vec<_> = counts.map(|(total, count)| (total, count as f64)).collect();
        points.sort_unstable_by_key(|point| point.0);
        Self(Points::Any(points))
    }

    #[inline]
    pub(crate) fn points(&self) -> &[HistogramPoint] {
        match &self.0 {
            Points::One(point) => std::slice::from_ref(point),
            Points::Any(points) => points,
        }
    }

    pub(crate) fn weight(&self) -> f64 {
        self.points().iter().fold(0.0, |sum, point| sum + point.1)
    }

    pub(crate) fn scale_totals(&mut self, factor: i64) {
        let scale = |point: &mut HistogramPoint| point.0 = point.0.saturating_mul(factor);
        match &mut self.0 {
            Points::One(point) => scale(point),
            Points::Any(points) => points.iter_mut().for_each(scale),
        }
    }

    /// Adds `other`, with `shift` added to its totals and its weights multiplied by `factor`.
    /// Gives the number of points that this passed over.
    #[inline(always)]
    pub(crate) fn add(&mut self, other: &Self, shift: i64, factor: f64) -> usize {
        let moved = move |&(total, weight): &HistogramPoint| {
            (total.saturating_add(shift), (weight * factor).max(Self::LEAST))
        };
        match (&mut self.0, &other.0) {
            (Points::One(point), Points::One(only)) if point.0 == moved(only).0 => {
                point.1 += moved(only).1
            }
            (Points::Any(none), Points::One(only)) if none.is_empty() => {
                self.0 = Points::One(moved(only))
            }
            _ => return self.add_points(other.points().iter().map(moved)),
        }
        2
    }

    #[inline(never)]
    fn add_points(
        &mut self,
        points: impl ExactSizeIterator<Item = HistogramPoint> + Clone,
    ) -> usize {
        if points.len() == 0 {
            return 1;
        }
        let mut known = match std::mem::take(self).0 {
            Points::Any(known) if !known.is_empty() => known,
            few => {
                let mut known = Vec::with_capacity(points.len() + 7);
                known.extend_from_slice(Self(few).points());
                known
            }
        };
        let passed = add_in_order(&mut known, points);
        self.0 = Points::Any(known);
        passed
    }

    /// Drops the ends that are too light to show in any figure, so that a long plan's histograms
    /// widen only with the square root of its tries.
    #[inline]
    pub(crate) fn trim(&mut self) {
        if let Points::Any(points) = &mut self.0
            && points.len() > 32
        {
            let least = points.iter().map(|point| point.1).sum::<f64>() * Self::TRIMMED;
            let end = points.iter().rposition(|point| point.1 >= least).map_or(0, |last| last + 1);
            points.truncate(end);
            let start = points.iter().position(|point| point.1 >= least).unwrap_or(0);
            points.drain(..start);
        }
    }
}

#[inline(always)]
fn add_in_order(
    known: &mut Vec<HistogramPoint>,
    mut points: impl Iterator<Item = HistogramPoint> + Clone,
) -> usize {
    let Some(first) = points.clone().next() else { return 1 };
    let start = if known.len() > 8 { known.partition_point(|p| p.0 < first.0) } else { 0 };

    // Mostly the totals are here already, or belong at the end.
    let mut at = start;
    while let Some((total, weight)) = points.next() {
        while at < known.len() && known[at].0 < total {
            at += 1;
        }
        match known.get_mut(at) {
            Some(point) if point.0 == total => point.1 += weight,
            None => known.push((total, weight)),
            Some(_) => {
                merge(known, at, [(total, weight)].into_iter().chain(points));
                return 2 * (known.len() - start);
            }
        }
    }
    at - start + 2
}

#[cold]
fn merge(known: &mut Vec<HistogramPoint>, at: usize, points: impl Iterator<Item = HistogramPoint>) {
    let mut tail = known.split_off(at).into_iter().peekable();
    for (total, weight) in points {
        while let Some(point) = tail.next_if(|point| point.0 < total) {
            known.push(point);
        }
        let here = tail.next_if(|point| point.0 == total).map_or(0.0, |point| point.1);
        known.push((total, here + weight));
    }
    known.extend(tail);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_keeps_totals_in_order_and_once_each() {
        let mut sum = Histogram(Points::Any(vec![(1, 0.5), (4, 0.5), (9, 0.5)]));
        sum.add(&Histogram(Points::Any(vec![(0, 1.0), (1, 1.0), (3, 1.0), (10, 1.0)])), 1, 0.25);
        assert_eq!(sum.points(), [(1, 0.75), (2, 0.25), (4, 0.75), (9, 0.5), (11, 0.25)]);
    }
}
