//! The operations of the intermediate code, and what each reads, writes and jumps to.

use super::{CodeAddress, Declaration, Slot};
use crate::language::values::{Builtin, Comparator, Detail, Kind, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum RollKind {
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
pub(in crate::language) enum Unpacking {
    Exactly,
    /// The slot at this place takes a list of all that the others leave.
    Starred(u8),
    /// The slots after so many keep their values if the items run out.
    AtLeast(u8),
}

/// Which hidden cards an operation needs to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Looking {
    AtTheCard,
    AtAllInside,
    /// It needs to know which cards a list has, but not where each lies.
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

    /// Gives the slots that take its results, unless it jumps.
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

    /// Gives its results, and the slot in which a loop keeps its place.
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

    /// Gives the operand that it only counts, searches or sorts. `detail` says how much matters of what it makes.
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

    /// Says whether play may stop at it, and be saved.
    #[inline(always)]
    pub(in crate::language) fn may_pause(&self) -> bool {
        matches!(
            self,
            Self::Roll { .. } | Self::Choose { .. } | Self::Reveal(..) | Self::Call { .. }
        )
    }

    /// Says whether the operation after it may come next.
    #[inline(always)]
    pub(in crate::language) fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump(_) | Self::Repeat(_) | Self::Return(_) | Self::Fail(_) | Self::Unresolved
        )
    }
}
