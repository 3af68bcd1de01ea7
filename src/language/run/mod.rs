//! The fourth phase runs a program as far as its next event, which is a chance, a decision or its
//! end.

mod branches;
mod commands;
mod deciding;
mod dispatch;
mod fold;
mod general;
mod growth;
mod interpreter;
mod last_rolls;
mod narration;
mod odds;
mod odds_cache;
mod playing;
mod procedure;
mod rolls;
mod state;
mod waiting;
mod wide_roll;
mod work;

pub(crate) use deciding::DecisionView;
pub(super) use interpreter::{Event, Interpreter};
pub(super) use odds_cache::SharedOdds;
pub(crate) use procedure::ScriptProcedure;
pub(crate) use state::SavedState;
pub(crate) use waiting::Cooldown;
