//! Tests whether a figure has certainly moved from the baseline's.
//!
//! Exact figures are compared exactly. A sampled figure gets an interval so wide that all of a
//! run's intervals hold together but once in a million, and has moved only if the two do not meet.

use super::MovedFigure;
use crate::analysis::baseline::{
    Quantity, Recorded, RecordedFigures, Scatter, spreadsheet_rounding,
};
use crate::analysis::intervals::{Interval, SURE_MARGINS, SureBounds};
use std::collections::BTreeSet;

const SUCCESS: &str = "success";
const OUTCOME: &str = "outcome.";
const TRIES_UNTIL_SUCCESS: &str = "tries_until_success";
const NEVER_SUCCEEDS: &str = "never_succeeds";

pub(super) fn has_figures_until_success(figures: &RecordedFigures) -> bool {
    figures.values().any(|figure| matches!(figure.quantity, Quantity::UntilSuccess(_)))
}

/// Gives the most that a total until success moves for no other reason than that the tries do.
fn move_from_the_tries(tries: [f64; 2], totals: [Recorded; 2]) -> f64 {
    let more = usize::from(tries[1] > tries[0]);
    match totals[more].quantity {
        Quantity::UntilSuccess(_) if tries[more].is_infinite() => f64::INFINITY,
        // At most, all of it is spent on the tries after the first.
        Quantity::UntilSuccess(_) => {
            (tries[1] - tries[0]).abs() * totals[more].value.abs() / (tries[more] - 1.0)
        }
        _ => 0.0,
    }
}

pub(super) struct Test {
    pub(super) sure: SureBounds,
    /// The tolerance is absolute for a figure up to 1, such as a chance, and a share of a larger one.
    pub(super) tolerance: f64,
}

impl Test {
    /// `is_edited` says whether the scenario's keys or rules have changed.
    pub(super) fn moves(
        &self,
        old: &RecordedFigures,
        new: &RecordedFigures,
        is_edited: bool,
    ) -> Vec<MovedFigure> {
        // Either side may lack the figures until success: an earlier release kept none, and a sample may not find them.
        let both_have_them = has_figures_until_success(old) && has_figures_until_success(new);
        let is_until_success = |name: &str, figure: &Recorded| {
            name == NEVER_SUCCEEDS || matches!(figure.quantity, Quantity::UntilSuccess(_))
        };
        let tolerated_tries = self.tolerated_tries(old, new);
        let mut names = Vec::from_iter(BTreeSet::from_iter(old.keys().chain(new.keys())));
        names.sort_by_key(|name| {
            let figure = old.get(*name).or(new.get(*name));
            (
                *name != SUCCESS,
                !name.starts_with(OUTCOME),
                figure.is_some_and(|it| is_until_success(name, it)),
            )
        });
        let moves = |name: &String| {
            // An outcome that is not listed has no chance.
            let figure = |figures: &RecordedFigures| {
                let unlisted = figures.get(SUCCESS).filter(|_| name.starts_with(OUTCOME));
                figures.get(name).copied().or(unlisted.map(|like| Recorded { value: 0.0, ..*like }))
            };
            match (figure(old), figure(new)) {
                (Some(old), Some(new)) => {
                    let also_allowed =
                        tolerated_tries.map_or(0.0, |tries| move_from_the_tries(tries, [old, new]));
                    self.moves_of(name, old, new, also_allowed)
                }
                (Some(only), None) | (None, Some(only))
                    if is_until_success(name, &only)
                        && (name == NEVER_SUCCEEDS || !both_have_them)
                        && !old.is_empty()
                        && !new.is_empty() =>
                {
                    Vec::new()
                }
                // A figure that comes with no edit is one that a later release has added.
                (None, Some(added)) if !old.is_empty() && (!is_edited || added.value == 0.0) => {
                    Vec::new()
                }
                (old, new) => {
                    let is_chance =
                        old.or(new).is_some_and(|figure| figure.quantity == Quantity::Chance);
                    let [old, new] = [old, new].map(|figure| Some(figure?.value));
                    vec![MovedFigure { name: name.clone(), is_chance, old, new }]
                }
            }
        };
        names.into_iter().flat_map(moves).collect()
    }

    /// Gives the old and new tries until success, if the chance of a try has moved within the tolerance.
    fn tolerated_tries(&self, old: &RecordedFigures, new: &RecordedFigures) -> Option<[f64; 2]> {
        let [old, new] = [old.get(TRIES_UNTIL_SUCCESS)?.value, new.get(TRIES_UNTIL_SUCCESS)?.value];
        let is_tolerated =
            self.tolerance > 0.0 && (1.0 / old - 1.0 / new).abs() <= self.tolerance + 1e-9;
        (is_tolerated && old != new).then_some([old, new])
    }

