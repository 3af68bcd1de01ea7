//! Plays one ritual for one caster at a point of a search.

use super::groups::Problem;
use super::score::Penalty;
use super::{Aim, FittedEntry, Varied};
use crate::analysis::book::BookEntry;
use crate::analysis::search::{Dimension, Step};
use crate::analysis::{Analyst, Estimate};
use crate::error::Error;
use crate::scenario::{Address, Condition, Draft, Measure, Scenario, Sign};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// There is a figure for each target, unless the rules forbid the ritual.
type Figures = Option<Box<[Option<f64>]>>;
pub(super) type Cache<T> = Mutex<FxHashMap<Vec<Step>, T>>;

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Case {
    draft: Draft,
    pub(super) targets: Vec<Condition>,
    measures: Vec<Measure>,
    was_allowed: bool,
    /// These three have an entry for each varied key. The first says whether its system has that key.
    has_key: Vec<bool>,
    as_written: Vec<Option<Value>>,
    /// The search skips a key that the ritual does not read, unless some other value makes it read that key.
    pub(super) reads: Vec<bool>,
    was_seen_to_read_more: AtomicBool,
    was_sampled: AtomicBool,
    /// Each target has here the least and the most that was seen.
    ranges: Mutex<Vec<[f64; 2]>>,
    /// Cases that differ only in their targets' amounts share their figures.
    pub(super) cache: Option<Arc<Cache<Figures>>>,
}

impl Case {
    pub(super) fn new(draft: &Draft, targets: Vec<Condition>, varied: &[Varied]) -> Self {
        let scenario = draft.cell().ok();
        let has_it = |it: &Varied| {
            it.axis.keys.iter().all(|key| Address::new(&draft.rule_set, &key.to_string()).is_ok())
        };
        let mut case = Self {
            draft: draft.clone(),
            measures: targets.iter().map(|target| target.measure.clone()).collect(),
            was_allowed: scenario.is_some(),
            has_key: varied.iter().map(has_it).collect(),
            as_written: values(draft, scenario.as_ref(), varied),
            reads: Vec::new(),
            was_seen_to_read_more: false.into(),
            was_sampled: false.into(),
            ranges: vec![[f64::INFINITY, f64::NEG_INFINITY]; targets.len()].into(),
            cache: None,
            targets,
        };
        let reads = |(it, &has_key): (&Varied, &bool)| {
            has_key
                && (!it.is_shared
                    || draft.may_read(&Vec::from_iter(&it.axis.keys), case.reads_facts()))
        };
        case.reads = varied.iter().zip(&case.has_key).map(reads).collect();
        case
    }

    fn reads_facts(&self) -> bool {
        self.measures.iter().any(|it| matches!(it, Measure::Own(_) | Measure::Fact(_)))
    }

    pub(super) fn was_sampled(&self) -> bool {
        self.was_sampled.load(Relaxed)
    }

    pub(super) fn plays_as(&self, other: &Self) -> bool {
        self.measures == other.measures && self.draft.is_the_same_as(&other.draft)
    }

    /// Widens the search to every key if the ritual read one that was skipped, and says whether it did.
    pub(super) fn read_more_if_need_be(&mut self) -> bool {
        let must = std::mem::take(self.was_seen_to_read_more.get_mut());
        if must {
            (self.reads, self.cache) = (self.has_key.clone(), None);
        }
        must
    }

