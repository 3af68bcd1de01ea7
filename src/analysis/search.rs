//! Searches a grid of settings, for `tune`, `convert` and `best`.
//!
//! A small grid is tried in full. A large one is searched by coordinate descent: one key at a time,
//! and then each key together with the moves of the others that make up for it.

use crate::error::Error;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A descent tries at most so many points for each key.
const TRIES_FOR_A_KEY: usize = 400;
/// A long range is scanned at so many places, and then ever more finely around the best.
const PLACES_IN_A_SCAN: usize = 16;
/// Every value of a key that has no more than this is tried with the other keys moved to suit it.
const FEW_VALUES: usize = 8;

/// Tries every combination of some options, in parallel. The last option moves fastest.
pub(super) fn every<T: Send>(
    sizes: &[usize],
    evaluate: impl Fn(Vec<usize>) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let picks = |mut number: usize| {
        let mut picks = vec![0; sizes.len()];
        for (pick, size) in picks.iter_mut().zip(sizes).rev() {
            (*pick, number) = (number % size, number / size);
        }
        picks
    };
    (0..sizes.iter().product())
        .into_par_iter()
        .with_max_len(16)
        .map(|it| evaluate(picks(it)))
        .collect()
}

/// A step is a value's place in rising order. `None` leaves the key as it is written.
pub(super) type Step = Option<usize>;

#[derive(Clone, Copy)]
pub(super) struct Dimension {
    pub(super) values: usize,
    /// This is the step nearest the value as written, if the key has one.
    pub(super) nearest: Step,
}

pub(super) trait Score: Clone + Send {
    fn is_better_than(&self, other: &Self) -> bool;
    /// Nothing is better than a perfect score.
    fn is_perfect(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Exhaustive,
    Descent,
}

/// Counts the points of a grid, which may be too many for any whole number.
pub(super) fn size(grid: &[Dimension]) -> f64 {
    grid.iter().map(|it| it.values as f64 + 1.0).product()
}

impl Strategy {
    /// Tries a grid in full if it has one key, or no more than so many points.
    pub(super) fn within(grid: &[Dimension], most: f64) -> Self {
        let is_small = grid.len() <= 1 || size(grid) <= most.max(Self::Descent.most_tries(grid));
        if is_small { Self::Exhaustive } else { Self::Descent }
    }

    pub(super) fn most_tries(self, grid: &[Dimension]) -> f64 {
        match self {
            Self::Exhaustive => size(grid),
            Self::Descent => (TRIES_FOR_A_KEY * grid.len()) as f64,
        }
    }

    /// Gives the best point that it finds, with its score. Of equal ones, the first that is tried wins,
    /// and that is the point at which every key is as written.
    pub(super) fn best<S: Score>(
        self,
        grid: &[Dimension],
        score: impl Fn(&[Step]) -> Result<S, Error> + Sync,
    ) -> Result<(Vec<Step>, S), Error> {
        let start = vec![None; grid.len()];
        let as_written = (start.clone(), score(&start)?);
        if grid.is_empty() || as_written.1.is_perfect() {
            return Ok(as_written);
        } else if self == Self::Descent {
            let most = self.most_tries(grid) as usize;
            return Descent { grid, score: &score, known: FxHashMap::default(), most }
                .run(as_written);
        }
        let scored = every(&Vec::from_iter(grid.iter().map(|it| it.values + 1)), |picks| {
            let point = Vec::from_iter(picks.into_iter().map(|pick| pick.checked_sub(1)));
            score(&point).map(|score| (point, score))
        })?;
        Ok(scored.into_iter().fold(as_written, better))
    }
}

type Scored<S> = (Vec<Step>, S);

fn better<S: Score>(best: Scored<S>, other: Scored<S>) -> Scored<S> {
    if other.1.is_better_than(&best.1) { other } else { best }
}

struct Descent<'a, S> {
    grid: &'a [Dimension],
    score: &'a dyn Fn(&[Step]) -> Result<S, Error>,
    known: FxHashMap<Vec<Step>, S>,
    most: usize,
}

