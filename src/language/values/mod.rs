//! The values of a rule file, and what can be done with them. All of it means what it does in Python.

mod arithmetic;
mod builtins;
mod comparison;
mod sequences;
mod text;

pub(super) use arithmetic::Operator;
pub(super) use builtins::Builtin;
pub(super) use comparison::Comparison;
pub(super) use sequences::is_short_of;
pub(super) use text::Format;

use super::limits::{DEEPEST, MOST_ITEMS};
use super::mistake::{Worked, fault};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Two are equal here only if nothing can tell them apart; `==` in a file is [`Value::equals`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    /// In a variable that has been given nothing.
    #[default]
    Unset,
    None,
    Truth(bool),
    Whole(i64),
    Decimal(Decimal),
    Outcome(&'static Symbol),
    Metric(&'static Symbol),
    Text(Arc<String>),
    Items(Arc<Items>),
}

/// The bits of a finite `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Decimal(u64);

impl Decimal {
    pub(super) fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// An outcome or a metric, by its place among those declared.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Symbol {
    pub(super) number: usize,
    pub(super) name: &'static str,
}

/// Within a file, its name adds nothing.
impl Hash for Symbol {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.number.hash(hasher);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Tuple,
    List,
    Range,
    Dict,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Items {
    pub(super) kind: Kind,
    /// For a dict, its keys.
    pub(super) values: Vec<Value>,
    /// What a dict has for each key.
    entries: Vec<Value>,
    size: usize,
    depth: usize,
}

impl Items {
    fn value(kind: Kind, values: Vec<Value>, entries: Vec<Value>) -> Worked<Value> {
        let mut items = Self { kind, values: Vec::new(), entries: Vec::new(), size: 0, depth: 1 };
        values.iter().chain(&entries).try_for_each(|value| items.make_room_for(value))?;
        Ok(Value::Items(Arc::new(Self { values, entries, ..items })))
    }

    fn make_room_for(&mut self, value: &Value) -> Worked<()> {
        self.size += value.size().max(1);
        if let Value::Items(inner) = value {
            self.depth = self.depth.max(inner.depth + 1);
        }
        if self.depth > DEEPEST {
            return fault(format!("lists are nested over {DEEPEST} deep"), "use a flat list");
        }
        within_limit(self.size)
    }
}

fn within_limit(items: usize) -> Worked<()> {
    if items <= MOST_ITEMS {
        return Ok(());
    }
    fault(
        "this list or text has over 10,000 items, which is the limit",
        "keep a count in its place",
    )
}

/// A number, where `True` is 1.
#[derive(Clone, Copy)]
enum Number {
    Whole(i64),
    Decimal(f64),
}

impl Number {
    fn get(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Decimal(decimal) => decimal,
        }
    }
}

impl Value {
    pub(super) fn items(kind: Kind, values: Vec<Self>) -> Worked<Self> {
        Items::value(kind, values, Vec::new())
    }

    pub(super) fn text(text: String) -> Worked<Self> {
        within_limit(text.len()).map(|()| Self::Text(text.into()))
    }

    pub(super) fn decimal(decimal: f64) -> Worked<Self> {
        if decimal.is_finite() { Ok(decimal.into()) } else { arithmetic::too_large() }
    }

    /// The items that it holds, at any depth.
    #[inline]
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Items(items) => items.size,
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn is_true(&self) -> bool {
        match self {
            Self::Truth(truth) => *truth,
            Self::Whole(whole) => *whole != 0,
            Self::Unset | Self::None => false,
            Self::Decimal(decimal) => decimal.get() != 0.0,
            Self::Outcome(_) | Self::Metric(_) => true,
            Self::Text(_) | Self::Items(_) => self.size() > 0,
        }
    }

    #[inline]
    fn number(&self) -> Option<Number> {
        match self {
            Self::Decimal(decimal) => Some(Number::Decimal(decimal.get())),
            _ => self.whole().map(Number::Whole),
        }
    }

    #[inline]
    pub(super) fn whole(&self) -> Option<i64> {
        match self {
            Self::Whole(whole) => Some(*whole),
            Self::Truth(truth) => Some(i64::from(*truth)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn amount(&self) -> Option<f64> {
        self.number().map(Number::get)
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// `role` starts a sentence: "an index".
    #[inline]
    pub(super) fn whole_as(&self, role: &str) -> Worked<i64> {
        self.whole().map_or_else(|| self.is_not_whole(role), Ok)
    }

    #[cold]
    fn is_not_whole(&self, role: &str) -> Worked<i64> {
        let fix = match self {
            Self::Decimal(_) => "divide with // in place of /, or use floor(), ceil() or round()",
            _ => "give a whole number",
        };
        fault(format!("{role} must be a whole number, and this is {}", self.described()), fix)
    }

    /// The plainest value of the same type and size. A large number stays, since it may yet overflow.
    pub(super) fn plainest(&self) -> Self {
        let is_small = self.amount().is_some_and(|amount| amount.abs() <= i32::MAX.into());
        match self {
            Self::Truth(_) => false.into(),
            Self::Whole(_) if is_small => 0.into(),
            Self::Decimal(_) if is_small => 0.0.into(),
            Self::Text(text) => " ".repeat(text.len()).as_str().into(),
            Self::Items(items) if items.kind != Kind::Dict => {
                let values = items.values.iter().map(Self::plainest).collect();
                Self::items(items.kind, values).unwrap_or_default()
            }
            other => other.clone(),
        }
    }

    /// A key's value. Its numbers are whole where they have no fraction.
    pub(super) fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Ok(Self::None),
            Json::Bool(truth) => Ok((*truth).into()),
            Json::Number(number) => number
                .as_i64()
                .map_or(Self::decimal(number.as_f64().unwrap_or(0.0)), |n| Ok(n.into())),
            Json::String(text) => Ok(text.as_str().into()),
            Json::Array(items) => {
                Self::items(Kind::List, items.iter().map(Self::from_json).collect())
            }
            Json::Object(table) => Items::value(
                Kind::Dict,
                table.keys().map(|name| name.as_str().into()).collect(),
                table.values().map(Self::from_json).collect(),
            ),
        }
        .unwrap_or(Self::None)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Truth(truth)
    }
}

impl From<i64> for Value {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl From<i32> for Value {
    fn from(whole: i32) -> Self {
        Self::Whole(whole.into())
    }
}

impl From<f64> for Value {
    fn from(decimal: f64) -> Self {
        Self::Decimal(Decimal(decimal.to_bits()))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_string().into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
