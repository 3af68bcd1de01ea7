//! Solving a ritual's Markov chain for the chance of each outcome and the histogram of each total.
//!
//! Each total is solved by itself, which keeps the work far below that of their joint distribution.

use super::distribution::TotalDistribution;
use super::over_plan::{ByOutcome, PlanSolver};
use crate::engine::{
    Endless, Histogram, Histograms, Metric, MetricId, Moments, OutcomeId, Plan, SLOTS, Sheet,
    StateGraph, WorkLimit,
};

/// Gives `None` if the budget runs out. The totals of metrics that are not `wanted` are left empty.
pub(super) fn solve(
    graph: &StateGraph,
    plan: &Plan,
    sheet: &Sheet,
    limit: WorkLimit,
    wanted: &[&Metric],
) -> Option<Histograms> {
    let mut solver = PlanSolver::<Histogram>::new(graph, plan, limit);
    let mut solved = Histograms { tail: graph.tail, ..Histograms::default() };
    let (repeated, mut of_loops) = (graph.repeated_gains(), None);

    // Counting the tries of a plan costs next to nothing more than finding its chances.
    let tries = graph
        .gains
        .iter()
        .map(|gain| if plan.is_whole { 0 } else { gain.count(MetricId::TRIES).into() });
    let tries = Vec::from_iter(tries);
    let by_tries = solver.over_plan(&tries)?;
    solved.least_in_a_try = if plan.is_whole { 0.0 } else { solver.least_in_a_try };
    let tried = lost_and_won(&by_tries);
    let chances = tried.each_ref().map(Histogram::at_zero);

    let mut seen = vec![(tries, tried, None)];
    let records = by_tries.iter().any(|(outcome, _)| *outcome == OutcomeId::RECORDED);
    let mut is_wanted = [false; SLOTS];
    wanted.iter().for_each(|metric| is_wanted[metric.slot()] = true);
    is_wanted[MetricId::RECORDED_FAILURE.slot()] = records;
    for slot in (0..SLOTS).filter(|&slot| is_wanted[slot]) {
        // Pages and minutes, or gold and silver, differ only by a factor, so they are solved once.
        let unit = graph.common_unit(slot);
        let ticks = graph.gains.iter().map(|gain| gain.0[slot]);
        let is_alike = |units: &[i64]| {
            units.iter().zip(ticks.clone()).all(|(it, ticks)| it.checked_mul(unit) == Some(ticks))
        };
        let (totals, mut endless) = (&mut solved.totals[slot], None);
        if unit == 0 {
            totals.clone_from(&chances);
        } else if slot == MetricId::SUCCESSES.slot() && plan.successes == 1 && !plan.is_whole {
            // A plan that stops at its first success has one just if it is won.
            totals[0].add(&chances[0], 0, 1.0);
            totals[1].add(&chances[1], 1, 1.0);
        } else if let Some(known) = seen.iter().find(|known| is_alike(&known.0)) {
            totals.clone_from(&known.1);
            endless = known.2;
        } else {
            let gains = Vec::from_iter(ticks.map(|ticks| ticks / unit));
            if repeated.iter().all(|&gain| gains[gain] == 0) {
                *totals = lost_and_won(&solver.over_plan(&gains)?);
            } else {
                // These histograms have a budget of their own, since the other figures can do
                // without them.
                let of_loops = of_loops
                    .get_or_insert_with(|| Some(PlanSolver::<Histogram>::new(graph, plan, limit)));
                match of_loops.as_mut().and_then(|solver| solver.over_plan(&gains)) {
                    Some(ended) => *totals = lost_and_won(&ended),
                    None => *of_loops = None,
                }
                endless = Some(moments_of_a_loop(graph, plan, limit, &gains, &repeated)?);
            }
            seen.push((gains, totals.clone(), endless));
        }
        let in_ticks =
            |it: Endless| Endless { moments: it.moments.map(|it| it.scaled(unit as f64)), ..it };
        solved.endless.extend(endless.map(|endless| (slot, in_ticks(endless))));
        totals.iter_mut().for_each(|histogram| histogram.scale_totals(unit));
    }
    let returned = by_tries.iter().filter(|(outcome, _)| *outcome != OutcomeId::RECORDED);
    let returned = returned.map(|(outcome, tries)| (*outcome, tries.weight()));
    let recorded = solved.totals[MetricId::RECORDED_FAILURE.slot()][0].points().iter();
    let recorded =
        recorded.filter_map(|&(ticks, chance)| Some((OutcomeId::recorded(ticks)?, chance)));
    solved.outcomes = sheet.by_outcome(returned.chain(recorded));
    Some(solved)
}

/// Solves the moments of a total that the `repeated` gains add to, and so may have no bound.
fn moments_of_a_loop(
    graph: &StateGraph,
    plan: &Plan,
    limit: WorkLimit,
    gains: &[i64],
    repeated: &[usize],
) -> Option<Endless> {
    let mut moments = Moments::default();
    for (_, part) in PlanSolver::<Moments>::new(graph, plan, limit).over_plan(gains)? {
        moments.add(&part, 0, 1.0);
    }
    Some(Endless {
        moments: Some(moments),
        has_no_min: repeated.iter().any(|&gain| gains[gain] < 0),
        has_no_max: repeated.iter().any(|&gain| gains[gain] > 0),
        ..Endless::default()
    })
}

fn lost_and_won(ended: &ByOutcome<Histogram>) -> [Histogram; 2] {
    let mut both: [Histogram; 2] = Default::default();
    for (outcome, histogram) in ended {
        both[usize::from(outcome.is_success())].add(histogram, 0, 1.0);
    }
    both
}
