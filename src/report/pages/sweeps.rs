//! One sweep for each row of a list: rituals down, and cells across.

use super::sweep_charts::gap_means;
use super::{MOST_ROWS, caveats, exchange_rates, method, none_succeeds, question_page};
use crate::analysis::Estimate;
use crate::analysis::frame::{Columns, Rows};
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::error::Error;
use crate::report::charts::heatmap::{Heatmap, Side};
use crate::report::charts::lines::{Line, Lines};
use crate::report::charts::{Caption, Chart};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NOT_ALLOWED};
use crate::report::formats::json::Json;
use crate::report::{Invocation, Report};
use crate::scenario::{Across, Axis, Scenario};
use crate::words::{abridged, capitalised, count, list};
use serde_json::json;

/// So many rituals are lines, or so many cells are dots; and a table has so many columns.
const FEW: usize = 6;

/// They have the same grid and the same figure.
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
        let data = Columns::of(&cells)
            .text("scenario", |(sweep, _)| &sweep.scenario.name)
            .text("settings", |&(_, cell)| grid.label(cell))
            .side_by_side(&measure.to_string(), |&(sweep, cell)| sweep.charted(cell));
        let (name, keys) =
            (capitalised(&measure.in_words()), list(grid.axes.iter().map(Axis::in_words), "and"));
        let rates = exchange_rates(
            self.scenarios().into_iter().filter(|_| measure.unit() == Metric::SILVER.unit()),
        );
        let subtitle = format!("{name} of each ritual, by {keys}.{rates}");
        let caption = Caption {
            name: "sweep".into(),
            title: self.sentence().trim_end_matches('.').into(),
            subtitle,
            data: data.frame(),
        };
        let names = Vec::from_iter(self.0.iter().map(|sweep| sweep.scenario.name.clone()));
        let (up, gap_means) = (
            (name, Some(measure.unit())),
            gap_means(&Vec::from_iter(cells.iter().map(|&(sweep, cell)| sweep.charted(cell)))),
        );
        if look.lines.unwrap_or(self.0.len() <= FEW) && self.0.len() <= 2 * FEW {
            let line = |(place, sweep): (usize, &Sweep)| {
                Line::new(
                    place,
                    names[place].clone(),
                    (0..grid.len()).map(|cell| sweep.charted(cell)?.value()),
                )
            };
            return Lines {
                across,
                up,
                lines: self.0.iter().enumerate().map(line).collect(),
                gap_means,
            }
            .chart(caption);
        } else if look.lines.is_none() && grid.len() <= FEW / 2 {
            let line = |cell: usize| {
                Line::new(
                    cell,
                    capitalised(&grid.in_words(cell)),
                    self.0.iter().map(|sweep| sweep.charted(cell)?.value()),
                )
            };
            return Lines {
                across: Across::names(names),
                up,
                lines: (0..grid.len()).map(line).collect(),
                gap_means,
            }
            .in_rows(caption);
        }
        let describe = |place: usize| {
            let (sweep, cell) = cells[place];
            (
                format!("{}, {}", sweep.scenario.name, grid.in_words(cell)),
                sweep.cells[cell].as_ref().map(|found| found.charted),
            )
        };
        let down = Side { name: "ritual".into(), labels: names, stride: grid.len() };
        Heatmap::new(
            *measure,
            down,
            Side { name: keys, labels: across.labels, stride: 1 },
            &[String::new()],
            &describe,
        )
        .chart(caption)
    }
}

impl Report for Sweeps {
    fn scenarios(&self) -> Vec<&Scenario> {
        self.0.iter().map(|sweep| &sweep.scenario).collect()
    }

    fn sentence(&self) -> String {
        let (measure, all) = (self.0[0].measure, count(self.0.len() as f64, "scenarios"));
        let said = |((sweep, cell), figure): ((&Sweep, usize), Estimate)| {
            format!(
                "{} ({}, {})",
                figures::in_a_range(&figure, measure.unit()),
                abridged(&sweep.scenario.name, 60),
                sweep.grid.in_words(cell)
            )
        };
        match Estimate::extremes(self.figures()) {
            None => {
                capitalised(&none_succeeds("cell", self.figures().map(|(_, figure)| figure))) + "."
            }
            Some([least, most]) if most.1.certainly_differs(&least.1) => format!(
                "Across {all}, {} runs from {} to {}.",
                measure.in_words(),
                said(least),
                said(most)
            ),
            Some([(_, least), _]) => {
                let noise = if least.margin() > 0.0 { ", to within the noise" } else { "" };
                format!(
                    "In all {all}, {} is {} in every cell that has a figure{noise}.",
                    measure.in_words(),
                    figures::in_a_range(&least, measure.unit())
                )
            }
        }
    }

    fn brief(&self) -> Vec<Block> {
        let (measure, Across { heading, labels, .. }) = (self.0[0].measure, self.across());
        let shown = (0..labels.len()).step_by(labels.len().div_ceil(FEW));
        let row = |sweep: &Sweep| {
            let said = |cell| {
                sweep
                    .charted(cell)
                    .map_or(NOT_ALLOWED.into(), |figure| figures::figure(&figure, measure.unit()))
            };
            [sweep.scenario.name.clone()].into_iter().chain(shown.clone().map(said)).collect()
        };
        let heads = Vec::from_iter(shown.clone().map(|cell| labels[cell].clone()));
        let with = if heading.is_empty() {
            heading
        } else {
            format!(", with {} across", self.0[0].grid.axes[0].in_words())
        };
        let mut blocks = vec![
            Block::Lead(self.sentence()),
            Block::Text(format!("{}{with}:", capitalised(&measure.in_words()))),
            TextTable::new(&["Ritual".to_string()], &heads)
                .block(self.0.iter().take(MOST_ROWS).map(row)),
        ];
        let is_partial = heads.len() < labels.len() || self.0.len() > MOST_ROWS;
        blocks.extend(
            is_partial
                .then(|| Block::Text("Only some cells are shown; the CSV has them all.".into())),
        );
        blocks.push(Block::Note(method(self.figures().map(|(_, figure)| figure))));
        blocks.extend(caveats(&self.0[0].scenario.ritual.sheet, measure));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Rows::InParts(self.0.iter().flat_map(Sweep::parts).collect())
    }

    fn json(&self) -> Json<'_> {
        let Sweep { grid, measure, .. } = &self.0[0];
        Json::with_rows(
            json!({ "answer": self.sentence(), "keys": Vec::from_iter(grid.keys()), "metric": measure.to_string() }),
            self.rows(),
        )
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let title = format!(
            "{} by {}",
            capitalised(&self.0[0].measure.in_words()),
            list(self.0[0].grid.axes.iter().map(Axis::in_words), "and")
        );
        question_page(
            title,
            self.brief(),
            vec![Block::Charts(vec![self.chart()])],
            self,
            invocation,
        )
    }
}
