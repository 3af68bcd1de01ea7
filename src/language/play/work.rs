//! The limits on how long a try may go on.

use crate::language::limits::{MOST_WORK_IN_A_TRY, MOST_WORK_UNROLLED};
use crate::language::mistake::{Worked, fault};

pub(super) const OPERATIONS_IN_A_DRAW: u64 = 8;

/// In operations.
pub(super) struct Work {
    /// All told.
    pub(super) done: u64,
    /// What that may come to before the next roll, and before the try ends.
    allowed_unrolled: u64,
    allowed: u64,
}

impl Work {
    pub(super) fn new(done: u64) -> Self {
        Self { done, allowed_unrolled: MOST_WORK_UNROLLED, allowed: u64::MAX }
    }

    #[inline(always)]
    pub(super) fn allow_a_try(&mut self) {
        self.allowed = self.done + MOST_WORK_IN_A_TRY;
        self.note_a_roll();
    }

    #[inline(always)]
    pub(super) fn note_a_roll(&mut self) {
        self.allowed_unrolled = self.allowed.min(self.done + MOST_WORK_UNROLLED);
    }

    #[inline(always)]
    pub(super) fn allows(&self, more: u64) -> bool {
        self.done + more <= self.allowed_unrolled
    }

    #[inline]
    pub(super) fn check(&self) -> Worked<()> {
        let fix = "see that the loop can end: something in it must change what it tests, or reach a `return`";
        if self.allows(0) {
            Ok(())
        } else if self.done > self.allowed {
            fault("this try has not ended after 100 million operations", fix)
        } else {
            fault("this has gone on for 10 million operations without a roll", fix)
        }
    }
}
