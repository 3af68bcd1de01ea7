//! Describes the answer of `sweep` for one scenario: its cells as a list or a matrix, with a chart and an explorer.

use super::MOST_ROWS;
use super::notes::{caveats, method, other_reading};
use crate::analysis::Estimate;
use crate::analysis::sweep::Sweep;
use crate::engine::{Metric, Unit};
use crate::report::answer::{Findings, PageLayout, Report, lazy};
use crate::report::data::Rows;
use crate::report::document::Block;
use crate::report::figures::{self, MARGIN_NOTE, heading};
use crate::report::table::{Style, Table};
use crate::scenario::Measure;
use crate::words::count;
use serde_json::json;
use std::collections::HashSet;

/// More cells than this are too many to read as a list.
const MOST_LISTED: usize = 100;
const MOST_ACROSS: usize = 7;

impl Sweep {
    fn is_sampled(&self) -> bool {
        self.figures().any(|(_, figure)| figure.trials.is_some())
    }

    /// Shows a row for each cell.
    fn listing(&self) -> Block {
        let (axes, sheet) = (&self.grid.axes, &self.scenario.ritual.sheet);
        let prices = [sheet.price(), Metric::MINUTES].map(|metric| self.leading(metric));
        let is_worth_a_column = |measure: &Measure| {
            let mut all = self.cells.iter().flatten().filter_map(|found| found.of(measure));
            *measure != self.measure && axes.len() == 1 && all.any(|figure| figure.is_nonzero())
        };
        let beside = [Measure::Success].into_iter().chain(prices).filter(is_worth_a_column).take(2);
        let exact = |figure: &Estimate, unit: Unit| match figure.value() {
            Some(_) => figures::exact(figure, unit),
            None => figures::figure(figure, unit),
        };
        let unit = self.measure.unit();
        let styles = match self.is_sampled() {
            true => [
                Style::of(&self.measure).worded(figures::sampled),
                Style::new("Exact", unit).worded(exact).or(""),
            ],
            false => {
                [Style::new("", unit).worded(figures::sampled).or(""), Style::of(&self.measure)]
            }
        };
        Table::of(0..self.cells.len().min(MOST_ROWS))
            .each(axes.iter().enumerate(), |table, (at, axis)| {
                let labels = axis.labels();
                table
                    .show_text(axis.heading(), move |cell| labels[self.grid.step(cell, at)].clone())
            })
            .each(styles, |table, style| table.show_estimate(style, |cell| self.charted(cell)))
            .each(beside, |table, measure| {
                table.show_estimate(Style::of(&measure).or(""), move |cell| {
                    Some(self.cells[cell].as_ref().ok()?.of(&measure).unwrap_or_default())
                })
            })
            .show_text("Why not", |cell| self.cells[cell].as_ref().err().map_or("", String::as_str))
            .block()
    }

    /// Gives the axis that goes across, if the cells are shown as a matrix. A small sampled sweep is
    /// listed instead, so that each sample stands beside its exact figure.
    fn axis_across(&self) -> Option<usize> {
        let [first, second] = self.grid.axes.as_slice() else { return None };
        let across = usize::from(second.values.len() <= MOST_ACROSS.max(first.values.len()));
        let is_wide = self.grid.axes[across].values.len() > MOST_ACROSS;
        (self.cells.len() > MOST_LISTED || !(self.is_sampled() || is_wide)).then_some(across)
    }

    /// Shows the figures over two keys, with some of one key's values across.
    fn matrix(&self, across: usize) -> Vec<Block> {
        let (down, columns) = (&self.grid.axes[1 - across], &self.grid.axes[across]);
        let (names, labels) = (down.labels(), columns.labels());
        let shown = labels.iter().enumerate().step_by(labels.len().div_ceil(MOST_ACROSS));
        let table = Table::of(0..names.len().min(MOST_ROWS))
            .show_text(down.heading(), |row| &names[row])
            .each(shown, |table, (column, label)| {
                table.show_estimate(Style::new(label, self.measure.unit()), move |row| {
                    self.charted(
                        row * self.grid.stride(1 - across) + column * self.grid.stride(across),
                    )
                })
            });
        let what = format!("{}, with {} across:", heading(&self.measure), columns.in_words());
        let mut blocks = vec![Block::Text(what), table.block()];
        if labels.len() > MOST_ACROSS || names.len() > MOST_ROWS {
            blocks.push(Block::Text("Only some cells are shown; the CSV has them all.".into()));
        }
        // Rules that differ only in their numbers are one rule.
        let mut seen = HashSet::new();
        let notes = self.cells.iter().enumerate().filter_map(|(cell, found)| {
            let rule = found.as_ref().err()?;
            seen.insert(rule.replace(|c: char| c.is_ascii_digit(), ""))
                .then(|| format!("Not allowed, as at {}: {rule}.", self.grid.in_words(cell)))
        });
        blocks.extend(notes.take(20).map(Block::Text));
        blocks
    }

    fn notes(&self) -> Vec<Block> {
        let mut notes = Vec::new();
        if self.cells.len() > MOST_ROWS && self.axis_across().is_none() {
            notes.push(format!("The first {MOST_ROWS} cells are shown; the CSV has them all."));
        }
        notes.extend(self.idle_axes.iter().map(|axis| format!("This ritual makes no use of {axis}: every figure is the same at each of its values.")));
        let unsolved = self.cells.iter().flatten().filter(|found| found.solver_gave_up).count();
        notes.extend((unsolved > 0).then(|| {
            format!(
                "The solver ran out of its budget in {}, which have only samples.",
                count(unsolved as f64, "cells")
            )
        }));
        let charted = self.figures().map(|(_, figure)| figure);
        notes.push(match charted.clone().filter_map(|figure| figure.trials).max() {
            Some(trials) if charted.clone().all(|figure| figure.was_solved) => format!(
                "Each cell is solved, and sampled from {} as a check: a figure with a ± is the sample's, and the CSV has both. {MARGIN_NOTE}",
                count(trials as f64, "trials")
            ),
            _ => method(charted),
        });
        let sheet = &self.scenario.ritual.sheet;
        let price = Measure::mean(Metric::SILVER);
        let of_figures = caveats(sheet, &price).filter(|_| self.cells_share_the_notes());
        let alternative =
            self.cells.iter().flatten().find_map(|found| found.alternative.as_deref());
        let alternative = alternative
            .filter(|other| !self.grid.varies(&other.key))
            .map(other_reading)
            .map(Block::Note);
        notes.into_iter().map(Block::Note).chain(of_figures).chain(alternative).collect()
    }
}

impl Findings for Sweep {
    fn report(&self) -> Report<'_> {
        let (name, metric) = (&self.scenario.name, self.measure.to_string());
        Report {
            title: name.clone(),
            scenarios: vec![&self.scenario],
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| {
                self.axis_across().map_or_else(|| vec![self.listing()], |it| self.matrix(it))
            }),
            notes: lazy(|| self.notes()),
            charts: lazy(|| vec![self.chart("sweep".into())]),
            rows: lazy(|| Rows::InChunks(self.chunks().collect())),
            fields: lazy(
                move || json!({ "scenario": name, "keys": Vec::from_iter(self.grid.keys()), "metric": metric }),
            ),
            explorer: Some(Box::new(|asked| self.explorer("sweep", "explorer.html".into(), asked))),
            layout: if self.cells.len() > 40 {
                PageLayout::TablesFolded
            } else {
                PageLayout::Usual
            },
            ..Report::default()
        }
    }
}
