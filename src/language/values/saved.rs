//! This file serialises values to flat words, which mean the same without the heap that held them.
//!
//! Equal states give equal words, so these are what the solver hashes. Shared containers stay
//! shared.

use super::heap::{Collection, Detail, Heap, Kind, Value, within_depth};
use super::word::{Tag, Word};
use crate::language::mistake::Evaluated;
use rustc_hash::FxHashMap;

/// A constant of more items than this is saved as its one word, even where only its type matters.
const MOST_STAND_INS: usize = 16;

#[derive(Clone, Copy)]
pub(in crate::language) struct Saving {
    /// The words of this many layers are saved as they are.
    pub(in crate::language) shared_layers: usize,
    /// If set, containers keep only their [`Detail`], so that more states are equal.
    pub(in crate::language) merges: bool,
}

/// A header says what the saved words after it are.
#[derive(Clone, Copy)]
enum SavedHeader {
    Whole,
    Decimal,
    Text {
        bytes: usize,
    },
    /// A hidden card's header is followed by the cards that it may turn out to be.
    Hidden {
        serial: usize,
    },
    Collection {
        kind: Kind,
        detail: Detail,
        is_frozen: bool,
        length: usize,
    },
}

impl SavedHeader {
    fn word(self) -> Word {
        let (code, number) = match self {
            Self::Whole => (0, 0),
            Self::Decimal => (1, 0),
            Self::Text { bytes } => (2, bytes),
            Self::Hidden { serial } => (3, serial),
            Self::Collection { kind, detail, is_frozen, length } => {
                (4 + kind as usize, length << 3 | (detail as usize) << 1 | usize::from(is_frozen))
            }
        };
        Word::new(Tag::Header, number << 4 | code)
    }

    fn of(word: Word) -> Self {
        let number = word.payload() as usize >> 4;
        match word.payload() as usize & 15 {
            0 => Self::Whole,
            1 => Self::Decimal,
            2 => Self::Text { bytes: number },
            3 => Self::Hidden { serial: number },
            code => Self::Collection {
                kind: Kind::ALL[code - 4],
                detail: [Detail::Length, Detail::Contents, Detail::Order][number >> 1 & 3],
                is_frozen: number & 1 == 1,
                length: number >> 3,
            },
        }
    }
}

pub(in crate::language) struct Saver<'a> {
    heap: &'a Heap,
    saving: Saving,
    words: &'a mut Vec<Word>,
    /// Containers and hidden cards are numbered in the order in which they are saved.
    numbers: FxHashMap<Word, usize>,
    containers: usize,
}

impl<'a> Saver<'a> {
    #[inline(always)]
    pub(in crate::language) fn new(heap: &'a Heap, saving: Saving, to: &'a mut Vec<Word>) -> Self {
        Self { heap, saving, words: to, numbers: FxHashMap::default(), containers: 0 }
    }

    #[inline(always)]
    pub(in crate::language) fn save(&mut self, word: Word) -> Evaluated<()> {
        self.save_within(word, 0)
    }

    #[inline(always)]
    pub(in crate::language) fn save_all(&mut self, words: &[Word]) -> Evaluated<()> {
        if words.iter().all(|word| word.is_shared_by(self.saving.shared_layers)) {
            self.words.extend_from_slice(words);
            return Ok(());
        }
        words.iter().try_for_each(|&word| self.save_within(word, 0))
    }

    /// Saves the plainest value of the same type and size. A large number stays, since it may yet
    /// overflow.
    #[inline(always)]
    pub(in crate::language) fn save_type(&mut self, word: Word) -> Evaluated<()> {
        self.save_stand_in(word, 0)
    }

    #[inline(always)]
    fn save_within(&mut self, word: Word, depth: usize) -> Evaluated<()> {
        if word.is_shared_by(self.saving.shared_layers) {
            self.words.push(word);
            return Ok(());
        }
        self.write_out(word, depth)
    }

    #[inline(always)]
    fn save_stand_in(&mut self, word: Word, depth: usize) -> Evaluated<()> {
        match word.number().map(i32::try_from) {
            Some(Ok(_)) => {
                self.words.push(if word.is_a_truth() { Word::truth(false) } else { Word::ZERO })
            }
            _ => self.write_a_stand_in(word, depth)?,
        }
        Ok(())
    }

