//! This file implements the built-in functions and methods that roll no dice.

use super::heap::{Heap, Kind, Value};
use super::{Operator, Word};
use crate::keys::spelling;
use crate::language::mistake::{Evaluated, fault};
use crate::words;

/// A method takes its receiver as its first argument. An argument that is left out is unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Builtin {
    Abs,
    Ceil,
    Floor,
    Int,
    Float,
    Round,
    Sqrt,
    Log,
    Comb,
    Negative,
    Positive,
    Not,
    /// `Concatenate` writes all its arguments into one text.
    Concatenate,
    /// The arguments are a value, and the text after its colon in an f-string.
    Format,
    Term,
    Counted,
    Listed,
    Duration,
    Folded,
    Nearest,
    Upper,
    Lower,
    Title,
    Capitalize,
    Strip,
    Split,
    Join,
    StartsWith,
    EndsWith,
    Replace,
    /// The arguments are the items, or for a dict its keys and entries in turn.
    Make(Kind),
    /// The argument is an iterable, as for `list(…)`.
    Convert(Kind),
    /// `Thaw` makes a deep, mutable copy of a literal table.
    Thaw,
    DefaultDict,
    Range,
    Len,
    /// `Fits` tests for a sequence of a given length, or with a true third argument of at least
    /// that length.
    Fits,
    Slice,
    SetItem,
    SetSlice,
    Delete,
    DeleteSlice,
    /// `Tally` is `table[key] += amount`, or with a fourth argument
    /// `table[key] = table.get(key, that) + amount`.
    Tally(Operator),
    /// `Iterate` yields what a loop holds while it goes through a value.
    Iterate,
    /// `Snapshot` makes a reversed copy, from whose end a loop pops its items.
    Snapshot,
    /// `Reduce` is `sum`, `min` or `max`, from a first value.
    Reduce(Operator),
    /// `Found` yields its first argument that is set, such as a maximum or else its default.
    Found,
    /// `Sorted` and `Sort` take a list, a list of its keys, and whether to reverse it.
    Sorted,
    Sort,
    Transpose,
    Append,
    Extend,
    Insert,
    Remove,
    Pop,
    Clear,
    /// `Find` is the method `index`.
    Find,
    Count,
    Reverse,
    Copy,
    Get,
    View(Kind),
    PopItem,
    SetDefault,
    Update,
    Subtract,
    /// `Include` is a set's `add`.
    Include,
    Discard,
    MostCommon,
    Elements,
}

impl Builtin {
    /// Returns whether the builtin may mutate its first argument.
    pub(in crate::language) fn changes_its_receiver(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            SetItem
                | SetSlice
                | Delete
                | DeleteSlice
                | Tally(_)
                | Sort
                | Append
                | Extend
                | Insert
                | Remove
                | Pop
                | Clear
                | Reverse
                | PopItem
                | SetDefault
                | Update
                | Subtract
                | Include
                | Discard
        )
    }

    /// Returns a method's name, and whether a kind of collection has it.
    fn method(self, kind: Option<Kind>) -> Option<(&'static str, bool)> {
        let is = |wanted: Kind| kind == Some(wanted);
        let (is_a_dict, is_a_sequence) =
            (kind.is_some_and(Kind::is_a_dict), kind.is_some_and(Kind::is_a_sequence));
        let can_change = is_a_dict || is(Kind::List) || is(Kind::Set);
        Some(match self {
            Self::Append => ("append", is(Kind::List)),
            Self::Extend => ("extend", is(Kind::List)),
            Self::Insert => ("insert", is(Kind::List)),
            Self::Reverse => ("reverse", is(Kind::List)),
            Self::Sort => ("sort", is(Kind::List)),
            Self::Remove => ("remove", is(Kind::List) || is(Kind::Set)),
            Self::Pop => ("pop", can_change),
            Self::Clear => ("clear", can_change),
            Self::Copy => ("copy", can_change),
            Self::Find => ("index", is_a_sequence),
            Self::Count => ("count", is_a_sequence),
            Self::Get => ("get", is_a_dict),
            Self::View(Kind::Keys) => ("keys", is_a_dict),
            Self::View(Kind::Values) => ("values", is_a_dict),
            Self::View(_) => ("items", is_a_dict),
            Self::PopItem => ("popitem", is_a_dict),
            Self::SetDefault => ("setdefault", is_a_dict),
            Self::Update => ("update", is_a_dict || is(Kind::Set)),
            Self::Include => ("add", is(Kind::Set)),
            Self::Discard => ("discard", is(Kind::Set)),
            Self::Subtract => ("subtract", is(Kind::Counter)),
            Self::MostCommon => ("most_common", is(Kind::Counter)),
            Self::Elements => ("elements", is(Kind::Counter)),
            _ => return None,
        })
    }
}

