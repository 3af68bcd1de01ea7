//! The intermediate representation of a rulebook is a list of operations on numbered slots, and is
//! the same for every scenario.
//!
//! A function's variables come first, then the carried values (the names under `state` and
//! `progress`), and then the statics: literals, keys, facts and other top-level names. A
//! specialised program has the same operations on registers, with constants in place of the
//! statics.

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
pub(super) type CodeAddress = u32;

pub(super) const FIRST_CARRIED: Slot = MOST_VARIABLES as Slot;
pub(super) const FIRST_STATIC: Slot = FIRST_CARRIED + MOST_CARRIED as Slot;

/// Returns a carried slot's bit in a mask, or 0 for any other slot.
pub(super) fn carried_bit(slot: Slot) -> u64 {
    if (FIRST_CARRIED..FIRST_STATIC).contains(&slot) { 1 << (slot - FIRST_CARRIED) } else { 0 }
}

/// Returns the numbers of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// A usage says how much of a variable the rest of a try depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    Dead,
    /// The variable is read, but only a trace depends on its value.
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
    /// The parameters come first, then the other named variables. Temporaries have no name.
    pub(super) names: Vec<VariableName>,
    pub(super) variables: usize,
    pub(super) parameters: Vec<Usage>,
    /// These variables may be read before they are set.
    pub(super) maybe_unset: Variables,
    /// Some operation of the function writes each of these variables.
    pub(super) assigned: Variables,
    pub(super) effects: Effects,
}

impl Function {
    pub(super) fn addresses(&self) -> Range<usize> {
        self.ops.start as usize..self.ops.end as usize
    }
}

/// A function's effects include those of its callees, and leave out its narration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Effects {
    pub(super) rolls: bool,
    pub(super) adds: bool,
    /// A function acts if it chooses, waits, or sets something under `state` or `progress`.
    pub(super) acts: bool,
    /// The function may mutate a container that has an alias outside it.
    pub(super) changes_shared: bool,
    /// The mask has a bit for each allocation site whose containers the function may so mutate.
    pub(super) changed_sites: u128,
    /// The function rolls in a loop or a recursion with no known bound.
    pub(super) loops: bool,
    /// The function loops even when each foldable call counts as one roll.
    pub(super) loops_unfolded: bool,
    /// A call of the function can be folded: solved once, and then counted as one roll.
    pub(super) folds: bool,
    pub(super) is_recursive: bool,
    /// The mask has a bit for each carried name that the function reads.
    pub(super) carried: u64,
    pub(super) globals: BTreeSet<Slot>,
    /// These slots hold the minutes of each `wait`.
    pub(super) waits: BTreeSet<Slot>,
}

/// Each operation has its source span and the results of analysis beside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpInfo {
    pub(super) span: Span,
    /// For a roll, the label indexes its name in [`Code::labels`], and for a decision the first
    /// name in `knowing`. For a loop, it indexes [`Code::loops`].
    pub(super) label: u32,
    /// Only this much of the container that the operation makes affects play.
    pub(super) detail: Detail,
    /// The new container may be mutated later. Otherwise a constant can stand for it.
    pub(super) is_changed: bool,
    /// The operation looks into a list that may have hidden cards.
    pub(super) looks_at_cards: bool,
    /// The operation's result may be a hidden card.
    pub(super) draws_a_card: bool,
    /// The first operation of a statement has that statement's span, for coverage.
    pub(super) starts: Option<Span>,
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) ops: Vec<Op>,
    /// `info` is parallel to `ops`.
    pub(super) info: Vec<OpInfo>,
    pub(super) statics: Vec<Static>,
    pub(super) functions: Vec<Function>,
    pub(super) labels: Vec<String>,
    pub(super) loops: Vec<LoopInfo>,
    /// This many names stand under `state` and `progress`.
    pub(super) carried: usize,
    /// The mask has a bit for each carried name that affects play.
    pub(super) carried_read: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LoopInfo {
    pub(super) assigned: Variables,
    /// An iteration may read these variables before it sets them.
    pub(super) loop_carried: Variables,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Static {
    pub(super) value: Word,
    pub(super) is_global: bool,
    /// The mask has a bit for each allocation site whose containers the value may hold.
    pub(super) sites: u128,
}

impl Code {
    pub(super) fn new_static(&mut self, value: Word, is_global: bool) -> Slot {
        self.statics.push(Static { value, is_global, sites: 0 });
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

    /// Returns the roots, and all functions that they reach outside narration.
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

    /// Returns the addresses in a range that lie outside narration.
    pub(super) fn outside_narration(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| match self.ops.get(at)? {
            Op::Narration(end) => Some(*end as usize),
            _ => Some(at + 1),
        };
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }
}
