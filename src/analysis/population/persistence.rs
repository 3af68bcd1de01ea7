//! A population's figures until success, which are the weighted means of its members' own.

use crate::analysis::persistence::{self, CasterSample, ENOUGH, Persistence};
use crate::analysis::{Distribution, Estimate, Method, intervals};
use crate::engine::sampler::persistent::{self, SampleUnit};
use crate::engine::solver::{self, Budget};
use crate::engine::{Counts, Metric, Ritual, Sheet, WorkLimit};
use crate::scenario::Population;
use rayon::prelude::*;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub(in crate::analysis) struct MixedPersistence {
    population: Arc<Population>,
    sheet: Arc<Sheet>,
    how: CasterSample,
    /// This is false if the members' plans were not solved, so that these figures will not be either.
    may_solve: bool,
    /// Each member who is allowed has their own exact figures here, once they are first read.
    members: OnceLock<Vec<Option<Persistence>>>,
    as_written: OnceLock<Option<Counts>>,
    until_done: OnceLock<Option<Counts>>,
}

// The rules keep no state between calls, and the public `Results` must stay unwind safe.
impl UnwindSafe for MixedPersistence {}
impl RefUnwindSafe for MixedPersistence {}

/// Gives the mean of some figures by their weights. That of equal figures is the same to the last bit.
pub(super) fn weighted_mean(
    mut figures: impl Iterator<Item = (f64, Option<f64>)> + Clone,
) -> Option<f64> {
    let least = figures.clone().try_fold(f64::INFINITY, |least, (_, it)| Some(least.min(it?)))?;
    let (above, weight) = figures.try_fold((0.0, 0.0), |(sum, all), (weight, figure)| {
        Some((sum + weight * (figure? - least), all + weight))
    })?;
    (weight > 0.0).then(|| least + above / weight)
}

impl MixedPersistence {
    pub(in crate::analysis) fn new(
        population: &Arc<Population>,
        sheet: &Arc<Sheet>,
        how: CasterSample,
        may_solve: bool,
    ) -> Self {
        let (members, as_written, until_done) = Default::default();
        Self {
            population: population.clone(),
            sheet: sheet.clone(),
            how,
            may_solve,
            members,
            as_written,
            until_done,
        }
    }

    fn shares(&self) -> impl Iterator<Item = f64> + Clone {
        self.population.members.iter().map(|member| member.share)
    }

    /// Gives each member's exact figure, or `None` if one of them is too much work.
    fn solve_each(
        &self,
        figure: impl Fn(&Persistence) -> Estimate + Sync,
        if_forbidden: Estimate,
    ) -> Option<Vec<Estimate>> {
        self.may_solve.then_some(())?;
        let members = self.members.get_or_init(|| {
            let how = CasterSample { options: self.how.options.method(Method::Exact), ..self.how };
            self.population
                .members
                .iter()
                .map(|it| Some(Persistence::new(it.ritual()?, how)))
                .collect()
        });
        let each = members.par_iter().map(|member| member.as_ref().map_or(if_forbidden, &figure));
        each.map(|figure| Some(figure).filter(|it| !it.is_unknown)).collect()
    }

    /// Gives each member's exact mean until success, which one who cannot succeed lacks.
    pub(super) fn each_mean(&self, metric: &Metric) -> Option<Vec<Estimate>> {
        self.solve_each(|it| it.mean(metric), Estimate { was_solved: true, ..Estimate::default() })
    }

    /// Samples the casters, if the options ask for that or there is no exact figure.
    fn sample(&self, unit: SampleUnit, is_solved: bool) -> Option<&Counts> {
        let CasterSample { options, casters, is_sampled, seed } = self.how;
        let (known, keeping_on): (_, fn(&Ritual) -> Ritual) = match unit {
            SampleUnit::Caster => (&self.as_written, Ritual::persistent),
            SampleUnit::Success => (&self.until_done, Ritual::refilling),
        };
        let play = || {
            let each =
                self.population.members.iter().map(|it| (it.share, it.ritual().map(keeping_on)));
            persistent::sample_among(
                &Vec::from_iter(each),
                &self.sheet,
                casters,
                options.path,
                seed,
                unit,
            )
        };
        (options.method != Method::Exact && (is_sampled || !is_solved))
            .then(|| known.get_or_init(play).as_ref())?
    }

