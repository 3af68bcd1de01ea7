//! Works out the designer's own figures and a ritual's facts, from its results.

use super::intervals::{self, Interval};
use super::joint::JointFinder;
use super::{Distribution, Estimate, Results};
use crate::engine::{Ledger, NamedFigure, Outcome};
use crate::scenario::{BoundFormula, Draft, Meaning, Scenario};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

/// If endings as rare as this give over a millionth of a mean, those left out may change it too.
const RARE: f64 = 1e-12;

/// This is what results need beside their histograms to work out a formula.
#[derive(Clone)]
pub(super) struct OwnFigures {
    pub(super) joint: JointFinder,
    /// The results of a roll have no draft.
    pub(super) draft: Option<Draft>,
    formulas: Arc<[BoundFormula]>,
    found: Vec<OnceLock<Estimate>>,
}

// The rules keep no state between calls, and the public `Results` must stay unwind safe.
impl UnwindSafe for OwnFigures {}
impl RefUnwindSafe for OwnFigures {}

impl std::fmt::Debug for OwnFigures {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(&self.found).finish()
    }
}

impl OwnFigures {
    pub(super) fn new(joint: JointFinder) -> Self {
        Self { joint, draft: None, formulas: Arc::default(), found: Vec::new() }
    }

    pub(super) fn take_from(&mut self, scenario: &Scenario) {
        (self.draft, self.formulas) = (Some(scenario.draft.clone()), scenario.figures.clone());
        self.forget();
    }

    pub(super) fn forget(&mut self) {
        self.found = vec![OnceLock::new(); self.formulas.len()];
    }
}

/// A figure that is the same in every trial has no sample of its own.
fn sampled_or_exact(estimate: &Estimate) -> Option<f64> {
    if estimate.trials.is_some() { estimate.sampled } else { estimate.exact }
}

/// Gives a formula's interval from those of its operands. Their effects are added, which holds
/// however they are correlated.
fn interval(bound: &BoundFormula, operands: &[Option<Estimate>], value: f64) -> Option<Interval> {
    let (mut low, mut high) = (value, value);
    for (moved, operand) in operands.iter().enumerate() {
        let Some(operand) = operand.filter(|it| it.sampled.is_some()) else { continue };
        let (least, most) = operand.interval?;
        let at = |end: f64| {
            let number =
                |at: usize| if at == moved { Some(end) } else { sampled_or_exact(&operands[at]?) };
            Some(bound.with_numbers(number).evaluate(None)? - value)
        };
        let changes = [at(least)?, at(most)?];
        low += changes[0].min(changes[1]).min(0.0);
        high += changes[0].max(changes[1]).max(0.0);
    }
    Some((low, high))
}

/// Gives the distribution of a formula over some endings, unless one of them has no value.
fn distribution<'a>(
    formula: &BoundFormula,
    endings: impl Iterator<Item = (&'a Outcome, Ledger, f64)>,
    is_a_share: bool,
    is_counted: bool,
) -> Option<Distribution> {
    let points = endings.map(|(outcome, totals, weight)| {
        let value = formula.evaluate(Some((outcome, &totals)))?;
        Some((if is_a_share { f64::from(value != 0.0) } else { value }, weight))
    });
    let mut points = points.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let merged =
        points.chunk_by(|a, b| a.0 == b.0).map(|it| (it[0].0, it.iter().map(|it| it.1).sum()));
    Some(Distribution::new(merged.collect(), is_counted))
}

fn rests_on_the_tail(Distribution { points, .. }: &Distribution) -> bool {
    let size = |rarer_than: f64| -> f64 {
        points
            .iter()
            .filter(|it| it.1 < rarer_than)
            .map(|(value, chance)| value.abs() * chance)
            .sum()
    };
    size(RARE) > 1e-6 * size(f64::INFINITY)
}

impl Results {
    pub(super) fn own_figure(&self, figure: &NamedFigure) -> Estimate {
        match self.sheet.own_figures.iter().position(|own| own.name == figure.name) {
            Some(at) => {
                *self.own.found[at].get_or_init(|| self.of_a_formula(&self.own.formulas[at]))
            }
            None => Estimate::no_such_rule(),
        }
    }

    pub(super) fn fact(&self, fact: &NamedFigure) -> Estimate {
        let name = &fact.name["fact.".len()..];
        // A cell of a search has been built without its facts.
        let rebuilt = || self.own.draft.as_ref()?.cell().ok()?.ritual.sheet.fact_number(name);
        self.sheet
            .fact_number(name)
            .or_else(rebuilt)
            .map_or(Estimate::no_such_rule(), Estimate::exactly)
    }

