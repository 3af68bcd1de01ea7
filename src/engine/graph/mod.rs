//! A ritual as a Markov chain: how its states are found, and the graph algorithms that run on them.

mod bounds;
mod components;
mod elimination;
mod explorer;
mod flow;
mod order;
mod state_graph;

pub(crate) use components::components;
pub(super) use elimination::{Elimination, Transitions};
pub(super) use explorer::{explore, find_growth};
pub(super) use flow::{CYCLE_RESIDUAL, Cycle};
pub(super) use order::{TopologicalOrder, VisitMark};
pub(crate) use state_graph::{Branch, StateGraph};
pub(super) use state_graph::{Node, Tail, Target};
