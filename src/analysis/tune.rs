//! Which DC gives 70%? Curves can be flat or turn back, so every value is tried.

use super::cells::{Cell, first_allowed};
use super::frame::{Columns, Frame};
use super::{Analyst, Estimate};
use crate::Error;
use crate::scenario::{Axis, Condition, Demand, Draft, Grid, Measure, Scenario};
use serde_json::Value;

pub(crate) struct Tuning {
    pub(crate) scenario: Scenario,
    pub(crate) tuned: Axis,
    /// The axes of `--for`. With none, there is one row.
    pub(crate) rows_by: Grid,
    pub(crate) measure: Measure,
    pub(crate) target: f64,
    pub(crate) rows: Vec<Row>,
}

pub(crate) struct Row {
    /// One for each value of the tuned key.
    pub(crate) tried: Vec<Cell<Estimate>>,
    /// The key's value without tuning, and the figure that this gives.
    pub(crate) as_written: Option<(Option<Value>, Estimate)>,
    pub(crate) nearest: Option<usize>,
    /// Whether the target lies between the least and the most that the values give.
    pub(crate) in_reach: bool,
}

impl Row {
    fn new(
        tried: Vec<Cell<Estimate>>,
        as_written: Option<(Option<Value>, Estimate)>,
        measure: Measure,
        target: f64,
    ) -> Self {
        let mut row = Self { tried, as_written, nearest: None, in_reach: false };
        let miss = |estimate: &Estimate| (estimate.value().unwrap_or_default() - target).abs();
        // Of values that are equally near, but for rounding, the first.
        let nearest = row.figures().reduce(|best, next| {
            if miss(&next.1) < miss(&best.1) * (1.0 - 1e-9) - 1e-14 { next } else { best }
        });
        row.nearest = nearest.map(|nearest| nearest.0);
        row.in_reach = row.extremes().is_some_and(|[(_, least), (_, most)]| {
            let (low, high) = (
                least.value().unwrap_or_default() - least.margin(),
                most.value().unwrap_or_default() + most.margin(),
            );
            Demand { measure, min: Some(target), max: Some(target), is_strict: false }
                .allows(low, high)
        });
        row
    }

    /// Whether the rules allow any of the values tried.
    pub(crate) fn is_allowed(&self) -> bool {
        self.tried.iter().any(Result::is_ok)
    }

    /// A row that the rules forbid has no target to miss.
    pub(crate) fn is_out_of_reach(&self) -> bool {
        !self.in_reach && self.is_allowed()
    }

    /// The values that are allowed and have a figure.
    pub(crate) fn figures(&self) -> impl Iterator<Item = (usize, Estimate)> + Clone {
        let allowed = self
            .tried
            .iter()
            .enumerate()
            .filter_map(|(step, cell)| Some((step, *cell.as_ref().ok()?)));
        allowed.filter(|figure| figure.1.value().is_some())
    }

    pub(crate) fn extremes(&self) -> Option<[(usize, Estimate); 2]> {
        Estimate::extremes(self.figures())
    }

    pub(crate) fn figure(&self, step: usize) -> Option<Estimate> {
        self.tried.get(step)?.as_ref().ok().copied()
    }

    /// The other values that are as near the target, or too nearly so for the samples to tell.
    pub(crate) fn rivals(&self, target: f64) -> Vec<usize> {
        let Some(best) = self.nearest.and_then(|step| self.figure(step)) else { return Vec::new() };
        let miss = |estimate: &Estimate| (estimate.value().unwrap_or_default() - target).abs();
        let is_as_near = |other: &Estimate| {
            miss(other) <= miss(&best) * (1.0 + 1e-9) + 1e-14 + other.margin() + best.margin()
        };
        self.figures()
            .filter(|(step, other)| Some(*step) != self.nearest && is_as_near(other))
            .map(|figure| figure.0)
            .collect()
    }
}

impl Analyst<'_> {
    pub(crate) fn tune(
        &self,
        draft: &Draft,
        tuned: Axis,
        rows_by: Grid,
        target: &str,
    ) -> Result<Tuning, Error> {
        let analyst = self.deciding();
        let grid = Grid::new(rows_by.axes.iter().chain([&tuned]).cloned().map(Ok))?;
        let (scenario, Condition { measure, amount: target, .. }) =
            first_allowed(draft, &grid, |cell| Condition::target(target, &cell.ritual.sheet))?;
        let tried = analyst.cells(
            draft,
            grid.len(),
            |cell| grid.settings(cell),
            |_, results| results.measure(measure),
        )?;
        let as_written = analyst.cells(
            draft,
            rows_by.len(),
            |row| rows_by.settings(row),
            |scenario, results| (scenario.value(&tuned.keys[0]), results.measure(measure)),
        )?;
        let rows = tried.chunks(tuned.values.len()).zip(as_written);
        let rows = rows
            .map(|(tried, as_written)| Row::new(tried.to_vec(), as_written.ok(), measure, target))
            .collect();
        Ok(Tuning { scenario, tuned, rows_by, measure, target, rows })
    }
}

impl Tuning {
    pub(crate) fn is_met(&self) -> bool {
        !self.rows.iter().any(Row::is_out_of_reach) && self.rows.iter().any(|row| row.in_reach)
    }

    /// Every value that was tried; or with `--for`, the nearest for each row.
    pub(crate) fn frame(&self) -> Frame {
        let (key, measure) = (self.tuned.name(), self.measure.to_string());
        if self.rows_by.axes.is_empty() {
            let (row, steps) = (&self.rows[0], Vec::from_iter(0..self.tuned.values.len()));
            let columns = Columns::of(&steps).setting(&key, |&step| Some(&self.tuned.values[step]));
            let columns = columns
                .flag("allowed", |&step| row.tried[step].is_ok())
                .estimate(&measure, |&step| row.figure(step));
            return columns.flag("nearest", |&step| row.nearest == Some(step)).frame();
        }
        let rows: Vec<(usize, &Row)> = self.rows.iter().enumerate().collect();
        let by_axes = self.rows_by.axes.iter().enumerate().fold(
            Columns::of(&rows),
            |columns, (number, axis)| {
                columns.setting(&axis.name(), |row| {
                    Some(&axis.values[self.rows_by.step(row.0, number)])
                })
            },
        );
        by_axes
            .setting(&key, |row| Some(&self.tuned.values[row.1.nearest?]))
            .flag("allowed", |row| row.1.is_allowed())
            .estimate(&measure, |row| row.1.figure(row.1.nearest?))
            .flag("in_reach", |row| row.1.in_reach)
            .setting("as_written", |row| row.1.as_written.as_ref()?.0.as_ref())
            .estimate(&format!("as_written_{measure}"), |row| Some(row.1.as_written.as_ref()?.1))
            .frame()
    }
}
