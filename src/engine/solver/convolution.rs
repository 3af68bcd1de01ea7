//! The figures of a trial from those of its independent parts, by convolving their histograms.

use super::distribution::{SolverBudget, TotalDistribution};
use crate::engine::graph::Tail;
use crate::engine::{
    Histogram, Histograms, MetricId, Moments, Outcome, OutcomeId, SLOTS, Sheet, WorkLimit,
};
use std::collections::BTreeMap;

/// A total whose histogram takes too much work is given only its moments.
pub(crate) fn convolved(parts: &[&Histograms], sheet: &Sheet, limit: WorkLimit) -> Histograms {
    let mut all = Histograms { outcomes: outcomes(parts, sheet), ..Histograms::default() };
    all.tail = parts.iter().filter_map(|part| part.tail).reduce(|one, other| Tail {
        chance: one.chance + other.chance,
        meets_a_limit: one.meets_a_limit || other.meets_a_limit,
    });
    for slot in (0..SLOTS).filter(|&slot| slot != MetricId::RECORDED_FAILURE.slot()) {
        let mut work = SolverBudget { sums_left: limit.sums, most_points: limit.points };
        let sum = parts[1..].iter().try_fold(parts[0].totals[slot].clone(), |sum, part| {
            lost_and_won(&sum, &part.totals[slot], &mut work)
        });
        let known = parts.iter().filter_map(|part| part.endless.get(&slot).copied());
        let mut endless = known.reduce(|one, other| one.or(other));
        if sum.is_none() || endless.is_some_and(|it| it.moments.is_some()) {
            endless.get_or_insert_default().moments =
                parts.iter().map(|part| part.moments(slot)).reduce(Moments::convolved);
        }
        all.totals[slot] = sum.unwrap_or_default();
        all.endless.extend(endless.map(|endless| (slot, endless)));
    }
    all
}

fn lost_and_won(
    [lost, won]: &[Histogram; 2],
    [other_lost, other_won]: &[Histogram; 2],
    work: &mut SolverBudget,
) -> Option<[Histogram; 2]> {
    let mut sum: [Histogram; 2] = Default::default();
    for (one, other, is_won) in [
        (lost, other_lost, false),
        (lost, other_won, false),
        (won, other_lost, false),
        (won, other_won, true),
    ] {
        sum[usize::from(is_won)].add_sum(one, other, work)?;
    }
    sum.iter_mut().for_each(Histogram::trim);
    Some(sum)
}

/// A part's failure is the trial's if no other part has one of a lower rank.
fn outcomes(parts: &[&Histograms], sheet: &Sheet) -> BTreeMap<Outcome, f64> {
    let failures = |part: usize| parts[part].totals[MetricId::RECORDED_FAILURE.slot()][0].points();
    let success = |part: usize| parts[part].outcomes.iter().find(|(it, _)| it.is_success());
    let lasts_past = |part: usize, ticks: i64| {
        let later = failures(part).iter().filter(|(other, _)| *other > ticks);
        later.fold(success(part).map_or(0.0, |(_, &chance)| chance), |sum, it| sum + it.1)
    };
    let first_failures = (0..parts.len()).flat_map(|part| {
        failures(part).iter().filter_map(move |&(ticks, chance)| {
            let others = (0..parts.len()).filter(|&other| other != part);
            let chance = others.fold(chance, |chance, other| chance * lasts_past(other, ticks));
            Some((OutcomeId::recorded(ticks)?, chance)).filter(|_| chance > 0.0)
        })
    });
    let mut outcomes = sheet.by_outcome(first_failures);
    let won = (0..parts.len()).map(|part| success(part).map(|it| it.1)).product::<Option<f64>>();
    outcomes
        .extend(success(0).zip(won).map(|((it, _), won)| (it.clone(), won.max(Histogram::LEAST))));
    outcomes
}
