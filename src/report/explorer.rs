//! Sliders and menus over a sweep's grid. The script only looks figures up, so they read as they
//! do in every other format.

use super::figures::{self, MARGIN_NOTE, NO_SUCH_RULE};
use super::pages::headline::sentence;
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::scenario::Measure;
use crate::words::capitalised;
use maud::{Markup, html};
use serde_json::{Value, json};

pub(crate) struct Explorer {
    /// Where it is written by itself.
    pub(super) file: String,
    pub(super) title: String,
    controls: Vec<Control>,
    headings: Vec<String>,
    /// For each cell: its sentence, its success in percent, and a figure for each heading.
    cells: String,
    is_sampled: bool,
    exchange_rate: String,
}

struct Control {
    name: String,
    labels: Vec<String>,
    is_slider: bool,
    start: usize,
}

impl Explorer {
    pub(super) fn new(sweep: &Sweep, file: String) -> Self {
        let sheet = &sweep.scenario.ritual.sheet;
        let means = [Metric::FATIGUE, Metric::BACKLASH, sheet.price(), Metric::MINUTES]
            .into_iter()
            .filter_map(|metric| sheet.metric(metric));
        let mut measures: Vec<Measure> =
            [Measure::Success].into_iter().chain(means.map(Measure::mean)).collect();
        measures.retain(|measure| *measure != sweep.measure);
        measures.insert(0, sweep.measure);

        let cells = sweep.cells.iter().map(|cell| match cell {
            Err(rule) => json!([format!("Not allowed: {rule}."), 0]),
            Ok(found) => {
                let of = |measure| {
                    if measure == sweep.measure { Some(found.charted) } else { found.of(measure) }
                };
                let percent = (100.0
                    * of(Measure::Success).and_then(|success| success.value()).unwrap_or_default())
                .round();
                let shown = measures.iter().map(|&measure| {
                    of(measure).map_or(NO_SUCH_RULE.into(), |e| figures::figure(&e, measure.unit()))
                });
                let said = sentence(sheet, |measure| of(measure).unwrap_or_default());
                [json!(said), json!(percent as u8)]
                    .into_iter()
                    .chain(shown.map(Value::from))
                    .collect()
            }
        });
        let as_written = sweep.draft.cell().ok();
        let controls = sweep.grid.axes.iter().map(|axis| {
            let own = as_written.as_ref().and_then(|scenario| scenario.value(&axis.keys[0]));
            let start = axis
                .values
                .iter()
                .position(|value| Some(value) == own.as_ref())
                .unwrap_or(axis.values.len() / 2);
            Control {
                name: axis.heading(),
                labels: axis.labels(),
                is_slider: axis.numbers().is_some(),
                start,
            }
        });
        Self {
            file,
            title: sweep.scenario.name.clone(),
            controls: controls.collect(),
            headings: measures.iter().map(|measure| capitalised(&measure.in_words())).collect(),
            cells: cells.collect::<Value>().to_string(),
            is_sampled: sweep.cells.iter().flatten().any(|found| found.charted.margin() > 0.0),
            exchange_rate: sweep.exchange_rate(),
        }
    }

    pub(super) fn markup(&self) -> Markup {
        html! {
            section .explorer aria-label="Explorer" data-cells=(self.cells) {
                @for control in &self.controls {
                    @let labels = json!(control.labels).to_string();
                    label .control {
                        (control.name)
                        @if control.is_slider {
                            span aria-hidden="true" {}
                            input type="range" min="0" max=(control.labels.len() - 1) value=(control.start) data-labels=(labels);
                        } @else {
                            select data-labels=(labels) {
                                @for (step, label) in control.labels.iter().enumerate() {
                                    option value=(step) selected[step == control.start] { (label) }
                                }
                            }
                        }
                    }
                }
                div .meter aria-hidden="true" { div {} }
                p .lead aria-live="polite" { "The explorer needs JavaScript." }
                dl { @for heading in &self.headings { dt { (heading) } dd {} } }
                p .note { "Worked out by Augury. " (if self.is_sampled { MARGIN_NOTE } else { "The figures are exact." }) (self.exchange_rate) }
            }
        }
    }
}
