//! Keys, metrics and outcomes, from the values that their declarations were given.

use super::kept_for_good;
use super::mistake::{Worked, fault};
use super::values::{Kind, Symbol, Value};
use crate::engine::{Metric, Outcome, Tone};
use crate::keys::{Key, Shape, number_value, spelling};
use crate::words::{list, printable, shortened};

const LONGEST_LIST: usize = 1000;

/// A key that a rule file declares.
#[derive(Debug)]
pub(crate) struct OwnKey {
    pub(crate) table: &'static str,
    pub(crate) key: Key,
    /// Whether a player decides it.
    pub(crate) is_the_players: bool,
}

fn given(value: &Value) -> Option<&Value> {
    Some(value).filter(|value| !matches!(value, Value::Unset | Value::None))
}

/// As one line.
pub(super) fn prose(value: &Value, role: &str, most: usize) -> Worked<String> {
    let is_a_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    match value.as_text() {
        // Each cell of a sweep declares its outcomes again.
        Some(text)
            if text.len() <= most && text.as_bytes().split(|&byte| byte == b' ').all(is_a_word) =>
        {
            Ok(text.into())
        }
        Some(text) => {
            Ok(shortened(&Vec::from_iter(printable(text).split_whitespace()).join(" "), most))
        }
        None => fault(
            format!("{role} must be text, and this is {}", value.described()),
            "put it in quotes",
        ),
    }
}

fn one_of<T: Copy>(value: &Value, role: &str, options: &[(&str, T)]) -> Worked<Option<T>> {
    let Some(value) = given(value) else { return Ok(None) };
    match options.iter().find(|(name, _)| value.as_text() == Some(name)) {
        Some((_, option)) => Ok(Some(*option)),
        None => {
            let names = list(options.iter().map(|(name, _)| format!("{name:?}")), "or");
            fault(format!("{} is no {role}", value.described()), format!("write {names}"))
        }
    }
}

fn switch(value: &Value, name: &str, usual: bool) -> Worked<bool> {
    match given(value) {
        Some(Value::Text(_)) => {
            fault(format!("`{name}` takes True or False"), "leave the quotes out")
        }
        value => Ok(value.map_or(usual, Value::is_true)),
    }
}

pub(super) fn key(table: &'static str, name: &'static str, arguments: &[Value]) -> Worked<OwnKey> {
    let [default, meaning, min, max, choices, ruling, player] = arguments else {
        unreachable!("the compiler binds them")
    };
    let ends = [given(min), given(max)];
    let (shape, default) = match (default, given(choices)) {
        (Value::Items(items), None)
            if items.kind != Kind::Dict && items.values.len() <= LONGEST_LIST =>
        {
            let numbers = items.values.iter().map(|item| match item {
                Value::Whole(_) | Value::Decimal(_) => Ok(number(item, ends)?.1),
                _ => fault(
                    format!("a key's list holds numbers, not {}", item.described()),
                    "use a number for each",
                ),
            });
            let (range, numbers) = (range(ends)?, numbers.collect::<Worked<Vec<_>>>()?);
            (
                Shape::List(Box::new(Shape::Number { range, step: 1.0 }), 0..=LONGEST_LIST),
                numbers.into(),
            )
        }
        (Value::Whole(_) | Value::Decimal(_), None) => number(default, ends)?,
        _ if ends != [None; 2] => {
            return fault(
                "`min` and `max` are only for a number with no `choices`",
                "leave them out",
            );
        }
        (Value::Truth(truth), None) => (Shape::Switch, (*truth).into()),
        (Value::Text(_) | Value::Whole(_), Some(choices)) => among(default, choices)?,
        (Value::Text(_), None) => {
            return fault(
                "a key that is text needs its choices",
                "add choices=[\"this\", \"that\"]",
            );
        }
        _ => {
            let fix = "give a whole number, a decimal, True or False, text or a whole number with `choices`, or a list of up to 1,000 numbers";
            return fault(format!("{} cannot be this key's default", default.described()), fix);
        }
    };
    let mut key = Key::from(shape)
        .named(name, kept_for_good(&prose(meaning, "a key's meaning", 500)?))
        .or(default);
    key.starter = table != "rules";
    if let Some(ruling) = given(ruling) {
        key = key.ruling(kept_for_good(&prose(ruling, "a ruling", 500)?));
    }
    Ok(OwnKey { table, key, is_the_players: switch(player, "player", false)? })
}

fn range([min, max]: [Option<&Value>; 2]) -> Worked<std::ops::RangeInclusive<f64>> {
    let end = |end: Option<&Value>, usual| match end {
        Some(end) => end.amount().map_or_else(
            || fault(format!("{} is no `min` or `max`", end.described()), "give a number"),
            Ok,
        ),
        None => Ok(usual),
    };
    Ok(end(min, Shape::NO_MIN as f64)?..=end(max, Shape::NO_MAX as f64)?)
}

