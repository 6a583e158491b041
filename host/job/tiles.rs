//! CLAHE's tiles.

use std::ops::Range;

use cutone_kernels::abi::clahe::BYTE_ENTRIES;
use cutone_kernels::formula::clahe::{Axis, BitField, Clipping};

use super::images::serving;
use super::{ChannelOrder, ColorSpace, Route};
use crate::layout::PixelType;
use crate::runtime::Region;
use crate::{Result, Shape};

/// The tiles of whole pictures, as a fused route takes them.
#[derive(Clone, Copy)]
pub struct Tiles<'a> {
    /// Any but the stages.
    pub route: Route,
    pub across: Axis,
    pub down: Axis,
    pub clipping: Clipping,
    pub field: BitField,
    pub color: Option<(ColorSpace, ChannelOrder)>,
    /// As in [`PerFrameSettings`](super::PerFrameSettings).
    pub limits: Option<Region<'a>>,
    /// Only a GPU takes a mask, several tables for a tile, or several frames for a picture.
    pub mask: Option<Region<'a>>,
    pub channels: usize,
    pub planes: usize,
    /// The leading channels, which are not alpha.
    pub toned_channels: usize,
}

impl Tiles<'_> {
    /// For some pictures of the batch.
    pub fn serving(&self, pictures: &Range<usize>) -> Result<Self> {
        Ok(Self { limits: serving(self.limits, pictures)?, mask: serving(self.mask, pictures)?, ..*self })
    }

    pub fn per_frame(&self) -> usize {
        self.across.tiles as usize * self.down.tiles as usize
    }

    /// Pixels in a tile.
    pub fn area(&self) -> usize {
        self.across.tile_length as usize * self.down.tile_length as usize
    }

    /// Entries in a table: the bins, but at least as many as a byte has values.
    pub fn entries(&self) -> usize {
        self.clipping.bins.max(BYTE_ENTRIES) as usize
    }

    /// The tables of so many frames of `pixels`, as an image with a row per tile.
    pub fn tables(&self, pixels: PixelType, frames: usize) -> (Shape, PixelType) {
        (
            Shape { width: self.channels * self.entries(), height: self.per_frame(), frames },
            PixelType { channels: 1, ..pixels },
        )
    }

    pub fn is_blue_first(&self) -> bool {
        matches!(self.color, Some((_, ChannelOrder::Bgr)))
    }

    /// Whether each byte of a gray image is its own bin.
    pub fn has_plain_bytes(&self, pixels: PixelType) -> bool {
        pixels == PixelType::BYTES && self.clipping.bins == 256
    }
}