impl Heap {
    /// The resolver has checked the number of arguments.
    pub(in crate::language) fn apply(&mut self, function: Builtin, of: &[Word]) -> Evaluated<Word> {
        use Builtin::*;
        let at = |place: usize| of.get(place).copied().unwrap_or(Word::UNSET);
        let given = |place: usize| Some(at(place)).filter(|&word| word != Word::UNSET);
        let not_none = |place: usize| given(place).filter(|&word| word != Word::NONE);
        let (first, ends) = (at(0), || [at(1), at(2), at(3)]);
        match function {
            Count | Find if self.as_text(first).is_some() => {
                return self.on_text(function, first, &of[1..]);
            }
            _ if let Some((name, false)) = function.method(self.kind(first)) => {
                return self.has_no_method(first, name);
            }
            _ if function.changes_its_receiver() => return self.change_by(function, of),
            _ => {}
        }
        match function {
            Int | Float if let Some(text) = self.as_text(first) => {
                self.parse(function, text.into())
            }
            Round if let Some(places) = not_none(1) => {
                self.rounded(first, self.whole_as(places, "the number of places")?)
            }
            Abs | Ceil | Floor | Int | Float | Round | Sqrt | Negative | Positive => {
                self.of_a_number(function, first)
            }
            Log => self.logarithm(first, given(1)),
            Comb => self.combinations(first, at(1)),
            Not => Ok(Word::truth(!self.is_true(first))),
            Concatenate => self.concatenate(of),
            Format => {
                let format =
                    self.as_text(at(1)).and_then(super::FormatSpec::parse).unwrap_or_default();
                self.text(&format.apply(self, first)?)
            }
            Term | Counted | Listed | Duration | Folded | Nearest => {
                self.wording(function, first, given(1))
            }
            Join => self.join(first, at(1)),
            Make(kind) if kind.is_a_sequence() => {
                let mut items = self.vector();
                items.extend_from_slice(of);
                self.collect(kind, items)
            }
            Make(kind) => self.table(kind, of),
            Convert(kind) if kind.is_a_sequence() => {
                let items = self.each(first)?;
                self.collect(kind, items)
            }
            Convert(kind) => {
                let table = self.table(kind, &[])?;
                self.merge(Operator::Plus, table, first).map(|()| table)
            }
            Thaw => self.thaw(first),
            DefaultDict => self.default_dict(first),
            Range => self.range([first, at(1), at(2)]),
            Len => self.length(first).map(Word::small),
            Fits => Ok(Word::truth(self.sequence(first).is_some_and(|items| {
                let length = Word::small(items.len());
                length == at(1) || self.is_true(at(2)) && length > at(1)
            }))),
            Slice => self.slice(first, ends()),
            Iterate => self.iterate(first),
            Snapshot => {
                let mut items = self.each(first)?;
                items.reverse();
                self.collect(Kind::List, items)
            }
            Reduce(operator) => self.reduce(operator, first, at(1)),
            Found => given(0).or(given(1)).map_or_else(
                || fault("there is nothing to take the greatest or least of", "add default=0"),
                Ok,
            ),
            Sorted => {
                let mut items = self.each(first)?;
                self.sort(&mut items, given(1), self.is_true(at(2)))?;
                self.collect(Kind::List, items)
            }
            Transpose => self.transpose(first),
            Find => self.find(first, at(1), [at(2), at(3)]).map(Word::small),
            Count => self.count(first, at(1)).map(Word::small),
            Copy => self.copy(first),
            Get => Ok(self.get(first, at(1))?.or(given(2)).unwrap_or(Word::NONE)),
            View(kind) => self.collect(kind, vec![first]),
            MostCommon => self.most_common(first, not_none(1)),
            Elements => self.elements(first),
            _ => self.on_text(function, first, &of[1..]),
        }
    }

    /// Implements the functions that word a trace or a fact, and those that read a name as people
    /// type it.
    fn wording(&mut self, function: Builtin, first: Word, second: Option<Word>) -> Evaluated<Word> {
        let second_or = |usual: &str| second.map_or(Ok(usual.into()), |word| self.shown(word));
        let text = match function {
            Builtin::Term => words::term(self.needs_a_number(first)?.get(), &second_or("")?),
            Builtin::Counted => words::count(self.needs_a_number(first)?.get(), &second_or("")?),
            Builtin::Duration => words::duration(self.needs_a_number(first)?.get().max(0.0)),
            Builtin::Listed => {
                let last_word = second_or("and")?;
                words::list(self.texts_in(first)?, &last_word)
            }
            Builtin::Folded => spelling::folded(self.needs_text(first)?),
            _ => {
                let names = self.texts_in(second.unwrap_or(Word::NONE))?;
                let typed = self.needs_text(first)?;
                self.spend(typed.len() * names.iter().map(String::len).sum::<usize>())?;
                match spelling::nearest(typed, names.iter().map(String::as_str)) {
                    Some(name) => name.into(),
                    None => return Ok(Word::NONE),
                }
            }
        };
        self.text(&text)
    }

    fn texts_in(&mut self, items: Word) -> Evaluated<Vec<String>> {
        let items = self.each(items)?;
        let text =
            |item| self.shown(item).and_then(|text| self.spend(1 + text.len()).map(|()| text));
        items.into_iter().map(text).collect()
    }

