//! Describes a scenario's keys as a form would ask for them.

use super::values::join;
use super::{Address, Draft, Draw, Measure, Scenario, field_rows};
use crate::error::{DiagnosticKind::BadValue, Error};
use crate::keys::DIE_SIDES;
use crate::keys::{Key, Presence, Shape, label, written};
use crate::systems::layout::{PARTY, STEP};
use crate::words::{capitalised, plain, significant};
use serde::Serialize;
use serde_json::Value;

/// A field is one key of one scenario. Values are written as after `--set`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// This is the key's whole path, such as `caster.rank`.
    pub key: String,
    /// The key stands under this table, such as `caster`, or `step.2`.
    pub group: String,
    /// This is the key's name for a reader.
    pub label: String,
    /// This says what the key means, and what it takes.
    pub help: String,
    /// A form asks for the key with this control.
    pub input: Input,
    /// The file, or one that it extends, sets the key to this.
    pub value: Option<String>,
    /// The key has this value if nothing sets it.
    pub otherwise: Option<String>,
    /// This is true of the few keys to show first.
    pub matters: bool,
    /// This is false of a key that is set, though it belongs to another kind of ritual.
    pub applies: bool,
    /// A key that takes [`Input::Rows`] has these rows now, with a cell for each column.
    pub rows: Vec<Vec<String>>,
    #[serde(skip)]
    address: Address,
}

/// An input is the kind of control with which a form asks for a key.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Input {
    Number {
        min: f64,
        max: f64,
        step: f64,
    },
    Switch,
    /// The key takes one of some options.
    Choice {
        options: Vec<String>,
    },
    /// The key takes any of some options, joined by `+`.
    Set {
        options: Vec<String>,
    },
    /// The key takes free text.
    Text,
    /// The key takes a list or a table, of up to so many rows.
    Rows {
        columns: Vec<RowColumn>,
        most: usize,
    },
}

/// This is one column of a key that takes [`Input::Rows`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RowColumn {
    /// This is the column's name for a reader.
    pub label: String,
    /// A cell takes one of these, or any text that a form offers beside them.
    pub offers: Vec<String>,
    /// This shows what a cell may hold.
    pub example: String,
}

impl Input {
    fn of(key: &Key) -> Self {
        match &key.shape {
            Shape::Whole(range) | Shape::Count(range) => {
                Self::Number { min: *range.start() as f64, max: *range.end() as f64, step: 1.0 }
            }
            Shape::Number { range, step } => {
                Self::Number { min: *range.start(), max: *range.end(), step: *step }
            }
            Shape::Chance => Self::Number { min: 0.0, max: 1.0, step: 0.05 },
            Shape::Switch => Self::Switch,
            Shape::Die => {
                Self::Choice { options: DIE_SIDES.map(|sides| format!("d{sides}")).into() }
            }
            Shape::OneOf(numbers) => {
                Self::Choice { options: numbers.iter().map(i64::to_string).collect() }
            }
            Shape::Choice(options) => Self::Choice { options: options.to_vec() },
            Shape::Set(options) => Self::Set { options: options.to_vec() },
            Shape::List(_, length) => {
                Self::Rows { columns: field_rows::columns(key), most: *length.end() }
            }
            Shape::Named(_, most) => Self::Rows { columns: field_rows::columns(key), most: *most },
            Shape::Text(_) | Shape::Table(_) => Self::Text,
        }
    }
}

impl Field {
    /// Gives a typed value as a scenario file has it, or `None` for `default`, which takes the key
    /// out.
    ///
    /// # Errors
    /// If the key cannot take it.
    pub fn in_toml(&self, typed: &str) -> Result<Option<String>, Error> {
        let value = self
            .address
            .read(typed)
            .map_err(|fault| Error::from(crate::Diagnostic::of_key(BadValue, &self.key, fault)))?;
        Ok((!value.is_null()).then(|| written(&value)))
    }

    /// Gives some typed rows as a scenario file has them, or `None` if all are empty.
    ///
    /// # Errors
    /// If the key cannot take them.
    pub fn rows_in_toml(&self, rows: &[Vec<String>]) -> Result<Option<String>, Error> {
        let value = field_rows::value(self.address.shape(), rows)
            .map_err(|fault| Error::from(crate::Diagnostic::of_key(BadValue, &self.key, fault)))?;
        value.map_or(Ok(None), |value| self.in_toml(&written(&value)))
    }
}

struct FieldList<'a> {
    draft: &'a Draft,
    scenario: Option<Scenario>,
    fields: Vec<Field>,
}

