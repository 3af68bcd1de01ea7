//! Describes the answer of `tune`: the value nearest the target with its neighbours, or with `--for` a whole table.

use super::MOST_ROWS;
use super::notes::{self, rates_for};
use super::phrases::{as_title, none_succeeds, only_if};
use super::sweep_charts::along;
use crate::analysis::Estimate;
use crate::analysis::tune::{AsWritten, Tried, TunedRow, Tuning};
use crate::keys::label;
use crate::report::answer::{Findings, Report, lazy};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::plot::Plot;
use crate::report::charts::{Caption, Chart, palette};
use crate::report::data::DataTable;
use crate::report::document::Block;
use crate::report::figures::{self, NEVER, NOT_ALLOWED};
use crate::report::formats::json;
use crate::report::table::{Style, Table};
use crate::scenario::{Axis, Sign};
use crate::words::{capitalised, first_few};
use serde_json::{Value, json};
use std::ops::Range;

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

    /// Words the aim, as in `success nearest to 70%` or `success of at least 70%`.
    fn aim(&self) -> String {
        let how = if self.target.sign == Sign::Equal { "nearest to" } else { "of" };
        format!("{} {how} {}", self.target.measure.in_words(), self.wanted())
    }

    /// Gives the one row that there is without `--for`.
    fn only_row(&self) -> Option<&TunedRow> {
        self.rows.first().filter(|_| self.rows_by.axes.is_empty())
    }

    fn sentence(&self) -> String {
        self.only_row().map_or_else(|| self.whole_table(), |row| self.one_value(row))
    }

    fn one_value(&self, row: &TunedRow) -> String {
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
        let but =
            format!(", but in {out_of_reach} of {} rows that is out of reach", self.rows.len());
        let but = only_if(out_of_reach > 0, but);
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

    /// Gives a row for each of some values of the tuned key.
    fn values_tried<'a>(&'a self, row: &'a TunedRow, steps: Range<usize>) -> Table<'a, usize> {
        let (measure, target) = (&self.target.measure, Estimate::exactly(self.target.amount));
        Table::of(steps)
            .setting(&self.tuned.name(), |step| Some(&self.tuned.values[step]))
            .show_text(self.tuned.heading(), |step| self.value(step))
            .flag("allowed", |step| row.tried[step].is_ok())
            .measure(measure, Style::of(measure), |step| row.figure(step))
            .show_figure("From the target", move |step| {
                Some(figures::signed(row.figure(step)?.minus(&target)?.amount, measure.unit()))
            })
            .flag("nearest", |step| row.nearest == Some(step))
            .show_text("", |step| match &row.tried[step] {
                _ if row.nearest == Some(step) => "nearest",
                Ok(_) => "",
                Err(rule) => rule,
            })
    }

    /// Gives the first rows of `--for`, each with its nearest value.
    fn nearest_values(&self, most: usize) -> Table<'_, (usize, &TunedRow)> {
        let measure = &self.target.measure;
        let style = |heading| Style::new(heading, measure.unit()).or("");
        let has_rivals = |row: &TunedRow| !row.rivals(&self.target).is_empty();
        Table::of(self.rows.iter().enumerate().take(most))
            .each(self.rows_by.axes.iter().enumerate(), |table, (at, axis)| {
                let step = move |place| self.rows_by.step(place, at);
                table
                    .setting(&axis.name(), move |(place, _)| Some(&axis.values[step(place)]))
                    .show_text(axis.heading(), move |(place, _)| axis.value_in_words(step(place)))
            })
            .setting(&self.tuned.name(), |(_, row)| Some(&self.tuned.values[row.nearest?]))
            .show_figure(format!("Tuned {}", self.tuned.in_words()), move |(_, row)| {
                match row.nearest {
                    None => if row.is_allowed() { NEVER } else { NOT_ALLOWED }.into(),
                    // Where the target is out of reach and several values tie, none of them is an answer.
                    Some(_) if !row.in_reach && has_rivals(row) => "several".into(),
                    Some(step) => self.value(step),
                }
            })
            .flag("allowed", |(_, row)| row.is_allowed())
            .measure(measure, style("It gives"), |(_, row)| Some(row.chosen()?.figure))
            .flag("in_reach", |(_, row)| row.in_reach)
            .setting("as_written", |(_, row)| row.as_written.as_ref()?.value.as_ref())
            .show_figure("As written", |(_, row)| {
                Some(self.tuned.keys[0].value_in_words(row.as_written.as_ref()?.value.as_ref()?))
            })
            .measure(format!("as_written_{measure}"), style("That gives"), |(_, row)| {
                Some(row.as_written.as_ref()?.figure)
            })
            .show_text("", move |(_, row)| match row.forbidden_by() {
                Some(rule) => rule.as_str(),
                None if row.is_out_of_reach() => "out of reach",
                None if row.is_sampled() && has_rivals(row) => "within the noise",
                None => "",
            })
    }

    fn data(&self) -> DataTable {
        match self.only_row() {
            Some(row) => self.values_tried(row, 0..row.tried.len()).data(),
            None => self.nearest_values(usize::MAX).data(),
        }
    }

    fn neighbours(&self, row: &TunedRow) -> Vec<Block> {
        let (nearest, rivals) = (row.nearest.unwrap_or(0), row.rivals(&self.target));
        let steps = nearest.saturating_sub(2)..row.tried.len().min(nearest + 3);
        let mut blocks = vec![self.values_tried(row, steps).block()];
        if !rivals.is_empty() {
            let values = first_few(rivals.iter().map(|&step| self.value(step)), 8);
            let how =
                if row.is_sampled() { "As near, to within the noise" } else { "Just as near" };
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

    fn table_with_notes(&self) -> Vec<Block> {
        let mut blocks = vec![self.nearest_values(MOST_ROWS).block()];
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
        let is_a_hit = self.is_met() && self.target.sign == Sign::Equal;
        let title = match self.only_row().and_then(TunedRow::chosen).filter(|_| is_a_hit) {
            Some(Tried { step, figure }) => {
                let (value, figure) =
                    (capitalised(&self.tuned.step_in_words(step)), self.said(&figure));
                format!("{value} comes nearest to {}: it gives {figure}", self.wanted())
            }
            None => as_title(self.sentence()),
        };
        let mut caption =
            Caption::new("tune".into(), title, &self.scenario.name, &shows, self.data());
        caption.subtitle += &rates_for(self.target.measure.unit(), [&self.scenario]);
        let measure = &self.target.measure;
        if let Some(row) = self.only_row() {
            let ringed = row.chosen().and_then(|Tried { step, figure }| {
                let point = (self.tuned.values[step].as_f64()?, figure.value()?);
                Some((point, self.tuned.step_in_words(step)))
            });
            let extras = Plot { target: Some(self.target.amount), ringed, ..Plot::default() };
            let figures = Vec::from_iter((0..row.tried.len()).map(|step| row.figure(step)));
            return along(caption, &self.tuned, measure, &figures, extras);
        }
        let Some(lines) = self.lines() else {
            let bars = self.rows.iter().enumerate().map(|(number, row)| {
                let value = row.nearest.map(|step| format!(": {}", self.tuned.step_in_words(step)));
                Bar {
                    label: capitalised(&self.rows_by.in_words(number)) + &value.unwrap_or_default(),
                    figure: row.chosen().map(|tried| tried.figure).ok_or(NOT_ALLOWED),
                    colour: palette::of_measure(measure),
                }
            });
            return bars::chart(caption, &Vec::from_iter(bars), measure.unit());
        };
        if lines.lines.iter().any(|line| line.is_dashed) {
            caption.subtitle +=
                if lines.has_rows() { " A cross is as written." } else { " Dashed is as written." };
        }
        lines.chart(caption)
    }

    /// Draws the tuned value beside the official one, with a line for each value of the further keys.
    fn lines(&self) -> Option<LineChart> {
        self.tuned.numbers()?;
        let mut others = self.rows_by.clone();
        // A scale goes along the bottom, wherever it was given.
        let across =
            others.axes.iter().position(|axis| axis.across().numbers.is_some()).unwrap_or(0);
        let axis = others.axes.remove(across);
        if others.len() > MOST_LINES {
            return None;
        }
        let (mut official, mut tuned) = (Vec::<NamedLine>::new(), Vec::new());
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
            let value =
                |row: &TunedRow| self.tuned.values[row.nearest.filter(|_| row.in_reach)?].as_f64();
            tuned.push(NamedLine::new(place, name.clone(), rows.clone().map(value)));
            let values = rows.map(|row| row.as_written.as_ref()?.value.as_ref()?.as_f64());
            let as_written = NamedLine::new(place, format!("{name} as written"), values);
            match official.iter_mut().find(|line| line.figures == as_written.figures) {
                Some(shared) => {
                    (shared.name, shared.colour) =
                        (format!("{name}, {}", shared.name), palette::MUTED)
                }
                None if as_written.figures.iter().all(Option::is_none) => {}
                None => official.push(NamedLine { is_dashed: true, ..as_written }),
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
        let (across, up) = (axis.across(), (self.tuned.heading(), None));
        Some(LineChart { across, up, lines: official, gap_means: gap_means.into() })
    }

    fn fields(&self) -> Value {
        // With `--for`, each of these is a list with an entry for each row.
        let of_rows = |cell: &dyn Fn(&TunedRow) -> Value| {
            self.only_row().map_or_else(|| self.rows.iter().map(cell).collect(), cell)
        };
        json!({
            "key": self.tuned.name(),
            "metric": self.target.measure.to_string(),
            "target": self.target.amount,
            "for": Vec::from_iter(self.rows_by.axes.iter().map(Axis::name)),
            "value": of_rows(&|row| row.nearest.map(|step| self.tuned.values[step].clone()).unwrap_or_default()),
            "achieved": of_rows(&|row| json::figure(row.nearest.and_then(|step| row.figure(step)?.value()))),
            "in_reach": of_rows(&|row| row.in_reach.into()),
        })
    }
}

impl Findings for Tuning {
    fn report(&self) -> Report<'_> {
        let tried = || self.rows.iter().flat_map(|row| row.tried.iter().flatten().copied());
        Report {
            title: format!("Tuning {}", self.scenario.name),
            scenarios: vec![&self.scenario],
            is_unmet: !self.is_met(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| {
                self.only_row().map_or_else(|| self.table_with_notes(), |row| self.neighbours(row))
            }),
            notes: lazy(move || {
                notes::of_a_search(&self.scenario.ritual.sheet, &self.target.measure, tried())
            }),
            charts: lazy(|| vec![self.chart()]),
            rows: lazy(|| self.data().into()),
            fields: lazy(|| self.fields()),
            ..Report::default()
        }
    }
}
