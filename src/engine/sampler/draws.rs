//! A block's random draws, which are generated a buffer at a time and used once each.

use super::kernel::{Kernel, ROUND, Round, STREAMS, Streams};
use crate::dice::{Dice, SeededDice};
use rayon::prelude::*;

/// The buffer has few enough rounds to stay in the first-level cache.
const ROUNDS: usize = 127;
const BUFFER_BYTES: usize = ROUNDS * ROUND;

#[repr(align(64))]
struct DrawBuffer([Round; ROUNDS]);

pub(super) struct Draws {
    streams: Streams,
    buffer: DrawBuffer,
    /// This many rounds of the buffer have been used.
    used: usize,
    shuffler: SeededDice,
    /// This counts the steps that have been drawn for.
    pub(super) taken: u64,
}

impl Draws {
    pub(super) fn new(kernel: Kernel, seed: u64, block: u64) -> Self {
        let [streams @ .., shuffler] = SeededDice::states::<{ STREAMS + 1 }>(seed, block);
        Self {
            streams: Streams::new(kernel, &streams),
            buffer: DrawBuffer([[0; ROUND]; ROUNDS]),
            used: ROUNDS,
            shuffler: SeededDice::from_state(shuffler),
            taken: 0,
        }
    }

    /// Takes whole rounds for up to `most` bytes. It gives them, and how many of their bytes are
    /// wanted.
    #[inline]
    fn claim(&mut self, most: usize) -> (std::ops::Range<usize>, usize) {
        if self.used == ROUNDS {
            self.streams.fill(&mut self.buffer.0);
            self.used = 0;
        }
        let rounds = self.used..ROUNDS.min(self.used + most.div_ceil(ROUND));
        let wanted = most.min(rounds.len() * ROUND);
        self.used = rounds.end;
        (rounds, wanted)
    }

    fn buffer(&mut self) -> &[Round] {
        let (rounds, _) = self.claim(BUFFER_BYTES);
        &self.buffer.0[rounds]
    }

    /// Draws a byte for each of `trials`, and counts those that fall below each threshold.
    pub(super) fn count_below(&mut self, mut trials: usize, thresholds: &[i8], counts: &mut [u32]) {
        while trials > 0 {
            let (rounds, wanted) = self.claim(trials);
            let rounds = &mut self.buffer.0[rounds];
            // The unwanted bytes of the last round are set so that they lie below no threshold.
            rounds.as_flattened_mut()[wanted..].fill(i8::MAX as u8);
            self.streams.count_below(rounds, thresholds, counts);
            trials -= wanted;
        }
    }

    /// Draws 32 bits for each of `trials`.
    #[inline(always)]
    pub(super) fn each_word(&mut self, trials: usize, mut take: impl FnMut(u32)) {
        let mut bytes = trials * size_of::<u32>();
        while bytes > 0 {
            let (rounds, wanted) = self.claim(bytes);
            let (words, _) = self.buffer.0[rounds].as_flattened()[..wanted].as_chunks();
            words.iter().for_each(|&word| take(u32::from_le_bytes(word)));
            bytes -= wanted;
        }
    }

    /// Shuffles trials by Fisher and Yates's method. It stops early, since the order among the
    /// first `unpicked` does not matter.
    #[inline(never)]
    pub(super) fn shuffle<T>(&mut self, trials: &mut [T], unpicked: usize) {
        for last in (unpicked..trials.len()).rev() {
            trials.swap(last, self.shuffler.die(last as u32 + 1) as usize - 1);
        }
    }
}

impl Kernel {
    /// Makes about so many draws on all threads, and plays nothing. The benchmarks use it as their
    /// ceiling.
    #[doc(hidden)]
    pub fn only_generate(self, draws: u64) -> u32 {
        const BUFFERS: u64 = 1024;
        let block = |block| {
            let mut draws = Draws::new(self, 1, block);
            (0..BUFFERS).fold(0, |bits, _| bits ^ u32::from(draws.buffer()[0][0]))
        };
        (0..draws / BUFFERS / BUFFER_BYTES as u64)
            .into_par_iter()
            .map(block)
            .reduce(|| 0, |a, b| a ^ b)
    }
}
