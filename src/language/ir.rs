//! The intermediate code of a rulebook: operations on numbered slots, which hold for any scenario.
//!
//! A function's variables come first, then what is carried under `state` and `progress`, and then
//! the statics: literals, keys, facts and other top-level names. A specialised program has the same
//! operations on registers, where constants stand in place of the statics.

use super::limits::{MOST_CARRIED, MOST_VARIABLES};
use super::mistake::Span;
use super::values::{Builtin, Comparator, Detail, Kind, Operator, Word};
use std::collections::BTreeSet;
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RollKind {
    /// Takes the sides or the faces, as `d` does.
    Die,
    Notation,
    Chance,
    /// Takes the number of dice, and their sides or faces.
    Pool,
    /// Takes both ends, as `randint` does.
    Between,
    /// Takes a start, a stop and a step, as `randrange` does.
    Range,
    /// Takes some items, and their weights or nothing.
    Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unpacking {
    Exactly,
    /// The slot at this place takes a list of all that the others leave.
    Starred(u8),
    /// The slots after so many keep their values if the items run out.
    AtLeast(u8),
}

/// Which hidden cards an operation needs to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Looking {
    AtTheCard,
    AtAllInside,
    /// It needs to know which cards a list has, but not where each lies.
    AtTheContents,
    BeforeShuffling,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Move {
        to: Slot,
        from: Slot,
    },
    Combine {
        to: Slot,
        operator: Operator,
        left: Slot,
        right: Slot,
    },
    /// Does `+=` and its kin, which may change the left operand in place.
    Update {
        to: Slot,
        operator: Operator,
        left: Slot,
        right: Slot,
    },
    Apply {
        to: Slot,
        function: Builtin,
        arguments: Box<[Slot]>,
    },
    Unpack {
        to: Box<[Slot]>,
        from: Slot,
        how: Unpacking,
    },
    /// Is at fault if the slot is unset.
    Require(Slot),
    Jump(CodeAddress),
    Branch {
        on: Slot,
        when: bool,
        target: CodeAddress,
    },
    Test {
        left: Slot,
        comparison: Comparator,
        right: Slot,
        when: bool,
        target: CodeAddress,
    },
    /// Starts a loop, whose one [`Op::Repeat`] lies at this address.
    Loop(CodeAddress),
    Repeat(CodeAddress),
    /// Gives the next number of a range, or else jumps.
    Count {
        to: Slot,
        next: Slot,
        stop: Slot,
        step: Slot,
        target: CodeAddress,
    },
    /// Gives the item at the place `next` and moves that on, or else jumps.
    Next {
        to: Slot,
        next: Slot,
        items: Slot,
        backwards: bool,
        target: CodeAddress,
    },
    /// Takes the last item off a loop's own copy of a list, or else jumps.
    Take {
        to: Slot,
        items: Slot,
        target: CodeAddress,
    },
    Call {
        to: Slot,
        function: u32,
        arguments: Box<[Slot]>,
    },
    Return(Slot),
    /// Jumps over what only a trace needs, unless one is being told.
    Narration(CodeAddress),
    Roll {
        to: Slot,
        roll: RollKind,
        arguments: Box<[Slot]>,
    },
    /// Shuffles a list, and keeps so many of its items unless `kept` is unset.
    Shuffle {
        list: Slot,
        kept: Slot,
    },
    /// Decides the hidden cards that the next operation needs.
    Reveal(Slot, Looking),
    /// Takes the question, the options, the usual one, and then all that advice may go by.
    Choose {
        to: Slot,
        arguments: Box<[Slot]>,
    },
    Add {
        metric: Slot,
        amount: Slot,
    },
    /// Adds what is left of so many minutes since the last try.
    Wait(Slot),
    Say(Slot),
    Thrown(Slot),
    /// Stands for an `assert` that does not hold, and takes its message.
    Fail(Slot),
    /// Stands for code with a mistake, which has been reported already.
    Unresolved,
    Declare {
        what: Declaration,
        arguments: Box<[Slot]>,
    },
    /// Notes that a statement has been reached, for coverage.
    Reach,
}

