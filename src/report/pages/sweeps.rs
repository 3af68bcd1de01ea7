//! Describes the answer of `sweep` for a list: one sweep for each ritual, with rituals down and cells across.

use super::MOST_ROWS;
use super::notes::{caveats, method, rates_for};
use super::phrases::{as_title, none_succeeds, only_if};
use super::sweep_charts::gap_means;
use crate::analysis::Estimate;
use crate::analysis::sweep::Sweep;
use crate::report::answer::{Findings, Report, lazy};
use crate::report::charts::heatmap::{Heatmap, HeatmapAxis};
use crate::report::charts::lines::{LineChart, NamedLine};
use crate::report::charts::{Caption, Chart};
use crate::report::data::Rows;
use crate::report::document::Block;
use crate::report::figures::{self, heading};
use crate::report::table::{Style, Table};
use crate::scenario::{Across, Axis};
use crate::words::{abridged, capitalised, count, list};
use serde_json::json;

/// So many rituals are lines, or so many cells are dots; and a table has so many columns.
const FEW: usize = 6;

/// The sweeps have the same grid and the same figure.
pub(crate) struct Sweeps(pub(crate) Vec<Sweep>);

impl Sweeps {
    fn figures(&self) -> impl Iterator<Item = ((&Sweep, usize), Estimate)> + Clone {
        self.0
            .iter()
            .flat_map(|sweep| sweep.figures().map(move |(cell, figure)| ((sweep, cell), figure)))
    }

    fn across(&self) -> Across {
        let grid = &self.0[0].grid;
        match grid.axes.as_slice() {
            [only] => only.across(),
            _ => Across::names((0..grid.len()).map(|cell| capitalised(&grid.in_words(cell)))),
        }
    }

    fn chart(&self) -> Chart {
        let (Sweep { grid, measure, look, .. }, across) = (&self.0[0], self.across());
        let cells = Vec::from_iter(
            self.0.iter().flat_map(|sweep| (0..grid.len()).map(move |cell| (sweep, cell))),
        );
        let data = Table::of(&cells)
            .text("scenario", |(sweep, _)| &sweep.scenario.name)
            .text("settings", |&(_, cell)| grid.label(cell))
            .sampled_and_exact(measure, |&(sweep, cell)| sweep.charted(cell));
        let (name, keys) = (heading(measure), list(grid.axes.iter().map(Axis::in_words), "and"));
        let rates = rates_for(measure.unit(), self.0.iter().map(|sweep| &sweep.scenario));
        let subtitle = format!("{name} of each ritual, by {keys}.{rates}");
        let (title, data) = (as_title(self.sentence()), data.data());
        let caption = Caption { name: "sweep".into(), title, subtitle, data };
        let names = Vec::from_iter(self.0.iter().map(|sweep| sweep.scenario.name.clone()));
        let figures = Vec::from_iter(cells.iter().map(|&(sweep, cell)| sweep.charted(cell)));
        let (up, gap_means) = ((name, Some(measure.unit().into())), gap_means(&figures));
        if look.lines.unwrap_or(self.0.len() <= FEW) && self.0.len() <= 2 * FEW {
            let lines = self.0.iter().enumerate().map(|(place, sweep)| {
                let figures = (0..grid.len()).map(|cell| sweep.charted(cell)?.value());
                NamedLine::new(place, names[place].clone(), figures)
            });
            return LineChart { across, up, lines: lines.collect(), gap_means }.chart(caption);
        } else if look.lines.is_none() && grid.len() <= FEW / 2 {
            let lines = (0..grid.len()).map(|cell| {
                let figures = self.0.iter().map(|sweep| sweep.charted(cell)?.value());
                NamedLine::new(cell, capitalised(&grid.in_words(cell)), figures)
            });
            let across = Across::names(names);
            return LineChart { across, up, lines: lines.collect(), gap_means }.in_rows(caption);
        }
        let describe = |place: usize| {
            let (sweep, cell) = cells[place];
            let name = format!("{}, {}", sweep.scenario.name, grid.in_words(cell));
            (name, sweep.cells[cell].as_ref().map(|found| found.charted))
        };
        let down = HeatmapAxis { name: "ritual".into(), labels: names, stride: grid.len() };
        let across = HeatmapAxis { name: keys, labels: across.labels, stride: 1 };
        Heatmap::new(measure, down, across, &[String::new()], &describe).chart(caption)
    }

    fn sentence(&self) -> String {
        let (measure, all) = (&self.0[0].measure, count(self.0.len() as f64, "scenarios"));
        let (name, said) = (measure.in_words(), |it| figures::in_a_range(&it, measure.unit()));
        let at = |((sweep, cell), figure): ((&Sweep, usize), Estimate)| {
            let scenario = abridged(&sweep.scenario.name, 60);
            format!("{} ({scenario}, {})", said(figure), sweep.grid.in_words(cell))
        };
        match Estimate::extremes(self.figures()) {
            None => capitalised(&none_succeeds("cell", self.figures().map(|it| it.1))) + ".",
            Some([least, most]) if most.1.differs_significantly(&least.1) => {
                format!("Across {all}, {name} runs from {} to {}.", at(least), at(most))
            }
            Some([(_, least), _]) => {
                let (figure, noise) =
                    (said(least), only_if(least.margin() > 0.0, ", to within the noise"));
                format!("In all {all}, {name} is {figure} in every cell that has a figure{noise}.")
            }
        }
    }

    fn tables(&self) -> Vec<Block> {
        let (Sweep { measure, grid, .. }, across) = (&self.0[0], self.across());
        let shown = across.labels.iter().enumerate().step_by(across.labels.len().div_ceil(FEW));
        let table = Table::of(self.0.iter().take(MOST_ROWS))
            .show_text("Ritual", |sweep| &sweep.scenario.name)
            .each(shown, |table, (cell, label)| {
                table.show_estimate(Style::new(label, measure.unit()), move |sweep| {
                    sweep.charted(cell)
                })
            });
        let with = only_if(
            !across.heading.is_empty(),
            format!(", with {} across", grid.axes[0].in_words()),
        );
        let mut blocks = vec![Block::Text(format!("{}{with}:", heading(measure))), table.block()];
        if across.labels.len() > FEW || self.0.len() > MOST_ROWS {
            blocks.push(Block::Text("Only some cells are shown; the CSV has them all.".into()));
        }
        blocks
    }
}

impl Findings for Sweeps {
    fn report(&self) -> Report<'_> {
        let Sweep { grid, measure, scenario, .. } = &self.0[0];
        let keys = list(grid.axes.iter().map(Axis::in_words), "and");
        Report {
            title: format!("{} by {keys}", heading(measure)),
            scenarios: self.0.iter().map(|sweep| &sweep.scenario).collect(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.tables()),
            notes: lazy(|| {
                let method = Block::Note(method(self.figures().map(|(_, figure)| figure)));
                [method].into_iter().chain(caveats(&scenario.ritual.sheet, measure)).collect()
            }),
            charts: lazy(|| vec![self.chart()]),
            rows: lazy(|| Rows::InChunks(self.0.iter().flat_map(Sweep::chunks).collect())),
            fields: lazy(
                || json!({ "keys": Vec::from_iter(grid.keys()), "metric": measure.to_string() }),
            ),
            ..Report::default()
        }
    }
}
