//! Equality, order and membership.

use super::{Items, Kind, Number, Value};
use crate::language::mistake::{Worked, fault};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Comparison {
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

impl Comparison {
    pub(in crate::language) fn holds(self, left: &Value, right: &Value) -> Worked<bool> {
        Ok(match self {
            Self::Equal => left.equals(right),
            Self::Unequal => !left.equals(right),
            Self::Below => left.order(right)?.is_lt(),
            Self::AtMost => left.order(right)?.is_le(),
            Self::Above => left.order(right)?.is_gt(),
            Self::AtLeast => left.order(right)?.is_ge(),
            Self::In => right.contains(left)?,
            Self::NotIn => !right.contains(left)?,
            Self::Is => left == right,
            Self::IsNot => left != right,
        })
    }
}

impl Number {
    fn order(self, other: Self) -> Ordering {
        let exactly = |number| match number {
            Self::Whole(whole) => i128::from(whole),
            Self::Decimal(decimal) => decimal as i128,
        };
        let roughly = self.get().partial_cmp(&other.get()).unwrap_or(Ordering::Equal);
        roughly.then_with(|| exactly(self).cmp(&exactly(other)))
    }
}

impl Items {
    pub(super) fn position(&self, wanted: &Value) -> Option<usize> {
        self.values.iter().position(|value| value.equals(wanted))
    }

    fn equals(&self, other: &Self) -> bool {
        let is_matched = |at: usize| match self.kind {
            Kind::Dict => other
                .position(&self.values[at])
                .is_some_and(|there| self.entries[at].equals(&other.entries[there])),
            _ => self.values[at].equals(&other.values[at]),
        };
        (self.kind, self.values.len()) == (other.kind, other.values.len())
            && (0..self.values.len()).all(is_matched)
    }
}

impl Value {
    pub(in crate::language) fn equals(&self, other: &Self) -> bool {
        match (self, other, self.number().zip(other.number())) {
            (.., Some((left, right))) => left.order(right).is_eq(),
            (Self::Items(left), Self::Items(right), _) => left.equals(right),
            _ => self == other,
        }
    }

    pub(super) fn order(&self, other: &Self) -> Worked<Ordering> {
        match (self, other, self.number().zip(other.number())) {
            (.., Some((left, right))) => Ok(left.order(right)),
            (Self::Text(left), Self::Text(right), _) => Ok(left.cmp(right)),
            (Self::Items(left), Self::Items(right), _)
                if left.kind == right.kind && matches!(left.kind, Kind::Tuple | Kind::List) =>
            {
                match left.values.iter().zip(&right.values).find(|(a, b)| !a.equals(b)) {
                    Some((left, right)) => left.order(right),
                    None => Ok(left.values.len().cmp(&right.values.len())),
                }
            }
            _ => fault(
                format!("{} is neither more nor less than {}", self.described(), other.described()),
                "compare two numbers, or test with == or `is None` first",
            ),
        }
    }

    pub(in crate::language) fn contains(&self, wanted: &Self) -> Worked<bool> {
        match (self, wanted) {
            (Self::Items(items), _) => Ok(items.position(wanted).is_some()),
            (Self::Text(text), Self::Text(part)) => Ok(text.contains(part.as_str())),
            _ => fault(
                format!("{} cannot be looked for in {}", wanted.described(), self.described()),
                "put a list after `in`, as in face in [1, 2]",
            ),
        }
    }
}
