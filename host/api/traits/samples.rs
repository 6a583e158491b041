//! Which types each operation takes.

use bytemuck::Pod;
use cutone_kernels::formula::depth::Depth;
use half::f16;

use super::sealed::Sealed;
use crate::{Pixel, Sample};

macro_rules! sets {
    ($($(#[$doc:meta])* $name:ident: $parent:ident, $note:literal, $($member:ty),+;)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(message = "this operation does not take `{Self}`", note = $note)]
        pub trait $name: $parent {}
        $(impl $name for $member {})+
    )*};
}

sets! {
    /// What cameras and scanners give: `u8`, `u16`, `i16` or `f32`.
    SensorSample: Sample, "it takes u8, u16, i16 or f32", u8, u16, i16, f32;
    /// What a table or a stretch can give: `u8`, `u16` or `f32`.
    ToneOutput: SensorSample, "it takes or gives u8, u16 or f32", u8, u16, f32;
    /// A sample with few enough values to count or tabulate each one: `u8` or `u16`.
    ToneSample: ToneOutput, "it takes u8 or u16", u8, u16;
    /// What `hist_even` counts: `u8`, `u16` or `i16`.
    HistEvenSample: Sample, "it takes u8, u16 or i16", u8, u16, i16;
    /// What `clahe_color` enhances: `[u8; 3]` or `[u8; 4]`.
    ColorPixel: Pixel, "it takes [u8; 3] or [u8; 4]", [u8; 3], [u8; 4];
}

/// What a [`Tensor`](crate::Tensor) holds: `f32` or [`f16`](struct@f16).
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}`",
    note = "it holds f32 or cutone::f16"
)]
pub trait TensorSample: Pod + Sealed {
    #[doc(hidden)]
    const DEPTH: Depth;
}

impl Sealed for f16 {}

impl TensorSample for f16 {
    const DEPTH: Depth = Depth::F16;
}

impl TensorSample for f32 {
    const DEPTH: Depth = Depth::F32;
}

/// The pixel of a dark or a flat frame for raw pixels of `P`: the same, or as many channels of `f32`.
#[diagnostic::on_unimplemented(
    message = "frames of `{Self}` cannot calibrate pixels of `{P}`",
    note = "they have the same type, or as many channels of f32"
)]
pub trait Calibration<P: Pixel>: Pixel {}

impl<S: SensorSample> Calibration<S> for f32 {}
impl<S: SensorSample, const N: usize> Calibration<[S; N]> for [f32; N]
where
    [S; N]: Pixel,
    Self: Pixel,
{
}

macro_rules! own_calibrations {
    ($($sample:ty),*) => {$(
        impl Calibration<$sample> for $sample {}
        impl<const N: usize> Calibration<[$sample; N]> for [$sample; N] where Self: Pixel {}
    )*};
}

own_calibrations!(u8, u16, i16);

/// The type of a histogram's levels: `i32` or `f32`.
#[diagnostic::on_unimplemented(message = "levels cannot be `{Self}`", note = "they are i32 or f32")]
pub trait Level: Sample + Into<f64> {}

impl Level for i32 {}
impl Level for f32 {}

/// What `hist_range` counts: `u8`, `u16` or `i16` between `i32` levels, and `f32` between `f32` levels.
#[diagnostic::on_unimplemented(
    message = "this operation does not take `{Self}`",
    note = "it takes u8, u16, i16 or f32"
)]
pub trait HistRangeSample: Sample {
    /// The type of the levels.
    type Level: Level;
}

macro_rules! levels {
    ($($sample:ty => $level:ty),*) => {$(
        impl HistRangeSample for $sample {
            type Level = $level;
        }
    )*};
}

levels!(u8 => i32, u16 => i32, i16 => i32, f32 => f32);

/// A pixel that can index a table with entries of type `E`.
///
/// | Pixel | Entry | Output |
/// | --- | --- | --- |
/// | `S` | any `E` | `E`: gray to gray, or gray to colour |
/// | `[S; N]` | `T` | `[T; N]`: one table for all channels |
/// | `[S; N]` | `[T; N]` | `[T; N]`: a table per channel |
#[diagnostic::on_unimplemented(
    message = "a table of `{E}` cannot be applied to `{Self}`",
    note = "the image or the entries have one channel, or both have the same number"
)]
pub trait LookUp<E: Pixel>: Pixel {
    /// The resulting pixel.
    type Output: Pixel<Sample = E::Sample>;
}

impl<S: ToneSample, E: Pixel> LookUp<E> for S {
    type Output = E;
}

macro_rules! look_ups {
    ($($channels:literal),*) => {$(
        impl<S: ToneSample, T: Sample> LookUp<T> for [S; $channels] {
            type Output = [T; $channels];
        }

        impl<S: ToneSample, T: Sample> LookUp<[T; $channels]> for [S; $channels] {
            type Output = [T; $channels];
        }
    )*};
}

look_ups!(2, 3, 4);
