//! Finds a ritual's figures with the engine, and from those the typed findings of each question. `report` words them.

pub(crate) mod advice;
mod analyst;
pub(crate) mod baseline;
pub(crate) mod best;
pub(crate) mod book;
pub(crate) mod book_levers;
pub(crate) mod book_table;
mod cells;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod convert;
pub(crate) mod coverage;
pub(crate) mod diff;
mod distribution;
#[cfg_attr(target_family = "wasm", path = "no_endings.rs")]
mod endings;
mod estimate;
pub(crate) mod fit;
#[cfg_attr(target_family = "wasm", path = "no_frames.rs")]
mod frames;
pub(crate) mod idle;
mod intervals;
mod joint;
mod last_graph;
pub(crate) mod levers;
mod matching;
mod miss;
mod options;
mod own_figures;
pub(crate) mod patch_notes;
mod persistence;
pub(crate) mod population;
mod progress;
pub(crate) mod readings;
mod results;
pub(crate) mod roll;
pub(crate) mod roster;
pub(crate) mod run;
mod sampling;
mod search;
mod solved_parts;
mod solving;
pub(crate) mod steps;
mod summaries;
pub(crate) mod sweep;
pub(crate) mod tune;

pub(crate) use analyst::Analyst;
pub(crate) use distribution::{Absence, Distribution};
pub(crate) use estimate::Difference;
pub use estimate::Estimate;
pub use options::{Method, Options};
pub use progress::Progress;
pub use results::Results;
pub(crate) use results::{MissedPrecision, ResultsSide};
pub(crate) use summaries::Summary;
