//! The two loops in which the tuned path spends its time: making draws and comparing them.
//! Each has an AVX2 form and a portable twin with the same results. The crate's only `unsafe`
//! code is here.

use crate::dice::Thrown;
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A block's draws come from this many xoshiro256++ streams in turn, two from each word.
const STREAMS: usize = 4;
pub(super) const LANES: usize = 2 * STREAMS;

/// The instructions that the tuned path uses. Results are the same with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// AVX2 if this processor has it, and otherwise the portable kernel.
    #[default]
    Best,
    /// Plain Rust, for any processor.
    Portable,
}

pub(super) enum Streams {
    Portable([Xoshiro256PlusPlus; STREAMS]),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Streams),
}

impl Streams {
    pub(super) fn new(kernel: Kernel, seed: u64, block: u64) -> Self {
        let states = Thrown::states::<STREAMS>(seed, block);
        match kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Best if let Some(streams) = avx2::Streams::new(states) => Self::Avx2(streams),
            _ => Self::Portable(states.map(Thrown::generator)),
        }
    }

    pub(super) fn fill(&mut self, draws: &mut [[u32; LANES]]) {
        match self {
            Self::Portable(streams) => {
                // Two streams at a time fit the registers, and hide each other's latency.
                for (pair, streams) in streams.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                    let [mut first, mut second] = streams.clone();
                    for lanes in draws.iter_mut() {
                        let (a, b) = (first.next_u64(), second.next_u64());
                        lanes.as_chunks_mut::<4>().0[pair] =
                            [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32];
                    }
                    *streams = [first, second];
                }
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(streams) => streams.fill(draws),
        }
    }

    /// Adds to each of `counts` the number of draws that, read as signed, are below its cut.
    pub(super) fn count_below(&self, draws: &[u32], cuts: &[i32], counts: &mut [u32]) {
        match self {
            Self::Portable(_) => count_below(draws, cuts, counts),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(streams) => streams.count_below(draws, cuts, counts),
        }
    }
}

