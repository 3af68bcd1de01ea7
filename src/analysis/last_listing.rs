//! Lets the cells of a grid share one list of states, where they differ only in their number of tries.

use crate::engine::{Listed, Plan, WorkLimit};
use crate::error::Error;
use crate::language::Script;
use crate::scenario::Scenario;
use std::sync::{Arc, Mutex, PoisonError};

/// This cache holds the states of the cell that was listed last. They serve the next too if only its number of tries differs.
#[derive(Default)]
pub(super) struct LastListing(Mutex<Option<(Arc<Script>, Plan, Listed)>>);

impl LastListing {
    /// Gives just what listing the scenario would, so that no figure depends on which cell came before.
    pub(super) fn get_or_list(&self, scenario: &Scenario) -> Result<Option<Listed>, Error> {
        let (ritual, lock) =
            (&scenario.ritual, || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let Some(script) = scenario.campaign.scripts().next().filter(|_| ritual.paced.tries > 1)
        else {
            return ritual.listed(WorkLimit::QUICK);
        };
        if let Some((last, plan, listed)) = &*lock()
            && listed.holds_from.is_some_and(|tries| tries <= ritual.paced.tries)
            && (Plan { tries: ritual.paced.tries, ..*plan }) == ritual.paced
            && last.plays_as(script)
        {
            return Ok(Some(listed.clone()));
        }
        let listed = ritual.listed(WorkLimit::QUICK)?;
        if let Some(listed) = listed.as_ref().filter(|listed| listed.holds_from.is_some()) {
            *lock() = Some((script.clone(), ritual.paced, listed.clone()));
        }
        Ok(listed)
    }
}