    pub(super) fn dimension(&self, key: usize, Varied { axis, rising, .. }: &Varied) -> Dimension {
        let gap = |&step: &usize| gap(self.as_written[key].as_ref(), &axis.values[rising[step]]);
        let nearest = (0..rising.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        Dimension {
            values: rising.len(),
            nearest: nearest.filter(|_| self.as_written[key].is_some()),
        }
    }

    /// Gives how far a value is from the one as written, as a share of the key's range.
    pub(super) fn distance(
        &self,
        key: usize,
        Varied { axis, rising, .. }: &Varied,
        step: Step,
    ) -> f64 {
        let value = |step: usize| &axis.values[rising[step]];
        let range = gap(Some(value(0)), value(rising.len() - 1)).max(1e-9);
        step.map_or(0.0, |step| match &self.as_written[key] {
            Some(written) => gap(Some(written), value(step)) / range,
            None => 1.0,
        })
    }

    fn at(&self, varied: &[Varied], point: &[Step], is_set: &[bool]) -> Draft {
        let steps = varied.iter().zip(point).zip(is_set).filter(|(_, is_set)| **is_set);
        let settings =
            steps.filter_map(|((it, step), _)| Some(it.axis.settings(it.rising[(*step)?])));
        self.draft.with(&Vec::from_iter(settings.flatten()))
    }

    fn estimates(&self, analyst: &Analyst, draft: &Draft) -> Result<Option<Vec<Estimate>>, Error> {
        if analyst.progress.is_cancelled() {
            return Err(Error::cancelled());
        }
        let quiet = Analyst::new(analyst.options, &()).only_these(&self.measures);
        let found = quiet.cell(draft, |_, results| {
            Vec::from_iter(self.measures.iter().map(|it| results.measure(it)))
        })?;
        self.was_sampled
            .fetch_or(found.iter().flatten().any(|it| it.trials_if_unsolved().is_some()), Relaxed);
        Ok(found.ok())
    }

    fn figures(&self, problem: &Problem, point: &[Step]) -> Result<Figures, Error> {
        let read = Vec::from_iter(
            point.iter().zip(&self.reads).map(|(step, &is_read)| step.filter(|_| is_read)),
        );
        if let Some(known) = self.cache.as_ref().and_then(|cache| locked(cache).get(&read).cloned())
        {
            return Ok(known);
        }
        let draft = self.at(problem.varied, point, &self.reads);
        let left_out = (0..point.len()).filter(|&key| self.has_key[key] && !self.reads[key]);
        let left_out = Vec::from_iter(left_out.flat_map(|key| &problem.varied[key].axis.keys));
        if !left_out.is_empty() && draft.may_read(&left_out, self.reads_facts()) {
            self.was_seen_to_read_more.store(true, Relaxed);
        }
        let figures: Figures = self
            .estimates(&problem.analyst, &draft)?
            .map(|it| it.iter().map(Estimate::value).collect());
        self.cache
            .iter()
            .for_each(|cache| drop(locked(cache).insert(read.clone(), figures.clone())));
        Ok(figures)
    }

    pub(super) fn penalty(&self, problem: &Problem, point: &[Step]) -> Result<Penalty, Error> {
        let figures = self.figures(problem, point)?;
        let mut penalty = Penalty::default();
        penalty.forbidden = usize::from(self.was_allowed && figures.is_none());
        for (at, (target, range)) in
            self.targets.iter().zip(locked(&self.ranges).iter_mut()).enumerate()
        {
            let figure = figures.as_ref().and_then(|figures| figures[at]);
            figure.into_iter().for_each(|it| *range = [range[0].min(it), range[1].max(it)]);
            penalty = penalty.plus(Penalty::of(target, figure, problem.are_all_bounds));
        }
        Ok(penalty)
    }

    /// Plays it once more, as written and with every value that was found.
    pub(super) fn finish(
        &self,
        problem: &Problem,
        entry: &BookEntry,
        point: &[Step],
    ) -> Result<FittedEntry, Error> {
        let draft = self.at(problem.varied, point, &self.has_key);
        let (before, after) = (
            self.estimates(&problem.analyst, &self.draft)?,
            self.estimates(&problem.analyst, &draft)?,
        );
        let (scenario, ranges) = (draft.cell(), locked(&self.ranges).clone());
        let aims =
            self.targets.iter().zip(ranges).enumerate().map(|(at, (target, [least, most]))| Aim {
                target: target.clone(),
                before: before.as_ref().map(|it| it[at]),
                after: after.as_ref().map(|it| it[at]),
                is_in_reach: Sign::AtMost.holds(least, target.amount)
                    && Sign::AtLeast.holds(most, target.amount),
            });
        let now = values(&draft, scenario.as_ref().ok(), problem.varied);
        let values = self.as_written.iter().cloned().zip(now).map(Into::into).collect();
        Ok(FittedEntry {
            names: entry.names.clone(),
            aims: aims.collect(),
            values,
            draft,
            scenario,
        })
    }
}

/// Gives what each varied key comes to in a scenario, or if the rules forbid that, what it is set to.
fn values(draft: &Draft, scenario: Option<&Scenario>, varied: &[Varied]) -> Vec<Option<Value>> {
    let value = |key: &Address| scenario.map_or_else(|| draft.set_value(key), |it| it.value(key));
    varied.iter().map(|it| value(&it.axis.keys[0])).collect()
}

fn gap(one: Option<&Value>, other: &Value) -> f64 {
    match one.and_then(Value::as_f64).zip(other.as_f64()) {
        Some((one, other)) => (one - other).abs(),
        None => f64::from(one != Some(other)),
    }
}
