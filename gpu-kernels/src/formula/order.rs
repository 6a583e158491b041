//! *Keys*: unsigned integers in the order of the samples, among which percentiles are found a digit at a time.
//!
//! A key is as wide as its sample. An [`Order`] serves every depth, and the functions before it serve the kernels that
//! are compiled for `u8`, `u16`, `i16` and `f32`.

use num_traits::{PrimInt, WrappingSub};

use super::depth::{Depth, Depths};
use super::functor::Value;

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

/// What holds a key in a loop: `u64`, or `u32` where that is enough.
pub trait Key: PrimInt + WrappingSub + Default + Into<u64> {
    fn cut(key: u64) -> Self;
}

impl Key for u32 {
    #[inline(always)]
    fn cut(key: u64) -> Self {
        key as u32
    }
}

impl Key for u64 {
    #[inline(always)]
    fn cut(key: u64) -> Self {
        key
    }
}

/// From the samples of one depth to their keys, and back.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Order {
    /// The sign bit, or 0 if there is none.
    sign: u64,
    /// The bits in which negative samples run backwards.
    mirror: u64,
    /// The first and the last key of a finite sample.
    pub finite: [u64; 2],
    pub depth: Depth,
}

impl Order {
    #[inline(always)]
    pub fn of(depth: Depth) -> Self {
        let top_bit = 1 << (8 * depth.bytes() - 1);
        let sign = if Depths::UNSIGNED.contains(depth) { 0 } else { top_bit };
        let whole = Self { sign, mirror: 0, finite: [0, top_bit | (top_bit - 1)], depth };
        if !Depths::FLOATS.contains(depth) {
            return whole;
        }
        let (float, greatest) = (Self { mirror: sign - 1, ..whole }, f64::INFINITY.encode(depth) - 1);
        Self { finite: [float.key(sign | greatest), float.key(greatest)], ..float }
    }

    /// What a countable sample differs in from its key.
    pub fn flipped_bits(&self) -> u32 {
        self.sign as u32
    }

    /// Of a sample's bits, extended with zeros.
    #[inline(always)]
    pub fn key<K: Key>(&self, pattern: K) -> K {
        let is_negative = pattern & K::cut(self.sign) != K::zero();
        pattern ^ K::cut(if is_negative { self.sign | self.mirror } else { self.sign })
    }

    #[inline(always)]
    pub fn pattern(&self, key: u64) -> u64 {
        key ^ if key & self.sign == 0 { self.sign | self.mirror } else { self.sign }
    }

    #[inline(always)]
    pub fn value(&self, key: u64) -> f64 {
        f64::decode(self.pattern(key), self.depth)
    }

    /// The first and the last key of the values between those of two rising keys. A float's two zeros are one value.
    #[inline(always)]
    pub fn between(&self, [least, greatest]: [u64; 2]) -> [u64; 2] {
        let step = |upper_key: u64| if self.mirror != 0 && upper_key == self.sign { 2 } else { 1 };
        [least + step(least + 1), greatest - step(greatest)]
    }
}
