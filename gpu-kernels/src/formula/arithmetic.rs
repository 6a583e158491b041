//! Functors that compute with the samples' values, in the working type `W` that OpenCV uses for their depths.

use core::hint::select_unpredictable;

use num_traits::float::FloatCore;

use super::MAX_CHANNELS;
use super::functor::{FrameRow, Functor, Value};
use crate::backend::math;
use crate::backend::select::pick;

/// A working type: `f32` or `f64`.
pub trait Real: Value + FloatCore {
    const IS_WIDE: bool = size_of::<Self>() == 8;

    /// `self * factor + addend`, rounded once.
    fn fused_multiply_add(self, factor: Self, addend: Self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn fused_multiply_add(self, factor: Self, addend: Self) -> Self {
        math::fma_f32(self, factor, addend)
    }
}

impl Real for f64 {
    #[inline(always)]
    fn fused_multiply_add(self, factor: Self, addend: Self) -> Self {
        math::fma_f64(self, factor, addend)
    }
}

/// `(dividend * scale) / divisor`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Division<W> {
    pub scale: W,
    /// A zero divisor gives infinity or NaN instead of 0.
    pub ieee: bool,
}

impl<W: Real> Functor<2> for Division<W> {
    type Value = W;
    type Constants = ();
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, _: u32, _: impl FrameRow) {}

    #[inline(always)]
    fn apply(&self, (): (), [dividend, divisor]: [W; 2], _: impl FrameRow) -> W {
        let quotient = dividend * self.scale / divisor;
        if divisor.is_zero() && !self.ieee { W::zero() } else { quotient }
    }
}

/// How [`Arithmetic`] combines `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Combination {
    /// `a * alpha + (b * beta + gamma)`, each product fused with its sum. Weights of 1 and -1 add and subtract exactly.
    Sum,
    /// The magnitude of that sum.
    Distance,
    /// `(a * alpha) * b`.
    Product,
    /// These two pass a NaN on.
    Least,
    Greatest,
}

/// The operations that cost less than moving their operands, and so can share their kernels.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Arithmetic<W> {
    pub alpha: W,
    pub beta: W,
    pub gamma: W,
    pub combination: Combination,
}

impl<W: Real> Functor<2> for Arithmetic<W> {
    type Value = W;
    type Constants = ();
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, _: u32, _: impl FrameRow) {}

    #[inline(always)]
    fn apply(&self, (): (), [a, b]: [W; 2], _: impl FrameRow) -> W {
        let sum = || a.fused_multiply_add(self.alpha, b.fused_multiply_add(self.beta, self.gamma));
        match self.combination {
            Combination::Sum => sum(),
            Combination::Distance => sum().abs(),
            Combination::Product => a * self.alpha * b,
            Combination::Least => select_unpredictable((a < b) | a.is_nan(), a, b),
            Combination::Greatest => select_unpredictable((a > b) | a.is_nan(), a, b),
        }
    }

    #[inline(always)]
    fn specialize<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        let with = |combination| Self { combination, ..self };
        match self.combination {
            Combination::Sum => work(with(Combination::Sum)),
            Combination::Distance => work(with(Combination::Distance)),
            Combination::Product => work(with(Combination::Product)),
            Combination::Least => work(with(Combination::Least)),
            Combination::Greatest => work(with(Combination::Greatest)),
        }
    }
}

/// `((raw - dark) * gain) / (flat - dark)`, and 0 where the pixel does not respond to light.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FlatField {
    pub gain: [f32; MAX_CHANNELS],
}

impl Functor<3> for FlatField {
    type Value = f32;
    type Constants = f32;

    #[inline(always)]
    fn constants(&self, channel: u32, _: impl FrameRow) -> f32 {
        pick(&self.gain, channel)
    }

    #[inline(always)]
    fn apply(&self, gain: f32, [raw, dark, flat]: [f32; 3], _: impl FrameRow) -> f32 {
        let response = flat - dark;
        let quotient = (raw - dark) * gain / response;
        if response > 0.0 { quotient } else { 0.0 }
    }
}

/// `sample * alpha + beta`, rounded once.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Linear<W> {
    pub alpha: [W; MAX_CHANNELS],
    pub beta: [W; MAX_CHANNELS],
}

impl<W: Real> Functor<1> for Linear<W> {
    type Value = W;
    type Constants = [W; 2];

    #[inline(always)]
    fn constants(&self, channel: u32, _: impl FrameRow) -> [W; 2] {
        [pick(&self.alpha, channel), pick(&self.beta, channel)]
    }

    #[inline(always)]
    fn apply(&self, [alpha, beta]: [W; 2], [sample]: [W; 1], _: impl FrameRow) -> W {
        sample.fused_multiply_add(alpha, beta)
    }
}

/// `above` where the sample exceeds the level, and 0 elsewhere.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Threshold<W> {
    pub above: W,
}

impl<W: Value + PartialOrd> Functor<2> for Threshold<W> {
    type Value = W;
    type Constants = ();
    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn constants(&self, _: u32, _: impl FrameRow) {}

    #[inline(always)]
    fn apply(&self, (): (), [sample, level]: [W; 2], _: impl FrameRow) -> W {
        if sample > level { self.above } else { W::default() }
    }
}
