//! The figures of a caster who keeps trying until the first success.
//!
//! They cost a solution or a sample of their own, so each is found only when it is first read.

use super::population::MixedPersistence;
use super::{Distribution, Estimate, Method, Options, intervals};
use crate::engine::sampler::persistent::{self, SampleUnit};
use crate::engine::sampler::{Forecast, Path};
use crate::engine::solver::{self, Budget, DOUBTFUL, Means, UNSETTLED};
use crate::engine::{Counts, Histogram, Metric, Ritual, StateGraph, WorkLimit};
use crate::scenario::Measure;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

/// A budget must cover this share of casters.
pub(super) const ENOUGH: f64 = 0.9;
/// From this mean number of tries on, a total is close to exponentially distributed.
const MANY_TRIES: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(super) enum UntilSuccess {
    One(Box<Persistence>),
    Mixed(Arc<MixedPersistence>),
}

impl UntilSuccess {
    /// The measure must be one until success.
    pub(super) fn measure(&self, measure: &Measure) -> Estimate {
        match (self, measure) {
            (Self::One(it), Measure::UntilSuccess(metric)) => it.mean(metric),
            (Self::One(it), Measure::Budget(metric)) => it.budget(metric),
            (Self::One(it), _) => it.never_succeeds(),
            (Self::Mixed(it), Measure::UntilSuccess(metric)) => it.mean(metric),
            (Self::Mixed(it), Measure::Budget(metric)) => it.budget(metric),
            (Self::Mixed(it), _) => it.never_succeeds(),
        }
    }

    pub(super) fn sampled_totals(&self, metric: &Metric) -> Option<Distribution> {
        match self {
            Self::One(it) => it.sampled_totals(metric),
            Self::Mixed(it) => it.sampled_totals(metric),
        }
    }
}

/// This says whether casters are sampled, and how.
#[derive(Clone, Copy, Debug)]
pub(super) struct CasterSample {
    pub(super) options: Options,
    /// A sample has this many casters. With `is_sampled`, one is played even beside an exact
    /// figure.
    pub(super) casters: u64,
    pub(super) is_sampled: bool,
    pub(super) seed: u64,
}

impl CasterSample {
    pub(super) fn new(options: Options, trials: u64, is_sampled: bool, seed: u64) -> Self {
        // Casters are far slower to play than trials, so a large sample has fewer of them.
        Self { options, casters: (trials / 100).max(trials.min(10_000)), is_sampled, seed }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Persistence {
    ritual: Ritual,
    how: CasterSample,
    /// This is set if even one try is known to have too many states, so that exploring is
    /// pointless.
    pub(super) is_too_large: bool,
    /// These figures describe one caster, on the purse as written.
    as_written: OnceLock<CasterFigures>,
    /// These describe getting the ritual done, with a refilled purse or a fresh caster where that
    /// takes one.
    until_done: OnceLock<CasterFigures>,
}

// The rules keep no state between calls, and the public `Results` must stay unwind safe.
impl UnwindSafe for Persistence {}
impl RefUnwindSafe for Persistence {}

#[derive(Clone, Debug)]
struct CasterFigures {
    means: Option<Means>,
    open_ended: bool,
    /// The means of these totals rest on a tail that cannot be followed far enough.
    unsettled: Vec<Metric>,
    sample: Option<Counts>,
}

impl CasterFigures {
    /// Gives an estimate that says how it was found, and has no figure yet.
    fn blank(&self) -> Estimate {
        Estimate {
            trials: self.sample.as_ref().map(|sample| sample.trials),
            was_solved: self.means.is_some(),
            open_ended: self.open_ended,
            is_unknown: self.means.is_none() && self.sample.is_none(),
            ..Estimate::default()
        }
    }

    fn may_fall_short(&self) -> bool {
        match (&self.means, &self.sample) {
            (Some(means), _) => means.stops > 0.0,
            (None, sample) => sample.as_ref().is_some_and(|sample| lost(sample) > 0.0),
        }
    }

    /// Says whether dice with no upper limit may still win, by a chance too small to be in the
    /// graph.
    fn may_yet_get_there(&self) -> bool {
        self.open_ended && self.means.as_ref().is_some_and(|means| means.is_endless > 0.0)
    }
}

impl Persistence {
    pub(super) fn new(ritual: &Ritual, how: CasterSample) -> Self {
        Self {
            ritual: ritual.clone(),
            how,
            is_too_large: false,
            as_written: OnceLock::new(),
            until_done: OnceLock::new(),
        }
    }

    fn as_written(&self) -> &CasterFigures {
        self.as_written.get_or_init(|| self.find(&self.ritual.persistent(), SampleUnit::Caster))
    }

    fn until_done(&self) -> &CasterFigures {
        // With no purse to fill, the same solution serves, and only a sample has to be played anew.
        let needs_a_sample =
            |found: &CasterFigures| found.sample.is_some() && found.may_fall_short();
        if self.ritual.sheet.has_a_purse || needs_a_sample(self.as_written()) {
            self.until_done.get_or_init(|| self.find(&self.ritual.refilling(), SampleUnit::Success))
        } else {
            self.as_written()
        }
    }

    fn find(&self, ritual: &Ritual, unit: SampleUnit) -> CasterFigures {
        let (solves, forecast) =
            (self.how.options.method != Method::Sampled, self.forecast(ritual));
        let graph = match self.how.options.path {
            _ if self.is_too_large => None,
            _ if solves => explore(ritual, WorkLimit::QUICK),
            Path::Direct => None,
            _ => forecast.explore().ok().flatten().and_then(|mut graphs| graphs.pop()),
        };
        let (means, unsettled) = graph
            .as_ref()
            .filter(|_| solves)
            .and_then(|graph| settled_means(ritual, graph))
            .unzip();
        let is_worth_sampling = means.as_ref().is_none_or(|means| {
            self.how.is_sampled && (unit == SampleUnit::Caster || means.succeeds > 0.0)
        });
        CasterFigures {
            sample: is_worth_sampling
                .then(|| self.sample(&forecast, graph.as_deref(), unit))
                .flatten(),
            means,
            unsettled: unsettled.unwrap_or_default(),
            open_ended: graph.is_some_and(|graph| solves && graph.tail.is_some()),
        }
    }

    fn forecast<'a>(&self, ritual: &'a Ritual) -> Forecast<'a> {
        persistent::forecast(ritual, self.how.casters)
    }

