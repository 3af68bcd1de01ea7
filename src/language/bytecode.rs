//! A [`Program`] is one scenario's bytecode, for a register machine.
//!
//! Each address has an [`Instruction`] and an [`Op`]. The instruction is the fast path, for whole
//! numbers and plain lists. For any other value the interpreter falls back on the general
//! operation.

use super::analysis::LiveSet;
use super::ir::{Code, CodeAddress, FIRST_STATIC, Op, Slot, VariableName};
use super::limits::GREATEST_AMOUNT;
use super::values::Word;
use crate::engine::MetricId;
use std::sync::atomic::AtomicBool;

/// The variables come first, then the carried values, and then the constants.
pub(super) type Register = Slot;

/// A scenario has one program for each purpose, since each allows different optimisations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The program runs the top level, whose names are registers with values that are not yet
    /// known.
    TopLevel,
    /// Each die is thrown, and so every call may be inlined.
    Throwing,
    /// A function that only rolls stays a call, and can count as one roll.
    Solving,
    /// Calls stay as for solving, but each roll is drawn from its odds.
    Drawing,
    /// Calls stay as for solving, and the narration and the decisions are kept.
    Narrating,
    /// Calls stay as for solving, the decisions are kept, and each statement notes that it was
    /// reached.
    Covering,
}

impl Purpose {
    pub(super) fn folds(self) -> bool {
        !matches!(self, Self::TopLevel | Self::Throwing)
    }

    /// Returns whether the program plays a whole sample, and so runs long enough to repay more work
    /// on it.
    pub(super) fn runs_long(self) -> bool {
        matches!(self, Self::Throwing | Self::Drawing)
    }

    pub(super) fn may_ask(self) -> bool {
        matches!(self, Self::Narrating | Self::Covering)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    /// The operation has no fast path.
    General,
    /// The operation rolls, or calls a function that counts as one roll when folding is on.
    Roll {
        is_a_call: bool,
    },
    Move {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        left: Register,
        right: Register,
    },
    Subtract {
        to: Register,
        left: Register,
        right: Register,
    },
    Multiply {
        to: Register,
        left: Register,
        right: Register,
    },
    FloorDivide {
        to: Register,
        left: Register,
        right: Register,
    },
    Remainder {
        to: Register,
        left: Register,
        right: Register,
    },
    Min {
        to: Register,
        left: Register,
        right: Register,
    },
    Max {
        to: Register,
        left: Register,
        right: Register,
    },
    /// `Less` and `Equal` yield `if_so` where the comparison holds, and its opposite elsewhere.
    Less {
        to: Register,
        left: Register,
        right: Register,
        if_so: bool,
    },
    Equal {
        to: Register,
        left: Register,
        right: Register,
        if_so: bool,
    },
    Not {
        to: Register,
        of: Register,
    },
    Index {
        to: Register,
        items: Register,
        index: Register,
    },
    Length {
        to: Register,
        items: Register,
    },
    Append {
        list: Register,
        item: Register,
    },
    UnpackPair {
        first: Register,
        second: Register,
        from: Register,
    },
    Require(Register),
    Jump(CodeAddress),
    /// The jump is taken unless a trace is being written.
    SkipNarration(CodeAddress),
    /// A conditional jump is taken if its test comes out as `when`.
    JumpIf {
        on: Register,
        when: bool,
        target: CodeAddress,
    },
    JumpIfLess {
        left: Register,
        right: Register,
        when: bool,
        target: CodeAddress,
    },
    JumpIfEqual {
        left: Register,
        right: Register,
        when: bool,
        target: CodeAddress,
    },
    /// `Repeat` is a loop's back edge.
    Repeat(CodeAddress),
    /// `Count` and `Next` start a loop over a range or a list, and jump if no item is left.
    Count {
        to: u8,
        next: u8,
        stop: Register,
        done: CodeAddress,
    },
    Next {
        to: u8,
        next: u8,
        items: Register,
        done: CodeAddress,
    },
    /// `CountAgain` and `NextAgain` end an iteration, and jump back if an item is left.
    CountAgain {
        to: u8,
        next: u8,
        stop: Register,
        body: CodeAddress,
    },
    NextAgain {
        to: u8,
        next: u8,
        items: Register,
        body: CodeAddress,
    },
    Die {
        to: Register,
        sides: u32,
    },
    DieOf {
        to: Register,
        sides: Register,
    },
    /// `AddTicks` and `AddWhole` add to the total in a slot of the ledger.
    AddTicks {
        total: u8,
        ticks: i64,
    },
    AddWhole {
        total: u8,
        amount: Register,
        ticks_per_unit: u32,
    },
    Return(Register),
}

/// An origin maps an operation of a program back to the intermediate code.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub(super) address: CodeAddress,
    /// `call` is an index into [`Program::calls`].
    pub(super) call: u32,
}

