//! From a ritual to its figures, and from figures to the answers of the design questions.

pub(crate) mod baseline;
pub(crate) mod best;
mod budget;
mod cells;
pub(crate) mod check;
pub(crate) mod compare;
mod distribution;
mod estimate;
pub(crate) mod frames;
mod intervals;
pub(crate) mod levers;
mod options;
mod results;
pub(crate) mod run;
pub(crate) mod sweep;
pub(crate) mod tune;

pub(crate) use distribution::Distribution;
pub(crate) use estimate::Difference;
pub use estimate::Estimate;
pub(crate) use options::{Analyst, Progress};
pub use options::{Method, Options};
pub use results::Results;
