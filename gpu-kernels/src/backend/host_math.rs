//! Rounding and fused arithmetic for the host, written so that loops over them vectorise.

/// Nearest integer, ties to even, clamped to `min..=max`. NaN gives 0.
#[inline(always)]
pub fn round_f32(value: f32, min: i32, max: i32) -> i32 {
    if max == i32::MAX {
        return value.round_ties_even() as i32;
    }
    // Adding 1.5 * 2^23 rounds into the low mantissa bits; a saturating cast would not vectorise.
    const BIAS: f32 = 12_582_912.0;
    // The next comparison takes NaN to `min`.
    let value = if min != 0 && value.is_nan() { 0.0 } else { value };
    let value = if value > min as f32 { value } else { min as f32 };
    let value = if value < max as f32 { value } else { max as f32 };
    (value + BIAS).to_bits().wrapping_sub(BIAS.to_bits()) as i32
}

/// Nearest integer, ties to even, clamped to `min..=max`. NaN gives 0.
#[inline(always)]
pub fn round_f64(value: f64, min: i32, max: i32) -> i32 {
    const BIAS: f64 = 6_755_399_441_055_744.0;
    let value = if value.is_nan() { 0.0 } else { value };
    let value = if value > min.into() { value } else { min.into() };
    let value = if value < max.into() { value } else { max.into() };
    (value + BIAS).to_bits() as i32
}

/// Towards zero, clamped to the range of `u32`. NaN gives 0.
#[inline(always)]
pub fn truncate(value: f32) -> u32 {
    value as u32
}

/// Towards zero, clamped to `0..=255`. NaN gives 0.
#[inline(always)]
pub fn truncate_to_byte(value: f32) -> u32 {
    round_f32(round_down(value), 0, 255) as u32
}

#[inline(always)]
pub fn round_down(value: f32) -> f32 {
    value.floor()
}

#[inline(always)]
pub fn magnitude(value: f32) -> f32 {
    value.abs()
}

#[inline(always)]
pub fn to_f32(value: i32) -> f32 {
    value as f32
}

/// `f32::floor` is a call into the C library on a baseline x86-64.
#[inline(always)]
pub fn floor(value: f32) -> i32 {
    let whole = value as i32;
    whole.saturating_sub((whole as f32 > value).into())
}

/// The bits of the nearest `f16`, ties to even. Unlike a library's, it has no branch.
#[inline(always)]
pub fn to_f16(value: f32) -> u16 {
    let (sign, magnitude) = (value.to_bits() >> 16 & 0x8000, value.abs());
    // A sum with 2^13 times the value's power of two rounds off what a half has no room for. Below 2^-14, halves are
    // evenly spaced.
    let exponent = (magnitude.to_bits() >> 23).clamp(127 - 14, 127 + 16);
    let carrier = f32::from_bits((exponent + 13) << 23);
    let steps = (magnitude + carrier).to_bits().wrapping_sub(carrier.to_bits());
    let finite = (((exponent - (127 - 14)) << 10) + steps.min(1 << 11)).min(0x7c00);
    (if value.is_nan() { 0x7fff } else { sign | finite }) as u16
}

#[inline(always)]
pub fn from_f16(bits: u16) -> f32 {
    let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
    let subnormal = (magnitude as i32 as f32 / 16_777_216.0).to_bits();
    let rebased = (magnitude << 13) + if magnitude < 0x7c00 { (127 - 15) << 23 } else { (255 - 31) << 23 };
    f32::from_bits(sign | if magnitude < 1 << 10 { subnormal } else { rebased })
}

/// The nearest whole number, ties to even.
#[inline(always)]
pub fn round(value: f64) -> f64 {
    value.round_ties_even()
}

/// As [`truncate`], but NaN gives anything.
#[inline(always)]
pub fn truncate_f64(value: f64) -> u32 {
    value as u32
}

#[inline(always)]
pub fn sqrt(value: f64) -> f64 {
    value.sqrt()
}

/// The byte that starts at bit `shift`, a multiple of 8.
#[inline(always)]
pub fn byte_at(word: u32, shift: u32) -> u32 {
    word >> shift & 0xff
}

/// `start` plus [`byte_at`] times a `factor`.
#[inline(always)]
pub fn add_byte_times(start: u32, word: u32, shift: u32, factor: u8) -> u32 {
    start.wrapping_add(byte_at(word, shift) * u32::from(factor))
}

#[inline(always)]
pub fn add_top_byte_times(start: u32, word: u32, factor: u16) -> u32 {
    start.wrapping_add((word >> 24) * u32::from(factor))
}

/// The value, clamped to `0..=most`.
#[inline(always)]
pub fn from_zero_to(most: i32, value: i32) -> i32 {
    value.clamp(0, most)
}

#[inline(always)]
pub fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    // Windows' `fmaf` misrounds on CPUs without the instruction.
    if cfg!(all(windows, target_arch = "x86_64", not(target_feature = "fma"))) {
        fma_through_f64(a, b, c)
    } else {
        a.mul_add(b, c)
    }
}

/// The product is exact in `f64`. Rounding the sum to an odd number keeps the second rounding from seeing a false tie.
#[inline(always)]
fn fma_through_f64(a: f32, b: f32, c: f32) -> f32 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    let addend_kept = sum - product;
    let lost = (product - (sum - addend_kept)) + (addend - addend_kept);
    let is_inexact = lost.abs() > 0.0;
    let is_too_large = is_inexact && (lost < 0.0) != (sum < 0.0);
    f64::from_bits((sum.to_bits() - u64::from(is_too_large)) | u64::from(is_inexact)) as f32
}

#[inline(always)]
pub fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fma_for_windows_rounds_once() {
        let tiny = f32::EPSILON;
        let near_ties = [1.0 + tiny, 1.0 - tiny, 0.5 * tiny * (1.0 + tiny), 0.5 * tiny * (1.0 - tiny)];
        let others = [0.0, 1.0, 0.1, 255.0, 1e-44, 1e-30, f32::MAX, f32::INFINITY];
        let values = || near_ties.into_iter().chain(others).flat_map(|value| [value, -value]);
        let mut rounded_twice = 0;
        for (a, b, c) in values().flat_map(|a| values().flat_map(move |b| values().map(move |c| (a, b, c)))) {
            let (found, expected) = (super::fma_through_f64(a, b, c), a.mul_add(b, c));
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{a} {b} {c}"
            );
            let naive = (f64::from(a) * f64::from(b) + f64::from(c)) as f32;
            rounded_twice += usize::from(!naive.is_nan() && naive != expected);
        }
        assert!(rounded_twice > 0, "the values include no false tie");
    }
}
