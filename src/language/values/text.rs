//! This file writes values as text, and implements the methods of text.

use super::heap::{Collection, Heap, Kind, Value, within_limit};
use super::{Builtin, Word};
use crate::language::limits::{DEEPEST, MOST_ITEMS};
use crate::language::mistake::{Evaluated, fault};
use crate::words::shortened;

/// A message shows no more of a value than this many bytes.
const LONGEST_IN_A_MESSAGE: usize = 1000;

/// A writer stops soon after `most` bytes, so that a huge value costs little.
struct Writer<'a> {
    heap: &'a Heap,
    text: String,
    most: usize,
}

impl Writer<'_> {
    fn write(&mut self, word: Word, is_quoted: bool, depth: usize) {
        match self.heap.value(word) {
            _ if self.text.len() > self.most => {}
            Value::Unset | Value::None => self.text += "None",
            Value::Hidden => self.text += "?",
            Value::Truth(truth) => self.text += if truth { "True" } else { "False" },
            Value::Whole(whole) => self.text += &whole.to_string(),
            Value::Decimal(decimal) => self.text += &shortest(decimal),
            Value::Outcome(symbol) | Value::Metric(symbol) => self.text += symbol.name,
            Value::Text(text) if is_quoted => self.text += &quoted(text),
            Value::Text(text) => self.text += text,
            Value::Collection(_) if depth > DEEPEST => self.text += "...",
            Value::Collection(collection) => self.write_collection(collection, depth + 1),
        }
    }

    fn write_collection(&mut self, collection: &Collection, depth: usize) {
        let Collection { items, entries, .. } = self.heap.viewed(collection).unwrap_or(collection);
        let (open, close) = match (collection.kind, items.len()) {
            (Kind::Tuple, 1) => ("(", ",)"),
            (Kind::Tuple, _) => ("(", ")"),
            (Kind::List | Kind::Range | Kind::Cursor, _) => ("[", "]"),
            (Kind::Set, 0) => ("set(", ")"),
            (Kind::Set | Kind::Dict | Kind::DefaultDict, _) => ("{", "}"),
            (Kind::Counter, 0) => ("Counter(", ")"),
            (Kind::Counter, _) => ("Counter({", "})"),
            (Kind::Keys, _) => ("dict_keys([", "])"),
            (Kind::Values, _) => ("dict_values([", "])"),
            (Kind::Entries, _) => ("dict_items([", "])"),
        };
        let mut places = Vec::from_iter(0..items.len());
        if collection.kind == Kind::Counter {
            let count = |at: &usize| self.heap.amount(entries[*at]).unwrap_or_default();
            places.sort_by(|one, other| count(other).total_cmp(&count(one)));
        }
        self.text += open;
        for (number, at) in places.into_iter().enumerate() {
            if self.text.len() > self.most {
                return;
            }
            self.text += if number == 0 { "" } else { ", " };
            match (collection.kind, entries.get(at)) {
                (Kind::Values, Some(&entry)) => self.write(entry, true, depth),
                (Kind::Keys, _) | (_, None) => self.write(items[at], true, depth),
                (kind, Some(&entry)) => {
                    let signs =
                        if kind == Kind::Entries { ["(", ", ", ")"] } else { ["", ": ", ""] };
                    self.text += signs[0];
                    self.write(items[at], true, depth);
                    self.text += signs[1];
                    self.write(entry, true, depth);
                    self.text += signs[2];
                }
            }
        }
        self.text += close;
    }
}

fn shortest(decimal: f64) -> String {
    let shortest = format!("{decimal:?}");
    match shortest.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => shortest,
    }
}

fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\t', "\\t");
    if text.contains('\'') && !text.contains('"') {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', "\\'"))
    }
}

/// A letter is a capital unless it follows another letter. With `only_first`, only the very first
/// is.
fn with_capitals(text: &str, only_first: bool) -> String {
    let (mut result, mut is_capital) = (String::new(), true);
    for letter in text.chars() {
        if is_capital {
            result.extend(letter.to_uppercase())
        } else {
            result.extend(letter.to_lowercase())
        }
        is_capital = !(only_first || letter.is_lowercase() || letter.is_uppercase());
    }
    result
}

impl Heap {
    fn write(&self, words: &[Word], is_quoted: bool, most: usize) -> String {
        let mut writer = Writer { heap: self, text: String::new(), most };
        words.iter().for_each(|&word| writer.write(word, is_quoted, 0));
        writer.text
    }

    /// Implements `str`.
    pub(in crate::language) fn shown(&self, word: Word) -> Evaluated<String> {
        let text = self.write(&[word], false, MOST_ITEMS);
        within_limit(text.len()).map(|()| text)
    }

    /// Returns the start of a value's `str`.
    pub(in crate::language) fn abridged(&self, word: Word, most: usize) -> String {
        shortened(&self.write(&[word], false, 4 * most), most)
    }

    /// Returns the start of a value as it would stand in a file.
    pub(in crate::language) fn written(&self, word: Word) -> String {
        self.write(&[word], true, LONGEST_IN_A_MESSAGE)
    }

