//! Runs the solver and the sampler on one ritual, as the options ask, and gathers their results.

use super::joint::JointFinder;
use super::last_graph::LastGraph;
use super::own_figures::OwnFigures;
use super::persistence::{CasterSample, Persistence, UntilSuccess};
use super::population::MixedPersistence;
use super::solved_parts::SolvedParts;
use super::{Method, Options, Progress, Results};
use crate::campaign::ByStep;
use crate::engine::sampler::{Forecast, Path, Sampler};
use crate::engine::{Graphs, Histograms, Ritual, StateGraph, WorkLimit};
use crate::error::{DiagnosticKind, Error};
use crate::scenario::{Measure, Population, Scenario};
use crate::systems::layout::MOST_TRIALS;
use crate::words::quoted;
use std::sync::Arc;

/// An analyst holds the options and the progress listener. Each question is a method of it.
#[derive(Clone, Copy)]
pub(crate) struct Analyst<'a> {
    pub(crate) options: Options,
    pub(crate) progress: &'a dyn Progress,
    /// This says whether a ritual is looked at for itself, and not as one cell of many.
    pub(super) in_depth: bool,
    /// This says whether a sample needs the most that a trial can run up, which only the states tell.
    pub(super) needs_bounds: bool,
    /// These are the figures that will be read, if no others will.
    pub(super) only: Option<&'a [Measure]>,
    /// The cells of one grid share this cache.
    pub(super) last_graph: Option<&'a LastGraph>,
    /// The rotas of one party share this cache.
    pub(super) solved_parts: Option<&'a SolvedParts>,
}

impl<'a> Analyst<'a> {
    pub(crate) fn new(options: Options, progress: &'a dyn Progress) -> Self {
        Self {
            options,
            progress,
            in_depth: false,
            needs_bounds: false,
            only: None,
            last_graph: None,
            solved_parts: None,
        }
    }

    pub(crate) fn in_depth(self) -> Self {
        Self { in_depth: true, ..self }
    }

    pub(super) fn with_bounds(self) -> Self {
        Self { needs_bounds: true, ..self }
    }

    pub(super) fn only(self, measure: &'a Measure) -> Self {
        self.only_these(std::slice::from_ref(measure))
    }

    pub(super) fn only_these(self, measures: &'a [Measure]) -> Self {
        Self { only: Some(measures), ..self }
    }

    pub(super) fn sharing(self, last_graph: &'a LastGraph) -> Self {
        Self { last_graph: Some(last_graph), ..self }
    }

    pub(super) fn sharing_parts(self, solved_parts: &'a SolvedParts) -> Self {
        Self { solved_parts: Some(solved_parts), ..self }
    }

    /// Samples only where the solver fails, for the commands that choose between figures.
    pub(crate) fn deciding(self) -> Self {
        match self.options.method {
            Method::Both => Self { options: self.options.method(Method::ExactOrSampled), ..self },
            _ => self,
        }
    }

    /// Limits the trials for a side remark, which must not double a long job.
    pub(super) fn aside(self) -> Self {
        const MOST_TRIALS: u64 = 100_000;
        let method = if self.options.method == Method::Sampled {
            Method::Sampled
        } else {
            Method::ExactOrSampled
        };
        let trials = self.options.trials.map_or(MOST_TRIALS, |trials| trials.min(MOST_TRIALS));
        Self::new(
            Options { precision: None, ..self.options.method(method).trials(trials) },
            self.progress,
        )
    }

    pub(crate) fn analyze(&self, scenario: &Scenario) -> Result<Results, Error> {
        let job = self.job(&scenario.name, &scenario.ritual, scenario.trials, scenario.seed)?;
        let results = match (&scenario.population, self.solved_parts) {
            (Some(population), _) => self.of_a_population(&job, population),
            (None, Some(parts))
                if let Some(exact) =
                    parts.solve(scenario, &self.wanted(&scenario.ritual.sheet)) =>
            {
                self.progress.advance(1.0);
                Ok(self.results(&job, Some(exact), None))
            }
            _ => self.of_one_ritual(&job, || match self.last_graph {
                Some(last) => last.get_or_explore(scenario),
                None => scenario.ritual.explore_parts(WorkLimit::QUICK),
            }),
        };
        let mut results = results.and_then(|it| self.checked(it)).map_err(|error| {
            let is_in_a_rule = error.diagnostics()[0].kind == DiagnosticKind::Rule;
            if is_in_a_rule { error.noting(scenario.draft.whose()) } else { error }
        })?;
        results.own.take_from(scenario);
        Ok(results)
    }

    /// With a population, `ritual` has the sheet of all its members.
    pub(super) fn find(
        &self,
        name: &str,
        (ritual, population): (&Ritual, Option<&Arc<Population>>),
        usual_trials: u64,
        usual_seed: u64,
    ) -> Result<Results, Error> {
        let job = self.job(name, ritual, usual_trials, usual_seed)?;
        self.checked(match population {
            Some(population) => self.of_a_population(&job, population)?,
            None => self.of_one_ritual(&job, || ritual.explore_parts(WorkLimit::QUICK))?,
        })
    }

