//! Reads a condition of `--where`, which picks out trials.

use super::binding::{Binder, BoundFormula};
use super::{Condition, Scenario};
use crate::engine::{Ledger, MetricId, Outcome};
use crate::error::{DiagnosticKind::BadValue, Error};
use crate::language::Formula;

#[derive(Clone, Debug)]
pub(crate) enum TrialFilter {
    /// This is a name, a sign and a value, which may have a unit: `minutes<=1h`.
    Plain(Condition),
    Formula(BoundFormula),
}

impl TrialFilter {
    pub(crate) fn parse(typed: &str, scenario: &Scenario) -> Result<Self, Error> {
        let plain = Condition::parse(typed, &scenario.ritual.sheet).map(Self::Plain);
        let formula = match Formula::new(typed) {
            // A lone comparison with a number has been read, or refused for a reason that holds.
            Ok(formula) if plain.is_err() && !is_one_comparison_with_a_number(typed) => formula,
            Err(fault) if plain.is_err() && typed.split_whitespace().count() > 3 => {
                return Err(Error::in_typed(BadValue, typed, fault));
            }
            _ => return plain,
        };
        let bound = Binder::of(scenario).for_a_trial().bind(&formula.into());
        bound.map(Self::Formula).map_err(|fault| Error::in_typed(BadValue, typed, fault))
    }

    pub(crate) fn totals(&self) -> Vec<MetricId> {
        match self {
            Self::Plain(condition) => Vec::from_iter(condition.measure.metric().map(|it| it.id())),
            Self::Formula(formula) => formula.totals().collect(),
        }
    }

    /// A trial for which a formula has no value does not meet it.
    pub(crate) fn holds(&self, outcome: &Outcome, totals: &Ledger) -> bool {
        match self {
            Self::Plain(Condition { measure, sign, amount }) => match measure.metric() {
                Some(metric) => sign.orders(totals[metric].cmp(&metric.id().ticks(*amount))),
                None => sign.holds(f64::from(measure.counts(outcome)), *amount),
            },
            Self::Formula(formula) => {
                formula.evaluate(Some((outcome, totals))).is_some_and(|it| it != 0.0)
            }
        }
    }
}

fn is_one_comparison_with_a_number(typed: &str) -> bool {
    let sides = Vec::from_iter(
        typed.split(['<', '>', '=', '!']).map(str::trim).filter(|it| !it.is_empty()),
    );
    let is_made_of = |text: &str, is_allowed: fn(char) -> bool| text.chars().all(is_allowed);
    matches!(sides[..], [name, value]
        if is_made_of(name, |it| it.is_alphanumeric() || "._".contains(it))
            && is_made_of(value, |it| it.is_ascii_digit() || ".,".contains(it)))
}
