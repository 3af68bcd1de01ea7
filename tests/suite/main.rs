//! The tests are one program, since each would otherwise link the whole library again.

mod bad_input;
mod best;
mod check;
mod claims;
mod compare;
mod conformance;
mod endings;
mod fuzz;
mod generated;
mod house_rules;
mod input;
mod levers;
mod library;
mod manual;
mod merging;
mod persistence;
mod questions;
mod reference;
mod released;
mod reports;
mod run;
mod spelling;
mod support;
mod sweep;
mod traces;
mod tune;