impl<S: Score> Descent<'_, S> {
    fn run(mut self, mut best: Scored<S>) -> Result<Scored<S>, Error> {
        loop {
            let before = best.0.clone();
            for key in 0..self.grid.len() {
                best = self.scan(best, key)?;
            }
            if best.0 == before {
                best = (0..self.grid.len())
                    .try_fold(best, |best, key| self.move_together(best, key))?;
            }
            if best.0 == before {
                return Ok(best);
            }
        }
    }

    /// Gives a point with one key changed. Once the tries are used up, it gives the point unchanged.
    fn with(&mut self, from: &Scored<S>, key: usize, step: Step) -> Result<Scored<S>, Error> {
        let mut point = from.0.clone();
        point[key] = step;
        let score = match self.known.get(&point) {
            Some(score) => score.clone(),
            None if self.known.len() >= self.most => return Ok(from.clone()),
            None => (self.score)(&point)?,
        };
        self.known.insert(point.clone(), score.clone());
        Ok((point, score))
    }

    fn place(&self, point: &Scored<S>, key: usize) -> Step {
        point.0[key].or(self.grid[key].nearest)
    }

    /// Looks along the whole range of one key.
    fn scan(&mut self, from: Scored<S>, key: usize) -> Result<Scored<S>, Error> {
        let values = self.grid[key].values;
        let (stride, mut best) =
            (values.div_ceil(PLACES_IN_A_SCAN), self.with(&from, key, Some(0))?);
        for step in (stride..values).step_by(stride).chain([values - 1]) {
            best = better(best, self.with(&from, key, Some(step))?);
        }
        let (far, near) = (self.slide(best, key, stride / 2)?, self.slide(from.clone(), key, 1)?);
        let as_written = self.with(&from, key, None)?;
        Ok([as_written, near, far].into_iter().fold(from, better))
    }

    /// Moves one key downhill, by strides that double after a gain and halve after none.
    fn slide(
        &mut self,
        mut best: Scored<S>,
        key: usize,
        mut stride: usize,
    ) -> Result<Scored<S>, Error> {
        while let Some(place) = self.place(&best, key).filter(|_| stride > 0) {
            let before = best.0[key];
            for step in
                [place.saturating_sub(stride), (place + stride).min(self.grid[key].values - 1)]
            {
                let next = self.with(&best, key, Some(step))?;
                best = better(best, next);
            }
            stride = if best.0[key] == before { stride / 2 } else { stride * 2 };
        }
        Ok(best)
    }

    /// Tries other values of one key, and for each lets the other keys make up for it.
    fn move_together(&mut self, from: Scored<S>, key: usize) -> Result<Scored<S>, Error> {
        let (values, mut best) = (self.grid[key].values, from.clone());
        let steps = match self.place(&from, key) {
            _ if values <= FEW_VALUES => 0..values,
            Some(place) => place.saturating_sub(2)..values.min(place + 3),
            None => 0..0,
        };
        for step in steps.filter(|&step| Some(step) != from.0[key]) {
            let mut moved = self.with(&from, key, Some(step))?;
            for other in (0..self.grid.len()).filter(|&other| other != key) {
                moved = self.slide(moved, other, 1)?;
            }
            best = better(best, moved);
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Score for i64 {
        fn is_better_than(&self, other: &Self) -> bool {
            self < other
        }

        fn is_perfect(&self) -> bool {
            *self == 0
        }
    }

    #[test]
    fn a_descent_follows_a_valley_that_no_one_key_can() {
        let grid = [Dimension { values: 200, nearest: Some(3) }; 2];
        let valley = |point: &[Step]| {
            let [x, y] = [0, 1].map(|key| point[key].unwrap_or(3) as i64);
            Ok(100 * (x - y).pow(2) + (x - 20).pow(2))
        };
        for strategy in [Strategy::Descent, Strategy::Exhaustive] {
            assert_eq!(strategy.best(&grid, valley).unwrap(), (vec![Some(20); 2], 0));
        }
    }
}
