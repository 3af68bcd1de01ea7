//! Did an edit move the balance?
//!
//! Exact figures are compared exactly. A sampled figure gets an interval so wide that all of a
//! run's intervals hold together but once in a million, and has moved only if the two do not meet.

use super::baseline::{Baseline, Record, Recorded, Subject};
use super::distribution::share;
use super::intervals::{Certain, Interval};
use super::{Estimate, Results, Study};
use crate::Error;
use crate::engine::Metric;
use crate::scenario::{Demand, Measure, Scenario, Statistic};
use rayon::prelude::*;
use std::collections::BTreeSet;

const FALSE_ALARMS: f64 = 1e-6;

/// Today's figures.
pub(crate) struct Snapshot {
    pub(crate) baseline: Baseline,
    intents: Vec<(Subject, Results, Vec<Demand>)>,
}

/// What was found of one scenario or cell.
pub(crate) struct Finding {
    pub(crate) subject: Subject,
    pub(crate) standing: Standing,
    pub(crate) moves: Vec<Moved>,
    /// Each key with its old and new value, where it was set.
    pub(crate) changed_keys: Vec<(String, Option<String>, Option<String>)>,
    pub(crate) broken: Vec<(Demand, Estimate)>,
    /// The smallest change in success that the samples could have shown.
    pub(crate) blind_below: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Unchanged,
    Changed,
    New,
    Missing,
}

impl Standing {
    pub(crate) fn name(self) -> &'static str {
        ["unchanged", "changed", "new", "missing"][self as usize]
    }
}

pub(crate) struct Moved {
    pub(crate) name: String,
    pub(crate) is_chance: bool,
    /// `None` where the figure does not exist, as in a cell that the rules forbid.
    pub(crate) old: Option<f64>,
    pub(crate) new: Option<f64>,
}

impl Finding {
    pub(crate) fn passes(&self) -> bool {
        self.standing == Standing::Unchanged && self.broken.is_empty()
    }
}

impl Study<'_> {
    pub(crate) fn snapshot(&self, scenarios: &[Scenario]) -> Result<Snapshot, Error> {
        let study = self.deciding();
        study.progress.expect(scenarios.len());
        let take =
            |scenario: &Scenario| {
                let subject = |cell| Subject { scenario: scenario.name.clone(), cell };
                let results = study.analyze(scenario)?;
                let mut records =
                    vec![(subject(String::new()), Record::of(&results).with_keys(scenario))];
                if let Some(grid) = scenario.draft.sweep().map(|sweep| &sweep.grid) {
                    let cells = study.cells(
                        &scenario.draft,
                        grid.len(),
                        |cell| grid.settings(cell),
                        |_, results| Record::of(results),
                    )?;
                    records.extend(cells.into_iter().enumerate().map(|(cell, record)| {
                        (subject(grid.label(cell)), record.unwrap_or_default())
                    }));
                }
                Ok((records, (subject(String::new()), results, scenario.draft.demands(scenario))))
            };
        let (records, intents): (Vec<_>, _) =
            Error::gather(scenarios.par_iter().map(take).collect::<Vec<_>>())?.into_iter().unzip();
        Ok(Snapshot { baseline: Baseline(records.into_iter().flatten().collect()), intents })
    }
}

impl Snapshot {
    /// `tolerance` is absolute for a figure up to 1, such as a chance, and a share of a larger one.
    pub(crate) fn against(&self, accepted: &Baseline, tolerance: f64) -> Vec<Finding> {
        let (old, new) = (&accepted.0, &self.baseline.0);
        // Up to two intervals, of the mean and the sd, for each sampled figure and each intent.
        let sampled = old
            .values()
            .chain(new.values())
            .flat_map(|record| record.figures.values())
            .filter(|figure| figure.trials.is_some());
        let intervals =
            2 * (sampled.count() + self.intents.iter().map(|intent| intent.2.len()).sum::<usize>());
        let test =
            Test { certain: Certain { risk: FALSE_ALARMS / intervals.max(1) as f64 }, tolerance };

        let subjects: BTreeSet<&Subject> = old.keys().chain(new.keys()).collect();
        let mut findings: Vec<Finding> = subjects
            .into_iter()
            .map(|subject| test.finding(subject, old.get(subject), new.get(subject)))
            .collect();
        for (subject, results, demands) in &self.intents {
            let is_broken = |demand: &&Demand| {
                // A figure for each success is without end where nothing succeeds.
                let (low, high) =
                    test.bounds(results, demand.measure).unwrap_or((f64::INFINITY, f64::INFINITY));
                !demand.allows(low, high)
            };
            if let Ok(at) = findings.binary_search_by(|finding| finding.subject.cmp(subject)) {
                findings[at].broken = demands
                    .iter()
                    .filter(is_broken)
                    .map(|demand| (*demand, results.measure(demand.measure)))
                    .collect();
            }
        }
        findings
    }
}

struct Test {
    certain: Certain,
    tolerance: f64,
}

impl Test {
    fn finding(&self, subject: &Subject, old: Option<&Record>, new: Option<&Record>) -> Finding {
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
                Some(self.value(figure, 1.0))
                    .map_or(0.0, |(low, high)| (high - figure.value).max(figure.value - low))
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
            (Some(trials), None) => self.certain.chance(figure.value, trials as f64),
            (Some(trials), Some((sd, _))) => {
                self.certain.mean(figure.value, sd, range, trials as f64)
            }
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
        let trials = old.trials.into_iter().chain(new.trials).min().unwrap_or(u64::MAX);
        let range = old_range.max(new_range).max(if trials == u64::MAX {
            0.0
        } else {
            (old.value - new.value).abs()
        });
        let variance = |figure: &Recorded, sd| {
            let (low, high) =
                figure.trials.map_or((sd, sd), |trials| self.certain.sd(sd, range, trials as f64));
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
    fn bounds(&self, results: &Results, measure: Measure) -> Option<Interval> {
        if results.solved().is_some() {
            return results.measure(measure).exact.map(|exact| (exact, exact));
        }
        let sample = results.best().behind(measure);
        let (mean, sd, range) =
            (sample.mean(), sample.variance().sqrt(), sample.max() - sample.min());
        Some(match measure {
            Measure::Success | Measure::Outcome(_) => self.certain.chance(mean, sample.weight),
            // A whole unit stands in for the rare values that the sample may have missed.
            Measure::Total(_, Statistic::Mean) => {
                self.certain.mean(mean, sd, range.max(1.0), sample.weight)
            }
            Measure::Total(_, Statistic::Sd) => self.certain.sd(sd, range.max(1.0), sample.weight),
            Measure::Total(_, Statistic::Min) => (0.0, sample.min()),
            Measure::Total(_, statistic) => share(statistic)
                .map_or((sample.max(), f64::INFINITY), |share| {
                    self.certain.quantile(&sample, share)
                }),
            Measure::PerSuccess(metric) => {
                let (total, successes) = (
                    self.bounds(results, Measure::mean(metric))?,
                    self.bounds(results, Measure::mean(Metric::SUCCESSES))?,
                );
                (
                    total.0 / successes.1,
                    if successes.0 > 0.0 { total.1 / successes.0 } else { f64::INFINITY },
                )
            }
        })
    }
}
