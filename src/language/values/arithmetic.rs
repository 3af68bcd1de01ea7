//! The operators that take two values and give a third.

use super::{Comparison, Number, Value, sequences};
use crate::language::mistake::{Worked, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    FloorOver,
    Remainder,
    Power,
    /// The first of the two, if they are equal; the second, if the first is unset.
    Lesser,
    Greater,
    Index,
    Compare(Comparison),
}

pub(super) fn too_large<T>() -> Worked<T> {
    fault(
        "this number grows too large",
        "whole numbers end at about 9 quintillion; cap it with min()",
    )
}

fn by_zero<T>() -> Worked<T> {
    fault("this divides by 0", "test the divisor first, or use max(1, …)")
}

impl Operator {
    pub(in crate::language) fn apply(self, left: &Value, right: &Value) -> Worked<Value> {
        let keep = |comparison: Comparison| {
            let takes_right = *left == Value::Unset || comparison.holds(right, left)?;
            Ok(if takes_right { right } else { left }.clone())
        };
        match (self, left.number().zip(right.number())) {
            (Self::Lesser, _) => keep(Comparison::Below),
            (Self::Greater, _) => keep(Comparison::Above),
            (Self::Index, _) => sequences::index(left, right),
            (Self::Compare(comparison), _) => comparison.holds(left, right).map(Value::Truth),
            (_, Some((Number::Whole(left), Number::Whole(right)))) => self.wholes(left, right),
            (_, Some((left, right))) => self.decimals(left.get(), right.get()),
            (Self::Plus, None) if let Some(joined) = sequences::joined(left, right) => joined,
            (Self::Times, None) if let Some(repeated) = sequences::repeated(left, right) => {
                repeated
            }
            (_, None) => self.misfit(left, right),
        }
    }

    fn wholes(self, left: i64, right: i64) -> Worked<Value> {
        let remainder = || left.wrapping_rem(right);
        let rounds_down = || remainder() != 0 && (left < 0) != (right < 0);
        let whole = match self {
            Self::FloorOver | Self::Remainder if right == 0 => return by_zero(),
            Self::FloorOver => {
                left.checked_div(right).map(|share| share - i64::from(rounds_down()))
            }
            Self::Remainder => Some(remainder() + if rounds_down() { right } else { 0 }),
            // Only 0, 1 and −1 have a higher power that fits, and for them its parity is enough.
            Self::Power if right >= 0 => left.checked_pow(right.min(64 + right % 2) as u32),
            Self::Over | Self::Power => return self.decimals(left as f64, right as f64),
            Self::Plus => left.checked_add(right),
            Self::Minus => left.checked_sub(right),
            _ => left.checked_mul(right),
        };
        whole.map_or_else(too_large, |whole| Ok(whole.into()))
    }

    fn decimals(self, left: f64, right: f64) -> Worked<Value> {
        let rest = || left % right;
        let rounds_down = || rest() != 0.0 && (rest() < 0.0) != (right < 0.0);
        Value::decimal(match self {
            Self::Plus => left + right,
            Self::Minus => left - right,
            Self::Times => left * right,
            Self::Power if left == 0.0 && right < 0.0 => return by_zero(),
            Self::Power if left < 0.0 && right.fract() != 0.0 => {
                return fault("a negative number has no root", "use abs() or max(0, …) first");
            }
            Self::Power => pxfm::f_pow(left, right),
            _ if right == 0.0 => return by_zero(),
            Self::FloorOver => {
                let share = ((left - rest()) / right - f64::from(rounds_down())).round();
                share.copysign(left / right)
            }
            Self::Remainder if rounds_down() => rest() + right,
            Self::Remainder => rest().copysign(right),
            _ => left / right,
        })
    }

    fn misfit(self, left: &Value, right: &Value) -> Worked<Value> {
        let (first, second) = (left.described(), right.described());
        let message = match self {
            Self::Plus => format!("{second} cannot be added to {first}"),
            Self::Minus => format!("{second} cannot be taken from {first}"),
            Self::Times => format!("{first} cannot be multiplied by {second}"),
            Self::Power => format!("{first} cannot be raised to {second}"),
            _ => format!("{first} cannot be divided by {second}"),
        };
        let fix = match (left, right) {
            (Value::Metric(_), _) | (_, Value::Metric(_)) => {
                "a metric is only added to, with add(); keep a count of your own to read it"
            }
            (Value::Text(_), _) | (_, Value::Text(_)) => {
                "to put a number into text, write f\"… {number}\"; to roll dice, roll(\"2d6\")"
            }
            (Value::None, _) | (_, Value::None) => {
                "a function gives None unless it ends in `return` with a value"
            }
            _ => "give it two numbers",
        };
        fault(message, fix)
    }
}
