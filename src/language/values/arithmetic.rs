//! This file implements the binary operators on any values.

use super::heap::{Heap, Kind, Value};
use super::numbers::Number;
use super::{Comparator, Word};
use crate::language::mistake::{Evaluated, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    FloorOver,
    Remainder,
    Power,
    Union,
    Intersection,
    ExclusiveOr,
    /// `Lesser` and `Greater` yield the first operand if both are equal, and the second if the
    /// first is unset.
    Lesser,
    Greater,
    Index,
    Compare(Comparator),
}

impl Operator {
    pub(in crate::language) fn is_for_sets(self) -> bool {
        matches!(self, Self::Union | Self::Intersection | Self::ExclusiveOr)
    }

    pub(in crate::language) fn sign(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Over => "/",
            Self::FloorOver => "//",
            Self::Remainder => "%",
            Self::Power => "**",
            Self::Union => "|",
            Self::Intersection => "&",
            Self::ExclusiveOr => "^",
            Self::Lesser => "min",
            Self::Greater => "max",
            Self::Index => "at",
            Self::Compare(comparison) => comparison.sign(),
        }
    }
}

impl Heap {
    pub(in crate::language) fn combine(
        &mut self,
        operator: Operator,
        left: Word,
        right: Word,
    ) -> Evaluated<Word> {
        let keep = |comparison| {
            let takes_right = left == Word::UNSET || self.holds(comparison, right, left)?;
            Ok(if takes_right { right } else { left })
        };
        match (operator, self.number(left).zip(self.number(right))) {
            (Operator::Lesser, _) => keep(Comparator::Below),
            (Operator::Greater, _) => keep(Comparator::Above),
            (Operator::Index, _) => self.index(left, right),
            (Operator::Compare(comparison), _) => {
                self.holds(comparison, left, right).map(Word::truth)
            }
            (_, Some((Number::Whole(first), Number::Whole(second)))) => {
                let whole = self.on_wholes(operator, first, second)?;
                let is_a_truth = operator.is_for_sets() && left.is_a_truth() && right.is_a_truth();
                Ok(if is_a_truth { Word::truth(whole != Word::ZERO) } else { whole })
            }
            (_, Some((first, second))) if !operator.is_for_sets() => {
                self.on_decimals(operator, first.get(), second.get())
            }
            (Operator::Plus, _) if let Some(joined) = self.joined(left, right) => joined,
            (Operator::Times, _) if let Some(repeated) = self.repeated(left, right) => repeated,
            _ if let Some(result) = self.on_tables(operator, left, right) => result,
            _ => self.misfit(operator, left, right),
        }
    }

    /// Implements augmented assignment, which mutates a list, a set or a dict in place. A constant
    /// is copied.
    pub(in crate::language) fn update(
        &mut self,
        operator: Operator,
        left: Word,
        right: Word,
    ) -> Evaluated<Word> {
        match self.kind(left) {
            Some(Kind::List) if operator == Operator::Plus => {
                let list = if left.is_a_container() { left } else { self.copy(left)? };
                self.extend(list, right).map(|()| list)
            }
            Some(kind) if left.is_a_container() && kind != Kind::Tuple && !kind.is_a_view() => {
                let result = self.combine(operator, left, right)?;
                let result = self.change(result, 0)?;
                let moved = [&mut result.items, &mut result.entries].map(std::mem::take);
                let changed = self.change(left, 0)?;
                [changed.items, changed.entries] = moved;
                Ok(left)
            }
            _ => self.combine(operator, left, right),
        }
    }

    #[cold]
    fn misfit(&self, operator: Operator, left: Word, right: Word) -> Evaluated<Word> {
        let (first, second) = (self.described(left), self.described(right));
        let message = match operator {
            Operator::Plus => format!("{second} cannot be added to {first}"),
            Operator::Minus => format!("{second} cannot be taken from {first}"),
            Operator::Times => format!("{first} cannot be multiplied by {second}"),
            Operator::Power => format!("{first} cannot be raised to {second}"),
            _ if operator.is_for_sets() => {
                format!("{} cannot join {first} and {second}", operator.sign())
            }
            _ => format!("{first} cannot be divided by {second}"),
        };
        let fix = match (self.value(left), self.value(right)) {
            (Value::Metric(_), _) | (_, Value::Metric(_)) => {
                "a metric is only added to, with add(); keep a count of your own to read it"
            }
            (Value::None, _) | (_, Value::None) => {
                "a function gives None unless it ends in `return` with a value, and so do append() and sort()"
            }
            _ if operator.is_for_sets() => {
                "give it two sets; for conditions write `and` or `or`, and for a power write **"
            }
            (Value::Collection(it), _) if it.kind == Kind::List && operator == Operator::Plus => {
                "a list is added only to a list: write items + [item], or sum(items) for its total"
            }
            (Value::Text(_), _) | (_, Value::Text(_)) => {
                "to put a number into text, write f\"… {number}\"; to roll dice, roll(\"2d6\")"
            }
            _ => "give it two numbers",
        };
        fault(message, fix)
    }
}
