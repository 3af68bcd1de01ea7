//! Runs the solver and the sampler on one ritual, as the options ask, and gathers their results.

use super::joint::JointFinder;
use super::last_graph::LastGraph;
use super::own_figures::OwnFigures;
use super::persistence::Persistence;
use super::{Method, Options, Progress, Results, intervals};
use crate::campaign::ByStep;
use crate::engine::sampler::{Forecast, Path, Sampler};
use crate::engine::{Growth, Histograms, Metric, Ritual, StateGraph, Tally, WorkLimit};
use crate::error::Error;
use crate::scenario::{Measure, Scenario};
use crate::systems::layout::MOST_TRIALS;
use crate::words::{count, quoted};
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// An analyst holds the options and the progress listener. Each question is a method of it.
#[derive(Clone, Copy)]
pub(crate) struct Analyst<'a> {
    pub(crate) options: Options,
    pub(crate) progress: &'a dyn Progress,
    /// This says whether a ritual is looked at for itself, and not as one cell of many.
    in_depth: bool,
    /// This says whether a sample needs the most that a trial can run up, which only the states tell.
    needs_bounds: bool,
    /// These are the figures that will be read, if no others will.
    only: Option<&'a [Measure]>,
    /// The cells of one grid share this cache.
    last_graph: Option<&'a LastGraph>,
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
        let list = || match self.last_graph {
            Some(last) => last.get_or_explore(scenario),
            None => scenario.ritual.explore(WorkLimit::QUICK),
        };
        self.find_by(list, &scenario.name, &scenario.ritual, scenario.trials, scenario.seed)
            .map(|mut results| {
                results.own.take_from(scenario);
                results
            })
            .map_err(|error| {
                let is_in_a_rule =
                    error.diagnostics()[0].kind == crate::error::DiagnosticKind::Rule;
                if is_in_a_rule { error.noting(scenario.draft.whose()) } else { error }
            })
    }

    pub(super) fn find(
        &self,
        name: &str,
        ritual: &Ritual,
        usual_trials: u64,
        usual_seed: u64,
    ) -> Result<Results, Error> {
        self.find_by(|| ritual.explore(WorkLimit::QUICK), name, ritual, usual_trials, usual_seed)
    }

    /// `list` gives the ritual's states, within the quick budget.
    fn find_by(
        &self,
        list: impl FnOnce() -> Result<Option<Arc<StateGraph>>, Error>,
        name: &str,
        ritual: &Ritual,
        usual_trials: u64,
        usual_seed: u64,
    ) -> Result<Results, Error> {
        let Options { method, trials, seed, precision, path, kernel } = self.options;
        let trials = trials.unwrap_or(if precision.is_some() { MOST_TRIALS } else { usual_trials });
        if !(1..=MOST_TRIALS).contains(&trials)
            || precision.is_some_and(|p| !(1e-6..1.0).contains(&p))
        {
            return Err(Error::new(
                "trials must be from 1 to 1e12, and a precision from 0.000001 to under 1",
            ));
        } else if self.progress.is_cancelled() {
            return Err(Error::cancelled());
        }
        let forecast = Forecast::new(ritual, trials);
        let listed = match method {
            Method::Sampled if path == Path::Direct => None,
            Method::Sampled if !self.needs_bounds => forecast.explore()?,
            _ => list()?,
        };
        let states = listed.as_deref();
        let exact = self.solve(name, ritual, states)?;

        let (seed, is_sampled) =
            (seed.unwrap_or(usual_seed), exact.is_none() || method == Method::Both);
        let mut persistence = Persistence::new(ritual, self.options, trials, is_sampled, seed);
        persistence.is_too_large = method != Method::Sampled
            && states.is_none()
            && ritual.plan.tries == 1
            && !ritual.played_plan.is_whole;
        let own = OwnFigures::new(JointFinder::new(ritual, self.options, trials, seed));
        let mut results = Results::new(name, ritual, seed, exact, persistence, own);
        let by_step = || match states.filter(|_| ritual.sheet.is_a_campaign()) {
            Some(states) if method != Method::Sampled => ByStep::solve(states),
            Some(states) if self.in_depth => Some(ByStep::sample(states, seed, trials)),
            _ => None,
        };
        results.solver_gave_up = method != Method::Sampled && results.exact.is_none();
        if is_sampled {
            let mut sampler;
            (sampler, results.by_step) =
                rayon::join(move || Sampler::new(&forecast, states, path, kernel, seed), by_step);
            sampler.keeps_endings = self.in_depth || !ritual.sheet.own_figures.is_empty();
            results.precision = precision;
            results.most = states
                .filter(|_| self.needs_bounds && results.exact.is_none())
                .and_then(|states| states.most(&ritual.played_plan));
            let tally = match precision {
                Some(precision) => self.sample_to(precision, trials, &sampler)?,
                None => self.sample(&sampler, 0..trials, 1.0)?,
            };
            results.sample = Some((tally.counts(&ritual.sheet), sampler.path()));
            if results.missed_precision().is_some() {
                self.progress.warn(&format!(
                    "{}: --precision was not reached within the limit of --trials",
                    quoted(name)
                ));
            }
        } else {
            results.by_step = by_step();
            self.progress.advance(1.0);
        }
        let sampled = results.sample.iter().map(|(counts, _)| &counts.histograms);
        match results
            .exact
            .iter()
            .chain(sampled)
            .find_map(|found| found.overflowed(&ritual.sheet.metrics))
        {
            Some(metric) => Err(Error::with_help(
                format!(
                    "in {}, a trial's total of {} can pass the limit of 9 trillion, or 150 billion minutes",
                    quoted(name),
                    metric.name()
                ),
                "count it in a larger unit, or shorten the plan",
            )),
            None => Ok(results),
        }
    }

    fn solve(
        &self,
        name: &str,
        ritual: &Ritual,
        states: Option<&StateGraph>,
    ) -> Result<Option<Histograms>, Error> {
        if self.options.method == Method::Sampled {
            return Ok(None);
        }
        let wanted = match self.only {
            Some(only) => only.iter().flat_map(|it| it.required_metrics(&ritual.sheet)).collect(),
            None => ritual.sheet.reported_metrics(),
        };
        let exact = states.and_then(|states| ritual.solve(states, WorkLimit::QUICK, &wanted));
        let too_large = || format!("{} has too many states", quoted(name));
        let growth = || states.is_none().then(|| ritual.growth()).flatten().map(what_grows);
        match (exact, self.options.method) {
            (Some(exact), Method::Exact) if exact.lacks_a_histogram() => {
                Ok(solve_patiently(ritual, &wanted)?.or(Some(exact)))
            }
            (Some(exact), _) => Ok(Some(exact)),
            (None, Method::Exact) => {
                self.progress.note(&format!(
                    "{} for a quick answer; the solver goes on for up to half a minute",
                    too_large()
                ));
                solve_patiently(ritual, &wanted)?.map(Some).ok_or_else(|| {
                    let help = "leave out --exact to sample it, or shorten the plan or the ritual";
                    growth().into_iter().fold(
                        Error::with_help(too_large() + " to solve exactly", help),
                        Error::noting,
                    )
                })
            }
            (None, _) if self.in_depth => {
                let growth = growth().map(|growth| format!(". {}", growth.trim_end_matches('.')));
                self.progress.note(&format!(
                    "{} for the solver's budget, so it is only sampled; --exact tries for longer{}",
                    too_large(),
                    growth.unwrap_or_default()
                ));
                Ok(None)
            }
            (None, _) => Ok(None),
        }
    }

    /// These trials are `share` of the whole job.
    fn sample(&self, sampler: &Sampler, trials: Range<u64>, share: f64) -> Result<Tally, Error> {
        let each = share / (trials.end - trials.start) as f64;
        let watcher = |played: u64| {
            self.progress.advance(played as f64 * each);
            if self.progress.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
        };
        sampler.play(trials, &watcher)
    }

    /// Each round's length follows from the counts so far and ends at a block's edge, so threads
    /// cannot change where this stops.
    fn sample_to(&self, precision: f64, most: u64, sampler: &Sampler) -> Result<Tally, Error> {
        const FIRST_ROUND: u64 = 1 << 16;
        let (mut tally, mut played, mut goal, mut shown) = (
            Tally::new(sampler.keeps_endings),
            0,
            FIRST_ROUND.next_multiple_of(sampler.block).min(most),
            0.0,
        );
        // Until the first round has told, the job is taken to be as long as an even chance needs.
        let mut expected = (1.0 / (precision * precision)).clamp(goal as f64, most as f64);
        while played < goal {
            let share = (1.0 - shown) * (goal - played) as f64 / (expected - played as f64);
            tally = tally.merged(self.sample(sampler, played..goal, share)?);
            (shown, played) = (shown + share, goal);
            let won = tally.lost_and_won()[1] as f64;
            let (low, high) = intervals::wilson(won, played as f64);
            let margin = (won / played as f64 - low).max(high - won / played as f64);
            if margin > precision {
                // A margin shrinks at least with the root of the trials, and at most with the trials.
                let ratio = margin / precision;
                let growth = if won.min(played as f64 - won) < 100.0 {
                    ratio.min(16.0)
                } else {
                    ratio * ratio
                };
                goal = (((played as f64 * growth) as u64).min(most) + 1)
                    .next_multiple_of(sampler.block)
                    .min(most);
                expected = goal as f64;
            }
        }
        self.progress.advance(1.0 - shown);
        Ok(tally)
    }
}

fn what_grows(Growth { variable, values, line, advice }: Growth) -> String {
    let variable =
        variable.map_or("the list that is being made".into(), |name| format!("`{name}`"));
    format!(
        "At the roll in {line}, {variable} has at least {}. {advice}",
        count(values as f64, "values")
    )
}

/// Solves with the large budget, one ritual at a time, so that its memory is not taken once for each core.
fn solve_patiently(ritual: &Ritual, wanted: &[&Metric]) -> Result<Option<Histograms>, Error> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    Ok(ritual
        .explore(WorkLimit::PATIENT)?
        .and_then(|states| ritual.solve(&states, WorkLimit::PATIENT, wanted)))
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
