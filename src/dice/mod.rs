//! Where the faces of dice come from: a seeded generator, or each possible face in turn.

mod alias;
mod enumerator;
mod seeded;

pub(crate) use alias::{AliasTable, AliasTables, shares};
pub(crate) use enumerator::PathEnumerator;
pub(crate) use seeded::SeededDice;

/// A die with no upper limit is followed until less than this chance remains.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;

pub(crate) trait Dice: Sized {
    /// Gives a number from 1 to `sides`.
    fn die(&mut self, sides: u32) -> i32;

    /// Throws a die whose sides need not show their own numbers. `shown_on` gives what a side
    /// shows, if that is a whole number.
    #[inline(always)]
    fn marked_die(&mut self, sides: u32, _shown_on: impl Fn(i32) -> Option<i64>) -> i32 {
        self.die(sides)
    }

    /// Says whether something that has this chance happens.
    fn chance(&mut self, chance: f64) -> bool;
}
