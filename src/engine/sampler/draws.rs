//! A block's 32-bit draws, made a batch at a time and handed out once each.

use super::kernel::{Kernel, LANES, Streams};

/// Small enough to stay in the first-level cache.
pub(super) const BATCH: usize = 2048;

#[repr(align(32))]
struct Batch([[u32; LANES]; BATCH / LANES]);

pub(super) struct Draws {
    streams: Streams,
    batch: Batch,
    used: usize,
    /// How many have been handed out.
    pub(super) taken: u64,
}

impl Draws {
    pub(super) fn new(kernel: Kernel, seed: u64, block: u64) -> Self {
        let batch = Batch([[0; LANES]; BATCH / LANES]);
        Self { streams: Streams::new(kernel, seed, block), batch, used: BATCH, taken: 0 }
    }

    #[inline]
    fn claim(&mut self, most: usize) -> std::ops::Range<usize> {
        if self.used == BATCH {
            self.streams.fill(&mut self.batch.0);
            self.used = 0;
        }
        let claimed = self.used..BATCH.min(self.used + most);
        self.used = claimed.end;
        self.taken += claimed.len() as u64;
        claimed
    }

    /// Some fresh draws: at least one, and at most `most`.
    #[inline]
    pub(super) fn take(&mut self, most: usize) -> &[u32] {
        let claimed = self.claim(most);
        &self.batch.0.as_flattened()[claimed]
    }

    /// Draws once for each of `trials`, and counts the draws that fall below each cut.
    pub(super) fn count_below(&mut self, mut trials: usize, cuts: &[i32], counts: &mut [u32]) {
        while trials > 0 {
            let claimed = self.claim(trials);
            trials -= claimed.len();
            self.streams.count_below(&self.batch.0.as_flattened()[claimed], cuts, counts);
        }
    }
}
