//! This file defines the operations of the intermediate code, and what each reads, writes and jumps
//! to.

use super::{CodeAddress, Declaration, Slot};
use crate::language::values::{Builtin, Comparator, Detail, Kind, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum RollKind {
    /// The argument is the sides or the faces, as for `d`.
    Die,
    Notation,
    Chance,
    /// The arguments are the number of dice, and their sides or faces.
    Pool,
    /// The arguments are both ends, as for `randint`.
    Between,
    /// The arguments are a start, a stop and a step, as for `randrange`.
    Range,
    /// The arguments are the items, and their weights or nothing.
    Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Unpacking {
    Exactly,
    /// The slot at this place takes a list of all that the others leave.
    Starred(u8),
    /// The slots after this many keep their values if the items run out.
    AtLeast(u8),
}

/// An operation may need some hidden cards to be revealed before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Looking {
    AtTheCard,
    AtAllInside,
    /// The operation needs to know which cards a list has, but not their order.
    AtTheContents,
    BeforeShuffling,
}

#[derive(Clone, Debug)]
pub(in crate::language) enum Op {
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
    /// `Update` is an augmented assignment such as `+=`, which may mutate its left operand.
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
    /// `Require` faults if the slot is unset.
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
    /// `Loop` marks a loop's header, and holds the address of its one [`Op::Repeat`].
    Loop(CodeAddress),
    Repeat(CodeAddress),
    /// `Count` yields the next number of a range, or else jumps.
    Count {
        to: Slot,
        next: Slot,
        stop: Slot,
        step: Slot,
        target: CodeAddress,
    },
    /// `Next` yields the item at the index `next` and advances that, or else jumps.
    Next {
        to: Slot,
        next: Slot,
        items: Slot,
        backwards: bool,
        target: CodeAddress,
    },
    /// `Take` pops an item off a loop's own copy of a list, or else jumps.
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
    /// `Narration` jumps over code that only a trace needs, unless one is being written.
    Narration(CodeAddress),
    Roll {
        to: Slot,
        roll: RollKind,
        arguments: Box<[Slot]>,
    },
    /// `Shuffle` keeps only `kept` of the list's items, unless that is unset.
    Shuffle {
        list: Slot,
        kept: Slot,
    },
    /// `Reveal` draws the hidden cards that the next operation needs.
    Reveal(Slot, Looking),
    /// The arguments are the question, the options, the usual option, and the values in `knowing`.
    Choose {
        to: Slot,
        arguments: Box<[Slot]>,
    },
    Add {
        metric: Slot,
        amount: Slot,
    },
    /// `Wait` adds what is left of these minutes since the last try.
    Wait(Slot),
    Say(Slot),
    Thrown(Slot),
    /// `Fail` is a failed `assert`, and holds its message.
    Fail(Slot),
    /// `Unresolved` replaces code whose mistake has been reported already.
    Unresolved,
    Declare {
        what: Declaration,
        arguments: Box<[Slot]>,
    },
    /// `Reach` notes for coverage that a statement has been reached.
    Reach,
}

/// Runs a block for each slot that an operation reads, whether the operation is borrowed mutably or
/// not.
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
    pub(in crate::language) fn each_read(&self, mut read: impl FnMut(Slot)) {
        each_read!(self, |slot: &Slot| read(*slot));
        // Such a slot may keep the value that it has.
        if let Self::Unpack { to, how: Unpacking::AtLeast(_), .. } = self {
            to.iter().copied().for_each(read);
        }
    }

    #[inline(always)]
    pub(in crate::language) fn map_reads(&mut self, mut map: impl FnMut(Slot) -> Slot) {
        each_read!(self, |slot: &mut Slot| *slot = map(*slot));
    }

    pub(in crate::language) fn reads(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.each_read(|slot| slots.push(slot));
        slots
    }

    /// Returns the slots that the operation writes its results to, unless it jumps.
    #[inline(always)]
    pub(in crate::language) fn results(&self) -> &[Slot] {
        match self {
            giving!(to) => std::slice::from_ref(to),
            Self::Unpack { to, .. } => to,
            _ => &[],
        }
    }

    #[inline(always)]
    pub(in crate::language) fn results_mut(&mut self) -> &mut [Slot] {
        match self {
            giving!(to) => std::slice::from_mut(to),
            Self::Unpack { to, .. } => to,
            _ => &mut [],
        }
    }

    /// Returns the slots of the results, and that of a loop's counter.
    #[inline(always)]
    pub(in crate::language) fn writes(&self) -> impl Iterator<Item = Slot> {
        let place = match *self {
            Self::Count { next, .. } | Self::Next { next, .. } => Some(next),
            _ => None,
        };
        self.results().iter().copied().chain(place)
    }

    #[inline(always)]
    pub(in crate::language) fn target(&self) -> Option<CodeAddress> {
        if let jumping!(target) = self { Some(*target) } else { None }
    }

    #[inline(always)]
    pub(in crate::language) fn target_mut(&mut self) -> Option<&mut CodeAddress> {
        if let jumping!(target) = self { Some(target) } else { None }
    }

    /// Returns the operand that the operation only counts, searches or sorts. `detail` is that of
    /// its result.
    #[inline]
    pub(in crate::language) fn ignores_the_order_of(&self, detail: Detail) -> Option<Slot> {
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

    /// Returns whether play may pause at the operation, and save its state.
    #[inline(always)]
    pub(in crate::language) fn may_pause(&self) -> bool {
        matches!(
            self,
            Self::Roll { .. } | Self::Choose { .. } | Self::Reveal(..) | Self::Call { .. }
        )
    }

    #[inline(always)]
    pub(in crate::language) fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump(_) | Self::Repeat(_) | Self::Return(_) | Self::Fail(_) | Self::Unresolved
        )
    }
}
