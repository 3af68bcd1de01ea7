//! One step of a campaign, as its author wrote it.

use crate::engine::{Plan, Sheet};
use crate::language::Script;
use std::sync::Arc;

/// A step is one ritual with its plan.
#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) name: String,
    pub(crate) script: Arc<Script>,
    pub(crate) sheet: Sheet,
    pub(crate) plan: Plan,
    /// The step is played this many times in a row.
    pub(crate) repeat: usize,
    /// This is the place in the party of the member who casts it.
    pub(crate) caster: usize,
    /// One member's steps with equal `ritual` tables are one ritual, which goes by the place of the
    /// first of them.
    pub(crate) ritual: usize,
    pub(crate) is_required: bool,
    pub(crate) rests_before: bool,
}
