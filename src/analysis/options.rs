//! How figures are to be found, and finding them.

use super::{Results, intervals};
use crate::Error;
use crate::engine::sampler::{BLOCK, Kernel, Path, Sampler, Tally};
use crate::engine::{Ritual, WorkLimit, narrator, solver};
use crate::scenario::{MOST_TRIALS, Measure, Scenario, USUAL_SEED, USUAL_TRIALS};
use std::sync::Mutex;

/// Whether to sample, to solve, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Sample, and solve too where that takes a second or less.
    #[default]
    Both,
    /// Solve, with a larger budget, and fail if even that runs out.
    Exact,
    /// Sample only.
    Sampled,
    /// Solve where that takes a second or less, and otherwise sample.
    ExactOrSampled,
}

/// How to find a ritual's figures. The default samples a million trials from seed 1, and solves too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Options {
    pub(crate) method: Method,
    pub(crate) trials: Option<u64>,
    pub(crate) seed: Option<u64>,
    pub(crate) precision: Option<f64>,
    path: Path,
    kernel: Kernel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Both,
            trials: None,
            seed: None,
            precision: None,
            path: Path::Cohorts,
            kernel: Kernel::Best,
        }
    }
}

impl Options {
    /// Whether to sample, to solve, or both.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// How many trials to play, in place of the scenario's number: 1 to 10^12.
    pub fn trials(self, trials: u64) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// The seed, in place of the scenario's.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sample until the 95% interval of success is within ± this, or [`Self::trials`] are played.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// The fastest way of playing trials that may be used. Each path draws differently.
    #[doc(hidden)]
    pub fn path(self, path: Path) -> Self {
        Self { path, ..self }
    }

    /// The instructions that may be used. No figure depends on them.
    #[doc(hidden)]
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }
}

/// Hears how a long job is going.
pub(crate) trait Progress: Sync {
    /// So many more scenarios or cells are to be analysed.
    fn expect(&self, _jobs: usize) {}
    /// This share of one of them is done.
    fn advance(&self, _share: f64) {}
}

impl Progress for () {}

/// Options, and somebody to tell of the progress.
#[derive(Clone, Copy)]
pub(crate) struct Analyst<'a> {
    pub(crate) options: Options,
    pub(crate) progress: &'a dyn Progress,
    #[allow(dead_code)]
    wanted: Wanted,
}

/// Which figures until success will be read. They cost a solve or a sample of their own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    None,
    /// As rows of a summary.
    InPassing,
    Means,
    Budgets,
}

impl<'a> Analyst<'a> {
    pub(crate) fn new(options: Options, progress: &'a dyn Progress) -> Self {
        Self { options, progress, wanted: Wanted::InPassing }
    }

    /// For a question that reads only these figures. A budget is found only if it is among them.
    #[allow(dead_code)]
    pub(crate) fn wanting(self, measures: &[Measure]) -> Self {
        let wanted = measures.iter().map(|measure| match measure {
            Measure::Budget(_) => Wanted::Budgets,
            _ if measure.is_until_success() => Wanted::Means,
            _ => Wanted::None,
        });
        Self { wanted: wanted.max().unwrap_or(Wanted::None), ..self }
    }

    /// For the commands that decide on exact figures where they can.
    pub(crate) fn deciding(self) -> Self {
        let method = if self.options.method == Method::Both {
            Method::ExactOrSampled
        } else {
            self.options.method
        };
        Self { options: self.options.method(method), ..self }
    }

    pub(crate) fn analyze(&self, scenario: &Scenario) -> Result<Results, Error> {
        self.find(&scenario.name, &scenario.ritual, scenario.trials, scenario.seed)
    }

    fn find(
        &self,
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
        }
        let needs_states = method != Method::Sampled || path != Path::Direct;
        let states = needs_states.then(|| ritual.states(WorkLimit::QUICK)).flatten();
        let solvable = states.as_ref().filter(|_| method != Method::Sampled);
        let exact =
            solvable.and_then(|states| solver::solve(states, &ritual.plan, WorkLimit::QUICK));
        let exact =
            exact.or_else(|| (method == Method::Exact).then(|| solve_patiently(ritual)).flatten());
        if method == Method::Exact && exact.is_none() {
            return Err(Error::new(format!(
                "{} has too many states to solve exactly\n  = help: leave out --exact to sample it, or shorten the plan or the ritual",
                crate::words::quoted(name)
            )));
        }

        let seed = seed.unwrap_or(usual_seed);
        let mut results = Results::new(name, ritual, seed, exact, method != Method::Sampled);
        if results.exact.is_none() || method == Method::Both {
            let sampler = Sampler::new(ritual, states.as_ref(), path, kernel, seed);
            results.precision = precision;
            results.most = states
                .filter(|_| results.exact.is_none())
                .and_then(|states| states.most(&ritual.plan));
            let tally = match precision {
                Some(precision) => self.sample_to(precision, trials, &sampler),
                None => sampler.play(0..trials, &|played| {
                    self.progress.advance(played as f64 / trials as f64)
                }),
            };
            results.sample = Some((tally.counts(), sampler.path()));
        } else {
            self.progress.advance(1.0);
        }
        Ok(results)
    }

    /// Each round's length follows from the counts so far and ends at a block's edge, so threads
    /// cannot change where this stops.
    fn sample_to(&self, precision: f64, most: u64, sampler: &Sampler) -> Tally {
        let (mut tally, mut played, mut goal, mut shown) =
            (Tally::default(), 0, BLOCK.min(most), 0.0);
        while played < goal {
            // The first round only finds out how long the job is.
            let share = if played == 0 { 0.0 } else { (1.0 - shown) / (goal - played) as f64 };
            tally =
                tally
                    .merged(sampler.play(played..goal, &|trials| {
                        self.progress.advance(trials as f64 * share)
                    }));
            (shown, played) = (shown + share * (goal - played) as f64, goal);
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
                    .next_multiple_of(BLOCK)
                    .min(most);
            }
        }
        self.progress.advance(1.0 - shown);
        tally
    }
}

/// One at a time, so that the budget's memory is not taken once for each core.
fn solve_patiently(ritual: &Ritual) -> Option<solver::Histograms> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    solver::solve(&ritual.states(WorkLimit::PATIENT)?, &ritual.plan, WorkLimit::PATIENT)
}

impl Scenario {
    /// Finds the scenario's figures, on rayon's current thread pool.
    ///
    /// # Errors
    /// If an option is out of range, or [`Method::Exact`] runs out of its budget.
    pub fn analyze(&self, options: Options) -> Result<Results, Error> {
        Analyst::new(options, &()).analyze(self)
    }
}

impl Ritual {
    /// Finds the ritual's figures. `name` fills the `scenario` column of the dataframes.
    ///
    /// # Errors
    /// As [`Scenario::analyze`].
    pub fn analyze(&self, name: &str, options: Options) -> Result<Results, Error> {
        Analyst::new(options, &()).find(name, self, USUAL_TRIALS, USUAL_SEED)
    }

    /// Tells one trial, die by die.
    pub fn trace(&self, seed: u64) -> narrator::Trace {
        narrator::tell(self, seed, 0)
    }
}
