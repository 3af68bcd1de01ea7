//! The intermediate code of a rulebook: operations on numbered slots, which hold for any scenario.
//!
//! A function's variables come first, then what is carried under `state` and `progress`, and then
//! the statics: literals, keys, facts and other top-level names. A specialised program has the same
//! operations on registers, where constants stand in place of the statics.

mod declaration;
mod op;
mod variables;

pub(super) use declaration::{Declaration, FIELD, KEY_SIGNATURE, KeyInput, Subject};
pub(super) use op::{Looking, Op, RollKind, Unpacking};
pub(super) use variables::Variables;

use super::limits::{MOST_CARRIED, MOST_VARIABLES};
use super::mistake::Span;
use super::values::{Detail, Word};
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) type Slot = u32;
/// This is the place of an operation in its code.
pub(super) type CodeAddress = u32;

pub(super) const FIRST_CARRIED: Slot = MOST_VARIABLES as Slot;
pub(super) const FIRST_STATIC: Slot = FIRST_CARRIED + MOST_CARRIED as Slot;

/// Gives the bit that a set of carried slots has for this one, or 0 for any other slot.
pub(super) fn carried_bit(slot: Slot) -> u64 {
    if (FIRST_CARRIED..FIRST_STATIC).contains(&slot) { 1 << (slot - FIRST_CARRIED) } else { 0 }
}

/// Gives the numbers of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// What a variable's value is to the rest of a try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    Dead,
    /// It is worked with, but nothing that follows from it is used outside a trace.
    TypeOnly,
    Live,
}

/// A variable's name is kept in both spellings, so that each decision can borrow the one it needs.
#[derive(Debug)]
pub(super) struct VariableName {
    pub(super) written: String,
    /// Advice spells the name with spaces.
    pub(super) in_words: String,
}

impl VariableName {
    pub(super) fn new(written: &str) -> Self {
        Self { written: written.into(), in_words: written.replace('_', " ").trim().into() }
    }
}

/// Each statement of the top level is a function too, with no name.
#[derive(Debug, Default)]
pub(super) struct Function {
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) ops: Range<CodeAddress>,
    /// These name its first variables. The parameters come first, and the parts of expressions last.
    pub(super) names: Vec<VariableName>,
    pub(super) variables: usize,
    pub(super) parameters: Vec<Usage>,
    /// These variables may be read before they are set.
    pub(super) maybe_unset: Variables,
    /// These are the variables that any of its operations set.
    pub(super) assigned: Variables,
    pub(super) effects: Effects,
}

impl Function {
    pub(super) fn addresses(&self) -> Range<usize> {
        self.ops.start as usize..self.ops.end as usize
    }
}

/// What a function does outside a trace, with all that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Effects {
    pub(super) rolls: bool,
    pub(super) adds: bool,
    /// Whether it chooses, waits, or sets something under `state` or `progress`.
    pub(super) acts: bool,
    /// Whether it may change a container that it has not made for itself alone.
    pub(super) changes_shared: bool,
    /// Whether it rolls in a loop or a recursion that has no end in sight.
    pub(super) loops: bool,
    /// The same holds here, but for the calls that count as one roll.
    pub(super) loops_unfolded: bool,
    /// Whether a call of it can count as one roll.
    pub(super) folds: bool,
    pub(super) is_recursive: bool,
    /// This has a bit for each name under `state` or `progress` that it reads.
    pub(super) carried: u64,
    pub(super) globals: BTreeSet<Slot>,
    /// These slots hold the minutes of each `wait`.
    pub(super) waits: BTreeSet<Slot>,
}

/// What is known of one operation, beyond its operands.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpInfo {
    pub(super) span: Span,
    /// For a roll this is the place of its name in [`Code::labels`], and for a decision that of the
    /// first thing that it knows. For a loop it is its place in [`Code::loops`].
    pub(super) label: u32,
    /// This says how much matters of the container that it makes.
    pub(super) detail: Detail,
    /// Whether the container that it makes may ever be changed. If not, a constant can stand for it.
    pub(super) is_changed: bool,
    /// Whether it looks into a list that may have hidden cards.
    pub(super) looks_at_cards: bool,
    /// Whether its result may be a hidden card.
    pub(super) draws_a_card: bool,
    /// This is the span of the statement that it starts, if it starts one.
    pub(super) starts: Option<Span>,
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) ops: Vec<Op>,
    /// Each operation has one.
    pub(super) info: Vec<OpInfo>,
    /// Each static has a literal here, or is a top-level name and has its first value.
    pub(super) statics: Vec<Static>,
    pub(super) functions: Vec<Function>,
    pub(super) labels: Vec<String>,
    pub(super) loops: Vec<LoopInfo>,
    /// So many names stand under `state` and `progress`.
    pub(super) carried: usize,
    /// This has a bit for each name under `state` or `progress` that makes a difference to play.
    pub(super) carried_read: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LoopInfo {
    pub(super) assigned: Variables,
    /// These variables may be read in a lap before it sets them.
    pub(super) loop_carried: Variables,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Static {
    pub(super) value: Word,
    pub(super) is_global: bool,
}

impl Code {
    pub(super) fn new_static(&mut self, value: Word, is_global: bool) -> Slot {
        self.statics.push(Static { value, is_global });
        FIRST_STATIC + self.statics.len() as Slot - 1
    }

    pub(super) fn as_static(&self, slot: Slot) -> Option<Static> {
        Some(self.statics[slot.checked_sub(FIRST_STATIC)? as usize])
    }

    pub(super) fn literal(&self, slot: Slot) -> Option<Word> {
        self.as_static(slot).filter(|it| !it.is_global).map(|it| it.value)
    }

    pub(super) fn is_global(&self, slot: Slot) -> bool {
        self.as_static(slot).is_some_and(|it| it.is_global)
    }

    /// Gives some functions, and all that they come to call even when no trace is told.
    pub(super) fn played_from(&self, roots: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(function) = waiting.pop() {
            let addresses = self.outside_narration(self.functions[function].addresses());
            let is_new = found.insert(function);
            waiting.extend(addresses.take_while(|_| is_new).filter_map(|at| match self.ops[at] {
                Op::Call { function, .. } => Some(function as usize),
                _ => None,
            }));
        }
        found
    }

    /// Gives the addresses in a range that are played even when no trace is told.
    pub(super) fn outside_narration(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| match self.ops.get(at)? {
            Op::Narration(end) => Some(*end as usize),
            _ => Some(at + 1),
        };
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }
}
