//! Lazy shuffling decides a card only when it is looked at.
//!
//! A shuffled list holds hidden cards, and each names the list of the cards that are still undrawn.
//! To reveal one is to draw from that list, so the solver branches only on the cards that matter.

use super::heap::{Collection, Detail, Heap, Kind, within_depth};
use super::word::{Tag, Word};
use crate::language::mistake::Evaluated;

/// A hidden card's serial number tells it from the others, and has this many bits.
const SERIAL_BITS: u32 = 24;

impl Word {
    pub(super) fn hidden(undrawn: Self, serial: usize) -> Self {
        Self::tagged(Tag::Hidden, undrawn.payload() << SERIAL_BITS | serial as i64)
    }

    /// Returns the list of the cards that this hidden card may turn out to be.
    pub(in crate::language) fn undrawn_cards(self) -> Self {
        Self::tagged(Tag::Container, self.payload() >> SERIAL_BITS)
    }
}

impl Heap {
    /// Returns the cards of a list that are known, with all that its hidden cards may turn out to
    /// be.
    fn all_cards(&self, list: Word) -> Collection {
        let (mut cards, mut piles) = (Collection::new(Kind::List, Vec::new()), Vec::new());
        for &card in self.items(list) {
            if !card.is_hidden() {
                cards.items.push(card);
            } else if !piles.contains(&card.undrawn_cards()) {
                piles.push(card.undrawn_cards());
                cards.items.extend(self.items(card.undrawn_cards()));
            }
        }
        cards
    }

    /// Hides the cards of a list, and keeps only this many. [`Self::hidden_from_a_shuffle`] must
    /// find none in it.
    pub(in crate::language) fn shuffle_lazily(&mut self, list: Word, kept: usize) -> Evaluated<()> {
        let mut undrawn = self.all_cards(list);
        undrawn.detail = Detail::Contents;
        let undrawn = self.container(undrawn)?;
        self.change(list, 0)?.items = (0..kept).map(|at| Word::hidden(undrawn, at)).collect();
        Ok(())
    }

    /// Finds a card that must be revealed before a list is shuffled again. None need be if the list
    /// has all the undrawn cards of an earlier shuffle, once each, since it is then known what they
    /// are.
    pub(in crate::language) fn hidden_from_a_shuffle(&self, list: Word) -> Evaluated<Option<Word>> {
        let mut hidden =
            Vec::from_iter(self.items(list).iter().copied().filter(|it| it.is_hidden()));
        hidden.sort_unstable();
        self.spend(self.items(list).len())?;
        let is_whole = |pile: &&[Word]| {
            pile.len() == self.items(pile[0].undrawn_cards()).len()
                && pile.windows(2).all(|pair| pair[0] != pair[1])
        };
        let mut piles = hidden.chunk_by(|one, other| one.undrawn_cards() == other.undrawn_cards());
        Ok(piles.find(|pile| !is_whole(pile)).map(|pile| pile[0]))
    }

    /// Finds a card that must be revealed before it is known which cards a value has.
    pub(in crate::language) fn hidden_from_a_count(&self, word: Word) -> Evaluated<Option<Word>> {
        let is_plain = |card: &Word| !card.is_a_container();
        let mut piles = Vec::from_iter(
            self.items(word).iter().filter(|it| it.is_hidden()).map(|it| it.undrawn_cards()),
        );
        piles.dedup();
        let has_plain_cards =
            piles.into_iter().chain([word]).all(|list| self.items(list).iter().all(is_plain));
        if self.kind(word) == Some(Kind::List) && has_plain_cards {
            self.hidden_from_a_shuffle(word)
        } else {
            self.hidden_in(word, 0)
        }
    }

    /// Returns a list's cards in some order, with none hidden. [`Self::hidden_from_a_count`] must
    /// find none in it.
    pub(in crate::language) fn contents(&mut self, list: Word) -> Evaluated<Word> {
        if !self.items(list).iter().any(|card| card.is_hidden()) {
            return Ok(list);
        }
        self.container(self.all_cards(list))
    }

    /// Finds the first hidden card in a value, at any depth.
    pub(in crate::language) fn hidden_in(
        &self,
        word: Word,
        depth: usize,
    ) -> Evaluated<Option<Word>> {
        let Some(container) = self.collection(word).filter(|_| word.is_a_container()) else {
            return Ok(word.is_hidden().then_some(word));
        };
        within_depth(depth + 1)?;
        self.spend(1 + container.items.len() / 4)?;
        container.words().find_map(|inner| self.hidden_in(inner, depth + 1).transpose()).transpose()
    }

    /// Makes a hidden card the undrawn card at a place, wherever it lies, and returns that card.
    pub(in crate::language) fn reveal(&mut self, hidden: Word, place: usize) -> Evaluated<Word> {
        let card = self.change(hidden.undrawn_cards(), 0)?.items.remove(place);
        let mut work = 0;
        for container in &mut self.containers {
            work += 1 + container.items.len() / 4;
            container.items.iter_mut().filter(|it| **it == hidden).for_each(|it| *it = card);
        }
        self.spend(work).map(|()| card)
    }

    /// Swaps two cards of a list that is being shuffled at once.
    pub(in crate::language) fn swap(
        &mut self,
        list: Word,
        [one, other]: [usize; 2],
    ) -> Evaluated<()> {
        self.change(list, 0).map(|list| list.items.swap(one, other))
    }

    pub(in crate::language) fn truncate(&mut self, list: Word, kept: usize) -> Evaluated<()> {
        self.change(list, 0).map(|list| list.items.truncate(kept))
    }
}
