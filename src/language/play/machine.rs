//! Runs the code as far as the next operation that needs a table.

use super::fitted::{Fitted, Way};
use super::heap::{Heap, Word};
use super::slow::Memo;
use crate::language::code::{Address, Code, Function, Op, Role, Slot};
use crate::language::limits::{MOST_WORK_IN_A_TRY, MOST_WORK_UNROLLED};
use crate::language::mistake::Worked;
use crate::language::values::Value;
use std::borrow::Cow;

pub(super) const ROLLS_REMEMBERED: usize = 16;

pub(in crate::language) struct Machine<'a> {
    pub(super) code: &'a Code,
    /// By slot: the literals, and what the top level has come to. Each is loaded when first needed.
    pub(super) constants: &'a [Value],
    pub(super) slots: Vec<Word>,
    pub(super) heap: Heap,
    pub(super) fitted: Vec<Fitted>,
    pub(super) memo: Memo,
    /// The next operation, or the one at fault.
    pub(in crate::language) at: Address,
    /// Whether it stops at a call that can count as one roll.
    pub(super) folds: bool,
    /// Whether it plays for the solver, whose states hold its words.
    pub(super) is_for_the_solver: bool,
    listens: bool,
    pub(super) has_looped: bool,
    /// In operations, all told.
    pub(super) work: u64,
    pub(super) work_allowed_unrolled: u64,
    pub(super) work_allowed: u64,
    /// What is carried at the start of a trial.
    pub(super) first_carried: Vec<Word>,
    pub(super) last_rolls: [(Address, Word); ROLLS_REMEMBERED],
}

impl<'a> Machine<'a> {
    pub(in crate::language) fn new(
        code: &'a Code,
        constants: &'a [Value],
        carried: &[Value],
    ) -> Self {
        let mut heap = Heap::new();
        Self {
            code,
            constants,
            slots: vec![Word::UNSET; constants.len()],
            first_carried: carried.iter().map(|value| heap.word(value)).collect(),
            heap,
            fitted: vec![Fitted::default(); code.ops.len()],
            memo: Memo::default(),
            at: 0,
            folds: false,
            is_for_the_solver: false,
            listens: false,
            has_looped: false,
            work: code.ops.len() as u64 / 4,
            work_allowed_unrolled: MOST_WORK_UNROLLED,
            work_allowed: u64::MAX,
            last_rolls: Default::default(),
        }
    }

    /// Runs a statement of the top level, and gives what it returns.
    pub(in crate::language) fn declare(&mut self, function: usize) -> Worked<Value> {
        let mut carried = std::mem::take(&mut self.first_carried);
        self.begin(function, &[]);
        let returned = match *self.run(&mut carried)? {
            Op::Return { value, .. } => self.value(value).into_owned(),
            _ => unreachable!("the top level cannot reach the table"),
        };
        self.first_carried = carried;
        Ok(returned)
    }

    pub(in crate::language) fn carried_values(&self) -> Vec<Value> {
        self.first_carried.iter().map(|&word| self.heap.value(word).into_owned()).collect()
    }

    pub(super) fn load(&mut self, slot: Slot) {
        if self.get(slot) == Word::UNSET
            && matches!(self.code.roles[slot as usize], Role::Literal | Role::Global)
        {
            self.slots[slot as usize] = self.heap.word(&self.constants[slot as usize]);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Word {
        self.slots[slot as usize]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, word: Word) {
        self.slots[slot as usize] = word;
    }

    #[inline]
    pub(in crate::language) fn value(&self, slot: Slot) -> Cow<'_, Value> {
        self.heap.value(self.get(slot))
    }

    #[inline]
    pub(super) fn op(&self) -> &'a Op {
        &self.code.ops[self.at as usize]
    }

    #[inline]
    pub(super) fn listens(&self) -> bool {
        self.listens
    }

    #[inline]
    pub(super) fn listen(&mut self, listens: bool) {
        if std::mem::replace(&mut self.listens, listens) != listens {
            self.fitted.fill(Fitted::default());
        }
    }

    /// Starts a function that no other has called.
    #[inline]
    pub(super) fn begin(&mut self, function: usize, with: &[Word]) {
        self.code.functions[function]
            .variables
            .iter()
            .zip(with)
            .for_each(|(&slot, &word)| self.set(slot, word));
        self.memo.lists.clear();
        self.at = start(&self.code.functions[function], &mut self.slots, Word::NONE);
    }

    /// Ends the operation at which it has stopped, with its result.
    #[inline(always)]
    pub(super) fn give(&mut self, result: Word) {
        self.set(self.fitted[self.at as usize].to, result);
        self.pass();
    }

    /// Ends the operation at which it has stopped, which has no result.
    #[inline(always)]
    pub(super) fn pass(&mut self) {
        self.at = self.fitted[self.at as usize].next;
    }

    #[inline]
    pub(super) fn allow_a_try(&mut self) {
        self.work_allowed = self.work + MOST_WORK_IN_A_TRY;
        self.note_a_roll();
    }

    #[inline]
    pub(super) fn note_a_roll(&mut self) {
        self.work_allowed_unrolled = self.work_allowed.min(self.work + MOST_WORK_UNROLLED);
    }

    /// Adds the variables that outlast this operation, in this function and in those that wait for it.
    #[inline(always)]
    pub(super) fn pack(&mut self, words: &mut Vec<Word>) {
        while let Some(&(list, _)) = self.memo.lists.last() {
            self.seal(list);
        }
        let mut at = self.at;
        loop {
            let kept = &self.code.kept[at as usize];
            kept.live.iter().for_each(|&slot| words.push(self.get(slot)));
            kept.faint
                .iter()
                .for_each(|&slot| words.push(self.heap.stand_in(self.slots[slot as usize])));
            let Some(call) = self.get(kept.link).number() else { return };
            words.push(self.get(kept.link));
            at = call as Address;
        }
    }

