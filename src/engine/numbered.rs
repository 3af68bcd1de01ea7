//! Numbering things in the order in which they are first met.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

/// Most are small, and growing costs more than all that they are asked.
const FIRST_ROOM: usize = 28;

pub(crate) struct Numbered<T> {
    pub(crate) items: Vec<T>,
    /// Each item's hash and number.
    numbers: HashTable<(u64, u32)>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    /// The item's number, and whether it is new.
    #[inline]
    pub(crate) fn number(&mut self, item: &T) -> (u32, bool) {
        let hash = FxBuildHasher.hash_one(item);
        let is_it = |known: &(u64, u32)| known.0 == hash && self.items[known.1 as usize] == *item;
        match self.numbers.find(hash, is_it) {
            Some(&(_, number)) => (number, false),
            None => (self.add(item, hash), true),
        }
    }

    /// Keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.numbers.clear();
    }

    fn add(&mut self, item: &T, hash: u64) -> u32 {
        let number = self.items.len() as u32;
        if self.items.capacity() == 0 {
            self.numbers = HashTable::with_capacity(FIRST_ROOM);
            self.items.reserve(FIRST_ROOM);
        }
        self.numbers.insert_unique(hash, (hash, number), |known| known.0);
        self.items.push(item.clone());
        number
    }
}
