//! A [`Word`] is a value in one tagged machine word, which is quick to copy, compare and hash.

/// The three lowest bits are a [`Tag`], and the rest a number or a place in the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::language) struct Word(pub(super) i64);

/// The values are chosen so that one mask tells numbers, and another what is equal only to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Whole = 0,
    Truth = 1,
    /// The value is interned and equals no other word, as a text or a tuple of whole numbers does.
    Unique = 2,
    /// Only saved words have references, each to a container that has been saved already.
    Reference = 3,
    /// The value is interned but may equal another word, as `1.0` equals `1`.
    Interned = 4,
    /// The container is mutable, or holds one that is.
    Container = 5,
    /// The word is a card of a shuffled list that nobody has looked at yet.
    Hidden = 6,
    /// Only saved words have headers, each at the start of a value that is written out.
    Header = 7,
}

const TAG_BITS: u32 = 3;
const NOT_A_NUMBER: i64 = 0b110;
const NOT_UNIQUE: i64 = 0b100;
const TRUTH: i64 = Tag::Truth as i64;
/// An interned value's place has the number of its layer in this many low bits.
const LAYER_BITS: u32 = 3;

impl Word {
    /// `UNSET` stands in a variable that has no value yet, and for an argument that is left out.
    pub(in crate::language) const UNSET: Self = Self::interned(Tag::Unique, 0, 0);
    pub(in crate::language) const NONE: Self = Self::interned(Tag::Unique, 0, 1);
    pub(in crate::language) const ZERO: Self = Self::small(0);
    pub(in crate::language) const ONE: Self = Self::small(1);

    #[inline(always)]
    pub(super) const fn new(tag: Tag, payload: usize) -> Self {
        Self::tagged(tag, payload as i64)
    }

    #[inline(always)]
    pub(super) const fn tagged(tag: Tag, payload: i64) -> Self {
        Self(payload << TAG_BITS | tag as i64)
    }

    pub(super) const fn interned(tag: Tag, layer: usize, index: usize) -> Self {
        Self::new(tag, index << LAYER_BITS | layer)
    }

    #[inline(always)]
    pub(in crate::language) const fn truth(truth: bool) -> Self {
        Self::new(Tag::Truth, truth as usize)
    }

    #[inline(always)]
    pub(in crate::language) const fn small(whole: usize) -> Self {
        Self::new(Tag::Whole, whole)
    }

    /// Returns `None` for a number that needs the heap.
    #[inline(always)]
    pub(in crate::language) fn whole(whole: i64) -> Option<Self> {
        whole.checked_mul(1 << TAG_BITS).map(Self)
    }

    #[inline(always)]
    pub(super) fn tag(self) -> Tag {
        match self.0 & 7 {
            0 => Tag::Whole,
            1 => Tag::Truth,
            2 => Tag::Unique,
            3 => Tag::Reference,
            4 => Tag::Interned,
            5 => Tag::Container,
            6 => Tag::Hidden,
            _ => Tag::Header,
        }
    }

    #[inline(always)]
    pub(super) fn payload(self) -> i64 {
        self.0 >> TAG_BITS
    }

    #[inline(always)]
    pub(super) fn layer_and_index(self) -> (usize, usize) {
        let place = self.payload() as usize;
        (place & ((1 << LAYER_BITS) - 1), place >> LAYER_BITS)
    }

    /// Returns the number that stands in the word itself. `True` is 1.
    #[inline(always)]
    pub(in crate::language) fn number(self) -> Option<i64> {
        (self.0 & NOT_A_NUMBER == 0).then_some(self.payload())
    }

    #[inline(always)]
    pub(in crate::language) fn is_a_truth(self) -> bool {
        self.has(Tag::Truth)
    }

    #[inline(always)]
    pub(in crate::language) fn is_a_container(self) -> bool {
        self.has(Tag::Container)
    }

    #[inline(always)]
    pub(in crate::language) fn is_hidden(self) -> bool {
        self.has(Tag::Hidden)
    }

    #[inline(always)]
    pub(super) fn is_interned(self) -> bool {
        self.has(Tag::Unique) | self.has(Tag::Interned)
    }

    #[inline(always)]
    pub(super) fn has(self, tag: Tag) -> bool {
        self.0 & 7 == tag as i64
    }

    /// Returns whether the word means the same in every heap that shares this many layers.
    #[inline(always)]
    pub(in crate::language) fn is_shared_by(self, layers: usize) -> bool {
        // The lowest bits of a word are its tag and its layer, so one bit of a mask can answer for
        // each.
        const EACH_LAYER: u64 = u64::MAX / 255;
        const NUMBERS: u64 = EACH_LAYER * (1 << Tag::Whole as u32 | 1 << Tag::Truth as u32);
        const INTERNED: u64 = EACH_LAYER * (1 << Tag::Unique as u32 | 1 << Tag::Interned as u32);
        (NUMBERS | INTERNED & ((1 << (8 * layers)) - 1)).wrapping_shr(self.0 as u32) & 1 == 1
    }

    /// Returns whether this saved word stands for a value that has to be made again, as a reference
    /// and a header do.
    #[inline(always)]
    pub(super) fn must_be_read(self) -> bool {
        self.0 & Tag::Reference as i64 == Tag::Reference as i64
    }

    pub(super) fn is_unique(self) -> bool {
        matches!(self.tag(), Tag::Whole | Tag::Unique)
    }

    /// Returns both words as whole numbers, still shifted, if both are numbers.
    #[inline(always)]
    fn shifted(self, other: Self) -> Option<(i64, i64)> {
        ((self.0 | other.0) & NOT_A_NUMBER == 0).then_some((self.0 & !TRUTH, other.0 & !TRUTH))
    }

    /// `as_a_place` and `next_place` work on the whole number that is a loop's counter.
    #[inline(always)]
    pub(in crate::language) fn as_a_place(self) -> usize {
        self.payload() as usize
    }

    #[inline(always)]
    pub(in crate::language) fn next_place(self) -> Self {
        Self(self.0.wrapping_add(Self::ONE.0))
    }

    // The operations below give `None` wherever the words alone do not settle the result.

    #[inline(always)]
    pub(in crate::language) fn plus(self, other: Self) -> Option<Self> {
        let (left, right) = self.shifted(other)?;
        left.checked_add(right).map(Self)
    }

    #[inline(always)]
    pub(in crate::language) fn minus(self, other: Self) -> Option<Self> {
        let (left, right) = self.shifted(other)?;
        left.checked_sub(right).map(Self)
    }

    #[inline(always)]
    pub(in crate::language) fn times(self, other: Self) -> Option<Self> {
        let (left, right) = self.shifted(other)?;
        left.checked_mul(right >> TAG_BITS).map(Self)
    }

    #[inline(always)]
    pub(in crate::language) fn floor_over(self, other: Self) -> Option<Self> {
        let (left, right @ 1..) = self.shifted(other)? else { return None };
        Some(Self::tagged(Tag::Whole, left.div_euclid(right)))
    }

    #[inline(always)]
    pub(in crate::language) fn remainder(self, other: Self) -> Option<Self> {
        let (left, right @ 1..) = self.shifted(other)? else { return None };
        Some(Self(left.rem_euclid(right)))
    }

    #[inline(always)]
    pub(in crate::language) fn is_below(self, other: Self) -> Option<bool> {
        self.shifted(other).map(|(left, right)| left < right)
    }

    #[inline(always)]
    pub(in crate::language) fn equals(self, other: Self) -> Option<bool> {
        ((self.0 | other.0) & NOT_UNIQUE == 0).then_some((self.0 ^ other.0) & !TRUTH == 0)
    }
}
