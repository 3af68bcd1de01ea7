//! Exact distributions, by pushing probability through the listed states.
//!
//! Each total is solved by itself: first over one try, for each state that a try can begin in,
//! then over the plan, whose state is only where the next try begins and the successes so far.

use super::states::Tail;
use super::tries::{LOOKUP, Totals, TryResults, TrySolver};
use super::{
    Histogram, Ledger, Metric, MetricId, Moments, Outcome, OutcomeId, Plan, SLOTS, Sheet,
    StateGraph, WeightMap, WorkLimit,
};
use std::collections::BTreeMap;

/// What the solver or the sampler found. Weights are chances, or counts of trials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Histograms {
    pub(crate) outcomes: BTreeMap<&'static Outcome, f64>,
    /// For each metric's slot: its totals in the trials that were lost, and in those won.
    pub(crate) totals: Box<[[Histogram; 2]; SLOTS]>,
    /// With this, something that has no chance here may still have a negligible one.
    pub(crate) tail: Option<Tail>,
    /// No outcome that a try can end in is less likely than this, wherever the try begins.
    pub(super) least_in_a_try: f64,
    /// These go by slot, for the totals whose histograms do not tell all.
    pub(crate) endless: BTreeMap<usize, Endless>,
}

/// What is known of a total that a loop adds to, or that the tail of a roll does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Endless {
    /// These are in ticks, and leave out no tail. With them the histogram may be empty, if it takes too much work.
    pub(crate) moments: Option<Moments>,
    pub(crate) has_no_min: bool,
    pub(crate) has_no_max: bool,
    /// These two say whether the tail that was left out may change a printed digit.
    pub(crate) mean_is_unsettled: bool,
    pub(crate) sd_is_unsettled: bool,
}

impl Histograms {
    /// Says whether a loop has made some total's histogram too much work.
    pub(crate) fn lacks_a_histogram(&self) -> bool {
        self.endless
            .keys()
            .any(|&slot| self.totals[slot].iter().all(|part| part.points().is_empty()))
    }

    /// A metric whose total has outgrown what can be held.
    pub(crate) fn overflowed(&self, metrics: &[Metric]) -> Option<Metric> {
        let is_full =
            |spread: &Histogram| spread.points().last().is_some_and(|point| point.0 == i64::MAX);
        metrics.iter().copied().find(|metric| self.totals[metric.slot()].iter().any(is_full))
    }
}

/// `None` if the budget runs out. The totals of metrics that are not `wanted` are left empty.
pub(crate) fn solve(
    states: &StateGraph,
    plan: &Plan,
    sheet: &Sheet,
    limit: WorkLimit,
    wanted: &[Metric],
) -> Option<Histograms> {
    let mut solver = Solver::<Histogram>::new(states, plan, limit);
    let mut solved = Histograms { tail: states.tail, ..Histograms::default() };
    let (repeated, mut of_loops) = (states.repeated_gains(), None);

    // Counting the tries of a plan costs next to nothing more than finding its chances.
    let tries = states
        .gains
        .iter()
        .map(|gain| if plan.is_whole { 0 } else { gain.count(MetricId::TRIES).into() });
    let tries = Vec::from_iter(tries);
    let by_tries = solver.over_plan(&tries)?;
    solved.least_in_a_try = if plan.is_whole { 0.0 } else { solver.least_in_a_try };
    let tried = lost_and_won(&by_tries);
    let chances = tried.each_ref().map(Histogram::at_nought);

    let mut seen = vec![(tries, tried, None)];
    let records = by_tries.iter().any(|(outcome, _)| *outcome == OutcomeId::RECORDED);
    let mut is_wanted = [false; SLOTS];
    wanted.iter().for_each(|metric| is_wanted[metric.slot()] = true);
    is_wanted[MetricId::RECORDED_FAILURE.slot()] = records;
    for slot in (0..SLOTS).filter(|&slot| is_wanted[slot]) {
        // Pages and minutes, or gold and silver, differ only by a factor: solve them once.
        let unit = common_unit(&states.gains, slot);
        let ticks = states.gains.iter().map(|gain| gain.0[slot]);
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
                // These histograms have a budget of their own, since the other figures can do without them.
                let of_loops = of_loops
                    .get_or_insert_with(|| Some(Solver::<Histogram>::new(states, plan, limit)));
                match of_loops.as_mut().and_then(|solver| solver.over_plan(&gains)) {
                    Some(ended) => *totals = lost_and_won(&ended),
                    None => *of_loops = None,
                }
                endless = Some(of_a_loop(states, plan, limit, &gains, &repeated)?);
            }
            seen.push((gains, totals.clone(), endless));
        }
        let in_ticks =
            |it: Endless| Endless { moments: it.moments.map(|it| it.scaled(unit as f64)), ..it };
        solved.endless.extend(endless.map(|endless| (slot, in_ticks(endless))));
        totals.iter_mut().for_each(|spread| spread.scale_totals(unit));
    }
    let returned = by_tries.iter().filter(|(outcome, _)| *outcome != OutcomeId::RECORDED);
    let returned = returned.map(|(outcome, tries)| (*outcome, tries.weight()));
    let recorded = solved.totals[MetricId::RECORDED_FAILURE.slot()][0].points().iter();
    let recorded =
        recorded.filter_map(|&(ticks, chance)| Some((OutcomeId::recorded(ticks)?, chance)));
    solved.outcomes = sheet.by_outcome(returned.chain(recorded));
    Some(solved)
}

