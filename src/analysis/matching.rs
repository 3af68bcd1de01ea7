//! Works out `--where`: the figures of only those trials that meet some conditions.

use super::{Estimate, Results, endings, intervals};
use crate::engine::{Histogram, Histograms, Metric};
use crate::error::Error;
use crate::scenario::TrialFilter;
use crate::words::quoted;
use std::collections::BTreeMap;

/// An end of a histogram that is less likely than this may only be where exploring stopped.
const RARE_END: f64 = 1e-12;

#[derive(Clone, Debug)]
pub(crate) struct Matching {
    pub(crate) filters: Vec<TrialFilter>,
    /// The share is of all the trials.
    pub(crate) share: Estimate,
}

impl Results {
    /// Gives the figures of only the trials that meet every condition, such as `fatigue<=1` or
    /// `success and fatigue == 0`. The summary gains a row `where`, with their share of all trials.
    ///
    /// # Errors
    /// If a condition is wrong, or the trials end in too many ways to be solved or kept.
    pub fn matching(&self, conditions: &[impl AsRef<str>]) -> Result<Self, Error> {
        let draft = self
            .own
            .draft
            .as_ref()
            .ok_or_else(|| Error::new("a roll has no trials to pick out"))?;
        let scenario = draft.scenario()?;
        let read = |typed| match TrialFilter::parse(typed, &scenario)? {
            TrialFilter::Formula(formula) => {
                let operands = self.operands(&formula);
                Ok(TrialFilter::Formula(formula.with_numbers(|at| operands[at]?.value())))
            }
            plain => Ok(plain),
        };
        let filters = Error::gather(conditions.iter().map(|typed| read(typed.as_ref())))?;

        let solved = self.exact.as_ref().and_then(|all| self.solve_where(&filters, all));
        let mut share = Estimate {
            exact: solved.as_ref().map(|(share, _)| *share),
            was_solved: solved.is_some(),
            open_ended: solved.as_ref().is_some_and(|(_, it)| it.tail.is_some()),
            ..Estimate::default()
        };
        let mut sample = None;
        if let (Some(endings), Some((all, path))) = (self.kept_endings(), &self.sample) {
            let kept = endings::matching(endings, &filters)?;
            let (count, trials) = (kept.trials as f64, all.trials as f64);
            (share.sampled, share.trials) = (Some(count / trials), Some(all.trials));
            share.interval = Some(intervals::wilson(count, trials));
            // Where the solver knows of trials that the sample missed, only its figures are given.
            sample = (kept.trials > 0 || solved.is_none()).then_some((kept, *path));
        } else if solved.is_none() {
            return Err(self.cannot_pick_out());
        }
        let (exact, matching) = (solved.map(|(_, it)| it), Some(Matching { filters, share }));
        let mut results = Self { exact, sample, precision: None, matching, ..self.clone() };
        results.own.forget();
        Ok(results)
    }

    /// Says whether no trial meets the conditions, so that there are no figures.
    pub(crate) fn has_no_trial(&self) -> bool {
        self.matching.as_ref().is_some_and(|matching| !matching.share.is_nonzero())
    }

    fn cannot_pick_out(&self) -> Error {
        let (why, fix) = match self.trials() {
            Some(_) => (
                self.why_no_endings(),
                "sample it, with a shorter plan or fewer --trials if need be",
            ),
            None => (
                format!(
                    "the totals of {} fall together in too many ways to solve",
                    quoted(&self.name)
                ),
                "leave out --exact, or name fewer totals",
            ),
        };
        Error::with_help(format!("cannot pick out trials: {why}"), fix)
    }

    /// Gives the chance that a trial meets the conditions, and the histograms of those that do.
    fn solve_where(&self, filters: &[TrialFilter], all: &Histograms) -> Option<(f64, Histograms)> {
        let named = Vec::from_iter(filters.iter().flat_map(TrialFilter::totals));
        let (mut kept, mut share) = (Histograms { tail: all.tail, ..Histograms::default() }, 0.0);
        for metric in self.sheet.reported_metrics() {
            let joint = self.own.joint.solve(&[&named[..], &[metric.id()]].concat())?;
            let (mut parts, mut others) = (<[BTreeMap<i64, f64>; 2]>::default(), 0.0);
            for (outcome, totals, chance) in joint.each(&self.sheet) {
                if !filters.iter().all(|filter| filter.holds(outcome, &totals)) {
                    others += chance;
                    continue;
                }
                *parts[usize::from(outcome.is_success())].entry(totals[metric]).or_default() +=
                    chance;
                if metric == Metric::SUCCESSES {
                    *kept.outcomes.entry(outcome.clone()).or_default() += chance;
                }
            }
            let weight = parts.iter().flat_map(BTreeMap::values).fold(0.0, |sum, it| sum + it);
            share =
                if others > 0.0 { (weight / (weight + others)).min(1f64.next_down()) } else { 1.0 };
            if let Some(mut endless) = all.endless.get(&metric.slot()).copied() {
                // A condition may put a limit on a total that had none.
                let ends = |side: fn(&BTreeMap<i64, f64>) -> Option<&f64>| {
                    parts.iter().filter_map(side).any(|&chance| chance < RARE_END)
                };
                endless.has_no_min &= ends(|part| part.values().next());
                endless.has_no_max &= ends(|part| part.values().next_back());
                endless.mean_is_unsettled &= endless.has_no_min || endless.has_no_max;
                endless.sd_is_unsettled &= endless.has_no_min || endless.has_no_max;
                endless.moments = None;
                kept.endless.insert(metric.slot(), endless);
            }
            parts.iter_mut().flat_map(BTreeMap::values_mut).for_each(|chance| *chance /= weight);
            kept.totals[metric.slot()] = parts.map(Histogram::from_weights);
        }
        kept.outcomes.values_mut().for_each(|chance| *chance /= share);
        Some((share, kept))
    }
}
