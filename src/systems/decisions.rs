//! What a player settles before a ritual, for `best` to search.

use super::{RuleSet, Settings};
use crate::error::Error;
use crate::keys::{Shape, label, number_value};
use crate::language::{OwnKey, intern};
use serde_json::Value;

const MOST_BUILDS: usize = 100_000;

/// One thing that a player decides. The first option is to do nothing special.
#[derive(Clone, Debug)]
pub(crate) struct Decision(pub(crate) Vec<Pick>);

#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub(crate) label: String,
    pub(crate) settings: Vec<(&'static str, Value)>,
}

impl Decision {
    pub(super) fn whether(label: &str, key: &'static str) -> Self {
        Self::among(key, [false, true], |_| label.to_string())
    }

    pub(super) fn among<V: Clone + Into<Value>>(
        key: &'static str,
        values: impl IntoIterator<Item = V>,
        label: impl Fn(V) -> String,
    ) -> Self {
        let pick =
            |value: V| Pick { label: label(value.clone()), settings: vec![(key, value.into())] };
        Self(values.into_iter().map(pick).collect())
    }
}

impl RuleSet {
    /// `steps` are a campaign's, each of which decides on its own tables.
    pub(crate) fn decisions(
        &self,
        settings: &Settings,
        steps: &[Settings],
    ) -> Result<Vec<Decision>, Error> {
        let mut all = if steps.is_empty() { self.of_one_ritual(settings)? } else { Vec::new() };
        for (number, step) in (1..).zip(steps) {
            for Decision(mut picks) in self.of_one_ritual(step)? {
                let key = picks
                    .iter()
                    .flat_map(|pick| &pick.settings)
                    .next()
                    .map_or("", |setting| setting.0);
                if !(key.starts_with("caster.") || key.starts_with("rules.")) {
                    for Pick { label, settings } in &mut picks {
                        *label = format!("{label} in step {number}");
                        settings
                            .iter_mut()
                            .for_each(|(key, _)| *key = intern(&format!("step.{number}.{key}")));
                    }
                } else if all.iter().any(|Decision(known)| known[0].settings[0].0 == key) {
                    continue;
                }
                all.push(Decision(picks));
            }
        }
        if all.iter().fold(1usize, |builds, decision| builds.saturating_mul(decision.0.len()))
            > MOST_BUILDS / steps.len().max(1).pow(2)
        {
            let fix = "ask about one ritual or a shorter campaign, or narrow the keys that have player=True";
            return Err(Error::with_help(
                "the player's choices make too many builds: the limit is 100,000, divided by the square of the steps",
                fix,
            ));
        }
        Ok(all)
    }

    fn of_one_ritual(&self, settings: &Settings) -> Result<Vec<Decision>, Error> {
        let mut all = self.basis.map_or_else(Vec::new, |basis| (basis.decisions)(settings));
        all.extend(Error::gather(
            self.rulebook.keys.iter().filter(|own| own.is_the_players).map(decision),
        )?);
        Ok(all)
    }
}

/// The key's default stands for doing nothing special.
fn decision(OwnKey { table, key, .. }: &OwnKey) -> Result<Decision, Error> {
    let (path, words) = (intern(&format!("{table}.{}", key.name)), key.name.replace('_', " "));
    let tenths = |low: f64, high: f64| {
        Vec::from_iter((0..=10).map(|tenth| {
            number_value(crate::words::significant(
                low + (high - low) * f64::from(tenth) / 10.0,
                12,
            ))
        }))
    };
    let mut values = match &key.shape {
        Shape::Whole(range) if range.end() - range.start() < 1000 => {
            range.clone().map(|whole| (whole as i64).into()).collect()
        }
        Shape::Number { range, .. } if range.end() - range.start() < 1e15 => {
            tenths(*range.start(), *range.end())
        }
        Shape::Chance => tenths(0.0, 1.0),
        Shape::Switch | Shape::Choice(_) | Shape::OneOf(_) => key.shape.extremes(),
        _ => {
            let fix =
                "in the rule file, give it `choices`, or a `min` and a `max` under 1,000 apart";
            return Err(Error::with_help(
                format!("`{path}` is the player's, but has too many values to try"),
                fix,
            ));
        }
    };
    values.retain(|value| Some(value) != key.default());
    Ok(Decision::among(
        path,
        key.default().cloned().into_iter().chain(values),
        |value| match value {
            Value::Bool(true) => words.clone(),
            Value::Bool(false) => format!("no {words}"),
            _ => format!("{words} {}", label(&value)),
        },
    ))
}
