//! This slow path runs operations on any values, where the dispatch loop has no fast path.

use super::interpreter::Interpreter;
use super::work;
use crate::language::bytecode::Register;
use crate::language::ir::{CodeAddress, Looking, Op, Unpacking};
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Builtin, Heap, Kind, Word, is_short_of};
use crate::words::{count, printable};

impl Interpreter<'_> {
    /// Runs the current operation and returns true, unless that needs something from outside.
    #[inline(never)]
    pub(super) fn run_general(&mut self) -> Evaluated<bool> {
        self.work.done += work::GENERAL;
        self.enforce_limits()?;
        match *self.op() {
            Op::Combine { operator, left, right, .. } => {
                let (left, right) = (self.get(left), self.counted(right)?);
                self.make(|heap| heap.combine(operator, left, right))?
            }
            Op::Update { operator, left, right, .. } => {
                let (left, right) = (self.get(left), self.get(right));
                self.make(|heap| heap.update(operator, left, right))?
            }
            Op::Apply { function, ref arguments, .. } => self.apply(function, arguments)?,
            Op::Test { left, comparison, right, when, target } => {
                let right = self.counted(right)?;
                self.jump_if(self.heap.holds(comparison, self.get(left), right)? == when, target)
            }
            Op::Unpack { ref to, from, how } => self.unpack(to, self.get(from), how)?,
            Op::Repeat(first) => (self.at, self.has_looped) = (first, true),
            Op::Count { to, next, stop, step, target } => {
                let [number, stop, step] =
                    [next, stop, step].map(|it| self.heap.whole_as(self.get(it), "a range's end"));
                let (number, step) = (number?, step?);
                let has_more = is_short_of(number, stop?, step)?;
                let [number, after] =
                    [number, number.saturating_add(step)].map(|it| self.heap.whole(it));
                self.set(next, after);
                self.take_or_jump(to, has_more.then_some(number), target)
            }
            Op::Next { to, next, items, backwards, target } => {
                let place = self.get(next).number().unwrap_or_default();
                let item = usize::try_from(place)
                    .map_or(Ok(None), |it| self.heap.item_at(self.get(items), it))?;
                let after = self.heap.whole(if backwards { place - 1 } else { place + 1 });
                self.set(next, after);
                self.take_or_jump(to, item, target)
            }
            Op::Take { to, items, target } => {
                let item = self.heap.take_last(self.get(items));
                self.take_or_jump(to, item, target)
            }
            Op::Call { function, .. } if !self.counts_as_one_roll(function as usize) => {
                self.call()?
            }
            Op::Reveal(register, looking) if self.hidden(register, looking)?.is_none() => {
                self.advance()
            }
            Op::Choose { ref arguments, .. } if !self.asks => {
                let (options, usual) = self.options(arguments)?;
                self.complete(self.option(options, usual))
            }
            Op::Reach => {
                let statement = self.program.origins[self.at as usize].address as usize;
                self.program.reached[statement].store(true, std::sync::atomic::Ordering::Relaxed);
                self.advance()
            }
            Op::Require(_) | Op::Unresolved => {
                return fault(
                    "this has no value yet",
                    "give it one before this line, on every way that leads here",
                );
            }
            Op::Fail(message) => return self.fail(self.get(message)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A recursion is folded at its outermost call alone.
    fn counts_as_one_roll(&self, callee: usize) -> bool {
        let effects = &self.code.functions[callee].effects;
        let is_within = || {
            let mut callers = self.program.inlined_in(self.at);
            callers.any(|(call, _)| self.code.functions[call.function].effects.is_recursive)
        };
        self.folds && effects.folds && !(effects.is_recursive && is_within())
    }

    /// Returns an operand. If the operation only counts or searches it, a list with no hidden cards
    /// stands in.
    #[inline(always)]
    fn counted(&mut self, register: Register) -> Evaluated<Word> {
        let word = self.get(register);
        if word.is_a_container()
            && let info = self.info()
            && info.looks_at_cards
            && self.op().ignores_the_order_of(info.detail) == Some(register)
        {
            return self.heap.contents(word);
        }
        Ok(word)
    }

    fn jump_if(&mut self, condition: bool, target: CodeAddress) {
        self.at = if condition { target } else { self.at + 1 };
    }

    fn take_or_jump(&mut self, to: Register, item: Option<Word>, target: CodeAddress) {
        item.into_iter().for_each(|item| self.set(to, item));
        self.jump_if(item.is_none(), target);
    }

    /// Completes an operation with the result of `work`, and marks a new container with its detail.
    #[inline(always)]
    fn make(&mut self, work: impl FnOnce(&mut Heap) -> Evaluated<Word>) -> Evaluated<()> {
        let known = self.heap.count_containers();
        let result = work(&mut self.heap)?;
        if result.is_a_container() {
            self.heap.set_detail(result, known, self.info().detail);
        }
        self.complete(result);
        Ok(())
    }

    #[inline(always)]
    fn apply(&mut self, function: Builtin, registers: &[Register]) -> Evaluated<()> {
        let (mut arguments, detail) = (std::mem::take(&mut self.arguments), self.info().detail);
        arguments.clear();
        arguments.extend(registers.iter().map(|&register| self.get(register)));
        if let Some(&first) = registers.first() {
            arguments[0] = self.counted(first)?;
        }
        self.make(|heap| heap.apply(function, &arguments))?;
        if function == Builtin::Sort {
            self.heap.set_detail(arguments[0], 0, detail);
        }
        self.arguments = arguments;
        Ok(())
    }

    fn unpack(&mut self, to: &[Register], whole: Word, how: Unpacking) -> Evaluated<()> {
        let listed = self.heap.listed(whole).unwrap_or(Word::NONE);
        let length = self.heap.items(listed).len();
        let fits = match how {
            Unpacking::Exactly => length == to.len(),
            Unpacking::Starred(_) => length + 1 >= to.len(),
            Unpacking::AtLeast(required) => (required.into()..=to.len()).contains(&length),
        };
        if !fits || listed == Word::NONE {
            let (whole, names) = (self.heap.described(whole), count(to.len() as f64, "names"));
            return fault(
                format!("{whole} cannot be shared among {names}"),
                "give one value for each name",
            );
        }
        let mut items = std::mem::take(&mut self.arguments);
        self.heap.items(listed).clone_into(&mut items);
        if let Unpacking::Starred(place) = how {
            let rest = items
                .drain(usize::from(place)..usize::from(place) + length + 1 - to.len())
                .collect();
            items.insert(place.into(), self.heap.collect(Kind::List, rest)?);
        }
        to.iter().zip(&items).for_each(|(&register, &item)| self.set(register, item));
        self.arguments = items;
        self.advance();
        Ok(())
    }

    /// Finds a card that must be revealed before play can go on.
    pub(super) fn hidden(&self, register: Register, looking: Looking) -> Evaluated<Option<Word>> {
        let word = self.get(register);
        match looking {
            Looking::AtTheCard => Ok(word.is_hidden().then_some(word)),
            Looking::AtAllInside => self.heap.hidden_in(word, 0),
            Looking::AtTheContents => self.heap.hidden_from_a_count(word),
            Looking::BeforeShuffling => self.heap.hidden_from_a_shuffle(word),
        }
    }

    #[cold]
    fn fail<T>(&self, message: Word) -> Evaluated<T> {
        let message = match message {
            Word::UNSET => "this does not hold".into(),
            _ => format!("this does not hold: {}", printable(&self.heap.abridged(message, 200))),
        };
        fault(message, "mend the rule that leads here, or else the assert")
    }
}
