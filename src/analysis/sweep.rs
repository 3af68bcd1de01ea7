//! How do the figures change with the skill, the DC, the tier?

use super::cells::{Cell, first_allowed};
use super::frame::{Columns, Frame};
use super::tables::Summary;
use super::{Analyst, Estimate};
use crate::engine::Alternative;
use crate::error::Error;
use crate::scenario::{Draft, Grid, Look, Measure, Scenario};

pub(crate) struct Sweep {
    pub(crate) draft: Draft,
    /// The first cell that the rules allow.
    pub(crate) scenario: Scenario,
    pub(crate) grid: Grid,
    /// What the chart shows.
    pub(crate) measure: Measure,
    pub(crate) cells: Vec<Cell<Figures>>,
    /// The names of the axes along which nothing changes.
    pub(crate) idle_axes: Vec<String>,
    pub(crate) look: Look,
}

pub(crate) struct Figures {
    pub(crate) charted: Estimate,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) solver_gave_up: bool,
    /// Whether what the first cell's notes say is true of this one too.
    pub(crate) shares_the_notes: bool,
    pub(crate) alternative: Option<Box<Alternative>>,
}

impl Figures {
    pub(crate) fn of(&self, measure: Measure) -> Option<Estimate> {
        self.summaries.iter().find(|row| row.measure == measure).map(|row| row.estimate)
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
        let cells = |with_every_figure: bool| {
            self.cells(
                draft,
                grid.len(),
                |cell| grid.settings(cell),
                |_, results| Figures {
                    charted: results.measure(measure),
                    summaries: if with_every_figure { results.summaries() } else { Vec::new() },
                    solver_gave_up: results.solver_gave_up,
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
        let is_enough = is_brief && grid.axes.len() > 1 && measure.is_of_trials();
        let mut found = cells(!is_enough)?;
        let charted = found.iter().flatten().map(|figures| ((), figures.charted));
        if is_enough
            && Estimate::extremes(charted)
                .is_none_or(|[(_, least), (_, most)]| !most.certainly_differs(&least))
        {
            found = cells(true)?;
        }
        Ok(Sweep {
            idle_axes: super::idle::idle_axes(draft, &grid),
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

    /// A column for each varied key, and then `allowed`.
    fn cell_columns<'a, Row>(
        &'a self,
        rows: &'a [Row],
        cell: impl Fn(&Row) -> usize,
    ) -> Columns<'a, Row> {
        let mut columns = Columns::of(rows);
        for (number, axis) in self.grid.axes.iter().enumerate() {
            for key in &axis.keys {
                columns = columns.setting(&key.to_string(), |row| {
                    Some(&axis.values[self.grid.step(cell(row), number)])
                });
            }
        }
        columns.flag("allowed", |row| self.cells[cell(row)].is_ok())
    }

    /// A row for each cell and metric.
    pub(crate) fn frame(&self) -> Frame {
        let usual = Measure::summarised(&self.scenario.ritual.sheet);
        let mut rows = Vec::new();
        for (cell, found) in self.cells.iter().enumerate() {
            match found {
                Ok(figures) => rows.extend(
                    figures.summaries.iter().map(|summary| (cell, summary.measure, Some(summary))),
                ),
                Err(_) => rows.extend(usual.iter().map(|&measure| (cell, measure, None))),
            }
        }
        let (name, system) = (self.scenario.name.as_str(), self.scenario.rule_set().name);
        self.cell_columns(&rows, |&(cell, ..)| cell)
            .summary(|&(_, measure, _)| (name, system, measure), |&(.., summary)| summary)
            .frame()
    }

    /// A row for each cell, with the charted figure alone.
    pub(crate) fn charted_frame(&self) -> Frame {
        let cells: Vec<usize> = (0..self.cells.len()).collect();
        self.cell_columns(&cells, |&cell| cell)
            .side_by_side(&self.measure.to_string(), |&cell| self.charted(cell))
            .frame()
    }
}
