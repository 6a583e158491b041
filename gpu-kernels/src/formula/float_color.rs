//! The lightness of colours whose channels run from 0 to 1, and the same colours with another lightness.
//!
//! Powers are polynomials of fused products, so that every device gives the same bits.

use core::hint::select_unpredictable;

use super::range::clamp;
use crate::backend::math::{self, fma_f32};

/// Red, green and blue.
pub type Color = [f32; 3];

/// From linear sRGB to X, Y and Z as shares of D65 white's, and back.
const TO_XYZ: [Color; 3] = [
    [0.433_952_75, 0.376_219_42, 0.189_827_83],
    [0.212_671, 0.715_16, 0.072_169],
    [0.017_757_915, 0.109_476_52, 0.872_765_54],
];
const FROM_XYZ: [Color; 3] = [
    [3.079_934_8, -1.537_151_6, -0.542_783_44],
    [-0.921_234_2, 1.875_99, 0.045_244_18],
    [0.052_889_682, -0.204_041_33, 1.151_151_7],
];
const LUMA: Color = [0.299, 0.587, 0.114];

#[inline(always)]
fn dot(weights: Color, [red, green, blue]: Color) -> f32 {
    fma_f32(weights[0], red, fma_f32(weights[1], green, weights[2] * blue))
}

#[inline(always)]
fn each([a, b, c]: Color, function: impl Fn(f32) -> f32) -> Color {
    [function(a), function(b), function(c)]
}

#[inline(always)]
fn product(matrix: [Color; 3], color: Color) -> Color {
    [dot(matrix[0], color), dot(matrix[1], color), dot(matrix[2], color)]
}

/// The `factors` are those of the highest power first.
#[inline(always)]
fn polynomial<const N: usize>(factors: [f32; N], x: f32) -> f32 {
    (1..N).fold(factors[0], |sum, index| fma_f32(sum, x, factors[index]))
}

/// The logarithm to base 2 of a normal, positive number. Any other gives some number.
#[inline(always)]
pub fn octaves(base: f32) -> f32 {
    let octave = base.to_bits().wrapping_sub(core::f32::consts::FRAC_1_SQRT_2.to_bits()) & 0xff80_0000;
    let rest = f32::from_bits(base.to_bits().wrapping_sub(octave)) - 1.0;
    // A Chebyshev fit of `log2(1 + x) / x`.
    let logarithm = [
        -0.146_203_53,
        0.234_209_85,
        -0.248_821_81,
        0.287_075_6,
        -0.360_241_98,
        0.480_924_04,
        -0.721_352_76,
        1.442_694_9,
    ];
    fma_f32(rest, polynomial(logarithm, rest), math::to_f32(octave as i32 >> 23))
}

/// 2 to the power of the product, if that is a normal number.
#[inline(always)]
#[expect(clippy::approx_constant, reason = "the factors are fitted")]
pub fn raised(octaves: f32, exponent: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    // A Chebyshev fit of `(2^x - 1) / x`.
    let exponential = [0.001_339_086_7, 0.009_666_374, 0.055_503_57, 0.240_223_48, 0.693_147_2];
    // The sum keeps the nearest whole number in its low bits.
    let whole = fma_f32(octaves, exponent, ROUNDER);
    let fraction = fma_f32(octaves, exponent, ROUNDER - whole);
    f32::from_bits(
        fma_f32(fraction, polynomial(exponential, fraction), 1.0)
            .to_bits()
            .wrapping_add(whole.to_bits() << 23),
    )
}

#[inline(always)]
fn power(base: f32, exponent: f32) -> f32 {
    raised(octaves(base), exponent)
}

#[inline(always)]
fn to_linear(value: f32) -> f32 {
    let base = fma_f32(value, 1.0 / 1.055, 0.055 / 1.055);
    // The smaller the exponent, the less it magnifies the error of the logarithm.
    let curve = base * base * power(base, 0.4);
    if value <= 0.040_45 { value * (1.0 / 12.92) } else { curve }
}

#[inline(always)]
fn from_linear(value: f32) -> f32 {
    let curve = fma_f32(power(value, 1.0 / 2.4), 1.055, -0.055);
    if value <= 0.003_130_8 { value * 12.92 } else { curve }
}

/// The CIE function, which is a line near black.
#[inline(always)]
fn root(value: f32) -> f32 {
    let curve = power(value, 1.0 / 3.0);
    if value <= 216.0 / 24389.0 { fma_f32(value, 841.0 / 108.0, 4.0 / 29.0) } else { curve }
}

#[inline(always)]
fn cube(root: f32) -> f32 {
    if root <= 6.0 / 29.0 {
        fma_f32(root, 108.0 / 841.0, -4.0 / 29.0 * 108.0 / 841.0)
    } else {
        root * root * root
    }
}

#[inline(always)]
fn lightness_of(root_y: f32) -> f32 {
    fma_f32(root_y, 1.16, -0.16)
}

/// The space whose first channel is the lightness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Space {
    Lab,
    YCrCb,
}

impl Space {
    /// Calls `work` with the space, from a separate branch for each.
    #[inline(always)]
    pub fn specialize<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        if self == Self::Lab { work(Self::Lab) } else { work(Self::YCrCb) }
    }

    /// From 0 to 1, or NaN if a channel is.
    #[inline(always)]
    pub fn lightness(self, color: Color) -> f32 {
        let luma = dot(LUMA, color);
        let lightness = lightness_of(root(dot(TO_XYZ[1], each(color, to_linear))));
        if self == Self::YCrCb || luma.is_nan() { luma } else { lightness }
    }

    /// The colour with this `lightness`, clamped to 0 to 1. Only the change is converted back, which keeps a dark
    /// channel clear of the errors of a bright one.
    #[inline(always)]
    pub fn relit(self, color: Color, lightness: f32) -> Color {
        let relit = if self == Self::YCrCb {
            let change = lightness - dot(LUMA, color);
            each(color, |channel| channel + change)
        } else {
            let linear = each(color, to_linear);
            let roots = each(product(TO_XYZ, linear), root);
            let step = (lightness - lightness_of(roots[1])) * (1.0 / 1.16);
            let change = product(FROM_XYZ, each(roots, |root| cube(root + step) - cube(root)));
            each([linear[0] + change[0], linear[1] + change[1], linear[2] + change[2]], from_linear)
        };
        // A branch for each channel would cost more than its clamp.
        each(relit, |channel| select_unpredictable(lightness.is_nan(), lightness, clamp(channel, 0.0, 1.0)))
    }
}
