//! Functors that map samples by what the frame's row holds.

use core::marker::PhantomData;

use super::functor::{FrameRow, Functor};
use super::number::Number;
use super::tone::{self, Ramp};

/// The row is a table, with the `columns` of each entry side by side.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LookUp {
    /// One for all channels, or one each.
    pub columns: u32,
    /// The index of the last entry, which larger samples get too.
    pub last: u32,
}

impl Functor<1> for LookUp {
    type Value = u32;
    type Constants = u32;

    #[inline(always)]
    fn constants(&self, channel: u32, _: impl FrameRow) -> u32 {
        if self.varies_by_channel() { channel } else { 0 }
    }

    #[inline(always)]
    fn apply(&self, column: u32, [sample]: [u32; 1], table: impl FrameRow) -> u32 {
        table.sample(sample.min(self.last) * self.columns + column)
    }

    #[inline(always)]
    fn varies_by_channel(&self) -> bool {
        self.columns > 1
    }
}

/// Stretches integers exactly. The row has a low and a high pixel, which become the ends of the range of `D`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Stretch<D> {
    pub channels: u32,
    pub result: PhantomData<D>,
}

impl<D: Number> Functor<1> for Stretch<D> {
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

/// Where a functor finds a tone range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ends {
    /// The range of a call that has no row.
    pub numbers: [f32; 2],
    /// Of the row's low and high pixel: one for all channels, or one each.
    pub columns: u32,
}

impl Ends {
    #[inline(always)]
    pub fn of(&self, channel: u32, row: impl FrameRow) -> [f32; 2] {
        let column = if self.columns > 1 { channel } else { 0 };
        if row.is_present() { [row.sample(column), row.sample(self.columns + column)] } else { self.numbers }
    }
}

/// Maps any tone range onto 0 to `top`, in `f32`. One that is no range gives 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FloatStretch {
    pub ends: Ends,
    pub top: f32,
}

impl Functor<1> for FloatStretch {
    type Value = f32;
    type Constants = [f32; 2];
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, channel: u32, row: impl FrameRow) -> [f32; 2] {
        let ends = self.ends.of(channel, row);
        if tone::is_range(ends) { ends } else { [0.0; 2] }
    }

    #[inline(always)]
    fn apply(&self, [low, high]: [f32; 2], [sample]: [f32; 1], _: impl FrameRow) -> f32 {
        let stretched = (tone::clamp(sample, low, high) - low) / (high - low) * self.top;
        if low < high { stretched } else { 0.0 }
    }
}
