//! Works out `sweep`: a scenario's figures in each cell of a grid of settings.

use super::cells::{IfAllowed, first_allowed};
use super::summaries::Summaries;
use super::{Analyst, Estimate};
use crate::engine::Alternative;
use crate::engine::sampler::Path;
use crate::error::Error;
use crate::scenario::{Draft, Grid, Look, Measure, Scenario};
use std::sync::Arc;

pub(crate) struct Sweep {
    pub(crate) draft: Draft,
    /// This is the first cell that the rules allow.
    pub(crate) scenario: Scenario,
    pub(crate) grid: Grid,
    /// This is what the chart shows.
    pub(crate) measure: Measure,
    pub(crate) cells: Vec<IfAllowed<CellFigures>>,
    /// These are the names of the axes along which nothing changes.
    pub(crate) idle_axes: Vec<String>,
    pub(crate) look: Look,
}

pub(crate) struct CellFigures {
    pub(crate) charted: Estimate,
    pub(crate) summaries: Summaries,
    pub(crate) solver_gave_up: bool,
    /// This says whether its states were listed, for the solver or for a table.
    was_listed: bool,
    /// This says whether what the first cell's notes say is true of this one too.
    pub(crate) shares_the_notes: bool,
    pub(crate) alternative: Option<Box<Alternative>>,
}

impl CellFigures {
    pub(crate) fn of(&self, measure: &Measure) -> Option<Estimate> {
        let row = self.summaries.measures.iter().position(|known| known == measure)?;
        Some(self.summaries.row(row).estimate)
    }
}

impl Analyst<'_> {
    pub(crate) fn sweep(
        &self,
        draft: &Draft,
        grid: Grid,
        metric: Option<&str>,
        is_brief: bool,
    ) -> Result<Sweep, Error> {
        let (scenario, measure) = first_allowed(draft, &grid, |cell| {
            Measure::parse(metric.unwrap_or("success"), &cell.ritual.sheet)
        })?;
        let usual = Arc::from(Measure::summarised(&scenario.ritual.sheet));
        let cells = |with_every_figure: bool| {
            let analyst = if with_every_figure { *self } else { self.only(&measure) };
            analyst.cells(
                draft,
                grid.len(),
                |cell| grid.settings(cell),
                |_, results| CellFigures {
                    charted: results.measure(&measure),
                    summaries: Summaries::new(
                        &if with_every_figure { results.summaries() } else { Vec::new() },
                        &usual,
                    ),
                    solver_gave_up: results.solver_gave_up,
                    was_listed: results.solved().is_some() || results.path() != Some(Path::Direct),
                    shares_the_notes: scenario
                        .ritual
                        .sheet
                        .all_notes()
                        .all(|note| results.sheet.all_notes().any(|own| own == note)),
                    alternative: results.sheet.alternative.clone().map(Box::new),
                },
            )
        };
        // A brief quotes other figures beside one key's values, beside a price, and where success never moves.
        let is_enough = is_brief && grid.axes.len() > 1 && measure.has_value_per_trial();
        let mut found = cells(!is_enough)?;
        let charted = found.iter().flatten().map(|figures| ((), figures.charted));
        if is_enough
            && Estimate::extremes(charted)
                .is_none_or(|[(_, least), (_, most)]| !most.differs_significantly(&least))
        {
            found = cells(true)?;
        }
        // Telling that a key is idle takes the states, and a remark must not cost more than the figures.
        let were_listed = found.iter().flatten().all(|figures| figures.was_listed);
        Ok(Sweep {
            idle_axes: if were_listed { super::idle::idle_axes(draft, &grid) } else { Vec::new() },
            draft: draft.clone(),
            scenario,
            grid,
            measure,
            cells: found,
            look: Look::default(),
        })
    }

    pub(super) fn saved_sweep(&self, draft: &Draft) -> Result<Option<Sweep>, Error> {
        draft
            .sweep()
            .map(|saved| {
                let sweep =
                    self.sweep(draft, saved.grid.clone(), saved.metric.as_deref(), false)?;
                Ok(Sweep { look: saved.look.clone(), ..sweep })
            })
            .transpose()
    }
}

impl Sweep {
    pub(crate) fn charted(&self, cell: usize) -> Option<Estimate> {
        self.cells[cell].as_ref().ok().map(|figures| figures.charted)
    }
}
