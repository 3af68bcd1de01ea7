//! Numbering things in the order in which they are first met.

use rustc_hash::FxHashMap;
use std::hash::Hash;

pub(crate) struct Numbered<T> {
    pub(crate) items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    /// The item's number, and whether it is new.
    #[inline]
    pub(crate) fn number(&mut self, item: &T) -> (u32, bool) {
        if let Some(&number) = self.numbers.get(item) {
            return (number, false);
        }
        let number = self.items.len() as u32;
        self.numbers.insert(item.clone(), number);
        self.items.push(item.clone());
        (number, true)
    }
}
