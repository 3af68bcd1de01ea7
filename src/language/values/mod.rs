//! This module holds the run-time values of a rule file, whose operations mean what they do in
//! Python.
//!
//! A value is one [`Word`]. Whole numbers and truths stand in the word itself, and all else lies in
//! a [`Heap`].

mod arithmetic;
mod builtins;
mod comparison;
mod format;
mod heap;
mod hidden;
mod json;
mod lists;
mod numbers;
mod saved;
mod tables;
mod text;
mod word;

pub(super) use arithmetic::Operator;
pub(super) use builtins::Builtin;
pub(super) use comparison::Comparator;
pub(super) use format::FormatSpec;
pub(super) use heap::{Constants, Detail, Heap, Kind, Symbol, Value};
pub(super) use lists::is_short_of;
pub(super) use numbers::has_no_result;
pub(super) use saved::{Restorer, Saver, Saving};
pub(super) use word::Word;