    pub(super) fn blind_below(&self, old: &RecordedFigures, new: &RecordedFigures) -> Option<f64> {
        let reach = |figure: &Recorded| {
            let (low, high) = self.value(figure, 1.0);
            (high - figure.value).max(figure.value - low)
        };
        let reach = reach(old.get(SUCCESS)?) + reach(new.get(SUCCESS)?);
        (reach > 0.0).then(|| (reach + self.tolerance).min(1.0))
    }

    fn value(&self, figure: &Recorded, range: f64) -> Interval {
        match (figure.trials, figure.quantity) {
            (None, _) | (_, Quantity::UntilSuccess(None)) => (figure.value, figure.value),
            (_, Quantity::Formula { margin }) => {
                (figure.value - SURE_MARGINS * margin, figure.value + SURE_MARGINS * margin)
            }
            (Some(trials), Quantity::Chance) => self.sure.chance(figure.value, trials as f64),
            (
                Some(trials),
                Quantity::Total(Scatter { sd, .. })
                | Quantity::UntilSuccess(Some(Scatter { sd, .. })),
            ) => self.sure.mean(figure.value, sd, range, trials as f64),
        }
    }

    /// Says where each of two totals until success certainly lies, if nothing has changed.
    fn until_success(&self, figures: [Recorded; 2]) -> [Interval; 2] {
        let scatters = figures.map(|figure| match figure.quantity {
            Quantity::UntilSuccess(scatter) => scatter,
            _ => None,
        });
        if let [Some(one), Some(other)] = scatters {
            let range = one.range.max(other.range).max((figures[0].value - figures[1].value).abs());
            return figures.map(|figure| self.value(&figure, range));
        }
        // A sample may miss a rare, dear caster, so beside an exact figure it is bounded only below.
        let capped = Self { sure: self.sure.for_any_cap(), ..*self };
        [0, 1].map(|side| match (figures[side], scatters[side]) {
            (figure, None) => (figure.value, figure.value),
            (figure, Some(Scatter { range, .. })) => {
                (capped.value(&figure, 2.0 * (figure.value.abs() + range)).0, f64::INFINITY)
            }
        })
    }

    /// `also_allowed` is how far the figure may move beyond the tolerance.
    fn moves_of(
        &self,
        name: &str,
        old: Recorded,
        new: Recorded,
        also_allowed: f64,
    ) -> Vec<MovedFigure> {
        if also_allowed.is_infinite() {
            return Vec::new();
        }
        let are_apart = |before: Interval, after: Interval, allowed: f64| {
            let rounding = 2e-9 * before.0.abs().min(after.0.abs()) + 1e-12;
            (after.0 - before.1).max(before.0 - after.1) > allowed + rounding
        };
        let moved = |name, is_chance, old, new| MovedFigure {
            name,
            is_chance,
            old: Some(old),
            new: Some(new),
        };
        let allowed = self.tolerance * old.value.abs().max(1.0)
            + spreadsheet_rounding(old.value)
            + also_allowed;
        let (Scatter { sd: old_sd, range: old_range }, Scatter { sd: new_sd, range: new_range }) =
            match (old.quantity, new.quantity) {
                (Quantity::Total(old), Quantity::Total(new)) => (old, new),
                (Quantity::UntilSuccess(_), _) => {
                    let [before, after] = self.until_success([old, new]);
                    // "Never" differs only from a figure that is certainly finite.
                    let has_moved = match [before, after].map(|(low, _)| low.is_infinite()) {
                        [false, false] => are_apart(before, after, allowed),
                        _ => before.1.is_finite() || after.1.is_finite(),
                    };
                    return Vec::from_iter(
                        has_moved.then(|| moved(name.into(), false, old.value, new.value)),
                    );
                }
                _ => {
                    let has_moved = match old.value.is_finite() && new.value.is_finite() {
                        true => are_apart(self.value(&old, 1.0), self.value(&new, 1.0), allowed),
                        false => old.value != new.value,
                    };
                    let is_chance = old.quantity == Quantity::Chance;
                    return Vec::from_iter(
                        has_moved.then(|| moved(name.into(), is_chance, old.value, new.value)),
                    );
                }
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
        if are_apart(self.value(&old, range), self.value(&new, range), allowed) {
            moves.push(moved(name.to_string(), false, old.value, new.value));
        }
        // Near a chance of 0 or 1 the sd moves far faster than the chance does; the variance never.
        let sd_rounding = spreadsheet_rounding(old_sd);
        let allowed =
            self.tolerance * (2.0 + self.tolerance) * old_sd.max(old.value).max(1.0).powi(2)
                + sd_rounding * (2.0 * old_sd + sd_rounding);
        if are_apart(variance(&old, old_sd), variance(&new, new_sd), allowed) {
            moves.push(moved(format!("{name}.sd"), false, old_sd, new_sd));
        }
        moves
    }
}