impl FieldList<'_> {
    fn is_foreign(&self, table: &str, key: &Key, siblings: &[Key]) -> bool {
        key.only_for.iter().chain(&key.shown_for).any(|(selector, owners)| {
            let chosen = self.draft.given().pointer(&pointer(&join(table, selector)));
            let chosen =
                chosen.or_else(|| siblings.iter().find(|key| key.name == *selector)?.default());
            chosen.is_some_and(|chosen| !owners.contains(&label(chosen)))
        })
    }

    fn add(&mut self, group: &str, table: &str, keys: &[Key], outer: Option<&Key>) {
        for key in keys {
            let path = join(table, &key.name);
            let Ok(address) = Address::resolve(&self.draft.rule_set, &path) else { continue };
            let given = address.value_in(self.draft.given());
            let has_nobody_to_name =
                path.ends_with(".caster") && self.draft.file.contents.party.0.is_empty();
            let is_drawn = self.scenario.as_ref().is_some_and(|it| it.is_drawn(&address));
            if is_drawn
                || given.is_none() && (has_nobody_to_name || self.is_foreign(table, key, keys))
            {
                continue;
            } else if let Shape::Table(inner) = &key.shape {
                let is_a_steps_own = group.starts_with(STEP) && table == group;
                self.add(group, &path, inner, Some(key).filter(|_| !is_a_steps_own));
                continue;
            }
            let typed = |value: &Value| match key.shape {
                Shape::Die => format!("d{value}"),
                Shape::List(..) => written(value),
                _ => label(value),
            };
            let usual = key.default().or_else(|| outer?.default()?.get(&key.name)).cloned();
            let otherwise = self
                .scenario
                .as_ref()
                .filter(|_| given.is_none())
                .and_then(|scenario| scenario.value(&address))
                .or(usual);
            let words = outer
                .iter()
                .map(|outer| &outer.name)
                .chain([&key.name])
                .flat_map(|name| name.split('_'));
            let is_basic = outer.is_none()
                && (key.starter
                    || key.presence == Presence::Required
                    || key.only_for.is_some()
                    || key.example.is_some()
                        && matches!(key.shape, Shape::List(..) | Shape::Named(..))
                    || group.starts_with(STEP)
                        && table == group
                        && ["name", "caster"].contains(&key.name.as_str())
                    || path.ends_with("plan.tries"));
            let party = &self.draft.file.contents.party.0;
            let names_a_member = group.starts_with(STEP) && path == join(group, "caster");
            self.fields.push(Field {
                label: capitalised(
                    &Vec::from_iter(words.map(|word| if word == "dc" { "DC" } else { word }))
                        .join(" "),
                ),
                help: format!(
                    "{} Takes {}.",
                    if key.meaning.is_empty() { outer.unwrap_or(key) } else { key }.meaning,
                    key.shape.described()
                ),
                input: if names_a_member {
                    Input::Choice { options: party.to_vec() }
                } else {
                    Input::of(key)
                },
                applies: !self.is_foreign(table, key, keys),
                rows: given
                    .iter()
                    .chain(key.default())
                    .chain(outer.and_then(|it| it.default()?.get(&key.name)))
                    .next()
                    .map(|it| field_rows::rows(&key.shape, it))
                    .unwrap_or_default(),
                value: given.as_ref().map(typed),
                otherwise: otherwise.as_ref().map(typed),
                matters: given.is_some()
                    || is_basic && !group.starts_with(PARTY)
                    || key.is_no_lever && key.speaks_for_itself,
                key: path,
                group: group.into(),
                address,
            });
        }
    }
}

/// Steps are counted from 1 in a key, and from 0 in JSON.
fn pointer(path: &str) -> String {
    path.split('.')
        .map(|part| {
            part.parse::<usize>().map_or(format!("/{part}"), |number| format!("/{}", number - 1))
        })
        .collect()
}

impl Draft {
    /// Gives its keys in the order of a file, without those that belong to another kind of ritual.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = FieldList { draft: self, scenario: self.cell().ok(), fields: Vec::new() };
        let steps = self.given()[STEP].as_array().map_or(0, Vec::len);
        for section in self.rule_set.sections() {
            if section.name != "ritual" || steps == 0 {
                fields.add(&section.name, &section.name, section.children(), None);
                for member in self.file.contents.party.0.iter().filter(|_| section.name == "caster")
                {
                    let table = join(PARTY, member);
                    fields.add(&table, &table, section.children(), None);
                }
                continue;
            }
            for step in (1..=steps).map(|number| format!("{STEP}.{number}")) {
                let address = Address::resolve(&self.rule_set, &step);
                let keys = address.as_ref().map(Address::shape);
                fields.add(
                    &step,
                    &step,
                    if let Ok(Shape::Table(keys)) = keys { keys } else { &[] },
                    None,
                );
            }
        }
        fields.fields
    }

    /// Gives each key that its population draws, with its values and their weights, as a form shows them.
    pub fn population_rows(&self) -> Vec<[String; 3]> {
        let row = |Draw { axis, shares, .. }: &Draw| {
            let wholes: Option<Vec<i64>> = axis.values.iter().map(Value::as_i64).collect();
            let least = shares.iter().copied().fold(1.0, f64::min);
            let is_even = shares.iter().all(|share| *share == least);
            let values = match wholes.as_deref() {
                Some(all @ [first, _, .., last])
                    if is_even && all.windows(2).all(|it| it[0].checked_add(1) == Some(it[1])) =>
                {
                    format!("{first}..{last}")
                }
                _ => Vec::from_iter(axis.values.iter().map(label)).join(", "),
            };
            let weights = shares
                .iter()
                .filter(|_| !is_even)
                .map(|share| plain(significant(share / least, 12)));
            [axis.name(), values, Vec::from_iter(weights).join(", ")]
        };
        self.draws().iter().map(row).collect()
    }

    /// Says whether it has a sweep of its own, which [`Study::sweep`](crate::Study::sweep) plays if it is given no keys.
    pub fn has_a_saved_sweep(&self) -> bool {
        self.sweep().is_some()
    }
}

impl Scenario {
    /// Gives the figures that can be asked of it: each name on the command line, and its words.
    pub fn figures(&self) -> Vec<(String, String)> {
        let sheet = &self.ritual.sheet;
        let measures = Measure::summarised(sheet)
            .into_iter()
            .filter(|measure| measure.metric().is_none_or(|metric| sheet.metric(metric).is_some()));
        let measures = measures.chain(sheet.outcomes.iter().map(Measure::outcome));
        measures.map(|measure| (measure.to_string(), capitalised(&measure.in_words()))).collect()
    }
}
