//! Runs the code as far as the next operation that needs a table.

use super::fitting::{NOT_FITTED, Place};
use super::hand::Hand;
use super::heap::{Heap, Word};
use super::last_rolls::LastRolls;
use super::quick::Hitch;
use super::slow::Memo;
use super::way::Fitted;
use super::work::Work;
use crate::engine::{FIRST_ROOM, Ledger, Metric};
use crate::language::code::{Address, Code, Function, Op, Role, Slot};
use crate::language::mistake::Worked;
use crate::language::values::Value;
use std::borrow::Cow;

pub(in crate::language) struct Machine<'a> {
    pub(super) code: &'a Code,
    /// By slot: the literals, and what the top level has come to. Each is loaded when first needed.
    pub(super) constants: &'a [Value],
    /// By their numbers; `None` for those that this ritual does not have.
    pub(super) metrics: &'a [Option<Metric>],
    pub(super) slots: Vec<Word>,
    pub(super) heap: Heap,
    pub(super) fitted: Vec<Fitted>,
    /// For each address.
    pub(super) places: Vec<Place>,
    /// Of the next operation.
    pub(super) place: Place,
    pub(super) memo: Memo,
    /// The operation at which it last stopped, or the one at fault.
    pub(in crate::language) at: Address,
    /// Whether it stops at a call that can count as one roll.
    pub(super) folds: bool,
    /// Whether it plays for the solver, whose states hold its words.
    pub(super) is_for_the_solver: bool,
    /// Whether it stops at each decision, in place of taking the usual option.
    pub(super) asks: bool,
    listens: bool,
    pub(super) has_looped: bool,
    pub(super) work: Work,
    /// What is carried at the start of a trial.
    pub(super) first_carried: Vec<Word>,
    pub(super) last_rolls: LastRolls,
}

impl<'a> Machine<'a> {
    pub(in crate::language) fn new(
        code: &'a Code,
        constants: &'a [Value],
        carried: &[Value],
    ) -> Self {
        let (mut heap, mut fitted) = (Heap::new(), Vec::with_capacity(4 * FIRST_ROOM));
        fitted.push(Fitted::default());
        Self {
            code,
            constants,
            metrics: &[],
            slots: vec![Word::UNSET; constants.len()],
            first_carried: carried.iter().map(|value| heap.word(value)).collect(),
            heap,
            fitted,
            places: vec![NOT_FITTED; code.ops.len()],
            place: NOT_FITTED,
            memo: Memo::default(),
            at: 0,
            folds: false,
            is_for_the_solver: false,
            asks: false,
            listens: false,
            has_looped: false,
            work: Work::new(code.ops.len() as u64 / 4),
            last_rolls: LastRolls::default(),
        }
    }

    /// Runs a statement of the top level, and gives what it returns.
    pub(in crate::language) fn declare(&mut self, function: usize) -> Worked<Value> {
        let mut carried = std::mem::take(&mut self.first_carried);
        self.begin(function, &[]);
        let returned = match *self.run(&mut carried, &mut Ledger::default())? {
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

    /// Only between two functions that no other has called.
    #[inline]
    pub(super) fn listen(&mut self, listens: bool) {
        if std::mem::replace(&mut self.listens, listens) != listens {
            self.fitted.truncate(1);
            self.places.fill(NOT_FITTED);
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
        self.drop_the_lists();
        let first = start(&self.code.functions[function], &mut self.slots, Word::NONE);
        self.go_to(first);
    }

    /// Those of a play that was broken off.
    #[inline(always)]
    pub(super) fn drop_the_lists(&mut self) {
        if !self.memo.lists.is_empty() {
            self.memo.lists = Vec::new();
        }
    }

    /// Goes into the call at which it has stopped.
    pub(super) fn go_in(&mut self) {
        let first = enter(self.code, &mut self.slots, self.at);
        self.go_to(first);
    }

    #[inline]
    pub(super) fn go_to(&mut self, at: Address) {
        self.place = match self.places[at as usize] {
            NOT_FITTED => self.fit(at),
            place => place,
        };
    }

    /// Ends the operation at which it has stopped, with its result.
    #[inline(always)]
    pub(super) fn give(&mut self, result: Word) {
        self.set(self.fitted[self.place as usize].to, result);
        self.pass();
    }

    /// Ends the operation at which it has stopped, which has no result.
    #[inline(always)]
    pub(super) fn pass(&mut self) {
        self.place += 1;
    }

    /// `carried` holds what stands under `state` and `progress`.
    #[inline(always)]
    pub(super) fn run(&mut self, carried: &mut [Word], hand: &mut impl Hand) -> Worked<&'a Op> {
        loop {
            match self.run_quickly(carried, hand) {
                Hitch::Stop => return Ok(self.op()),
                Hitch::NotFitted(at) => self.place = self.fit(at),
                Hitch::Slow => self.run_slowly(carried)?,
            }
        }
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
