//! Finds how a ritual's totals fall together, exactly or by sample, for formulas and for `--where`.
//!
//! That costs a solution of its own for each set of totals, so it is done only when it is asked for.

use super::{Analyst, Method, Options};
use crate::engine::solver::Joint;
use crate::engine::{
    Ending, Ledger, MOST_ENDINGS, MetricId, Outcome, Ritual, Sheet, StateGraph, WorkLimit,
};
use crate::scenario::{Member, Population};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// The members of a population may together have this many endings.
const MOST_POINTS: usize = 2_000_000;

#[derive(Clone)]
pub(super) struct JointFinder {
    ritual: Ritual,
    pub(super) population: Option<Arc<Population>>,
    options: Options,
    trials: u64,
    seed: u64,
    graphs: OnceLock<Option<Vec<Arc<StateGraph>>>>,
    small_sample: OnceLock<Option<Arc<[Ending]>>>,
}

/// Each member has its share of the trials and, unless the rules forbid it, its sheet and its endings.
pub(super) struct SolvedEndings<'a>(Vec<(f64, Option<(&'a Sheet, Joint)>)>);

impl SolvedEndings<'_> {
    /// Gives each way in which a trial can end, with its chance. One may come several times.
    pub(super) fn each<'s>(
        &'s self,
        sheet: &'s Sheet,
    ) -> impl Iterator<Item = (&'s Outcome, Ledger, f64)> {
        self.0.iter().flat_map(move |(share, solved)| {
            let endings = solved.iter().flat_map(move |(own, joint)| {
                joint.endings().map(move |(id, totals, chance)| {
                    (sheet.outcome(sheet.id_of(id, own)), totals, share * chance)
                })
            });
            endings
                .chain(solved.is_none().then(|| (Outcome::NOT_ALLOWED, Ledger::default(), *share)))
        })
    }
}

impl JointFinder {
    pub(super) fn new(
        ritual: &Ritual,
        population: Option<&Arc<Population>>,
        options: Options,
        trials: u64,
        seed: u64,
    ) -> Self {
        let (graphs, small_sample) = Default::default();
        Self {
            ritual: ritual.clone(),
            population: population.cloned(),
            options,
            trials,
            seed,
            graphs,
            small_sample,
        }
    }

    /// Gives `None` if that is too much work.
    pub(super) fn solve(&self, totals: &[MetricId]) -> Option<SolvedEndings<'_>> {
        let Some(population) = &self.population else {
            let is_patient = self.options.method == Method::Exact;
            let limit = if is_patient { WorkLimit::PATIENT } else { WorkLimit::QUICK };
            let graphs =
                self.graphs.get_or_init(|| self.ritual.explore_parts(limit).ok()?).as_ref()?;
            let joint = self.ritual.solve_jointly(graphs, limit, totals)?;
            return Some(SolvedEndings(vec![(1.0, Some((self.ritual.sheet(), joint)))]));
        };
        let points = AtomicUsize::new(0);
        let each = population.members.par_iter().map(|member @ Member { share, .. }| {
            let Some(ritual) = member.ritual() else { return Some((*share, None)) };
            let graphs = ritual.explore_parts(WorkLimit::QUICK).ok()??;
            let joint = ritual.solve_jointly(&graphs, WorkLimit::QUICK, totals)?;
            (points.fetch_add(joint.len(), Relaxed) + joint.len() <= MOST_POINTS)
                .then(|| (*share, Some((ritual.sheet(), joint))))
        });
        each.collect::<Option<_>>().map(SolvedEndings)
    }

    /// Plays a sample that is too small to have more endings than can be kept.
    pub(super) fn small_sample(&self) -> Option<&[Ending]> {
        let play = || {
            let trials = self.trials.min(MOST_ENDINGS as u64);
            let options =
                Options { precision: None, ..self.options.method(Method::Sampled).trials(trials) };
            let played = (&self.ritual, self.population.as_ref());
            let results = Analyst::new(options, &()).in_depth().find("", played, trials, self.seed);
            Some(results.ok()?.kept_endings()?.into())
        };
        (self.options.method != Method::Exact)
            .then(|| self.small_sample.get_or_init(play).as_deref())?
    }
}
