//! This file implements indexing, slicing, sorting and iteration for lists, tuples, ranges and
//! text.

use super::heap::{Collection, Heap, Kind, Value, within_limit};
use super::{Comparator, Operator, Word};
use crate::language::limits::MOST_ITEMS;
use crate::language::mistake::{Evaluated, fault};
use crate::words::count;

pub(in crate::language) fn is_short_of(number: i64, stop: i64, step: i64) -> Evaluated<bool> {
    match step {
        0 => fault("a step of 0 gets nowhere", "give a step above or below 0"),
        1.. => Ok(number < stop),
        _ => Ok(number > stop),
    }
}

fn counting(start: i64, stop: i64, step: i64) -> Evaluated<impl Iterator<Item = i64>> {
    is_short_of(start, stop, step)?;
    let numbers = std::iter::successors(Some(start), move |number| number.checked_add(step));
    Ok(numbers.take_while(move |&number| matches!(is_short_of(number, stop, step), Ok(true))))
}

struct Slice {
    start: usize,
    step: i64,
    places: Vec<usize>,
}

impl Heap {
    /// Returns a value whose [`Self::items`] are those that a `for` goes through.
    #[inline]
    pub(in crate::language) fn listed(&mut self, word: Word) -> Evaluated<Word> {
        let items = match self.value(word) {
            Value::Collection(view) if view.kind.is_a_view() => {
                let places = 0..self.length(word)?;
                places.filter_map(|at| self.item_at(word, at).transpose()).collect()
            }
            Value::Collection(_) => return Ok(word),
            Value::Text(text) => {
                let letters = Vec::from_iter(text.chars());
                letters.into_iter().map(|it| self.text(it.encode_utf8(&mut [0; 4]))).collect()
            }
            _ => self.has_no_items(word),
        };
        self.collect(Kind::List, items?)
    }

    #[cold]
    fn has_no_items<T>(&self, word: Word) -> Evaluated<T> {
        let fix = match self.value(word) {
            Value::None => {
                "a function gives None unless it returns a value, and so do append(), sort() and shuffle()"
            }
            _ => "give a list; to do something so many times, write range(…)",
        };
        fault(format!("{} has no items to go through", self.described(word)), fix)
    }

    /// Returns a copy of the items that a `for` goes through.
    #[inline]
    pub(in crate::language) fn each(&mut self, word: Word) -> Evaluated<Vec<Word>> {
        let (listed, mut items) = (self.listed(word)?, self.vector());
        items.extend_from_slice(self.items(listed));
        self.spend(items.len() / 2).map(|()| items)
    }

    pub(in crate::language) fn length(&self, word: Word) -> Evaluated<usize> {
        match self.value(word) {
            Value::Collection(it) => Ok(self.viewed(it).unwrap_or(it).items.len()),
            Value::Text(text) => self.spend(text.len() / 8).map(|()| text.chars().count()),
            _ => self.has_no_items(word),
        }
    }

    /// Returns what a loop holds while it goes through a value. A list is held itself, and may
    /// change meanwhile.
    pub(super) fn iterate(&mut self, word: Word) -> Evaluated<Word> {
        match self.kind(word) {
            Some(kind) if word.is_a_container() && !kind.is_a_sequence() => {
                let length = Word::small(self.length(word)?);
                self.collect(Kind::Cursor, vec![word, length])
            }
            _ => self.listed(word),
        }
    }

    /// Returns an item of what [`Self::iterate`] gave, or `None` past its end.
    pub(in crate::language) fn item_at(
        &mut self,
        word: Word,
        at: usize,
    ) -> Evaluated<Option<Word>> {
        let Some(it) = self.collection(word) else { return Ok(None) };
        let dict = self.viewed(it).unwrap_or(it);
        match (it.kind, dict.items.get(at)) {
            (Kind::Cursor, _) if Word::small(self.length(it.items[0])?) != it.items[1] => fault(
                "this dict or set changes its size while a loop goes through it",
                "go through a copy, as in: for name in list(table)",
            ),
            (Kind::Cursor, _) => self.item_at(it.items[0], at),
            (Kind::Values, Some(_)) => Ok(Some(dict.entries[at])),
            (Kind::Entries, Some(&key)) => self.pair(key, dict.entries[at]).map(Some),
            (_, item) => Ok(item.copied()),
        }
    }

