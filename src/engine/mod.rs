//! The engine, which finds a ritual's odds and knows no game.
//!
//! Its one model is the [`Procedure`], a Markov decision process that [`Trial`] wraps in a
//! [`Plan`] of tries. Four parts read it:
//!
//! - `graph` explores its states into a [`StateGraph`];
//! - `solver` works out exact figures and best play from that graph;
//! - `sampler` plays seeded trials, on the graph or, through `direct`, on the procedure itself;
//! - `tracer` tells one trial die by die.
//!
//! Inside, outcomes and metrics are the small ids [`OutcomeId`] and [`MetricId`]. The ritual's
//! [`Sheet`] gives them their names as results leave.

mod context;
mod direct;
mod ending_cache;
mod graph;
mod histogram;
mod histograms;
mod ledger;
mod limit;
mod lookahead;
mod metric;
mod moments;
mod numbered;
mod outcome;
mod outcome_id;
mod parts;
mod plan;
mod playable;
mod procedure;
mod progress;
mod ritual;
pub(crate) mod sampler;
mod sheet;
pub(crate) mod solver;
mod tally;
mod text;
mod tracer;
mod traces;
mod trial;

pub(crate) use context::{Context, RollMode};
pub(crate) use graph::{Branch, StateGraph, components};
pub(crate) use histogram::Histogram;
pub(crate) use histograms::{Endless, Histograms};
pub(crate) use ledger::{Ledger, MetricId, SLOTS, common_factor};
pub(crate) use limit::WorkLimit;
pub(crate) use metric::OwnedUnit;
pub use metric::{Metric, Unit};
pub(crate) use moments::Moments;
pub(crate) use numbered::{FIRST_ROOM, Numbered, WeightMap};
pub use outcome::Outcome;
pub(crate) use outcome::Tone;
pub(crate) use outcome_id::OutcomeId;
pub(crate) use parts::Graphs;
pub(crate) use plan::Plan;
pub(crate) use playable::Playable;
pub(crate) use procedure::{Checkpoint, Growth, PlayPurpose, Procedure, StepResult, Stop};
pub(crate) use progress::Watcher;
pub use ritual::Ritual;
pub(crate) use sheet::{Alternative, HaltCause, NamedFigure, Term};
pub use sheet::{Fact, Sheet};
pub(crate) use solver::{DecisionProcess, Evaluation, Objective, OptimalPolicy};
pub(crate) use tally::{Counts, Ending, MOST_ENDINGS, Tally};
use text::SharedText;
pub(crate) use tracer::FIRST_LOADED_TRIAL;
pub use tracer::Trace;
pub(crate) use traces::find_trials;
pub(crate) use trial::Trial;