/// Solves a total that the `repeated` gains add to.
fn of_a_loop(
    states: &StateGraph,
    plan: &Plan,
    limit: WorkLimit,
    gains: &[i64],
    repeated: &[usize],
) -> Option<Endless> {
    let mut moments = Moments::default();
    for (_, part) in Solver::<Moments>::new(states, plan, limit).over_plan(gains)? {
        moments.add(&part, 0, 1.0);
    }
    Some(Endless {
        moments: Some(moments),
        has_no_min: repeated.iter().any(|&gain| gains[gain] < 0),
        has_no_max: repeated.iter().any(|&gain| gains[gain] > 0),
        ..Endless::default()
    })
}

/// The greatest amount of which a metric's gains are all multiples; 0 if it has none.
pub(super) fn common_unit(gains: &[Ledger], slot: usize) -> i64 {
    common_factor(gains.iter().map(|gain| gain.0[slot]))
}

pub(crate) fn common_factor(numbers: impl Iterator<Item = i64>) -> i64 {
    numbers.map(i64::saturating_abs).fold(0, |mut factor, mut other| {
        while other != 0 {
            (factor, other) = (other, factor % other);
        }
        factor
    })
}

/// Gives the chance of a try's least likely outcome.
fn least_likely(states: &StateGraph, results: &TryResults<impl Totals>) -> f64 {
    let mut chances = Vec::<(OutcomeId, f64)>::new();
    for (exit, gained) in results {
        *states.exits[*exit].outcome.entry_in(&mut chances) += gained.weight();
    }
    chances.into_iter().fold(1.0, |least, (_, chance)| chance.min(least))
}

type Ended<T> = Vec<(OutcomeId, T)>;

fn lost_and_won(ended: &Ended<Histogram>) -> [Histogram; 2] {
    let mut both: [Histogram; 2] = Default::default();
    for (outcome, spread) in ended {
        both[usize::from(outcome.is_success())].add(spread, 0, 1.0);
    }
    both
}

struct Solver<'a, T> {
    states: &'a StateGraph,
    plan: &'a Plan,
    tries: TrySolver<'a, T>,
    least_in_a_try: f64,
    /// By the state that a try begins in and the successes before it: for this try, and for the next.
    playing: WeightMap<(usize, u32), T>,
    going_on: WeightMap<(usize, u32), T>,
}

impl<'a, T: Totals> Solver<'a, T> {
    fn new(states: &'a StateGraph, plan: &'a Plan, limit: WorkLimit) -> Self {
        let (playing, going_on) = Default::default();
        Self {
            states,
            plan,
            tries: TrySolver::new(states, limit),
            least_in_a_try: 1.0,
            playing,
            going_on,
        }
    }

    fn over_plan(&mut self, gains: &[i64]) -> Option<Ended<T>> {
        let Self { states, plan, playing, going_on, .. } = self;
        let mut known_tries = BTreeMap::<usize, TryResults<T>>::new();
        let (mut ended, mut points) = (Ended::with_capacity(8), 1);
        *playing.weight_of(&(0, 0)) = T::certain(0);

        for tries in 1..=plan.tries {
            for (&(entry, successes), before) in playing.each_mut() {
                points -= before.size();
                before.trim();
                let results = match known_tries.get(&entry) {
                    Some(results) => results,
                    None => {
                        let results = self.tries.over_try(entry, gains)?;
                        points +=
                            results.iter().map(|(_, gained)| 2 + gained.size()).sum::<usize>();
                        if states.tail.is_some() {
                            self.least_in_a_try =
                                self.least_in_a_try.min(least_likely(states, &results));
                        }
                        known_tries.entry(entry).or_insert(results)
                    }
                };
                for (exit, gained) in results {
                    let exit = states.exits[*exit];
                    let successes = successes + u32::from(exit.outcome.is_success());
                    let after = match exit.next {
                        Some(next) if !plan.is_over(true, tries, successes) => {
                            // Trials that can no longer win all play alike.
                            let in_reach = successes + plan.tries - tries >= plan.successes;
                            let successes = if in_reach { successes } else { 0 };
                            going_on.weight_of(&(next as usize, successes))
                        }
                        _ => plan.final_outcome(exit.outcome, successes).entry_in(&mut ended),
                    };
                    let (work, size) = (&mut self.tries.work, after.size());
                    after.add_sum(before, gained, work)?;
                    points += after.size() - size;
                    work.spend(LOOKUP).filter(|()| points <= work.most_points)?;
                }
                *before = T::default();
            }
            playing.clear();
            std::mem::swap(playing, going_on);
        }
        Some(ended)
    }
}