/// A program has one of these for each copy of a function, whether inlined or standing alone.
#[derive(Debug)]
pub(super) struct InlinedCall {
    pub(super) function: usize,
    pub(super) caller: Option<Origin>,
    /// The registers of the function's variables start at this index of [`Program::variables`].
    pub(super) first_variable: usize,
    /// The depth of inlining is 0 for a function that stands alone.
    pub(super) depth: usize,
}

/// This range of [`Program::saved_registers`] lists the live registers, and then those of which
/// only the type matters.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SavedRegisters {
    first: u32,
    live: u16,
    all: u16,
}

impl SavedRegisters {
    pub(super) fn new(live_set: &LiveSet, list: &mut Vec<u8>) -> Self {
        let first = list.len();
        list.extend(live_set.live.slots().map(|register| register as u8));
        let live = (list.len() - first) as u16;
        list.extend((live_set.read - live_set.live).slots().map(|register| register as u8));
        Self { first: first as u32, live, all: (list.len() - first) as u16 }
    }
}

#[derive(Debug)]
pub(super) struct Program {
    pub(super) purpose: Purpose,
    /// `instructions`, `ops`, `origins` and `saved` are indexed by address.
    pub(super) instructions: Vec<Instruction>,
    pub(super) ops: Vec<Op>,
    pub(super) origins: Vec<Origin>,
    /// A pause saves the first set of registers, and a call that waits for its callee the second.
    pub(super) saved: Vec<[SavedRegisters; 2]>,
    pub(super) saved_registers: Vec<u8>,
    /// Each function of the rulebook has its entry address here, unless it is only inlined or
    /// unused.
    pub(super) entries: Vec<Option<CodeAddress>>,
    pub(super) constants: Vec<Word>,
    /// No function needs more registers than this for its variables.
    pub(super) frame_size: usize,
    pub(super) calls: Vec<InlinedCall>,
    pub(super) variables: Vec<Register>,
    /// A program for coverage flags each operation of the rulebook whose statement has been
    /// reached.
    pub(super) reached: Vec<AtomicBool>,
}

impl Program {
    pub(super) fn new(purpose: Purpose, code: &Code) -> Self {
        // A scenario mostly needs a small part of its rules.
        let room = code.ops.len() / 8;
        let covered = if purpose == Purpose::Covering { code.ops.len() } else { 0 };
        Self {
            purpose,
            instructions: Vec::with_capacity(room),
            ops: Vec::with_capacity(room),
            origins: Vec::with_capacity(room),
            saved: Vec::with_capacity(room),
            saved_registers: Vec::with_capacity(room),
            entries: vec![None; code.functions.len()],
            constants: Vec::with_capacity(room),
            frame_size: 1,
            calls: Vec::with_capacity(room / 4),
            variables: Vec::with_capacity(2 * room),
            reached: (0..covered).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// Returns whether a function does nothing in this scenario but return `None`, unless a trace
    /// is written.
    pub(super) fn is_idle(&self, function: usize) -> bool {
        let onward = |&at: &CodeAddress| match self.ops[at as usize] {
            Op::Narration(target) | Op::Jump(target) => Some(target),
            _ => None,
        };
        let last = std::iter::successors(self.entries[function], onward).last();
        let constant =
            |register: Register| self.constants.get(register.checked_sub(FIRST_STATIC)? as usize);
        last.is_some_and(|at| matches!(self.ops[at as usize], Op::Return(value) if constant(value) == Some(&Word::NONE)))
    }

    /// Returns the live registers, and those of which only the type matters.
    #[inline(always)]
    pub(super) fn registers(&self, saved: SavedRegisters) -> (&[u8], &[u8]) {
        self.saved_registers[saved.first as usize..][..saved.all.into()].split_at(saved.live.into())
    }

    /// Returns an operation's function and then each caller that it is inlined in, with the address
    /// there.
    pub(super) fn inlined_in(
        &self,
        at: CodeAddress,
    ) -> impl Iterator<Item = (&InlinedCall, CodeAddress)> {
        let call = |origin: &Origin| &self.calls[origin.call as usize];
        let origins =
            std::iter::successors(Some(self.origins[at as usize]), move |it| call(it).caller);
        origins.map(move |origin| (call(&origin), origin.address))
    }

    /// Returns the name and the register of each variable that an operation's function, or one that
    /// it is inlined in, has.
    pub(super) fn names_at<'c>(
        &self,
        code: &'c Code,
        at: CodeAddress,
    ) -> Vec<(&'c VariableName, Register)> {
        let each = self.inlined_in(at).flat_map(|(call, _)| {
            code.functions[call.function]
                .names
                .iter()
                .zip(self.variables[call.first_variable..].iter().copied())
        });
        each.filter(|(name, _)| name.written != "_").collect()
    }
}

/// This is all that play needs to know of a metric in order to add to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct AddTarget {
    pub(super) metric: MetricId,
    pub(super) is_signed: bool,
}

impl AddTarget {
    pub(super) fn takes(self, amount: f64) -> bool {
        amount.abs() <= GREATEST_AMOUNT && (self.is_signed || amount >= 0.0)
    }
}
