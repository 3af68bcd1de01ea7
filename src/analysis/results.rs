//! Holds what the solver and the sampler found about one ritual, and reads any measure from it.

use super::distribution::share;
use super::estimate::MeanByOutcome;
use super::intervals::{self, Interval};
use super::matching::Matching;
use super::own_figures::OwnFigures;
use super::persistence::UntilSuccess;
use super::{Absence, Distribution, Estimate, endings};
use crate::campaign::ByStep;
use crate::engine::sampler::Path;
use crate::engine::{
    Counts, Ending, Histograms, Ledger, MOST_ENDINGS, Metric, Outcome, Plan, Ritual, Sheet, Tone,
    Unit,
};
use crate::error::Error;
use crate::scenario::{Measure, Member, Statistic};
use crate::words::{count, list, quoted};
use std::sync::Arc;

/// Results hold a ritual's figures: sampled, exact or both.
///
/// ```
/// use augury::{Options, Scenario};
/// let text = "system = 'bash'\ncaster.multiplier = 3\nritual.rank = 3";
/// let results = Scenario::parse("Armor 3", text)?.analyze(Options::default())?;
///
/// let awry = results.estimate("outcome.awry")?;
/// assert!((awry.exact().unwrap() - 0.21435968379).abs() < 1e-9);
/// assert_eq!(results.outcomes().shape(), (3, 7));
/// # Ok::<(), augury::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) name: String,
    pub(crate) sheet: Arc<Sheet>,
    pub(crate) plan: Plan,
    pub(crate) seed: u64,
    pub(super) exact: Option<Histograms>,
    pub(super) sample: Option<(Counts, Path)>,
    /// This says whether the solver was asked, and ran out of its budget.
    pub(crate) solver_gave_up: bool,
    /// This is the precision that was asked of the sample.
    pub(super) precision: Option<f64>,
    /// This is the most that a trial can run up, where the states were listed but not solved.
    pub(super) most: Option<Ledger>,
    /// Only a campaign whose states were listed has totals by step.
    pub(super) by_step: Option<ByStep>,
    pub(super) until_success: UntilSuccess,
    /// A population that was solved has here the chance of success of each member.
    pub(super) member_successes: Vec<f64>,
    pub(super) own: OwnFigures,
    /// These means are found only if a page needs them.
    pub(crate) by_outcome: Vec<MeanByOutcome>,
    /// This says which trials the figures describe, if not all.
    pub(crate) matching: Option<Matching>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MissedPrecision {
    pub(crate) asked: f64,
    pub(crate) reached: f64,
}

/// This is the solver's or the sampler's side of the results.
#[derive(Clone, Copy)]
pub(crate) struct ResultsSide<'a> {
    histograms: &'a Histograms,
    is_counted: bool,
    most_tries: u32,
}

