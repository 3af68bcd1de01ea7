//! The rolls that led to a fault, for its message.

use super::heap::{Heap, Word};
use crate::language::Rulebook;
use crate::language::code::Address;
use crate::words::{list, shortened};

const REMEMBERED: usize = 16;

#[derive(Default)]
pub(super) struct LastRolls {
    ring: [(Address, Word); REMEMBERED],
    rolls: usize,
}

impl LastRolls {
    #[inline(always)]
    pub(super) fn note(&mut self, at: Address, result: Word) {
        self.ring[self.rolls % REMEMBERED] = (at, result);
        self.rolls += 1;
    }

    pub(super) fn forget(&mut self) {
        self.rolls = 0;
    }

    pub(super) fn words(&mut self) -> impl Iterator<Item = &mut Word> {
        self.ring.iter_mut().map(|(_, word)| word)
    }

    /// `None` before the first roll.
    pub(super) fn told(&self, rulebook: &Rulebook, heap: &Heap) -> Option<String> {
        let rolls = (self.rolls.saturating_sub(REMEMBERED)..self.rolls).map(|number| {
            let (at, result) = self.ring[number % REMEMBERED];
            let roll = rulebook.code.spans[at as usize].text(&rulebook.sources);
            format!("{} gave {}", shortened(roll, 40), shortened(&heap.value(result).written(), 40))
        });
        let rolls = list(rolls, "and then");
        match self.rolls {
            0 => None,
            1..=REMEMBERED => Some(format!("This happens after {rolls}.")),
            all => Some(format!("This happens after {all} rolls. At the last, {rolls}.")),
        }
    }
}
