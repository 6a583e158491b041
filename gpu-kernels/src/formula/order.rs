//! *Keys*: unsigned integers in the order of the samples, among which percentiles are found a digit at a time.
//!
//! They are for `u8`, `u16`, `i16` and `f32`, and are as wide as the sample.

use super::depth::Depth;

/// The lowest finite float gets key 0. That leaves NaN and both infinities, and nothing else, a highest byte of 255.
const LOWEST_FLOAT: u32 = 0x0080_0000;
const SIGN: u32 = 1 << 31;

#[inline(always)]
pub fn key_of_float(bits: u32) -> u32 {
    (bits ^ ((bits as i32 >> 31) as u32 | SIGN)).wrapping_sub(LOWEST_FLOAT)
}

#[inline(always)]
pub fn is_finite_key(key_of_float: u32) -> bool {
    key_of_float >> 24 != 0xff
}

/// The bits of the sample that has this `key`.
#[inline(always)]
pub fn pattern_of(key: u32, depth: Depth) -> u32 {
    let ordered = key.wrapping_add(LOWEST_FLOAT);
    match depth {
        Depth::F32 => ordered ^ if ordered & SIGN == 0 { !0 } else { SIGN },
        Depth::I16 => key ^ 0x8000,
        _ => key,
    }
}

/// The value of a sample's bits, which is exact.
#[inline(always)]
pub fn value_of(pattern: u32, depth: Depth) -> f32 {
    let whole = if depth == Depth::I16 { i32::from(pattern as i16) } else { pattern as i32 };
    if depth == Depth::F32 { f32::from_bits(pattern) } else { whole as f32 }
}
