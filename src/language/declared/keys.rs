//! Turns the arguments of `key(…)` into a [`Key`] and the shape of its values.

use super::{given, one_of, prose, switch};
use crate::keys::{Key, Mark, Presence, Shape, spelling};
use crate::language::ir::{FIELD, KEY_SIGNATURE};
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Kind, Value, Word};
use crate::words::printable;
use std::ops::RangeInclusive;
use std::sync::Arc;

const LONGEST_LIST: usize = 1000;
const LONGEST_TEXT: usize = 1000;
const MOST_CHOICES: usize = 100;
/// Tables may lie so deep inside each other, and have so many entries in all.
const DEEPEST: usize = 10;
const MOST_PARTS: usize = 20_000;

/// This is a key that a rule file declares.
#[derive(Debug)]
pub(crate) struct OwnKey {
    pub(crate) table: String,
    pub(crate) key: Key,
    /// A player decides it, so `best` tries its values.
    pub(crate) is_the_players: bool,
    /// `convert` may set it, and if it is a number, keeps it within this range.
    pub(crate) converted: Option<RangeInclusive<f64>>,
    /// Its declaration asks for it to be shown first.
    pub(in crate::language) is_first: bool,
}

pub(in crate::language) fn key(
    heap: &Heap,
    table: &str,
    name: &str,
    words: &[Word],
) -> Evaluated<OwnKey> {
    let parts = &std::cell::Cell::new(0);
    let arguments = Arguments { heap, words, depth: 0, parts };
    Ok(OwnKey {
        table: table.into(),
        key: arguments.key(name)?,
        is_the_players: arguments.switch("player", false)?,
        converted: arguments.converted()?,
        is_first: arguments.switch("first", false)?,
    })
}

/// Checks that each entry of a catalogue has only some fields, and values that those take.
pub(in crate::language) fn check_entries(
    heap: &Heap,
    catalogue: Word,
    fields: Word,
) -> Evaluated<()> {
    let arguments = Arguments { heap, words: &[], depth: 0, parts: &std::cell::Cell::new(0) };
    let record = Key::from(arguments.record(fields)?);
    let (fields, names) = (record.children(), Key::names(record.children()));
    let dict = |word: Word| match heap.collection(word).filter(|it| it.kind.is_a_dict()) {
        Some(dict) => {
            Ok(Vec::from_iter(dict.items.iter().copied().zip(dict.entries.iter().copied())))
        }
        None => fault(
            format!("{} stands where a catalogue has a dict", heap.described(word)),
            "write it as {\"name\": value}",
        ),
    };
    for (name, entry) in dict(catalogue)? {
        let (name, entry) = (heap.written(name), dict(entry)?);
        for &(part, value) in &entry {
            let typed = heap.as_text(part).unwrap_or_default();
            let Some(field) = fields.iter().find(|field| field.name == typed) else {
                let message = format!("the entry {name} cannot have {}", heap.written(part));
                return fault(message, spelling::suggestion(typed, names));
            };
            if heap.to_json(value)?.and_then(|it| field.shape.admitted(it)).is_none() {
                let message = format!(
                    "the entry {name} cannot have {} as its `{typed}`",
                    heap.written(value)
                );
                return fault(message, format!("give {}", field.shape.described()));
            }
        }
        let is_left_out =
            |field: &&Key| entry.iter().all(|it| heap.as_text(it.0) != Some(&field.name));
        if let Some(field) =
            fields.iter().filter(is_left_out).find(|it| it.presence == Presence::Required)
        {
            let message = format!("the entry {name} has no `{}`", field.name);
            return fault(message, format!("give {}", field.shape.described()));
        }
    }
    Ok(())
}

/// These are the values that `kind=` tells from others that are written alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueKind {
    Die,
    Text,
    Whole,
}

/// These are the arguments of one `key(…)` or `field(…)`, in the order of [`KEY_SIGNATURE`].
#[derive(Clone, Copy)]
struct Arguments<'a> {
    heap: &'a Heap,
    words: &'a [Word],
    /// They describe a value that lies inside so many tables.
    depth: usize,
    /// This counts the entries of all those tables.
    parts: &'a std::cell::Cell<usize>,
}

