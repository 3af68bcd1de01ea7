//! One step of a campaign, as its author wrote it.

use crate::engine::{Plan, Sheet};
use crate::language::Script;
use std::sync::Arc;

/// One ritual with its plan.
#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) script: Arc<Script>,
    pub(crate) sheet: Sheet,
    pub(crate) plan: Plan,
    /// How many times in a row it is played.
    pub(crate) repeat: usize,
    /// The first of the steps whose `ritual` table equals its own.
    pub(crate) ritual: usize,
    pub(crate) is_required: bool,
    pub(crate) rests_before: bool,
}
