//! Functors that map samples by what the frame's row holds.

use core::marker::PhantomData;

use super::arithmetic::Real;
use super::functor::{FrameRow, Functor, Value};
use super::number::Number;
use super::range::{Ends, Toned, Window, clamp, is_range, stretched};
use super::tone::Ramp;

/// The row is a table, with the `columns` of each entry side by side. `V` holds the bits of an entry.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LookUp<V> {
    /// One for all channels, or one each.
    pub columns: u32,
    /// The index of the last entry, which larger samples get too.
    pub last: u32,
    /// The sign bit of signed samples, whose lowest value has the first entry.
    pub flipped_bits: u32,
    pub entry: PhantomData<V>,
}

impl<V: Value + Into<u64>> Functor<1> for LookUp<V> {
    type Value = V;
    type Constants = u32;

    #[inline(always)]
    fn constants(&self, channel: u32, _: impl FrameRow) -> u32 {
        if self.varies_by_channel() { channel } else { 0 }
    }

    #[inline(always)]
    fn apply(&self, column: u32, [sample]: [V; 1], table: impl FrameRow) -> V {
        table.sample((sample.into() as u32 ^ self.flipped_bits).min(self.last) * self.columns + column)
    }

    #[inline(always)]
    fn varies_by_channel(&self) -> bool {
        self.columns > 1
    }
}

/// Stretches integers exactly. The row has a low and a high pixel, which become the ends of the range of `D`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ExactStretch<D> {
    pub channels: u32,
    pub result: PhantomData<D>,
}

impl<D: Number> Functor<1> for ExactStretch<D> {
    type Value = u32;
    type Constants = Ramp;
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, channel: u32, bounds: impl FrameRow) -> Ramp {
        let end = |index| i32::store_f32(bounds.sample(index));
        Ramp::new(end(channel), end(self.channels + channel))
    }

    #[inline(always)]
    fn apply(&self, ramp: Ramp, [sample]: [u32; 1], _: impl FrameRow) -> u32 {
        ramp.apply::<D>(sample as i32).pattern() as u32
    }
}

/// Maps any tone range linearly. One that is no range gives the `start`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LinearStretch<W> {
    pub ends: Ends<W>,
    pub toned: Toned<W>,
    /// What the low end becomes, and how much more the high one. Alpha runs from 0 to `top`, and beyond.
    pub start: W,
    pub span: W,
    pub top: W,
    /// How far beyond the range values stay apart: 0 or infinity.
    pub reach: W,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct StretchLine<W> {
    window: Window<W>,
    start: W,
    span: W,
    reach: W,
}

impl<W: Real> Functor<1> for LinearStretch<W> {
    type Value = W;
    type Constants = StretchLine<W>;
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, channel: u32, row: impl FrameRow) -> StretchLine<W> {
        let range = self.toned.range(channel, self.ends.of(channel, row));
        let (start, span, reach) = if channel < self.toned.channels {
            (self.start, self.span, self.reach)
        } else {
            (W::neg_zero(), self.top, W::infinity())
        };
        StretchLine {
            window: Window::new(range),
            start,
            span: if is_range(range) { span } else { W::zero() },
            reach,
        }
    }

    #[inline(always)]
    fn apply(
        &self,
        StretchLine { window, start, span, reach }: StretchLine<W>,
        [sample]: [W; 1],
        _: impl FrameRow,
    ) -> W {
        let distance = clamp(window.distance(sample), W::zero() - reach, window.width + reach);
        stretched(distance, window.width, [start, span])
    }
}

/// From the number of one of 256 bins to the value at its centre. The row has the low and the high pixel of all bins.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BinCentre {
    pub ends: Ends,
    pub rounds_down: bool,
}

impl Functor<1> for BinCentre {
    type Value = f64;
    type Constants = [f64; 2];
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, channel: u32, row: impl FrameRow) -> [f64; 2] {
        self.ends.of(channel, row)
    }

    #[inline(always)]
    fn apply(&self, range: [f64; 2], [bin]: [f64; 1], _: impl FrameRow) -> f64 {
        self.of(range, bin)
    }
}

impl BinCentre {
    #[inline(always)]
    pub fn of(&self, [low, high]: [f64; 2], bin: f64) -> f64 {
        // Only half of the widest ranges has a finite distance.
        let (down, up) = if high - low > f64::MAX { (0.5, 2.0) } else { (1.0, 1.0) };
        let centre = (low * down + (bin + 0.5) / 256.0 * (high * down - low * down)) * up;
        let nearest = crate::backend::math::round(centre);
        match (low < high, self.rounds_down) {
            (true, true) => nearest - f64::from(u8::from(nearest > centre)),
            (true, false) => centre,
            // A frame that counts nothing has ends that fall.
            (false, _) if low > high => 0.0,
            (false, _) => low,
        }
    }
}