    pub(super) fn pair(&mut self, first: Word, second: Word) -> Evaluated<Word> {
        let mut items = self.vector();
        items.extend([first, second]);
        self.collect(Kind::Tuple, items)
    }

    pub(super) fn range(&mut self, ends: [Word; 3]) -> Evaluated<Word> {
        let [start, stop, step] = ends.map(|end| self.whole_as(end, "a range's end"));
        let numbers = counting(start?, stop?, step?)?.take(MOST_ITEMS + 1);
        let mut items = self.vector();
        items.extend(numbers.map(|number| self.whole(number)));
        self.collect(Kind::Range, items)
    }

    /// Makes a list, a set or a dict with the same items, which can be changed.
    pub(super) fn copy(&mut self, word: Word) -> Evaluated<Word> {
        let copy = self.collection(word).cloned();
        self.container(copy.unwrap_or(Collection::new(Kind::List, Vec::new())))
    }

    fn joins(&self, word: Word) -> bool {
        self.as_text(word).is_some() || matches!(self.kind(word), Some(Kind::Tuple | Kind::List))
    }

    /// Returns a text for a text, a tuple for a tuple, and so on.
    fn like(&mut self, model: Word, items: Vec<Word>) -> Evaluated<Word> {
        match self.kind(model) {
            Some(kind) => self.collect(kind, items),
            None => self.concatenate(&items),
        }
    }

    pub(super) fn joined(&mut self, left: Word, right: Word) -> Option<Evaluated<Word>> {
        let kind = match (self.collection(left), self.collection(right)) {
            (Some(left), Some(right))
                if left.kind == right.kind && matches!(left.kind, Kind::Tuple | Kind::List) =>
            {
                left.kind
            }
            _ => {
                return self
                    .as_text(left)
                    .and(self.as_text(right))
                    .is_some()
                    .then(|| self.concatenate(&[left, right]));
            }
        };
        let mut items = self.vector();
        items.extend_from_slice(self.items(left));
        items.extend_from_slice(self.items(right));
        Some(self.collect(kind, items))
    }

    pub(super) fn repeated(&mut self, left: Word, right: Word) -> Option<Evaluated<Word>> {
        let (items, times) = if self.joins(left) { (left, right) } else { (right, left) };
        let times = self.as_whole(times).filter(|_| self.joins(items))?;
        let times = times.clamp(0, i32::MAX.into()) as usize;
        Some(self.each(items).and_then(|once| {
            within_limit(once.len().saturating_mul(times))?;
            self.like(items, once.repeat(times))
        }))
    }

    /// Returns the place that an index means among this many items.
    fn place(&self, index: Word, length: usize) -> Evaluated<usize> {
        let index = self.whole_as(index, "an index")?;
        match usize::try_from(if index < 0 { index + length as i64 } else { index }) {
            Ok(place) if place < length => Ok(place),
            _ => fault(
                format!("there is no item {index} among {}", count(length as f64, "items")),
                "items are counted from 0; keep the index in range with min() and max()",
            ),
        }
    }

    fn in_order(&mut self, word: Word, doing: &str) -> Evaluated<Word> {
        if self.sequence(word).is_some() || self.as_text(word).is_some() {
            return self.listed(word);
        }
        let fix = match self.kind(word) {
            Some(_) => "make a list of it first, with list(…) or sorted(…)",
            None => "put [ ] only after a list or a dict",
        };
        fault(format!("{} {doing}", self.described(word)), fix)
    }

    pub(super) fn index(&mut self, of: Word, index: Word) -> Evaluated<Word> {
        if self.kind(of).is_some_and(Kind::is_a_dict) {
            return self.entry(of, index);
        }
        let listed = self.in_order(of, "has no numbered items")?;
        Ok(self.items(listed)[self.place(index, self.items(listed).len())?])
    }