/// Written so that the compiler keeps a few cuts in vector registers for each pass over the draws.
fn count_below(draws: &[u32], cuts: &[i32], counts: &mut [u32]) {
    #[inline(always)]
    fn pass<const CUTS: usize>(draws: &[u32], cuts: &[i32], counts: &mut [u32]) {
        let cuts: [i32; CUTS] = std::array::from_fn(|cut| cuts[cut]);
        let mut below = [0u32; CUTS];
        for &draw in draws {
            for (below, cut) in below.iter_mut().zip(cuts) {
                *below = below.wrapping_add(u32::from((draw as i32) < cut));
            }
        }
        counts.iter_mut().zip(below).for_each(|(count, below)| *count += below);
    }
    for (cuts, counts) in cuts.chunks(4).zip(counts.chunks_mut(4)) {
        match cuts.len() {
            1 => pass::<1>(draws, cuts, counts),
            2 => pass::<2>(draws, cuts, counts),
            3 => pass::<3>(draws, cuts, counts),
            _ => pass::<4>(draws, cuts, counts),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2 {
    use super::{LANES, STREAMS};
    use std::arch::x86_64::*;

    type Lanes = [u32; LANES];

    /// Each of the four words of state, for all streams. A value exists only on a processor with AVX2.
    pub(in super::super) struct Streams([Lanes; 4]);

    impl Streams {
        pub(super) fn new(states: [[u64; 4]; STREAMS]) -> Option<Self> {
            let half =
                |word: usize, lane: usize| (states[lane / 2][word] >> (32 * (lane % 2))) as u32;
            let words = std::array::from_fn(|word| std::array::from_fn(|lane| half(word, lane)));
            is_x86_feature_detected!("avx2").then_some(Self(words))
        }

        pub(super) fn fill(&mut self, draws: &mut [[u32; LANES]]) {
            // SAFETY: `new` makes a value only where AVX2 was detected.
            unsafe { fill(&mut self.0, draws) }
        }

        pub(super) fn count_below(&self, draws: &[u32], cuts: &[i32], counts: &mut [u32]) {
            // SAFETY: `new` makes a value only where AVX2 was detected.
            unsafe { count_below(draws, cuts, counts) }
        }
    }

    #[target_feature(enable = "avx2")]
    fn count_below(draws: &[u32], cuts: &[i32], counts: &mut [u32]) {
        let (whole, rest) = draws.as_chunks::<LANES>();
        // The last vector is padded with a draw that is below no cut.
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(i32::MAX as u32));
        // Six cuts and their counts fill the registers.
        for (cuts, counts) in cuts.chunks(6).zip(counts.chunks_mut(6)) {
            match cuts.len() {
                1 => pass::<1>(whole, last, cuts, counts),
                2 => pass::<2>(whole, last, cuts, counts),
                3 => pass::<3>(whole, last, cuts, counts),
                4 => pass::<4>(whole, last, cuts, counts),
                5 => pass::<5>(whole, last, cuts, counts),
                _ => pass::<6>(whole, last, cuts, counts),
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn pass<const CUTS: usize>(whole: &[Lanes], last: Lanes, cuts: &[i32], counts: &mut [u32]) {
        let cuts: [__m256i; CUTS] = std::array::from_fn(|cut| _mm256_set1_epi32(cuts[cut]));
        let mut below = cuts.map(|cut| _mm256_cmpgt_epi32(cut, vector(last)));
        for &draws in whole {
            for (below, cut) in below.iter_mut().zip(cuts) {
                *below = _mm256_add_epi32(*below, _mm256_cmpgt_epi32(cut, vector(draws)));
            }
        }
        // A true comparison is −1, so the lanes have counted down.
        for (count, below) in counts.iter_mut().zip(below) {
            *count = lanes(below).into_iter().fold(*count, u32::wrapping_sub);
        }
    }

    #[inline]
    fn vector(lanes: Lanes) -> __m256i {
        // SAFETY: both types are 32 bytes of plain integers, for which any bits are valid.
        unsafe { std::mem::transmute(lanes) }
    }

    #[inline]
    fn lanes(vector: __m256i) -> Lanes {
        // SAFETY: as in `vector`.
        unsafe { std::mem::transmute(vector) }
    }

    /// xoshiro256++ (Blackman and Vigna), in four lanes.
    #[target_feature(enable = "avx2")]
    fn fill(state: &mut [Lanes; 4], draws: &mut [[u32; LANES]]) {
        let [mut a, mut b, mut c, mut d] = state.map(vector);
        for draws in draws {
            let word = _mm256_add_epi64(rotate_left::<23, 41>(_mm256_add_epi64(a, d)), a);
            let shifted = _mm256_slli_epi64::<17>(b);
            c = _mm256_xor_si256(c, a);
            d = _mm256_xor_si256(d, b);
            b = _mm256_xor_si256(b, c);
            a = _mm256_xor_si256(a, d);
            c = _mm256_xor_si256(c, shifted);
            d = rotate_left::<45, 19>(d);
            *draws = lanes(word);
        }
        *state = [a, b, c, d].map(lanes);
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn rotate_left<const LEFT: i32, const RIGHT: i32>(words: __m256i) -> __m256i {
        _mm256_or_si256(_mm256_slli_epi64::<LEFT>(words), _mm256_srli_epi64::<RIGHT>(words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_kernels_draw_what_rand_xoshiro_draws(seed: u64, block: u64, rounds in 0..40usize) {
            for kernel in [Kernel::Best, Kernel::Portable] {
                let mut expected = Thrown::states::<STREAMS>(seed, block).map(Thrown::generator);
                let mut streams = Streams::new(kernel, seed, block);
                let mut draws = vec![[0; LANES]; rounds + 3];
                streams.fill(&mut draws[..rounds]);
                streams.fill(&mut draws[rounds..]);
                for (word, pair) in draws.as_flattened().chunks(2).enumerate() {
                    let drawn = u64::from(pair[0]) | u64::from(pair[1]) << 32;
                    prop_assert_eq!(drawn, expected[word % STREAMS].next_u64());
                }
            }
        }

        #[test]
        fn both_kernels_count_every_draw(
            draws in prop::collection::vec(prop_oneof![any::<u32>(), 0..4u32], 0..200),
            cuts in prop::collection::vec(prop_oneof![any::<i32>(), 0..4], 0..12),
        ) {
            let below = |&cut: &i32| draws.iter().filter(|&&draw| (draw as i32) < cut).count();
            let expected: Vec<u32> = cuts.iter().map(|cut| 1 + below(cut) as u32).collect();
            for kernel in [Kernel::Best, Kernel::Portable] {
                let mut counts = vec![1; cuts.len()];
                Streams::new(kernel, 0, 0).count_below(&draws, &cuts, &mut counts);
                prop_assert_eq!(&counts, &expected);
            }
        }
    }
}
