//! Solving a ritual to enough depth, where an unbounded roll has had its tail cut off.
//!
//! Mostly the tail's chance, times the range of a total, shows that it can change no figure.
//! Otherwise the ritual is solved again with a far smaller tail, and a figure that even this does
//! not settle is marked.

use super::chain;
use crate::engine::{Histogram, Histograms, Metric, MetricId, Ritual, StateGraph, WorkLimit};

/// A figure that the tail may change by more than this share is worked out again, and left out if
/// it still may.
pub(crate) const DOUBTFUL: f64 = 1e-9;
/// If that takes too much work, the figure is kept as long as its first six digits are sure.
pub(crate) const UNSETTLED: f64 = 1e-6;
/// An end of a histogram that is less likely than this may only be where exploring stopped.
const RARE_END: f64 = 1e-12;

/// This has one total's figures in ticks, and how far the tail may change them.
struct TailEstimate {
    mean_and_variance: [f64; 2],
    /// The tail can change each by about this much.
    errors: [f64; 2],
    /// These say of its least and its greatest value whether it is rare.
    rare_ends: [bool; 2],
}

/// The plan limits its two counts, so they are as exact as its chances.
fn is_a_count(slot: usize) -> bool {
    [MetricId::SUCCESSES, MetricId::TRIES].iter().any(|count| count.slot() == slot)
}

impl TailEstimate {
    fn of(solved: &Histograms, slot: usize) -> Self {
        let (mut all, moments) = (Histogram::default(), solved.moments(slot));
        solved.totals[slot].iter().for_each(|part| _ = all.add(part, 0, 1.0));
        let ends =
            [all.points().first(), all.points().last()].map(|end| end.copied().unwrap_or((0, 1.0)));
        let (range, tail) =
            (ends[1].0 as f64 - ends[0].0 as f64, solved.tail.map_or(0.0, |tail| tail.chance));
        let tail = if is_a_count(slot) { tail } else { tail.max(Histogram::TRIMMED) };
        let variance = if range > 0.0 { moments.variance() } else { 0.0 };
        Self {
            mean_and_variance: [moments.mean, variance],
            errors: [tail * range, tail * range * range],
            rare_ends: ends.map(|(_, chance)| chance < RARE_END && !is_a_count(slot)),
        }
    }

    /// Says of the mean and of the variance whether the tail may change it by more than this share.
    fn may_change(&self, share: f64) -> [bool; 2] {
        // The mean of a total that can fall may be 0, and is then as exact as the least digit of
        // its sd.
        let [mean, variance] = self.mean_and_variance;
        let sizes = [
            if self.errors[0] > 0.0 && mean.abs() < 1e-9 * variance.sqrt() {
                variance.sqrt()
            } else {
                mean.abs()
            },
            variance,
        ];
        [0, 1].map(|at| self.errors[at] > share * sizes[at])
    }
}

impl Ritual {
    /// Solves the ritual's graph, and follows its tail as far as the figures need. It gives `None`
    /// if the budget runs out.
    pub(crate) fn solve(
        &self,
        graph: &StateGraph,
        limit: WorkLimit,
        wanted: &[&Metric],
    ) -> Option<Histograms> {
        let solved = chain::solve(graph, &self.played_plan, &self.sheet, limit, wanted)?;
        let Some(tail) = solved.tail else { return Some(solved) };
        let first = Vec::from_iter(
            wanted.iter().map(|metric| (metric.slot(), TailEstimate::of(&solved, metric.slot()))),
        );
        // A chance that is small only because many tries must all go one way is as exact as those
        // of each try.
        let least_chance = solved
            .outcomes
            .values()
            .fold(1.0, |least: f64, &chance| least.min(chance))
            .max(solved.least_in_a_try);
        let has_a_heavy_tail = first.iter().any(|(slot, figures)| {
            !is_a_count(*slot) && figures.may_change(DOUBTFUL).contains(&true)
        });
        let is_doubtful = has_a_heavy_tail || tail.chance > DOUBTFUL * least_chance;
        if !is_doubtful && first.iter().all(|(_, figures)| figures.rare_ends == [false; 2]) {
            return Some(solved);
        }

        // A fault that lies only in the tail is not the scenario's, so it is ignored.
        let deeper = self
            .explore(limit.with_tail_cutoff(if has_a_heavy_tail {
                0.0
            } else {
                DOUBTFUL * least_chance
            }))
            .ok()
            .flatten();
        let again = deeper
            .as_ref()
            .filter(|_| is_doubtful)
            .and_then(|it| chain::solve(it, &self.played_plan, &self.sheet, limit, wanted));
        let again = again.filter(|it| {
            it.overflowed(wanted.iter().copied()).is_none()
                && (solved.lacks_a_histogram() || !it.lacks_a_histogram())
        });
        let has_gone_deeper =
            again.as_ref().is_some_and(|it| it.tail.is_none_or(|tail| !tail.meets_a_limit));
        let share = if again.is_some() { DOUBTFUL } else { UNSETTLED };
        let mut solved = again.unwrap_or(solved);
        for (slot, first) in first {
            let last = TailEstimate::of(&solved, slot);
            let [mean_is_unsettled, sd_is_unsettled] = [0, 1].map(|at| {
                let (before, now) = (first.mean_and_variance[at], last.mean_and_variance[at]);
                last.may_change(share)[at]
                    && (is_doubtful || !is_a_count(slot))
                    && !(has_gone_deeper && (now - before).abs() <= share * now.abs())
            });
            let goes_further = |sign: i64| {
                let is_known =
                    |deeper: &&StateGraph| deeper.tail.is_none_or(|tail| !tail.meets_a_limit);
                let farthest = graph.farthest(slot, sign);
                farthest > 0
                    && deeper
                        .as_deref()
                        .filter(is_known)
                        .is_none_or(|deeper| deeper.farthest(slot, sign) > farthest)
            };
            let mut endless = solved.endless.get(&slot).copied().unwrap_or_default();
            endless.has_no_min |= first.rare_ends[0] && goes_further(-1);
            endless.has_no_max |= first.rare_ends[1] && goes_further(1);
            endless.mean_is_unsettled = mean_is_unsettled;
            endless.sd_is_unsettled = sd_is_unsettled || mean_is_unsettled;
            solved.endless.extend((endless != Default::default()).then_some((slot, endless)));
        }
        Some(solved)
    }
}
