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
pub(super) use explorer::{find_growth, list};
pub(super) use flow::{Cycle, LEFT_IN_A_CYCLE};
pub(super) use order::{Order, Visit};
pub(crate) use state_graph::{Branch, StateGraph};
pub(super) use state_graph::{Place, Tail, Target};
