//! Whether a figure has certainly moved.
//!
//! Exact figures are compared exactly. A sampled figure gets an interval so wide that all of a
//! run's intervals hold together but once in a million, and has moved only if the two do not meet.

use super::Moved;
use crate::analysis::baseline::{Figures, Recorded, Scatter, cut_off};
use crate::analysis::intervals::{Interval, SureBounds};
use std::collections::BTreeSet;

const SUCCESS: &str = "success";
const OUTCOME: &str = "outcome.";

pub(super) struct Test {
    pub(super) sure: SureBounds,
    /// Absolute for a figure up to 1, such as a chance, and a share of a larger one.
    pub(super) tolerance: f64,
}

impl Test {
    pub(super) fn moves(&self, old: &Figures, new: &Figures) -> Vec<Moved> {
        let mut names = Vec::from_iter(BTreeSet::from_iter(old.keys().chain(new.keys())));
        names.sort_by_key(|name| (*name != SUCCESS, !name.starts_with(OUTCOME)));
        let moves = |name: &String| {
            // An outcome that is not listed has no chance.
            let figure = |figures: &Figures| {
                let unlisted = figures.get(SUCCESS).filter(|_| name.starts_with(OUTCOME));
                figures.get(name).copied().or(unlisted.map(|like| Recorded { value: 0.0, ..*like }))
            };
            match (figure(old), figure(new)) {
                (Some(old), Some(new)) => self.moves_of(name, old, new),
                // A later release may have figures that the baseline lacks.
                (None, _) if !old.is_empty() => Vec::new(),
                (old, new) => {
                    let is_chance = old.or(new).is_some_and(|figure| figure.scatter.is_none());
                    let [old, new] = [old, new].map(|figure| Some(figure?.value));
                    vec![Moved { name: name.clone(), is_chance, old, new }]
                }
            }
        };
        names.into_iter().flat_map(moves).collect()
    }

    pub(super) fn blind_below(&self, old: &Figures, new: &Figures) -> Option<f64> {
        let reach = |figure: &Recorded| {
            let (low, high) = self.value(figure, 1.0);
            (high - figure.value).max(figure.value - low)
        };
        let reach = reach(old.get(SUCCESS)?) + reach(new.get(SUCCESS)?);
        (reach > 0.0).then(|| (reach + self.tolerance).min(1.0))
    }

    fn value(&self, figure: &Recorded, range: f64) -> Interval {
        match (figure.trials, figure.scatter) {
            (None, _) => (figure.value, figure.value),
            (Some(trials), None) => self.sure.chance(figure.value, trials as f64),
            (Some(trials), Some(Scatter { sd, .. })) => {
                self.sure.mean(figure.value, sd, range, trials as f64)
            }
        }
    }

    fn moves_of(&self, name: &str, old: Recorded, new: Recorded) -> Vec<Moved> {
        let are_apart = |before: Interval, after: Interval, allowed: f64| {
            let rounding = 2e-9 * before.0.abs().min(after.0.abs()) + 1e-12;
            (after.0 - before.1).max(before.0 - after.1) > allowed + rounding
        };
        let moved =
            |name, is_chance, old, new| Moved { name, is_chance, old: Some(old), new: Some(new) };
        let Some((
            Scatter { sd: old_sd, range: old_range },
            Scatter { sd: new_sd, range: new_range },
        )) = old.scatter.zip(new.scatter)
        else {
            let has_moved = are_apart(
                self.value(&old, 1.0),
                self.value(&new, 1.0),
                self.tolerance + cut_off(old.value),
            );
            return Vec::from_iter(
                has_moved.then(|| moved(name.to_string(), true, old.value, new.value)),
            );
        };
        // If nothing has changed, an exact range bounds the sample, and two samples are alike even
        // within the range that they show. A few trials may each show one value.
        let range = old_range.max(new_range).max((old.value - new.value).abs());
        let variance = |figure: &Recorded, sd| {
            let (low, high) =
                figure.trials.map_or((sd, sd), |trials| self.sure.sd(sd, range, trials as f64));
            (low.max(0.0).powi(2), high.powi(2))
        };
        let mut moves = Vec::new();
        if are_apart(
            self.value(&old, range),
            self.value(&new, range),
            self.tolerance * old.value.max(1.0) + cut_off(old.value),
        ) {
            moves.push(moved(name.to_string(), false, old.value, new.value));
        }
        // Near a chance of 0 or 1 the sd moves far faster than the chance does; the variance never.
        let allowed =
            self.tolerance * (2.0 + self.tolerance) * old_sd.max(old.value).max(1.0).powi(2)
                + cut_off(old_sd) * (2.0 * old_sd + cut_off(old_sd));
        if are_apart(variance(&old, old_sd), variance(&new, new_sd), allowed) {
            moves.push(moved(format!("{name}.sd"), false, old_sd, new_sd));
        }
        moves
    }
}
