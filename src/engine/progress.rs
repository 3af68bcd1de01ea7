//! Reporting a sampling run's progress. Reports are spaced by steps played, because one trial can be
//! long.

use crate::error::Error;

/// A watcher is told how many more trials have finished, and may stop the sample with an error.
pub(crate) type Watcher<'a> = &'a (dyn Fn(u64) -> Result<(), Error> + Sync);

/// This many steps take some milliseconds at the slowest.
const STEPS_BETWEEN_REPORTS: u64 = 1 << 19;

pub(super) struct ProgressMeter<'a> {
    watcher: Watcher<'a>,
    trials: u64,
    steps: u64,
}

impl<'a> ProgressMeter<'a> {
    pub(super) fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, trials: 0, steps: 0 }
    }

    #[inline(always)]
    pub(super) fn played(&mut self, trials: u64, steps: u64) -> Result<(), Error> {
        self.trials += trials;
        self.steps += steps;
        if self.steps < STEPS_BETWEEN_REPORTS { Ok(()) } else { self.report() }
    }

    #[cold]
    pub(super) fn report(&mut self) -> Result<(), Error> {
        self.steps = 0;
        (self.watcher)(std::mem::take(&mut self.trials))
    }
}
