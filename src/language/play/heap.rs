//! Values as single words, which are quick to copy, compare and hash.

use crate::engine::{Amount, FIRST_ROOM, Metric, Numbered};
use crate::language::limits::GREATEST_AMOUNT;
use crate::language::mistake::Worked;
use crate::language::values::Value;
use std::borrow::Cow;

/// A whole number or a truth itself, or else the number of a value in one [`Heap`]. Two words are
/// equal just if their values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Word(i64);

impl Word {
    // The two lowest bits are 0 for a whole number, or else one of these.
    const TRUTH: i64 = 1;
    const KEPT: i64 = 2;
    /// Kept, and `==` to nothing but itself: text, an outcome or `None`.
    const SINGULAR: i64 = 3;

    pub(super) const UNSET: Self = Self(Self::SINGULAR);
    pub(super) const NONE: Self = Self(1 << 2 | Self::SINGULAR);

    #[inline(always)]
    pub(super) const fn truth(truth: bool) -> Self {
        Self((truth as i64) << 2 | Self::TRUTH)
    }

    #[inline(always)]
    pub(super) fn small(whole: u32) -> Self {
        Self(i64::from(whole) << 2)
    }

    #[inline(always)]
    pub(super) fn whole(whole: i64) -> Option<Self> {
        whole.checked_mul(4).map(Self)
    }

    /// Of a whole number or a truth.
    #[inline(always)]
    pub(super) fn number(self) -> Option<i64> {
        (self.0 & Self::KEPT == 0).then_some(self.0 >> 2)
    }

    #[inline(always)]
    pub(super) fn if_whole(self) -> Option<i64> {
        self.number().filter(|_| !self.is_a_truth())
    }

    #[inline(always)]
    pub(super) fn numbers(self, other: Self) -> Option<(i64, i64)> {
        ((self.0 | other.0) & Self::KEPT == 0).then_some((self.0 >> 2, other.0 >> 2))
    }

    /// The whole number that a truth counts as.
    #[inline(always)]
    pub(super) fn as_whole(self) -> Self {
        Self(self.0 & !Self::TRUTH)
    }

    // These seven give `None` unless both words and the result are plain.

    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Option<Self> {
        self.numbers(other)
            .and_then(|_| self.as_whole().0.checked_add(other.as_whole().0).map(Self))
    }

    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Option<Self> {
        self.numbers(other)
            .and_then(|_| self.as_whole().0.checked_sub(other.as_whole().0).map(Self))
    }

    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Option<Self> {
        self.as_whole().0.checked_mul(self.numbers(other)?.1).map(Self)
    }

    #[inline(always)]
    pub(super) fn floor_over(self, other: Self) -> Option<Self> {
        let (whole, parts @ 1..) = self.numbers(other)? else { return None };
        Self::whole(whole.div_euclid(parts))
    }

    #[inline(always)]
    pub(super) fn lesser(self, other: Self) -> Option<Self> {
        Some(if other.is_below(self)? { other } else { self })
    }

    #[inline(always)]
    pub(super) fn greater(self, other: Self) -> Option<Self> {
        Some(if self.is_below(other)? { other } else { self })
    }

    #[inline(always)]
    pub(super) fn is_below(self, other: Self) -> Option<bool> {
        // With its low bit set, a number is below no word of its own value.
        self.numbers(other).map(|_| self.0 | Self::TRUTH < other.0)
    }

    /// `None` if the words alone do not tell.
    #[inline(always)]
    pub(super) fn equals(self, other: Self) -> Option<bool> {
        let is_singular = |word: Self| word.0 & 3 == Self::SINGULAR;
        match self.numbers(other) {
            Some((one, other)) => Some(one == other),
            None => (is_singular(self) || is_singular(other)).then_some(self == other),
        }
    }

    #[inline(always)]
    pub(super) fn is_a_truth(self) -> bool {
        self.0 & 3 == Self::TRUTH
    }

    #[inline(always)]
    pub(super) fn if_set(self) -> Option<Self> {
        (self != Self::UNSET).then_some(self)
    }

