//! Gives each name in a formula its meaning in one scenario: a figure, a key, a fact, or a total of
//! one trial.

use super::{Address, Measure, Scenario, Statistic};
use crate::engine::{Ledger, Metric, MetricId, Outcome, OwnedUnit};
use crate::error::Fault;
use crate::keys::{Key, number_value, spelling};
use crate::language::{Formula, NoNumber, Operand};
use crate::words::quoted;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct BoundFormula {
    pub(crate) formula: Arc<Formula>,
    /// There is a meaning for each of the formula's operands.
    pub(crate) meanings: Vec<Meaning>,
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Constant(Value),
    Figure(Measure),
    Share(BoundFormula),
    Mean(BoundFormula),
    /// This and the next two describe one trial.
    Total(Metric),
    OutcomeName,
    /// This is true if the trial counts toward a chance, such as `success`.
    EndsSo(Measure),
}

impl BoundFormula {
    /// Gives the unit of a formula that is one figure or one share, and nothing more.
    pub(super) fn unit(&self) -> Option<OwnedUnit> {
        match self.meanings.first().filter(|_| self.formula.is_bare)? {
            Meaning::Figure(measure) => Some(measure.unit().into()),
            Meaning::Total(metric) => Some(metric.unit().into()),
            Meaning::Share(_) | Meaning::EndsSo(_) => Some(OwnedUnit::Chance),
            Meaning::Mean(inner) => inner.unit(),
            Meaning::Constant(_) | Meaning::OutcomeName => None,
        }
    }

    /// Gives the names of the designer's own figures that it uses.
    pub(super) fn own_figures(&self) -> Vec<&str> {
        let each = self.meanings.iter().flat_map(|meaning| match meaning {
            Meaning::Figure(Measure::Own(own)) => vec![own.name.as_str()],
            Meaning::Share(inner) | Meaning::Mean(inner) => inner.own_figures(),
            _ => Vec::new(),
        });
        each.collect()
    }