    fn slice_of(&self, length: usize, [start, stop, step]: [Word; 3]) -> Evaluated<Slice> {
        let given = |end: Word| {
            (end != Word::NONE).then(|| self.whole_as(end, "a slice's end")).transpose()
        };
        let (length, step) = (length as i64, given(step)?.unwrap_or(1));
        let (low, high) = if step < 0 { (-1, length - 1) } else { (0, length) };
        let within = |end: i64| (if end < 0 { end + length } else { end }).clamp(low, high);
        let start = given(start)?.map_or(if step < 0 { high } else { low }, within);
        let stop = given(stop)?.map_or(if step < 0 { low } else { high }, within);
        let places = counting(start, stop, step)?.map(|place| place as usize).collect();
        Ok(Slice { start: start.max(0) as usize, step, places })
    }

    pub(super) fn slice(&mut self, of: Word, ends: [Word; 3]) -> Evaluated<Word> {
        let (listed, mut items) = (self.in_order(of, "cannot be sliced")?, self.vector());
        let all = self.items(listed);
        items.extend(self.slice_of(all.len(), ends)?.places.into_iter().map(|place| all[place]));
        self.like(of, items)
    }

    /// Returns the items of a list to change, which will grow by this many.
    #[inline]
    pub(super) fn list(&mut self, word: Word, growth: usize) -> Evaluated<&mut Vec<Word>> {
        if self.kind(word) != Some(Kind::List) {
            let message = format!("{} is no list, and cannot be changed so", self.described(word));
            return fault(message, "keep the items in a list, in square brackets");
        }
        within_limit(self.items(word).len() + growth)?;
        self.spend(1 + growth + self.items(word).len() / 16)?;
        Ok(&mut self.change(word, growth)?.items)
    }

    pub(super) fn extend(&mut self, list: Word, more: Word) -> Evaluated<()> {
        let more = self.each(more)?;
        self.list(list, more.len()).map(|items| items.extend(more))
    }

    pub(super) fn insert(&mut self, list: Word, index: Word, item: Word) -> Evaluated<()> {
        let (index, length) = (self.whole_as(index, "an index")?, self.items(list).len() as i64);
        let place = (if index < 0 { index + length } else { index }).clamp(0, length);
        self.list(list, 1).map(|items| items.insert(place as usize, item))
    }

    pub(super) fn set_item(&mut self, of: Word, index: Word, item: Word) -> Evaluated<()> {
        if self.kind(of).is_some_and(Kind::is_a_dict) {
            return self.set_entry(of, index, item);
        }
        let length = self.list(of, 0)?.len();
        let place = self.place(index, length)?;
        self.list(of, 0).map(|items| items[place] = item)
    }

    /// With no new items, the slice is deleted.
    pub(super) fn set_slice(
        &mut self,
        of: Word,
        ends: [Word; 3],
        new: Option<Word>,
    ) -> Evaluated<()> {
        let length = self.list(of, 0)?.len();
        let Slice { start, step, places } = self.slice_of(length, ends)?;
        let new = new.map(|new| self.each(new)).transpose()?;
        let growth = new.as_ref().map_or(0, |new| new.len().saturating_sub(places.len()));
        let items = self.list(of, growth)?;
        match new {
            Some(new) if step == 1 => drop(items.splice(start..start + places.len(), new)),
            Some(new) if new.len() == places.len() => {
                places.into_iter().zip(new).for_each(|(place, item)| items[place] = item)
            }
            Some(_) => {
                return fault(
                    "a slice with a step must be given as many items as it has",
                    "give one item for each",
                );
            }
            None => {
                places.into_iter().for_each(|place| items[place] = Word::UNSET);
                items.retain(|&item| item != Word::UNSET);
            }
        }
        self.spend(length)
    }

    pub(super) fn pop_item(&mut self, list: Word, index: Option<Word>) -> Evaluated<Word> {
        let length = self.list(list, 0)?.len();
        if length == 0 {
            return fault(
                "this list is empty, and has nothing to give",
                "test it first, with `if`",
            );
        }
        let place = index.map_or(Ok(length - 1), |index| self.place(index, length))?;
        self.list(list, 0).map(|items| items.remove(place))
    }

