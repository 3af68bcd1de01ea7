//! The caster who keeps trying until the first success, solved exactly.
//!
//! Such a caster has no last try, so the states in which tries begin form a chain with cycles.

mod budget;
mod means;

pub(crate) use budget::{Budget, budget};
pub(crate) use means::{Means, means};
