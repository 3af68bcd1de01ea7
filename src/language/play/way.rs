//! An operation as it is fitted to one scenario.

use crate::language::code::{Address, Slot};

/// Unless it jumps, the one that lies beside it comes next.
#[derive(Clone, Copy, Default)]
pub(super) struct Fitted {
    pub(super) way: Way,
    pub(super) at: Address,
    /// For its result, if it has one.
    pub(super) to: Slot,
}

/// The quick way to do an operation, where its operands are plain. A truth that comes before
/// two slots is the result if their comparison holds. One that comes before an address is the
/// result for which it jumps there.
#[derive(Clone, Copy, Default)]
pub(super) enum Way {
    /// There is none.
    #[default]
    Slow,
    /// There is none, and it may jump.
    SlowFork(Address),
    /// It needs a table.
    Stop,
    Jump(Address),
    Loop(Address),
    Copy(Slot),
    /// A chance of 0 or 1.
    Sure(bool),
    Plus(Slot, Slot),
    Minus(Slot, Slot),
    Times(Slot, Slot),
    FloorOver(Slot, Slot),
    Lesser(Slot, Slot),
    Greater(Slot, Slot),
    Not(Slot),
    Below(bool, Slot, Slot),
    Equal(bool, Slot, Slot),
    IfBelow(Slot, Slot, bool, Address),
    IfEqual(Slot, Slot, bool, Address),
    If(Slot, bool, Address),
    CountUp {
        next: Slot,
        stop: Slot,
        done: Address,
    },
    UnpackPair {
        from: Slot,
        second: Slot,
    },
    Load(u8),
    Store(u8, Slot),
    Add(Total, Slot),
    AddTicks(Total, i64),
    /// A choice of yes or no, where nobody is asked.
    Usual(Slot),
    Die(Slot),
    /// Of anything but one die.
    Roll,
    Call,
    /// A call that can count as one roll.
    Fold,
    Return {
        value: Slot,
        link: Slot,
    },
}

/// A metric's slot in a ledger.
pub(super) type Total = u8;

impl Way {
    /// Where it goes, if not to the operation beside it.
    pub(super) fn target(self) -> Option<Address> {
        match self {
            Self::SlowFork(target)
            | Self::IfBelow(.., target)
            | Self::IfEqual(.., target)
            | Self::If(.., target)
            | Self::CountUp { done: target, .. } => Some(target),
            _ => None,
        }
    }
}