impl ResultsSide<'_> {
    pub(crate) fn is_exact(self) -> bool {
        !self.is_counted
    }

    pub(crate) fn distribution(self, metric: &Metric) -> Distribution {
        let endless = self.histograms.endless.get(&metric.slot()).copied().unwrap_or_default();
        Distribution::of(metric, &self.histograms.totals[metric.slot()], self.is_counted)
            .with(metric, endless)
    }

    /// Gives a metric in the trials that were lost, and in those that were won.
    pub(crate) fn lost_and_won(self, metric: &Metric) -> [Distribution; 2] {
        let parts = self.histograms.totals[metric.slot()].each_ref();
        parts.map(|part| Distribution::of(metric, std::slice::from_ref(part), self.is_counted))
    }

    /// Gives 1 for the trials that ended so, and 0 for the others.
    fn indicator(self, ends_so: impl Fn(&Outcome) -> bool) -> Distribution {
        let weight = |wanted| {
            self.histograms
                .outcomes
                .iter()
                .filter(|v| ends_so(v.0) == wanted)
                .fold(0.0, |sum, v| sum + v.1)
        };
        let points = [(0.0, weight(false)), (1.0, weight(true))];
        Distribution::new(
            points.into_iter().filter(|point| point.1 > 0.0).collect(),
            self.is_counted,
        )
    }

    /// Gives 1 for the trials that were lost with tries left, unless their outcome already says why.
    fn cut_short(self) -> Distribution {
        let [lost, _] = self.lost_and_won(Metric::TRIES);
        let early = lost.points.iter().filter(|(tries, _)| *tries < f64::from(self.most_tries));
        let early: f64 = early.map(|(_, weight)| weight).sum();
        let not_begun = self.indicator(|outcome| outcome.tone() == Tone::NotBegun);
        let cut_short = early - not_begun.weight_of(1.0);
        let cut_short = if cut_short > 1e-12 * early { cut_short } else { 0.0 };
        let points = [(0.0, not_begun.weight - cut_short), (1.0, cut_short)];
        let points = points.into_iter().filter(|(_, weight)| *weight > 1e-15).collect();
        Distribution::new(points, self.is_counted)
    }

    /// Gives the distribution that a measure is a statistic of. For a figure for each success, it is that of the metric.
    pub(crate) fn distribution_for(self, measure: &Measure) -> Distribution {
        match measure {
            Measure::CutShort => self.cut_short(),
            _ if let Some(metric) = measure.metric() => self.distribution(metric),
            _ => self.indicator(|outcome| measure.counts(outcome)),
        }
    }

    fn value(self, measure: &Measure, distribution: &Distribution) -> Option<f64> {
        match measure {
            Measure::Total(_, statistic) => Some(distribution.statistic(*statistic)),
            Measure::PerSuccess(_) => {
                let successes = self.distribution(Metric::SUCCESSES).mean();
                Some(distribution.mean() / successes).filter(|ratio| ratio.is_finite())
            }
            // A chance is exactly 1 only if nothing else can happen.
            _ if distribution.is_constant() => Some(distribution.mean()),
            _ => Some(distribution.mean().min(1f64.next_down())),
        }
    }
}

impl Results {
    pub(super) fn new(
        name: &str,
        ritual: &Ritual,
        seed: u64,
        exact: Option<Histograms>,
        until_success: UntilSuccess,
        own: OwnFigures,
    ) -> Self {
        Self {
            name: name.to_string(),
            sheet: ritual.sheet.clone(),
            plan: ritual.plan,
            seed,
            exact,
            sample: None,
            solver_gave_up: false,
            until_success,
            member_successes: Vec::new(),
            own,
            precision: None,
            most: None,
            by_step: None,
            by_outcome: Vec::new(),
            matching: None,
        }
    }

    /// Gives one figure, named as on the command line: `success`, `cost`, `cost.p95`, `cost_per_success`,
    /// `cost_until_success`, `outcome.awry`, `fact.dc`, or one of the scenario's `[figures]`.
    ///
    /// # Errors
    /// If this ritual has no such figure.
    pub fn estimate(&self, metric: &str) -> Result<Estimate, Error> {
        Ok(self.measure(&Measure::parse(metric, &self.sheet)?))
    }

    pub(crate) fn kept_endings(&self) -> Option<&[Ending]> {
        self.sample.as_ref()?.0.endings.as_deref()
    }

    pub(crate) fn why_no_endings(&self) -> String {
        match self.trials() {
            None => format!("{} was not sampled", quoted(&self.name)),
            Some(_) => format!(
                "the trials of {} end in more than {}, which is the limit",
                quoted(&self.name),
                count(MOST_ENDINGS as f64, "ways")
            ),
        }
    }

    pub(super) fn work_out_by_outcome(&mut self) -> Result<(), Error> {
        self.by_outcome =
            endings::by_outcome(self.kept_endings().unwrap_or_default(), &self.sheet)?;
        Ok(())
    }

    /// Gives how many trials were played, if any were.
    pub fn trials(&self) -> Option<u64> {
        self.sample.as_ref().map(|sample| sample.0.trials)
    }

    /// Gives how many trials the figures rest on, if there are no exact ones.
    pub(crate) fn trials_if_unsolved(&self) -> Option<u64> {
        self.trials().filter(|_| self.exact.is_none())
    }