    /// Gives an estimate for each operand that is a figure of many trials.
    pub(super) fn operands(&self, bound: &BoundFormula) -> Vec<Option<Estimate>> {
        let estimate = |meaning: &Meaning| match meaning {
            Meaning::Figure(measure) => Some(self.measure(measure)),
            Meaning::Share(inner) => Some(self.over_the_trials(inner, true)),
            Meaning::Mean(inner) => Some(self.over_the_trials(inner, false)),
            _ => None,
        };
        bound.meanings.iter().map(estimate).collect()
    }

    fn of_a_formula(&self, bound: &BoundFormula) -> Estimate {
        let operands = self.operands(bound);
        let mut figures = operands.iter().flatten();
        match operands[..] {
            [Some(only)] if bound.formula.is_bare => return only,
            _ if figures.clone().any(|it| it.is_unknown) => return Estimate::unknown(),
            _ => {}
        }
        let trials = figures.clone().filter_map(|it| it.trials).min();
        let was_solved = figures.all(|it| it.was_solved || it.trials.is_none());
        let from = |side: fn(&Estimate) -> Option<f64>| {
            bound.with_numbers(|at| side(&operands[at]?)).evaluate(None)
        };
        let exact = was_solved.then(|| from(|it| it.exact)).flatten();
        let sampled =
            trials.and_then(|_| from(sampled_or_exact)).filter(|_| exact.is_some() || !was_solved);
        Estimate {
            exact,
            sampled,
            interval: sampled.and_then(|value| interval(bound, &operands, value)),
            trials,
            was_solved,
            is_undefined: exact.or(sampled).is_none(),
            ..Estimate::default()
        }
    }

    /// Gives the share of trials for which a formula holds, or else its mean.
    fn over_the_trials(&self, inner: &BoundFormula, is_a_share: bool) -> Estimate {
        let operands = self.operands(inner);
        let formula = inner.with_numbers(|at| operands[at]?.value());
        let filters = self.matching.as_ref().map_or(&[][..], |it| &it.filters);
        let matches = |ending: &(&Outcome, Ledger, f64)| {
            filters.iter().all(|it| it.holds(ending.0, &ending.1))
        };
        let totals =
            Vec::from_iter(formula.totals().chain(filters.iter().flat_map(|it| it.totals())));

        let can_be_exact = operands.iter().flatten().all(|it| it.margin() == 0.0);
        let joint = self
            .exact
            .as_ref()
            .filter(|_| can_be_exact)
            .and_then(|_| self.own.joint.solve(&totals));
        let solved = joint.as_ref().and_then(|joint| {
            distribution(&formula, joint.each(&self.sheet).filter(matches), is_a_share, false)
        });
        let is_open =
            self.exact.as_ref().is_some_and(|it| it.tail.is_some() || !it.endless.is_empty());
        if is_open && !is_a_share && solved.as_ref().is_some_and(rests_on_the_tail) {
            return Estimate::unknown();
        }
        let needs_a_sample = self.sample.is_some() || joint.is_none();
        let endings = self
            .kept_endings()
            .or_else(|| needs_a_sample.then(|| self.own.joint.small_sample())?);
        let sample = endings.filter(|_| joint.is_none() || solved.is_some()).and_then(|endings| {
            let endings = endings.iter().map(|it| (&it.outcome, it.totals, it.trials as f64));
            distribution(&formula, endings.filter(matches), is_a_share, true)
        });
        if joint.is_none() && endings.is_none() {
            return Estimate::unknown();
        }
        let short_of_certain = |it: &Distribution| match is_a_share && !it.is_constant() {
            true => it.mean().min(1f64.next_down()),
            false => it.mean(),
        };
        Estimate {
            exact: solved.as_ref().map(short_of_certain),
            sampled: sample.as_ref().map(Distribution::mean),
            interval: sample.as_ref().and_then(|it| match is_a_share {
                true => Some(intervals::wilson(it.weight_of(1.0), it.weight)),
                false => intervals::mean(it),
            }),
            trials: sample.as_ref().map(|it| it.weight as u64),
            was_solved: joint.is_some(),
            open_ended: is_open && joint.is_some(),
            is_undefined: solved.is_none() && sample.is_none(),
            ..Estimate::default()
        }
    }
}
