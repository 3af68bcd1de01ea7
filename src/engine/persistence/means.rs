//! Mean totals until success, by taking the chain's states out one by one.
//!
//! Nothing is ever subtracted (Grassmann, Taksar and Heyman, 1985), so a success of one in a
//! trillion loses no digits.

use crate::engine::states::{Place, Visit};
use crate::engine::{Metric, Numbered, SLOTS, States, WorkLimit};
use std::collections::{BTreeMap, BTreeSet};

/// What a caster runs up from some point on, and how that ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Means {
    /// In ticks, by slot. Infinite where some casters spend for ever.
    pub(crate) totals: [f64; SLOTS],
    pub(crate) succeeds: f64,
    /// The chance of having to stop first.
    pub(crate) stops: f64,
    /// The chance of going on for ever.
    pub(crate) is_endless: f64,
}

/// The start of a try.
#[derive(Default)]
struct Node {
    /// Up to the next try that is still in the chain.
    means: Means,
    leads_to: BTreeMap<usize, f64>,
    comes_from: BTreeSet<usize>,
}

/// What an entry of a map costs, in sums.
const LINK: u64 = 24;

/// `None` if the work outgrows its limit.
pub(crate) fn means(states: &States, limit: WorkLimit) -> Option<Means> {
    let mut sums_left = limit.sums;
    let mut chain = chain(states, &mut sums_left)?;
    // The state that makes the fewest new links goes first (Markowitz, 1957), which keeps the chain sparse.
    let new_links = |node: &Node| node.comes_from.len() * node.leads_to.len();
    let mut queue =
        BTreeSet::from_iter((1..chain.len()).map(|number| (new_links(&chain[number]), number)));
    while let Some((expected, number)) = queue.pop_first() {
        if new_links(&chain[number]) > expected {
            queue.insert((new_links(&chain[number]), number));
            continue;
        }
        let mut node = std::mem::take(&mut chain[number]);
        node.leave_out_returns(number);
        for after in node.leads_to.keys() {
            chain[*after].comes_from.remove(&number);
        }
        for &before in &node.comes_from {
            sums_left = sums_left.checked_sub(LINK * (2 + node.leads_to.len() as u64))?;
            let Some(chance) = chain[before].leads_to.remove(&number) else { continue };
            chain[before].means.add(&node.means, chance);
            for (&after, onward) in &node.leads_to {
                *chain[before].leads_to.entry(after).or_default() += chance * onward;
                chain[after].comes_from.insert(before);
            }
        }
    }
    let mut first = chain.swap_remove(0);
    first.leave_out_returns(0);
    Some(first.means)
}

fn chain(states: &States, sums_left: &mut u64) -> Option<Vec<Node>> {
    let (mut entries, mut chain) = (Numbered::default(), Vec::<Node>::new());
    let (mut visits, mut reached) = (vec![Visit::NotYet; states.len()], vec![0.0; states.len()]);
    let mut taken = vec![0.0; states.gains.len()];
    entries.number(&0);
    while let Some(&entry) = entries.items.get(chain.len()) {
        let (mut node, mut gains) = (Node::default(), Vec::new());
        reached[entry] = 1.0;
        states.flow(
            &states.in_order(&[entry], &mut visits),
            &mut reached,
            sums_left,
            |_, branch, chance| {
                let gain = branch.gain as usize;
                gains.extend((taken[gain] == 0.0 && chance > 0.0).then_some(gain));
                taken[gain] += chance;
                let Place::Exit(exit) = branch.target.place() else { return };
                let exit = states.exits[exit];
                *match exit.next {
                    _ if exit.outcome.is_success() => &mut node.means.succeeds,
                    None => &mut node.means.stops,
                    // A try that was too unlikely to list is left out.
                    Some(next) if states.row(next as usize).is_empty() => return,
                    Some(next) => node
                        .leads_to
                        .entry(entries.number(&(next as usize)).0 as usize)
                        .or_default(),
                } += chance;
            },
        )?;
        for gain in gains {
            let chance = std::mem::take(&mut taken[gain]);
            let totals = node.means.totals.iter_mut().zip(states.gains[gain].0);
            totals.for_each(|(total, ticks)| *total += chance * ticks as f64);
        }
        chain.push(node);
    }
    for before in 0..chain.len() {
        for after in Vec::from_iter(chain[before].leads_to.keys().copied()) {
            chain[after].comes_from.insert(before);
        }
    }
    Some(chain)
}

impl Node {
    /// Folds the tries that come back here into the first that does not.
    fn leave_out_returns(&mut self, own_number: usize) {
        self.leads_to.remove(&own_number);
        let once = std::mem::take(&mut self.means);
        let leaves =
            self.leads_to.values().sum::<f64>() + once.succeeds + once.stops + once.is_endless;
        if leaves < 1e-280 {
            self.leads_to.clear();
            self.means.totals =
                once.totals.map(|total| if total > 0.0 { f64::INFINITY } else { 0.0 });
            self.means.is_endless = 1.0;
        } else {
            self.means.add(&once, 1.0 / leaves);
            self.leads_to.values_mut().for_each(|chance| *chance /= leaves);
        }
    }
}

impl Means {
    fn add(&mut self, other: &Self, chance: f64) {
        if chance > 0.0 {
            self.totals
                .iter_mut()
                .zip(other.totals)
                .for_each(|(total, more)| *total += chance * more);
            self.succeeds += chance * other.succeeds;
            self.stops += chance * other.stops;
            self.is_endless += chance * other.is_endless;
        }
    }

    /// What it takes to get the ritual done, in the metric's unit: a caster who has to stop is
    /// followed by a fresh one. `None` if it may never be done.
    pub(crate) fn until_success(&self, metric: Metric) -> Option<f64> {
        let total = self.totals[metric.slot()] / metric.ticks_per_unit();
        // Where nobody stops, the chance of success is 1 but for rounding.
        let casters = if self.stops > 0.0 { 1.0 / self.succeeds } else { 1.0 };
        (self.is_endless == 0.0 && self.succeeds > 0.0).then_some(total * casters)
    }

    /// Exactly 0 or 1 only if nothing else can happen.
    pub(crate) fn never_succeeds(&self) -> f64 {
        let never = self.stops + self.is_endless;
        let share = never / (never + self.succeeds);
        if self.succeeds > 0.0 { share.min(1f64.next_down()) } else { share }
    }
}
