//! Continuous CLAHE, which bins a range of values coarsely and interpolates within each bin.
//!
//! A value's *place* runs from 0 to the number of bins. A table has a *tone*, from 0 to 1, for each edge of a bin.

use super::tone::is_range;
use crate::backend::math;

/// From values to places.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Scale {
    low: f32,
    high: f32,
    per_unit: f32,
    bins: f32,
}

impl Scale {
    /// A pair that is no range puts every value at place 0.
    #[inline(always)]
    pub fn new(range: [f32; 2], bins: u32) -> Self {
        let ([low, high], bins) = (range, bins as f32);
        let per_unit = ((f64::from(bins) / (f64::from(high) - f64::from(low))) as f32).min(f32::MAX);
        if is_range(range) {
            Self { low, high, per_unit, bins }
        } else {
            Self { low: 0.0, high: 0.0, per_unit: 0.0, bins }
        }
    }

    /// NaN gets place 0.
    #[inline(always)]
    pub fn place(&self, value: f32) -> f32 {
        self.roughly(value).min(self.bins)
    }

    /// Rounding can carry this past the last edge.
    #[inline(always)]
    fn roughly(&self, value: f32) -> f32 {
        (value.max(self.low).min(self.high) - self.low) * self.per_unit
    }

    #[inline(always)]
    pub fn bin(&self, value: f32) -> u32 {
        self.split(self.roughly(value)).0
    }

    /// The bin of a `place`, and how far into it the place lies.
    #[inline(always)]
    pub fn split(&self, place: f32) -> (u32, f32) {
        let bin = math::truncate(place.min(self.bins - 1.0));
        (bin, place - math::to_f32(bin as i32))
    }

    /// The tone of a `value`, where `enhanced(bin, fraction)` gives that of a place. A value that is not selected is
    /// only stretched.
    #[inline(always)]
    pub fn tone(&self, value: f32, is_selected: bool, enhanced: impl FnOnce(u32, f32) -> f32) -> f32 {
        let place = self.place(value);
        let (bin, fraction) = self.split(place);
        let tone = if is_selected { enhanced(bin, fraction) } else { place / self.bins };
        if value.is_nan() { value } else { tone }
    }
}

#[inline(always)]
pub fn between(from: f32, to: f32, share: f32) -> f32 {
    math::fma_f32(share, to - from, from)
}

/// An edge's tones in the top-left, top-right, bottom-left and bottom-right tables, with each right one as its step from
/// the left one.
#[inline(always)]
pub fn with_slopes([a, b, c, d]: [f32; 4]) -> [f32; 4] {
    [a, b - a, c, d - c]
}

/// A bin's two edges [`with_slopes`], blended by the shares of the right and the bottom tables.
#[inline(always)]
pub fn blend([start, end]: [[f32; 4]; 2], fraction: f32, across: f32, down: f32) -> f32 {
    let of_edge =
        |[a, b, c, d]: [f32; 4]| between(math::fma_f32(across, b, a), math::fma_f32(across, d, c), down);
    between(of_edge(start), of_edge(end), fraction)
}

/// The range of a video's next frame. A pair that is no range, as before the first frame, gives way to the other.
#[inline(always)]
pub fn smoothed_range(previous: [f32; 2], own: [f32; 2], smoothing: f32) -> [f32; 2] {
    let end = |index: usize| previous[index] + smoothing * (own[index] - previous[index]);
    let [low, high] = if is_range(previous) && smoothing < 1.0 { [end(0), end(1)] } else { own };
    let [low, high] = if is_range([low, high]) { [low, high] } else { own };
    if is_range(own) { [low, high] } else { previous }
}

/// Moves a table of a video's previous frame towards that of the next, whose range may differ.
#[derive(Clone, Copy, Debug)]
pub struct Smoothing {
    /// The previous place of the first edge, and the step to the next.
    start: f32,
    step: f32,
    previous: Scale,
    /// The share of the frame's own table.
    share: f32,
}

impl Smoothing {
    #[inline(always)]
    pub fn new(previous: [f32; 2], own: [f32; 2], bins: u32, smoothing: f32) -> Self {
        let (step, share) = (
            (own[1] - own[0]) / (previous[1] - previous[0]),
            if is_range(previous) { smoothing } else { 1.0 },
        );
        let previous = Scale::new(previous, bins);
        Self { start: (own[0] - previous.low) * previous.per_unit, step, previous, share }
    }

    /// `previous` reads the previous table.
    #[inline(always)]
    pub fn tone(&self, edge: u32, own: f32, previous: impl Fn(u32) -> f32) -> f32 {
        if self.share == 1.0 {
            return own;
        }
        let place = math::fma_f32(edge as f32, self.step, self.start).max(0.0).min(self.previous.bins);
        let (bin, fraction) = self.previous.split(place);
        between(between(previous(bin), previous(bin + 1), fraction), own, self.share)
    }
}
