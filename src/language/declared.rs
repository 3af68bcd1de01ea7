//! Keys, metrics and outcomes, from the values that their declarations were given.

use super::intern;
use super::limits::GREATEST_AMOUNT;
use super::mistake::{Evaluated, fault};
use super::values::{Heap, Kind, Symbol, Value, Word};
use crate::engine::{Metric, Outcome, Tone};
use crate::keys::{Key, Presence, Shape, number_value, spelling};
use crate::words::{list, printable, shortened};

const LONGEST_LIST: usize = 1000;
const MOST_CHOICES: usize = 100;

/// A key that a rule file declares.
#[derive(Debug)]
pub(crate) struct OwnKey {
    pub(crate) table: &'static str,
    pub(crate) key: Key,
    /// Whether a player decides it.
    pub(crate) is_the_players: bool,
    /// Whether `convert` may set it.
    #[expect(dead_code, reason = "no command converts yet")]
    pub(crate) is_converted: bool,
}

fn given(word: Word) -> Option<Word> {
    Some(word).filter(|word| ![Word::UNSET, Word::NONE].contains(word))
}

/// Gives a text as one line.
pub(super) fn prose(heap: &Heap, word: Word, role: &str, most: usize) -> Evaluated<String> {
    let is_a_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    match heap.as_text(word) {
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
            format!("{role} must be text, and this is {}", heap.described(word)),
            "put it in quotes",
        ),
    }
}

fn one_of<T: Copy>(
    heap: &Heap,
    word: Word,
    role: &str,
    options: &[(&str, T)],
) -> Evaluated<Option<T>> {
    let Some(word) = given(word) else { return Ok(None) };
    match options.iter().find(|(name, _)| heap.as_text(word) == Some(name)) {
        Some((_, option)) => Ok(Some(*option)),
        None => {
            let names = list(options.iter().map(|(name, _)| format!("{name:?}")), "or");
            fault(format!("{} is no {role}", heap.described(word)), format!("write {names}"))
        }
    }
}

fn switch(heap: &Heap, word: Word, name: &str, usual: bool) -> Evaluated<bool> {
    if heap.as_text(word).is_some() {
        return fault(format!("`{name}` takes True or False"), "leave the quotes out");
    }
    Ok(given(word).map_or(usual, |word| heap.is_true(word)))
}

pub(super) fn key(
    heap: &Heap,
    table: &'static str,
    name: &'static str,
    arguments: &[Word],
) -> Evaluated<OwnKey> {
    let &[default, meaning, min, max, choices, ruling, player, convert] = arguments else {
        unreachable!("the compiler binds them")
    };
    let values = Values { heap, ends: [given(min), given(max)], choices: given(choices) };
    let mut key =
        values.key(default)?.named(name, intern(&prose(heap, meaning, "a key's meaning", 500)?));
    key.starter = table != "rules" && key.presence != Presence::Optional;
    if let Some(ruling) = given(ruling) {
        key = key.ruling(intern(&prose(heap, ruling, "a ruling", 500)?));
    }
    let (is_the_players, is_converted) =
        (switch(heap, player, "player", false)?, switch(heap, convert, "convert", false)?);
    Ok(OwnKey { table, key, is_the_players, is_converted })
}

/// What a declaration says of a key's values.
struct Values<'a> {
    heap: &'a Heap,
    ends: [Option<Word>; 2],
    choices: Option<Word>,
}

