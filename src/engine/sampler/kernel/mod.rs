//! The two loops in which the sampler spends its time: generating draws, and comparing them with
//! thresholds.
//!
//! They are written once, and compiled for each width of vector. The crate's only `unsafe` code is
//! here.

/// A block's draws come from this many xoshiro256++ streams in turn, eight bytes from each word.
pub(super) const STREAMS: usize = 8;
pub(super) const ROUND: usize = 8 * STREAMS;

/// A round is one word of each stream, as bytes.
pub(super) type Round = [u8; ROUND];
/// Each of the four words of state is stored for all streams together, as vectors need it.
type StreamStates = [[u64; STREAMS]; 4];

/// Defines `fill` and `count_below`, from a module's `Vector` and its operations on that.
macro_rules! loops {
    ($(#[$features:meta])?) => {
        const BYTES: usize = size_of::<Vector>();
        const PARTS: usize = super::ROUND / BYTES;
        /// Two vectors of streams fit the registers, and hide each other's latency.
        const AT_ONCE: usize = if PARTS > 1 { 2 } else { 1 };

        /// Fills the rounds by xoshiro256++ (Blackman and Vigna).
        $(#[$features])?
        pub(super) fn fill(state: &mut super::StreamStates, rounds: &mut [super::Round]) {
            let mut words: [[Vector; PARTS]; 4] = bytemuck::cast(*state);
            for first in (0..PARTS).step_by(AT_ONCE) {
                let mut streams: [[Vector; 4]; AT_ONCE] =
                    std::array::from_fn(|part| words.map(|word| word[first + part]));
                for round in rounds.iter_mut() {
                    let draws = &mut round.as_chunks_mut::<BYTES>().0[first..first + AT_ONCE];
                    for ([a, b, c, d], draws) in streams.iter_mut().zip(draws) {
                        *draws = bytemuck::cast(add(rotated::<23, 41>(add(*a, *d)), *a));
                        let shifted = shift_left_17(*b);
                        *c = xor(*c, *a);
                        *d = xor(*d, *b);
                        *b = xor(*b, *c);
                        *a = xor(*a, *d);
                        *c = xor(*c, shifted);
                        *d = rotated::<45, 19>(*d);
                    }
                }
                for (part, stream) in (first..).zip(streams) {
                    words.iter_mut().zip(stream).for_each(|(word, new)| word[part] = new);
                }
            }
            *state = bytemuck::cast(words);
        }

        $(#[$features])?
        pub(super) fn count_below(rounds: &[super::Round], thresholds: &[i8], counts: &mut [u32]) {
            // A lane counts in one byte, so it must be summed before it overflows.
            for draws in rounds.as_flattened().as_chunks::<BYTES>().0.chunks(254) {
                // Six thresholds and their counts fill the registers.
                for (thresholds, counts) in thresholds.chunks(6).zip(counts.chunks_mut(6)) {
                    match thresholds.len() {
                        1 => pass::<1>(draws, thresholds, counts),
                        2 => pass::<2>(draws, thresholds, counts),
                        3 => pass::<3>(draws, thresholds, counts),
                        4 => pass::<4>(draws, thresholds, counts),
                        5 => pass::<5>(draws, thresholds, counts),
                        _ => pass::<6>(draws, thresholds, counts),
                    }
                }
            }
        }

        #[inline]
        $(#[$features])?
        fn pass<const N: usize>(draws: &[[u8; BYTES]], thresholds: &[i8], counts: &mut [u32]) {
            let thresholds: [Vector; N] =
                std::array::from_fn(|at| bytemuck::cast([thresholds[at]; BYTES]));
            let mut below: [Vector; N] = [bytemuck::cast([0u8; BYTES]); N];
            for &draws in draws {
                for at in 0..N {
                    below[at] = counted(below[at], bytemuck::cast(draws), thresholds[at]);
                }
            }
            for at in 0..N {
                counts[at] += sum_of_bytes(below[at]);
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

/// A kernel is the set of instructions that the fast paths use. Results are the same with any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// This uses the widest vectors that the processor has.
    #[default]
    Best,
    /// This uses the 128-bit vectors that every processor has, and WebAssembly too.
    Portable,
    /// This is as `Best`, but never uses AVX-512.
    Avx2,
}

#[derive(Clone, Copy)]
enum VectorWidth {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

pub(super) struct Streams {
    words: StreamStates,
    /// The processor has this width, which the `unsafe` calls rely on.
    width: VectorWidth,
}

#[allow(unsafe_code)]
impl Streams {
    pub(super) fn new(kernel: Kernel, states: &[[u64; 4]]) -> Self {
        let width = match kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Best if is_x86_feature_detected!("avx512bw") => VectorWidth::Avx512,
            #[cfg(target_arch = "x86_64")]
            Kernel::Best | Kernel::Avx2 if is_x86_feature_detected!("avx2") => VectorWidth::Avx2,
            _ => VectorWidth::Portable,
        };
        let words = std::array::from_fn(|word| std::array::from_fn(|stream| states[stream][word]));
        Self { words, width }
    }

    pub(super) fn fill(&mut self, rounds: &mut [Round]) {
        // SAFETY: `new` chose a width whose instructions were detected.
        match self.width {
            VectorWidth::Portable => portable::fill(&mut self.words, rounds),
            #[cfg(target_arch = "x86_64")]
            VectorWidth::Avx2 => unsafe { avx2::fill(&mut self.words, rounds) },
            #[cfg(target_arch = "x86_64")]
            VectorWidth::Avx512 => unsafe { avx512::fill(&mut self.words, rounds) },
        }
    }

    /// Adds to each of `counts` the number of draws that, read as signed, are below its threshold.
    pub(super) fn count_below(&self, rounds: &[Round], thresholds: &[i8], counts: &mut [u32]) {
        // SAFETY: `new` chose a width whose instructions were detected.
        match self.width {
            VectorWidth::Portable => portable::count_below(rounds, thresholds, counts),
            #[cfg(target_arch = "x86_64")]
            VectorWidth::Avx2 => unsafe { avx2::count_below(rounds, thresholds, counts) },
            #[cfg(target_arch = "x86_64")]
            VectorWidth::Avx512 => unsafe { avx512::count_below(rounds, thresholds, counts) },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::SeededDice;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::Rng;

    const KERNELS: [Kernel; 3] = [Kernel::Best, Kernel::Avx2, Kernel::Portable];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn every_kernel_draws_what_rand_xoshiro_draws(seed: u64, block: u64, rounds in 0..40usize) {
            for kernel in KERNELS {
                let states = SeededDice::states::<STREAMS>(seed, block);
                let (mut expected, mut streams) = (states.map(SeededDice::generator), Streams::new(kernel, &states));
                let mut draws = vec![[0; ROUND]; rounds + 3];
                streams.fill(&mut draws[..rounds]);
                streams.fill(&mut draws[rounds..]);
                for (word, &bytes) in draws.as_flattened().as_chunks().0.iter().enumerate() {
                    prop_assert_eq!(u64::from_le_bytes(bytes), expected[word % STREAMS].next_u64());
                }
            }
        }

        #[test]
        fn every_kernel_counts_every_draw(
            pattern in prop::collection::vec(any::<u8>(), 1..200),
            rounds in 0..600usize,
            thresholds in prop::collection::vec(prop_oneof![any::<i8>(), Just(i8::MAX)], 0..14),
        ) {
            let draws = Vec::from_iter(pattern.iter().copied().cycle().take(rounds * ROUND));
            let below = |&threshold: &i8| draws.iter().filter(|&&draw| (draw as i8) < threshold).count();
            let expected: Vec<u32> = thresholds.iter().map(|threshold| 1 + below(threshold) as u32).collect();
            for kernel in KERNELS {
                let mut counts = vec![1; thresholds.len()];
                Streams::new(kernel, &[[1; 4]; STREAMS]).count_below(draws.as_chunks().0, &thresholds, &mut counts);
                prop_assert_eq!(&counts, &expected);
            }
        }
    }
}
