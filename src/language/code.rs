//! What rule files compile to: operations on one array of values.
//!
//! No function can call itself, so each has slots of its own in that array, and there is no stack.

use super::limits::MOST_VARIABLES;
use super::mistake::Span;
use super::syntax::Piece;
use super::values::{Builtin, Comparison, Operator, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) type Slot = u32;
/// The place of an operation.
pub(super) type Address = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Roll {
    Die,
    Notation,
    Chance,
}

#[derive(Debug)]
pub(super) enum Op {
    Copy {
        to: Slot,
        from: Slot,
    },
    Combine {
        to: Slot,
        operator: Operator,
        left: Slot,
        right: Slot,
    },
    Apply {
        to: Slot,
        function: Builtin,
        of: Box<[Slot]>,
    },
    Write {
        to: Slot,
        pieces: Box<[Piece<Slot>]>,
    },
    Gather {
        to: Slot,
        item: Slot,
        in_order: bool,
    },
    /// A list is complete, and can be used.
    Seal(Slot),
    Unpack {
        to: Box<[Slot]>,
        from: Slot,
    },
    /// A fault if the variable is unset.
    Require(Slot),
    /// `is_read` is false where it is loaded only to be added to.
    Load {
        to: Slot,
        carried: u8,
        is_read: bool,
    },
    Store {
        carried: u8,
        from: Slot,
    },
    Jump(Address),
    Branch {
        on: Slot,
        when: bool,
        target: Address,
    },
    Test {
        left: Slot,
        comparison: Comparison,
        right: Slot,
        when: bool,
        target: Address,
    },
    /// The next number of a range, or else on to `target`.
    Count {
        to: Slot,
        next: Slot,
        stop: Slot,
        step: Slot,
        target: Address,
    },
    /// The next of some items, or else on to `target`.
    Next {
        to: Slot,
        next: Slot,
        items: Slot,
        target: Address,
    },
    Call {
        to: Slot,
        function: u32,
        with: Box<[Slot]>,
    },
    /// `link` holds the address of the call.
    Return {
        value: Slot,
        link: Slot,
    },
    /// Skips what only a trace needs.
    Talk(Address),
    /// `label` is what a trace calls it.
    Roll {
        to: Slot,
        roll: Roll,
        of: Slot,
        label: Box<str>,
    },
    /// `knowing` is what advice may go by.
    Choose {
        to: Slot,
        question: Slot,
        options: Slot,
        usually: Slot,
        knowing: Box<[(&'static str, Slot)]>,
    },
    Add {
        metric: Slot,
        amount: Slot,
    },
    /// Adds what is left of so many minutes since the last try.
    Wait(Slot),
    Say(Slot),
    Thrown(Slot),
}

impl Op {
    #[inline(always)]
    pub(super) fn each_read(&self, mut read: impl FnMut(Slot)) {
        match *self {
            Self::Load { .. } | Self::Jump(_) | Self::Talk(_) | Self::Thrown(_) | Self::Seal(_) => {
            }
            Self::Copy { from: one, .. }
            | Self::Unpack { from: one, .. }
            | Self::Store { from: one, .. }
            | Self::Branch { on: one, .. }
            | Self::Return { value: one, .. }
            | Self::Roll { of: one, .. }
            | Self::Require(one)
            | Self::Wait(one)
            | Self::Say(one) => read(one),
            Self::Combine { left: one, right: other, .. }
            | Self::Test { left: one, right: other, .. }
            | Self::Gather { to: one, item: other, .. }
            | Self::Next { next: one, items: other, .. }
            | Self::Add { metric: one, amount: other } => [one, other].into_iter().for_each(read),
            Self::Count { next, stop, step, .. } => [next, stop, step].into_iter().for_each(read),
            Self::Choose { question, options, usually, ref knowing, .. } => {
                [question, options, usually]
                    .into_iter()
                    .chain(knowing.iter().map(|known| known.1))
                    .for_each(read)
            }
            Self::Apply { of: ref all, .. } | Self::Call { with: ref all, .. } => {
                all.iter().copied().for_each(read)
            }
            Self::Write { ref pieces, .. } => {
                for piece in pieces {
                    if let Piece::Field(slot, _) = piece {
                        read(*slot);
                    }
                }
            }
        }
    }

    pub(super) fn reads(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.each_read(|slot| slots.push(slot));
        slots
    }

    /// What it sets, unless it jumps.
    #[inline]
    pub(super) fn writes(&self) -> &[Slot] {
        match self {
            Self::Copy { to, .. }
            | Self::Combine { to, .. }
            | Self::Apply { to, .. }
            | Self::Write { to, .. }
            | Self::Gather { to, .. }
            | Self::Load { to, .. }
            | Self::Count { to, .. }
            | Self::Next { to, .. }
            | Self::Call { to, .. }
            | Self::Roll { to, .. }
            | Self::Choose { to, .. }
            | Self::Thrown(to) => std::slice::from_ref(to),
            Self::Unpack { to, .. } => to,
            _ => &[],
        }
    }

    pub(super) fn target(&mut self) -> Option<&mut Address> {
        match self {
            Self::Jump(target)
            | Self::Talk(target)
            | Self::Branch { target, .. }
            | Self::Test { target, .. }
            | Self::Count { target, .. }
            | Self::Next { target, .. } => Some(target),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Literal,
    /// A key, a fact or another top-level name.
    Global,
    /// Where a function notes its call.
    Link,
    /// By its number in its function.
    Variable(u8),
}

/// What a variable's value is to the rest of a try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Dead,
    /// It is worked with, but nothing that follows from it is used outside a trace.
    Faint,
    Live,
}

#[derive(Debug, Default)]
pub(super) struct Function {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) ops: Range<Address>,
    pub(super) link: Slot,
    /// By their numbers. The parameters come first.
    pub(super) variables: Vec<Slot>,
    pub(super) parameters: Vec<Need>,
    /// The variables that may be read before they are set.
    pub(super) unsure: Vec<Slot>,
    pub(super) has_a_while: bool,
    pub(super) habits: Habits,
}

/// What a function does outside a trace, with all that it calls.
#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    pub(super) rolls: bool,
    /// Whether it adds, chooses or changes the state.
    pub(super) acts: bool,
    /// Whether it rolls in a `while`.
    pub(super) loops: bool,
    /// The same, but for the calls that count as one roll.
    pub(super) loops_unfolded: bool,
    /// Whether a call of it can count as one roll.
    pub(super) folds: bool,
    /// A bit for each name under `state` or `progress` that it reads.
    pub(super) carried: u64,
    pub(super) globals: BTreeSet<Slot>,
    /// The minutes of each `wait`.
    pub(super) waits: BTreeSet<Slot>,
}

/// The variables of one function that outlast a pause at one operation.
#[derive(Clone, Debug, Default)]
pub(super) struct Kept {
    /// The live ones, and then the faint ones.
    pub(super) variables: Box<[Slot]>,
    pub(super) first_faint: u32,
    pub(super) link: Slot,
}

impl Kept {
    #[inline]
    pub(super) fn live(&self) -> &[Slot] {
        &self.variables[..self.first_faint as usize]
    }

