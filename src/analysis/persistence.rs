//! The figures of a caster who keeps trying until the first success. Each is found when first read.

use super::{Distribution, Estimate, Method, Options, intervals};
use crate::engine::persistence::{self, Budget, Means};
use crate::engine::sampler::{Counts, Forecast, Path, persistent};
use crate::engine::{Listed, Metric, Ritual, Spread, WorkLimit};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

/// The share of casters whom a budget must cover.
const ENOUGH: f64 = 0.9;
/// From this many tries on, totals are all but exponential.
const MANY_TRIES: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(super) struct Persistence {
    ritual: Ritual,
    options: Options,
    /// How many to sample, and whether even beside an exact figure.
    casters: u64,
    is_sampled: bool,
    seed: u64,
    found: OnceLock<Found>,
}

// A system keeps no state between calls, and `Results` has always been unwind safe.
impl UnwindSafe for Persistence {}
impl RefUnwindSafe for Persistence {}

#[derive(Clone, Debug)]
struct Found {
    means: Option<Means>,
    open_ended: bool,
    sample: Option<Counts>,
}

impl Persistence {
    pub(super) fn new(
        ritual: &Ritual,
        options: Options,
        trials: u64,
        is_sampled: bool,
        seed: u64,
    ) -> Self {
        // They are far slower to play than trials.
        let casters = (trials / 100).max(trials.min(10_000));
        Self {
            ritual: ritual.persistent(),
            options,
            casters,
            is_sampled,
            seed,
            found: OnceLock::new(),
        }
    }

    fn found(&self) -> &Found {
        self.found.get_or_init(|| {
            let (solves, forecast) = (self.options.method != Method::Sampled, self.forecast());
            let listed = match self.options.path {
                _ if solves => self.listed(),
                Path::Direct => None,
                _ => forecast.list().ok().flatten(),
            };
            let means = listed
                .as_ref()
                .filter(|_| solves)
                .and_then(|listed| persistence::means(&listed.states, WorkLimit::QUICK));
            let sample = (self.is_sampled || means.is_none())
                .then(|| self.sample(&forecast, listed.as_ref()))
                .flatten();
            Found {
                means,
                open_ended: listed.is_some_and(|listed| solves && listed.states.open_ended),
                sample,
            }
        })
    }

    /// A fault that only tries beyond the plan would meet is none of the scenario's.
    fn listed(&self) -> Option<Listed> {
        self.ritual.listed(WorkLimit::QUICK).ok()?
    }

    fn forecast(&self) -> Forecast<'_> {
        persistent::forecast(&self.ritual, self.casters)
    }

    fn sample(&self, forecast: &Forecast, listed: Option<&Listed>) -> Option<Counts> {
        let may_sample = self.options.method != Method::Exact;
        may_sample
            .then(|| persistent::sample(forecast, listed, self.options.path, self.seed))
            .flatten()
    }

    /// With no figure yet.
    fn blank(&self) -> Estimate {
        let Found { means, sample, open_ended } = self.found();
        Estimate {
            trials: sample.as_ref().map(|sample| sample.trials),
            was_solved: means.is_some(),
            open_ended: *open_ended,
            is_unknown: means.is_none() && sample.is_none(),
            ..Estimate::default()
        }
    }

    pub(super) fn mean(&self, metric: Metric) -> Estimate {
        let Found { means, sample, .. } = self.found();
        let exact =
            means.as_ref().map(|means| means.totals[metric.slot()] / metric.ticks_per_unit());
        let totals =
            sample.as_ref().map(|sample| totals(metric, &sample.histograms.totals[metric.slot()]));
        Estimate {
            exact: exact.filter(|mean| mean.is_finite()),
            sampled: totals.as_ref().map(Distribution::mean),
            interval: totals.as_ref().and_then(intervals::mean),
            ..self.blank()
        }
    }

    pub(super) fn never_succeeds(&self) -> Estimate {
        let Found { means, sample, open_ended } = self.found();
        // Dice with no upper limit get there in the end, by a chance too small to have been listed.
        if *open_ended && means.as_ref().is_some_and(|means| means.is_endless > 0.0) {
            return Estimate { is_unknown: true, ..Estimate::default() };
        }
        let lost = sample.as_ref().map(|sample| {
            let [lost, _] = &sample.histograms.totals[Metric::TRIES.slot()];
            (lost.weight(), sample.trials as f64)
        });
        Estimate {
            exact: means.as_ref().map(Means::never_succeeds),
            sampled: lost.map(|(lost, all)| lost / all),
            interval: lost.map(|(lost, all)| intervals::wilson(lost, all)),
            open_ended: false,
            ..self.blank()
        }
    }

    /// What suffices 9 times in 10. There is none if more than 1 caster in 10 never succeeds.
    pub(super) fn budget(&self, metric: Metric) -> Estimate {
        let Found { means, sample, .. } = self.found();
        let Some(means) = means else {
            return sample.as_ref().map_or(self.blank(), |sample| sampled_budget(sample, metric));
        };
        let none = Estimate { was_solved: true, ..Estimate::default() };
        let mean = |metric: Metric| means.totals[metric.slot()] / metric.ticks_per_unit();
        if means.never_succeeds() > 1.0 - ENOUGH + 1e-11 {
            return none;
        } else if mean(metric) == 0.0 {
            return Estimate::exactly(0.0);
        }
        let listed = self.listed();
        match listed
            .as_ref()
            .map(|listed| persistence::budget(&listed.states, metric, ENOUGH, WorkLimit::QUICK))
        {
            Some(Budget::Suffices(amount)) => Estimate::exactly(amount),
            Some(Budget::NoneSuffices) => none,
            _ if mean(Metric::TRIES) > MANY_TRIES && means.never_succeeds() == 0.0 => Estimate {
                sampled: Some(-mean(metric) * (1.0 - ENOUGH).ln()),
                ..Estimate::default()
            },
            _ => match self.sample(&self.forecast(), listed.as_ref()) {
                Some(sample) => sampled_budget(&sample, metric),
                None => Estimate { is_unknown: true, ..Estimate::default() },
            },
        }
    }
}

fn totals(metric: Metric, parts: &[Spread]) -> Distribution {
    Distribution::of(metric, parts, true)
}

fn sampled_budget(sample: &Counts, metric: Metric) -> Estimate {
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