    /// Gives the mean total until success. There is no figure if any member may never succeed.
    pub(in crate::analysis) fn mean(&self, metric: &Metric) -> Estimate {
        let never = Estimate { was_solved: true, ..Estimate::default() };
        if self.population.members.iter().any(|member| member.played.is_err()) {
            return never;
        }
        let solved = self.each_mean(metric);
        let exact = solved
            .as_ref()
            .map(|each| weighted_mean(self.shares().zip(each.iter().map(|it| it.exact))));
        if exact == Some(None) {
            return never;
        }
        let sample = self.sample(SampleUnit::Success, solved.is_some());
        let totals =
            sample.map(|it| persistence::totals(metric, &it.histograms.totals[metric.slot()]));
        Estimate {
            exact: exact.flatten(),
            sampled: totals.as_ref().map(Distribution::mean),
            interval: totals.as_ref().and_then(intervals::mean),
            open_ended: solved.iter().flatten().any(|it| it.open_ended),
            ..found_by(solved.is_some(), sample)
        }
    }

    pub(in crate::analysis) fn sampled_totals(&self, metric: &Metric) -> Option<Distribution> {
        let sample = self.until_done.get()?.as_ref()?;
        Some(persistence::totals(metric, &sample.histograms.totals[metric.slot()]))
    }

    pub(in crate::analysis) fn never_succeeds(&self) -> Estimate {
        let solved = self.solve_each(Persistence::never_succeeds, Estimate::exactly(1.0));
        let sample = self.sample(SampleUnit::Caster, solved.is_some());
        let lost = sample.map(|sample| (persistence::lost(sample), sample.trials as f64));
        Estimate {
            exact: solved
                .as_ref()
                .and_then(|each| weighted_mean(self.shares().zip(each.iter().map(|it| it.exact)))),
            sampled: lost.map(|(lost, all)| lost / all),
            interval: lost.map(|(lost, all)| intervals::wilson(lost, all)),
            ..found_by(solved.is_some(), sample)
        }
    }

    /// Gives the total that suffices for 9 casters in 10, of all the members together.
    pub(in crate::analysis) fn budget(&self, metric: &Metric) -> Estimate {
        let none = Estimate { was_solved: true, ..Estimate::default() };
        let solved = match self.never_succeeds().exact {
            Some(never) if never > 1.0 - ENOUGH + 1e-11 => return none,
            Some(_) => self.solve_the_budget(metric),
            None => None,
        };
        match solved {
            Some(Budget::Suffices(amount)) => Estimate::exactly(amount),
            Some(Budget::NoneSuffices) => none,
            _ => self
                .sample(SampleUnit::Caster, false)
                .map_or(Estimate::unknown(), |it| persistence::sampled_budget(it, metric)),
        }
    }

    fn solve_the_budget(&self, metric: &Metric) -> Option<Budget> {
        let (mut limit, mut graphs) = (WorkLimit::QUICK, Vec::new());
        for (share, ritual) in
            self.population.members.iter().filter_map(|it| Some((it.share, it.ritual()?)))
        {
            let graph = persistence::explore(&ritual.persistent(), limit)?;
            limit = limit.after(&graph);
            graphs.push((share, graph));
        }
        let graphs = Vec::from_iter(graphs.iter().map(|(share, graph)| (*share, &**graph)));
        Some(solver::budget(&graphs, metric.id(), ENOUGH, WorkLimit::QUICK))
    }
}

/// Gives an estimate that says how it was found, and has no figure yet.
fn found_by(was_solved: bool, sample: Option<&Counts>) -> Estimate {
    let (trials, is_unknown) = (sample.map(|it| it.trials), !was_solved && sample.is_none());
    Estimate { trials, was_solved, is_unknown, ..Estimate::default() }
}
