//! Tone ranges: where they are found, and how far into one a value lies.

use super::arithmetic::Real;
use super::depth::{Depth, Depths};
use super::functor::{FrameRow, Value};

/// From black to white: all of an integer's values, and 0 to 1 in a float.
#[inline(always)]
pub fn whole_range<W: Real>(depth: Depth) -> [W; 2] {
    let half = (1u64 << (8 * depth.bytes() - 1)) as f64;
    let low = if Depths::UNSIGNED.contains(depth) { 0.0 } else { -half };
    cast(if Depths::FLOATS.contains(depth) { [0.0, 1.0] } else { [low, low + 2.0 * half - 1.0] })
}

#[inline(always)]
pub fn cast<W: Real>([low, high]: [f64; 2]) -> [W; 2] {
    [W::from_sample(low), W::from_sample(high)]
}

/// Whether the pair is finite and increases.
#[inline(always)]
pub fn is_range<W: Real>([low, high]: [W; 2]) -> bool {
    (W::min_value() <= low) & (low < high) & (high <= W::max_value())
}

/// Passes a NaN on.
#[inline(always)]
pub fn clamp<W: Real>(value: W, low: W, high: W) -> W {
    let value = if value < low { low } else { value };
    if value > high { high } else { value }
}

/// What lies as far into a `span` as the `distance` does into the `width`.
#[inline(always)]
pub fn stretched<W: Real>(distance: W, width: W, [start, span]: [W; 2]) -> W {
    // In the first order the ties of whole numbers are exact, as in `Ramp`.
    if W::IS_WIDE {
        distance * span / width + start
    } else {
        (distance / width).fused_multiply_add(span, start)
    }
}

/// Where a tone range is found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ends<W = f64> {
    /// The range of a call that has no row.
    pub numbers: [W; 2],
    /// Of the row's low and high pixel: one for all channels, or one each.
    pub columns: u32,
}

impl Ends {
    /// In rows of so many `columns`.
    pub fn in_rows(columns: usize) -> Self {
        Self { numbers: [0.0; 2], columns: columns as u32 }
    }

    pub fn cast<W: Real>(self) -> Ends<W> {
        Ends { numbers: cast(self.numbers), columns: self.columns }
    }
}

impl<W: Value> Ends<W> {
    #[inline(always)]
    pub fn of(&self, channel: u32, row: impl FrameRow) -> [W; 2] {
        let column = if self.columns > 1 { channel } else { 0 };
        if row.is_present() { [row.sample(column), row.sample(self.columns + column)] } else { self.numbers }
    }
}

/// The leading channels that an operation changes. The others are alpha, whose range is that of their depth.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Toned<W = f64> {
    pub whole_range: [W; 2],
    pub channels: u32,
}

impl<W: Real> Toned<W> {
    pub fn new(channels: usize, depth: Depth) -> Self {
        Self { whole_range: whole_range(depth), channels: channels as u32 }
    }

    #[inline(always)]
    pub fn range(&self, channel: u32, [low, high]: [W; 2]) -> [W; 2] {
        let [bottom, top] = self.whole_range;
        let (low, high) = if channel < self.channels { (low, high) } else { (bottom, top) };
        [low, high]
    }
}

/// Distances from a range's low end. Those of a very narrow or very wide range are scaled by a power of two, so that
/// neither its width nor the reciprocal of that overflows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Window<W> {
    pub scale: W,
    offset: W,
    /// The distance of the high end.
    pub width: W,
}

impl<W: Real> Window<W> {
    /// A pair that is no range is taken for 0 to 1.
    #[inline(always)]
    pub fn new(range: [W; 2]) -> Self {
        let (low, high) = if is_range(range) { (range[0], range[1]) } else { (W::zero(), W::one()) };
        let (up, down) = (W::from_sample(4_294_967_296f64), W::from_sample(1.0 / 4_294_967_296f64));
        let scale = if high - low < W::min_positive_value() * up { up * up } else { W::one() };
        let scale = if high - low > W::max_value() * down { down } else { scale };
        let offset = -low * scale;
        Self { scale, offset, width: high.fused_multiply_add(scale, offset) }
    }

    #[inline(always)]
    pub fn distance(&self, value: W) -> W {
        value.fused_multiply_add(self.scale, self.offset)
    }
}
