//! Images whose pixel type is known only at run time, as when it comes from a file or from another language.
//!
//! Each function here describes a [`Stream`] method, mostly that of its own name, as an [`Operation`], and
//! [`Stream::apply`] runs it with the same code. What the typed methods refuse at compile time is an
//! [`Error::TypeMismatch`](crate::Error::TypeMismatch) here.
//!
//! [`Stream::apply_array`] runs the same operations on a [`DynArray`], which has any axes, strides and number of channels,
//! and [`Piecewise`] on an array that is seen a piece at a time.
//!
//! A `depth` of `None` is that of a given destination, and else the source's. Tones of `i8` become `u8` and
//! those of wider integers `u16`, and
//! [`to_planar`] and [`from_planar`] give `f32` and `u8`.
//!
//! ```
//! use cutone::dynamic::{self, Depth, DynImage, PixelType};
//! # let stream = cutone::Device::cpu().stream()?;
//!
//! let (bytes, pixel_type) = ([0x00, 0x10, 0x00, 0x30], PixelType::new(Depth::U16, 1));
//! let scan = DynImage::upload(&stream, &bytes, (2, 1), pixel_type)?;
//! let shown = stream.apply(dynamic::stretch(cutone::AutoRange::new(), Depth::U8), &scan)?;
//! assert_eq!(stream.download(&shown)?, [0, 255]);
//!
//! // Typed and dynamic images convert into each other without a copy.
//! let negative = stream.bitwise_not(shown.as_view().typed::<u8>()?)?;
//! assert_eq!(DynImage::from(negative).pixel_type().to_string(), "u8");
//! # Ok::<(), cutone::Error>(())
//! ```

mod array;
mod image;
mod piecewise;
pub(crate) mod table;
mod view;

pub use cutone_kernels::formula::depth::Depth;
pub use image::DynImage;
pub use piecewise::Piecewise;
pub use table::{DynTable, look_up};

pub use crate::api::image::RawArray;
use crate::api::traits::Level;
pub use crate::array::DynArray;
use crate::dispatch::{Destination, Place, run_array, run_arrays};
pub use crate::layout::PixelType;
pub use crate::ops::functions::*;
pub use crate::ops::{Description, DynOperand, DynRange, DynView, DynViewMut, Input, Operation};
pub use crate::pieces::{Piece, Tally};
use crate::{Levels, Result, Stream};

/// [`Stream::hist_range`], with a result like [`Histogram::counts`](crate::Histogram::counts).
pub fn hist_range<L: Level>(levels: &Levels<L>) -> impl Operation {
    levels.counting()
}

/// # Pixel types known at run time
impl Stream {
    /// Runs an operation of [`dynamic`](self) and returns its result as a new image.
    pub fn apply<'a>(&self, operation: impl Operation, src: impl Into<DynView<'a>>) -> Result<DynImage> {
        self.run_allocating(&operation, src.into(), None, None).map(DynImage)
    }

    /// [`apply`](Self::apply) into `dst`, which has the result's shape and pixel type.
    pub fn apply_into<'a, 'b>(
        &self,
        operation: impl Operation,
        src: impl Into<DynView<'a>>,
        dst: impl Into<DynViewMut<'b>>,
    ) -> Result<()> {
        self.run(&operation, Place::Given { src: src.into().0, dst: dst.into().0 }, None)
    }

    /// [`apply`](Self::apply) in place, for an operation that maps pixels to pixels of the same type.
    pub fn apply_in_place<'a>(
        &self,
        operation: impl Operation,
        image: impl Into<DynViewMut<'a>>,
    ) -> Result<()> {
        self.run(&operation, Place::Same(image.into().0), None)
    }

    /// [`apply`](Self::apply) for a [list](Self::clahe_each) of pictures of one pixel type. It takes [`clahe`] and
    /// [`equalize`].
    pub fn apply_each<'a>(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: Into<DynView<'a>>>,
    ) -> Result<Vec<DynImage>> {
        let pictures: Vec<_> = pictures.into_iter().map(|src| (src.into(), None)).collect();
        Ok(self.run_each_allocating(&operation, &pictures, None)?.map(DynImage).collect())
    }

    /// [`apply_each`](Self::apply_each) into a destination for each picture.
    pub fn apply_each_into<'a, 'b>(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: Into<DynView<'a>>>,
        dsts: impl IntoIterator<Item: Into<DynViewMut<'b>>>,
    ) -> Result<()> {
        let pictures: Vec<_> = pictures.into_iter().map(|src| (src.into(), None)).collect();
        self.run_each_given(&operation, &pictures, dsts.into_iter().map(Into::into).collect())
    }

    /// [`apply_each`](Self::apply_each) in place.
    pub fn apply_each_in_place<'a>(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: Into<DynViewMut<'a>>>,
    ) -> Result<()> {
        let places: Vec<_> = pictures.into_iter().map(|image| (Place::Same(image.into().0), None)).collect();
        self.run_each(&operation, places.into_iter())
    }
}

/// # Arrays
///
/// Planes and other strides are used where they lie if the operation's kernels can. What they cannot read is copied through
/// scratch, in pieces of about 256 MiB or of what the operation needs at once. Arrays on the host are carried to a GPU and
/// back, and the call has finished with them when it returns.
impl Stream {
    /// Runs an operation of [`dynamic`](self) and returns its result as a new array on the stream's device, as
    /// [`Operation::describe`] describes it. A result that is an image has its layout.
    pub fn apply_array(&self, operation: impl Operation, src: &DynArray<'_>) -> Result<DynArray<'static>> {
        let mut result = None;
        run_array(self.backend(), &operation, src, Destination::New(&mut result))?;
        Ok(result.expect("a call that succeeds has its destination"))
    }

    /// [`apply_array`](Self::apply_array) into `dst`, which has the result's shape and depth, and any strides.
    pub fn apply_array_into(
        &self,
        operation: impl Operation,
        src: &DynArray<'_>,
        dst: &mut DynArray<'_>,
    ) -> Result<()> {
        run_array(self.backend(), &operation, src, Destination::Given(dst))
    }

    /// [`apply_array`](Self::apply_array) in place, for a result of the source's shape and depth.
    pub fn apply_array_in_place(&self, operation: impl Operation, array: &mut DynArray<'_>) -> Result<()> {
        run_array(self.backend(), &operation, array, Destination::Source)
    }

    /// [`apply_each_into`](Self::apply_each_into) for arrays, each of which is one picture or one volume. `masks` has an
    /// entry for each, or is empty.
    pub fn apply_each_array_into(
        &self,
        operation: impl Operation,
        pictures: &[DynArray<'_>],
        masks: &[Option<DynArray<'_>>],
        dsts: &mut [DynArray<'_>],
    ) -> Result<()> {
        run_arrays(self.backend(), &operation, pictures, masks, dsts)
    }
}
