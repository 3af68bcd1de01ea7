//! The functions that need no table.

use super::arithmetic::too_large;
use super::{Kind, Number, Operator, Value, sequences};
use crate::language::limits::MOST_ITEMS;
use crate::language::mistake::{Worked, fault};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Builtin {
    Abs,
    Ceil,
    Floor,
    Int,
    Len,
    /// Of a start, a stop and a step.
    Range,
    /// Of a number, and its places or `None`.
    Round,
    /// Of a list, and whether to reverse it.
    Sorted,
    Not,
    Negative,
    Positive,
    /// Of a list, a start, a stop and a step.
    Slice,
    /// Of the greatest or least that was found, and what to give if there was none.
    Found,
    Make(Kind),
    /// For a trace: ` + 2 ability`, and `3 successes`.
    Term,
    Counted,
}

impl Builtin {
    /// The compiler sees to the number of arguments.
    pub(in crate::language) fn apply(self, of: Vec<Value>) -> Worked<Value> {
        match (self, of.as_slice()) {
            (Self::Make(Kind::Dict), _) => sequences::dict(of),
            (Self::Make(kind), _) => Value::items(kind, of),
            (Self::Not, [value]) => Ok((!value.is_true()).into()),
            (Self::Len, [value]) => Ok((value.each()?.len() as i64).into()),
            (Self::Slice, [items, start, stop, step]) => {
                sequences::slice(items, [start, stop, step])
            }
            (Self::Range, [start, stop, step]) => {
                let [start, stop, step] =
                    [start, stop, step].map(|end| end.whole_as("a range's end"));
                let numbers = sequences::counting(start?, stop?, step?)?.take(MOST_ITEMS + 1);
                Value::items(Kind::Range, numbers.map(Value::Whole).collect())
            }
            (Self::Term, [amount, why]) => Value::text(match number(amount)?.get() {
                0.0 => String::new(),
                amount => format!(
                    " {} {} {why}",
                    if amount < 0.0 { '−' } else { '+' },
                    words::number(amount.abs())
                ),
            }),
            (Self::Counted, [amount, unit]) => {
                Value::text(words::count(number(amount)?.get(), &unit.to_string()))
            }
            (Self::Sorted, [items, reverse]) => sorted(items, reverse.is_true()),
            (Self::Found, [Value::Unset, Value::Unset]) => {
                fault("there is nothing to take the greatest or least of", "add default=0")
            }
            (Self::Found, [Value::Unset, value] | [value, _]) => Ok(value.clone()),
            (Self::Int, [Value::Text(text)]) if let Ok(whole) = text.trim().parse() => {
                Ok(Value::Whole(whole))
            }
            (Self::Round, [value, places]) if !matches!(places, Value::None | Value::Unset) => {
                rounded(number(value)?, places.whole_as("the number of places")?)
            }
            _ => self.of_a_number(number(&of[0])?),
        }
    }

    fn of_a_number(self, number: Number) -> Worked<Value> {
        let whole = |decimal: f64| match i64::try_from(decimal as i128) {
            Ok(whole) => Ok(whole.into()),
            Err(_) => too_large(),
        };
        match (self, number) {
            (Self::Negative, Number::Whole(whole)) | (Self::Abs, Number::Whole(whole @ ..0)) => {
                Operator::Minus.apply(&Value::Whole(0), &Value::Whole(whole))
            }
            (_, Number::Whole(whole)) => Ok(whole.into()),
            (Self::Negative, Number::Decimal(decimal)) => Ok((-decimal).into()),
            (Self::Abs, Number::Decimal(decimal)) => Ok(decimal.abs().into()),
            (Self::Ceil, Number::Decimal(decimal)) => whole(decimal.ceil()),
            (Self::Floor, Number::Decimal(decimal)) => whole(decimal.floor()),
            (Self::Int, Number::Decimal(decimal)) => whole(decimal.trunc()),
            (Self::Round, Number::Decimal(decimal)) => whole(decimal.round_ties_even()),
            (_, Number::Decimal(decimal)) => Ok(decimal.into()),
        }
    }
}

fn number(value: &Value) -> Worked<Number> {
    let misfit = || fault(format!("this needs a number, not {}", value.described()), "give it one");
    value.number().map_or_else(misfit, Ok)
}

/// Halves go to the even neighbour.
fn rounded(number: Number, places: i64) -> Worked<Value> {
    let to_tens = |whole: i128, has_more: bool| {
        let unit = 10i128.pow(places.clamp(-30, 0).unsigned_abs() as u32);
        let (down, twice_over) = (whole.div_euclid(unit), 2 * whole.rem_euclid(unit));
        unit * (down
            + i128::from(twice_over > unit || twice_over == unit && (has_more || down % 2 != 0)))
    };
    match number {
        Number::Whole(whole) => i64::try_from(to_tens(whole.into(), false))
            .map_or_else(|_| too_large(), |n| Ok(n.into())),
        Number::Decimal(decimal) if places >= 0 => Value::decimal(
            format!("{decimal:.*}", places.min(400) as usize).parse().unwrap_or(decimal),
        ),
        Number::Decimal(decimal) if decimal.abs() > 1e30 => too_large(),
        Number::Decimal(decimal) => Ok((to_tens(decimal.floor() as i128, decimal.fract() != 0.0)
            as f64)
            .copysign(decimal)
            .into()),
    }
}

/// Equal items keep their order.
fn sorted(items: &Value, reverse: bool) -> Worked<Value> {
    let turn = |values: &mut Vec<Value>| {
        if reverse {
            values.reverse();
        }
    };
    let (mut values, mut sorted) =
        (items.each()?.into_owned(), Value::items(Kind::List, Vec::new())?);
    turn(&mut values);
    values.into_iter().try_for_each(|value| sorted.gather(value, true))?;
    let mut values = sorted.each()?.into_owned();
    turn(&mut values);
    Value::items(Kind::List, values)
}
