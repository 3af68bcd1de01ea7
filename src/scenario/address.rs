//! Resolves a key's dotted path against a system's keys, and reads and words the values that it takes.

use super::values::{self, ValueReader};
use crate::error::DiagnosticKind::UnknownKey;
use crate::error::{Error, Fault, Fix};
use crate::keys::{Key, Shape, spelling};
use crate::systems::layout::PARTY;
use crate::systems::{RuleSet, registry};
use crate::words::{list, person, quoted};
use serde_json::Value;
use std::fmt;
use std::sync::Arc;
use toml::de::DeValue;

/// A segment is one part of an address, between two dots.
#[derive(Debug, PartialEq)]
pub(super) enum AddressSegment {
    Key(String),
    /// This is an entry of a list, counted from 1, with the list's default.
    Entry(usize, Option<Value>),
    /// This says whether a set holds one name, of all those that it may hold.
    Member(String, Arc<[String]>),
}

/// An address is a place in a scenario, such as `caster.level` or `rules.compendium.hard.5`.
///
/// Its clones share it, since each cell of a sweep has some.
#[derive(Clone, Debug)]
pub(crate) struct Address(Arc<AddressParts>);

#[derive(Debug)]
struct AddressParts {
    segments: Vec<AddressSegment>,
    shape: Shape,
    key: Key,
    /// This is true of a caster's key if the ritual has a key of the same name.
    has_a_namesake: bool,
}

impl Address {
    pub(crate) fn new(rule_set: &RuleSet, path: &str) -> Result<Self, Error> {
        Self::resolve(rule_set, path).map_err(|fault| Error::in_typed(UnknownKey, path, fault))
    }

    pub(super) fn resolve(rule_set: &RuleSet, path: &str) -> Result<Self, Fault> {
        let (mut segments, mut has_a_namesake) = (Vec::new(), false);
        let (mut key, mut shape, mut default) = (&rule_set.keys[0], &Shape::Switch, None::<&Value>);
        for name in path.split('.').map(str::trim) {
            let so_far = dotted(&segments).to_string();
            let table = match shape {
                _ if segments.is_empty() => Some(&rule_set.keys),
                Shape::Table(keys) => Some(keys),
                _ => None,
            };
            let (segment, inner) = match (table, shape) {
                (Some(keys), _) => {
                    let known = spelling::position(name, Key::names(keys));
                    key = &keys[known.ok_or_else(|| unknown(rule_set, &so_far, name, keys))?];
                    has_a_namesake |= so_far == "caster"
                        && rule_set.section("ritual").iter().any(|other| other.name == key.name);
                    default = key.default().or(default.and_then(|table| table.get(&key.name)));
                    (AddressSegment::Key(key.name.clone()), &key.shape)
                }
                (_, Shape::Named(item, _)) => {
                    (AddressSegment::Key(values::own_name(name)?), &**item)
                }
                (_, Shape::List(item, length)) => {
                    let entry = values::scalar(name, &Shape::Whole(1..=*length.end() as i128))
                        .map_err(|(_, fix)| {
                            (format!("{} is no place in the list `{so_far}`", quoted(name)), fix)
                        })?;
                    let entry = entry.as_u64().unwrap_or(1) as usize;
                    (AddressSegment::Entry(entry, default.take().cloned()), &**item)
                }
                (_, Shape::Set(names)) => {
                    let member = &names[values::choice(name, names)?];
                    (AddressSegment::Member(member.clone(), names.clone()), &Shape::Switch)
                }
                _ => {
                    return Err((
                        format!("`{so_far}` has no parts"),
                        format!("use `{so_far}` by itself").into(),
                    ));
                }
            };
            segments.push(segment);
            shape = inner;
        }
        if segments.len() == 1 && matches!(shape, Shape::Table(_)) {
            return Err((
                "this is a whole table".into(),
                format!("name one of its keys, as in `{}.KEY`", key.name).into(),
            ));
        }
        let (key, shape) = (key.clone(), shape.clone());
        Ok(Self(Arc::new(AddressParts { segments, shape, key, has_a_namesake })))
    }

