//! `tune`: the nearest value and its neighbours, or a whole table.

use super::sweep::along;
use super::{MOST_ROWS, caption, caveats, method, none_succeeds, other_reading, question_page};
use crate::analysis::Estimate;
use crate::analysis::frame::Frame;
use crate::analysis::tune::{Row, Tuning};
use crate::keys::label;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NEVER, NOT_ALLOWED};
use crate::report::formats::json::{self, Json};
use crate::report::{Answer, Invocation, Report};
use crate::scenario::Axis;
use crate::words::{capitalised, list};
use serde_json::{Value, json};

impl Tuning {
    fn said(&self, estimate: &Estimate) -> String {
        figures::figure(estimate, self.measure.unit())
    }

    fn in_a_range(&self, estimate: &Estimate) -> String {
        figures::in_a_range(estimate, self.measure.unit())
    }

    fn wanted(&self) -> String {
        figures::as_typed(self.target, self.measure.unit())
    }

    fn finding(&self) -> String {
        let (measure, wanted, key) =
            (self.measure.in_words(), self.wanted(), self.tuned.in_words());
        let row = &self.rows[0];
        if self.rows_by.axes.is_empty() {
            return match (
                row.nearest.and_then(|step| Some((step, row.figure(step)?))),
                row.extremes(),
            ) {
                (Some((step, figure)), _) if row.in_reach => format!(
                    "{} brings {measure} nearest to {wanted}: it gives {}.",
                    capitalised(&self.tuned.step_in_words(step)),
                    self.said(&figure)
                ),
                (_, Some([least, most])) if least.0 == most.0 => format!(
                    "The target of {wanted} cannot be reached: {measure} is {} at every value.",
                    self.in_a_range(&least.1),
                ),
                (_, Some([least, most])) => format!(
                    "The target of {wanted} cannot be reached: these values give {measure} from {} ({}) to {} ({}).",
                    self.in_a_range(&least.1),
                    self.tuned.step_in_words(least.0),
                    self.in_a_range(&most.1),
                    self.tuned.step_in_words(most.0),
                ),
                _ => format!(
                    "The target of {wanted} cannot be reached: {}.",
                    none_succeeds("value", row.tried.iter().flatten().copied())
                ),
            };
        }
        let out_of_reach = self.rows.iter().filter(|row| row.is_out_of_reach()).count();
        let ends = self
            .rows
            .iter()
            .enumerate()
            .filter_map(|(number, row)| Some((number, row.nearest.filter(|_| row.in_reach)?)));
        let at = |(number, step): (usize, usize)| {
            format!("{} ({})", label(&self.tuned.values[step]), self.rows_by.in_words(number))
        };
        match (ends.clone().next(), ends.clone().next_back()) {
            (Some(first), Some(last)) => {
                let but = if out_of_reach > 0 {
                    format!(
                        ", but in {out_of_reach} of {} rows that is out of reach",
                        self.rows.len()
                    )
                } else {
                    String::new()
                };
                format!(
                    "For {measure} nearest to {wanted}, {key} goes from {} to {}{but}.",
                    at(first),
                    at(last)
                )
            }
            _ => format!(
                "No row can reach {wanted} with these values of {key}; the table shows the nearest."
            ),
        }
    }

    fn neighbours(&self, row: &Row) -> Vec<Block> {
        let nearest = row.nearest.unwrap_or(0);
        let line = |step: usize| {
            let figure = row.figure(step);
            let off = figure
                .and_then(|figure| figure.minus(&Estimate::exactly(self.target)))
                .map(|off| figures::signed(off.amount, self.measure.unit()));
            let mark = if row.nearest == Some(step) { "nearest" } else { "" };
            vec![
                label(&self.tuned.values[step]),
                figure.map_or(NOT_ALLOWED.into(), |figure| self.said(&figure)),
                off.unwrap_or_default(),
                mark.into(),
            ]
        };
        let table = TextTable::new(
            &[self.tuned.heading()],
            &[capitalised(&self.measure.in_words()), "From the target".into()],
        )
        .then_text("");
        let mut blocks = vec![table.block(
            (nearest.saturating_sub(2)..self.tuned.values.len().min(nearest + 3)).map(line),
        )];
        let rivals = row.rivals(self.target);
        if !rivals.is_empty() {
            let more = (rivals.len() > 8).then(|| format!("{} more", rivals.len() - 8));
            let values = list(
                rivals.iter().take(8).map(|&step| label(&self.tuned.values[step])).chain(more),
                "and",
            );
            let how = if row.figures().any(|figure| figure.1.margin() > 0.0) {
                "As near, to within the noise"
            } else {
                "Just as near"
            };
            blocks.push(Block::Note(format!("{how}: {values}.")));
        }
        blocks.extend(row.as_written.iter().map(|(value, figure)| {
            let value = value
                .as_ref()
                .map(|value| format!(" ({} = {})", self.tuned.keys[0], label(value)))
                .unwrap_or_default();
            Block::Note(format!("As written{value}, the scenario gives {}.", self.said(figure)))
        }));
        blocks
    }

