//! Which types each operation takes.

use half::{bf16, f16};

use crate::{Pixel, Sample};

macro_rules! sets {
    ($($(#[$doc:meta])* $name:ident: [$($parent:tt)+], $note:literal, $($member:ty),+;)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(message = "this operation does not take `{Self}`", note = $note)]
        pub trait $name: $($parent)+ {}
        $(impl $name for $member {})+
    )*};
}

sets! {
    /// What a stretch or CLAHE can give: `u8`, `u16` or any float.
    Tone: [Sample], "it gives u8, u16, f16, bf16, f32 or f64", u8, u16, f16, bf16, f32, f64;
    /// A sample with few enough values to count or tabulate each one: `u8`, `i8`, `u16` or `i16`.
    Countable: [Sample], "it takes u8, i8, u16 or i16; `hist_even` and `stretch` take any type", u8, i8, u16, i16;
    /// What a flat frame corrects: `u8`, `u16`, `i16`, `f16`, `bf16` or `f32`.
    SensorSample: [Sample<End = f32>], "it takes u8, u16, i16, f16, bf16 or f32", u8, u16, i16, f16, bf16, f32;
    /// What a [`Tensor`](crate::Tensor) is made from or turned into: `u8`, `u16` or `f32`.
    ToneOutput: [Tone + SensorSample], "it takes or gives u8, u16 or f32", u8, u16, f32;
    /// What OpenCV's CLAHE enhances: `u8` or `u16`.
    ToneSample: [ToneOutput + Countable], "it takes u8 or u16; `clahe_continuous` takes any type", u8, u16;
    /// What `clahe_color` enhances: `[u8; 3]` or `[u8; 4]`.
    ColorPixel: [Pixel], "it takes [u8; 3] or [u8; 4]; `clahe_continuous` takes any type", [u8; 3], [u8; 4];
    /// What a [`Tensor`](crate::Tensor) holds: `f32`, [`f16`](struct@f16) or [`bf16`].
    TensorSample: [Sample], "a tensor holds f32, cutone::f16 or cutone::bf16", f16, bf16, f32;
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

own_calibrations!(u8, u16, i16, f16, bf16);

/// The type of a histogram's levels: `i32`, `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "levels cannot be `{Self}`", note = "they are i32, f32 or f64")]
pub trait Level: Sample + Into<f64> {}

impl Level for i32 {}
impl Level for f32 {}
impl Level for f64 {}

/// Any sample, with the levels that `hist_range` counts it between: `i32` or `f32` if that holds its values, and else `f64`.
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

levels!(u8 => i32, i8 => i32, u16 => i32, i16 => i32, i32 => i32, f16 => f32, bf16 => f32, f32 => f32);
levels!(u32 => f64, i64 => f64, f64 => f64);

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

impl<S: Countable, E: Pixel> LookUp<E> for S {
    type Output = E;
}

macro_rules! look_ups {
    ($($channels:literal),*) => {$(
        impl<S: Countable, T: Sample> LookUp<T> for [S; $channels] {
            type Output = [T; $channels];
        }

        impl<S: Countable, T: Sample> LookUp<[T; $channels]> for [S; $channels] {
            type Output = [T; $channels];
        }
    )*};
}

look_ups!(2, 3, 4);