fn number(default: &Value, ends: [Option<&Value>; 2]) -> Worked<(Shape, serde_json::Value)> {
    let (range, amount) = (range(ends)?, default.amount().unwrap_or_default());
    if !range.contains(&amount) {
        return fault(
            format!("the default, {default}, is not between `min` and `max`"),
            "change one of the three",
        );
    }
    Ok(match *default {
        Value::Whole(whole) => {
            let [min, max] =
                [range.start().ceil(), range.end().floor()].map(|end| i128::from(end as i64));
            (Shape::Whole(min..=max), whole.into())
        }
        _ if range == (0.0..=1.0) => (Shape::Chance, number_value(amount)),
        _ => {
            let step = if amount == 0.0 {
                1.0
            } else {
                10f64.powi(amount.abs().log10().floor() as i32 - 1).max(0.01)
            };
            (Shape::Number { range, step }, number_value(amount))
        }
    })
}

fn among(default: &Value, choices: &Value) -> Worked<(Shape, serde_json::Value)> {
    let all = if let Value::Items(items) = choices { items.values.as_slice() } else { &[] };
    if !all.contains(default) || all.len() > 100 {
        return fault(
            format!(
                "`choices` must be a list of up to 100 that holds the default, {}",
                default.written()
            ),
            "add it to them",
        );
    } else if let Some(numbers) = all.iter().map(Value::whole).collect::<Option<Vec<_>>>() {
        return Ok((Shape::OneOf(numbers.leak()), default.whole().into()));
    }
    let is_a_name =
        |name: &&str| name.len() <= 100 && !name.is_empty() && printable(name).trim() == *name;
    let names = all.iter().map(|choice| choice.as_text().filter(is_a_name).map(kept_for_good));
    match names.collect::<Option<Vec<_>>>() {
        Some(names) => Ok((Shape::Choice(names.leak()), default.as_text().into())),
        None => fault(
            "the choices must all be short texts, or all whole numbers",
            "put each in quotes, with no space at its ends",
        ),
    }
}

/// What a metric is to reports, beyond a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// Less of it is better.
    Toll,
    /// It counts the steps of a try.
    Clock,
    Price,
}

/// `listed` is false where its `when` leaves it out of a ritual.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed<T> {
    pub(super) item: T,
    pub(super) is_listed: bool,
}

/// `own` is how many of the file's own come before it.
pub(super) fn metric(
    symbol: &Symbol,
    own: usize,
    arguments: &[Value],
) -> Worked<Listed<(Metric, Option<Part>)>> {
    let [unit, when, part] = arguments else { unreachable!("the compiler binds them") };
    let (unit, folded) =
        (kept_for_good(&prose(unit, "a unit", 40)?), spelling::folded(symbol.name));
    let taken = [
        "success",
        "successes",
        "tries",
        "outcome",
        "outcomes",
        "scenario",
        "count",
        "where",
        "time",
        "neversucceeds",
        "cutshort",
        "stepswon",
    ];
    let ends_as_a_figure = ["persuccess", "untilsuccess", "budget"]
        .iter()
        .any(|end| folded.ends_with(end) && folded != *end);
    let metric = match standard(symbol.name) {
        Some(Metric::MINUTES) if spelling::folded(unit).starts_with("min") => Metric::MINUTES,
        Some(Metric::MINUTES) => {
            return fault("time is always counted in minutes", "remove this line, and add minutes");
        }
        Some(Metric::SILVER) => Metric::SILVER,
        Some(standard) => standard.counted_in(unit),
        None if taken.contains(&folded.as_str())
            || ends_as_a_figure
            || standard(&folded).is_some() =>
        {
            return fault(
                format!("Augury has a figure of its own that is named like `{}`", symbol.name),
                "choose another name",
            );
        }
        None if own < Metric::MOST_OWN => Metric::own(own, symbol.name, unit),
        None => {
            return fault(
                format!("there are over {} metrics beside the standard ones", Metric::MOST_OWN),
                "merge some",
            );
        }
    };
    let part = one_of(
        part,
        "role",
        &[("toll", Part::Toll), ("clock", Part::Clock), ("price", Part::Price)],
    )?;
    Ok(Listed { item: (metric, part), is_listed: switch(when, "when", true)? })
}

pub(super) fn standard(name: &str) -> Option<Metric> {
    [Metric::FATIGUE, Metric::BACKLASH, Metric::COST, Metric::MINUTES, Metric::SILVER]
        .into_iter()
        .find(|metric| metric.name() == name)
}

pub(super) fn outcome(symbol: &Symbol, arguments: &[Value]) -> Worked<Listed<&'static Outcome>> {
    let [meaning, wins, when, tone] = arguments else { unreachable!("the compiler binds them") };
    let (name, meaning) = (
        kept_for_good(&symbol.name.replace('_', "-")),
        kept_for_good(&prose(meaning, "an outcome's meaning", 500)?),
    );
    let tone = match (switch(wins, "wins", false)?, symbol.number) {
        _ if name == Outcome::FELL_SHORT.name() => {
            return fault("Augury has an outcome of this name", "choose another");
        }
        (true, 0) => return fault("a try that cannot be paid for cannot win", "remove `wins`"),
        (false, 0) => Tone::NotBegun,
        (true, _) => one_of(tone, "tone for a win", &[("lesser", Tone::LesserSuccess)])?
            .unwrap_or(Tone::Success),
        (false, _) => {
            one_of(tone, "tone for a loss", &[("harm", Tone::Harm), ("not-begun", Tone::NotBegun)])?
                .unwrap_or(Tone::Failure)
        }
    };
    let item = Outcome::failure(name, meaning).with_tone(tone).interned();
    Ok(Listed { item, is_listed: switch(when, "when", true)? })
}