/// The top level tells Augury of its system and its rituals through these. `docs/rule-files.md` explains each.
#[derive(Clone, Copy, Debug)]
pub(super) enum Declaration {
    /// These three hold the slot of the name that is declared.
    Key(Slot),
    Metric(Slot),
    Outcome(Slot),
    Assume,
    ExchangeRate,
    Forbid,
    Halt,
    NoRetry,
    OtherReading,
    OnceLearned,
    OpenDiceOnlyHelp,
    /// This holds the slot of the fact that is shown, if the value is one.
    Show(Option<Slot>),
    Column,
    Note,
    Warn,
    Implied,
    Offer,
}

/// What a declaration is about, which decides when it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    /// It is run once, and may use no key.
    System,
    /// It is run once, or for each scenario if it uses a key.
    Figure,
    /// It is run for each scenario.
    Ritual,
    /// It is run for each scenario that is reported on by itself, and not for the cells of a search.
    Report,
}

impl Declaration {
    pub(super) fn subject(self) -> Subject {
        use Declaration::*;
        match self {
            Key(_) | Assume | ExchangeRate => Subject::System,
            Metric(_) | Outcome(_) => Subject::Figure,
            Forbid | Halt | NoRetry | OtherReading | OnceLearned | OpenDiceOnlyHelp => {
                Subject::Ritual
            }
            Show(_) | Column | Note | Warn | Implied | Offer => Subject::Report,
        }
    }
}

/// Runs a block for each slot that an operation reads, whether the operation is borrowed mutably or not.
macro_rules! each_read {
    ($op:expr, $read:expr) => {
        match $op {
            Op::Jump(_) | Op::Loop(_) | Op::Repeat(_) | Op::Narration(_) => {}
            Op::Thrown(_) | Op::Unresolved | Op::Reach => {}
            Op::Move { from: one, .. }
            | Op::Unpack { from: one, .. }
            | Op::Branch { on: one, .. }
            | Op::Take { items: one, .. }
            | Op::Require(one)
            | Op::Return(one)
            | Op::Reveal(one, _)
            | Op::Wait(one)
            | Op::Say(one)
            | Op::Fail(one) => $read(one),
            Op::Combine { left: one, right: other, .. }
            | Op::Update { left: one, right: other, .. }
            | Op::Test { left: one, right: other, .. }
            | Op::Next { next: one, items: other, .. }
            | Op::Shuffle { list: one, kept: other }
            | Op::Add { metric: one, amount: other } => {
                $read(one);
                $read(other);
            }
            Op::Count { next, stop, step, .. } => {
                $read(next);
                $read(stop);
                $read(step);
            }
            Op::Apply { arguments, .. }
            | Op::Call { arguments, .. }
            | Op::Roll { arguments, .. }
            | Op::Choose { arguments, .. }
            | Op::Declare { arguments, .. } => {
                for argument in arguments {
                    $read(argument);
                }
            }
        }
    };
}

/// Matches an operation that has one result.
macro_rules! giving {
    ($to:ident) => {
        Op::Move { to: $to, .. }
            | Op::Combine { to: $to, .. }
            | Op::Update { to: $to, .. }
            | Op::Apply { to: $to, .. }
            | Op::Count { to: $to, .. }
            | Op::Next { to: $to, .. }
            | Op::Take { to: $to, .. }
            | Op::Call { to: $to, .. }
            | Op::Roll { to: $to, .. }
            | Op::Choose { to: $to, .. }
            | Op::Thrown($to)
    };
}

/// Matches an operation that may jump.
macro_rules! jumping {
    ($target:ident) => {
        Op::Jump($target)
            | Op::Repeat($target)
            | Op::Narration($target)
            | Op::Branch { target: $target, .. }
            | Op::Test { target: $target, .. }
            | Op::Count { target: $target, .. }
            | Op::Next { target: $target, .. }
            | Op::Take { target: $target, .. }
    };
}

