//! `tune`: the nearest value and its neighbours, or a whole table.

use super::sweep_charts::along;
use super::{
    MOST_ROWS, caption, caveats, exchange_rates, method, none_succeeds, other_reading,
    question_page,
};
use crate::analysis::Estimate;
use crate::analysis::frame::Rows;
use crate::analysis::tune::{AsWritten, Row, Tried, Tuning};
use crate::engine::Metric;
use crate::error::Error;
use crate::keys::label;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::lines::{Line, Lines, MOST_LINES};
use crate::report::charts::plot::Plot;
use crate::report::charts::{Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NEVER, NOT_ALLOWED};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report};
use crate::scenario::{Axis, Sign};
use crate::words::{capitalised, list};
use serde_json::{Value, json};

impl Tuning {
    fn said(&self, estimate: &Estimate) -> String {
        figures::figure(estimate, self.target.measure.unit())
    }

    fn in_a_range(&self, estimate: &Estimate) -> String {
        figures::in_a_range(estimate, self.target.measure.unit())
    }

    fn wanted(&self) -> String {
        figures::target(&self.target)
    }

    fn value(&self, step: usize) -> String {
        self.tuned.value_in_words(step)
    }

    /// `success nearest to 70%`, or `success of at least 70%`.
    fn aim(&self) -> String {
        let how = if self.target.sign == Sign::Equal { "nearest to" } else { "of" };
        format!("{} {how} {}", self.target.measure.in_words(), self.wanted())
    }

    fn one_value(&self, row: &Row) -> String {
        let (measure, wanted) = (self.target.measure.in_words(), self.wanted());
        let at = |end: Tried| {
            format!("{} ({})", self.in_a_range(&end.figure), self.tuned.step_in_words(end.step))
        };
        let why_not = match (row.chosen(), row.extremes()) {
            (Some(Tried { step, figure }), _) if row.in_reach => {
                let (value, figure) =
                    (capitalised(&self.tuned.step_in_words(step)), self.said(&figure));
                return match self.target.sign {
                    Sign::Equal => format!("{value} brings {}: it gives {figure}.", self.aim()),
                    _ => format!("{value} gives {} with the least to spare: {figure}.", self.aim()),
                };
            }
            (_, Some([least, most])) if least.step == most.step => {
                format!("{measure} is {} at every value", self.in_a_range(&least.figure))
            }
            (_, Some([least, most])) => {
                format!("these values give {measure} from {} to {}", at(least), at(most))
            }
            _ => none_succeeds("value", row.tried.iter().flatten().copied()),
        };
        format!("The target of {wanted} cannot be reached: {why_not}.")
    }

    fn whole_table(&self) -> String {
        let key = self.tuned.in_words();
        let Some([least, most]) = self.range() else {
            return format!(
                "No row can reach {} with these values of {key}; the table shows the nearest.",
                self.wanted()
            );
        };
        let out_of_reach = self.rows.iter().filter(|row| row.is_out_of_reach()).count();
        let but = if out_of_reach > 0 {
            format!(", but in {out_of_reach} of {} rows that is out of reach", self.rows.len())
        } else {
            String::new()
        };
        let steady = if self.is_monotone { " in a table that never turns back" } else { "" };
        let at = |(row, tried): (usize, Tried)| {
            format!("{} ({})", self.value(tried.step), self.rows_by.in_words(row))
        };
        let range = match self.rows.iter().filter(|row| row.in_reach).count() {
            1 => format!("is {}", at(least)),
            _ if least.0 == most.0 => {
                format!("is {} in every row that reaches it", self.value(least.1.step))
            }
            _ => format!("runs from {} to {}", at(least), at(most)),
        };
        format!("For {}{steady}, {key} {range}{but}.", self.aim())
    }