    /// Names a value in a message, as in `the text 'bold'`.
    pub(in crate::language) fn described(&self, word: Word) -> String {
        let what = match self.value(word) {
            Value::Unset | Value::None | Value::Truth(_) | Value::Hidden => "",
            Value::Whole(_) => "the number ",
            Value::Decimal(_) => "the decimal ",
            Value::Outcome(_) => "the outcome ",
            Value::Metric(_) => "the metric ",
            Value::Text(_) => "the text ",
            Value::Collection(collection) => match collection.kind {
                Kind::Tuple => "the tuple ",
                Kind::List => "the list ",
                Kind::Range => "the range ",
                Kind::Set => "the set ",
                Kind::Dict | Kind::DefaultDict => "the dict ",
                _ => "",
            },
        };
        format!("{what}{}", shortened(&self.written(word), 40))
    }

    pub(super) fn concatenate(&mut self, words: &[Word]) -> Evaluated<Word> {
        self.text(&self.write(words, false, MOST_ITEMS))
    }

    pub(super) fn needs_text(&self, word: Word) -> Evaluated<&str> {
        let misfit = || {
            fault(
                format!("this needs text, not {}", self.described(word)),
                "make it text with str(…)",
            )
        };
        let text = self.as_text(word).map_or_else(misfit, Ok)?;
        self.spend(text.len()).map(|()| text)
    }

    pub(super) fn join(&mut self, between: Word, parts: Word) -> Evaluated<Word> {
        let parts = self.each(parts)?;
        let mut text = String::new();
        for (number, part) in parts.into_iter().enumerate() {
            text += if number == 0 { "" } else { self.needs_text(between)? };
            text += self.needs_text(part)?;
            within_limit(text.len())?;
        }
        self.text(&text)
    }

    /// Implements a method of text, given the arguments that were not left out.
    pub(super) fn on_text(
        &mut self,
        method: Builtin,
        word: Word,
        given: &[Word],
    ) -> Evaluated<Word> {
        let text = self.needs_text(word)?;
        let given = |at: usize| given.get(at).filter(|it| ![Word::UNSET, Word::NONE].contains(it));
        let part = |at: usize| given(at).map(|&part| self.needs_text(part)).transpose();
        let limit = |at: usize| {
            let limit = given(at).map(|&limit| self.whole_as(limit, "a count")).transpose()?;
            Evaluated::Ok(limit.and_then(|it| usize::try_from(it).ok()).unwrap_or(MOST_ITEMS + 1))
        };
        let result = match method {
            Builtin::Upper => text.to_uppercase(),
            Builtin::Lower => text.to_lowercase(),
            Builtin::Title => with_capitals(text, false),
            Builtin::Capitalize => with_capitals(text, true),
            Builtin::Strip => match part(0)? {
                Some(letters) => {
                    self.spend(text.len() * letters.len() / 8)?;
                    text.trim_matches(|letter| letters.contains(letter)).into()
                }
                None => text.trim().into(),
            },
            Builtin::Replace => {
                let (old, new) = (part(0)?.unwrap_or_default(), part(1)?.unwrap_or_default());
                within_limit(text.matches(old).take(limit(2)?).count() * new.len())?;
                text.replacen(old, new, limit(2)?)
            }
            Builtin::Count => {
                return Ok(Word::small(text.matches(part(0)?.unwrap_or_default()).count()));
            }
            Builtin::Find => {
                let wanted = given(0).copied().unwrap_or(Word::NONE);
                return match text.find(self.needs_text(wanted)?) {
                    Some(byte) if given(1).is_none() => {
                        Ok(Word::small(text[..byte].chars().count()))
                    }
                    Some(_) => fault("a text is searched only from its start", "slice it first"),
                    None => self.lacks(word, wanted),
                };
            }
            Builtin::Split => {
                let parts = split(text, part(0)?, limit(1)?)?;
                let parts = parts.iter().map(|part| self.text(part)).collect::<Evaluated<_>>()?;
                return self.collect(Kind::List, parts);
            }
            _ => {
                let ends = [given(0).copied().unwrap_or(Word::NONE)];
                let is_one = self.kind(ends[0]) != Some(Kind::Tuple);
                let mut is_so = false;
                for &end in if is_one { &ends } else { self.items(ends[0]) } {
                    let end = self.needs_text(end)?;
                    let starts = method == Builtin::StartsWith;
                    is_so |= if starts { text.starts_with(end) } else { text.ends_with(end) };
                }
                return Ok(Word::truth(is_so));
            }
        };
        self.text(&result)
    }
}

fn split(text: &str, at: Option<&str>, most_cuts: usize) -> Evaluated<Vec<String>> {
    match at {
        Some("") => fault("a text cannot be split at nothing", "write list(text) for its letters"),
        Some(at) => Ok(text.splitn(most_cuts.saturating_add(1), at).map(String::from).collect()),
        None => {
            let (mut parts, mut rest) = (Vec::new(), text.trim_start());
            while parts.len() < most_cuts
                && let Some((part, after)) = rest.split_once(char::is_whitespace)
            {
                parts.push(part.to_string());
                rest = after.trim_start();
            }
            parts.extend((!rest.is_empty()).then(|| rest.to_string()));
            Ok(parts)
        }
    }
}
