//! Operations on whatever is not a plain whole number, and the limits on work and memory.

use super::heap::{Heap, Word};
use super::machine::Machine;
use crate::language::code::{Address, Op, Slot};
use crate::language::limits::{MOST_ITEMS, MOST_ITEMS_HELD};
use crate::language::mistake::{Worked, fault};
use crate::language::syntax::Piece;
use crate::language::values::{Builtin, Comparison, Kind, Operator, Value, is_short_of};
use crate::words::count;
use rustc_hash::FxHashMap;

const MOST_REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Memo {
    /// By the operation and its operands, where those are few.
    results: FxHashMap<(Address, [Word; 3]), Word>,
    /// The comprehensions that are under way, by their slots.
    pub(super) lists: Vec<(Slot, Value)>,
    /// The size of the heap after it was last cleared.
    held: usize,
    /// How often that was. Words from before mean nothing after.
    pub(super) clearings: u32,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn run_slowly(&mut self, carried: &mut [Word]) -> Worked<()> {
        self.work.check()?;
        let mut jumps = false;
        match *self.op() {
            Op::Combine { to, .. } | Op::Apply { to, .. } | Op::Write { to, .. } => {
                let result = self.result()?;
                self.set(to, result);
            }
            Op::Test { when, .. } => jumps = self.result()? == Word::truth(when),
            Op::Count { to, next, stop, step, .. } => {
                let [number, stop, step] =
                    [next, stop, step].map(|end| self.value(end).whole_as("a range's end"));
                let (number, step) = (number?, step?);
                jumps = !is_short_of(number, stop?, step)?;
                for (slot, number) in [(to, number), (next, number.saturating_add(step))]
                    .into_iter()
                    .filter(|_| !jumps)
                {
                    self.slots[slot as usize] = self.heap.word(&number.into());
                }
            }
            Op::Next { to, next, items, .. } => {
                let number = self.get(next).number().unwrap_or_default() as u32;
                match self.heap.items(self.slots[items as usize])?.get(number as usize) {
                    Some(&item) => [(to, item), (next, Word::small(number + 1))]
                        .into_iter()
                        .for_each(|(slot, word)| self.set(slot, word)),
                    None => jumps = true,
                }
            }
            Op::Gather { to, item, in_order } => self.gather(to, item, in_order)?,
            Op::Seal(list) => self.seal(list),
            Op::Store { carried: number, from } => {
                carried[usize::from(number)] = self.heap.stand_in(self.get(from))
            }
            Op::Unpack { ref to, from }
                if let Ok(items) = self.heap.items(self.slots[from as usize])
                    && items.len() == to.len() =>
            {
                to.iter().zip(items).for_each(|(&slot, &item)| self.slots[slot as usize] = item)
            }
            Op::Unpack { ref to, from } => {
                let (whole, names) =
                    (self.value(from).described(), count(to.len() as f64, "names"));
                return fault(
                    format!("{whole} cannot be shared among {names}"),
                    "give one value for each name",
                );
            }
            Op::Require(slot) if self.get(slot) != Word::UNSET => {}
            _ => {
                return fault(
                    "this has no value yet",
                    "give it one before this line, on every way that leads here",
                );
            }
        }
        // The solver's states hold words, so its heap is never cleared; it pays for it by size.
        if !self.is_for_the_solver
            && self.heap.size > (2 * self.memo.held).min(MOST_ITEMS_HELD) + MOST_ITEMS_HELD / 8
        {
            self.clear_the_heap(carried)?;
        }
        // A test's quick way may lie beside its target, and jump to the operation after it.
        match self.fitted[self.place as usize].way.target() {
            Some(target) if jumps != (target == self.at + 1) => self.go_to(target),
            _ => self.pass(),
        }
        Ok(())
    }

    fn result(&mut self) -> Worked<Word> {
        let (mut operands, mut count) = ([Word::UNSET; 3], 0);
        self.op().each_read(|slot| {
            operands[count.min(2)] = self.get(slot);
            count += 1;
        });
        if let Some(&result) = self.memo.results.get(&(self.at, operands)) {
            return Ok(result);
        }
        let (value, work) = self.work_out()?;
        self.work.done += (8 + work + value.size()) as u64;
        let result = self.heap.word(&value);
        if self.memo.results.len() == MOST_REMEMBERED {
            self.memo.results.clear();
        }
        self.memo.results.extend((count <= 3).then_some(((self.at, operands), result)));
        Ok(result)
    }

    /// With the work that it took, beyond making the result.
    fn work_out(&self) -> Worked<(Value, usize)> {
        let mut size = 0;
        self.op().each_read(|slot| size += 1 + self.value(slot).size());
        // Some may hold each item against every other.
        let pairwise = size + size.saturating_mul(size) / 64;
        let combined = |operator: Operator, left, right| {
            let left = self.value(left);
            let work = match (operator, &*left) {
                (Operator::Index, Value::Items(items)) if items.kind != Kind::Dict => 0,
                (Operator::Index, Value::Text(_)) => 8 * size,
                (
                    Operator::Compare(Comparison::Equal | Comparison::Unequal),
                    Value::Items(items),
                ) if items.kind == Kind::Dict => pairwise,
                _ => size,
            };
            Ok((operator.apply(&left, &self.value(right))?, work))
        };
        match *self.op() {
            Op::Combine { operator, left, right, .. } => combined(operator, left, right),
            Op::Test { comparison, left, right, .. } => {
                combined(Operator::Compare(comparison), left, right)
            }
            Op::Apply { function, ref of, .. } => {
                let work = if matches!(function, Builtin::Sorted | Builtin::Make(Kind::Dict)) {
                    pairwise
                } else {
                    size
                };
                Ok((
                    function
                        .apply(of.iter().map(|&slot| self.value(slot).into_owned()).collect())?,
                    work,
                ))
            }
            Op::Write { ref pieces, .. } => {
                let mut pieces = pieces.iter().map(|piece| match piece {
                    Piece::Words(words) => Ok(words.clone()),
                    Piece::Field(slot, format) => format.apply(&self.value(*slot)),
                });
                let mut text = String::new();
                while let Some(piece) = pieces.next().filter(|_| text.len() <= MOST_ITEMS) {
                    text += &piece?;
                }
                Ok((Value::text(text)?, size))
            }
            _ => unreachable!("no other operation works out a result"),
        }
    }

    /// The list grows outside the heap, so that it is not kept there at every length.
    fn gather(&mut self, to: Slot, item: Slot, in_order: bool) -> Worked<()> {
        let item = self.value(item).into_owned();
        if self.memo.lists.last().is_none_or(|(slot, _)| *slot != to) {
            self.memo.lists.push((to, self.value(to).into_owned()));
        }
        let Some((_, list)) = self.memo.lists.last_mut() else { return Ok(()) };
        self.work.done += (4 + item.size() + if in_order { list.size() / 64 } else { 0 }) as u64;
        list.gather(item, in_order)
    }

    pub(super) fn seal(&mut self, list: Slot) {
        if let Some((_, value)) = self.memo.lists.pop_if(|(slot, _)| *slot == list) {
            self.work.done += value.size() as u64;
            self.slots[list as usize] = self.heap.word(&value);
        }
    }

    /// Keeps only what some variable holds.
    #[cold]
    fn clear_the_heap(&mut self, carried: &mut [Word]) -> Worked<()> {
        let (old, mut moved) =
            (std::mem::replace(&mut self.heap, Heap::new()), FxHashMap::default());
        let rolled = self.last_rolls.words();
        for word in
            self.slots.iter_mut().chain(carried).chain(&mut self.first_carried).chain(rolled)
        {
            *word = *moved.entry(*word).or_insert_with(|| self.heap.word(&old.value(*word)));
        }
        self.memo.results.clear();
        (self.memo.held, self.memo.clearings) = (self.heap.size, self.memo.clearings + 1);
        if self.heap.size > MOST_ITEMS_HELD {
            return fault(
                "the variables hold over 2 million items together, which is the limit",
                "use shorter lists",
            );
        }
        Ok(())
    }
}
