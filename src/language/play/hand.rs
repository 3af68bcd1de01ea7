//! What the inner loop has at hand, and so need not stop for.

use super::heap::Word;
use super::odds::Dealer;
use super::way::Fitted;
use crate::engine::{Dealing, Ledger, Seat};
use crate::language::code::Address;

pub(super) trait Hand {
    fn totals(&mut self) -> &mut Ledger;

    /// Sees each operation beforehand.
    #[inline(always)]
    fn see(&mut self, _: &Fitted, _slots: &[Word]) {}

    #[inline(always)]
    fn die(&mut self, _sides: u32) -> Option<Word> {
        None
    }

    /// Ends a roll or a call with one draw. `words` are the slots, and what is carried.
    #[inline(always)]
    fn draw(&mut self, _: Address, _words: [&[Word]; 2], _clearings: u32) -> Option<Word> {
        None
    }
}

/// With no dice, it stops at every roll.
impl Hand for Ledger {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        self
    }
}

/// At a table where the dice fall by chance, and nobody is told of them.
pub(super) struct Rolling<'a, 'script, Table> {
    pub(super) table: &'a mut Table,
    pub(super) dealer: &'a mut Dealer<'script>,
}

impl<Table: Seat> Hand for Rolling<'_, '_, Table> {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        self.table.totals()
    }

    #[inline(always)]
    fn die(&mut self, sides: u32) -> Option<Word> {
        Some(Word::small(self.table.die(sides) as u32))
    }

    #[inline(always)]
    fn draw(&mut self, at: Address, words: [&[Word]; 2], clearings: u32) -> Option<Word> {
        let Dealing::Drawn(dice) = self.table.dealing() else { return None };
        let odds = self.dealer.as_before(at, words, clearings)?;
        self.dealer.draw(odds, dice)
    }
}
