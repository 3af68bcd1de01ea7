//! `sweep`: a curve, a heatmap or small multiples, and an explorer.

use super::{MOST_ROWS, caption, exchange_rates, none_succeeds, other_reading, question_page};
use crate::analysis::Estimate;
use crate::analysis::frame::Frame;
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::heatmap::Heatmap;
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::explorer::Explorer;
use crate::report::figures::{self, MARGIN_NOTE, NOT_ALLOWED};
use crate::report::formats::json::Json;
use crate::report::{Answer, Invocation, Report};
use crate::scenario::{Axis, Grid, Measure};
use crate::words::{capitalised, count, list};
use serde_json::json;
use std::collections::BTreeSet;

/// More cells than this are too many to read as a list.
const MOST_LISTED: usize = 100;

/// A figure along one key: a curve with its interval, or bars if the values are names.
pub(super) fn along(
    caption: Caption,
    axis: &Axis,
    measure: Measure,
    figures: &[Option<Estimate>],
    extras: Plot,
) -> Chart {
    let colour = palette::of_measure(measure);
    let Some(numbers) = axis.numbers() else {
        let bars = axis.labels().into_iter().zip(figures).map(|(label, figure)| Bar {
            label,
            figure: figure.ok_or(NOT_ALLOWED),
            colour,
        });
        return bars::chart(caption, &bars.collect::<Vec<_>>(), measure.unit());
    };
    let points = numbers
        .into_iter()
        .zip(figures.iter().map(|figure| figure.and_then(|figure| figure.value())));
    let band = figures.iter().map(|figure| figure.and_then(|figure| figure.interval)).collect();
    let no_figure = figures.iter().flatten().filter(|figure| figure.value().is_none());
    let gaps = [
        (figures.iter().any(Option::is_none), "not allowed by the rules"),
        (no_figure.clone().any(|figure| figure.has_no_such_rule), figures::NO_SUCH_RULE),
        (no_figure.clone().any(|figure| !figure.has_no_such_rule), "never a success"),
    ];
    let gap_means = list(gaps.iter().filter(|gap| gap.0).map(|gap| gap.1), "or");
    let (across, up) =
        ((axis.heading(), None), (capitalised(&measure.in_words()), Some(measure.unit())));
    Plot {
        across,
        up,
        series: vec![Series { band, ..Series::curve("", colour, points) }],
        gap_means,
        ..extras
    }
    .chart(caption)
}

impl Sweep {
    fn figures(&self) -> impl Iterator<Item = (usize, Estimate)> + Clone {
        (0..self.cells.len()).filter_map(|cell| Some((cell, self.charted(cell)?)))
    }

    fn cells_share_the_notes(&self) -> bool {
        self.cells.iter().flatten().all(|found| found.shares_the_notes)
    }

    pub(super) fn finding(&self) -> String {
        let (name, unit) = (capitalised(&self.measure.in_words()), self.measure.unit());
        let Some([least, most]) = Estimate::extremes(self.figures()) else {
            return capitalised(&none_succeeds("cell", self.figures().map(|figure| figure.1)))
                + ".";
        };
        let figure = |end: &(usize, Estimate)| figures::in_a_range(&end.1, unit);
        if most.1.minus(&least.1).is_none_or(|gap| !gap.is_real()) {
            let noise = if least.0 == most.0 { "" } else { ", to within the noise" };
            return format!("{name} is {} in every cell that has a figure{noise}.", figure(&least));
        }
        let at =
            |end: &(usize, Estimate)| format!("{} ({})", figure(end), self.grid.in_words(end.0));
        let is_a_curve = self.grid.axes.len() == 1
            && self.grid.axes[0].numbers().is_some_and(|numbers| numbers.is_sorted());
        let steps = self
            .figures()
            .zip(self.figures().skip(1))
            .filter_map(|(before, after)| after.1.minus(&before.1));
        let ever = |sign: f64| {
            !is_a_curve || steps.clone().any(|step| step.is_real() && step.amount * sign > 0.0)
        };
        match (ever(1.0), ever(-1.0)) {
            (true, false) => format!("{name} rises from {} to {}.", at(&least), at(&most)),
            (false, true) => format!("{name} falls from {} to {}.", at(&most), at(&least)),
            _ if is_a_curve => {
                let mut ends = [("highest", &most), ("lowest", &least)];
                ends.sort_by_key(|end| end.1.0);
                let [first, second] = ends.map(|(extreme, end)| {
                    format!("{extreme} at {} ({})", self.grid.in_words(end.0), figure(end))
                });
                format!("{name} is {first}, and {second}.")
            }
            _ => format!("{name} runs from {} to {}.", at(&least), at(&most)),
        }
    }

    /// Nothing if there is no rate, or the sweep varies it.
    pub(in crate::report) fn exchange_rate(&self) -> String {
        exchange_rates(self.cells_share_the_notes().then_some(&self.scenario).into_iter())
    }

