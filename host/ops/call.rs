//! One call of an operation: the checks of its operands, and the destination that it gets once they have passed.
#![allow(missing_debug_implementations, reason = "callers cannot name these types")]

use cutone_kernels::formula::depth::Depths;

use super::{Backend, DynView};
use crate::driver::Contents;
use crate::job::{Row, Source, Target};
use crate::layout::{Layout, PixelType};
use crate::runtime::{Buffer, Region, RegionMut};
use crate::{Error, Result, Shape};

/// Where a call reads and writes.
pub enum Place<'a> {
    /// The result is allocated and left in the slot.
    New {
        src: Region<'a>,
        slot: &'a mut Option<Buffer>,
        /// The type that a typed method has promised.
        promised: Option<PixelType>,
    },
    Given {
        src: Region<'a>,
        dst: RegionMut<'a>,
    },
    /// In place.
    Same(RegionMut<'a>),
}

impl Place<'_> {
    fn src(&self) -> Region<'_> {
        match self {
            Self::New { src, .. } | Self::Given { src, .. } => *src,
            Self::Same(image) => image.shared(),
        }
    }
}

/// An operation checks its other operands first and asks for its destination last, so that a refused call has
/// allocated and written nothing.
pub struct Call<'a> {
    pub(crate) backend: Backend<'a>,
    /// The source's.
    pub(crate) pixel_type: PixelType,
    pub(crate) shape: Shape,
    place: Place<'a>,
    /// The caller's mask, until the operation says what it selects.
    mask: Option<DynView<'a>>,
}

/// Counts are 32 bits wide.
pub fn check_countable(what: &'static str, pixels: usize) -> Result<()> {
    Error::check_limit(what, pixels as u128, u32::MAX.into())
}

impl<'a> Call<'a> {
    pub(crate) fn new(backend: Backend<'a>, place: Place<'a>) -> Result<Self> {
        let src = place.src();
        backend.check_device("source", src)?;
        Ok(Self { backend, pixel_type: src.pixel_type, shape: src.shape, place, mask: None })
    }

    pub(crate) fn with_mask(self, mask: Option<DynView<'a>>) -> Result<Self> {
        match (self.mask, mask) {
            (_, None) => Ok(self),
            (None, mask) => Ok(Self { mask, ..self }),
            (Some(_), Some(_)) => Err(Error::Unsupported { what: "a second mask" }),
        }
    }

    /// The mask, which has a frame for each of so many `pictures` in the source, or one for all.
    pub(super) fn take_mask(&mut self, pictures: usize) -> Result<Option<Region<'a>>> {
        let checked =
            |mask| self.backend.checked("mask", mask, self.shape.with_frames(pictures), PixelType::BYTES);
        self.mask.take().map(checked).transpose()
    }

    pub(super) fn without_mask(self) -> Result<Self> {
        if self.mask.is_some() {
            Err(Error::Unsupported { what: "a mask for this operation" })
        } else {
            Ok(self)
        }
    }

    pub(super) fn check_depth(&self, depths: Depths) -> Result<()> {
        self.pixel_type.check_depth("source", depths)
    }

    /// A further image of the source's size.
    pub(super) fn image<'v>(
        &self,
        name: &'static str,
        image: DynView<'v>,
        pixel_type: PixelType,
    ) -> Result<Region<'v>> {
        self.operand(name, image, self.shape, pixel_type)
    }

    /// An operand with a frame of this `size` for each of the source's, or one for all.
    pub(super) fn operand<'v>(
        &self,
        name: &'static str,
        operand: DynView<'v>,
        size: Shape,
        pixel_type: PixelType,
    ) -> Result<Region<'v>> {
        self.backend.checked(name, operand, size.with_frames(self.shape.frames), pixel_type)
    }

    pub(super) fn check_countable(&self) -> Result<()> {
        check_countable("pixels in a frame to count", self.shape.area())
    }

    /// For an operation that counts the source's pixels. The mask selects those, and every pixel is written.
    pub(super) fn take_count_mask(&mut self) -> Result<Option<Region<'a>>> {
        self.check_countable()?;
        self.take_mask(self.shape.frames)
    }

    /// A destination of the source's shape, of which the mask selects the pixels to write.
    pub(super) fn masked_target(mut self, result: PixelType) -> Result<Target<'a>> {
        let (shape, write_mask) = (self.shape, self.take_mask(self.shape.frames)?);
        let contents = if write_mask.is_some() { Contents::Zeros } else { Contents::Unwritten };
        Ok(Target { write_mask, ..self.numbers(shape, result, contents)? })
    }

    /// A destination of the source's shape, to be written whole.
    pub(super) fn target(self, result: PixelType) -> Result<Target<'a>> {
        let shape = self.shape;
        self.numbers(shape, result, Contents::Unwritten)
    }

    /// The pixels to count, and a destination with such a `row` for each of their frames.
    pub(super) fn row_per_frame(self, Row(width, result): Row) -> Result<(Source<'a>, RegionMut<'a>)> {
        let shape = Shape::new(width, 1).with_frames(self.shape.frames);
        self.counted_into(shape, result)
    }

    /// The pixels to count, and a destination of any `shape`.
    pub(super) fn counted_into(
        mut self,
        shape: Shape,
        result: PixelType,
    ) -> Result<(Source<'a>, RegionMut<'a>)> {
        let count_mask = self.take_count_mask()?;
        let (pixels, dst) = self.reshaping(shape, result, Layout::padded)?;
        Ok((Source::new(pixels, count_mask), dst))
    }

    /// The source, and a destination of any `shape` and depth, which if it is new is laid out by `lay_out`.
    pub(super) fn reshaping(
        self,
        shape: Shape,
        result: PixelType,
        lay_out: fn(Shape, PixelType) -> Result<Layout>,
    ) -> Result<(Region<'a>, RegionMut<'a>)> {
        self.apart(lay_out(shape, result)?, Contents::Unwritten)
    }

    /// The source, and a destination that is not the source.
    pub(super) fn apart(self, layout: Layout, contents: Contents) -> Result<(Region<'a>, RegionMut<'a>)> {
        let (Place::New { src, .. } | Place::Given { src, .. }) = self.place else {
            return Err(Error::Unsupported { what: "writing a result of another shape in place" });
        };
        Ok((src, self.destination(layout, contents)?.dst))
    }

    fn numbers(self, shape: Shape, result: PixelType, contents: Contents) -> Result<Target<'a>> {
        result.check_depth("result", Depths::NUMBERS)?;
        self.destination(Layout::padded(shape, result)?, contents)
    }

    /// Only a new destination gets the strides of the `layout`.
    fn destination(self, layout: Layout, contents: Contents) -> Result<Target<'a>> {
        let Self { backend, place, .. } = self.without_mask()?;
        let (src, dst) = match place {
            Place::New { src, slot, promised } => {
                promised.map_or(Ok(()), |promised| promised.check("result", layout.pixel_type))?;
                (Some(src), slot.insert(Buffer::with_layout(backend.queue, layout, contents)?).region_mut())
            }
            Place::Given { src, dst } => (Some(src), dst),
            Place::Same(image) => (None, image),
        };
        backend.check_destination(&dst, layout.shape, layout.pixel_type)?;
        Ok(Target { src, dst, write_mask: None })
    }
}
