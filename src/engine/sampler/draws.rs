//! A block's draws, made a batch at a time and handed out once each.

use super::kernel::{Kernel, ROUND, Round, STREAMS, Streams};
use crate::dice::Thrown;

/// Few enough to stay in the first-level cache.
const ROUNDS: usize = 127;
pub(super) const BATCH: usize = ROUNDS * ROUND;

#[repr(align(64))]
struct Batch([Round; ROUNDS]);

pub(super) struct Draws {
    streams: Streams,
    batch: Batch,
    /// In rounds.
    used: usize,
    words: Thrown,
    /// How many tickets have been handed out.
    pub(super) taken: u64,
}

impl Draws {
    pub(super) fn new(kernel: Kernel, seed: u64, block: u64) -> Self {
        let [streams @ .., words] = Thrown::states::<{ STREAMS + 1 }>(seed, block);
        Self {
            streams: Streams::new(kernel, &streams),
            batch: Batch([[0; ROUND]; ROUNDS]),
            used: ROUNDS,
            words: Thrown::from_state(words),
            taken: 0,
        }
    }

    /// Whole rounds, and how many of their draws are wanted.
    #[inline]
    fn claim(&mut self, most: usize) -> (std::ops::Range<usize>, usize) {
        if self.used == ROUNDS {
            self.streams.fill(&mut self.batch.0);
            self.used = 0;
        }
        let rounds = self.used..ROUNDS.min(self.used + most.div_ceil(ROUND));
        let wanted = most.min(rounds.len() * ROUND);
        self.used = rounds.end;
        self.taken += wanted as u64;
        (rounds, wanted)
    }

    pub(super) fn batch(&mut self) -> &[Round] {
        let (rounds, _) = self.claim(BATCH);
        &self.batch.0[rounds]
    }

    /// Fresh tickets.
    #[inline]
    pub(super) fn round(&mut self) -> &Round {
        let (rounds, _) = self.claim(ROUND);
        &self.batch.0[rounds.start]
    }

    /// Draws a ticket for each of `trials`, and counts those that fall below each cut.
    pub(super) fn count_below(&mut self, mut trials: usize, cuts: &[i8], counts: &mut [u32]) {
        while trials > 0 {
            let (rounds, wanted) = self.claim(trials);
            let rounds = &mut self.batch.0[rounds];
            // What is left of the last round is put below no cut.
            rounds.as_flattened_mut()[wanted..].fill(i8::MAX as u8);
            self.streams.count_below(rounds, cuts, counts);
            trials -= wanted;
        }
    }

    /// For a trial whose ticket was a spare one.
    #[inline(always)]
    pub(super) fn word(&mut self) -> u32 {
        self.words.word()
    }
}