    pub(super) fn pictures(&self, chart_name: String, explorer_file: String) -> Vec<Block> {
        vec![
            Block::Charts(vec![self.chart(chart_name)]),
            Block::Explorer(Explorer::new(self, explorer_file)),
        ]
    }

    fn chart(&self, name: String) -> Chart {
        let axes = &self.grid.axes;
        let basis = match self.figures().find_map(|figure| figure.1.only_trials()) {
            None => "exact".to_string(),
            Some(trials) => format!("sampled from {} a cell", count(trials as f64, "trials")),
        };
        let band = if axes.len() == 1
            && axes[0].numbers().is_some()
            && self.figures().any(|figure| figure.1.interval.is_some())
        {
            "; the band is the sample's 95% interval"
        } else {
            ""
        };
        let shows = format!(
            "{} by {}, {basis}{band}",
            self.measure.in_words(),
            list(axes.iter().map(Axis::in_words), "and")
        );
        let mut caption = caption(
            name,
            self.finding().trim_end_matches('.').to_string(),
            &self.scenario.name,
            &shows,
            self.charted_frame(),
        );
        if self.measure.unit() == Metric::SILVER.unit() {
            caption.subtitle += &self.exchange_rate();
        }
        if let [axis] = axes.as_slice() {
            return along(
                caption,
                axis,
                self.measure,
                &Vec::from_iter((0..self.cells.len()).map(|cell| self.charted(cell))),
                Plot::default(),
            );
        }
        // Names go down the side, where they have room.
        let longest = |axis: usize| {
            axes[axis]
                .labels()
                .iter()
                .map(String::len)
                .max()
                .filter(|_| axes[axis].numbers().is_none())
        };
        let (down, across) = if longest(1) > longest(0) { (1, 0) } else { (0, 1) };
        let others = Grid { axes: axes[2..].to_vec() };
        Heatmap {
            down: (axes[down].in_words(), axes[down].labels()),
            across: (axes[across].in_words(), axes[across].labels()),
            panels: (0..others.len()).map(|panel| capitalised(&others.in_words(panel))).collect(),
            cell: &|panel, row, column| {
                self.charted(
                    panel + row * self.grid.stride(down) + column * self.grid.stride(across),
                )
            },
            name: capitalised(&self.measure.in_words()),
            unit: self.measure.unit(),
            colour: palette::of_measure(self.measure),
        }
        .chart(caption)
    }

    /// A row for each cell.
    fn listing(&self) -> Block {
        let (axes, sheet) = (&self.grid.axes, &self.scenario.ritual.sheet);
        let prices = [sheet.price(), Metric::MINUTES].map(Measure::PerSuccess);
        let is_worth_a_column = |measure: &Measure| {
            *measure != self.measure
                && axes.len() == 1
                && self
                    .cells
                    .iter()
                    .flatten()
                    .any(|found| found.of(*measure).and_then(|e| e.value()) > Some(0.0))
        };
        let beside: Vec<Measure> = [Measure::Success]
            .into_iter()
            .chain(prices)
            .filter(is_worth_a_column)
            .take(2)
            .collect();
        let name = capitalised(&self.measure.in_words());
        let is_sampled = self.figures().any(|figure| figure.1.trials.is_some());
        let mut heads =
            if is_sampled { vec![name, "Exact".into()] } else { vec![String::new(), name] };
        heads.extend(beside.iter().map(|measure| capitalised(&measure.in_words())));

        let labels: Vec<Vec<String>> = axes.iter().map(Axis::labels).collect();
        let row = |cell: usize| {
            let mut row: Vec<String> = labels
                .iter()
                .enumerate()
                .map(|(axis, labels)| labels[self.grid.step(cell, axis)].clone())
                .collect();
            let unit = self.measure.unit();
            match &self.cells[cell] {
                Err(_) if is_sampled => row.push(NOT_ALLOWED.into()),
                Err(_) => row.extend([String::new(), NOT_ALLOWED.into()]),
                Ok(found) => {
                    let exact = if is_sampled && found.charted.value().is_some() {
                        figures::exact
                    } else {
                        figures::figure
                    };
                    row.extend([
                        figures::sampled(&found.charted, unit),
                        exact(&found.charted, unit),
                    ]);
                    row.extend(beside.iter().map(|&measure| {
                        figures::figure(&found.of(measure).unwrap_or_default(), measure.unit())
                    }));
                }
            }
            row
        };
        TextTable::new(&Vec::from_iter(axes.iter().map(Axis::heading)), &heads)
            .block((0..self.cells.len().min(MOST_ROWS)).map(row))
    }

