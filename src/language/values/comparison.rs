//! This file implements equality, order and membership of values.

use super::heap::{Collection, Heap, Kind, Value, within_depth};
use super::word::Word;
use crate::language::mistake::{Evaluated, fault};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Comparator {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    In,
    NotIn,
    Is,
    IsNot,
}

impl Comparator {
    pub(in crate::language) fn sign(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not"][self as usize]
    }
}

impl Heap {
    pub(in crate::language) fn holds(
        &self,
        comparison: Comparator,
        left: Word,
        right: Word,
    ) -> Evaluated<bool> {
        let order = || self.order(left, right, 0);
        Ok(match comparison {
            Comparator::Equal => self.equals(left, right)?,
            Comparator::Unequal => !self.equals(left, right)?,
            Comparator::Below => order()?.is_some_and(Ordering::is_lt),
            Comparator::AtMost => order()?.is_some_and(Ordering::is_le),
            Comparator::Above => order()?.is_some_and(Ordering::is_gt),
            Comparator::AtLeast => order()?.is_some_and(Ordering::is_ge),
            Comparator::In => self.contains(right, left)?,
            Comparator::NotIn => !self.contains(right, left)?,
            Comparator::Is => left == right,
            Comparator::IsNot => left != right,
        })
    }

    #[inline(always)]
    pub(in crate::language) fn equals(&self, left: Word, right: Word) -> Evaluated<bool> {
        self.equals_within(left, right, 0)
    }

    #[inline(always)]
    fn equals_within(&self, left: Word, right: Word, depth: usize) -> Evaluated<bool> {
        left.equals(right).map_or_else(|| self.equals_by_value(left, right, depth), Ok)
    }

    fn equals_by_value(&self, left: Word, right: Word, depth: usize) -> Evaluated<bool> {
        if let Some((left, right)) = self.number(left).zip(self.number(right)) {
            return Ok(left.order(right).is_eq());
        }
        let Some((one, other)) =
            self.collection(left).zip(self.collection(right)).filter(|_| left != right)
        else {
            return Ok(left == right);
        };
        within_depth(depth + 1)?;
        self.spend(1 + one.items.len())?;
        if let Some((one, other)) = self.members(left).zip(self.members(right)) {
            return Ok(self.inclusion(one, other)?.is_some_and(Ordering::is_eq));
        } else if one.kind.is_a_dict() && other.kind.is_a_dict() {
            return Ok(self.has_entries_of(one, other, depth)?
                && self.has_entries_of(other, one, depth)?);
        } else if one.kind != other.kind || one.kind == Kind::Values {
            return Ok(false);
        }
        Ok(one.items.len() == other.items.len()
            && self.first_difference(one, other, depth)?.is_none())
    }