impl Values<'_> {
    fn key(&self, default: Word) -> Evaluated<Key> {
        let (shape, default) = match (self.heap.value(default), self.choices) {
            (Value::None, _) => return self.optional(),
            (Value::Collection(dict), _) if dict.kind.is_a_dict() => {
                return self.table(&dict.items, &dict.entries);
            }
            (Value::Collection(it), None)
                if it.kind.is_a_sequence() && it.items.len() <= LONGEST_LIST =>
            {
                self.numbers(&it.items)?
            }
            (Value::Whole(_) | Value::Decimal(_), None) => self.number(default)?,
            _ if self.ends != [None; 2] => {
                return fault(
                    "`min` and `max` are only for a number with no `choices`",
                    "leave them out",
                );
            }
            (Value::Truth(truth), None) => (Shape::Switch, truth.into()),
            (Value::Text(_) | Value::Whole(_), Some(choices)) => self.among(default, choices)?,
            (Value::Text(_), None) => {
                return fault(
                    "a key that is text needs its choices",
                    "add choices=[\"this\", \"that\"]",
                );
            }
            _ => {
                let fix = "give a number, True or False, text or a whole number with `choices`, a list of up to 1,000 numbers, a dict, or None";
                return fault(
                    format!("{} cannot be this key's default", self.heap.described(default)),
                    fix,
                );
            }
        };
        Ok(Key::from(shape).or(default))
    }

    /// A key with no default is of the kind of its first choice, or else of its ends.
    fn optional(&self) -> Evaluated<Key> {
        let is_a_decimal = |end: &Word| matches!(self.heap.value(*end), Value::Decimal(_));
        let ends = self.ends.into_iter().flatten();
        let example = match self.choices {
            Some(choices) => {
                self.choices_in(choices).first().copied().filter(|it| given(*it).is_some())
            }
            None => ends.clone().find(is_a_decimal).or(ends.clone().next()),
        };
        let Some(example) = example else {
            return fault(
                "a key with no default must say what values it takes",
                "give it a `min`, a `max` or `choices`",
            );
        };
        let key = self.key(example)?;
        Ok(Key { example: key.default().cloned(), presence: Presence::Optional, ..key })
    }

    /// Each entry is a key of its own, so a scenario can set some and leave the others.
    fn table(&self, names: &[Word], defaults: &[Word]) -> Evaluated<Key> {
        let (mut keys, mut all) = (Vec::<Key>::new(), serde_json::Map::new());
        for (&name, &default) in names.iter().zip(defaults) {
            let is_a_name = |it: &&str| is_a_short_text(it) && !it.contains('.');
            let Some(text) = self.heap.as_text(name).filter(is_a_name) else {
                return fault(
                    format!("{} cannot name an entry of a key", self.heap.described(name)),
                    "use a short text with no dot",
                );
            };
            if spelling::position(text, keys.iter().map(|key| key.name)).is_some() {
                return fault(
                    format!("two entries are named like {}", self.heap.written(name)),
                    "rename one",
                );
            }
            let key = self.key(default)?.named(intern(text), "");
            all.extend(key.default().map(|default| (text.into(), default.clone())));
            keys.push(key);
        }
        if !(1..=MOST_CHOICES).contains(&keys.len()) {
            return fault(
                "a key's dict must have 1 to 100 entries",
                "list each name that a scenario may set",
            );
        }
        Ok(Key::from(Shape::Table(keys)).or(all))
    }

    fn numbers(&self, items: &[Word]) -> Evaluated<(Shape, serde_json::Value)> {
        let numbers = items.iter().map(|&item| match self.heap.value(item) {
            Value::Whole(_) | Value::Decimal(_) => Ok(self.number(item)?.1),
            _ => fault(
                format!("a key's list holds numbers, not {}", self.heap.described(item)),
                "use a number for each",
            ),
        });
        let (range, numbers) = (self.range()?, numbers.collect::<Evaluated<Vec<_>>>()?);
        Ok((
            Shape::List(Box::new(Shape::Number { range, step: 1.0 }), 0..=LONGEST_LIST),
            numbers.into(),
        ))
    }

    fn range(&self) -> Evaluated<std::ops::RangeInclusive<f64>> {
        let end = |end: Option<Word>, usual| match end {
            Some(end) => self.heap.amount(end).map_or_else(
                || {
                    fault(
                        format!("{} is no `min` or `max`", self.heap.described(end)),
                        "give a number",
                    )
                },
                Ok,
            ),
            None => Ok(usual),
        };
        Ok(end(self.ends[0], Shape::NO_MIN as f64)?..=end(self.ends[1], Shape::NO_MAX as f64)?)
    }

    fn number(&self, default: Word) -> Evaluated<(Shape, serde_json::Value)> {
        let (range, amount) = (self.range()?, self.heap.amount(default).unwrap_or_default());
        if !range.contains(&amount) {
            let message = format!(
                "the default, {}, is not between `min` and `max`",
                self.heap.written(default)
            );
            return fault(message, "change one of the three");
        }
        Ok(match self.heap.value(default) {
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

    /// The keys of a dict can be choices too.
    fn choices_in(&self, choices: Word) -> &[Word] {
        let all = self.heap.items(choices);
        if self.heap.kind(choices) == Some(Kind::Keys) { self.heap.items(all[0]) } else { all }
    }

    fn among(&self, default: Word, choices: Word) -> Evaluated<(Shape, serde_json::Value)> {
        let (heap, all) = (self.heap, self.choices_in(choices));
        if !all.contains(&default) || all.len() > MOST_CHOICES {
            let message = format!(
                "`choices` must be a list of up to 100 that holds the default, {}",
                heap.written(default)
            );
            return fault(message, "add it to them");
        } else if let Some(numbers) =
            all.iter().map(|&it| heap.as_whole(it)).collect::<Option<Vec<_>>>()
        {
            return Ok((Shape::OneOf(numbers.leak()), heap.as_whole(default).into()));
        }
        let names = all
            .iter()
            .map(|&choice| heap.as_text(choice).filter(|it| is_a_short_text(it)).map(intern));
        match names.collect::<Option<Vec<_>>>() {
            Some(names) => Ok((Shape::Choice(names.leak()), heap.as_text(default).into())),
            None => fault(
                "the choices must all be short texts, or all whole numbers",
                "put each in quotes, with no space at its ends",
            ),
        }
    }
}

fn is_a_short_text(text: &str) -> bool {
    (1..=100).contains(&text.len()) && printable(text).trim() == text
}

/// A metric as a rule file adds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Total {
    pub(super) metric: Metric,
    pub(super) is_signed: bool,
}

impl Total {
    pub(super) const MINUTES: Self = Self { metric: Metric::MINUTES, is_signed: false };

    pub(super) fn takes(self, amount: f64) -> bool {
        amount.abs() <= GREATEST_AMOUNT && (self.is_signed || amount >= 0.0)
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
    heap: &Heap,
    symbol: Symbol,
    own: usize,
    arguments: &[Word],
) -> Evaluated<Listed<(Total, Option<Part>)>> {
    let &[unit, when, part, signed] = arguments else { unreachable!("the compiler binds them") };
    let (unit, folded) = (intern(&prose(heap, unit, "a unit", 40)?), spelling::folded(symbol.name));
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
        heap,
        part,
        "role",
        &[("toll", Part::Toll), ("clock", Part::Clock), ("price", Part::Price)],
    )?;
    let is_signed = switch(heap, signed, "signed", false)?;
    if is_signed && (metric == Metric::MINUTES || part == Some(Part::Clock)) {
        return fault("time cannot run back", "leave `signed` out");
    }
    Ok(Listed {
        item: (Total { metric, is_signed }, part),
        is_listed: switch(heap, when, "when", true)?,
    })
}

pub(super) fn standard(name: &str) -> Option<Metric> {
    [Metric::FATIGUE, Metric::BACKLASH, Metric::COST, Metric::MINUTES, Metric::SILVER]
        .into_iter()
        .find(|metric| metric.name() == name)
}

pub(super) fn outcome(
    heap: &Heap,
    symbol: Symbol,
    arguments: &[Word],
) -> Evaluated<Listed<&'static Outcome>> {
    let &[meaning, wins, when, tone] = arguments else { unreachable!("the compiler binds them") };
    let (name, meaning) = (
        intern(&symbol.name.replace('_', "-")),
        intern(&prose(heap, meaning, "an outcome's meaning", 500)?),
    );
    let tone = match (switch(heap, wins, "wins", false)?, symbol.number) {
        _ if name == Outcome::FELL_SHORT.name() => {
            return fault("Augury has an outcome of this name", "choose another");
        }
        (true, 0) => return fault("a try that cannot be paid for cannot win", "remove `wins`"),
        (false, 0) => Tone::NotBegun,
        (true, _) => one_of(heap, tone, "tone for a win", &[("lesser", Tone::LesserSuccess)])?
            .unwrap_or(Tone::Success),
        (false, _) => one_of(
            heap,
            tone,
            "tone for a loss",
            &[("harm", Tone::Harm), ("not-begun", Tone::NotBegun)],
        )?
        .unwrap_or(Tone::Failure),
    };
    let item = Outcome::failure(name, meaning).with_tone(tone).interned();
    Ok(Listed { item, is_listed: switch(heap, when, "when", true)? })
}