    fn write_a_stand_in(&mut self, word: Word, depth: usize) -> Evaluated<()> {
        match self.heap.value(word) {
            Value::Decimal(decimal) if decimal.abs() <= i32::MAX.into() => self.write_decimal(0.0),
            Value::Text(text) => self.write_text(&" ".repeat(text.len()))?,
            Value::Collection(it)
                if !word.is_a_container()
                    && it.kind.is_a_sequence()
                    && it.items.len() <= MOST_STAND_INS =>
            {
                self.write_header(it, true, depth)?;
                it.items.iter().try_for_each(|&item| self.save_stand_in(item, depth + 1))?;
            }
            _ => self.save_within(word, depth)?,
        }
        Ok(())
    }

    fn write_decimal(&mut self, decimal: f64) {
        self.words.extend([SavedHeader::Decimal.word(), Word(decimal.to_bits() as i64)]);
    }

    fn write_text(&mut self, text: &str) -> Evaluated<()> {
        self.words.push(SavedHeader::Text { bytes: text.len() }.word());
        self.words.extend(text.as_bytes().chunks(8).map(|bytes| {
            let mut all = [0; 8];
            all[..bytes.len()].copy_from_slice(bytes);
            Word(i64::from_le_bytes(all))
        }));
        self.heap.spend(text.len() / 8)
    }

    fn write_header(&mut self, it: &Collection, is_frozen: bool, depth: usize) -> Evaluated<()> {
        let (kind, detail, length) = (it.kind, it.detail, it.items.len());
        self.words.push(SavedHeader::Collection { kind, detail, is_frozen, length }.word());
        within_depth(depth + 1)?;
        self.heap.spend(1 + length + it.entries.len())
    }

    #[inline(never)]
    fn write_out(&mut self, word: Word, depth: usize) -> Evaluated<()> {
        match self.heap.value(word) {
            Value::Whole(whole) => self.words.extend([SavedHeader::Whole.word(), Word(whole)]),
            Value::Decimal(decimal) => self.write_decimal(decimal),
            Value::Text(text) => self.write_text(text)?,
            Value::Hidden => {
                let next = self.numbers.len() - self.containers;
                let serial = *self.numbers.entry(word).or_insert(next);
                self.words.push(SavedHeader::Hidden { serial }.word());
                self.write_out(word.undrawn_cards(), depth)?;
            }
            Value::Collection(collection) => self.write_collection(word, collection, depth)?,
            // The remaining values all lie in the rulebook's layer.
            _ => self.words.push(word),
        }
        Ok(())
    }

    fn write_collection(&mut self, word: Word, it: &Collection, depth: usize) -> Evaluated<()> {
        if word.is_a_container() {
            let number = *self.numbers.entry(word).or_insert(self.containers);
            if number < self.containers {
                self.words.push(Word::new(Tag::Reference, number));
                return Ok(());
            }
            self.containers += 1;
        }
        self.write_header(it, !word.is_a_container(), depth)?;
        if it.kind == Kind::DefaultDict {
            self.save_within(it.default, depth + 1)?;
        }
        let merges = self.saving.merges && word.is_a_container();
        match (it.kind, if merges { it.detail } else { Detail::Order }) {
            (Kind::List, Detail::Length) => {
                it.items.iter().try_for_each(|&item| self.save_stand_in(item, depth + 1))
            }
            (Kind::List | Kind::Tuple, Detail::Order)
                if it.items.iter().all(|it| it.is_shared_by(self.saving.shared_layers)) =>
            {
                self.words.extend_from_slice(&it.items);
                Ok(())
            }
            (Kind::List, Detail::Contents) if self.sort_as_words(&it.items) => {
                let first = self.words.len();
                self.words.extend(&it.items);
                self.words[first..].sort_unstable();
                Ok(())
            }
            (kind, Detail::Length | Detail::Contents)
                if (kind == Kind::List || kind.is_a_dict())
                    && let Some(order) = self.canonical_order(&it.items)? =>
            {
                for words in [&it.items, &it.entries].into_iter().filter(|it| !it.is_empty()) {
                    order.iter().try_for_each(|&at| self.save_within(words[at], depth + 1))?;
                }
                Ok(())
            }
            _ => it.words().try_for_each(|word| self.save_within(word, depth + 1)),
        }
    }

