//! Reads what users ask of a figure: bounds, a target, or a condition on a trial.

use super::Measure;
use super::values;
use crate::engine::Sheet;
use crate::error::{DiagnosticKind::BadValue, Error, Fault};
use crate::keys::spelling;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Equal,
    Unequal,
    AtLeast,
    AtMost,
    Above,
    Below,
}

impl Sign {
    /// Splits a text into what stands before its sign, the sign, and what follows, if it has a
    /// sign.
    fn split(typed: &str) -> Result<Option<(&str, Self, &str)>, Fault> {
        let is_of_a_sign = |c: char| "<>=!≥≤≠".contains(c);
        let (Some(start), Some(last)) = (typed.find(is_of_a_sign), typed.rfind(is_of_a_sign))
        else {
            return Ok(None);
        };
        let (name, written) =
            (typed[..start].trim(), &typed[start..typed.ceil_char_boundary(last + 1)]);
        let misspelt =
            |right: &str| Err((format!("`{written}` is no sign"), format!("write {right}").into()));
        // A mark at either end of the name is part of a sign, as in `/=`.
        let is_a_name = name.trim_matches(|c: char| !c.is_alphanumeric()) == name;
        let misshapen = || {
            let fix = "write a name, one of = != < <= > >=, and a value; give each bound by itself";
            Err(("this is not one name, one sign and one value".into(), fix.into()))
        };
        let sign = match written {
            _ if !is_a_name => return misshapen(),
            "=" | "==" => Self::Equal,
            "!=" | "≠" => Self::Unequal,
            ">=" | "≥" => Self::AtLeast,
            "<=" | "≤" => Self::AtMost,
            ">" => Self::Above,
            "<" => Self::Below,
            "=<" | "< =" => return misspelt("<="),
            "=>" | "> =" => return misspelt(">="),
            "<>" | "=!" | "!==" => return misspelt("!="),
            _ => return misshapen(),
        };
        Ok(Some((name, sign, typed[start + written.len()..].trim())))
    }

    /// Says whether `figure SIGN bound` is true. Exact figures carry the rounding of many sums, so
    /// 0.7 must not fail `>= 0.7`.
    pub(crate) fn holds(self, figure: f64, bound: f64) -> bool {
        let (ahead, slack) = (figure - bound, 1e-9 * bound.abs());
        match self {
            Self::Equal => ahead.abs() <= slack,
            Self::Unequal => ahead.abs() > slack,
            Self::AtLeast => ahead >= -slack,
            Self::AtMost => ahead <= slack,
            Self::Above => ahead > slack,
            Self::Below => ahead < -slack,
        }
    }

    /// Says whether it holds between two amounts that are in this order.
    pub(super) fn orders(self, order: Ordering) -> bool {
        self.holds(f64::from(order as i8), 0.0)
    }

    /// Gives the words that stand for the sign before an amount.
    pub(crate) fn in_words(self) -> &'static str {
        ["", "other than ", "at least ", "at most ", "above ", "below "][self as usize]
    }
}

/// A condition holds a figure against an amount, as in `success>=70%`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub(crate) measure: Measure,
    pub(crate) sign: Sign,
    pub(crate) amount: f64,
}

impl Condition {
    fn read(
        typed: &str,
        sheet: &Sheet,
        signs: impl Fn(Sign) -> bool,
        misshapen: Fault,
    ) -> Result<Self, Fault> {
        let (name, sign, value) =
            Sign::split(typed)?.filter(|(_, sign, _)| signs(*sign)).ok_or(misshapen)?;
        let measure = Measure::asked_for(name, sheet)?;
        Ok(Self { amount: measure.amount(value)?, measure, sign })
    }

