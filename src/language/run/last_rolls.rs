//! A ring buffer keeps the rolls that led to a fault, for its message.

use crate::language::ir::CodeAddress;
use crate::language::values::{Heap, Word};
use crate::words::{list, shortened};

const REMEMBERED: usize = 16;

#[derive(Default)]
pub(super) struct LastRolls {
    addresses: [CodeAddress; REMEMBERED],
    /// No result is a container, since a container's word does not outlive a restore.
    pub(super) results: [Word; REMEMBERED],
    rolls: usize,
}

impl LastRolls {
    #[inline(always)]
    pub(super) fn note(&mut self, at: CodeAddress, result: Word) {
        let place = self.rolls % REMEMBERED;
        (self.addresses[place], self.results[place]) = (at, result);
        self.rolls += 1;
    }

    pub(super) fn forget(&mut self) {
        self.rolls = 0;
    }

    /// Returns `None` before the first roll. `written` gives a roll as it stands in its file.
    pub(super) fn describe<'a>(
        &self,
        heap: &Heap,
        written: impl Fn(CodeAddress) -> &'a str,
    ) -> Option<String> {
        let places = (self.rolls.saturating_sub(REMEMBERED)..self.rolls).map(|it| it % REMEMBERED);
        let rolls = places.map(|place| {
            let result = match self.results[place] {
                Word::UNSET => "a card".into(),
                result => shortened(&heap.written(result), 40),
            };
            format!("{} gave {result}", shortened(written(self.addresses[place]), 40))
        });
        let rolls = list(rolls, "and then");
        match self.rolls {
            0 => None,
            1..=REMEMBERED => Some(format!("This happens after {rolls}.")),
            all => Some(format!("This happens after {all} rolls. At the last, {rolls}.")),
        }
    }
}
