//! A histogram of one total.

/// Totals in ticks, in rising order, each with its weight: a chance, or a count of trials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spread(Vec<(i64, f64)>);

impl Spread {
    /// A chance is never rounded down to 0, which is kept for what cannot happen.
    const LEAST: f64 = 1e-280;

    pub(crate) fn certain(total: i64) -> Self {
        Self::only(total, 1.0)
    }

    pub(super) fn only(total: i64, weight: f64) -> Self {
        Self(vec![(total, weight)])
    }

    pub(crate) fn from_counts(counts: impl Iterator<Item = (i64, u64)>) -> Self {
        let mut points: Vec<_> = counts.map(|(total, count)| (total, count as f64)).collect();
        points.sort_unstable_by_key(|point| point.0);
        Self(points)
    }

    /// A small one keeps its memory, for the next total.
    #[inline]
    pub(super) fn emptied(mut self) -> Self {
        self.0.clear();
        if self.0.capacity() <= 16 { self } else { Self::default() }
    }

    pub(crate) fn points(&self) -> &[(i64, f64)] {
        &self.0
    }

    pub(crate) fn weight(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, point| sum + point.1)
    }

    pub(crate) fn scale_totals(&mut self, factor: i64) {
        self.0.iter_mut().for_each(|point| point.0 = point.0.saturating_mul(factor));
    }

    /// Adds `other`, with `shift` added to its totals and its weights multiplied by `factor`.
    /// Gives the number of points that this passed over.
    #[inline(always)]
    pub(crate) fn add(&mut self, other: &Self, shift: i64, factor: f64) -> usize {
        let moved = move |&(total, weight): &(i64, f64)| {
            (total.saturating_add(shift), (weight * factor).max(Self::LEAST))
        };
        match (self.0.as_mut_slice(), other.0.as_slice()) {
            // Within a try, most totals follow from the state.
            ([point], [only]) if point.0 == moved(only).0 => {
                point.1 += moved(only).1;
                2
            }
            ([], [only]) => {
                self.0.push(moved(only));
                2
            }
            (_, points) => self.add_points(points.iter().map(moved)),
        }
    }

    #[inline(never)]
    fn add_points(&mut self, mut points: impl Iterator<Item = (i64, f64)> + Clone) -> usize {
        let Some(first) = points.clone().next() else { return 1 };
        let start = if self.0.len() > 8 { self.0.partition_point(|p| p.0 < first.0) } else { 0 };

        // Mostly the totals are here already, or belong at the end.
        let mut at = start;
        while let Some((total, weight)) = points.next() {
            while at < self.0.len() && self.0[at].0 < total {
                at += 1;
            }
            match self.0.get_mut(at) {
                Some(point) if point.0 == total => point.1 += weight,
                None => self.0.push((total, weight)),
                Some(_) => {
                    self.merge(at, [(total, weight)].into_iter().chain(points));
                    return 2 * (self.0.len() - start);
                }
            }
        }
        at - start + 2
    }

    #[cold]
    fn merge(&mut self, at: usize, points: impl Iterator<Item = (i64, f64)>) {
        let mut tail = self.0.split_off(at).into_iter().peekable();
        for (total, weight) in points {
            while let Some(point) = tail.next_if(|point| point.0 < total) {
                self.0.push(point);
            }
            let here = tail.next_if(|point| point.0 == total).map_or(0.0, |point| point.1);
            self.0.push((total, here + weight));
        }
        self.0.extend(tail);
    }

    /// Drops the ends that are too light to show in any figure, so that a long plan's spreads
    /// widen with the root of its tries.
    pub(crate) fn trim(&mut self) {
        if self.0.len() > 32 {
            let least = self.weight() * 1e-24;
            let end = self.0.iter().rposition(|point| point.1 >= least).map_or(0, |last| last + 1);
            self.0.truncate(end);
            let start = self.0.iter().position(|point| point.1 >= least).unwrap_or(0);
            self.0.drain(..start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_keeps_totals_in_order_and_once_each() {
        let mut sum = Spread(vec![(1, 0.5), (4, 0.5), (9, 0.5)]);
        sum.add(&Spread(vec![(0, 1.0), (1, 1.0), (3, 1.0), (10, 1.0)]), 1, 0.25);
        assert_eq!(sum.points(), [(1, 0.75), (2, 0.25), (4, 0.75), (9, 0.5), (11, 0.25)]);
    }
}
