//! Lists, tuples, ranges, dicts and text, as things that hold items.

use super::{Items, Kind, Value, within_limit};
use crate::language::limits::MOST_ENTRIES;
use crate::language::mistake::{Worked, fault};
use crate::words::{count, list, shortened};
use std::borrow::Cow;
use std::sync::Arc;

impl Value {
    /// What a `for` goes through.
    pub(in crate::language) fn each(&self) -> Worked<Cow<'_, [Self]>> {
        match self {
            Self::Items(items) => Ok(Cow::Borrowed(&items.values)),
            Self::Text(text) => {
                Ok(text.chars().map(|c| Self::Text(c.to_string().into())).collect())
            }
            _ => fault(
                format!("{} has no items to go through", self.described()),
                "give a list; to do something so many times, write range(…)",
            ),
        }
    }

    /// Adds to a list that is being made: at its end, or else where it keeps the list sorted.
    pub(in crate::language) fn gather(&mut self, item: Self, in_order: bool) -> Worked<()> {
        let Self::Items(items) = self else { return Ok(()) };
        let items = Arc::make_mut(items);
        items.make_room_for(&item)?;
        let (mut low, mut high) =
            (if in_order { 0 } else { items.values.len() }, items.values.len());
        while low < high {
            let middle = low.midpoint(high);
            if item.order(&items.values[middle])?.is_lt() {
                high = middle
            } else {
                low = middle + 1
            }
        }
        items.values.insert(low, item);
        Ok(())
    }

    fn is_a_sequence(&self) -> bool {
        matches!(self, Self::Text(_))
            || matches!(self, Self::Items(items) if items.kind != Kind::Dict)
    }

    /// A text for a text, a tuple for a tuple, and so on.
    fn with_items(&self, values: Vec<Self>) -> Worked<Self> {
        match self {
            Self::Items(items) => Self::items(items.kind, values),
            _ => Self::text(values.iter().filter_map(Self::as_text).collect()),
        }
    }

    fn joins(&self) -> bool {
        self.is_a_sequence() && !matches!(self, Self::Items(items) if items.kind == Kind::Range)
    }
}

pub(super) fn joined(left: &Value, right: &Value) -> Option<Worked<Value>> {
    match (left, right) {
        (Value::Text(first), Value::Text(second)) => Some(Value::text(format!("{first}{second}"))),
        (Value::Items(first), Value::Items(second))
            if first.kind == second.kind && left.joins() =>
        {
            Some(left.with_items([&first.values[..], &second.values].concat()))
        }
        _ => None,
    }
}

pub(super) fn repeated(left: &Value, right: &Value) -> Option<Worked<Value>> {
    let (items, times) = if left.joins() { (left, right) } else { (right, left) };
    let times = times.whole().filter(|_| items.joins())?.clamp(0, i32::MAX.into()) as usize;
    Some(within_limit(items.size().saturating_mul(times)).and_then(|()| {
        let once = items.each()?;
        items.with_items(once.iter().cycle().take(once.len() * times).cloned().collect())
    }))
}

/// From keys and entries in turn.
pub(super) fn dict(pairs: Vec<Value>) -> Worked<Value> {
    let (mut keys, mut entries) = (Vec::<Value>::new(), Vec::new());
    if pairs.len() > 2 * MOST_ENTRIES {
        return fault("this dict has over 1,000 entries, which is the limit", "use a list");
    }
    for pair in pairs.chunks(2) {
        if matches!(&pair[0], Value::Items(items) if items.kind != Kind::Tuple) {
            return fault("a list cannot be the key of a dict", "write it in round brackets");
        }
        match keys.iter().position(|key| key.equals(&pair[0])) {
            Some(known) => entries[known] = pair[1].clone(),
            None => {
                keys.push(pair[0].clone());
                entries.push(pair[1].clone());
            }
        }
    }
    Items::value(Kind::Dict, keys, entries)
}

pub(super) fn index(of: &Value, index: &Value) -> Worked<Value> {
    match of {
        Value::Items(dict) if dict.kind == Kind::Dict => match dict.position(index) {
            Some(at) => Ok(dict.entries[at].clone()),
            None => {
                let keys = shortened(&list(dict.values.iter().map(Value::written), "and"), 200);
                let missing = format!("this dict has no entry for {}", index.described());
                fault(
                    missing,
                    format!("add one; it has {}", if keys.is_empty() { "none" } else { &keys }),
                )
            }
        },
        _ if of.is_a_sequence() => {
            let (items, index) = (of.each()?, index.whole_as("an index")?);
            let length = items.len() as i64;
            let at = usize::try_from(if index < 0 { index + length } else { index }).ok();
            at.and_then(|at| items.get(at)).cloned().map_or_else(
                || {
                    fault(
                        format!("there is no item {index} among {}", count(length as f64, "items")),
                        "items are counted from 0; keep the index in range with min() and max()",
                    )
                },
                Ok,
            )
        }
        _ => {
            fault(format!("{} has no items", of.described()), "put [ ] only after a list or a dict")
        }
    }
}

pub(super) fn slice(of: &Value, [start, stop, step]: [&Value; 3]) -> Worked<Value> {
    if !of.is_a_sequence() {
        return fault(format!("{} cannot be sliced", of.described()), "slice a list or a text");
    }
    let given =
        |end: &Value| (*end != Value::None).then(|| end.whole_as("a slice's end")).transpose();
    let (items, step) = (of.each()?, given(step)?.unwrap_or(1));
    let length = items.len() as i64;
    let (low, high) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let within = |end: i64| (if end < 0 { end + length } else { end }).clamp(low, high);
    let start = given(start)?.map_or(if step < 0 { high } else { low }, within);
    let stop = given(stop)?.map_or(if step < 0 { low } else { high }, within);
    of.with_items(counting(start, stop, step)?.map(|at| items[at as usize].clone()).collect())
}

pub(in crate::language) fn is_short_of(number: i64, stop: i64, step: i64) -> Worked<bool> {
    match step {
        0 => fault("a step of 0 gets nowhere", "give a step above or below 0"),
        1.. => Ok(number < stop),
        _ => Ok(number > stop),
    }
}

pub(super) fn counting(start: i64, stop: i64, step: i64) -> Worked<impl Iterator<Item = i64>> {
    is_short_of(start, stop, step)?;
    let numbers = std::iter::successors(Some(start), move |number| number.checked_add(step));
    Ok(numbers.take_while(move |&number| matches!(is_short_of(number, stop, step), Ok(true))))
}