    fn job<'j>(
        &self,
        name: &'j str,
        ritual: &'j Ritual,
        usual_trials: u64,
        usual_seed: u64,
    ) -> Result<Job<'j>, Error> {
        let Options { trials, seed, precision, .. } = self.options;
        let trials = trials.unwrap_or(if precision.is_some() { MOST_TRIALS } else { usual_trials });
        if !(1..=MOST_TRIALS).contains(&trials)
            || precision.is_some_and(|p| !(1e-6..1.0).contains(&p))
        {
            return Err(Error::new(
                "trials must be from 1 to 1e12, and a precision from 0.000001 to under 1",
            ));
        }
        self.goes_on()?;
        Ok(Job { name, ritual, trials, seed: seed.unwrap_or(usual_seed) })
    }

    pub(super) fn goes_on(&self) -> Result<(), Error> {
        if self.progress.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    pub(super) fn is_sampled(&self, exact: Option<&Histograms>) -> bool {
        exact.is_none() || self.options.method == Method::Both
    }

    pub(super) fn keeps_endings(&self, job: &Job) -> bool {
        self.in_depth || !job.ritual.sheet.own_figures.is_empty()
    }

    /// Gives results that have no sample yet.
    pub(super) fn results(
        &self,
        &Job { name, ritual, trials, seed }: &Job,
        exact: Option<Histograms>,
        population: Option<&Arc<Population>>,
    ) -> Results {
        let is_sampled = self.is_sampled(exact.as_ref());
        let casters = CasterSample::new(self.options, trials, is_sampled, seed);
        let until_success = match population {
            None => UntilSuccess::One(Persistence::new(ritual, casters).into()),
            Some(it) => UntilSuccess::Mixed(
                MixedPersistence::new(it, &ritual.sheet, casters, exact.is_some()).into(),
            ),
        };
        let own = OwnFigures::new(JointFinder::new(ritual, population, self.options, trials, seed));
        let mut results = Results::new(name, ritual, seed, exact, until_success, own);
        results.solver_gave_up = self.options.method != Method::Sampled && results.exact.is_none();
        results.precision = self.options.precision.filter(|_| is_sampled);
        results
    }

    /// `list` gives the ritual's states, within the quick budget.
    fn of_one_ritual(
        &self,
        job @ &Job { name, ritual, trials, seed }: &Job,
        list: impl FnOnce() -> Result<Option<Vec<Arc<StateGraph>>>, Error>,
    ) -> Result<Results, Error> {
        let Options { method, path, kernel, .. } = self.options;
        let forecast = Forecast::new(ritual, trials);
        let listed = match method {
            Method::Sampled if path == Path::Direct => None,
            Method::Sampled if !self.needs_bounds => forecast.explore()?,
            _ => list()?,
        };
        let states = listed.as_deref();
        let solve = || match method {
            Method::Sampled => Ok(None),
            _ => self.solve(name, ritual, states, &self.wanted(&ritual.sheet)),
        };
        let by_step = |states: &Graphs| match states {
            _ if method != Method::Sampled => ByStep::solve(states),
            [graph] if self.in_depth => Some(ByStep::sample(graph, seed, trials)),
            _ => None,
        };
        let (exact, by_step) = match states.filter(|_| ritual.sheet.is_a_campaign()) {
            Some(states) => rayon::join(solve, || by_step(states)),
            None => (solve(), None),
        };
        let mut results = Results { by_step, ..self.results(job, exact?, None) };
        if let UntilSuccess::One(persistence) = &mut results.until_success {
            persistence.is_too_large = method != Method::Sampled
                && states.is_none()
                && ritual.plan.tries == 1
                && !ritual.played_plan.is_whole;
        }
        if !self.is_sampled(results.exact.as_ref()) {
            self.progress.advance(1.0);
            return Ok(results);
        }
        let mut sampler = Sampler::new(&forecast, states, path, kernel, seed);
        sampler.keeps_endings = self.keeps_endings(job);
        let needs_bounds = self.needs_bounds && results.exact.is_none();
        results.most = states.filter(|_| needs_bounds).and_then(|states| ritual.most(states));
        let tally = self.sample(&sampler, trials, 1.0)?;
        results.sample = Some((tally.counts(&ritual.sheet), sampler.path()));
        Ok(results)
    }

    /// Warns of a precision that was missed, and refuses totals that have overflowed.
    fn checked(&self, results: Results) -> Result<Results, Error> {
        let name = || quoted(&results.name);
        if results.missed_precision().is_some() {
            self.progress.warn(&format!(
                "{}: --precision was not reached within the limit of --trials",
                name()
            ));
        }
        let sampled = results.sample.iter().map(|(counts, _)| &counts.histograms);
        let overflowed = results
            .exact
            .iter()
            .chain(sampled)
            .find_map(|it| it.overflowed(&results.sheet.metrics));
        match overflowed {
            Some(metric) => Err(Error::with_help(
                format!(
                    "in {}, a trial's total of {} can pass the limit of 9 trillion, or 150 billion minutes",
                    name(),
                    metric.name()
                ),
                "count it in a larger unit, or shorten the plan",
            )),
            None => Ok(results),
        }
    }
}

/// A job is one ritual to be worked out, with the size and the seed of its sample.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) name: &'a str,
    pub(super) ritual: &'a Ritual,
    pub(super) trials: u64,
    pub(super) seed: u64,
}

impl Scenario {
    /// Finds the scenario's figures, on rayon's current thread pool.
    ///
    /// # Errors
    /// If an option is out of range, or [`Method::Exact`] runs out of its budget.
    pub fn analyze(&self, options: Options) -> Result<Results, Error> {
        Analyst::new(options, &()).in_depth().analyze(self)
    }
}
