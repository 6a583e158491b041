//! The images that a step reads and writes.

use std::ops::Range;

use crate::Result;
use crate::runtime::{Region, RegionMut};

/// Pixels to count.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub pixels: Region<'a>,
    /// Selects the pixels that are counted.
    pub count_mask: Option<Region<'a>>,
    /// All frames are counted as one.
    pub is_pooled: bool,
}

/// A destination and the source that it is computed from.
pub struct Target<'a> {
    /// `None` in place.
    pub src: Option<Region<'a>>,
    pub dst: RegionMut<'a>,
    /// Selects the pixels that are written.
    pub write_mask: Option<Region<'a>>,
    /// The others become zero, and are not read.
    pub blanks: bool,
    /// For a functor on a GPU, so many frames in turn are the channels of a picture.
    pub planes: usize,
}

/// [`Region::serving`] for an operand that may be absent.
pub(super) fn serving<'a>(region: Option<Region<'a>>, frames: &Range<usize>) -> Result<Option<Region<'a>>> {
    region.map(|region| region.serving(frames.clone())).transpose()
}

impl<'a> Source<'a> {
    pub fn new(pixels: Region<'a>, count_mask: Option<Region<'a>>) -> Self {
        Self { pixels, count_mask, is_pooled: false }
    }

    /// The part that serves some frames of a batch.
    pub fn serving(self, frames: Range<usize>) -> Result<Self> {
        if self.is_pooled {
            return Ok(self);
        }
        Ok(Self::new(self.pixels.serving(frames.clone())?, serving(self.count_mask, &frames)?))
    }

    /// How many frames are counted together.
    pub fn pooled_frames(&self) -> usize {
        if self.is_pooled { self.pixels.shape.frames } else { 1 }
    }
}

impl<'a> Target<'a> {
    pub fn in_place(dst: RegionMut<'a>) -> Self {
        Self { src: None, dst, write_mask: None, blanks: false, planes: 1 }
    }

    /// The source, which in place is the destination.
    pub fn src(&self) -> Region<'_> {
        self.src.unwrap_or(self.dst.shared())
    }

    pub fn frames(&mut self, frames: Range<usize>) -> Result<Target<'_>> {
        Ok(Target {
            src: serving(self.src, &frames)?,
            write_mask: serving(self.write_mask, &frames)?,
            dst: self.dst.reborrow().frames(frames)?,
            ..*self
        })
    }
}
