//! The tests are one program, since each would otherwise link the whole library again.

mod bad_input;
mod best;
mod check;
mod compare;
mod conformance;
mod fuzz;
mod generated;
mod house_rules;
mod levers;
mod manual;
mod questions;
mod reference;
mod reports;
mod run;
mod spelling;
mod support;
mod sweep;
mod traces;
mod tune;