    pub(super) fn segments(&self) -> &[AddressSegment] {
        &self.0.segments
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// Gives the innermost key on the way to this place.
    pub(crate) fn key(&self) -> &Key {
        &self.0.key
    }

    /// Reads a value for this place from the command line, where text needs no quotes.
    /// The word `default` is null, which takes the key out of the scenario.
    pub(super) fn read(&self, typed: &str) -> Result<Value, Fault> {
        let typed = typed.trim();
        if typed.eq_ignore_ascii_case("default")
            && !matches!(self.shape(), Shape::Text(_))
            && matches!(self.0.segments.last(), Some(AddressSegment::Key(_)))
        {
            return Ok(Value::Null);
        }
        let is_toml = typed.starts_with(['"', '\'', '[', '{']);
        let Some(parsed) = is_toml.then(|| DeValue::parse(typed).ok()).flatten() else {
            return values::scalar(typed, self.shape());
        };
        self.check(&parsed)
    }

    pub(super) fn check(&self, typed: &values::SpannedValue) -> Result<Value, Fault> {
        let mut reader = ValueReader::default();
        let value = reader.value("", self.shape(), typed);
        match reader.problems.into_iter().next() {
            Some((_, problem)) => Err((
                format!("{} {}", problem.key, problem.message).trim().to_string(),
                problem.fix.unwrap_or("".into()),
            )),
            None => Ok(value.unwrap_or_default()),
        }
    }

    pub(crate) fn value_in(&self, settings: &Value) -> Option<Value> {
        let mut value = settings;
        for segment in &self.0.segments {
            value = match segment {
                AddressSegment::Key(name) => value.get(name)?,
                AddressSegment::Entry(entry, _) => value.get(entry - 1)?,
                AddressSegment::Member(name, _) => {
                    return Some(value.as_array()?.iter().any(|held| held == name).into());
                }
            };
        }
        Some(value.clone())
    }

    /// Names the key for a reader who has never seen the file, as in `rank`, `support DC`,
    /// `caster's immu alitu`.
    pub(crate) fn in_words(&self) -> String {
        match &self.0.segments[..] {
            [
                AddressSegment::Key(table),
                AddressSegment::Key(member),
                ..,
                AddressSegment::Member(name, _),
            ] if table == PARTY => {
                return format!("{}'s {}", person(member), name.replace('-', " "));
            }
            [.., AddressSegment::Member(name, _)] => return name.replace('-', " "),
            _ => {}
        }
        let path = self.to_string();
        if let [
            AddressSegment::Key(_),
            AddressSegment::Entry(step, _),
            ..,
            AddressSegment::Key(last),
        ] = self.0.segments.as_slice()
            && path.starts_with(crate::systems::layout::STEP)
        {
            return format!(
                "step {step}'s {}",
                if last == "dc" { "DC".into() } else { last.replace('_', " ") }
            );
        }
        let (table, key) = path.split_once('.').unwrap_or(("", &path));
        let (owner, key) = match key.split_once('.').filter(|_| table == PARTY) {
            Some((member, key)) => (Some(format!("{}'s", person(member))), key),
            None => (self.0.has_a_namesake.then(|| "caster's".into()), key),
        };
        let words = key.split(['.', '_']).map(|word| if word == "dc" { "DC" } else { word });
        owner.as_deref().into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }

    /// Gives a value as sentences and controls give it: `d8`, `on`.
    pub(crate) fn value_in_words(&self, value: &Value) -> String {
        match (value, self.shape()) {
            (Value::Bool(is_on), _) => if *is_on { "on" } else { "off" }.to_string(),
            (Value::Number(sides), Shape::Die) => format!("d{sides}"),
            _ => crate::keys::label(value),
        }
    }

    /// Words a key with its value, as in `rank 8`, `2 helpers`, `skill die d12`, `with specialty`,
    /// `moderate`.
    pub(crate) fn setting_in_words(&self, key: &str, value: &Value) -> String {
        let is_plural = key.ends_with('s') && !key.ends_with("us") && !key.ends_with("ss");
        let said = self.value_in_words(value);
        match (value, self.shape()) {
            (Value::Bool(is_on), _) => format!("{} {key}", if *is_on { "with" } else { "without" }),
            (Value::Number(_), _) if is_plural => crate::words::with_unit(&said, key),
            (Value::Array(names), Shape::Set(_)) if names.is_empty() => format!("no {key}"),
            (Value::Array(_), Shape::Set(_)) => said,
            (Value::String(_), _) if self.key().speaks_for_itself => said,
            _ => format!("{key} {said}"),
        }
    }

    /// Says whether it describes the ritual, unlike `name` or `seed`.
    pub(crate) fn is_in_a_table(&self) -> bool {
        self.0.segments.len() > 1
    }

    /// Says whether it is in a table, or is a campaign's steps.
    pub(crate) fn describes_play(&self) -> bool {
        self.is_in_a_table() || self.key().name == crate::systems::layout::STEP
    }

    pub(super) fn is_at_or_below(&self, path: &str) -> bool {
        format!("{self}.").starts_with(&format!("{path}."))
    }

    /// Says whether setting one would overwrite the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.0.segments.iter().zip(&other.0.segments).all(|(mine, theirs)| mine == theirs)
    }
}

fn unknown(rule_set: &RuleSet, table: &str, name: &str, keys: &[Key]) -> Fault {
    if table.is_empty() && crate::systems::layout::SPECIAL.contains(&name) {
        return (
            format!("`{name}` cannot be changed from the command line"),
            "edit the file".into(),
        );
    }
    let has_it =
        |other: &&RuleSet| spelling::position(name, Key::names(other.section(table))).is_some();
    let owners = list(registry::all().filter(has_it).map(|other| &other.name), "and");
    let fix = match values::where_else(name, keys, &[], &rule_set.keys) {
        Fix::ChooseFrom(_) if !owners.is_empty() => {
            format!("it is a key of {owners}; set it in that scenario's own file").into()
        }
        Fix::Nearest(near) => Fix::Nearest(values::join(table, &near)),
        fix => fix,
    };
    (format!("unknown key in {}", rule_set.name), fix)
}

fn dotted(segments: &[AddressSegment]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (number, segment) in segments.iter().enumerate() {
            f.write_str(if number > 0 { "." } else { "" })?;
            match segment {
                AddressSegment::Key(name) | AddressSegment::Member(name, _) => f.write_str(name)?,
                AddressSegment::Entry(entry, _) => write!(f, "{entry}")?,
            }
        }
        Ok(())
    })
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        dotted(&self.0.segments).fmt(f)
    }
}
