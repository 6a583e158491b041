//! Arguments that may be a number, a number per channel, or an image.
#![allow(missing_debug_implementations, reason = "callers cannot name these types")]

use std::slice;

use bytemuck::bytes_of;

use super::sealed::Sealed;
use super::{AsView, MaybeMasked};
use crate::ops::{DynRange, DynView, Input};
use crate::{AutoRange, EvenBins, Histogram, Image, Pixel, Sample, Stretch, View, ViewMut};

/// A setting for pixels of type `P`: one `T` for all channels, or an array with one for each.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a setting for the channels of `{P}`",
    note = "give one `{T}`, or an array with one per channel"
)]
pub trait PerChannel<T, P: Pixel>: Sealed {
    #[doc(hidden)]
    fn per_channel(&self) -> &[T];
}

macro_rules! per_channel {
    ($($setting:ty),*) => {$(
        impl<P: Pixel> PerChannel<$setting, P> for $setting {
            fn per_channel(&self) -> &[$setting] {
                slice::from_ref(self)
            }
        }

        per_channel!($setting; 2, 3, 4);
    )*};
    ($setting:ty; $($channels:literal),*) => {$(
        impl<S: Sample> PerChannel<$setting, [S; $channels]> for [$setting; $channels] {
            fn per_channel(&self) -> &[$setting] {
                self
            }
        }
    )*};
}

per_channel!(f64, EvenBins);

impl Sealed for EvenBins {}
impl<const N: usize> Sealed for [EvenBins; N] {}

/// What pixels of type `P` are combined or compared with: a `P`, one sample for all channels, or an image of `P`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with pixels of `{P}`",
    note = "give a `{P}`, one of its samples, or an image of `{P}`"
)]
pub trait Operand<P: Pixel>: Sealed {
    #[doc(hidden)]
    fn operand(&self) -> Input<'_>;
}

/// The other operand of arithmetic on pixels of type `P`: an `f64`, an array with one per channel, or an image of `P`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand of arithmetic on pixels of `{P}`",
    note = "give an f64, an array with one per channel, or an image of `{P}`"
)]
pub trait Term<P: Pixel>: Sealed {
    #[doc(hidden)]
    fn term(&self) -> Input<'_>;
}

impl<P: Pixel> Operand<P> for P {
    fn operand(&self) -> Input<'_> {
        Input::bytes(bytes_of(self))
    }
}

impl<P: Pixel> Term<P> for f64 {
    fn term(&self) -> Input<'_> {
        (*self).into()
    }
}

macro_rules! scalars_for_arrays {
    ($($channels:literal),*) => {$(
        impl<S: Sample> Operand<[S; $channels]> for S {
            fn operand(&self) -> Input<'_> {
                Input::bytes(bytes_of(self))
            }
        }

        impl<S: Sample> Term<[S; $channels]> for [f64; $channels] {
            fn term(&self) -> Input<'_> {
                self.as_slice().into()
            }
        }
    )*};
}

scalars_for_arrays!(2, 3, 4);

macro_rules! images {
    ($($image:ty),*) => {$(
        impl<P: Pixel> Operand<P> for $image {
            fn operand(&self) -> Input<'_> {
                AsView::as_view(self).into()
            }
        }

        impl<P: Pixel> Term<P> for $image {
            fn term(&self) -> Input<'_> {
                AsView::as_view(self).into()
            }
        }
    )*};
}

images!(Image<P>, &Image<P>, View<'_, P>, &View<'_, P>, &ViewMut<'_, P>);

/// The values that become black and white:
///
/// - `[low, high]`, as two `f32` or `f64`.
/// - An [`AutoRange`], to find them in the image.
/// - An image of `f32` or `f64` with a low and a high pixel in each frame, such as a
///   [`tone_range`](crate::Stream::tone_range). It has the source's channels or just one, and its frames or just one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tone range",
    note = "give two f32 or f64, an AutoRange, or an image of f32 or f64"
)]
pub trait ToneRange: Sealed {
    #[doc(hidden)]
    fn range(&self) -> DynRange<'_>;
}

impl Sealed for AutoRange {}

macro_rules! own_ranges {
    ($($range:ty => $owned:ty),*) => {$(
        impl ToneRange for $range {
            fn range(&self) -> DynRange<'_> {
                <$owned>::clone(self).into()
            }
        }
    )*};
}

own_ranges!([f32; 2] => [f32; 2], [f64; 2] => [f64; 2], AutoRange => AutoRange, &AutoRange => AutoRange);

/// The samples of a tone range.
pub trait RangeEnd {}

impl RangeEnd for f32 {}
impl RangeEnd for f64 {}

impl<I: AsView<Pixel: Pixel<Sample: RangeEnd>>> ToneRange for I {
    fn range(&self) -> DynRange<'_> {
        self.as_view().into()
    }
}

/// A [`ToneRange`], alone or with the settings of a [`Stretch`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tone range",
    note = "give two f32 or f64, an AutoRange, an image of f32 or f64, or a Stretch"
)]
pub trait StretchRule: Sealed {
    #[doc(hidden)]
    fn stretch(&self) -> Stretch<'_>;
}

impl<R: ToneRange> StretchRule for R {
    fn stretch(&self) -> Stretch<'_> {
        Stretch::over(self.range())
    }
}

impl Sealed for Stretch<'_> {}

macro_rules! stretches {
    ($($settings:ty),*) => {$(
        impl StretchRule for $settings {
            fn stretch(&self) -> Stretch<'_> {
                Stretch::clone(self)
            }
        }
    )*};
}

stretches!(Stretch<'_>, &Stretch<'_>);

/// The distribution that an image is matched to.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Image(DynView<'a>, Option<DynView<'a>>),
    Histogram(&'a Histogram),
}

/// What pixels of type `P` are matched to: an image of `P`, perhaps [`Masked`](crate::Masked), or a
/// reference to the [`Histogram`] of one.
pub trait Reference<P: Pixel>: Sealed {
    #[doc(hidden)]
    fn wanted(&self) -> Wanted<'_>;
}

impl<I: MaybeMasked> Reference<I::Pixel> for I {
    fn wanted(&self) -> Wanted<'_> {
        let (image, mask) = self.image_and_mask();
        Wanted::Image(image, mask)
    }
}

impl<P: Pixel> Reference<P> for &Histogram {
    fn wanted(&self) -> Wanted<'_> {
        Wanted::Histogram(self)
    }
}