    fn change_by(&mut self, function: Builtin, of: &[Word]) -> Evaluated<Word> {
        use Builtin::*;
        let at = |place: usize| of.get(place).copied().unwrap_or(Word::UNSET);
        let given = |place: usize| Some(at(place)).filter(|&word| word != Word::UNSET);
        let (receiver, ends) = (at(0), || [at(1), at(2), at(3)]);
        let kind = self.kind(receiver).unwrap_or(Kind::List);
        match function {
            Pop | Delete if kind.is_a_dict() => {
                let missing =
                    if (function, kind) == (Delete, Kind::Counter) { given(0) } else { given(2) };
                let entry = self.take_entry(receiver, at(1))?.or(missing);
                return entry.map_or_else(|| self.has_no_entry(receiver, at(1)), Ok);
            }
            Pop | PopItem if kind != Kind::List => return self.pop_from_a_table(receiver),
            Pop | Delete => return self.pop_item(receiver, given(1)),
            SetDefault => {
                let entry = self.get(receiver, at(1))?.or(given(2)).unwrap_or(Word::NONE);
                return self.set_entry(receiver, at(1), entry).map(|()| entry);
            }
            SetItem => self.set_item(receiver, at(1), at(2))?,
            SetSlice | DeleteSlice => self.set_slice(receiver, ends(), given(4))?,
            Tally(_) if given(3).is_some() && !kind.is_a_dict() => {
                return self.has_no_method(receiver, "get");
            }
            Tally(operator) => self.tally(operator, [receiver, at(1), at(2)], given(3))?,
            Sort => {
                let mut items = self.list(receiver, 0)?.clone();
                self.sort(&mut items, given(1), self.is_true(at(2)))?;
                *self.list(receiver, 0)? = items;
            }
            Append => self.list(receiver, 1)?.push(at(1)),
            Extend => self.extend(receiver, at(1))?,
            Insert => self.insert(receiver, at(1), at(2))?,
            Remove if kind == Kind::List => {
                let place = self.find(receiver, at(1), [Word::UNSET; 2])?;
                self.list(receiver, 0)?.remove(place);
            }
            Remove | Discard => {
                if !self.discard(receiver, at(1))? && function == Remove {
                    return self.lacks(receiver, at(1));
                }
            }
            Reverse => self.list(receiver, 0)?.reverse(),
            Include => self.include(receiver, at(1))?,
            Update => self.merge(Operator::Plus, receiver, at(1))?,
            Subtract => self.merge(Operator::Minus, receiver, at(1))?,
            _ => {
                let emptied = self.change(receiver, 0)?;
                emptied.items.clear();
                emptied.entries.clear();
            }
        }
        Ok(Word::NONE)
    }

    /// Takes a set's least member, or a dict's last entry with its key.
    fn pop_from_a_table(&mut self, word: Word) -> Evaluated<Word> {
        self.spend(self.items(word).len() / 16)?;
        let table = self.change(word, 0)?;
        match table.entries.pop() {
            _ if table.items.is_empty() => {
                fault("this is empty, and has nothing to give", "test it first, with `if`")
            }
            Some(entry) => {
                let key = table.items.pop().unwrap_or(Word::NONE);
                self.pair(key, entry)
            }
            None => Ok(table.items.remove(0)),
        }
    }

    fn parse(&mut self, function: Builtin, text: String) -> Evaluated<Word> {
        self.spend(text.len())?;
        match (function, text.trim()) {
            (Builtin::Int, digits) if let Ok(whole) = digits.parse() => Ok(self.whole(whole)),
            (Builtin::Float, word) if word.to_lowercase().contains("inf") => {
                fault("rule files have no infinity", "use a large number, such as 10**9, or None")
            }
            (Builtin::Float, digits) if let Ok(decimal) = digits.parse() => self.decimal(decimal),
            _ => fault(
                format!("the text {} is not such a number", words::quoted(&text)),
                "give it digits; to roll dice, write roll(\"2d6\")",
            ),
        }
    }

    #[cold]
    fn has_no_method(&self, receiver: Word, name: &str) -> Evaluated<Word> {
        let fix = match (self.value(receiver), name) {
            (Value::None, _) => {
                "a function gives None unless it returns a value, and so do append(), sort() and shuffle()"
            }
            (Value::Collection(it), "append") if it.kind == Kind::Set => "a set has add()",
            (Value::Collection(it), "add") if it.kind == Kind::List => "a list has append()",
            (Value::Collection(it), _) if matches!(it.kind, Kind::Tuple | Kind::Range) => {
                "it cannot be changed: make a list of it first, with list(…)"
            }
            (_, "most_common" | "elements" | "subtract") => {
                "count the items first, with Counter(…)"
            }
            _ => "call it on a list, a dict or a set that has this method",
        };
        fault(format!("{} has no {name}()", self.described(receiver)), fix)
    }
}
