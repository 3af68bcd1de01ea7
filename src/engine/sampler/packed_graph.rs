//! A view of the state graph in which each branch's gain is packed into one integer.

use super::packing::{Packed, Packing};
use crate::engine::graph::Node;
use crate::engine::{Branch, Numbered, OutcomeId, Plan, StateGraph};

/// This says where a branch takes a trial, and all that the trial has then gained in its segment.
pub(super) struct PackedBranch {
    pub(super) gain: Packed,
    /// This is `None` if the trial cannot go on.
    pub(super) next: Option<u32>,
    /// If a try ends here, this is the outcome's place in [`PackedGraph::outcomes`].
    pub(super) outcome: Option<u32>,
}

pub(super) struct PackedGraph<'a> {
    pub(super) graph: &'a StateGraph,
    pub(super) packing: Packing,
    pub(super) outcomes: Vec<OutcomeId>,
    /// Each exit has the place of its outcome in `outcomes` here.
    outcome_numbers: Vec<u32>,
    gains: Vec<Packed>,
}

impl<'a> PackedGraph<'a> {
    /// Gives `None` if a total can fall, or the totals can outgrow their bits.
    pub(super) fn new(graph: &'a StateGraph, plan: &Plan) -> Option<Self> {
        let (packing, mut outcomes) = (Packing::new(graph, plan)?, Numbered::default());
        let gains = graph.gains.iter().map(|gain| packing.pack(gain)).collect();
        let outcome_numbers =
            graph.exits.iter().map(|exit| outcomes.number(&exit.outcome).0).collect();
        Some(Self { graph, packing, outcomes: outcomes.items, outcome_numbers, gains })
    }

    /// Follows a branch, for a trial that has `gained` so much on its way there.
    #[inline]
    pub(super) fn along(&self, branch: &Branch, gained: Packed) -> PackedBranch {
        let gain = gained + self.gains[branch.gain as usize];
        let (next, outcome) = match branch.target.node() {
            Node::State(next) => (Some(next as u32), None),
            Node::Exit(exit) => (self.graph.exits[exit].next, Some(self.outcome_numbers[exit])),
        };
        let next = next.filter(|_| !self.packing.is_over(self.packing.initial + gain));
        // One trial in 1e15 gets past the states that were expanded, and starts its try again.
        let next = next
            .map(|next| if self.graph.branches_of(next as usize).is_empty() { 0 } else { next });
        PackedBranch { gain, next, outcome }
    }
}
