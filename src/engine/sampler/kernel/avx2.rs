//! The kernel's vector operations for AVX2, on 256 bits.

use std::arch::x86_64::*;

type Vector = __m256i;

loops!(#[target_feature(enable = "avx2")]);

#[inline]
#[target_feature(enable = "avx2")]
fn add(one: Vector, other: Vector) -> Vector {
    _mm256_add_epi64(one, other)
}

#[inline]
#[target_feature(enable = "avx2")]
fn xor(one: Vector, other: Vector) -> Vector {
    _mm256_xor_si256(one, other)
}

#[inline]
#[target_feature(enable = "avx2")]
fn shift_left_17(words: Vector) -> Vector {
    _mm256_slli_epi64::<17>(words)
}

#[inline]
#[target_feature(enable = "avx2")]
fn rotated<const LEFT: i32, const RIGHT: i32>(words: Vector) -> Vector {
    _mm256_or_si256(_mm256_slli_epi64::<LEFT>(words), _mm256_srli_epi64::<RIGHT>(words))
}

#[inline]
#[target_feature(enable = "avx2")]
fn counted(counts: Vector, draws: Vector, threshold: Vector) -> Vector {
    // A true comparison is −1.
    _mm256_sub_epi8(counts, _mm256_cmpgt_epi8(threshold, draws))
}

#[inline]
#[target_feature(enable = "avx2")]
fn sum_of_bytes(counts: Vector) -> u32 {
    let sums: [u64; 4] = bytemuck::cast(_mm256_sad_epu8(counts, _mm256_setzero_si256()));
    sums.into_iter().fold(0, u64::wrapping_add) as u32
}
