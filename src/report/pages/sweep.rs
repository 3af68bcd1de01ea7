//! `sweep`: a curve, a heatmap or small multiples, and an explorer.

use super::{
    MOST_ROWS, caveats, exchange_rates, method, none_succeeds, other_reading, question_page,
};
use crate::analysis::Estimate;
use crate::analysis::frame::Rows;
use crate::analysis::sweep::{Figures, Sweep};
use crate::engine::Metric;
use crate::error::Error;
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, MARGIN_NOTE, NOT_ALLOWED};
use crate::report::formats::json::Json;
use crate::report::{Invocation, Report};
use crate::scenario::{Axis, Measure};
use crate::words::{capitalised, count};
use serde_json::json;

/// More cells than this are too many to read as a list.
const MOST_LISTED: usize = 100;

impl Sweep {
    pub(super) fn figures(&self) -> impl Iterator<Item = (usize, Estimate)> + Clone {
        (0..self.cells.len()).filter_map(|cell| Some((cell, self.charted(cell)?)))
    }

    pub(super) fn cells_share_the_notes(&self) -> bool {
        self.cells.iter().flatten().all(|found| found.shares_the_notes)
    }

    /// How one figure goes over the cells.
    pub(super) fn course(
        &self,
        measure: Measure,
        of: impl Fn(&Figures) -> Option<Estimate> + Clone,
    ) -> String {
        let all = self
            .cells
            .iter()
            .enumerate()
            .filter_map(move |(cell, found)| Some((cell, of(found.as_ref().ok()?)?)));
        let (name, unit) = (capitalised(&measure.in_words()), measure.unit());
        let Some([(lowest, least), (highest, most)]) = Estimate::extremes(all.clone()) else {
            return match all.clone().any(|(_, figure)| figure.is_unknown) {
                _ if all.clone().any(|(_, figure)| figure.is_unbounded) => {
                    format!("{name} has no limit.")
                }
                true if !measure.is_until_success() => format!("{name} could not be found."),
                true => {
                    format!("{name} could not be found: casters take too long to succeed or stop.")
                }
                false => capitalised(&none_succeeds("cell", all.map(|(_, figure)| figure))) + ".",
            };
        };
        let said = |figure: &Estimate| figures::in_a_range(figure, unit);
        if !most.certainly_differs(&least) {
            let noise = if lowest == highest { "" } else { ", to within the noise" };
            return format!("{name} is {} in every cell that has a figure{noise}.", said(&least));
        }
        let [low, high] = [(lowest, least), (highest, most)]
            .map(|(cell, figure)| format!("{} ({})", said(&figure), self.grid.in_words(cell)));
        let is_a_curve = self.grid.axes.len() == 1
            && self.grid.axes[0].numbers().is_some_and(|numbers| numbers.is_sorted());
        let existing =
            all.clone().map(|(_, figure)| figure).filter(|figure| figure.value().is_some());
        let steps = existing
            .clone()
            .zip(existing.skip(1))
            .filter_map(|(before, after)| after.minus(&before));
        let ever = |sign: f64| {
            !is_a_curve || steps.clone().any(|step| step.is_real() && step.amount * sign > 0.0)
        };
        let hopeless = all.filter(|(_, figure)| figure.is_never()).count();
        let but = if hopeless > 0 {
            format!(", leaving out {} with no success", count(hopeless as f64, "cells"))
        } else {
            String::new()
        };
        match (ever(1.0), ever(-1.0)) {
            (true, false) => format!("{name} rises from {low} to {high}{but}."),
            (false, true) => format!("{name} falls from {high} to {low}{but}."),
            (true, true) if is_a_curve => {
                let mut ends = [(highest, "highest", most), (lowest, "lowest", least)];
                ends.sort_by_key(|&(cell, ..)| cell);
                let [first, second] = ends.map(|(cell, extreme, figure)| {
                    format!("{extreme} at {} ({})", self.grid.in_words(cell), said(&figure))
                });
                format!("{name} is {first}, and {second}{but}.")
            }
            _ => format!("{name} runs from {low} to {high}{but}."),
        }
    }

    /// The figure to quote for a metric: that until success, if it is the one for any cell.
    fn leading(&self, metric: Metric) -> Measure {
        let cells = self.cells.iter().flatten();
        Measure::leading_among(
            metric,
            cells.map(|found| |measure| found.of(measure).unwrap_or(Estimate::left_out())),
        )
    }

    /// What a caster who keeps trying pays, where the charted figure is the same everywhere or says otherwise.
    fn also_worth_saying(&self) -> Option<Measure> {
        let is_flat = |measure: Measure| {
            let all =
                self.cells.iter().flatten().filter_map(|found| Some(((), found.of(measure)?)));
            Estimate::extremes(all)
                .is_none_or(|[(_, least), (_, most)]| !most.certainly_differs(&least))
        };
        match self.measure {
            Measure::PerSuccess(metric) => {
                Some(self.leading(metric)).filter(|measure| measure.is_until_success())
            }
            Measure::Success if is_flat(self.measure) => {
                let prices = [self.scenario.ritual.sheet.price(), Metric::MINUTES]
                    .map(|metric| self.leading(metric));
                prices.into_iter().find(|&price| !is_flat(price))
            }
            _ => None,
        }
    }

