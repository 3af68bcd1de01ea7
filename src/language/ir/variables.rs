//! [`Variables`] is a bit set of one function's variables.

use super::{Slot, bits};
use crate::language::limits::MOST_VARIABLES;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::language) struct Variables([u64; MOST_VARIABLES / 64]);

impl Variables {
    pub(in crate::language) const ALL: Self = Self([u64::MAX; MOST_VARIABLES / 64]);

    /// A slot that is no variable is ignored.
    #[inline(always)]
    pub(in crate::language) fn insert(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot as usize / 64) {
            *word |= 1 << (slot % 64);
        }
    }

    #[inline(always)]
    pub(in crate::language) fn remove(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot as usize / 64) {
            *word &= !(1 << (slot % 64));
        }
    }

    #[inline(always)]
    pub(in crate::language) fn contains(&self, slot: Slot) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    pub(in crate::language) fn slots(self) -> impl Iterator<Item = Slot> {
        (0..).zip(self.0).flat_map(|(place, word)| bits(word).map(move |bit| 64 * place + bit))
    }
}

impl FromIterator<Slot> for Variables {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let mut set = Self::default();
        slots.into_iter().for_each(|slot| set.insert(slot));
        set
    }
}

impl BitOr for Variables {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Variables {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Variables {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Variables {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.bitand(Self(other.0.map(|word| !word)))
    }
}
