//! The sampler, the solver and the tracer, which know no game.
//!
//! Each plays a [`Procedure`] in a [`Context`] of its own, which gives out the rolls and keeps the totals.

mod bounds;
mod choices;
mod components;
mod elimination;
mod histogram;
mod ledger;
mod limit;
mod listing;
mod lookahead;
mod machine;
mod metric;
mod moments;
mod numbered;
mod order;
mod outcome_id;
pub(crate) mod persistence;
mod plan;
mod procedure;
pub(crate) mod sampler;
mod sheet;
pub(crate) mod solver;
mod states;
pub(crate) mod tails;
mod tracer;
mod traces;
mod trial;
mod tries;

pub(crate) use choices::{DecisionProcess, Evaluation, Objective, OptimalPolicy};
pub(crate) use components::components;
pub(crate) use histogram::Histogram;
pub(crate) use ledger::{Ledger, MetricId, SLOTS};
pub(crate) use limit::WorkLimit;
pub(crate) use machine::Playable;
pub use machine::Ritual;
pub use metric::{Metric, Unit};
pub(crate) use moments::Moments;
pub(crate) use numbered::{FIRST_ROOM, Numbered, WeightMap};
pub(crate) use outcome_id::OutcomeId;
pub(crate) use plan::Plan;
pub(crate) use procedure::{
    Checkpoint, Context, Growth, PlayPurpose, Procedure, RollMode, StepResult, Stop,
};
pub(crate) use sheet::{Alternative, Halt, Term, Tone, Working};
pub use sheet::{Fact, Outcome, Sheet};
pub(crate) use states::{Branch, StateGraph};
pub(crate) use tracer::FIRST_LOADED_TRIAL;
pub use tracer::Trace;
pub(crate) use trial::Trial;
