//! The types that an image can hold.

use std::fmt::Debug;

use bytemuck::Pod;
use cutone_kernels::formula::depth::Depth;
use half::{bf16, f16};

use crate::api::traits::sealed::Sealed;
use crate::layout::PixelType;

/// A [`Sample`], or an array of two to four of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pixel type",
    note = "a pixel is u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32 or f64, or an array of 2 to 4 of them"
)]
pub trait Pixel: Pod + Debug + PartialEq + Send + Sync + Sealed {
    /// The type of each channel.
    type Sample: Sample;
    /// A marker that pixels with the same number of channels share.
    type Channels;
    /// The pixel with as many channels of type `T`.
    type With<T: Sample>: Pixel<Sample = T, Channels = Self::Channels>;
    /// The number of channels.
    const CHANNELS: usize;
}

/// One channel of a pixel: `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `i64`, [`f16`](struct@f16), [`bf16`], `f32` or
/// `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sample type",
    note = "a sample is u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32 or f64"
)]
pub trait Sample: Pixel<Sample = Self, Channels = [(); 1]> + PartialOrd {
    /// The type of a [tone range](crate::Stream::tone_range) of such samples: `f32`, or `f64` where that cannot hold them.
    type End: Sample;

    #[doc(hidden)]
    const DEPTH: Depth;
}

macro_rules! samples {
    ($end:ty; $($sample:ty = $depth:ident),*) => {$( impl Sealed for $sample {}

impl Sample for $sample { type End = $end;

const DEPTH: Depth = Depth::$depth; }

        impl Pixel for $sample {
            type Sample = Self;
            type Channels = [(); 1];
            type With<T: Sample> = T;
            const CHANNELS: usize = 1;
        }
    )*};
}

macro_rules! arrays {
    ($($channels:literal),*) => {$(
        impl<S: Sample> Sealed for [S; $channels] {}

        impl<S: Sample> Pixel for [S; $channels] {
            type Sample = S;
            type Channels = [(); $channels];
            type With<T: Sample> = [T; $channels];
            const CHANNELS: usize = $channels;
        }
    )*};
}

samples!(f32; u8 = U8, i8 = I8, u16 = U16, i16 = I16, f16 = F16, bf16 = BF16, f32 = F32);
samples!(f64; u32 = U32, i32 = I32, i64 = I64, f64 = F64);
arrays!(2, 3, 4);

impl PixelType {
    /// The value that stands for `P`.
    pub fn of<P: Pixel>() -> Self {
        Self::new(depth_of::<P>(), P::CHANNELS)
    }
}

pub(crate) fn depth_of<P: Pixel>() -> Depth {
    <P::Sample as Sample>::DEPTH
}