    #[inline]
    pub(super) fn faint(&self) -> &[Slot] {
        &self.variables[self.first_faint as usize..]
    }
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) ops: Vec<Op>,
    /// For each operation.
    pub(super) spans: Vec<Span>,
    pub(super) kept: Vec<Kept>,
    pub(super) slots: Vec<Value>,
    /// For each slot.
    pub(super) roles: Vec<Role>,
    pub(super) functions: Vec<Function>,
    /// In words.
    pub(super) variable_names: BTreeMap<Slot, &'static str>,
    /// A bit for each name under `state` or `progress` that makes a difference to play.
    pub(super) carried_read: u64,
}

impl Code {
    pub(super) fn new_slot(&mut self, role: Role, value: Value) -> Slot {
        self.slots.push(value);
        self.roles.push(role);
        self.slots.len() as Slot - 1
    }

    pub(super) fn variable(&self, slot: Slot) -> Variables {
        let mut set = Variables::default();
        if let Role::Variable(number) = self.roles[slot as usize] {
            set.0[usize::from(number / 64)] = 1 << (number % 64);
        }
        set
    }
}

/// Some of one function's variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Variables([u64; MOST_VARIABLES / 64]);

impl Variables {
    pub(super) const ALL: Self = Self([u64::MAX; MOST_VARIABLES / 64]);

    pub(super) fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub(super) fn without(self, other: Self) -> Self {
        self.and(Self(other.0.map(|word| !word)))
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.and(other) != Self::default()
    }
}
