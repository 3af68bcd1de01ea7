//! A block's random draws, which are generated a buffer at a time and used once each.

use super::kernel::{Kernel, ROUND, Round, STREAMS, Streams};
use crate::dice::{Dice, SeededDice};
use rayon::prelude::*;

/// Few enough to stay in the first-level cache.
const ROUNDS: usize = 127;
const BATCH: usize = ROUNDS * ROUND;

#[repr(align(64))]
struct Batch([Round; ROUNDS]);

pub(super) struct Draws {
    streams: Streams,
    batch: Batch,
    /// In rounds.
    used: usize,
    lots: SeededDice,
    /// How many steps have been drawn for.
    pub(super) taken: u64,
}

impl Draws {
    pub(super) fn new(kernel: Kernel, seed: u64, block: u64) -> Self {
        let [streams @ .., lots] = SeededDice::states::<{ STREAMS + 1 }>(seed, block);
        Self {
            streams: Streams::new(kernel, &streams),
            batch: Batch([[0; ROUND]; ROUNDS]),
            used: ROUNDS,
            lots: SeededDice::from_state(lots),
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
        (rounds, wanted)
    }

    fn batch(&mut self) -> &[Round] {
        let (rounds, _) = self.claim(BATCH);
        &self.batch.0[rounds]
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

    /// Draws 32 bits for each of `trials`.
    #[inline(always)]
    pub(super) fn each_word(&mut self, trials: usize, mut take: impl FnMut(u32)) {
        let mut bytes = trials * size_of::<u32>();
        while bytes > 0 {
            let (rounds, wanted) = self.claim(bytes);
            let (words, _) = self.batch.0[rounds].as_flattened()[..wanted].as_chunks();
            words.iter().for_each(|&word| take(u32::from_le_bytes(word)));
            bytes -= wanted;
        }
    }

    /// Puts some trials in a random order, but for the order among the first so many.
    #[inline(never)]
    pub(super) fn pick_by_lot<Trial>(&mut self, trials: &mut [Trial], unpicked: usize) {
        for last in (unpicked..trials.len()).rev() {
            trials.swap(last, self.lots.die(last as u32 + 1) as usize - 1);
        }
    }
}

impl Kernel {
    /// Makes about so many draws on all threads, and plays nothing: the ceiling in the benchmarks.
    #[doc(hidden)]
    pub fn only_generate(self, draws: u64) -> u32 {
        const BATCHES: u64 = 1024;
        let block = |block| {
            let mut draws = Draws::new(self, 1, block);
            (0..BATCHES).fold(0, |bits, _| bits ^ u32::from(draws.batch()[0][0]))
        };
        (0..draws / BATCHES / BATCH as u64).into_par_iter().map(block).reduce(|| 0, |a, b| a ^ b)
    }
}