    /// Returns the place of the first such item within a slice.
    pub(super) fn find(
        &self,
        of: Word,
        wanted: Word,
        [start, stop]: [Word; 2],
    ) -> Evaluated<usize> {
        let end = |end| if end == Word::UNSET { Word::NONE } else { end };
        let (mut items, mut first) = (self.items(of), 0);
        if start != Word::UNSET {
            let slice = self.slice_of(items.len(), [end(start), end(stop), Word::NONE])?;
            (items, first) = (&items[slice.start..][..slice.places.len()], slice.start);
        }
        self.position(items, wanted)?.map_or_else(|| self.lacks(of, wanted), |at| Ok(first + at))
    }

    #[cold]
    pub(super) fn lacks<T>(&self, of: Word, wanted: Word) -> Evaluated<T> {
        fault(
            format!("{} is not in {}", self.described(wanted), self.described(of)),
            "test for it first, with `in`",
        )
    }

    pub(super) fn count(&self, of: Word, wanted: Word) -> Evaluated<usize> {
        self.spend(self.items(of).len() / 2)?;
        self.items(of).iter().map(|&item| self.equals(item, wanted).map(usize::from)).sum()
    }

    /// Combines all items with one operator, as `sum`, `min` and `max` do.
    pub(super) fn reduce(&mut self, operator: Operator, of: Word, start: Word) -> Evaluated<Word> {
        let (listed, mut result) = (self.listed(of)?, start);
        let (mut done, length) = (0, self.items(listed).len());
        self.spend(length / 2)?;
        if operator == Operator::Plus
            && let Some(sum) =
                self.items(listed).iter().try_fold(start, |sum, &item| sum.plus(item))
        {
            return Ok(sum);
        }
        while done < length {
            for &item in &self.items(listed)[done..] {
                let Some(next) = (match operator {
                    Operator::Plus => result.plus(item),
                    Operator::Lesser => {
                        item.is_below(result).map(|is| if is { item } else { result })
                    }
                    _ => result.is_below(item).map(|is| if is { item } else { result }),
                }) else {
                    break;
                };
                (result, done) = (next, done + 1);
            }
            if let Some(&item) = self.items(listed).get(done) {
                (result, done) = (self.combine(operator, result, item)?, done + 1);
            }
        }
        Ok(result)
    }

    /// Sorts by `keys`, which has one for each item, or else by the items themselves. Equal items
    /// keep their order.
    pub(in crate::language) fn sort(
        &self,
        items: &mut [Word],
        keys: Option<Word>,
        reverse: bool,
    ) -> Evaluated<()> {
        if keys.is_none() && items.iter().all(|it| it.number().is_some() && !it.is_a_truth()) {
            items.sort_unstable_by(
                |one, other| if reverse { other.cmp(one) } else { one.cmp(other) },
            );
            return self.spend(4 * items.len());
        }
        let keys = keys.map_or(&*items, |keys| self.items(keys));
        if keys.len() != items.len() {
            return fault("this list changes while it is being sorted", "sort a copy of it");
        }
        let mut pairs = Vec::from_iter(keys.iter().copied().zip(items.iter().copied()));
        self.sort_by(&mut pairs, |&(one, _), &(other, _)| {
            let (one, other) = if reverse { (other, one) } else { (one, other) };
            one.is_below(other).map_or_else(|| self.holds(Comparator::Below, one, other), Ok)
        })?;
        items.iter_mut().zip(pairs).for_each(|(item, (_, sorted))| *item = sorted);
        Ok(())
    }

    /// Implements `zip(*rows)`.
    pub(super) fn transpose(&mut self, rows: Word) -> Evaluated<Word> {
        let rows = self.each(rows)?.into_iter().map(|row| self.each(row));
        let rows = rows.collect::<Evaluated<Vec<_>>>()?;
        let columns = (0..rows.iter().map(Vec::len).min().unwrap_or(0))
            .map(|at| self.collect(Kind::Tuple, rows.iter().map(|row| row[at]).collect()));
        let columns = columns.collect::<Evaluated<_>>()?;
        self.collect(Kind::List, columns)
    }
}
