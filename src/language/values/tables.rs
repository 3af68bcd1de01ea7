//! This file implements sets, dicts and counters.

use super::heap::{Collection, Heap, Kind, within_limit};
use super::{Comparator, Operator, Word};
use crate::language::limits::MOST_ENTRIES;
use crate::language::mistake::{Evaluated, fault};
use crate::words::{list, shortened};

impl Heap {
    /// Returns the dict of a view.
    pub(super) fn viewed(&self, view: &Collection) -> Option<&Collection> {
        view.kind.is_a_view().then(|| self.collection(view.items[0]))?
    }

    fn is_hashable(&self, word: Word) -> Evaluated<bool> {
        let Some(it) = self.collection(word).filter(|_| !word.is_unique()) else { return Ok(true) };
        if word.is_a_container() || !matches!(it.kind, Kind::Tuple | Kind::Range) {
            return Ok(false);
        }
        self.spend(it.items.len())?;
        it.words().try_fold(true, |all, item| Ok(all && self.is_hashable(item)?))
    }

    fn check_key(&self, key: Word) -> Evaluated<()> {
        if self.is_hashable(key)? {
            return Ok(());
        }
        fault(
            format!("{} cannot be in a set, or be the key of a dict", self.described(key)),
            "make a tuple of it, with tuple(…) or round brackets",
        )
    }

    /// Returns where a member lies in a set, or else where it belongs.
    fn place_in_set(&self, set: Word, member: Word) -> Evaluated<Result<usize, usize>> {
        self.check_key(member)?;
        let members = self.items(set);
        let (mut low, mut high) = (0, members.len());
        self.spend(8 + members.len() / 32)?;
        while low < high {
            let middle = low.midpoint(high);
            match self.total_order(member, members[middle], 0)? {
                std::cmp::Ordering::Less => high = middle,
                std::cmp::Ordering::Equal => return Ok(Ok(middle)),
                std::cmp::Ordering::Greater => low = middle + 1,
            }
        }
        Ok(Err(low))
    }

    pub(super) fn include(&mut self, set: Word, member: Word) -> Evaluated<()> {
        let place = self.place_in_set(set, member)?;
        let members = &mut self.change(set, 1)?.items;
        place.err().into_iter().for_each(|place| members.insert(place, member));
        within_limit(members.len())
    }

    /// Returns whether the member was there.
    pub(super) fn discard(&mut self, set: Word, member: Word) -> Evaluated<bool> {
        let place = self.place_in_set(set, member)?.ok();
        let members = &mut self.change(set, 0)?.items;
        Ok(place.map(|place| members.remove(place)).is_some())
    }

    /// Makes a set, or a dict from keys and entries in turn.
    pub(super) fn table(&mut self, kind: Kind, words: &[Word]) -> Evaluated<Word> {
        let items = self.vector();
        let table = self.collect(kind, items)?;
        if kind == Kind::Set {
            words.iter().try_for_each(|&member| self.include(table, member))?;
        } else {
            words.chunks(2).try_for_each(|pair| self.set_entry(table, pair[0], pair[1]))?;
        }
        Ok(table)
    }

    pub(super) fn default_dict(&mut self, default: Word) -> Evaluated<Word> {
        let mut dict = Collection::new(Kind::DefaultDict, Vec::new());
        dict.default = self.freeze(default)?;
        self.container(dict)
    }

    pub(super) fn entries(&self, dict: Word) -> &[Word] {
        self.collection(dict).map_or(&[], |dict| &dict.entries)
    }

    pub(super) fn get(&self, dict: Word, key: Word) -> Evaluated<Option<Word>> {
        Ok(self.position(self.items(dict), key)?.map(|at| self.entries(dict)[at]))
    }

    /// Implements `dict[key]`.
    pub(super) fn entry(&mut self, dict: Word, key: Word) -> Evaluated<Word> {
        match (self.get(dict, key)?, self.collection(dict)) {
            (Some(entry), _) => Ok(entry),
            (_, Some(it)) if it.kind == Kind::Counter => Ok(Word::ZERO),
            (_, Some(it)) if it.kind == Kind::DefaultDict && !dict.is_a_container() => {
                Ok(it.default)
            }
            (_, Some(it)) if it.kind == Kind::DefaultDict => {
                let entry = self.thaw(it.default)?;
                self.set_entry(dict, key, entry).map(|()| entry)
            }
            _ => self.has_no_entry(dict, key),
        }
    }

    #[cold]
    pub(super) fn has_no_entry<T>(&self, dict: Word, key: Word) -> Evaluated<T> {
        let keys = self.items(dict).iter().take(100).map(|&key| self.written(key));
        let keys = shortened(&list(keys, "and"), 200);
        fault(
            format!("this dict has no entry for {}", self.described(key)),
            format!("add one; it has {}", if keys.is_empty() { "none" } else { &keys }),
        )
    }

    pub(super) fn set_entry(&mut self, dict: Word, key: Word, entry: Word) -> Evaluated<()> {
        self.check_key(key)?;
        match self.position(self.items(dict), key)? {
            Some(at) => self.change(dict, 0)?.entries[at] = entry,
            None if self.items(dict).len() == MOST_ENTRIES => {
                return fault("this dict has over 1,000 entries, which is the limit", "use a list");
            }
            None => {
                let dict = self.change(dict, 2)?;
                dict.items.push(key);
                dict.entries.push(entry);
            }
        }
        Ok(())
    }

    pub(super) fn take_entry(&mut self, dict: Word, key: Word) -> Evaluated<Option<Word>> {
        let place = self.position(self.items(dict), key)?;
        let dict = self.change(dict, 0)?;
        Ok(place.map(|at| {
            dict.items.remove(at);
            dict.entries.remove(at)
        }))
    }

