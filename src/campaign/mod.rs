//! Campaigns, which are several rituals played by one caster on one purse, and best play.
//!
//! The engine sees either as one long try, whose states also hold the step and the count of tries.
//! A plain scenario under best play is a campaign of one step.

mod by_step;
mod definition;
mod figures;
mod losses;
mod policy;
mod procedure;
mod ritual;
mod sheet;
mod state;
mod step;

pub(crate) use by_step::ByStep;
pub(crate) use definition::Campaign;
pub(crate) use policy::{Decision, Decisions};
pub(crate) use step::Step;