    /// Two counters take a missing key for a count of 0.
    fn has_entries_of(
        &self,
        one: &Collection,
        other: &Collection,
        depth: usize,
    ) -> Evaluated<bool> {
        let missing = ([one.kind, other.kind] == [Kind::Counter; 2]).then_some(Word::ZERO);
        for (&key, &entry) in other.items.iter().zip(&other.entries) {
            match self.position(&one.items, key)?.map(|at| one.entries[at]).or(missing) {
                Some(own) if self.equals_within(own, entry, depth + 1)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn first_difference(
        &self,
        one: &Collection,
        other: &Collection,
        depth: usize,
    ) -> Evaluated<Option<(Word, Word)>> {
        for (&left, &right) in one.items.iter().zip(&other.items) {
            if !self.equals_within(left, right, depth + 1)? {
                return Ok(Some((left, right)));
            }
        }
        Ok(None)
    }

    #[inline]
    pub(in crate::language) fn position(
        &self,
        items: &[Word],
        wanted: Word,
    ) -> Evaluated<Option<usize>> {
        self.spend(1 + items.len() / 2)?;
        for (at, &item) in items.iter().enumerate() {
            if self.equals(item, wanted)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Returns the members of a set, or of the keys of a dict, which act as one.
    pub(super) fn members(&self, word: Word) -> Option<&[Word]> {
        match self.collection(word)? {
            set if set.kind == Kind::Set => Some(&set.items),
            view if view.kind == Kind::Keys => Some(self.items(view.items[0])),
            _ => None,
        }
    }

    /// One set is less than another if it lies within it.
    fn inclusion(&self, one: &[Word], other: &[Word]) -> Evaluated<Option<Ordering>> {
        let (fewer, more) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        for &member in fewer {
            if self.position(more, member)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(one.len().cmp(&other.len())))
    }

    /// Returns `None` for two sets of which neither lies within the other.
    fn order(&self, left: Word, right: Word, depth: usize) -> Evaluated<Option<Ordering>> {
        match (self.value(left), self.value(right)) {
            _ if let Some((left, right)) = self.number(left).zip(self.number(right)) => {
                Ok(Some(left.order(right)))
            }
            (Value::Text(one), Value::Text(other)) => {
                self.spend(one.len() / 8).map(|()| Some(one.cmp(other)))
            }
            (Value::Collection(one), Value::Collection(other))
                if one.kind == other.kind && matches!(one.kind, Kind::Tuple | Kind::List) =>
            {
                within_depth(depth + 1)?;
                self.spend(1 + one.items.len())?;
                match self.first_difference(one, other, depth)? {
                    Some((left, right)) => self.order(left, right, depth + 1),
                    None => Ok(Some(one.items.len().cmp(&other.items.len()))),
                }
            }
            _ if let Some((one, other)) = self.members(left).zip(self.members(right)) => {
                self.inclusion(one, other)
            }
            _ => fault(
                format!(
                    "rule files cannot say whether {} is more or less than {}",
                    self.described(left),
                    self.described(right)
                ),
                "compare two numbers, or test with == or `is None` first",
            ),
        }
    }

    /// Orders any two constants, as the members of a set are ordered: numbers, texts, tuples, and
    /// then the rest.
    pub(in crate::language) fn total_order(
        &self,
        left: Word,
        right: Word,
        depth: usize,
    ) -> Evaluated<Ordering> {
        let rank = |value: Value| match value {
            Value::Truth(_) | Value::Whole(_) | Value::Decimal(_) => (0, 0),
            Value::Text(_) => (1, 0),
            Value::Collection(collection) => (2, collection.kind as usize),
            Value::Outcome(symbol) => (3, symbol.number),
            Value::Metric(symbol) => (4, symbol.number),
            Value::Unset | Value::None | Value::Hidden => (5, 0),
        };
        match (self.value(left), self.value(right)) {
            _ if left == right => Ok(Ordering::Equal),
            (one, other) if rank(one) != rank(other) => Ok(rank(one).cmp(&rank(other))),
            (Value::Collection(one), Value::Collection(other)) => {
                within_depth(depth + 1)?;
                self.spend(1 + one.items.len())?;
                for (left, right) in one.words().zip(other.words()) {
                    match self.total_order(left, right, depth + 1)? {
                        Ordering::Equal => {}
                        order => return Ok(order),
                    }
                }
                Ok(one.items.len().cmp(&other.items.len()))
            }
            (Value::Unset | Value::None | Value::Hidden, _) => Ok(Ordering::Equal),
            _ => Ok(self.order(left, right, depth)?.unwrap_or(Ordering::Equal)),
        }
    }

    /// Sorts by binary insertion, which is stable and lets a comparison fault.
    pub(super) fn sort_by<T>(
        &self,
        items: &mut [T],
        is_below: impl Fn(&T, &T) -> Evaluated<bool>,
    ) -> Evaluated<()> {
        for next in 1..items.len() {
            let (mut low, mut high) = (0, next);
            while low < high {
                let middle = low.midpoint(high);
                if is_below(&items[next], &items[middle])? {
                    high = middle
                } else {
                    low = middle + 1
                }
            }
            self.spend(4 + (next - low) / 32)?;
            items[low..=next].rotate_right(1);
        }
        Ok(())
    }

    fn contains(&self, whole: Word, wanted: Word) -> Evaluated<bool> {
        let among = |words| Ok(self.position(words, wanted)?.is_some());
        match (self.value(whole), self.value(wanted)) {
            (Value::Collection(view), _) if let Some(dict) = self.viewed(view) => match view.kind {
                Kind::Keys => among(&dict.items),
                Kind::Values => among(&dict.entries),
                _ => match self.items(wanted) {
                    &[key, entry] if let Some(at) = self.position(&dict.items, key)? => {
                        self.equals(dict.entries[at], entry)
                    }
                    _ => Ok(false),
                },
            },
            (Value::Collection(collection), _) => among(&collection.items),
            (Value::Text(text), Value::Text(part)) => {
                self.spend(text.len()).map(|()| text.contains(part))
            }
            _ => fault(
                format!(
                    "{} cannot be looked for in {}",
                    self.described(wanted),
                    self.described(whole)
                ),
                "put a list after `in`, as in face in [1, 2]",
            ),
        }
    }
}