    /// Adds to an entry or an item, or takes from it. A missing entry counts as `default`, if there
    /// is one.
    pub(super) fn tally(
        &mut self,
        operator: Operator,
        [of, key, amount]: [Word; 3],
        default: Option<Word>,
    ) -> Evaluated<()> {
        let tallied = match default {
            Some(default) => {
                self.combine(operator, self.get(of, key)?.unwrap_or(default), amount)?
            }
            None => {
                let before = self.index(of, key)?;
                self.update(operator, before, amount)?
            }
        };
        self.set_item(of, key, tallied)
    }

    fn pairs(&self, dict: Word) -> Vec<(Word, Word)> {
        self.items(dict).iter().copied().zip(self.entries(dict).iter().copied()).collect()
    }

    /// Implements `update`, or with `Minus` a counter's `subtract`.
    pub(super) fn merge(&mut self, operator: Operator, into: Word, from: Word) -> Evaluated<()> {
        let pairs = self.kind(from).is_some_and(Kind::is_a_dict).then(|| self.pairs(from));
        match (self.kind(into), pairs) {
            (Some(Kind::Set), _) => {
                self.each(from)?.into_iter().try_for_each(|it| self.include(into, it))
            }
            (Some(Kind::Counter), Some(pairs)) => {
                pairs.into_iter().try_for_each(|(key, amount)| {
                    self.tally(operator, [into, key, amount], Some(Word::ZERO))
                })
            }
            (Some(Kind::Counter), None) => self
                .each(from)?
                .into_iter()
                .try_for_each(|key| self.tally(operator, [into, key, Word::ONE], Some(Word::ZERO))),
            (_, Some(pairs)) => {
                pairs.into_iter().try_for_each(|(key, entry)| self.set_entry(into, key, entry))
            }
            (_, None) => {
                self.each(from)?.into_iter().try_for_each(|pair| match *self.items(pair) {
                    [key, entry] => self.set_entry(into, key, entry),
                    _ => fault(
                        format!("{} is not a key with its entry", self.described(pair)),
                        "give a dict, or pairs such as zip(names, values) makes",
                    ),
                })
            }
        }
    }

    pub(super) fn most_common(&mut self, counter: Word, wanted: Option<Word>) -> Evaluated<Word> {
        let mut pairs = self.pairs(counter);
        self.sort_by(&mut pairs, |one, other| self.holds(Comparator::Above, one.1, other.1))?;
        if let Some(wanted) = wanted {
            pairs.truncate(self.whole_as(wanted, "a count")?.clamp(0, i32::MAX.into()) as usize);
        }
        let pairs = pairs.into_iter().map(|(key, count)| self.pair(key, count));
        let pairs = pairs.collect::<Evaluated<_>>()?;
        self.collect(Kind::List, pairs)
    }

    pub(super) fn elements(&mut self, counter: Word) -> Evaluated<Word> {
        let mut all = Vec::new();
        for (key, count) in self.pairs(counter) {
            let count = self.whole_as(count, "a count")?.clamp(0, i32::MAX.into()) as usize;
            within_limit(all.len() + count)?;
            all.resize(all.len() + count, key);
        }
        self.collect(Kind::List, all)
    }

    /// Returns `None` unless the operands are two sets, counters or dicts that have this operator.
    pub(super) fn on_tables(
        &mut self,
        operator: Operator,
        left: Word,
        right: Word,
    ) -> Option<Evaluated<Word>> {
        let kinds = [self.kind(left)?, self.kind(right)?];
        match operator {
            Operator::Plus | Operator::Minus | Operator::Union | Operator::Intersection
                if kinds == [Kind::Counter; 2] =>
            {
                Some(self.on_counters(operator, left, right))
            }
            Operator::Union if kinds.into_iter().all(Kind::is_a_dict) => {
                Some(self.copy(left).and_then(|dict| {
                    let mut pairs = self.pairs(right).into_iter();
                    pairs.try_for_each(|(key, entry)| self.set_entry(dict, key, entry))?;
                    Ok(dict)
                }))
            }
            _ if operator.is_for_sets() || operator == Operator::Minus => {
                let [one, other] = [left, right].map(|set| self.members(set).map(<[Word]>::to_vec));
                Some(self.on_sets(operator, &one?, &other?))
            }
            _ => None,
        }
    }

    fn on_sets(&mut self, operator: Operator, one: &[Word], other: &[Word]) -> Evaluated<Word> {
        let (left, right) = (self.table(Kind::Set, one)?, self.table(Kind::Set, other)?);
        let mut kept = Vec::new();
        for &member in one.iter().chain(other) {
            let [in_left, in_right] = [left, right].map(|set| self.place_in_set(set, member));
            let (in_left, in_right) = (in_left?.is_ok(), in_right?.is_ok());
            let is_kept = match operator {
                Operator::Union => true,
                Operator::Intersection => in_left && in_right,
                Operator::Minus => !in_right,
                _ => in_left != in_right,
            };
            kept.extend(is_kept.then_some(member));
        }
        self.table(Kind::Set, &kept)
    }

    /// The result has only the counts above 0.
    fn on_counters(&mut self, operator: Operator, left: Word, right: Word) -> Evaluated<Word> {
        let operator = match operator {
            Operator::Union => Operator::Greater,
            Operator::Intersection => Operator::Lesser,
            sum => sum,
        };
        let result = self.table(Kind::Counter, &[])?;
        for key in [self.items(left), self.items(right)].concat() {
            let (one, other) = (self.entry(left, key)?, self.entry(right, key)?);
            let count = self.combine(operator, one, other)?;
            if self.holds(Comparator::Above, count, Word::ZERO)? {
                self.set_entry(result, key, count)?;
            }
        }
        Ok(result)
    }
}
