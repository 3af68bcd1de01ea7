//! The variables that outlast a pause, packed into words and taken out again.

use super::fitting::Place;
use super::heap::Word;
use super::machine::Machine;
use crate::language::code::{Address, Code, Slot};

/// A machine as it paused at a roll, ready to go on with one result after another.
#[derive(Default)]
pub(super) struct Frame {
    variables: Vec<(Slot, Word)>,
    result: Slot,
    next: Place,
}

impl Machine<'_> {
    /// Adds the variables that outlast this operation, in this function and in those that wait for it.
    #[inline(always)]
    pub(super) fn pack(&mut self, words: &mut Vec<Word>) {
        while let Some(&(list, _)) = self.memo.lists.last() {
            self.seal(list);
        }
        let (mut at, code, slots) = (self.at, self.code, self.slots.as_slice());
        loop {
            let kept = &code.kept[at as usize];
            words.extend(kept.live().iter().map(|&slot| slots[slot as usize]));
            for &slot in kept.faint() {
                words.push(self.heap.stand_in(slots[slot as usize]));
            }
            let link = slots[kept.link as usize];
            let Some(call) = link.number() else { return };
            words.push(link);
            at = call as Address;
        }
    }

    #[inline(always)]
    pub(super) fn unpack(&mut self, at: Address, words: &[Word]) {
        (self.at, self.place) = (at, self.places[at as usize]);
        self.drop_the_lists();
        let slots = self.slots.as_mut_slice();
        each_packed(self.code, at, words, |slot, word| slots[slot as usize] = word);
    }

    #[inline]
    pub(super) fn unpack_into(&self, frame: &mut Frame, at: Address, words: &[Word]) {
        let place = self.places[at as usize];
        (frame.result, frame.next) = (self.fitted[place as usize].to, place + 1);
        frame.variables.clear();
        frame.variables.reserve(words.len() + 1);
        each_packed(self.code, at, words, |slot, word| frame.variables.push((slot, word)));
    }

    #[inline(always)]
    pub(super) fn resume(&mut self, frame: &Frame, result: Word) {
        self.drop_the_lists();
        let slots = self.slots.as_mut_slice();
        frame.variables.iter().for_each(|&(slot, word)| slots[slot as usize] = word);
        (slots[frame.result as usize], self.place) = (result, frame.next);
        self.work.allow_a_try();
    }
}

/// Tells whose each word is, of those that were packed at an address.
#[inline(always)]
fn each_packed(code: &Code, mut at: Address, mut words: &[Word], mut set: impl FnMut(Slot, Word)) {
    loop {
        let kept = &code.kept[at as usize];
        kept.variables.iter().zip(words).for_each(|(&slot, &word)| set(slot, word));
        let link = words.get(kept.variables.len()).map_or(Word::NONE, |link| *link);
        set(kept.link, link);
        let Some(call) = link.number() else { return };
        (at, words) = (call as Address, &words[kept.variables.len() + 1..]);
    }
}
