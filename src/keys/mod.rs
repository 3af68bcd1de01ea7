//! Describes the keys of a scenario file. Each is defined once, with its range, default, meaning
//! and mark; the reader, the manual, the schema, starter files and reports all work from that.

mod problems;
pub(crate) mod spelling;
mod values;

pub(crate) use problems::Problems;
use serde_json::Value;
use std::ops::RangeInclusive;
use std::sync::Arc;
pub(crate) use values::{label, number_value, whole_value, written};

/// A key that is a die takes one with so many sides.
pub(crate) const DIE_SIDES: [i64; 6] = [4, 6, 8, 10, 12, 20];

/// A shape describes the values that a key takes.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Whole(RangeInclusive<i128>),
    /// This is a whole number that may be written `10M` or `1e7`.
    Count(RangeInclusive<i128>),
    Number {
        range: RangeInclusive<f64>,
        step: f64,
    },
    Chance,
    Switch,
    Die,
    OneOf(Vec<i64>),
    Choice(Arc<[String]>),
    /// This is text of up to so many characters.
    Text(usize),
    /// A set holds any of these names, each at most once.
    Set(Arc<[String]>),
    List(Box<Shape>, RangeInclusive<usize>),
    Table(Vec<Key>),
    /// This is a table of up to so many names of the user's own, each with a value.
    Named(Box<Shape>, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Presence {
    Required,
    Optional,
    Default(Value),
}

/// A mark says where a rule comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Source,
    /// It is a rule of the host game, which the source takes for granted.
    Host,
    /// It is our choice, and the text is what the source says.
    Ruling(String),
}

impl Mark {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Host => "host game",
            Self::Ruling(_) => "ruling",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub(crate) name: String,
    pub(crate) meaning: String,
    pub(crate) shape: Shape,
    pub(crate) presence: Presence,
    pub(crate) mark: Mark,
    /// A starter file shows this for a key that has no default.
    pub(crate) example: Option<Value>,
    /// This is true if a starter file sets the key.
    pub(crate) starter: bool,
    /// The key applies only where another key of its table has one of these values.
    pub(crate) only_for: Option<(String, Arc<[String]>)>,
    /// A form asks for the key only where another key of its table has one of these values.
    pub(crate) shown_for: Option<(String, Arc<[String]>)>,
    /// A form suggests these names, though the key takes others too.
    pub(crate) offers: Arc<[String]>,
    /// This is true if `levers` leaves the key alone, because it makes another ritual, or another
    /// key stands for it.
    pub(crate) is_no_lever: bool,
    /// This says whether its values say what they are, so that a sentence needs no name before
    /// them.
    pub(crate) speaks_for_itself: bool,
}

impl From<Shape> for Key {
    fn from(shape: Shape) -> Self {
        Self {
            name: String::new(),
            meaning: String::new(),
            shape,
            presence: Presence::Optional,
            mark: Mark::Source,
            example: None,
            starter: false,
            only_for: None,
            shown_for: None,
            offers: Arc::default(),
            is_no_lever: false,
            speaks_for_itself: false,
        }
    }
}

impl Key {
    /// Gives the names of some keys, in their order.
    pub(crate) fn names(keys: &[Self]) -> impl Iterator<Item = &str> + Clone {
        keys.iter().map(|key| key.name.as_str())
    }

    pub(crate) fn named(self, name: &str, meaning: &str) -> Self {
        Self { name: name.into(), meaning: meaning.into(), ..self }
    }

    pub(crate) fn or(self, default: impl Into<Value>) -> Self {
        Self { presence: Presence::Default(default.into()), ..self }
    }

    pub(crate) fn example(self, example: impl Into<Value>) -> Self {
        Self { example: Some(example.into()), ..self }
    }

    pub(crate) fn default(&self) -> Option<&Value> {
        match &self.presence {
            Presence::Default(value) => Some(value),
            _ => None,
        }
    }

    /// Gives the keys inside a table, or none for any other shape.
    pub(crate) fn children(&self) -> &[Self] {
        match &self.shape {
            Shape::Table(keys) => keys,
            _ => &[],
        }
    }
}

impl Shape {
    /// These are the ends of a range that has none of its own.
    pub(crate) const NO_MIN: i64 = i64::MIN;
    pub(crate) const NO_MAX: i64 = i64::MAX;

