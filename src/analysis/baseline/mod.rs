//! The baseline holds the figures that were last accepted, which `check` compares against.

mod reading;
mod writing;

pub(super) use reading::spreadsheet_rounding;
pub(crate) use reading::{Damage, Unusable};

use super::{Distribution, Results};
use crate::engine::Metric;
use crate::keys::written;
use crate::scenario::{Draft, Measure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use unicode_normalization::UnicodeNormalization;

/// Format 2 is the same, without casters and figures until success; and format 1 has no files either.
const FORMAT: u32 = 3;
const FIRST_LINE: &str = "# augury baseline format";
/// Without this line, a file that was cut short would pass for one with fewer scenarios.
const LAST_LINE: &str = "# end";
const NEVER: &str = "never";
/// This is the name of the row of kind `file` that holds a list's caster.
const CASTER: &str = "caster";

/// A baseline has a record under each scenario's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Baseline(pub(super) BTreeMap<String, Record>);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    /// The path starts from the baseline's folder. It tells a deleted scenario from one that was not asked about.
    pub(super) file: Option<String>,
    /// A list's row has its caster's file here, also by its path from the baseline's folder.
    pub(super) caster: Option<String>,
    /// The keys that the file set are kept, to say which of them changed.
    pub(super) keys: BTreeMap<String, String>,
    /// Each cell of the saved sweep is under its settings, and the scenario itself under the empty string.
    pub(super) cells: BTreeMap<String, RecordedFigures>,
}

/// The figures are under their names on the command line. A cell that the rules forbid has none.
pub(super) type RecordedFigures = BTreeMap<String, Recorded>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recorded {
    /// The value is infinite for a total until a success that may never come.
    pub(super) value: f64,
    pub(super) quantity: Quantity,
    /// An exact figure has no trials.
    pub(super) trials: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quantity {
    Chance,
    Total(Scatter),
    /// Such a total has no greatest value, and only a sample gives its scatter.
    UntilSuccess(Option<Scatter>),
    /// A designer's own figure has the margin of its 95% interval, which is 0 if it is exact.
    Formula {
        margin: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scatter {
    pub(super) sd: f64,
    pub(super) range: f64,
}

impl Scatter {
    fn of(values: &Distribution) -> Self {
        Self { sd: values.variance().sqrt(), range: values.max() - values.min() }
    }
}

/// macOS may hand out `é` as two characters, where Linux has one.
pub(super) fn composed(name: &str) -> String {
    name.nfc().collect()
}

pub(super) fn figures_of(results: &Results) -> RecordedFigures {
    let outcomes = results.listed_outcomes().into_iter().map(Measure::outcome);
    let totals = results.sheet.reported_metrics().into_iter().map(Measure::mean);
    let recorded = |measure: &Measure| {
        let values = results.best().distribution_for(measure);
        let quantity =
            measure.metric().map_or(Quantity::Chance, |_| Quantity::Total(Scatter::of(&values)));
        (
            measure.to_string(),
            Recorded { value: values.mean(), quantity, trials: results.trials_if_unsolved() },
        )
    };
    let of_the_plan = [Measure::Success].into_iter().chain(totals).chain(outcomes);
    let of_the_plan = of_the_plan.map(|measure| recorded(&measure));
    of_the_plan.chain(figures_until_success(results)).chain(own_figures(results)).collect()
}

fn own_figures(results: &Results) -> impl Iterator<Item = (String, Recorded)> {
    Measure::own(&results.sheet).filter_map(|measure| {
        let figure = Some(results.measure(&measure)).filter(|it| !it.is_unknown)?;
        let recorded = Recorded {
            value: figure.value().unwrap_or(f64::INFINITY),
            quantity: Quantity::Formula { margin: figure.margin() },
            trials: figure.trials_if_unsolved(),
        };
        Some((measure.to_string(), recorded))
    })
}

/// A figure is left out if the ritual has no such rule, or if it could not be found.
fn figures_until_success(results: &Results) -> impl Iterator<Item = (String, Recorded)> {
    let metrics = results.sheet.metrics.iter().filter(|&metric| metric != Metric::SUCCESSES);
    let recorded = |measure: &Measure| {
        let figure =
            Some(results.measure(measure)).filter(|it| !it.is_unknown && !it.has_no_such_rule)?;
        let trials = figure.trials_if_unsolved();
        let quantity = measure.metric().map_or(Quantity::Chance, |metric| {
            Quantity::UntilSuccess(
                trials.and_then(|_| results.sample_until_success(metric)).as_ref().map(Scatter::of),
            )
        });
        Some((
            measure.to_string(),
            Recorded { value: figure.value().unwrap_or(f64::INFINITY), quantity, trials },
        ))
    };
    metrics
        .map(Measure::until_success)
        .chain([Measure::NeverSucceeds])
        .filter_map(move |measure| recorded(&measure))
}

/// The checksum of the user's own rule files is recorded as a key of this name.
pub(super) const RULE_FILE: &str = "rule file";

pub(super) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| written(value), String::from)
}

pub(super) fn keys_of(draft: &Draft) -> BTreeMap<String, String> {
    let keys = draft.given_keys().into_iter().map(|(path, value)| (path, text_of(&value)));
    let edition =
        draft.rule_set.checksum().map(|sum| (RULE_FILE.into(), format!("checksum {sum:08x}")));
    let figures =
        draft.figures.iter().map(|it| (format!("figures.{}", it.name), it.formula.text.clone()));
    keys.chain([("system".into(), draft.rule_set.name.as_str().into())])
        .chain(edition)
        .chain(figures)
        .chain(draft.draws().iter().map(|draw| (draw.path(), draw.written())))
        .collect()
}

impl Baseline {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_exact(&self) -> bool {
        !self.is_empty() && self.sampled_figures() == 0
    }

    pub(super) fn sampled_figures(&self) -> usize {
        let figures = self
            .0
            .values()
            .flat_map(|record| record.cells.values())
            .flat_map(RecordedFigures::values);
        figures.filter(|figure| figure.trials.is_some()).count()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum RowKind {
    File,
    Key,
    Chance,
    Total,
    UntilSuccess,
    Formula,
    NotAllowed,
}

#[derive(Serialize, Deserialize)]
struct BaselineRow {
    scenario: String,
    cell: String,
    kind: RowKind,
    name: String,
    value: String,
    sd: String,
    range: String,
    trials: Option<u64>,
}