    fn sort_as_words(&self, items: &[Word]) -> bool {
        items.iter().all(|item| item.is_unique() && item.is_shared_by(self.saving.shared_layers))
    }

    /// Returns the items' indices sorted by value, with hidden cards last. The result is `None` if
    /// an item is mutable, or if two such as `1` and `1.0` are equal, since `max` takes the first
    /// of those.
    fn canonical_order(&self, items: &[Word]) -> Evaluated<Option<Vec<usize>>> {
        if items.iter().any(|item| item.is_a_container()) {
            return Ok(None);
        }
        let (hidden, mut order): (Vec<_>, Vec<_>) =
            (0..items.len()).partition(|&at| items[at].is_hidden());
        self.heap.sort_by(&mut order, |&one, &other| {
            Ok(self.heap.total_order(items[one], items[other], 0)?.is_lt())
        })?;
        for pair in order.windows(2) {
            let (one, other) = (items[pair[0]], items[pair[1]]);
            if one != other && self.heap.total_order(one, other, 0)?.is_eq() {
                return Ok(None);
            }
        }
        Ok(Some([order, hidden].concat()))
    }
}

/// A restorer reads what a [`Saver`] wrote, value by value.
pub(in crate::language) struct Restorer<'a> {
    heap: &'a mut Heap,
    words: std::slice::Iter<'a, Word>,
    first_container: usize,
}

impl<'a> Restorer<'a> {
    #[inline(always)]
    pub(in crate::language) fn new(heap: &'a mut Heap, words: &'a [Word]) -> Self {
        Self { first_container: heap.count_containers(), heap, words: words.iter() }
    }

    #[inline(always)]
    pub(in crate::language) fn is_done(&self) -> bool {
        self.words.len() == 0
    }

    #[inline(always)]
    fn raw(&mut self) -> Word {
        self.words.next().copied().unwrap_or(Word::UNSET)
    }

    #[inline(always)]
    pub(in crate::language) fn restore(&mut self) -> Evaluated<Word> {
        let word = self.raw();
        if word.must_be_read() { self.read(word) } else { Ok(word) }
    }

    #[inline(always)]
    pub(in crate::language) fn restore_all(&mut self, words: &mut [Word]) -> Evaluated<()> {
        // Mostly all the words can be copied as they are.
        if let Some((saved, others)) = self.words.as_slice().split_at_checked(words.len())
            && !words.iter_mut().zip(saved).fold(false, |must_be_read, (word, &saved)| {
                *word = saved;
                must_be_read | saved.must_be_read()
            })
        {
            self.words = others.iter();
            return Ok(());
        }
        words.iter_mut().try_for_each(|word| self.restore().map(|restored| *word = restored))
    }

    #[inline(never)]
    fn read(&mut self, first: Word) -> Evaluated<Word> {
        if first.tag() == Tag::Reference {
            return Ok(Word::new(Tag::Container, self.first_container + first.payload() as usize));
        }
        match SavedHeader::of(first) {
            SavedHeader::Whole => {
                let whole = self.raw().0;
                Ok(self.heap.whole(whole))
            }
            SavedHeader::Decimal => {
                let bits = self.raw().0 as u64;
                self.heap.decimal(f64::from_bits(bits))
            }
            SavedHeader::Text { bytes } => {
                let words = self.words.by_ref().take(bytes.div_ceil(8));
                let all = Vec::from_iter(words.flat_map(|word| word.0.to_le_bytes()));
                self.heap.text(&String::from_utf8_lossy(&all[..bytes]))
            }
            SavedHeader::Hidden { serial } => Ok(Word::hidden(self.restore()?, serial)),
            SavedHeader::Collection { kind, detail, is_frozen, length } => {
                let reserved = (!is_frozen).then(|| self.heap.reserve());
                let mut collection = Collection::new(kind, self.heap.vector());
                collection.detail = detail;
                if kind == Kind::DefaultDict {
                    collection.default = self.restore()?;
                }
                collection.items.resize(length, Word::UNSET);
                collection.entries.resize(if kind.is_a_dict() { length } else { 0 }, Word::UNSET);
                self.restore_all(&mut collection.items)?;
                self.restore_all(&mut collection.entries)?;
                match reserved {
                    Some(word) => self.heap.fill(word, collection).map(|()| word),
                    None => self.heap.frozen(collection),
                }
            }
        }
    }
}