impl<'a> Arguments<'a> {
    fn names() -> impl Iterator<Item = &'static str> {
        KEY_SIGNATURE.split(' ').filter(|name| *name != "*").map(|name| name.trim_end_matches('?'))
    }

    fn word(&self, name: &str) -> Word {
        self.words[Self::names().position(|known| known == name).expect("it is in the signature")]
    }

    fn get(&self, name: &str) -> Option<Word> {
        given(self.word(name))
    }

    fn switch(&self, name: &str, usual: bool) -> Evaluated<bool> {
        switch(self.heap, self.word(name), name, usual)
    }

    fn converted(&self) -> Evaluated<Option<RangeInclusive<f64>>> {
        let Some(ends) = self.get("convert").and_then(|it| self.heap.sequence(it)) else {
            return Ok(self.switch("convert", false)?.then_some(f64::MIN..=f64::MAX));
        };
        match Vec::from_iter(ends.iter().map(|&end| self.heap.amount(end)))[..] {
            [Some(low), Some(high)] if low <= high => Ok(Some(low..=high)),
            _ => fault(
                "`convert` takes True, or the least and the most to try",
                "write convert=(1, 30)",
            ),
        }
    }

    fn count(&self, name: &str, most: usize) -> Evaluated<Option<usize>> {
        let Some(word) = self.get(name) else { return Ok(None) };
        match self.heap.as_whole(word).and_then(|count| usize::try_from(count).ok()) {
            Some(count) if (1..=most).contains(&count) => Ok(Some(count)),
            _ => fault(
                format!("{} cannot be `{name}`", self.heap.described(word)),
                format!("give a whole number from 1 to {most}"),
            ),
        }
    }

    fn kind(&self) -> Evaluated<Option<ValueKind>> {
        let kinds =
            [("die", ValueKind::Die), ("text", ValueKind::Text), ("whole", ValueKind::Whole)];
        one_of(self.heap, self.word("kind"), "kind", &kinds)
    }

    fn key(&self, name: &str) -> Evaluated<Key> {
        let (heap, default) = (self.heap, self.get("default"));
        let meaning = prose(heap, self.word("meaning"), "a key's meaning", 500)?;
        let mut key = self.values(default, self.get("example"))?.named(name, &meaning);
        if self.switch("required", false)? {
            let Presence::Default(example) = key.presence else {
                return fault(
                    "a required key needs an example in place of its default",
                    "give a value that a scenario could start from",
                );
            };
            (key.presence, key.example) = (Presence::Required, Some(example));
        }
        key.mark = match self.get("ruling") {
            Some(ruling) => Mark::Ruling(prose(heap, ruling, "a ruling", 500)?),
            None if self.switch("host", false)? => Mark::Host,
            None => Mark::Source,
        };
        key.only_for = self.get("only_for").map(|owners| self.owners(owners)).transpose()?;
        key.shown_for = self.get("shown_for").map(|owners| self.owners(owners)).transpose()?;
        key.offers = match self.get("offers").map(|names| self.texts(names)) {
            Some(None) => {
                return fault("`offers` takes a list of short names", "put each in quotes");
            }
            names => names.flatten().unwrap_or_default(),
        };
        key.is_no_lever = !self.switch("lever", true)?;
        key.speaks_for_itself = self.switch("bare", false)?;
        Ok(key)
    }

    fn owners(&self, owners: Word) -> Evaluated<(String, Arc<[String]>)> {
        let heap = self.heap;
        if let Some(dict) = heap.collection(owners).filter(|it| it.kind.is_a_dict())
            && let ([selector], [values]) = (&dict.items[..], &dict.entries[..])
            && let (Some(selector), Some(values)) = (heap.as_text(*selector), self.texts(*values))
            && !values.is_empty()
        {
            return Ok((selector.into(), values));
        }
        fault(
            "`only_for` names another key of the same table, and some of its choices",
            "write only_for={\"kind\": [\"ward\", \"curse\"]}",
        )
    }

    /// Gives a key with no name yet. Its shape follows from its default, or else from its example.
    fn values(&self, default: Option<Word>, example: Option<Word>) -> Evaluated<Key> {
        let example = example.or(default.is_none().then(|| self.first_value()).flatten());
        let shape = self.shape(default.or(example))?;
        let checked = |word: Option<Word>, role: &str| {
            let Some(word) = word else { return Ok(None) };
            match self.heap.to_json(word)?.and_then(|value| shape.admitted(value)) {
                Some(value) => Ok(Some(value)),
                None => fault(
                    format!("the {role}, {}, does not suit this key", self.heap.written(word)),
                    format!("give {}", shape.described()),
                ),
            }
        };
        let presence = checked(default, "default")?.map_or(Presence::Optional, Presence::Default);
        let example = checked(example, "example")?;
        Ok(Key { presence, example, ..Key::from(shape) })
    }

    /// Gives the first of the choices, or else one of the ends: a decimal, if either is.
    fn first_value(&self) -> Option<Word> {
        let is_a_decimal = |end: &Word| matches!(self.heap.value(*end), Value::Decimal(_));
        let ends = [self.get("min"), self.get("max")].into_iter().flatten();
        match self.get("choices") {
            _ if self.depth == 0 && self.get("entries").or(self.get("fields")).is_some() => None,
            Some(choices) => self.members(choices).first().copied().and_then(given),
            None => ends.clone().find(is_a_decimal).or(ends.clone().next()),
        }
    }

    fn shape(&self, sample: Option<Word>) -> Evaluated<Shape> {
        let heap = self.heap;
        let is_a_list = sample.is_some_and(|it| heap.sequence(it).is_some());
        if let Some(fields) = self.get("fields") {
            let record = self.record(fields)?;
            return if is_a_list { self.list_of(record) } else { Ok(record) };
        } else if let Some(entries) = self.get("entries").filter(|_| self.depth == 0) {
            return self.entries(entries, sample);
        }
        let Some(sample) = sample else {
            return fault(
                "a key with no default must say what values it takes",
                "give it a `min`, a `max`, `choices` or an `example`",
            );
        };
        let (choices, has_ends) =
            (self.get("choices"), self.get("min").or(self.get("max")).is_some());
        match (heap.value(sample), choices, self.kind()?) {
            // Each entry is a key of its own, so a scenario can set some and leave the others.
            (Value::Collection(dict), ..) if dict.kind.is_a_dict() => self
                .table(sample, |name, entry| {
                    Ok(self.inner().values(given(entry), None)?.named(name, ""))
                }),
            (Value::Whole(_), None, Some(ValueKind::Die)) => Ok(Shape::Die),
            (_, None, Some(ValueKind::Whole)) if is_a_list => self.list_of(self.whole_numbers()?),
            (_, None, Some(ValueKind::Die)) => fault(
                format!("{} is no die", heap.described(sample)),
                "give the number of its sides, such as 8",
            ),
            (_, None, Some(ValueKind::Text)) if is_a_list => {
                self.list_of(Shape::Text(LONGEST_TEXT))
            }
            (_, None, None) if is_a_list => {
                self.list_of(Shape::Number { range: self.range()?, step: self.step(0.0)? })
            }
            (Value::Whole(_) | Value::Decimal(_), None, _) => self.number(sample),
            _ if has_ends => {
                fault("`min` and `max` are only for a number with no `choices`", "leave them out")
            }
            (Value::Truth(_), None, _) => Ok(Shape::Switch),
            (Value::Text(_), None, Some(ValueKind::Text)) => {
                Ok(Shape::Text(self.count("most", LONGEST_TEXT)?.unwrap_or(100)))
            }
            (Value::Text(_), None, _) => fault(
                "a key that is text needs its choices",
                "add choices=[\"this\", \"that\"], or kind=\"text\" for any text",
            ),
            (Value::Text(_) | Value::Whole(_), Some(choices), _) => self.among(sample, choices),
            (_, Some(choices), _) if is_a_list => self.choice_names(choices).map(Shape::Set),
            _ => fault(
                format!("{} cannot be this key's default", heap.described(sample)),
                "give a number, True or False, text or a whole number with `choices`, a list, a dict, or None",
            ),
        }
    }

    fn record(&self, fields: Word) -> Evaluated<Shape> {
        self.table(fields, |name, field| self.field(field)?.key(name))
    }

    fn inner(&self) -> Self {
        Self { depth: self.depth + 1, ..*self }
    }

    fn field(&self, field: Word) -> Evaluated<Arguments<'a>> {
        match self.heap.items(field) {
            [mark, words @ ..]
                if self.heap.as_text(*mark) == Some(FIELD)
                    && words.len() == Self::names().count() =>
            {
                Ok(Self { words, ..self.inner() })
            }
            _ => fault(
                format!("{} is no field", self.heap.described(field)),
                "write fields={\"name\": field(default, \"its meaning\")}",
            ),
        }
    }

    /// Gives a table in which a scenario may set any of some names, or names of its own.
    fn entries(&self, names: Word, sample: Option<Word>) -> Evaluated<Shape> {
        let first = sample.and_then(|it| self.heap.collection(it)?.entries.first().copied());
        let entry = self.inner().shape(first.or(self.inner().first_value()))?;
        if self.heap.as_text(names) == Some("any") {
            return Ok(Shape::Named(entry.into(), self.count("most", MOST_CHOICES)?.unwrap_or(20)));
        }
        self.table(names, |name, _| Ok(Key::from(entry.clone()).named(name, "")))
    }

    /// `key` makes a key of each name in a list or a dict, with its entry.
    fn table(&self, names: Word, key: impl Fn(&str, Word) -> Evaluated<Key>) -> Evaluated<Shape> {
        let (heap, all, mut keys) = (self.heap, self.members(names), Vec::<Key>::new());
        self.parts.set(self.parts.get() + all.len());
        if !(1..=MOST_CHOICES).contains(&all.len()) {
            return fault(
                "a key's dict must have 1 to 100 entries",
                "list each name that a scenario may set",
            );
        } else if self.depth == DEEPEST || self.parts.get() > MOST_PARTS {
            return fault(
                "this key has tables over 10 deep, or over 20,000 entries in all",
                "split it into several keys",
            );
        }
        for (place, &name) in all.iter().enumerate() {
            let is_a_name = |it: &&str| is_a_short_text(it) && !it.contains('.');
            let Some(text) = heap.as_text(name).filter(is_a_name) else {
                return fault(
                    format!("{} cannot name an entry of a key", heap.described(name)),
                    "use a short text with no dot",
                );
            };
            if spelling::position(text, Key::names(&keys)).is_some() {
                return fault(
                    format!("two entries are named like {}", heap.written(name)),
                    "rename one",
                );
            }
            let entry = heap.collection(names).and_then(|it| it.entries.get(place));
            keys.push(key(text, entry.copied().unwrap_or(Word::NONE))?);
        }
        Ok(Shape::Table(keys))
    }

    fn list_of(&self, item: Shape) -> Evaluated<Shape> {
        let lengths = match self.count("length", LONGEST_LIST)? {
            Some(length) => length..=length,
            None => 0..=self.count("most", LONGEST_LIST)?.unwrap_or(LONGEST_LIST),
        };
        Ok(Shape::List(item.into(), lengths))
    }

    fn amount(&self, name: &str) -> Evaluated<Option<f64>> {
        let Some(word) = self.get(name) else { return Ok(None) };
        let misfit =
            || fault(format!("{} is no `{name}`", self.heap.described(word)), "give a number");
        self.heap.amount(word).map_or_else(misfit, |amount| Ok(Some(amount)))
    }

    fn range(&self) -> Evaluated<RangeInclusive<f64>> {
        let min = self.amount("min")?.unwrap_or(Shape::NO_MIN as f64);
        Ok(min..=self.amount("max")?.unwrap_or(Shape::NO_MAX as f64))
    }

    /// Unless it is given, a step changes the second digit of a typical value.
    fn step(&self, typical: f64) -> Evaluated<f64> {
        match self.amount("step")? {
            Some(..=0.0) => fault("a step must be above 0", "give a number such as 0.5"),
            Some(step) => Ok(step),
            None if typical == 0.0 => Ok(1.0),
            None => Ok(10f64.powi(typical.abs().log10().floor() as i32 - 1).max(0.01)),
        }
    }

    fn whole_numbers(&self) -> Evaluated<Shape> {
        let (min, max) = self.range()?.into_inner();
        Ok(Shape::Whole(i128::from(min.ceil() as i64)..=i128::from(max.floor() as i64)))
    }

    fn number(&self, sample: Word) -> Evaluated<Shape> {
        let (range, amount) = (self.range()?, self.heap.amount(sample).unwrap_or_default());
        match self.heap.value(sample) {
            _ if !range.contains(&amount) => fault(
                format!(
                    "the default, {}, is not between `min` and `max`",
                    self.heap.written(sample)
                ),
                "change one of the three",
            ),
            Value::Whole(_) => self.whole_numbers(),
            _ if range == (0.0..=1.0) => Ok(Shape::Chance),
            _ => Ok(Shape::Number { range, step: self.step(amount)? }),
        }
    }

    /// Gives the items of a list, or the keys of a dict.
    fn members(&self, of: Word) -> &'a [Word] {
        let all = self.heap.items(of);
        if self.heap.kind(of) == Some(Kind::Keys) { self.heap.items(all[0]) } else { all }
    }

    fn texts(&self, of: Word) -> Option<Arc<[String]>> {
        let text = |&word: &Word| {
            self.heap.as_text(word).filter(|it| is_a_short_text(it)).map(String::from)
        };
        self.members(of).iter().map(text).collect()
    }

    fn choice_names(&self, choices: Word) -> Evaluated<Arc<[String]>> {
        match self.texts(choices) {
            Some(names) if (1..=MOST_CHOICES).contains(&names.len()) => Ok(names),
            Some(_) => {
                fault("`choices` must be a list of 1 to 100", "list each that a scenario may take")
            }
            None => fault(
                "the choices must all be short texts, or all whole numbers",
                "put each in quotes, with no space at its ends",
            ),
        }
    }

    fn among(&self, default: Word, choices: Word) -> Evaluated<Shape> {
        let (heap, all) = (self.heap, self.members(choices));
        if !all.contains(&default) || all.len() > MOST_CHOICES {
            let message = format!(
                "`choices` must be a list of up to 100 that holds the default, {}",
                heap.written(default)
            );
            return fault(message, "add it to them");
        }
        match all.iter().map(|&it| heap.as_whole(it)).collect::<Option<Vec<_>>>() {
            Some(numbers) => Ok(Shape::OneOf(numbers)),
            None => self.choice_names(choices).map(Shape::Choice),
        }
    }
}

fn is_a_short_text(text: &str) -> bool {
    (1..=100).contains(&text.len()) && printable(text).trim() == text
}
