//! The exact mean totals of a caster who keeps trying until the first success.
//!
//! Such a caster has no last try, so the states in which tries begin form an absorbing Markov
//! chain. The means follow from the expected number of visits to each of those states.

use crate::engine::graph::{Elimination, Node, Transitions, VisitMark};
use crate::engine::{MetricId, Numbered, SLOTS, StateGraph, WorkLimit};

/// These are a caster's mean totals from some point on, and the chances of how that ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Means {
    /// These are in ticks, by slot. They leave out most of what a caster spends who goes on for
    /// ever.
    pub(crate) totals: [f64; SLOTS],
    pub(crate) succeeds: f64,
    /// This is the chance of having to stop before a success.
    pub(crate) stops: f64,
    /// This is the chance of going on for ever.
    pub(crate) is_endless: f64,
}

/// Gives `None` if the work outgrows its limit.
pub(crate) fn means(graph: &StateGraph, limit: WorkLimit) -> Option<Means> {
    let mut sums_left = limit.sums;
    let (chain, of_each_try) = chain(graph, &mut sums_left)?;
    let (elimination, mut entering) =
        (Elimination::new(chain, &mut sums_left)?, vec![0.0; of_each_try.len()]);
    entering[0] = 1.0;
    let (visits, mut means) = (elimination.visits(entering), Means::default());
    of_each_try.iter().zip(&visits).for_each(|(of_the_try, &visits)| means.add(of_the_try, visits));
    means.is_endless = elimination.traps().fold(0.0, |sum, trap| sum + visits[trap]);
    // Where gains and losses cancel, all that is left is rounding.
    let tries = means.totals[MetricId::TRIES.slot()] / MetricId::TRIES.ticks_per_unit();
    for (slot, total) in means.totals.iter_mut().enumerate() {
        let greatest_loss = -graph.gains.iter().map(|gain| gain.0[slot]).fold(0, i64::min) as f64;
        *total = if total.abs() < 1e-12 * greatest_loss * tries { 0.0 } else { *total };
    }
    Some(means)
}

/// Gives the chain of the states in which tries begin, and the means of one try from each.
fn chain(graph: &StateGraph, sums_left: &mut u64) -> Option<(Vec<Transitions>, Vec<Means>)> {
    let (mut entries, mut chain, mut of_each_try) = (Numbered::default(), Vec::new(), Vec::new());
    let (mut visits, mut reached) = (vec![VisitMark::NotYet; graph.len()], vec![0.0; graph.len()]);
    let mut taken = vec![0.0; graph.gains.len()];
    entries.number(&0);
    while let Some(&entry) = entries.items.get(chain.len()) {
        let (mut transitions, mut means, mut gains) =
            (Transitions::default(), Means::default(), Vec::new());
        reached[entry] = 1.0;
        let order = graph.in_order(&[entry], &mut visits);
        graph.flow(&order, &mut reached, sums_left, |_, branch, chance| {
            let gain = branch.gain as usize;
            gains.extend((taken[gain] == 0.0 && chance > 0.0).then_some(gain));
            taken[gain] += chance;
            let Node::Exit(exit) = branch.target.node() else { return };
            let exit = graph.exits[exit];
            *match exit.next {
                _ if exit.outcome.is_success() => &mut means.succeeds,
                None => &mut means.stops,
                // A try that was too unlikely to explore is left out.
                Some(next) if graph.branches_of(next as usize).is_empty() => return,
                Some(next) => transitions
                    .leads_to
                    .entry(entries.number(&(next as usize)).0 as usize)
                    .or_default(),
            } += chance;
        })?;
        for gain in gains {
            graph.gains[gain].add_to(&mut means.totals, std::mem::take(&mut taken[gain]));
        }
        chain.push(Transitions { leaves: means.succeeds + means.stops, ..transitions });
        of_each_try.push(means);
    }
    Some((chain, of_each_try))
}

impl Means {
    fn add(&mut self, other: &Self, times: f64) {
        self.totals.iter_mut().zip(other.totals).for_each(|(total, more)| *total += times * more);
        self.succeeds += times * other.succeeds;
        self.stops += times * other.stops;
    }

    /// Gives about the greatest share by which the tail that was left out of these states can
    /// change a mean until success.
    pub(crate) fn error(&self, graph: &StateGraph, slot: usize) -> f64 {
        let Some(tail) = graph.tail else { return 0.0 };
        let tries = self.totals[MetricId::TRIES.slot()] / MetricId::TRIES.ticks_per_unit();
        let greatest = graph.gains.iter().map(|gain| gain.0[slot].abs()).fold(0, i64::max) as f64;
        let beside_the_mean =
            if self.totals[slot] == 0.0 { 0.0 } else { greatest / self.totals[slot].abs() };
        if self.succeeds > 0.0 {
            tail.chance * tries.max(1.0) * (1.0 / self.succeeds + beside_the_mean)
        } else {
            0.0
        }
    }

    /// Gives the mean total until success, in the metric's unit, where a caster who has to stop is
    /// followed by a fresh one. It gives `None` if the ritual may never be done.
    pub(crate) fn until_success(&self, metric: MetricId) -> Option<f64> {
        let total = self.totals[metric.slot()] / metric.ticks_per_unit();
        // Where nobody stops, the chance of success is 1 but for rounding.
        let casters = if self.stops > 0.0 { 1.0 / self.succeeds } else { 1.0 };
        (self.is_endless == 0.0 && self.succeeds > 0.0).then_some(total * casters)
    }

    /// Gives the chance that the caster never succeeds. It is exactly 0 or 1 only if nothing else
    /// can happen.
    pub(crate) fn never_succeeds(&self) -> f64 {
        let never = self.stops + self.is_endless;
        let share = never / (never + self.succeeds);
        if self.succeeds > 0.0 { share.min(1f64.next_down()) } else { share }
    }
}
