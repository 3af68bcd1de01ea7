//! Builds a sweep's explorer, with all that its figures rest on, since it is embedded without its page.

use super::headline::sentence;
use super::notes::{credits, method};
use super::phrases::only_if;
use super::rulings;
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::error::Error;
use crate::keys::label;
use crate::report::Invocation;
use crate::report::document::{Block, Control, SweepExplorer};
use crate::report::figures::{self, NO_SUCH_RULE, heading};
use crate::scenario::Measure;
use crate::words::shortened;
use serde_json::{Value, json};

/// The frame has room for so much of the keys held fixed; the small print has them all.
const MOST_HELD: usize = 150;

impl Sweep {
    /// Gives the measures that the explorer lists. Its sentence already has the price and time of a success.
    fn explored(&self) -> Vec<Measure> {
        let sheet = &self.scenario.ritual.sheet;
        let means = [Metric::FATIGUE, Metric::BACKLASH, sheet.price(), Metric::MINUTES];
        let mut measures = vec![Measure::Success];
        measures
            .extend(means.into_iter().filter_map(|metric| sheet.metric(metric)).map(Measure::mean));
        measures.retain(|measure| *measure != self.measure);
        [vec![self.measure.clone()], measures].concat()
    }

    pub(super) fn explorer(
        &self,
        id: &str,
        file: String,
        invocation: &Invocation,
    ) -> Result<SweepExplorer, Error> {
        let (sheet, measures) = (&self.scenario.ritual.sheet, self.explored());
        let cells = self.cells.iter().map(|cell| match cell {
            Err(rule) => json!([format!("Not allowed: {rule}."), 0]),
            Ok(found) => {
                let of = |measure: &Measure| {
                    if *measure == self.measure { Some(found.charted) } else { found.of(measure) }
                };
                let percent = 100.0
                    * of(&Measure::Success).and_then(|success| success.value()).unwrap_or_default();
                let shown = measures.iter().map(|measure| {
                    of(measure).map_or(NO_SUCH_RULE.into(), |figure| {
                        figures::figure(&figure, measure.unit())
                    })
                });
                let said = sentence(sheet, |measure| of(measure).unwrap_or_default());
                [json!(said), json!(percent.round() as u8)]
                    .into_iter()
                    .chain(shown.map(Value::from))
                    .collect()
            }
        });
        let as_written = self.draft.cell().ok();
        let controls = Vec::from_iter(self.grid.axes.iter().map(|axis| {
            let own = as_written.as_ref().and_then(|scenario| scenario.value(&axis.keys[0]));
            Control {
                name: axis.heading(),
                key: axis.name(),
                values: axis.values.iter().map(label).collect(),
                labels: axis.labels(),
                is_slider: axis.numbers().is_some(),
                start: axis
                    .values
                    .iter()
                    .position(|value| Some(value) == own.as_ref())
                    .unwrap_or(axis.values.len() / 2),
            }
        }));
        let first = controls
            .iter()
            .enumerate()
            .map(|(axis, control)| control.start * self.grid.stride(axis))
            .sum();

        let held = rulings::keys_held(&self.scenario, |key| self.grid.overlaps(key));
        let note = sheet.success_note.as_ref().filter(|_| self.cells_share_the_notes());
        let note = note.map_or(String::new(), |note| format!(" {note}"));
        let held_briefly =
            only_if(!held.is_empty(), format!("Held fixed: {}.", shortened(&held, MOST_HELD)));
        Ok(SweepExplorer {
            file,
            title: self.scenario.name.clone(),
            id: id.into(),
            number: None,
            controls,
            headings: measures.iter().map(heading).collect(),
            cells: cells.fold(String::from("["), |all, cell| {
                let comma = if all.len() > 1 { "," } else { "" };
                all + comma + &cell.to_string()
            }) + "]",
            assumes: format!("{held_briefly}{note}{}", self.exchange_rate()),
            small_print: self.small_print(first, &held, invocation)?,
        })
    }

    /// The rulings are tried at the cell that the explorer opens on.
    fn small_print(
        &self,
        cell: usize,
        held: &str,
        invocation: &Invocation,
    ) -> Result<Vec<Block>, Error> {
        let cell = if self.cells[cell].is_ok() {
            cell
        } else {
            self.cells.iter().position(Result::is_ok).unwrap_or(cell)
        };
        let scenario = self
            .draft
            .with(&self.grid.settings(cell))
            .cell()
            .unwrap_or_else(|_| self.scenario.clone());
        let is_solved = self.charted(cell).is_some_and(|figure| figure.was_solved);
        let mut inner = vec![Block::Text(method(self.figures().map(|(_, figure)| figure)))];
        inner.extend(
            (held.chars().count() > MOST_HELD).then(|| Block::Text(format!("Held fixed: {held}."))),
        );
        let notes = scenario.ritual.sheet.notes.iter().filter(|_| self.cells_share_the_notes());
        inner.extend(notes.cloned().map(Block::Text));
        inner.extend(match invocation.analyst.readings(&scenario, is_solved)? {
            Some(readings) => {
                let title =
                    format!("Our rulings that move the figures, at {}:", self.grid.in_words(cell));
                rulings::house_rules(&scenario)
                    .into_iter()
                    .chain(rulings::moving(&scenario, &title, &readings))
                    .collect()
            }
            None => rulings::in_force(&scenario, None),
        });
        Ok(vec![
            credits(&[&scenario]),
            Block::Fold("Method, house rules and rulings".into(), inner),
        ])
    }
}