    #[inline(always)]
    fn place(self) -> usize {
        (self.0 >> 2) as usize
    }
}

pub(super) struct Heap {
    values: Numbered<Value>,
    /// For each value, once they have been asked for.
    items: Vec<Option<Box<[Word]>>>,
    /// In items, all told.
    pub(super) size: usize,
}

impl Heap {
    pub(super) fn new() -> Self {
        let mut heap =
            Self { values: Numbered::default(), items: Vec::with_capacity(FIRST_ROOM), size: 0 };
        [Value::Unset, Value::None].iter().for_each(|value| _ = heap.word(value));
        heap
    }

    #[inline]
    pub(super) fn word(&mut self, value: &Value) -> Word {
        match *value {
            Value::Whole(whole) if let Some(word) = Word::whole(whole) => word,
            Value::Truth(truth) => Word::truth(truth),
            _ => self.keep(value),
        }
    }

    fn keep(&mut self, value: &Value) -> Word {
        let (number, is_new) = self.values.number(value);
        if is_new {
            self.items.push(None);
            self.size += 4 + value.size();
        }
        let is_singular = !matches!(value, Value::Whole(_) | Value::Decimal(_) | Value::Items(_));
        Word(i64::from(number) << 2 | if is_singular { Word::SINGULAR } else { Word::KEPT })
    }

    /// `None` for a whole number or a truth.
    #[inline(always)]
    pub(super) fn kept(&self, word: Word) -> Option<&Value> {
        word.number().is_none().then(|| &self.values.items[word.place()])
    }

    #[inline]
    pub(super) fn value(&self, word: Word) -> Cow<'_, Value> {
        match self.kept(word) {
            Some(value) => Cow::Borrowed(value),
            None if word.0 & Word::TRUTH == 0 => Cow::Owned(Value::Whole(word.0 >> 2)),
            None => Cow::Owned(Value::Truth(word.0 >> 2 == 1)),
        }
    }

    #[inline(always)]
    pub(super) fn is_true(&self, word: Word) -> bool {
        if word.number().is_some() { word.0 >> 2 != 0 } else { self.is_kept_true(word) }
    }

    #[inline(never)]
    fn is_kept_true(&self, word: Word) -> bool {
        self.values.items[word.place()].is_true()
    }

    #[inline(always)]
    pub(super) fn amount(&self, word: Word) -> Option<f64> {
        self.kept(word).map_or(Some((word.0 >> 2) as f64), Value::amount)
    }

    /// What it adds to the total that has a slot, unless it is no amount that can be added.
    #[inline(always)]
    pub(super) fn ticks(&self, word: Word, slot: usize) -> Option<i64> {
        let metric = Metric::in_slot(slot);
        match word.number().map(u32::try_from) {
            Some(Ok(whole)) => Some(whole.ticks(metric)),
            _ => Some(
                self.amount(word).filter(|it| (0.0..=GREATEST_AMOUNT).contains(it))?.ticks(metric),
            ),
        }
    }

    /// What a `for` goes through.
    #[inline(always)]
    pub(super) fn items(&mut self, word: Word) -> Worked<&[Word]> {
        if word.number().is_some() || self.items[word.place()].is_none() {
            self.list_items(word)?;
        }
        Ok(self.items[word.place()].as_deref().unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn pair(&mut self, word: Word) -> Option<[Word; 2]> {
        self.items(word).ok()?.try_into().ok()
    }

    #[cold]
    fn list_items(&mut self, word: Word) -> Worked<()> {
        let whole = self.value(word).into_owned();
        self.items[word.place()] = Some(whole.each()?.iter().map(|item| self.word(item)).collect());
        Ok(())
    }

    /// One word for all of its type and size, for a variable whose value makes no difference to play.
    #[inline]
    pub(super) fn stand_in(&mut self, word: Word) -> Word {
        match word.number() {
            // A larger one may yet overflow.
            Some(number) if i32::try_from(number).is_ok() => Word(word.0 & Word::TRUTH),
            _ => self.word(&self.value(word).plainest()),
        }
    }
}
