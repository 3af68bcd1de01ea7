//! Analyses many variants of one scenario in parallel. Each variant is called a cell.

use super::last_listing::LastListing;
use super::{Analyst, Results};
use crate::engine::{Plan, StateGraph, WorkLimit};
use crate::error::Error;
use crate::scenario::{Draft, Grid, Scenario, Setting};
use rayon::prelude::*;

/// What was found for a variant, or else the rule that forbids it.
pub(crate) type Cell<T> = Result<T, String>;

/// The states of the cell that was listed last. They serve the next too if only its number of tries differs.
#[derive(Default)]
pub(super) struct LastListing(Mutex<Option<ExploredCell>>);

type ExploredCell = (Arc<Script>, Plan, Arc<StateGraph>);

impl LastListing {
    /// Gives just what listing the scenario would, so that no figure depends on which cell came before.
    pub(super) fn get_or_list(
        &self,
        scenario: &Scenario,
    ) -> Result<Option<Arc<StateGraph>>, Error> {
        let (ritual, lock) =
            (&scenario.ritual, || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let Some(script) =
            scenario.campaign.scripts().next().filter(|_| ritual.played_plan.tries > 1)
        else {
            return ritual.explore(WorkLimit::QUICK);
        };
        if let Some((last, plan, listed)) = &*lock()
            && listed.holds_from.is_some_and(|tries| tries <= ritual.played_plan.tries)
            && (Plan { tries: ritual.played_plan.tries, ..*plan }) == ritual.played_plan
            && last.plays_as(script)
        {
            return Ok(Some(listed.clone()));
        }
        let listed = ritual.explore(WorkLimit::QUICK)?;
        if let Some(listed) = listed.as_ref().filter(|listed| listed.holds_from.is_some()) {
            *lock() = Some((script.clone(), ritual.played_plan, listed.clone()));
        }
        Ok(listed)
    }
}

impl Analyst<'_> {
    /// Only what `keep` takes from each variant's results is held on to.
    pub(super) fn cells<T: Send>(
        &self,
        draft: &Draft,
        count: usize,
        settings: impl Fn(usize) -> Vec<Setting> + Sync,
        keep: impl Fn(&Scenario, &Results) -> T + Sync,
    ) -> Result<Vec<IfAllowed<T>>, Error> {
        self.progress.expect(count);
        self.expected_cells(draft, count, settings, keep)
    }

    /// Works as [`Self::cells`] does, for cells that the progress listener already expects.
    pub(super) fn expected_cells<T: Send>(
        &self,
        draft: &Draft,
        count: usize,
        settings: impl Fn(usize) -> Vec<Setting> + Sync,
        keep: impl Fn(&Scenario, &Results) -> T + Sync,
    ) -> Result<Vec<IfAllowed<T>>, Error> {
        let last_listing = LastListing::default();
        let analyst = self.sharing(&last_listing);
        (0..count)
            .into_par_iter()
            .with_max_len(16)
            .map(|cell| analyst.cell(&draft.with(&settings(cell)), &keep))
            .collect()
    }

    pub(super) fn cell<T>(
        &self,
        draft: &Draft,
        keep: impl Fn(&Scenario, &Results) -> T,
    ) -> Result<IfAllowed<T>, Error> {
        match draft.cell_for_figures() {
            Ok(scenario) => self.analyze(&scenario).map(|results| Ok(keep(&scenario, &results))),
            Err(rule) => {
                self.progress.advance(1.0);
                Ok(Err(rule))
            }
        }
    }
}

/// Gives the first cell that the rules allow and that `read` accepts, with what it read. Cells differ in their
/// outcomes and metrics, so a name that one lacks may still be right.
pub(super) fn first_allowed<T>(
    draft: &Draft,
    grid: &Grid,
    read: impl Fn(&Scenario) -> Result<T, Error>,
) -> Result<(Scenario, T), Error> {
    let allowed = |cell| draft.with(&grid.settings(cell)).cell().ok();
    let Some(first) = (0..grid.len()).into_par_iter().find_map_first(allowed) else {
        let why = draft
            .with(&grid.settings(0))
            .scenario()
            .err()
            .unwrap_or(Error::new("there is no cell"));
        return Err(why.noting(format_args!(
            "The rules allow none of the cells; that was {}.",
            grid.label(0)
        )));
    };
    // Only some cells of a large grid are tried, to refuse quickly. A prime stride falls in step with no axis.
    let others =
        (0..grid.len().min(1000)).map(|nth| nth * 1_000_003 % grid.len()).filter_map(allowed);
    let found = read(&first).or_else(|error| {
        others.map(|other| read(&other)).find(Result::is_ok).unwrap_or(Err(error))
    })?;
    Ok((first, found))
}
