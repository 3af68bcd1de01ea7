//! Analyses many variants of one scenario in parallel. Each variant is called a cell.

use super::last_graph::LastGraph;
use super::{Analyst, Results, search};
use crate::error::Error;
use crate::scenario::{Draft, Grid, Scenario, Setting};
use rayon::prelude::*;

/// A variant gives either what was found, or the rule that forbids it.
pub(crate) type IfAllowed<T> = Result<T, String>;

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
        let last_graph = LastGraph::default();
        let analyst = self.sharing(&last_graph);
        search::every(&[count], |cell| analyst.cell(&draft.with(&settings(cell[0])), &keep))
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