    fn table(&self) -> Vec<Block> {
        let line = |(number, row): (usize, &Row)| {
            let mut line: Vec<String> = self
                .rows_by
                .axes
                .iter()
                .enumerate()
                .map(|(at, axis)| label(&axis.values[self.rows_by.step(number, at)]))
                .collect();
            let none = if row.is_allowed() { NEVER } else { NOT_ALLOWED };
            // Where the target is out of reach and several values tie, none of them is an answer.
            let is_tied = !row.in_reach && !row.rivals(self.target).is_empty();
            let nearest = |step: usize| {
                if is_tied { "several".into() } else { label(&self.tuned.values[step]) }
            };
            line.push(row.nearest.map_or(none.into(), nearest));
            line.push(
                row.nearest
                    .and_then(|step| row.figure(step))
                    .map(|figure| self.said(&figure))
                    .unwrap_or_default(),
            );
            let (value, figure) = row.as_written.clone().unzip();
            line.extend([
                value.flatten().as_ref().map(label).unwrap_or_default(),
                figure.map(|figure| self.said(&figure)).unwrap_or_default(),
            ]);
            let is_noisy = row.figures().any(|figure| figure.1.margin() > 0.0)
                && !row.rivals(self.target).is_empty();
            line.push(
                if row.is_out_of_reach() {
                    "out of reach"
                } else if is_noisy {
                    "within the noise"
                } else {
                    ""
                }
                .into(),
            );
            line
        };
        let heads = [
            format!("Tuned {}", self.tuned.in_words()),
            "It gives".into(),
            "As written".into(),
            "That gives".into(),
        ];
        let table =
            TextTable::new(&Vec::from_iter(self.rows_by.axes.iter().map(Axis::heading)), &heads)
                .then_text("");
        let mut blocks = vec![table.block(self.rows.iter().enumerate().take(MOST_ROWS).map(line))];
        let key = self.tuned.name();
        blocks.push(Block::Note(format!("As written is {key} without tuning: the scenario's own, or the official figure that the rules give it.")));
        if self.rows.iter().any(|row| row.is_out_of_reach()) {
            blocks.push(Block::Note("Out of reach means that the values tried all fall on one side of the target. A wider range in --vary may reach it.".into()));
        }
        blocks
    }

