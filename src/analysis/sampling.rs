//! Plays a sample of a set size, or one that goes on until it is precise enough.

use super::{Analyst, intervals};
use crate::engine::sampler::Sampler;
use crate::engine::{Tally, Watcher};
use crate::error::Error;
use std::ops::Range;

/// This plays numbered trials, and gives the same tally for the same numbers.
pub(super) trait TrialSource {
    /// A range of trials must start at a multiple of this.
    fn block(&self) -> u64;
    fn play(&self, trials: Range<u64>, watcher: Watcher) -> Result<Tally, Error>;
}

impl TrialSource for Sampler<'_> {
    fn block(&self) -> u64 {
        self.block
    }

    fn play(&self, trials: Range<u64>, watcher: Watcher) -> Result<Tally, Error> {
        self.play(trials, watcher)
    }
}

impl Analyst<'_> {
    /// Plays so many trials, or with a precision up to so many. They are `share` of the job.
    pub(super) fn sample(
        &self,
        source: &dyn TrialSource,
        trials: u64,
        share: f64,
    ) -> Result<Tally, Error> {
        match self.options.precision {
            Some(precision) => self.sample_to(precision, trials, source, share),
            None => self.play(source, 0..trials, share),
        }
    }

    /// These trials are `share` of the whole job.
    fn play(
        &self,
        sampler: &dyn TrialSource,
        trials: Range<u64>,
        share: f64,
    ) -> Result<Tally, Error> {
        let each = share / (trials.end - trials.start) as f64;
        let watcher = |played: u64| {
            self.progress.advance(played as f64 * each);
            if self.progress.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
        };
        sampler.play(trials, &watcher)
    }

    /// Each round's length follows from the counts so far and ends at a block's edge, so threads
    /// cannot change where this stops.
    fn sample_to(
        &self,
        precision: f64,
        most: u64,
        sampler: &dyn TrialSource,
        whole: f64,
    ) -> Result<Tally, Error> {
        const FIRST_ROUND: u64 = 1 << 16;
        let (mut tally, mut played, mut goal, mut shown) =
            (Tally::new(true), 0, FIRST_ROUND.next_multiple_of(sampler.block()).min(most), 0.0);
        // Until the first round has told, the job is taken to be as long as an even chance needs.
        let mut expected = (1.0 / (precision * precision)).clamp(goal as f64, most as f64);
        while played < goal {
            let share = (whole - shown) * (goal - played) as f64 / (expected - played as f64);
            tally = tally.merged(self.play(sampler, played..goal, share)?);
            (shown, played) = (shown + share, goal);
            let won = tally.lost_and_won()[1] as f64;
            let (low, high) = intervals::wilson(won, played as f64);
            let margin = (won / played as f64 - low).max(high - won / played as f64);
            if margin > precision {
                // A margin shrinks at least with the root of the trials, and at most with the trials.
                let ratio = margin / precision;
                let growth = if won.min(played as f64 - won) < 100.0 {
                    ratio.min(16.0)
                } else {
                    ratio * ratio
                };
                goal = (((played as f64 * growth) as u64).min(most) + 1)
                    .next_multiple_of(sampler.block())
                    .min(most);
                expected = goal as f64;
            }
        }
        self.progress.advance(whole - shown);
        Ok(tally)
    }
}
