//! The kernel's vector operations for AVX-512, on 512 bits.

use std::arch::x86_64::*;

type Vector = __m512i;

loops!(#[target_feature(enable = "avx512bw")]);

#[inline]
#[target_feature(enable = "avx512bw")]
fn add(one: Vector, other: Vector) -> Vector {
    _mm512_add_epi64(one, other)
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn xor(one: Vector, other: Vector) -> Vector {
    _mm512_xor_si512(one, other)
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn shift_left_17(words: Vector) -> Vector {
    _mm512_slli_epi64::<17>(words)
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn rotated<const LEFT: i32, const RIGHT: i32>(words: Vector) -> Vector {
    _mm512_rol_epi64::<LEFT>(words)
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn counted(counts: Vector, draws: Vector, threshold: Vector) -> Vector {
    // The compiler turns a masked addition of a plain 1 into two instructions.
    _mm512_mask_adds_epu8(
        counts,
        _mm512_cmpgt_epi8_mask(threshold, draws),
        counts,
        _mm512_set1_epi8(1),
    )
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn sum_of_bytes(counts: Vector) -> u32 {
    _mm512_reduce_add_epi64(_mm512_sad_epu8(counts, _mm512_setzero_si512())) as u32
}
