//! Campaigns, which are several rituals played by one caster or by a party, and best play.
//!
//! The engine sees either as one long try, whose states also hold the step and the count of tries.
//! A plain scenario under best play is a campaign of one step.

mod by_step;
mod decisions;
mod definition;
mod figures;
mod losses;
mod party;
mod policy;
mod procedure;
mod ritual;
mod sheet;
mod state;
mod step;
mod turns;

pub(crate) use by_step::ByStep;
pub(crate) use decisions::{Decision, Decisions};
pub(crate) use definition::Campaign;
pub(crate) use step::Step;