    fn sample(
        &self,
        forecast: &Forecast,
        graph: Option<&StateGraph>,
        unit: SampleUnit,
    ) -> Option<Counts> {
        let may_sample = self.how.options.method != Method::Exact;
        may_sample
            .then(|| {
                persistent::sample(forecast, graph, self.how.options.path, self.how.seed, unit)
            })
            .flatten()
    }

    /// Gives the mean total until success. There is no figure if the ritual may never be done.
    pub(super) fn mean(&self, metric: &Metric) -> Estimate {
        let found @ CasterFigures { means, unsettled, .. } = self.until_done();
        if found.may_yet_get_there() || unsettled.iter().any(|it| it.slot() == metric.slot()) {
            return Estimate::unknown();
        }
        let exact = means.as_ref().map(|means| means.until_success(metric.id()));
        // A sample has only those who got there, so it says nothing where some never do.
        let totals = self.sampled_totals(metric).filter(|_| exact != Some(None));
        Estimate {
            exact: exact.flatten(),
            sampled: totals.as_ref().map(Distribution::mean),
            interval: totals.as_ref().and_then(intervals::mean),
            ..found.blank()
        }
    }

    pub(super) fn sampled_totals(&self, metric: &Metric) -> Option<Distribution> {
        Some(totals(metric, &self.until_done().sample.as_ref()?.histograms.totals[metric.slot()]))
    }

    pub(super) fn never_succeeds(&self) -> Estimate {
        let found @ CasterFigures { means, sample, .. } = self.as_written();
        if found.may_yet_get_there() {
            return Estimate::unknown();
        }
        let lost = sample.as_ref().map(|sample| (lost(sample), sample.trials as f64));
        Estimate {
            exact: means.as_ref().map(Means::never_succeeds),
            sampled: lost.map(|(lost, all)| lost / all),
            interval: lost.map(|(lost, all)| intervals::wilson(lost, all)),
            open_ended: false,
            ..found.blank()
        }
    }

