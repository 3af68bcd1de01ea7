//! Hash tables that number their items in the order in which they are first met.
//!
//! That order does not depend on the hashes, so results that follow from it are reproducible.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

/// A table starts with room for this many items. Most stay small, and growing would cost more than
/// all their lookups.
pub(crate) const FIRST_ROOM: usize = 28;

pub(crate) struct Numbered<T> {
    pub(crate) items: Vec<T>,
    /// This has each item's hash and number.
    numbers: HashTable<(u64, u32)>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    /// Gives the item's number, and whether it is new.
    #[inline(always)]
    pub(crate) fn number(&mut self, item: &T) -> (u32, bool) {
        let hash = FxBuildHasher.hash_one(item);
        let is_it = |known: &(u64, u32)| known.0 == hash && self.items[known.1 as usize] == *item;
        match self.numbers.find(hash, is_it) {
            Some(&(_, number)) => (number, false),
            None => (self.add(item, hash), true),
        }
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.numbers.clear();
    }

    #[inline(never)]
    fn add(&mut self, item: &T, hash: u64) -> u32 {
        let number = self.items.len() as u32;
        if self.items.capacity() == 0 {
            self.numbers = HashTable::with_capacity(FIRST_ROOM);
            self.items = Vec::with_capacity(FIRST_ROOM);
        }
        self.numbers.insert_unique(hash, (hash, number), |known| known.0);
        self.items.push(item.clone());
        number
    }
}

/// This maps each item to a chance, a count or a histogram, in the order in which they were first
/// met.
pub(crate) struct WeightMap<T, Weight>(Numbered<T>, Vec<Weight>);

impl<T, Weight> Default for WeightMap<T, Weight> {
    fn default() -> Self {
        Self(Numbered::default(), Vec::new())
    }
}

impl<T: Clone + Eq + Hash, Weight: Default> WeightMap<T, Weight> {
    #[inline(always)]
    pub(crate) fn weight_of(&mut self, item: &T) -> &mut Weight {
        let (number, is_new) = self.0.number(item);
        if is_new {
            if self.1.capacity() == 0 {
                self.1 = Vec::with_capacity(FIRST_ROOM);
            }
            self.1.push(Weight::default());
        }
        &mut self.1[number as usize]
    }

    pub(crate) fn weights(&self) -> &[Weight] {
        &self.1
    }

    pub(crate) fn each_mut(&mut self) -> impl Iterator<Item = (&T, &mut Weight)> {
        self.0.items.iter().zip(&mut self.1)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.1.is_empty()
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.0.clear();
        self.1.clear();
    }
}