    /// Nothing if there is no rate, or the sweep varies it.
    pub(super) fn exchange_rate(&self) -> String {
        exchange_rates(self.cells_share_the_notes().then_some(&self.scenario).into_iter())
    }

    pub(super) fn pictures(
        &self,
        name: &str,
        explorer_file: String,
        invocation: &Invocation,
    ) -> Result<Vec<Block>, Error> {
        let explorer = self.explorer(name, explorer_file, invocation)?;
        let frame = format!(
            "<iframe src=\"{}\" title=\"Ritual odds\" width=\"100%\" height=\"{}\" style=\"border: 0\"></iframe>",
            explorer.file,
            explorer.height()
        );
        let embedding = vec![
            Block::Text(
                "Upload the explorer's file to your site, and put this in the post:".into(),
            ),
            Block::Code(frame),
        ];
        let embedding = (name == invocation.command)
            .then(|| Block::Fold("Embed the explorer".into(), embedding));
        Ok([Block::Charts(vec![self.chart(name.into())]), Block::Explorer(explorer)]
            .into_iter()
            .chain(embedding)
            .collect())
    }

    /// A row for each cell.
    fn listing(&self) -> Block {
        let (axes, sheet) = (&self.grid.axes, &self.scenario.ritual.sheet);
        let prices = [sheet.price(), Metric::MINUTES].map(|metric| self.leading(metric));
        let is_worth_a_column = |measure: &Measure| {
            *measure != self.measure
                && axes.len() == 1
                && self
                    .cells
                    .iter()
                    .flatten()
                    .any(|found| found.of(*measure).is_some_and(|figure| figure.is_something()))
        };
        let beside = Vec::from_iter(
            [Measure::Success].into_iter().chain(prices).filter(is_worth_a_column).take(2),
        );
        let name = capitalised(&self.measure.in_words());
        let is_sampled = self.figures().any(|(_, figure)| figure.trials.is_some());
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
            row.resize(axes.len() + heads.len(), String::new());
            row.extend(self.cells[cell].as_ref().err().cloned());
            row
        };
        TextTable::new(&Vec::from_iter(axes.iter().map(Axis::heading)), &heads)
            .then_text("Why not")
            .block((0..self.cells.len().min(MOST_ROWS)).map(row))
    }

    /// The figures over two keys, with some of one key's values across. A small sampled sweep is
    /// listed instead, so that each sample stands beside its exact figure.
    fn matrix(&self) -> Option<Vec<Block>> {
        const MOST_ACROSS: usize = 7;
        let [first, second] = self.grid.axes.as_slice() else { return None };
        let across = usize::from(second.values.len() <= MOST_ACROSS.max(first.values.len()));
        let (down, columns) = (&self.grid.axes[1 - across], &self.grid.axes[across]);
        let is_sampled = self.figures().any(|(_, figure)| figure.trials.is_some());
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
        let mut rules = Vec::<(usize, &String)>::new();
        // Rules that differ only in their numbers are one rule.
        let plain = |rule: &String| rule.replace(|c: char| c.is_ascii_digit(), "");
        for (cell, rule) in self
            .cells
            .iter()
            .enumerate()
            .filter_map(|(cell, found)| Some((cell, found.as_ref().err()?)))
        {
            rules.extend(
                (rules.len() < 20 && rules.iter().all(|(_, listed)| plain(listed) != plain(rule)))
                    .then_some((cell, rule)),
            );
        }
        blocks.extend(rules.iter().map(|(cell, rule)| {
            Block::Text(format!("Not allowed, as at {}: {rule}.", self.grid.in_words(*cell)))
        }));
        Some(blocks)
    }

    fn notes(&self) -> Vec<Block> {
        let mut notes = Vec::new();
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
        let of_figures =
            caveats(sheet, Measure::mean(Metric::SILVER)).filter(|_| self.cells_share_the_notes());
        let alternative =
            self.cells.iter().flatten().find_map(|found| found.alternative.as_deref());
        let alternative =
            alternative.filter(|other| !self.grid.varies(other.key)).map(other_reading);
        notes.into_iter().map(Block::Note).chain(of_figures).chain(alternative).collect()
    }
}

impl Report for Sweep {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        vec![&self.scenario]
    }

    fn sentence(&self) -> String {
        let also = self
            .also_worth_saying()
            .map(|measure| self.course(measure, move |found| found.of(measure)));
        Vec::from_iter(
            [self.course(self.measure, |found| Some(found.charted))].into_iter().chain(also),
        )
        .join(" ")
    }

    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.sentence())];
        blocks.extend(self.matrix().unwrap_or_else(|| {
            let cut = (self.cells.len() > MOST_ROWS).then(|| {
                Block::Note(format!("The first {MOST_ROWS} cells are shown; the CSV has them all."))
            });
            [self.listing()].into_iter().chain(cut).collect()
        }));
        blocks.extend(self.notes());
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Rows::InParts(self.parts().collect())
    }

    fn json(&self) -> Json<'_> {
        let keys = Vec::from_iter(self.grid.keys());
        let fields = json!({ "answer": self.sentence(), "scenario": self.scenario.name, "keys": keys, "metric": self.measure.to_string() });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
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
            self.pictures("sweep", "explorer.html".into(), invocation)?,
            self,
            invocation,
        )
    }
}
