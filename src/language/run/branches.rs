//! This file enumerates the branches of the current roll for the solver, each with its chance.

use super::interpreter::Interpreter;
use super::odds_cache::OddsCache;
use super::rolls::{Die, Throw};
use crate::language::ir::Op;
use crate::language::mistake::Evaluated;
use crate::language::values::{Heap, Word};

#[derive(Clone, Copy)]
pub(super) enum Branches {
    /// A mutable list yields its own items, and not copies, since they may be shared.
    Die(Die),
    Weighted {
        items: Word,
        weights: Word,
        total: f64,
    },
    Coin(f64),
    /// The word is a hidden card, which is to be revealed.
    Card(Word),
    /// The number identifies some odds in the cache.
    Odds(u32),
}

/// Returns the chance of the face at an index. Equal neighbours count as the first of them.
fn chance_of_a_face(faces: &[Word], place: usize) -> f64 {
    let is_first = place == 0 || faces[place - 1] != faces[place];
    let equal = faces[place..].iter().take_while(|&&face| is_first && face == faces[place]);
    equal.count() as f64 / faces.len() as f64
}

impl OddsCache<'_> {
    /// Returns `None` if finding the odds takes too much work.
    #[inline(always)]
    pub(super) fn branches(
        &mut self,
        interpreter: &mut Interpreter,
    ) -> Evaluated<Option<Branches>> {
        let throw = match *interpreter.op() {
            Op::Roll { roll, ref arguments, .. } => {
                interpreter.throw_of(roll, arguments, &mut self.notations)?
            }
            Op::Reveal(register, looking) => {
                return Ok(interpreter.hidden(register, looking)?.map(Branches::Card));
            }
            _ => return Ok(self.find(interpreter, None)?.map(Branches::Odds)),
        };
        Ok(match throw {
            Throw::Die(Die::Faces(faces)) if !faces.is_a_container() => {
                self.find(interpreter, Some(&throw))?.map(Branches::Odds)
            }
            Throw::Die(die) => Some(Branches::Die(die)),
            Throw::Weighted { items, weights, total } => {
                Some(Branches::Weighted { items, weights, total })
            }
            Throw::Chance(chance) => Some(Branches::Coin(chance)),
            Throw::Pool { .. } | Throw::Written(..) => {
                self.find(interpreter, Some(&throw))?.map(Branches::Odds)
            }
        })
    }

    /// The count includes branches whose chance is 0.
    #[inline(always)]
    pub(super) fn branch_count(&self, heap: &Heap, branches: Branches) -> usize {
        match branches {
            Branches::Die(die) => die.sides(heap),
            Branches::Weighted { items, .. } => heap.items(items).len(),
            Branches::Coin(0.0 | 1.0) => 1,
            Branches::Coin(_) => 2,
            Branches::Card(hidden) => heap.items(hidden.undrawn_cards()).len(),
            Branches::Odds(number) => self.odds(number).likely,
        }
    }

    #[inline(always)]
    pub(super) fn chance(&self, heap: &Heap, branches: Branches, branch: usize) -> f64 {
        match branches {
            Branches::Die(Die::Numbers { sides, .. }) => 1.0 / f64::from(sides),
            Branches::Die(Die::Faces(faces)) => chance_of_a_face(heap.items(faces), branch),
            Branches::Weighted { weights, total, .. } => {
                heap.amount(heap.items(weights)[branch]).unwrap_or_default() / total
            }
            Branches::Coin(0.0 | 1.0) => 1.0,
            Branches::Coin(chance) => [1.0 - chance, chance][branch],
            Branches::Card(hidden) => chance_of_a_face(heap.items(hidden.undrawn_cards()), branch),
            Branches::Odds(number) => self.odds(number).chances[branch],
        }
    }

    /// Completes the roll with one branch. A roll that `is_sure` is not remembered as a roll.
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        interpreter: &mut Interpreter,
        branches: Branches,
        branch: usize,
        is_sure: bool,
    ) -> Evaluated<()> {
        let result = match branches {
            Branches::Die(die) => die.face(&mut interpreter.heap, branch),
            Branches::Weighted { items, .. } => interpreter.heap.items(items)[branch],
            Branches::Coin(chance) => Word::truth(branch == 1 || chance == 1.0),
            Branches::Card(hidden) => return interpreter.reveal(hidden, branch),
            Branches::Odds(number) => self.result(interpreter, number, branch)?,
        };
        if !is_sure {
            interpreter.note_a_roll(result);
        }
        interpreter.complete(result);
        Ok(())
    }
}
