//! Finds how a ritual's totals fall together, exactly or by sample, for formulas and for `--where`.
//!
//! That costs a solution of its own for each set of totals, so it is done only when it is asked for.

use super::{Analyst, Method, Options};
use crate::engine::solver::Joint;
use crate::engine::{Ending, MOST_ENDINGS, MetricId, Ritual, StateGraph, WorkLimit};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(super) struct JointFinder {
    ritual: Ritual,
    options: Options,
    trials: u64,
    seed: u64,
    graph: OnceLock<Option<Arc<StateGraph>>>,
    small_sample: OnceLock<Option<Arc<[Ending]>>>,
}

impl JointFinder {
    pub(super) fn new(ritual: &Ritual, options: Options, trials: u64, seed: u64) -> Self {
        let (graph, small_sample) = Default::default();
        Self { ritual: ritual.clone(), options, trials, seed, graph, small_sample }
    }

    /// Gives `None` if that is too much work.
    pub(super) fn solve(&self, totals: &[MetricId]) -> Option<Joint> {
        let is_patient = self.options.method == Method::Exact;
        let limit = if is_patient { WorkLimit::PATIENT } else { WorkLimit::QUICK };
        let graph = self.graph.get_or_init(|| self.ritual.explore(limit).ok()?).as_ref()?;
        self.ritual.solve_jointly(graph, limit, totals)
    }

    /// Plays a sample that is too small to have more endings than can be kept.
    pub(super) fn small_sample(&self) -> Option<&[Ending]> {
        let play = || {
            let trials = self.trials.min(MOST_ENDINGS as u64);
            let options =
                Options { precision: None, ..self.options.method(Method::Sampled).trials(trials) };
            let results =
                Analyst::new(options, &()).in_depth().find("", &self.ritual, trials, self.seed);
            Some(results.ok()?.kept_endings()?.into())
        };
        (self.options.method != Method::Exact)
            .then(|| self.small_sample.get_or_init(play).as_deref())?
    }
}