    fn neighbours(&self, row: &Row) -> Vec<Block> {
        let nearest = row.nearest.unwrap_or(0);
        let line = |step: usize| {
            let figure = row.figure(step);
            let off = figure
                .and_then(|figure| figure.minus(&Estimate::exactly(self.target.amount)))
                .map(|off| figures::signed(off.amount, self.target.measure.unit()));
            let mark = if row.nearest == Some(step) {
                "nearest"
            } else {
                row.tried[step].as_ref().err().map_or("", String::as_str)
            };
            vec![
                self.value(step),
                figure.map_or(NOT_ALLOWED.into(), |figure| self.said(&figure)),
                off.unwrap_or_default(),
                mark.into(),
            ]
        };
        let table = TextTable::new(
            &[self.tuned.heading()],
            &[capitalised(&self.target.measure.in_words()), "From the target".into()],
        )
        .then_text("");
        let mut blocks = vec![table.block(
            (nearest.saturating_sub(2)..self.tuned.values.len().min(nearest + 3)).map(line),
        )];
        let rivals = row.rivals(&self.target);
        if !rivals.is_empty() {
            let more = (rivals.len() > 8).then(|| format!("{} more", rivals.len() - 8));
            let values =
                list(rivals.iter().take(8).map(|&step| self.value(step)).chain(more), "and");
            let how = if row.figures().any(|tried| tried.figure.margin() > 0.0) {
                "As near, to within the noise"
            } else {
                "Just as near"
            };
            blocks.push(Block::Note(format!("{how}: {values}.")));
        }
        blocks.extend(row.as_written.iter().map(|AsWritten { value, figure }| {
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
                .map(|(at, axis)| axis.value_in_words(self.rows_by.step(number, at)))
                .collect();
            let none = if row.is_allowed() { NEVER } else { NOT_ALLOWED };
            // Where the target is out of reach and several values tie, none of them is an answer.
            let is_tied = !row.in_reach && !row.rivals(&self.target).is_empty();
            let nearest = |step: usize| {
                if is_tied { "several".into() } else { self.value(step) }
            };
            line.push(row.nearest.map_or(none.into(), nearest));
            line.push(
                row.nearest
                    .and_then(|step| row.figure(step))
                    .map(|figure| self.said(&figure))
                    .unwrap_or_default(),
            );
            let as_written = row.as_written.as_ref();
            line.extend([
                as_written
                    .and_then(|own| own.value.as_ref())
                    .map(|value| self.tuned.keys[0].value_in_words(value))
                    .unwrap_or_default(),
                as_written.map(|own| self.said(&own.figure)).unwrap_or_default(),
            ]);
            let is_noisy = row.figures().any(|tried| tried.figure.margin() > 0.0)
                && !row.rivals(&self.target).is_empty();
            line.push(
                if let Some(rule) = row.forbidden_by() {
                    rule
                } else if row.is_out_of_reach() {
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
        blocks.extend(self.first_turn().map(|row| {
            let (tuned, row) = (self.tuned.in_words(), self.rows_by.in_words(row));
            Block::Note(format!(
                "The tuned {tuned} turns back at {row}. Add --monotone for a table that never does."
            ))
        }));
        if self.rows.iter().any(|row| row.is_out_of_reach()) {
            blocks.push(Block::Note("Out of reach means that the values tried all fall on one side of the target. A wider range in --vary may reach it.".into()));
        }
        blocks
    }

    fn chart(&self) -> Chart {
        let shows =
            format!("{} against a target of {}", self.target.measure.in_words(), self.wanted());
        let nearest = self.rows[0].nearest.filter(|_| {
            self.rows_by.axes.is_empty() && self.is_met() && self.target.sign == Sign::Equal
        });
        let title = nearest.and_then(|step| Some((step, self.rows[0].figure(step)?))).map_or(
            self.sentence().trim_end_matches('.').into(),
            |(step, figure)| {
                capitalised(&format!(
                    "{} comes nearest to {}: it gives {}",
                    self.tuned.step_in_words(step),
                    self.wanted(),
                    self.said(&figure)
                ))
            },
        );
        let mut caption = caption("tune".into(), title, &self.scenario.name, &shows, self.frame());
        if self.target.measure.unit() == Metric::SILVER.unit() {
            caption.subtitle += &exchange_rates(std::iter::once(&self.scenario));
        }
        let colour = palette::of_measure(self.target.measure);
        if self.rows_by.axes.is_empty() {
            let row = &self.rows[0];
            let callout = row.nearest.and_then(|step| {
                Some((
                    (self.tuned.values[step].as_f64()?, row.figure(step)?.value()?),
                    self.tuned.step_in_words(step),
                ))
            });
            let extras =
                Plot { target: Some(self.target.amount), ringed: callout, ..Plot::default() };
            return along(
                caption,
                &self.tuned,
                self.target.measure,
                &Vec::from_iter((0..row.tried.len()).map(|step| row.figure(step))),
                extras,
            );
        }
        let Some(lines) = self.lines() else {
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
                self.target.measure.unit(),
            );
        };
        if lines.lines.iter().any(|line| line.is_dashed) {
            caption.subtitle +=
                if lines.has_rows() { " A cross is as written." } else { " Dashed is as written." };
        }
        lines.chart(caption)
    }

    /// The tuned value beside the official one, with a line for each value of the further keys.
    fn lines(&self) -> Option<Lines> {
        self.tuned.numbers()?;
        let mut others = self.rows_by.clone();
        // A scale goes along the bottom, wherever it was given.
        let across =
            others.axes.iter().position(|axis| axis.across().numbers.is_some()).unwrap_or(0);
        let axis = others.axes.remove(across);
        if others.len() > MOST_LINES {
            return None;
        }
        let (mut official, mut tuned) = (Vec::<Line>::new(), Vec::new());
        for (place, first) in
            (0..self.rows.len()).filter(|&row| self.rows_by.step(row, across) == 0).enumerate()
        {
            let rows = (0..axis.values.len())
                .map(|step| &self.rows[first + step * self.rows_by.stride(across)]);
            let name = if others.axes.is_empty() {
                format!("Tuned to {}", self.wanted())
            } else {
                capitalised(&others.in_words(place))
            };
            tuned.push(Line::new(
                place,
                name.clone(),
                rows.clone()
                    .map(|row| self.tuned.values[row.nearest.filter(|_| row.in_reach)?].as_f64()),
            ));
            let as_written = Line::new(
                place,
                format!("{name} as written"),
                rows.map(|row| row.as_written.as_ref()?.value.as_ref()?.as_f64()),
            );
            match official.iter_mut().find(|line| line.figures == as_written.figures) {
                Some(shared) => {
                    (shared.name, shared.colour) =
                        (format!("{name}, {}", shared.name), palette::MUTED)
                }
                None => official.extend(
                    as_written
                        .figures
                        .iter()
                        .any(Option::is_some)
                        .then_some(Line { is_dashed: true, ..as_written }),
                ),
            }
        }
        if let [only] = official.as_mut_slice() {
            (only.name, only.colour) = ("As written".into(), palette::MUTED);
        }
        let has_gap = |is_allowed: bool| {
            self.rows.iter().any(|row| !row.in_reach && row.is_allowed() == is_allowed)
        };
        let gap_means = match (has_gap(true), has_gap(false)) {
            (true, true) => "out of reach of the values tried, or not allowed by the rules",
            (true, false) => "out of reach of the values tried",
            (false, _) => "not allowed by the rules",
        };
        official.extend(tuned);
        Some(Lines {
            across: axis.across(),
            up: (self.tuned.heading(), None),
            lines: official,
            gap_means: gap_means.into(),
        })
    }
}

impl Report for Tuning {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        vec![&self.scenario]
    }

    fn sentence(&self) -> String {
        if self.rows_by.axes.is_empty() {
            self.one_value(&self.rows[0])
        } else {
            self.whole_table()
        }
    }

    fn is_met(&self) -> bool {
        Tuning::is_met(self)
    }

    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.sentence())];
        blocks.extend(if self.rows_by.axes.is_empty() {
            self.neighbours(&self.rows[0])
        } else {
            self.table()
        });
        blocks.push(Block::Note(method(
            self.rows.iter().flat_map(|row| row.tried.iter().flatten().copied()),
        )));
        let sheet = &self.scenario.ritual.sheet;
        blocks.extend(
            caveats(sheet, self.target.measure).chain(sheet.alternative.iter().map(other_reading)),
        );
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Tuning::frame(self).into()
    }

    fn json(&self) -> Json<'_> {
        // With `--for`, each of these is a list with an entry for each row.
        let of_rows = |cell: &dyn Fn(&Row) -> Value| {
            if self.rows_by.axes.is_empty() {
                cell(&self.rows[0])
            } else {
                self.rows.iter().map(cell).collect()
            }
        };
        let fields = json!({
            "answer": self.sentence(),
            "key": self.tuned.name(),
            "metric": self.target.measure.to_string(),
            "target": self.target.amount,
            "for": Vec::from_iter(self.rows_by.axes.iter().map(Axis::name)),
            "value": of_rows(&|row| row.nearest.map(|step| self.tuned.values[step].clone()).unwrap_or_default()),
            "achieved": of_rows(&|row| json::figure(row.nearest.and_then(|step| row.figure(step)?.value()))),
            "in_reach": of_rows(&|row| row.in_reach.into()),
        });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let title = format!("Tuning {}", self.scenario.name);
        question_page(
            title,
            self.brief(),
            vec![Block::Charts(vec![self.chart()])],
            self,
            invocation,
        )
    }
}