    /// Gives a bound on one trial's total that rests on no sample.
    pub(crate) fn most(&self, metric: &Metric) -> Option<f64> {
        let solved = self.solved().map(|solved| solved.distribution(metric));
        let solved = solved.filter(|it| it.absence(Statistic::Max).is_none()).map(|it| it.max());
        solved.or(self.most.map(|most| metric.amount(most[metric])))
    }

    /// Says whether some members of a population have fewer tries than others.
    fn plans_differ(&self) -> bool {
        let members = self.own.joint.population.iter().flat_map(|it| &it.members);
        members.filter_map(Member::ritual).any(|ritual| ritual.plan.tries != self.plan.tries)
    }

    /// Says what can stop a caster who has tries left, as in "passes out from fatigue".
    pub(crate) fn why_cut_short(&self) -> String {
        let halts =
            self.sheet.halts.iter().filter(|halt| !(halt.is_cured_by_rest && self.plan.rests));
        let whys = list(halts.map(|halt| &halt.why), "or");
        if whys.is_empty() { "is unable to go on".to_string() } else { whys }
    }

    /// Gives the precision that was asked for and the margin of success that was reached, if that is wider.
    pub(crate) fn missed_precision(&self) -> Option<MissedPrecision> {
        let reached = Estimate { exact: None, ..self.measure(&Measure::Success) }.margin();
        self.precision
            .filter(|&asked| reached > asked)
            .map(|asked| MissedPrecision { asked, reached })
    }

    /// Says how the trials were played, if any were.
    #[doc(hidden)]
    pub fn path(&self) -> Option<Path> {
        self.sample.as_ref().map(|sample| sample.1)
    }

    /// Gives how many draws the trials took on a tuned path: one for each trial at each of its rolls.
    #[doc(hidden)]
    pub fn draws(&self) -> Option<u64> {
        self.sample.as_ref().filter(|sample| sample.1 != Path::Direct).map(|sample| sample.0.steps)
    }

