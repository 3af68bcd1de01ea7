//! Whether a figure has certainly moved.
//!
//! Exact figures are compared exactly. A sampled figure gets an interval so wide that all of a
//! run's intervals hold together but once in a million, and has moved only if the two do not meet.

use super::{Finding, Moved, Standing};
use crate::analysis::Results;
use crate::analysis::baseline::{Record, Recorded, Subject};
use crate::analysis::distribution::share;
use crate::analysis::intervals::{Interval, SureBounds};
use crate::engine::Metric;
use crate::scenario::{Measure, Statistic};
use std::collections::BTreeSet;

pub(super) struct Test {
    pub(super) sure: SureBounds,
    /// Absolute for a figure up to 1, such as a chance, and a share of a larger one.
    pub(super) tolerance: f64,
}

impl Test {
    pub(super) fn finding(
        &self,
        subject: &Subject,
        old: Option<&Record>,
        new: Option<&Record>,
    ) -> Finding {
        let standing = if old.is_none() { Standing::New } else { Standing::Missing };
        let mut finding = Finding {
            subject: subject.clone(),
            standing,
            moves: vec![],
            changed_keys: vec![],
            broken: vec![],
            blind_below: None,
        };
        let (Some(old), Some(new)) = (old, new) else { return finding };

        let success = Measure::Success.to_string();
        let mut names: Vec<&String> =
            BTreeSet::from_iter(old.figures.keys().chain(new.figures.keys())).into_iter().collect();
        names.sort_by_key(|name| (**name != success, !name.starts_with("outcome.")));
        for name in names {
            // An outcome that is not listed has no chance.
            let figure = |record: &Record| {
                let unlisted = record
                    .figures
                    .get(&success)
                    .filter(|_| name.starts_with("outcome."))
                    .map(|like| Recorded { value: 0.0, ..*like });
                record.figures.get(name).copied().or(unlisted)
            };
            match (figure(old), figure(new)) {
                (Some(old), Some(new)) => finding.moves.extend(self.moves(name, old, new)),
                (old, new) => {
                    let is_chance = old.or(new).is_some_and(|figure| figure.spread.is_none());
                    finding.moves.push(Moved {
                        name: name.clone(),
                        is_chance,
                        old: old.map(|f| f.value),
                        new: new.map(|f| f.value),
                    });
                }
            }
        }
        if let (Some(old), Some(new)) = (old.figures.get(&success), new.figures.get(&success)) {
            let reach = |figure: &Recorded| {
                let (low, high) = self.value(figure, 1.0);
                (high - figure.value).max(figure.value - low)
            };
            finding.blind_below = Some(reach(old) + reach(new))
                .filter(|reach| *reach > 0.0)
                .map(|reach| (reach + self.tolerance).min(1.0));
        }
        let keys = BTreeSet::from_iter(old.keys.keys().chain(new.keys.keys())).into_iter();
        let keys =
            keys.map(|key| (key.clone(), old.keys.get(key).cloned(), new.keys.get(key).cloned()));
        finding.changed_keys = keys.filter(|key| key.1 != key.2).collect();
        finding.standing =
            if finding.moves.is_empty() { Standing::Unchanged } else { Standing::Changed };
        finding
    }

    fn value(&self, figure: &Recorded, range: f64) -> Interval {
        match (figure.trials, figure.spread) {
            (None, _) => (figure.value, figure.value),
            (Some(trials), None) => self.sure.chance(figure.value, trials as f64),
            (Some(trials), Some((sd, _))) => self.sure.mean(figure.value, sd, range, trials as f64),
        }
    }

    fn moves(&self, name: &str, old: Recorded, new: Recorded) -> Vec<Moved> {
        let are_apart = |before: Interval, after: Interval, allowed: f64| {
            let rounding = 2e-9 * before.0.abs().min(after.0.abs()) + 1e-12;
            (after.0 - before.1).max(before.0 - after.1) > allowed + rounding
        };
        let moved =
            |name, is_chance, old, new| Moved { name, is_chance, old: Some(old), new: Some(new) };
        let Some(((old_sd, old_range), (new_sd, new_range))) = old.spread.zip(new.spread) else {
            let has_moved = are_apart(self.value(&old, 1.0), self.value(&new, 1.0), self.tolerance);
            return Vec::from_iter(
                has_moved.then(|| moved(name.to_string(), true, old.value, new.value)),
            );
        };
        // A rare value may have shown in only one of the two, and a few trials may each show one value.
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
            self.tolerance * old.value.max(1.0),
        ) {
            moves.push(moved(name.to_string(), false, old.value, new.value));
        }
        // Near a chance of 0 or 1 the sd moves far faster than the chance does; the variance never.
        let allowed =
            self.tolerance * (2.0 + self.tolerance) * old_sd.max(old.value).max(1.0).powi(2);
        if are_apart(variance(&old, old_sd), variance(&new, new_sd), allowed) {
            moves.push(moved(format!("{name}.sd"), false, old_sd, new_sd));
        }
        moves
    }

    /// Where a figure certainly lies.
    pub(super) fn bounds(
        &self,
        results: &Results,
        measure: Measure,
        accepted: Option<&Record>,
    ) -> Option<Interval> {
        if results.solved().is_some() {
            return results.measure(measure).exact.map(|exact| (exact, exact));
        }
        if measure.is_until_success() {
            return Some((0.0, f64::INFINITY));
        }
        let sample = results.best().distribution_for(measure);
        let (mean, sd) = (sample.mean(), sample.variance().sqrt());
        // The sample may have missed a rare value, such as the price of a retry.
        let recorded = match measure {
            Measure::Total(metric, _) => {
                accepted.and_then(|record| record.figures.get(metric.name())?.spread)
            }
            _ => None,
        };
        let range = recorded.map_or(0.0, |(_, range)| range).max(sample.max()).max(1.0);
        Some(match measure {
            Measure::Total(_, Statistic::Mean) => self.sure.mean(mean, sd, range, sample.weight),
            Measure::Total(_, Statistic::Sd) => self.sure.sd(sd, range, sample.weight),
            Measure::Total(_, Statistic::Min) => (0.0, sample.min()),
            Measure::Total(_, statistic) => share(statistic)
                .map_or((sample.max(), f64::INFINITY), |share| self.sure.quantile(&sample, share)),
            Measure::PerSuccess(metric) => {
                let (total, successes) = (
                    self.bounds(results, Measure::mean(metric), accepted)?,
                    self.bounds(results, Measure::mean(Metric::SUCCESSES), accepted)?,
                );
                (
                    total.0 / successes.1,
                    if successes.0 > 0.0 { total.1 / successes.0 } else { f64::INFINITY },
                )
            }
            _ => self.sure.chance(mean, sample.weight),
        })
    }
}
