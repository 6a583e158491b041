//! Continuous CLAHE, which bins a range of values coarsely and interpolates within each bin.
//!
//! A value's *place* runs from 0 to the number of bins. A table has a *tone*, from 0 to 1, for each edge of a bin.

use core::hint::select_unpredictable;

use super::arithmetic::Real;
use super::range::{Window, is_range};
use crate::backend::math;

/// From values to places.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Scale<W = f32> {
    window: Window<W>,
    /// The places in a unit of distance or, in `f64`, in the whole width. Alpha has a negative number.
    places: W,
}

impl<W: Real> Scale<W> {
    /// A pair that is no range puts every value at place 0.
    #[inline(always)]
    pub fn new(range @ [low, high]: [W; 2], places: f32) -> Self {
        let (window, wide) = (Window::new(range), W::to_sample::<f64>);
        let width = if W::IS_WIDE { 1.0 } else { (wide(high) - wide(low)) * wide(window.scale) };
        Self { window, places: W::from_sample(if is_range(range) { f64::from(places) / width } else { 0.0 }) }
    }

    /// [`new`](Self::new), unless it `is_alpha`. That has no places, and is not clamped.
    #[inline(always)]
    pub fn of_channel(range: [W; 2], places: f32, is_alpha: bool) -> Self {
        let scale = Self::new(range, places);
        Self { places: if is_alpha { -W::one() } else { scale.places }, ..scale }
    }

    /// NaN gets place 0. Rounding can carry a value past the last edge.
    #[inline(always)]
    pub fn roughly(&self, value: W) -> f32 {
        let distance = self.window.distance(value).max(W::zero()).min(self.window.width);
        let distance = if W::IS_WIDE { distance / self.window.width } else { distance };
        distance.to_sample::<f32>() * self.places.to_sample::<f32>()
    }

    #[inline(always)]
    pub fn bin(&self, value: W, bins: f32) -> u32 {
        split(self.roughly(value), bins).0
    }

    #[inline(always)]
    pub fn place(&self, value: W, bins: f32) -> f32 {
        self.roughly(value).min(bins)
    }

    /// How far into the range a value lies, by a scale of one place.
    #[inline(always)]
    pub fn share(&self, value: W, is_alpha: bool) -> f32 {
        match is_alpha {
            true => self.tone(value, 1.0, false, |_, _| 0.0),
            false => select_unpredictable(value.is_nan(), value.to_sample(), self.place(value, 1.0)),
        }
    }

    /// The tone of a `value`, where `enhanced(bin, fraction)` gives that of a place. A value that is not selected is
    /// only stretched.
    #[inline(always)]
    pub fn tone(
        &self,
        value: W,
        bins: f32,
        is_selected: bool,
        enhanced: impl FnOnce(u32, f32) -> f32,
    ) -> f32 {
        let place = self.place(value, bins);
        let (bin, fraction) = split(place, bins);
        let width = self.window.width;
        let (part, whole) = if self.places < W::zero() {
            (self.window.distance(value).to_sample(), width.to_sample())
        } else {
            (place, bins)
        };
        let tone = if is_selected { enhanced(bin, fraction) } else { part / whole };
        if value.is_nan() { value.to_sample() } else { tone }
    }
}

/// The bin of a `place`, and how far into it the place lies.
#[inline(always)]
pub fn split(place: f32, bins: f32) -> (u32, f32) {
    let bin = math::truncate(place.min(bins - 1.0));
    (bin, place - math::to_f32(bin as i32))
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
