//! Sums, products and extremes.

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, PerChannel, Term};
use crate::{Image, Pixel, Result, Stream, ops};

/// The three forms of an operation that gives any depth. Its arguments stand before and after the source.
macro_rules! to_any_depth {
    ($(#[$doc:meta])* $name:ident, $into:ident, $in_place:ident:
        ($($before:tt)*) src ($($after:tt)*) => ($($argument:expr),*)) => {
        $(#[$doc])*
        pub fn $name<Q: Pixel<Channels = P::Channels>, P: Pixel>(
            &self, $($before)* src: impl MaybeMasked<Pixel = P>, $($after)*
        ) -> Result<Image<Q>> {
            self.run_new(ops::$name($($argument,)* depth_of::<Q>()), src)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") into `dst`.")]
        pub fn $into<Q: Pixel<Channels = P::Channels>, P: Pixel>(
            &self, $($before)* src: impl MaybeMasked<Pixel = P>, $($after)* dst: impl AsViewMut<Pixel = Q>,
        ) -> Result<()> {
            self.run_into(ops::$name($($argument,)* depth_of::<Q>()), src, dst)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") in place.")]
        pub fn $in_place<P: Pixel>(&self, $($before)* image: impl MaybeMaskedMut<Pixel = P>, $($after)*) -> Result<()> {
            self.run_in_place(ops::$name($($argument,)* depth_of::<P>()), image)
        }
    };
}

/// # Arithmetic
///
/// The other operand is an image, one number for all channels, or an array with one for each. Integer results round to
/// nearest, ties to even, and clamp. Under a [mask](crate::Masked) only the selected pixels are written.
///
/// ```
/// # use cutone::{Device, HostView, Image};
/// # let stream = Device::cpu().stream()?;
/// let a = stream.upload(HostView::new(&[10u8, 200], (2, 1))?)?;
/// let b = stream.upload(HostView::new(&[30u8, 100], (2, 1))?)?;
/// assert_eq!(stream.download(stream.add::<u8, _>(&a, &b)?)?, [40, 255]);
/// let difference: Image<i16> = stream.subtract(&a, &b)?;
/// assert_eq!(stream.download(&difference)?, [-20, 100]);
/// assert_eq!(stream.download(stream.absdiff(&a, &b)?)?, [20, 100]);
/// assert_eq!(stream.download(stream.min(&a, 50.0)?)?, [10, 50]);
/// # Ok::<(), cutone::Error>(())
/// ```
impl Stream {
    to_any_depth! {
        /// `src + other` in any depth.
        add, add_into, add_in_place: () src (other: impl Term<P>,) => (other.term())
    }

    to_any_depth! {
        /// `src - other` in any depth.
        subtract, subtract_into, subtract_in_place: () src (other: impl Term<P>,) => (other.term())
    }

    to_any_depth! {
        /// `number - src` in any depth, with one number for all channels or an array with one for each.
        subtract_from_scalar, subtract_from_scalar_into, subtract_from_scalar_in_place:
            (number: impl PerChannel<f64, P>,) src () => (number.per_channel())
    }

    to_any_depth! {
        /// `src * scale * other` in any depth.
        multiply, multiply_into, multiply_in_place: () src (other: impl Term<P>, scale: f64,) => (other.term(), scale)
    }

    to_any_depth! {
        /// `src * alpha + other * beta + gamma` in any depth, like OpenCV's `addWeighted`.
        ///
        /// ```
        /// # use cutone::{Device, HostView};
        /// # let stream = Device::cpu().stream()?;
        /// let mut average = stream.upload(HostView::new(&[100.0f32], (1, 1))?)?;
        /// let latest = stream.upload(HostView::new(&[200.0f32], (1, 1))?)?;
        /// stream.add_weighted_in_place(&mut average, 0.75, &latest, 0.25, 0.0)?;
        /// assert_eq!(stream.download(&average)?, [125.0]);
        /// # Ok::<(), cutone::Error>(())
        /// ```
        add_weighted, add_weighted_into, add_weighted_in_place:
            () src (alpha: f64, other: impl Term<P>, beta: f64, gamma: f64,) => (alpha, other.term(), beta, gamma)
    }

    binary! {
        /// The magnitude of `src - other`.
        absdiff, absdiff_into, absdiff_in_place: Term::term
    }

    binary! {
        /// The lesser operand, or NaN if either is.
        min, min_into, min_in_place: Term::term
    }

    binary! {
        /// The greater operand, or NaN if either is.
        max, max_into, max_in_place: Term::term
    }
}
