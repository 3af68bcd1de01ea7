//! One definition, three readers.
//!
//! A [`System`] plays a ritual at a [`Table`] and never touches a random number. The sampler,
//! the solver and the narrator each seat it at a table of their own, and know no system by name.

mod bounds;
mod choices;
mod components;
mod elimination;
mod limit;
mod listing;
mod lookahead;
mod machine;
mod metric;
mod moments;
pub(crate) mod narrator;
mod numbered;
mod order;
pub(crate) mod persistence;
mod plan;
mod procedure;
pub(crate) mod sampler;
mod sheet;
pub(crate) mod solver;
mod spread;
mod states;
mod steps;
mod system;
pub(crate) mod tails;
mod trial;
mod tries;

pub(crate) use choices::{Aim, Best, Choices, Yield};
pub(crate) use components::components;
pub(crate) use limit::WorkLimit;
pub(crate) use listing::Listed;
pub(crate) use machine::Playable;
pub use machine::Ritual;
pub use metric::{Amount, Metric, Unit};
pub(crate) use metric::{Ledger, SLOTS};
pub(crate) use moments::Moments;
pub(crate) use numbered::{FIRST_ROOM, Numbered, Weighed};
pub use plan::Plan;
pub(crate) use plan::Verdict;
pub(crate) use procedure::{Dealing, Growth, Procedure, Purpose, Seat, Step, Stop, Try};
pub(crate) use sheet::{Alternative, Halt, Term, Tone, Working};
pub use sheet::{Fact, Outcome, Sheet};
pub(crate) use spread::Spread;
pub(crate) use states::States;
pub(crate) use steps::{ByStep, Landmark};
pub use system::{Preparation, System};
pub(crate) use trial::{Trial, Turn};

/// The place where a system rolls its dice and writes down what the ritual costs.
pub trait Table: crate::dice::Dice {
    /// Adds to one of the trial's totals. The amount is in the metric's unit, and not negative.
    /// A trial can run up 9e12 of a unit, or 1.5e11 minutes.
    fn add(&mut self, metric: Metric, amount: impl Amount);
}