impl Op {
    #[inline(always)]
    pub(super) fn each_read(&self, mut read: impl FnMut(Slot)) {
        each_read!(self, |slot: &Slot| read(*slot));
        // Such a slot may keep the value that it has.
        if let Self::Unpack { to, how: Unpacking::AtLeast(_), .. } = self {
            to.iter().copied().for_each(read);
        }
    }

    #[inline(always)]
    pub(super) fn map_reads(&mut self, mut map: impl FnMut(Slot) -> Slot) {
        each_read!(self, |slot: &mut Slot| *slot = map(*slot));
    }

    pub(super) fn reads(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.each_read(|slot| slots.push(slot));
        slots
    }

    /// Gives the slots that take its results, unless it jumps.
    #[inline(always)]
    pub(super) fn results(&self) -> &[Slot] {
        match self {
            giving!(to) => std::slice::from_ref(to),
            Self::Unpack { to, .. } => to,
            _ => &[],
        }
    }

    #[inline(always)]
    pub(super) fn results_mut(&mut self) -> &mut [Slot] {
        match self {
            giving!(to) => std::slice::from_mut(to),
            Self::Unpack { to, .. } => to,
            _ => &mut [],
        }
    }

    /// Gives its results, and the slot in which a loop keeps its place.
    #[inline(always)]
    pub(super) fn writes(&self) -> impl Iterator<Item = Slot> {
        let place = match *self {
            Self::Count { next, .. } | Self::Next { next, .. } => Some(next),
            _ => None,
        };
        self.results().iter().copied().chain(place)
    }

    #[inline(always)]
    pub(super) fn target(&self) -> Option<CodeAddress> {
        if let jumping!(target) = self { Some(*target) } else { None }
    }

    #[inline(always)]
    pub(super) fn target_mut(&mut self) -> Option<&mut CodeAddress> {
        if let jumping!(target) = self { Some(target) } else { None }
    }

    /// Gives the operand that it only counts, searches or sorts. `detail` says how much matters of what it makes.
    #[inline]
    pub(super) fn ignores_the_order_of(&self, detail: Detail) -> Option<Slot> {
        use Builtin::{Convert, Count, Reduce, Sorted};
        match *self {
            Self::Apply {
                function: Count | Sorted | Reduce(_) | Convert(Kind::Set),
                ref arguments,
                ..
            } => Some(arguments[0]),
            Self::Apply { function: Convert(Kind::Counter), ref arguments, .. }
                if detail < Detail::Order =>
            {
                Some(arguments[0])
            }
            Self::Test { comparison: Comparator::In | Comparator::NotIn, right, .. }
            | Self::Combine {
                operator: Operator::Compare(Comparator::In | Comparator::NotIn),
                right,
                ..
            } => Some(right),
            _ => None,
        }
    }

    /// Says whether play may stop at it, and be saved.
    #[inline(always)]
    pub(super) fn may_pause(&self) -> bool {
        matches!(
            self,
            Self::Roll { .. } | Self::Choose { .. } | Self::Reveal(..) | Self::Call { .. }
        )
    }

    /// Says whether the operation after it may come next.
    #[inline(always)]
    pub(super) fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump(_) | Self::Repeat(_) | Self::Return(_) | Self::Fail(_) | Self::Unresolved
        )
    }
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

/// Some of one function's variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Variables([u64; MOST_VARIABLES / 64]);

impl Variables {
    pub(super) const ALL: Self = Self([u64::MAX; MOST_VARIABLES / 64]);

    /// Does nothing for a slot that is no variable.
    #[inline(always)]
    pub(super) fn insert(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot as usize / 64) {
            *word |= 1 << (slot % 64);
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot as usize / 64) {
            *word &= !(1 << (slot % 64));
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    pub(super) fn slots(self) -> impl Iterator<Item = Slot> {
        (0..).zip(self.0).flat_map(|(place, word)| bits(word).map(move |bit| 64 * place + bit))
    }
}

impl FromIterator<Slot> for Variables {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let mut set = Self::default();
        slots.into_iter().for_each(|slot| set.insert(slot));
        set
    }
}

impl BitOr for Variables {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Variables {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Variables {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Variables {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.bitand(Self(other.0.map(|word| !word)))
    }
}
