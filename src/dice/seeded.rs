//! Dice that fall by chance, from a seeded xoshiro256++ generator.

use super::Dice;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub(crate) struct SeededDice {
    generator: Xoshiro256PlusPlus,
}

impl SeededDice {
    pub(crate) fn new(seed: u64, block: u64) -> Self {
        let [state] = Self::states(seed, block);
        Self::from_state(state)
    }

    pub(crate) fn from_state(state: [u64; 4]) -> Self {
        Self { generator: Self::generator(state) }
    }

    /// Gives the starting states of a block's streams. Each word is hashed from both numbers, so
    /// that neighbouring seeds and blocks share nothing.
    pub(crate) fn states<const STREAMS: usize>(seed: u64, block: u64) -> [[u64; 4]; STREAMS] {
        let mut keys = SplitMix64::seed_from_u64(seed);
        let mut word = || SplitMix64::seed_from_u64(keys.next_u64() ^ block).next_u64();
        std::array::from_fn(|_| std::array::from_fn(|_| word()))
    }

    /// Gives a seed for one of many samples that are made for `seed`, and must share no draws.
    pub(crate) fn seed_for(seed: u64, sample: u64) -> u64 {
        /// This block number is far from those that trials are played with.
        const FIRST_BLOCK: u64 = 1 << 60;
        let [[word, ..]] = Self::states(seed, FIRST_BLOCK + sample);
        word
    }

    #[inline(always)]
    pub(crate) fn next_u32(&mut self) -> u32 {
        (self.generator.next_u64() >> 32) as u32
    }

    pub(crate) fn generator(state: [u64; 4]) -> Xoshiro256PlusPlus {
        let words = state.map(u64::to_le_bytes);
        Xoshiro256PlusPlus::from_seed(std::array::from_fn(|byte| words[byte / 8][byte % 8]))
    }
}

impl Dice for SeededDice {
    #[inline(always)]
    fn die(&mut self, sides: u32) -> i32 {
        // Scaling a whole 64-bit word leaves a bias under 2^-57, too small to reject draws for.
        ((u128::from(self.generator.next_u64()) * u128::from(sides)) >> 64) as i32 + 1
    }

    #[inline(always)]
    fn chance(&mut self, chance: f64) -> bool {
        chance > 0.0 && (chance >= 1.0 || self.generator.random::<f64>() < chance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn neighbouring_seeds_and_blocks_share_no_word() {
        let pairs = (0..30).flat_map(|seed| (0..30).map(move |block| (seed, block)));
        let words: HashSet<u64> = pairs
            .flat_map(|(seed, block)| SeededDice::states::<4>(seed, block))
            .flatten()
            .collect();
        assert_eq!(words.len(), 30 * 30 * 16);
    }
}
