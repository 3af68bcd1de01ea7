//! The kernel's vector operations on 128 bits, in SSE2, NEON or WebAssembly, as `wide` finds them.

use bytemuck::cast;
use wide::{i8x16, u64x2};

type Vector = u64x2;

loops!();

#[inline]
fn add(one: Vector, other: Vector) -> Vector {
    one + other
}

#[inline]
fn xor(one: Vector, other: Vector) -> Vector {
    one ^ other
}

#[inline]
fn shift_left_17(words: Vector) -> Vector {
    words << 17
}

#[inline]
fn rotated<const LEFT: i32, const RIGHT: i32>(words: Vector) -> Vector {
    words << LEFT | words >> RIGHT
}

#[inline]
fn counted(counts: Vector, draws: Vector, threshold: Vector) -> Vector {
    let [counts, draws, threshold]: [i8x16; 3] = cast([counts, draws, threshold]);
    // A true comparison is −1.
    cast(counts - threshold.simd_gt(draws))
}

#[inline]
fn sum_of_bytes(counts: Vector) -> u32 {
    let every_other = u64x2::splat(0x00FF_00FF_00FF_00FF);
    let [one, other] = add(counts & every_other, counts >> 8u32 & every_other).to_array();
    // The product gathers the four 16-bit sums in its top one.
    ((one + other).wrapping_mul(0x0001_0001_0001_0001) >> 48) as u32
}