    #[inline(always)]
    pub(super) fn unpack(&mut self, mut at: Address, mut words: &[Word]) {
        self.at = at;
        self.memo.lists.clear();
        loop {
            let kept = &self.code.kept[at as usize];
            for slots in [&kept.live, &kept.faint] {
                slots.iter().zip(words).for_each(|(&slot, &word)| self.set(slot, word));
                words = &words[slots.len()..];
            }
            let link = words.split_off_first().map_or(Word::NONE, |link| *link);
            self.set(kept.link, link);
            let Some(call) = link.number() else { return };
            at = call as Address;
        }
    }

    /// `carried` holds what stands under `state` and `progress`.
    #[inline(always)]
    pub(super) fn run(&mut self, carried: &mut [Word]) -> Worked<&'a Op> {
        loop {
            match self.run_quickly(carried) {
                Way::Call if self.folds && self.work <= self.work_allowed_unrolled => {
                    return Ok(self.op());
                }
                Way::Stop | Way::Return => return Ok(self.op()),
                Way::NotFitted => self.fit(self.at),
                _ => self.run_slowly(carried)?,
            }
        }
    }

    /// As far as an operation that has no quick way, or whose operands are not plain.
    #[inline(never)]
    fn run_quickly(&mut self, carried: &mut [Word]) -> Way {
        let (fitted, slots) = (self.fitted.as_slice(), self.slots.as_mut_slice());
        let (mut at, mut work) = (self.at, self.work);
        let way = loop {
            let op = &fitted[at as usize];
            let (left, right) = (slots[op.left as usize], slots[op.right as usize]);
            let worked = |operator: fn(i64, i64) -> Option<i64>| {
                left.numbers(right).and_then(|(left, right)| Word::whole(operator(left, right)?))
            };
            work += 1;
            slots[op.to as usize] = match op.way {
                Way::Copy => left,
                Way::Plus if let Some(sum) = worked(i64::checked_add) => sum,
                Way::Minus if let Some(difference) = worked(i64::checked_sub) => difference,
                Way::Times if let Some(product) = worked(i64::checked_mul) => product,
                Way::FloorOver
                    if let Some(share) =
                        worked(|left, right| (right > 0).then(|| left.div_euclid(right))) =>
                {
                    share
                }
                Way::Lesser if let Some((first, second)) = left.numbers(right) => {
                    if second < first { right } else { left }
                }
                Way::Greater if let Some((first, second)) = left.numbers(right) => {
                    if second > first { right } else { left }
                }
                Way::Not => Word::truth(!self.heap.is_true(left)),
                Way::Compare(orders) if let Some(holds) = orders.of_words(left, right) => {
                    Word::truth(holds)
                }
                Way::Load if carried[op.other as usize] != Word::UNSET => {
                    carried[op.other as usize]
                }
                Way::CountUp
                    if let Some((number, stop)) = left.numbers(right)
                        && number < stop
                        && let Some(words) = Word::whole(number).zip(Word::whole(number + 1)) =>
                {
                    slots[op.left as usize] = words.1;
                    words.0
                }
                way => {
                    at = match way {
                        Way::Test(orders) if let Some(holds) = orders.of_words(left, right) => {
                            if holds {
                                op.other
                            } else {
                                op.next
                            }
                        }
                        Way::Branch => {
                            if self.heap.is_true(left) {
                                op.other
                            } else {
                                op.next
                            }
                        }
                        Way::CountUp
                            if left.numbers(right).is_some_and(|(number, stop)| number >= stop) =>
                        {
                            op.other
                        }
                        Way::Skip => op.next,
                        Way::Store => {
                            carried[op.other as usize] = left;
                            op.next
                        }
                        Way::Loop if work <= self.work_allowed_unrolled => {
                            self.has_looped = true;
                            op.next
                        }
                        Way::Unpack
                            if let (Ok(items), to) =
                                (self.heap.items(left), self.code.ops[at as usize].writes())
                                && items.len() == to.len() =>
                        {
                            to.iter()
                                .zip(items)
                                .for_each(|(&slot, &item)| slots[slot as usize] = item);
                            op.next
                        }
                        Way::Return if let Some(call) = right.number() => {
                            let call = &fitted[call as usize];
                            slots[call.to as usize] = left;
                            call.next
                        }
                        Way::Call
                            if work <= self.work_allowed_unrolled
                                && !(self.folds
                                    && self.code.functions[op.other as usize].habits.folds) =>
                        {
                            enter(self.code, slots, at)
                        }
                        _ => break way,
                    };
                    continue;
                }
            };
            at = op.next;
        };
        (self.at, self.work) = (at, work);
        way
    }
}

#[inline(always)]
fn start(function: &Function, slots: &mut [Word], link: Word) -> Address {
    function.unsure.iter().for_each(|&slot| slots[slot as usize] = Word::UNSET);
    slots[function.link as usize] = link;
    function.ops.start
}

/// Goes into the call at an address.
#[inline(always)]
pub(super) fn enter(code: &Code, slots: &mut [Word], at: Address) -> Address {
    let Op::Call { function, ref with, .. } = code.ops[at as usize] else { return at };
    let function = &code.functions[function as usize];
    for (&parameter, &argument) in function.variables.iter().zip(with) {
        slots[parameter as usize] = slots[argument as usize];
    }
    start(function, slots, Word::small(at))
}
