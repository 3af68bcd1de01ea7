//! Sorting the states of a try topologically, with each strongly connected component kept together.

use super::components::components;
use super::state_graph::StateGraph;
use crate::engine::FIRST_ROOM;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Each of these states comes before those that it leads to, but for the back edges within a cycle.
#[derive(Clone, Default)]
pub(in crate::engine) struct TopologicalOrder {
    pub(in crate::engine) states: Vec<usize>,
    /// Each range is a strongly connected component in which a state can recur. This is called a
    /// cycle.
    cycles: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum VisitMark {
    NotYet,
    Open,
    Done,
}

impl TopologicalOrder {
    pub(in crate::engine) fn has_cycles(&self) -> bool {
        !self.cycles.is_empty()
    }

    pub(in crate::engine) fn cycles(&self) -> impl Iterator<Item = &[usize]> {
        self.cycles.iter().map(|cycle| &self.states[cycle.clone()])
    }

    /// Gives the states before each cycle, with those of the cycle. The last cycle is empty, so
    /// that every state is given.
    pub(in crate::engine) fn parts(&self) -> impl Iterator<Item = (&[usize], &[usize])> {
        let (all, mut done) = (self.states.len(), 0);
        self.cycles.iter().cloned().chain(std::iter::once(all..all)).map(move |cycle| {
            let before = std::mem::replace(&mut done, cycle.end)..cycle.start;
            (&self.states[before], &self.states[cycle])
        })
    }
}

/// Gives each state's place in the list.
pub(in crate::engine) fn places(states: &[usize]) -> FxHashMap<usize, usize> {
    states.iter().copied().zip(0..).collect()
}

impl StateGraph {
    /// Sorts the states of all tries.
    pub(in crate::engine) fn order(&self) -> TopologicalOrder {
        self.in_order(&self.entries(), &mut vec![VisitMark::NotYet; self.len()])
    }

    /// Sorts the states of a try that begins in one of `entries`. `visits` is scratch space, and is
    /// left as it was found.
    pub(in crate::engine) fn in_order(
        &self,
        entries: &[usize],
        visits: &mut [VisitMark],
    ) -> TopologicalOrder {
        let (mut states, mut has_cycles) = (Vec::with_capacity(FIRST_ROOM), false);
        let mut path: Vec<(usize, usize)> = Vec::with_capacity(FIRST_ROOM);
        for &entry in entries {
            if visits[entry] == VisitMark::NotYet {
                visits[entry] = VisitMark::Open;
                path.push((entry, 0));
            }
            while let Some((state, taken)) = path.last_mut() {
                let unvisited = self.branches_of(*state)[*taken..].iter().find_map(|branch| {
                    *taken += 1;
                    branch.target.as_state().filter(|&next| visits[next] != VisitMark::Done)
                });
                match unvisited {
                    Some(next) if visits[next] == VisitMark::Open => has_cycles = true,
                    Some(next) => {
                        visits[next] = VisitMark::Open;
                        path.push((next, 0));
                    }
                    None => {
                        visits[*state] = VisitMark::Done;
                        states.push(*state);
                        path.pop();
                    }
                }
            }
        }
        states.iter().for_each(|&state| visits[state] = VisitMark::NotYet);
        states.reverse();
        if has_cycles {
            self.by_component(&states)
        } else {
            TopologicalOrder { states, cycles: Vec::new() }
        }
    }

    /// Brings the states of each cycle together, and keeps their order.
    fn by_component(&self, states: &[usize]) -> TopologicalOrder {
        let (places, mut order) = (places(states), TopologicalOrder::default());
        let leads_to = |place: usize| {
            self.branches_of(states[place])
                .iter()
                .filter_map(|branch| Some(places[&branch.target.as_state()?]))
        };
        for mut component in components(states.len(), 0..states.len(), leads_to).into_iter().rev() {
            component.sort_unstable();
            let first = order.states.len();
            order.states.extend(component.iter().map(|&place| states[place]));
            if component.len() > 1 || leads_to(component[0]).any(|next| next == component[0]) {
                order.cycles.push(first..order.states.len());
            }
        }
        order
    }
}