    /// Gives the totals of a trial that it reads.
    pub(crate) fn totals(&self) -> impl Iterator<Item = MetricId> {
        self.meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Total(metric) => Some(metric.id()),
            _ => None,
        })
    }

    /// Gives the same formula with a number in place of each figure, share and mean. `number` gets
    /// the operand's place.
    pub(crate) fn with_numbers(&self, number: impl Fn(usize) -> Option<f64>) -> Self {
        let meanings = self.meanings.iter().enumerate().map(|(at, meaning)| match meaning {
            Meaning::Figure(_) | Meaning::Share(_) | Meaning::Mean(_) => {
                Meaning::Constant(number(at).map(number_value).unwrap_or_default())
            }
            other => other.clone(),
        });
        Self { formula: self.formula.clone(), meanings: meanings.collect() }
    }

    fn values(&self, trial: Option<(&Outcome, &Ledger)>) -> Vec<Value> {
        let value = |meaning: &Meaning| match (meaning, trial) {
            (Meaning::Constant(value), _) => value.clone(),
            (Meaning::Total(metric), Some((_, totals))) => {
                number_value(metric.amount(totals[metric]))
            }
            (Meaning::OutcomeName, Some((outcome, _))) => outcome.name().into(),
            (Meaning::EndsSo(chance), Some((outcome, _))) => chance.counts(outcome).into(),
            _ => Value::Null,
        };
        self.meanings.iter().map(value).collect()
    }

    /// Works it out, for a trial if it describes one. Its figures must have been given
    /// [numbers](Self::with_numbers).
    pub(crate) fn evaluate(&self, trial: Option<(&Outcome, &Ledger)>) -> Option<f64> {
        self.formula.evaluate(&self.values(trial)).ok()
    }

    /// Tries it on stand-in figures, to find a mistake before any trial is played.
    fn check(&self, outcome: &Outcome) -> Result<(), Fault> {
        let values = self.with_numbers(|_| Some(1.0)).values(Some((outcome, &Ledger::default())));
        match self.formula.evaluate(&values) {
            // A key that is not set leaves the figure empty.
            Err(NoNumber::Wrong(fault)) if !values.contains(&Value::Null) => Err(fault),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Binder<'a> {
    scenario: &'a Scenario,
    /// Inside `share` and `mean`, a metric is one trial's total.
    is_of_a_trial: bool,
}

impl<'a> Binder<'a> {
    pub(super) fn of(scenario: &'a Scenario) -> Self {
        Self { scenario, is_of_a_trial: false }
    }

    pub(super) fn for_a_trial(self) -> Self {
        Self { is_of_a_trial: true, ..self }
    }

    pub(super) fn bind(self, formula: &Arc<Formula>) -> Result<BoundFormula, Fault> {
        let meaning = |operand: &Operand| match operand {
            Operand::Name(path) => self.meaning(path),
            Operand::OutcomeName(name) => Ok(Meaning::Constant(self.outcome_name(name)?.into())),
            Operand::Share(inner) => self.for_a_trial().bind(inner).map(Meaning::Share),
            Operand::Mean(inner) => self.for_a_trial().bind(inner).map(Meaning::Mean),
        };
        let meanings = formula.operands.iter().map(meaning).collect::<Result<_, _>>()?;
        let bound = BoundFormula { formula: formula.clone(), meanings };
        bound.check(&self.scenario.ritual.sheet.outcomes[0]).map(|()| bound)
    }

    /// Spells the name of an outcome that some ritual of the system can have.
    fn outcome_name(self, typed: &str) -> Result<&'a str, Fault> {
        let listed = self.scenario.ritual.sheet.outcomes.iter().map(Outcome::name);
        let mut all = listed.clone().chain(self.scenario.rule_set().rulebook.outcomes());
        let found = spelling::position(typed, all.clone()).and_then(|at| all.nth(at));
        found.ok_or_else(|| {
            (format!("{} is not an outcome", quoted(typed)), spelling::suggestion(typed, listed))
        })
    }

    fn meaning(self, path: &str) -> Result<Meaning, Fault> {
        let (rule_set, sheet) = (self.scenario.rule_set(), &self.scenario.ritual.sheet);
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let fact = sheet.fact_values.iter().find(|(name, _)| first == "fact" && name == rest);
        let population = self.scenario.population.as_ref();
        let tables = rule_set.keys.iter().map(|Key { name, .. }| name);
        match (Measure::resolve(path, sheet), fact) {
            _ if path == "outcome" && self.is_of_a_trial => Ok(Meaning::OutcomeName),
            _ if path == "outcome" => Err((
                "`outcome` is that of one trial".into(),
                "put it inside share(), as in share(outcome == \"failed\")".into(),
            )),
            _ if first == "fact"
                && self.is_of_a_trial
                && population
                    .is_some_and(|it| it.varying_facts.iter().any(|name| name == rest)) =>
            {
                Err((
                    format!("`{path}` differs from member to member"),
                    "use it outside share() and mean(), where it is their mean".into(),
                ))
            }
            (Ok(Measure::Fact(fact)), _) => {
                let number = sheet.fact_number(&fact.name["fact.".len()..]);
                Ok(Meaning::Constant(number.map(number_value).unwrap_or_default()))
            }
            (Err(_), Some((_, value))) => Ok(Meaning::Constant(value.clone())),
            (Ok(Measure::Total(metric, Statistic::Mean)), _)
                if self.is_of_a_trial && rest.is_empty() =>
            {
                Ok(Meaning::Total(metric))
            }
            (Ok(chance @ (Measure::Success | Measure::Outcome(_))), _) if self.is_of_a_trial => {
                Ok(Meaning::EndsSo(chance))
            }
            (Ok(measure), _) => Ok(Meaning::Figure(measure)),
            _ if !rest.is_empty() && tables.into_iter().any(|table| table == first) => {
                let address = Address::resolve(rule_set, path)
                    .map_err(|(why, fix)| (format!("`{path}`: {why}"), fix))?;
                if population.is_some_and(|it| it.draws(&address)) {
                    let why = format!("`{path}` is drawn for each trial, so it has no one value");
                    return Err((
                        why,
                        "have a rule file add it to a metric of its own, and use that".into(),
                    ));
                }
                Ok(Meaning::Constant(self.scenario.value(&address).unwrap_or_default()))
            }
            // Other rituals of the system have this total or outcome, and this one has none of it.
            _ if rule_set.rulebook.metrics().any(|name| name == path)
                || first == "outcome" && self.outcome_name(rest).is_ok() =>
            {
                Ok(Meaning::Constant(0.into()))
            }
            (Err(fault), _) => Err(fault),
        }
    }
}
