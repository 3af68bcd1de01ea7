//! The states last listed for a rule file, kept for the next plan that differs only in its tries.

use super::Script;
use crate::engine::{Listed, Plan, Stop, WorkLimit};
use std::sync::{Arc, Mutex, PoisonError};

/// A ritual's own, and those of a caster who keeps trying, with and without a second purse.
const KEPT: usize = 3;
/// They are kept for good, so they must be small.
const MOST_STEPS: u64 = 2_000_000;

struct Listing {
    script: Arc<Script>,
    plan: Plan,
    limit: WorkLimit,
    listed: Listed,
}

#[derive(Default)]
pub(super) struct RecentStates(Mutex<Vec<Listing>>);

impl std::fmt::Debug for RecentStates {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RecentStates").finish_non_exhaustive()
    }
}

impl RecentStates {
    /// Gives just what `list` would, so no result depends on what came before.
    pub(super) fn get_or_list(
        &self,
        script: &Arc<Script>,
        plan: &Plan,
        limit: WorkLimit,
        list: impl FnOnce() -> Result<Listed, Stop>,
    ) -> Result<Listed, Stop> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |known: &&Listing| {
            known.listed.holds_from.is_some_and(|tries| tries <= plan.tries)
                && Plan { tries: plan.tries, ..known.plan } == *plan
                && known.limit == limit
                && known.script.plays_as(script)
        };
        if let Some(known) = lock().iter().find(fits) {
            return Ok(known.listed.clone());
        }
        let listed = list()?;
        if listed.holds_from.is_some() && listed.steps <= MOST_STEPS {
            let mut all = lock();
            all.insert(
                0,
                Listing { script: script.clone(), plan: *plan, limit, listed: listed.clone() },
            );
            all.truncate(KEPT);
        }
        Ok(listed)
    }
}
