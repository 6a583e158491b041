//! Rounding and fused arithmetic for the host, written so that loops over them vectorise.

/// Nearest integer, ties to even, clamped to `min..=max`. NaN gives 0.
#[inline(always)]
pub fn round_f32(value: f32, min: i32, max: i32) -> i32 {
    if max == i32::MAX {
        return value.round_ties_even() as i32;
    }
    // Adding 1.5 * 2^23 rounds into the low mantissa bits; a saturating cast would not vectorise.
    const BIAS: f32 = 12_582_912.0;
    let value = if value.is_nan() { 0.0 } else { value };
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

#[inline(always)]
pub fn to_f32(value: i32) -> f32 {
    value as f32
}

#[inline(always)]
pub fn floor(value: f32) -> i32 {
    value.floor() as i32
}

#[inline(always)]
pub fn ceiling(value: f64) -> u32 {
    value.ceil() as u32
}

#[inline(always)]
pub fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

#[inline(always)]
pub fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}