    pub(crate) fn solved(&self) -> Option<ResultsSide<'_>> {
        self.exact.as_ref().map(|histograms| ResultsSide {
            histograms,
            is_counted: false,
            most_tries: self.plan.tries,
        })
    }

    pub(crate) fn sampled(&self) -> Option<ResultsSide<'_>> {
        self.sample.as_ref().map(|sample| ResultsSide {
            histograms: &sample.0.histograms,
            is_counted: true,
            most_tries: self.plan.tries,
        })
    }

    /// Gives the exact side, or else the sampled one.
    pub(crate) fn best(&self) -> ResultsSide<'_> {
        self.solved().or(self.sampled()).expect("a ritual is solved, sampled or both")
    }

    /// Gives the exact side if it has this total's histogram, or else the sampled one.
    pub(crate) fn with_a_histogram(&self, metric: &Metric) -> Option<ResultsSide<'_>> {
        self.solved()
            .filter(|_| self.absence(metric, Statistic::Median).is_none())
            .or(self.sampled())
    }

    /// Says why the solver has no such figure, if it has none.
    pub(crate) fn absence(&self, metric: &Metric, statistic: Statistic) -> Option<Absence> {
        let solved = self.solved().filter(|it| it.histograms.endless.contains_key(&metric.slot()));
        solved?.distribution(metric).absence(statistic)
    }

    /// Gives the outcomes that the sheet lists, and any others that happened.
    pub(crate) fn listed_outcomes(&self) -> Vec<&Outcome> {
        let mut outcomes = Vec::from_iter(&self.sheet.outcomes);
        for outcome in self.best().histograms.outcomes.keys() {
            if outcomes.iter().all(|listed| listed.name() != outcome.name()) {
                outcomes.push(outcome);
            }
        }
        outcomes
    }

    pub(super) fn sample_until_success(&self, metric: &Metric) -> Option<Distribution> {
        self.until_success.sampled_totals(metric)
    }

    pub(crate) fn measure(&self, measure: &Measure) -> Estimate {
        let mut estimate = Estimate {
            trials: self.trials(),
            was_solved: self.exact.is_some(),
            ..Estimate::default()
        };
        if measure.metric().is_some_and(|metric| self.sheet.named(metric.name()).is_none())
            || !measure.suits(&self.sheet)
        {
            return Estimate::no_such_rule();
        }
        match measure {
            Measure::Matching => {
                return self.matching.as_ref().map_or(estimate, |matching| matching.share);
            }
            _ if self.matching.is_some() && (measure.is_until_success() || self.has_no_trial()) => {
                return Estimate::unknown();
            }
            _ if measure.is_until_success() && self.sheet.is_played_best => {
                return Estimate::left_out();
            }
            Measure::Own(figure) => return self.own_figure(figure),
            Measure::Fact(fact) => return self.fact(fact),
            _ if measure.is_until_success() => return self.until_success.measure(measure),
            Measure::CutShort if self.plans_differ() => return Estimate::unknown(),
            Measure::PerSuccess(metric)
                if [metric, Metric::SUCCESSES]
                    .iter()
                    .any(|&it| self.absence(it, Statistic::Mean).is_some()) =>
            {
                return Estimate::unknown();
            }
            Measure::Total(metric, statistic)
                if let Some(absence) = self.absence(metric, *statistic) =>
            {
                match absence {
                    Absence::Unbounded => {
                        return Estimate {
                            was_solved: true,
                            is_unbounded: true,
                            ..Estimate::default()
                        };
                    }
                    Absence::NoHistogram if self.sample.is_some() => estimate.was_solved = false,
                    Absence::NoHistogram | Absence::Unsettled => return Estimate::unknown(),
                }
            }
            _ => {}
        }
        if let Some(solved) = self.solved().filter(|_| estimate.was_solved) {
            let (exact, is_open) = (
                solved.value(measure, &solved.distribution_for(measure)),
                solved.histograms.tail.is_some(),
            );
            let is_a_loss = matches!(measure, Measure::Outcome(outcome) if !outcome.is_success());
            let may_always_lose = is_open && self.sheet.foe_is_open_ended;
            let is_short_of_certain =
                may_always_lose && measure.unit() == Unit::Chance && !is_a_loss;
            estimate.exact = exact
                .map(|exact| if is_short_of_certain { exact.min(1f64.next_down()) } else { exact });
            estimate.open_ended = if is_a_loss { may_always_lose } else { is_open };
        }
        if let Some(sampled) = self.sampled() {
            let distribution = sampled.distribution_for(measure);
            estimate.sampled = sampled.value(measure, &distribution);
            estimate.interval =
                estimate.sampled.and_then(|value| self.interval(measure, value, &distribution));
        }
        estimate
    }

    fn interval(&self, measure: &Measure, value: f64, sample: &Distribution) -> Option<Interval> {
        let is_proportion =
            *measure == Measure::mean(Metric::SUCCESSES) && self.plan.successes == 1;
        match measure {
            Measure::Total(_, Statistic::Mean) if !is_proportion => intervals::mean(sample),
            Measure::Total(_, Statistic::Sd) => {
                let (mean, variance) = (sample.mean(), sample.variance());
                let fourth = sample
                    .points
                    .iter()
                    .map(|(value, count)| (value - mean).powi(4) * count)
                    .sum::<f64>()
                    / sample.weight;
                intervals::around(variance, fourth - variance * variance, sample)
                    .map(|(low, high)| (low.max(0.0).sqrt(), high.sqrt()))
            }
            Measure::Total(_, statistic) if !is_proportion => {
                share(*statistic).map(|share| intervals::quantile(sample, share))
            }
            Measure::PerSuccess(metric) => {
                // The delta method gives the variance of a ratio of two means.
                let (counts, _) = self.sample.as_ref()?;
                let successes = self.sampled()?.distribution(Metric::SUCCESSES);
                let product =
                    counts.with_successes[metric.slot()] / metric.ticks_per_unit() / sample.weight;
                let covariance = product - sample.mean() * successes.mean();
                let variance = sample.variance() - 2.0 * value * covariance
                    + value * value * successes.variance();
                let variance = if variance < 1e-12 * sample.variance() { 0.0 } else { variance };
                intervals::around(value, variance / successes.mean().powi(2), sample)
            }
            _ => Some(intervals::wilson(sample.weight_of(1.0), sample.weight)),
        }
    }
}