    /// The figures over two keys, with some of one key's values across. A small sampled sweep is
    /// listed instead, so that each sample stands beside its exact figure.
    fn matrix(&self) -> Option<Vec<Block>> {
        const MOST_ACROSS: usize = 7;
        let [first, second] = self.grid.axes.as_slice() else { return None };
        let across = usize::from(second.values.len() <= MOST_ACROSS.max(first.values.len()));
        let (down, columns) = (&self.grid.axes[1 - across], &self.grid.axes[across]);
        let is_sampled = self.figures().any(|figure| figure.1.trials.is_some());
        if self.cells.len() <= MOST_LISTED && (is_sampled || columns.values.len() > MOST_ACROSS) {
            return None;
        }
        let shown = (0..columns.values.len()).step_by(columns.values.len().div_ceil(MOST_ACROSS));
        let said = |row: usize, column: usize| {
            let cell = row * self.grid.stride(1 - across) + column * self.grid.stride(across);
            self.charted(cell)
                .map_or(NOT_ALLOWED.into(), |figure| figures::figure(&figure, self.measure.unit()))
        };
        let row = |(row, label)| {
            [label].into_iter().chain(shown.clone().map(|column| said(row, column))).collect()
        };
        let labels = columns.labels();
        let heads = Vec::from_iter(shown.clone().map(|column| labels[column].clone()));
        let what = format!(
            "{}, with {} across:",
            capitalised(&self.measure.in_words()),
            columns.in_words()
        );
        let rows = down.labels().into_iter().enumerate().take(MOST_ROWS).map(row);
        let mut blocks =
            vec![Block::Text(what), TextTable::new(&[down.heading()], &heads).block(rows)];
        let is_partial = heads.len() < labels.len() || down.values.len() > MOST_ROWS;
        blocks.extend(
            is_partial
                .then(|| Block::Text("Only some cells are shown; the CSV has them all.".into())),
        );
        blocks.extend(is_sampled.then(|| {
            Block::Text("A figure with no ± is exact; the CSV has each sample beside it.".into())
        }));
        Some(blocks)
    }

    fn notes(&self) -> Vec<Block> {
        let mut notes = Vec::new();
        let forbidden: BTreeSet<&String> =
            self.cells.iter().filter_map(|cell| cell.as_ref().err()).collect();
        // Rules that differ only in their numbers are one rule.
        let mut forbidden = Vec::from_iter(forbidden);
        forbidden.dedup_by_key(|rule| rule.replace(|c: char| c.is_ascii_digit(), ""));
        notes.extend(forbidden.iter().take(3).map(|rule| format!("Not allowed: {rule}.")));
        let unsolved = self.cells.iter().flatten().filter(|found| found.solver_gave_up).count();
        notes.extend((unsolved > 0).then(|| {
            format!(
                "The solver ran out of its budget in {}, which have only samples.",
                count(unsolved as f64, "cells")
            )
        }));
        notes.push(match self.figures().filter_map(|figure| figure.1.trials).max() {
            Some(trials) => format!(
                "Each cell is sampled from {}. {MARGIN_NOTE}",
                count(trials as f64, "trials")
            ),
            None => "The figures are exact.".into(),
        });
        if self.cells_share_the_notes() {
            notes.extend(self.scenario.ritual.sheet.all_notes().cloned());
        }
        let alternative =
            self.cells.iter().flatten().find_map(|found| found.alternative.as_deref());
        let alternative =
            alternative.filter(|other| !self.grid.varies(other.key)).map(other_reading);
        notes.into_iter().map(Block::Note).chain(alternative).collect()
    }
}

impl Answer for Sweep {
    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        blocks.extend(self.matrix().unwrap_or_else(|| {
            let cut = (self.cells.len() > MOST_ROWS).then(|| {
                Block::Note(format!("The first {MOST_ROWS} cells are shown; the CSV has them all."))
            });
            [self.listing()].into_iter().chain(cut).collect()
        }));
        blocks.extend(self.notes());
        blocks
    }

    fn frame(&self) -> Frame {
        Sweep::frame(self)
    }

    fn json(&self) -> Json {
        let keys = Vec::from_iter(self.grid.keys());
        let fields = json!({ "answer": self.finding(), "scenario": self.scenario.name, "keys": keys, "metric": self.measure.to_string() });
        Json::with_rows(fields, self.frame())
    }
}

impl Report for Sweep {
    fn page(&self, invocation: &Invocation) -> Page {
        let mut brief = self.brief();
        if self.cells.len() > 40 {
            let table = brief
                .extract_if(.., |block| matches!(block, Block::Table(_) | Block::Text(_)))
                .collect();
            brief.push(Block::Fold("The table".into(), table));
        }
        question_page(
            self.scenario.name.clone(),
            brief,
            self.pictures("sweep".into(), "explorer.html".into()),
            &[&self.scenario],
            invocation,
        )
    }

    fn tables(&self) -> Vec<(String, Frame)> {
        vec![("sweep.csv".into(), self.frame())]
    }
}
