//! Mappings derived from a whole frame's histogram.

use bytemuck::{Pod, Zeroable};

use super::number::{Depth, Number};
use super::order::Key;

/// Equalises one channel of a frame, given how many of its pixels there are: in all, and at its two extreme values.
#[derive(Clone, Copy, Debug)]
pub struct Equalizer {
    pub total: u32,
    pub darkest: u32,
    pub brightest: u32,
}

impl Equalizer {
    /// For OpenCV's rule, from the running `totals` of so many `bins`.
    #[inline(always)]
    pub fn of_totals(bins: u32, totals: impl Fn(u32) -> u32) -> Self {
        let darkest = totals(first_where([0, bins - 1], |bin| totals(bin) > 0));
        Self { total: totals(bins - 1), darkest, brightest: 0 }
    }

    /// By OpenCV's rule, onto 0 to `top`.
    #[inline(always)]
    pub fn opencv(&self, value: u32, at_or_below: u32, top: u32) -> u32 {
        if self.darkest == self.total {
            return value;
        }
        let gain = top as f32 / (self.total - self.darkest) as f32;
        u32::from(u16::store_f32(at_or_below.saturating_sub(self.darkest) as f32 * gain)).min(top)
    }

    /// By Pillow's rule, for 8 bits.
    #[inline(always)]
    pub fn pillow(&self, value: u32, below: u32) -> u32 {
        let step = (self.total - self.brightest) / 255;
        below.saturating_add(step / 2).checked_div(step).map_or(value, |level| level.min(255))
    }
}

/// A percentage from 0 to 100, in millionths so that ranks are exact.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Percent(u32);

impl Percent {
    const WHOLE: u64 = 100_000_000;

    #[cfg(not(target_arch = "nvptx64"))]
    pub fn new(percent: f64) -> Self {
        Self((percent * 1e6).round_ties_even() as u32)
    }

    /// The percentile is the lowest value with this many of the `total` pixels at or below it.
    #[inline(always)]
    pub fn rank(self, total: u32) -> u32 {
        ((u64::from(self.0) * u64::from(total)).div_ceil(Self::WHOLE) as u32).max(1).min(total)
    }
}

/// The lowest number from `low` on that `is_enough`, which holds from some number on, or else `high`.
#[inline(always)]
pub fn first_where<K: Key>([mut low, mut high]: [K; 2], is_enough: impl Fn(K) -> bool) -> K {
    while low < high {
        let middle = low + ((high - low) >> 1);
        if is_enough(middle) { high = middle } else { low = middle + K::one() }
    }
    low
}

/// A caller's count of 32 or 64 bits. The limit keeps the total of a histogram within 63.
#[inline(always)]
pub fn given_count(pattern: u64) -> u64 {
    (pattern as i64).clamp(0, 1 << 47) as u64
}

/// From a number of pixels, out of a `total`, to the lowest of so many `bins` with at least that share of the reference
/// at or below it. `reference` gives running totals. There is none if either side has no pixels, and values then stay.
#[inline(always)]
pub fn matcher(total: u32, bins: u32, reference: impl Fn(u32) -> u64) -> Option<impl Fn(u32) -> u32> {
    let reference_total = reference(bins - 1);
    (total > 0 && reference_total > 0).then_some(
        #[inline(always)]
        move |at_or_below| {
            let wanted = u128::from(at_or_below) * u128::from(reference_total);
            first_where([0, bins - 1], |bin| u128::from(reference(bin)) * u128::from(total) >= wanted)
        },
    )
}

/// What the [`matcher`] makes of a `value`, given its side's `own` running totals.
#[inline(always)]
pub fn matching_value(
    value: u32,
    bins: u32,
    own: impl Fn(u32) -> u32,
    reference: impl Fn(u32) -> u64,
) -> u32 {
    matcher(own(bins - 1), bins, reference).map_or(value, |matched| matched(own(value)))
}

/// Maps `low..=high` onto the whole of `u8` or `u16`.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    low: i32,
    high: i32,
    width: u32,
    reciprocal: u32,
}

impl Ramp {
    #[inline(always)]
    pub fn new(low: i32, high: i32) -> Self {
        let width = (high - low).max(1) as u32;
        Self { low, high, width, reciprocal: u32::MAX / width }
    }

    /// [`apply`](Self::apply) for `u8`, in steps that vectorise. The product is exact, and the quotient lies further from
    /// any tie that it misses than `f32` can round.
    #[inline(always)]
    pub fn to_byte(&self, value: f32) -> u8 {
        let (low, high) = (self.low as f32, self.high as f32);
        let below_high = if value < high { value } else { high };
        let distance = if below_high > low { below_high - low } else { 0.0 };
        super::clahe::round(distance * 255.0 / self.width as f32) as u8
    }

    /// Equals the rule's f64 quotient without needing f64, which is slow on most GPUs: with 16-bit operands
    /// that quotient is never close enough to a tie for its own rounding to matter.
    #[inline(always)]
    pub fn apply<D: Number>(&self, value: i32) -> D {
        let distance = (value.min(self.high) - self.low).max(0) as u32;
        let scaled = distance * if D::DEPTH == Depth::U8 { 0xff } else { 0xffff };
        // The estimate is the quotient or one less.
        let estimate = ((u64::from(scaled) * u64::from(self.reciprocal)) >> 32) as u32;
        let short = u32::from(scaled - estimate * self.width >= self.width);
        let quotient = estimate + short;
        let remainder = scaled - quotient * self.width;
        D::from_pattern((quotient + u32::from(2 * remainder + (quotient & 1) > self.width)).into())
    }
}