    fn chart(&self) -> Chart {
        let shows = format!("{} against a target of {}", self.measure.in_words(), self.wanted());
        let nearest =
            self.rows[0].nearest.filter(|_| self.rows_by.axes.is_empty() && self.is_met());
        let title = nearest.and_then(|step| Some((step, self.rows[0].figure(step)?))).map_or(
            self.finding().trim_end_matches('.').into(),
            |(step, figure)| {
                capitalised(&format!(
                    "{} comes nearest to {}: it gives {}",
                    self.tuned.step_in_words(step),
                    self.wanted(),
                    self.said(&figure)
                ))
            },
        );
        let caption = caption("tune".into(), title, &self.scenario.name, &shows, self.frame());
        let colour = palette::of_measure(self.measure);
        if self.rows_by.axes.is_empty() {
            let row = &self.rows[0];
            let callout = row.nearest.and_then(|step| {
                Some((
                    (self.tuned.values[step].as_f64()?, row.figure(step)?.value()?),
                    self.tuned.step_in_words(step),
                ))
            });
            let extras = Plot { target: Some(self.target), ringed: callout, ..Plot::default() };
            return along(
                caption,
                &self.tuned,
                self.measure,
                &Vec::from_iter((0..row.tried.len()).map(|step| row.figure(step))),
                extras,
            );
        }
        let Some(numbers) = self.rows_by.axes[0]
            .numbers()
            .filter(|_| self.rows_by.axes.len() == 1 && self.tuned.numbers().is_some())
        else {
            let bar = |(number, row): (usize, &Row)| Bar {
                label: capitalised(&self.rows_by.in_words(number))
                    + &row
                        .nearest
                        .map(|step| format!(": {}", self.tuned.step_in_words(step)))
                        .unwrap_or_default(),
                figure: row.nearest.and_then(|step| row.figure(step)).ok_or(NOT_ALLOWED),
                colour,
            };
            return bars::chart(
                caption,
                &self.rows.iter().enumerate().map(bar).collect::<Vec<_>>(),
                self.measure.unit(),
            );
        };
        let rows = numbers.iter().copied().zip(&self.rows);
        let as_written = rows
            .clone()
            .filter_map(|(x, row)| Some((x, Some(row.as_written.as_ref()?.0.as_ref()?.as_f64()?))));
        let tuned = rows.map(|(x, row)| {
            (
                x,
                row.nearest
                    .filter(|_| row.in_reach)
                    .and_then(|step| self.tuned.values[step].as_f64()),
            )
        });
        let mut series = vec![
            Series::curve("As written", palette::MUTED, as_written),
            Series::curve(&format!("Tuned to {}", self.wanted()), colour, tuned),
        ];
        series.retain(|series| !series.points.is_empty());
        let (across, up) = ((self.rows_by.axes[0].heading(), None), (self.tuned.heading(), None));
        let has_gap = |is_allowed: bool| {
            self.rows.iter().any(|row| !row.in_reach && row.is_allowed() == is_allowed)
        };
        let gap_means = match (has_gap(true), has_gap(false)) {
            (true, true) => "out of reach of the values tried, or not allowed by the rules",
            (true, false) => "out of reach of the values tried",
            (false, _) => "not allowed by the rules",
        };
        Plot { across, up, series, gap_means: gap_means.into(), ..Plot::default() }.chart(caption)
    }
}

impl Answer for Tuning {
    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        blocks.extend(if self.rows_by.axes.is_empty() {
            self.neighbours(&self.rows[0])
        } else {
            self.table()
        });
        blocks.push(method(self.rows.iter().flat_map(|row| row.tried.iter().flatten().copied())));
        let sheet = &self.scenario.ritual.sheet;
        blocks.extend(
            caveats(sheet, self.measure).chain(sheet.alternative.iter().map(other_reading)),
        );
        blocks
    }

    fn frame(&self) -> Frame {
        Tuning::frame(self)
    }

    fn json(&self) -> Json {
        // With `--for`, each of these is a list with an entry for each row.
        let of_rows = |cell: &dyn Fn(&Row) -> Value| {
            if self.rows_by.axes.is_empty() {
                cell(&self.rows[0])
            } else {
                self.rows.iter().map(cell).collect()
            }
        };
        let fields = json!({
            "answer": self.finding(),
            "key": self.tuned.name(),
            "metric": self.measure.to_string(),
            "target": self.target,
            "for": Vec::from_iter(self.rows_by.axes.iter().map(Axis::name)),
            "value": of_rows(&|row| row.nearest.map(|step| self.tuned.values[step].clone()).unwrap_or_default()),
            "achieved": of_rows(&|row| json::figure(row.nearest.and_then(|step| row.figure(step)?.value()))),
            "in_reach": of_rows(&|row| row.in_reach.into()),
        });
        Json::with_rows(fields, self.frame())
    }
}

impl Report for Tuning {
    fn page(&self, invocation: &Invocation) -> Page {
        let title = format!("Tuning {}", self.scenario.name);
        question_page(
            title,
            self.brief(),
            vec![Block::Charts(vec![self.chart()])],
            &[&self.scenario],
            invocation,
        )
    }

    fn tables(&self) -> Vec<(String, Frame)> {
        vec![("tune.csv".into(), self.frame())]
    }
}