    /// Reads a condition on one trial, such as `fatigue<=1`, `success=1`, `outcome=failed`.
    pub(crate) fn parse(typed: &str, sheet: &Sheet) -> Result<Self, Error> {
        let spelt_out = match Sign::split(typed).unwrap_or_default() {
            Some((name, sign @ (Sign::Equal | Sign::Unequal), value))
                if spelling::folded(name) == "outcome" =>
            {
                format!("outcome.{value}={}", u8::from(sign == Sign::Equal))
            }
            Some((name, Sign::Equal, value)) if let Some(truth) = values::truth(value) => {
                format!("{name}={}", u8::from(truth))
            }
            _ => typed.to_string(),
        };
        let misshapen = (
            "this has no =, <= or >=".into(),
            "write it in quotes, as in --where \"fatigue<=1\"".into(),
        );
        let condition = Self::read(&spelt_out, sheet, |_| true, misshapen).and_then(|condition| {
            let Self { measure, amount, .. } = &condition;
            if measure.metric().is_some_and(|metric| *measure != Measure::mean(metric))
                || !measure.has_value_per_trial()
            {
                Err((
                    format!("`{measure}` is a figure of many trials, not of one"),
                    "name a metric, `success` or an outcome".into(),
                ))
            } else if measure.metric().is_none() && amount.fract() != 0.0 {
                Err((
                    format!("in one trial, `{measure}` is 1 or 0"),
                    format!("write {measure}=1 or {measure}=0").into(),
                ))
            } else {
                Ok(condition)
            }
        });
        condition.map_err(|fault| Error::in_typed(BadValue, typed, fault))
    }

    /// Reads a target for `tune`, such as `success=0.7`, or `success>=0.7`.
    pub(crate) fn target(typed: &str, sheet: &Sheet) -> Result<Self, Error> {
        let misshapen = (
            "a target is one figure".into(),
            "write success=0.7, or in quotes \"success>=0.7\"".into(),
        );
        Self::read(typed, sheet, |sign| sign != Sign::Unequal, misshapen)
            .map_err(|fault| Error::in_typed(BadValue, typed, fault))
    }
}

/// A demand sets bounds on a figure.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Demand {
    pub(crate) measure: Measure,
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    /// A strict demand is not met by a figure that equals a bound.
    pub(crate) is_strict: bool,
}

/// This is an entry of `[expect]` as it was typed, since its measure is known only once the ritual
/// is.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub(super) measure: String,
    pub(super) min: Option<String>,
    pub(super) max: Option<String>,
}

impl Expectation {
    pub(super) fn resolve(&self, sheet: &Sheet) -> Result<Demand, Fault> {
        let measure = Measure::resolve(self.measure.trim(), sheet)?;
        let bound =
            |typed: &Option<String>| typed.as_ref().map(|typed| measure.amount(typed)).transpose();
        match (bound(&self.min)?, bound(&self.max)?) {
            (Some(min), Some(max)) if min > max => {
                Err(("`min` is above `max`".into(), "swap them".into()))
            }
            (min, max) => Ok(Demand { measure, min, max, is_strict: false }),
        }
    }
}

impl Demand {
    /// Reads `METRIC>=X` or `METRIC<=X`, or `>` or `<`.
    pub(crate) fn parse(typed: &str, sheet: &Sheet) -> Result<Self, Error> {
        let no_sign = (
            "this has no >= or <=".into(),
            "write it in quotes, as in --require \"success>=0.7\"".into(),
        );
        let Condition { measure, sign, amount } = Condition::read(
            typed,
            sheet,
            |sign| !matches!(sign, Sign::Equal | Sign::Unequal),
            no_sign,
        )
        .map_err(|fault| Error::in_typed(BadValue, typed, fault))?;
        let is_min = matches!(sign, Sign::AtLeast | Sign::Above);
        let (min, max) = (is_min.then_some(amount), (!is_min).then_some(amount));
        Ok(Self { measure, min, max, is_strict: matches!(sign, Sign::Above | Sign::Below) })
    }

    /// Says whether any figure from `low` to `high` would meet it.
    pub(crate) fn allows(&self, low: f64, high: f64) -> bool {
        let [over, under] =
            if self.is_strict { [Sign::Above, Sign::Below] } else { [Sign::AtLeast, Sign::AtMost] };
        self.min.is_none_or(|min| over.holds(high, min))
            && self.max.is_none_or(|max| under.holds(low, max))
    }
}
