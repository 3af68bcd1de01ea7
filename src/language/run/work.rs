//! This file counts operations, and stops a try that goes on for too long.

use crate::language::limits::{MOST_WORK_IN_A_TRY, MOST_WORK_UNROLLED};
use crate::language::mistake::{Evaluated, fault};

/// An operation with no fast path costs this much, beside its work on items.
pub(super) const GENERAL: u64 = 6;
/// The solver counts this many operations as one step.
pub(super) const OPERATIONS_IN_A_STEP: u64 = 32;

pub(super) struct Work {
    pub(super) done: u64,
    pub(super) at_the_last_roll: u64,
    at_the_start_of_the_try: u64,
    /// No limit can be met before `done` reaches this count.
    pub(super) next_check: u64,
}

impl Work {
    pub(super) fn new() -> Self {
        Self { done: 0, at_the_last_roll: 0, at_the_start_of_the_try: 0, next_check: 0 }
    }

    #[inline(always)]
    pub(super) fn start_a_try(&mut self) {
        (self.at_the_start_of_the_try, self.at_the_last_roll) = (self.done, self.done);
    }

    #[inline(always)]
    pub(super) fn note_a_roll(&mut self) {
        self.at_the_last_roll = self.done;
    }

    #[inline(always)]
    pub(super) fn check(&mut self) -> Evaluated<()> {
        if self.done < self.next_check { Ok(()) } else { self.check_the_limits() }
    }

    #[cold]
    fn check_the_limits(&mut self) -> Evaluated<()> {
        let fix = "see that the loop can end: something in it must change what it tests, or reach a `return`";
        let for_the_try = self.at_the_start_of_the_try + MOST_WORK_IN_A_TRY;
        self.next_check = for_the_try.min(self.at_the_last_roll + MOST_WORK_UNROLLED);
        if self.done < self.next_check {
            Ok(())
        } else if self.done >= for_the_try {
            fault("this try has not ended after 100 million operations", fix)
        } else {
            fault("this has gone on for 10 million operations without a roll", fix)
        }
    }
}