    /// Gives the total that suffices 9 times in 10. There is none if more than 1 caster in 10 never
    /// succeeds.
    pub(super) fn budget(&self, metric: &Metric) -> Estimate {
        let found @ CasterFigures { means, sample, .. } = self.as_written();
        let Some(means) = means else {
            return sample.as_ref().map_or(found.blank(), |sample| sampled_budget(sample, metric));
        };
        let none = Estimate { was_solved: true, ..Estimate::default() };
        let mean = |metric: &Metric| means.totals[metric.slot()] / metric.ticks_per_unit();
        let is_signed = self.ritual.sheet.signed.contains(metric);
        if means.never_succeeds() > 1.0 - ENOUGH + 1e-11 {
            return none;
        } else if found.unsettled.contains(Metric::TRIES) {
            return Estimate::unknown();
        } else if mean(metric) == 0.0 && !is_signed {
            return Estimate::exactly(0.0);
        }
        let ritual = self.ritual.persistent();
        let graph = explore(&ritual, WorkLimit::QUICK);
        match graph
            .as_ref()
            .map(|graph| solver::budget(&[(1.0, graph)], metric.id(), ENOUGH, WorkLimit::QUICK))
        {
            Some(Budget::Suffices(amount)) => Estimate::exactly(amount),
            Some(Budget::NoneSuffices) => none,
            _ if mean(Metric::TRIES) > MANY_TRIES
                && means.never_succeeds() == 0.0
                && !is_signed =>
            {
                Estimate {
                    sampled: Some(-mean(metric) * (1.0 - ENOUGH).ln()),
                    ..Estimate::default()
                }
            }
            _ => match self.sample(&self.forecast(&ritual), graph.as_deref(), SampleUnit::Caster) {
                Some(sample) => sampled_budget(&sample, metric),
                None => Estimate::unknown(),
            },
        }
    }
}

/// Ignores a fault, because one that only tries beyond the plan would meet is not the scenario's.
pub(super) fn explore(ritual: &Ritual, limit: WorkLimit) -> Option<Arc<StateGraph>> {
    ritual.explore(limit).ok()?
}

/// Solves the means, and again with a far smaller tail if that may change them. It also gives the
/// totals that even this does not settle.
fn settled_means(ritual: &Ritual, first: &StateGraph) -> Option<(Means, Vec<Metric>)> {
    let solve = |graph: &StateGraph| {
        let means = solver::means(graph, WorkLimit::QUICK)?;
        let errors = ritual
            .sheet
            .reported_metrics()
            .into_iter()
            .map(|metric| (metric, means.error(graph, metric.slot())));
        Some((errors.collect::<Vec<_>>(), means))
    };
    let (errors, means) = solve(first)?;
    let worst = errors.iter().fold(0.0, |worst: f64, (_, error)| worst.max(*error));
    let enough = first
        .tail
        .filter(|_| worst > DOUBTFUL)
        .map(|tail| tail.chance * (DOUBTFUL / worst).powi(2));
    let deeper =
        enough.and_then(|chance| explore(ritual, WorkLimit::QUICK.with_tail_cutoff(chance)));
    let goes_deeper =
        deeper.as_ref().is_some_and(|it| it.tail.is_none_or(|tail| !tail.meets_a_limit));
    let (before, again) = (means.clone(), deeper.as_deref().and_then(solve));
    let has_gone_deeper = goes_deeper && again.is_some();
    let share = if again.is_some() { DOUBTFUL } else { UNSETTLED };
    let (errors, means) = again.unwrap_or((errors, means));
    let stays = |metric: &Metric| match before
        .until_success(metric.id())
        .zip(means.until_success(metric.id()))
    {
        Some((before, now)) => has_gone_deeper && (now - before).abs() <= share * now.abs(),
        None => false,
    };
    let unsettled = errors.into_iter().filter(|&(metric, error)| error > share && !stays(metric));
    let unsettled = unsettled.map(|(metric, _)| metric.clone()).collect();
    Some((means, unsettled))
}

/// Counts the casters of a sample who had to stop with no success.
pub(super) fn lost(sample: &Counts) -> f64 {
    let [lost, _] = &sample.histograms.totals[Metric::TRIES.slot()];
    lost.weight()
}

pub(super) fn totals(metric: &Metric, parts: &[Histogram]) -> Distribution {
    Distribution::of(metric, parts, true)
}

pub(super) fn sampled_budget(sample: &Counts, metric: &Metric) -> Estimate {
    let (won, all) =
        (totals(metric, &sample.histograms.totals[metric.slot()][1..]), sample.trials as f64);
    let covering =
        |share: f64| (share * all <= won.weight).then(|| won.quantile(share * all / won.weight));
    let (low, high) = intervals::wilson(ENOUGH * all, all);
    Estimate {
        sampled: covering(ENOUGH),
        interval: covering(low).zip(covering(high)),
        trials: Some(sample.trials),
        ..Estimate::default()
    }
}
