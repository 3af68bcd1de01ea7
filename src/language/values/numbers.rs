//! This file implements arithmetic and rounding on whole numbers and decimals.

use super::heap::{Heap, Value};
use super::word::Word;
use super::{Builtin, Operator};
use crate::error::Fault;
use crate::language::mistake::{Evaluated, fault};
use std::cmp::Ordering;

/// `True` counts as the whole number 1.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Whole(i64),
    Decimal(f64),
}

impl Number {
    pub(super) fn get(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Decimal(decimal) => decimal,
        }
    }

    pub(super) fn order(self, other: Self) -> Ordering {
        let exactly = |number| match number {
            Self::Whole(whole) => i128::from(whole),
            Self::Decimal(decimal) => decimal as i128,
        };
        let roughly = self.get().partial_cmp(&other.get()).unwrap_or(Ordering::Equal);
        roughly.then_with(|| exactly(self).cmp(&exactly(other)))
    }
}

pub(super) fn too_large<T>() -> Evaluated<T> {
    fault(
        "this number grows too large",
        "whole numbers end at about 9 quintillion; cap it with min()",
    )
}

/// Says whether a fault is of sound arithmetic on numbers for which it has no result.
pub(in crate::language) fn has_no_result(fault: &Fault) -> bool {
    let all: [Evaluated<()>; 4] = [too_large(), by_zero(), no_root(), no_logarithm()];
    all.into_iter().any(|it| it.is_err_and(|it| *it == *fault))
}

fn no_logarithm<T>() -> Evaluated<T> {
    fault("only a number above 0 has a logarithm", "use max(1, …) first")
}

fn by_zero<T>() -> Evaluated<T> {
    fault("this divides by 0", "test the divisor first, or use max(1, …)")
}

fn no_root<T>() -> Evaluated<T> {
    fault("a negative number has no root", "use abs() or max(0, …) first")
}

impl Heap {
    #[inline]
    pub(super) fn number(&self, word: Word) -> Option<Number> {
        match self.value(word) {
            Value::Truth(truth) => Some(Number::Whole(truth.into())),
            Value::Whole(whole) => Some(Number::Whole(whole)),
            Value::Decimal(decimal) => Some(Number::Decimal(decimal)),
            _ => None,
        }
    }

    #[inline]
    pub(in crate::language) fn amount(&self, word: Word) -> Option<f64> {
        self.number(word).map(Number::get)
    }

    #[inline]
    pub(in crate::language) fn as_whole(&self, word: Word) -> Option<i64> {
        if let Number::Whole(whole) = self.number(word)? { Some(whole) } else { None }
    }

    /// `role` starts the sentence of a fault, as "an index" does.
    #[inline]
    pub(in crate::language) fn whole_as(&self, word: Word, role: &str) -> Evaluated<i64> {
        self.as_whole(word).map_or_else(|| self.is_not_whole(word, role), Ok)
    }

    #[cold]
    fn is_not_whole(&self, word: Word, role: &str) -> Evaluated<i64> {
        let fix = match self.value(word) {
            Value::Decimal(_) => "divide with // in place of /, or use floor(), ceil() or round()",
            _ => "give a whole number",
        };
        fault(format!("{role} must be a whole number, and this is {}", self.described(word)), fix)
    }

    pub(super) fn needs_a_number(&self, word: Word) -> Evaluated<Number> {
        let misfit =
            || fault(format!("this needs a number, not {}", self.described(word)), "give it one");
        self.number(word).map_or_else(misfit, Ok)
    }

    pub(super) fn on_wholes(
        &mut self,
        operator: Operator,
        left: i64,
        right: i64,
    ) -> Evaluated<Word> {
        let remainder = || left.wrapping_rem(right);
        let rounds_down = || remainder() != 0 && (left < 0) != (right < 0);
        let whole = match operator {
            Operator::FloorOver | Operator::Remainder if right == 0 => return by_zero(),
            Operator::FloorOver => {
                left.checked_div(right).map(|share| share - i64::from(rounds_down()))
            }
            Operator::Remainder => Some(remainder() + if rounds_down() { right } else { 0 }),
            // Only 0, 1 and −1 have a higher power that fits, and for them its parity is enough.
            Operator::Power if right >= 0 => left.checked_pow(right.min(64 + right % 2) as u32),
            Operator::Plus => left.checked_add(right),
            Operator::Minus => left.checked_sub(right),
            Operator::Times => left.checked_mul(right),
            Operator::Union => Some(left | right),
            Operator::Intersection => Some(left & right),
            Operator::ExclusiveOr => Some(left ^ right),
            _ => return self.on_decimals(operator, left as f64, right as f64),
        };
        whole.map_or_else(too_large, |whole| Ok(self.whole(whole)))
    }

