//! Reads the entries of `[population]`, each of which is a key that every trial draws.

use crate::error::DiagnosticKind::BadValue;
use crate::error::{Diagnostic, Fault, Location};
use crate::keys::{Shape, label, spelling};
use crate::scenario::values::{SpannedValue, join, text_of};
use crate::scenario::{Address, Axis};
use crate::systems::RuleSet;
use crate::systems::layout::POPULATION;
use crate::words::{list, quoted, significant};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

/// A description lists up to this many values of one key.
const MOST_LISTED: usize = 6;

#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub(crate) axis: Axis,
    /// Each value has a share of the trials, and they add up to 1.
    pub(crate) shares: Vec<f64>,
    /// These words name the key for a reader.
    pub(crate) words: String,
    place: Location,
}

/// Says whether a table at this path has weights in it, and not more of a key's path.
pub(in crate::scenario) fn holds_weights(rule_set: &RuleSet, keys: &str, table: &DeTable) -> bool {
    let has_only_numbers =
        || table.values().all(|it| matches!(it.get_ref(), DeValue::Integer(_) | DeValue::Float(_)));
    match Address::resolve(rule_set, keys.split('+').next().unwrap_or(keys))
        .as_ref()
        .map(Address::shape)
    {
        Ok(Shape::Table(_) | Shape::Named(..) | Shape::List(..)) => false,
        Ok(Shape::Set(_)) => has_only_numbers(),
        Ok(_) => true,
        Err(_) => keys.contains('.') && has_only_numbers(),
    }
}

/// Gives each value with its weight. TOML takes `0.5 = 1` for a table in a table.
fn weights(value: &str, typed: &SpannedValue) -> Vec<(String, String)> {
    match typed.get_ref() {
        DeValue::Table(table) => {
            table.iter().flat_map(|(name, it)| weights(&join(value, name.get_ref()), it)).collect()
        }
        weight => vec![(value.into(), text_of(weight))],
    }
}

impl Draw {
    pub(in crate::scenario) fn read(
        rule_set: &RuleSet,
        keys: &str,
        typed: &SpannedValue,
        place: Location,
    ) -> Result<Self, Fault> {
        let (axis, weights) = match typed.get_ref() {
            DeValue::Table(_) => Self::weighted(rule_set, keys, &weights("", typed))?,
            _ => {
                let axis = Axis::of_an_entry(rule_set, keys, typed, &place.source.text)?;
                let weights = vec![1.0; axis.values.len()];
                (axis, weights)
            }
        };
        if let Some(key) = axis.keys.iter().find(|key| !key.is_in_a_table()) {
            let fix = "draw a key of a table, such as caster.KEY or situation.KEY";
            return Err((format!("`{key}` cannot differ from trial to trial"), fix.into()));
        }
        // Dividing by the largest first keeps the sum finite.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let sum: f64 = weights.iter().map(|weight| weight / largest).sum();
        let shares = weights.iter().map(|weight| weight / largest / sum).collect();
        Ok(Self { words: axis.in_words(), axis, shares, place })
    }

    fn weighted(
        rule_set: &RuleSet,
        keys: &str,
        entries: &[(String, String)],
    ) -> Result<(Axis, Vec<f64>), Fault> {
        let axis = Axis::new(rule_set, keys, &Vec::from_iter(entries.iter().map(|it| &*it.0)))?;
        if axis.values.len() != entries.len() {
            let why = "a range's weight could be meant for each of its values, or for all together";
            return Err((why.into(), "give each value its own weight".into()));
        }
        let weight = |(value, typed): &(String, String)| {
            spelling::fraction(typed).filter(|it| (1e-12..=1e12).contains(it)).ok_or_else(|| {
                let why = format!("the weight of {} is {}", quoted(value), quoted(typed));
                (why, "give a number above 0, from 1e-12 to 1e12, or leave the value out".into())
            })
        };
        Ok((axis, entries.iter().map(weight).collect::<Result<_, Fault>>()?))
    }

    pub(crate) fn path(&self) -> String {
        join(POPULATION, &self.axis.name())
    }

    pub(in crate::scenario) fn problem(&self, fault: Fault) -> Diagnostic {
        Diagnostic::of_key(BadValue, &self.path(), fault).at(self.place.clone())
    }

    /// Gives the same draw without the keys that something later sets, unless none is left.
    pub(in crate::scenario) fn without(&self, is_set: impl Fn(&Address) -> bool) -> Option<Self> {
        let mut draw = self.clone();
        draw.axis.keys.retain(|key| !is_set(key));
        draw.words = draw.axis.in_words();
        (!draw.axis.keys.is_empty()).then_some(draw)
    }

    fn is_even(&self) -> bool {
        self.shares.iter().all(|share| *share == self.shares[0])
    }

    /// Writes all of its values and shares, for a baseline.
    pub(crate) fn written(&self) -> String {
        let each =
            self.axis.values.iter().zip(&self.shares).map(|(value, share)| match self.is_even() {
                true => label(value),
                false => format!("{} ({}%)", label(value), significant(100.0 * share, 6)),
            });
        Vec::from_iter(each).join(", ")
    }

    /// Words it, as in `rank 4 to 12` or `ability 2 (25%) or 3 (75%)`.
    pub(crate) fn in_words(&self) -> String {
        let (Self { axis, shares, words, .. }, rising) = (self, self.axis.rising_steps());
        let ends = [rising[0], rising[rising.len() - 1]].map(|step| axis.value_in_words(step));
        let is_a_run =
            axis.values.iter().map(Value::as_i64).collect::<Option<Vec<_>>>().is_some_and(|all| {
                rising
                    .array_windows()
                    .all(|&[step, next]| all[step].checked_add(1) == Some(all[next]))
            });
        let weighted = if self.is_even() { "" } else { ", by weight" };
        match rising.len() {
            3.. if is_a_run && self.is_even() => format!("{words} {} to {}", ends[0], ends[1]),
            ..=MOST_LISTED => {
                let each = rising.iter().map(|&step| match self.is_even() {
                    true => axis.value_in_words(step),
                    false => format!(
                        "{} ({}%)",
                        axis.value_in_words(step),
                        significant(100.0 * shares[step], 3)
                    ),
                });
                format!("{words} {}", list(each, "or"))
            }
            all => format!("{words} one of {all} from {} to {}{weighted}", ends[0], ends[1]),
        }
    }
}