    /// Gives a value as a scenario that was read would hold it, or `None` if it is not of this shape.
    pub(crate) fn admitted(&self, value: Value) -> Option<Value> {
        let (whole, number, text) = (value.as_i64(), value.as_f64(), value.as_str());
        let fits = match (self, &value) {
            (Self::Whole(range) | Self::Count(range), _) => range.contains(&i128::from(whole?)),
            (Self::Number { range, .. }, _) => range.contains(&number?),
            (Self::Chance, _) => (0.0..=1.0).contains(&number?),
            (Self::Switch, _) => value.is_boolean(),
            (Self::Die, _) => DIE_SIDES.contains(&whole?),
            (Self::OneOf(numbers), _) => numbers.contains(&whole?),
            (Self::Choice(names), _) => names.iter().any(|name| Some(&**name) == text),
            (Self::Text(most), _) => text?.chars().count() <= *most,
            (Self::Set(names), Value::Array(held)) => {
                let sorted = names.iter().filter(|name| held.iter().any(|it| it == &***name));
                return Some(Vec::from_iter(sorted.map(|name| Value::from(&**name))))
                    .filter(|it| it.len() == held.len())
                    .map(Value::from);
            }
            (Self::List(item, length), Value::Array(items)) if length.contains(&items.len()) => {
                return items.iter().map(|it| item.admitted(it.clone())).collect();
            }
            (Self::Table(keys), Value::Object(entries)) => {
                let entry =
                    |key: &Key| match (entries.get(&key.name).or(key.default()), &key.presence) {
                        (Some(entry), _) => {
                            Some(key.shape.admitted(entry.clone()).map(|it| (key.name.clone(), it)))
                        }
                        (None, presence) => (*presence == Presence::Required).then_some(None),
                    };
                let are_known = entries.keys().all(|name| keys.iter().any(|key| key.name == *name));
                return keys.iter().filter_map(entry).collect::<Option<_>>().filter(|_| are_known);
            }
            (Self::Named(item, most), Value::Object(entries)) if entries.len() <= *most => {
                let entry = |(name, entry): (&String, &Value)| {
                    Some((spelling::slug(name), item.admitted(entry.clone())?))
                };
                return entries.iter().map(entry).collect();
            }
            _ => false,
        };
        fits.then_some(value)
    }

    /// Gives a few values that span the shape.
    pub(crate) fn extremes(&self) -> Vec<Value> {
        match self {
            Self::Whole(range) | Self::Count(range) => {
                [range.start(), range.end()].map(|&end| whole_value(end)).into()
            }
            Self::Number { range, .. } => vec![(*range.start()).into(), (*range.end()).into()],
            Self::Chance => vec![0.into(), 1.into()],
            Self::Switch => vec![false.into(), true.into()],
            Self::Die => DIE_SIDES.map(Value::from).into(),
            Self::OneOf(numbers) => numbers.iter().map(|&number| number.into()).collect(),
            Self::Choice(names) => names.iter().map(|name| name.as_str().into()).collect(),
            Self::Table(keys) => {
                let highest =
                    keys.iter().filter_map(|key| Some((&key.name, key.shape.extremes().pop()?)));
                vec![highest.collect()]
            }
            Self::Text(_) | Self::Set(_) | Self::List(..) | Self::Named(..) => Vec::new(),
        }
    }

    /// Describes the values in words, for the manual and for messages.
    pub(crate) fn described(&self) -> String {
        use crate::words::{list, number};
        let whole = |n: &i128| if *n > 1 << 53 { n.to_string() } else { number(*n as f64) };
        let between = |(min, max): (f64, f64), low: String, high: String| match (
            min == Self::NO_MIN as f64,
            max == Self::NO_MAX as f64,
        ) {
            (true, true) => String::new(),
            (true, false) => format!(" of {high} or less"),
            (false, true) => format!(" of {low} or more"),
            (false, false) => format!(" from {low} to {high}"),
        };
        match self {
            Self::Whole(range) | Self::Count(range) => {
                let ends = (*range.start() as f64, *range.end() as f64);
                format!("a whole number{}", between(ends, whole(range.start()), whole(range.end())))
            }
            Self::Number { range, .. } => {
                format!(
                    "a number{}",
                    between(
                        range.clone().into_inner(),
                        number(*range.start()),
                        number(*range.end())
                    )
                )
            }
            Self::Chance => "a chance from 0 to 1".to_string(),
            Self::Switch => "true or false".to_string(),
            Self::Die => format!("a die of {} sides", list(DIE_SIDES, "or")),
            Self::OneOf(numbers) => list(numbers, "or"),
            Self::Choice(names) => list(names.iter(), "or"),
            Self::Text(most) => format!("text of up to {} characters", number(*most as f64)),
            Self::Set(names) => format!("a list of any of {}", list(names.iter(), "and")),
            Self::List(item, length) => {
                let up_to = if length.start() == length.end() { "" } else { "up to " };
                format!("a list of {up_to}{}, each {}", length.end(), item.described())
            }
            Self::Table(keys) if keys.iter().all(|key| key.meaning.is_empty()) => {
                let names = list(keys.iter().map(|key| &key.name), "and");
                format!("a table of {names}, each {}", keys[0].shape.described())
            }
            Self::Table(keys) => {
                format!("a table of {}", list(keys.iter().map(|key| &key.name), "and"))
            }
            Self::Named(item, most) => {
                format!("a table of up to {most} names, each with {}", item.described())
            }
        }
    }
}