    pub(super) fn on_decimals(
        &mut self,
        operator: Operator,
        left: f64,
        right: f64,
    ) -> Evaluated<Word> {
        let rest = || left % right;
        let rounds_down = || rest() != 0.0 && (rest() < 0.0) != (right < 0.0);
        self.decimal(match operator {
            Operator::Plus => left + right,
            Operator::Minus => left - right,
            Operator::Times => left * right,
            Operator::Power if left == 0.0 && right < 0.0 => return by_zero(),
            Operator::Power if left < 0.0 && right.fract() != 0.0 => return no_root(),
            Operator::Power => pxfm::f_pow(left, right),
            _ if right == 0.0 => return by_zero(),
            Operator::FloorOver => {
                let share = ((left - rest()) / right - f64::from(rounds_down())).round();
                share.copysign(left / right)
            }
            Operator::Remainder if rounds_down() => rest() + right,
            Operator::Remainder => rest().copysign(right),
            _ => left / right,
        })
    }

    pub(super) fn of_a_number(&mut self, function: Builtin, word: Word) -> Evaluated<Word> {
        let rounded = match (function, self.needs_a_number(word)?) {
            (Builtin::Float, number) => return self.decimal(number.get()),
            (Builtin::Sqrt, number) if number.get() < 0.0 => return no_root(),
            (Builtin::Sqrt, number) => return self.decimal(number.get().sqrt()),
            (Builtin::Negative, Number::Whole(whole))
            | (Builtin::Abs, Number::Whole(whole @ ..0)) => {
                return self.on_wholes(Operator::Minus, 0, whole);
            }
            (_, Number::Whole(whole)) => return Ok(self.whole(whole)),
            (Builtin::Negative, Number::Decimal(decimal)) => return self.decimal(-decimal),
            (Builtin::Abs, Number::Decimal(decimal)) => return self.decimal(decimal.abs()),
            (Builtin::Ceil, Number::Decimal(decimal)) => decimal.ceil(),
            (Builtin::Floor, Number::Decimal(decimal)) => decimal.floor(),
            (Builtin::Int, Number::Decimal(decimal)) => decimal.trunc(),
            (Builtin::Round, Number::Decimal(decimal)) => decimal.round_ties_even(),
            (_, Number::Decimal(_)) => return Ok(word),
        };
        self.wide_whole(rounded as i128)
    }

    fn wide_whole(&mut self, whole: i128) -> Evaluated<Word> {
        i64::try_from(whole).map_or_else(|_| too_large(), |whole| Ok(self.whole(whole)))
    }

    /// Halves go to the even neighbour.
    pub(super) fn rounded(&mut self, word: Word, places: i64) -> Evaluated<Word> {
        let to_tens = |whole: i128, has_more: bool| {
            let unit = 10i128.pow(places.clamp(-30, 0).unsigned_abs() as u32);
            let (down, twice_over) = (whole.div_euclid(unit), 2 * whole.rem_euclid(unit));
            let goes_up = twice_over > unit || twice_over == unit && (has_more || down % 2 != 0);
            unit * (down + i128::from(goes_up))
        };
        match self.needs_a_number(word)? {
            Number::Whole(whole) => self.wide_whole(to_tens(whole.into(), false)),
            Number::Decimal(decimal) if places >= 0 => {
                let digits = format!("{decimal:.*}", places.min(400) as usize);
                self.spend(4 * digits.len())?;
                self.decimal(digits.parse().unwrap_or(decimal))
            }
            Number::Decimal(decimal) if decimal.abs() > 1e30 => too_large(),
            Number::Decimal(decimal) => {
                let rounded = to_tens(decimal.floor() as i128, decimal.fract() != 0.0);
                self.decimal((rounded as f64).copysign(decimal))
            }
        }
    }

    pub(super) fn logarithm(&mut self, word: Word, base: Option<Word>) -> Evaluated<Word> {
        let natural = |word: Word| -> Evaluated<f64> {
            match self.needs_a_number(word)?.get() {
                ..=0.0 => no_logarithm(),
                number => Ok(pxfm::f_log(number)),
            }
        };
        let (of_the_number, of_the_base) = (natural(word)?, base.map_or(Ok(1.0), natural)?);
        self.on_decimals(Operator::Over, of_the_number, of_the_base)
    }

    pub(super) fn combinations(&mut self, all: Word, chosen: Word) -> Evaluated<Word> {
        let [all, chosen] = [all, chosen].map(|word| self.whole_as(word, "a count"));
        let (all @ 0.., chosen @ 0..) = (i128::from(all?), i128::from(chosen?)) else {
            return fault("comb() takes no number below 0", "use max(0, …) first");
        };
        let mut ways = i128::from(chosen <= all);
        for taken in 0..chosen.min(all - chosen) {
            ways = ways * (all - taken) / (taken + 1);
            if ways > i128::from(i64::MAX) {
                return too_large();
            }
        }
        self.wide_whole(ways)
    }
}
