//! A Monte Carlo balance analyzer for tabletop ritual magic.
//!
//! Read a [`Scenario`], [`analyze`](Scenario::analyze) it, and take single figures or polars
//! dataframes from the [`Results`]:
//!
//! ```
//! use augury::{Options, Scenario};
//!
//! let sending = Scenario::parse("Sending", "
//!     system = 'skill-ritual'
//!     caster = { level = 5, skill = 5 }
//!     ritual.kind = 'sending'
//! ")?;
//! let results = sending.analyze(Options::default().trials(100_000))?;
//!
//! let success = results.estimate("success")?;
//! assert!((success.exact().unwrap() - 0.75851875).abs() < 1e-12);
//! assert!((success.sampled().unwrap() - 0.7585).abs() < 0.01);
//! assert_eq!(results.summary().get_column_names()[5].as_str(), "mean");
//! # Ok::<(), augury::Error>(())
//! ```
//!
//! A [`Study`] asks the questions of the command line, from `sweep` to `check`, and writes reports.
//!
//! Rules of your own are a rule file, which [`Draft::read_from`] can read from memory too;
//! `docs/examples/candle_magic.rs` shows how.

#![deny(unsafe_code)]
#![warn(missing_docs)]
// Some of the crate serves only the command line.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod analysis;
mod campaign;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;
mod dice;
mod engine;
mod error;
mod files;
mod keys;
mod language;
mod report;
mod scenario;
mod study;
mod systems;
mod words;

pub use analysis::{Estimate, Method, Options, Progress, Results};
pub use engine::{Fact, Metric, Outcome, Ritual, Sheet, Trace, Unit};
pub use error::{Diagnostic, DiagnosticKind, Error};
#[cfg(not(target_family = "wasm"))]
pub use files::Disk;
pub use files::Files;
#[cfg(not(target_family = "wasm"))]
pub use polars_core::{self, prelude::DataFrame};
pub use scenario::{Draft, Field, Input, ListCells, Look, RowColumn, Scenario};
pub use study::{Answer, BuiltIn, Check, Extras, Fit, Goal, Study};

/// How trials are played, for this crate's own tests and benchmarks.
#[doc(hidden)]
pub mod internals {
    pub use crate::engine::sampler::{Kernel, Path};
}
