//! The tiles of a picture, a batch or a volume, and the rule that makes their tables.

use std::fmt;
use std::ops::Range;

use cutone_kernels::formula::clahe::{Axis, BitField};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::tile_table::Rule;

use super::{ChannelOrder, ColorSpace};
use crate::Shape;
use crate::layout::PixelType;

/// [`cutone_kernels::abi::stages`] explains the layout of counts and tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileGrid {
    /// Across, down, and along the pictures.
    pub axes: [Axis; 3],
    pub pixel_type: PixelType,
    /// The frames of a picture: one, or the channels of planar colour.
    pub planes: usize,
    /// The leading channels, which are enhanced. The others are alpha.
    pub toned_channels: usize,
    pub rule: Rule,
    /// The continuous rule has only a number of bins here.
    pub field: BitField,
    pub color: Option<(ColorSpace, ChannelOrder)>,
}

impl TileGrid {
    /// One tile over each frame, with all its channels.
    pub fn of_one_tile(
        Shape { width, height, frames }: Shape,
        pixel_type: PixelType,
        rule: Rule,
        bins: usize,
    ) -> Self {
        let [across, down] = Axis::pair([width as u32, height as u32], [1, 1]);
        Self {
            axes: [across, down, Axis::deep(frames as u32, 0)],
            pixel_type,
            planes: 1,
            toned_channels: pixel_type.channels,
            rule,
            field: BitField { shift: 0, last_bin: bins as u32 - 1 },
            color: None,
        }
    }

    pub fn shape(&self) -> Shape {
        let [width, height, pictures] = self.axes.map(|axis| axis.length as usize);
        Shape { width, height, frames: pictures * self.planes }
    }

    pub fn bins(&self) -> usize {
        self.field.last_bin as usize + 1
    }

    /// The tables of a tile.
    pub fn channels(&self) -> usize {
        if self.color.is_some() { 1 } else { self.pixel_type.channels }
    }

    /// The entries of a table.
    pub fn entries(&self) -> usize {
        self.bins() + self.rule.leading_entries() as usize
    }

    pub fn is_continuous(&self) -> bool {
        self.rule == Rule::Continuous
    }

    pub fn is_volume(&self) -> bool {
        self.axes[2].tile_length > 1
    }

    pub fn is_blue_first(&self) -> bool {
        matches!(self.color, Some((_, ChannelOrder::Bgr)))
    }

    pub fn layers(&self) -> usize {
        self.axes[2].tiles as usize
    }

    pub fn tiles_per_layer(&self) -> usize {
        self.axes[0].tiles as usize * self.axes[1].tiles as usize
    }

    /// Pixels in a tile.
    pub fn area(&self) -> usize {
        self.axes.iter().map(|axis| axis.tile_length as usize).fold(1, usize::saturating_mul)
    }

    pub fn counts(&self) -> (Shape, PixelType) {
        (self.rows_of(self.bins()), PixelType::WORDS)
    }

    pub fn tables(&self) -> (Shape, PixelType) {
        let depth = if self.is_continuous() { Depth::F32 } else { self.pixel_type.depth };
        (self.rows_of(self.entries()), PixelType::new(depth, 1))
    }

    fn rows_of(&self, per_channel: usize) -> Shape {
        Shape { width: self.channels() * per_channel, height: self.tiles_per_layer(), frames: self.layers() }
    }

    /// A batch of so many pictures like those of this one, which is no volume.
    pub fn with_pictures(&self, pictures: usize) -> Self {
        Self { axes: [self.axes[0], self.axes[1], Axis::deep(pictures as u32, 0)], ..*self }
    }

    /// The tiles along each axis that count any of a patch, be it as their mirrored part.
    pub fn tiles_counting(&self, origin: [u32; 3], size: [u32; 3]) -> [Range<u32>; 3] {
        [0, 1, 2].map(|side| {
            let (Axis { length, tiles, tile_length, .. }, end) = (self.axes[side], origin[side] + size[side]);
            let first_mirrored = (2 * length - 1).saturating_sub(tiles * tile_length);
            origin[side] / tile_length..if end > first_mirrored { tiles } else { end.div_ceil(tile_length) }
        })
    }

    /// The cells along each axis that hold any of a patch. Outside a volume, each picture is a cell.
    pub fn cells_holding(&self, origin: [u32; 3], size: [u32; 3]) -> [Range<u32>; 3] {
        [0, 1, 2].map(|side| {
            let is_blended = side < 2 || self.is_volume();
            let cell = |position| if is_blended { self.axes[side].locate(position).0 } else { position };
            cell(origin[side])..cell(origin[side] + size[side] - 1) + 1
        })
    }
}

impl fmt::Display for TileGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [across, down, deep] = self.axes.map(|axis| axis.tiles);
        write!(f, "{} of {} in {across}x{down}", self.shape(), self.pixel_type)?;
        if self.is_volume() {
            write!(f, "x{deep}")?;
        }
        write!(f, " tiles with {} bins", self.bins())?;
        if self.field.shift > 0 {
            write!(f, " at a shift of {}", self.field.shift)?;
        }
        if self.toned_channels < self.channels() {
            f.write_str(", keeping alpha")?;
        }
        if self.is_continuous() {
            f.write_str(", continuous")?;
        }
        match self.color {
            Some((space, order)) if self.planes > 1 => {
                write!(f, ", {} planes of {order:?} through {space:?}", self.planes)
            }
            Some((space, order)) => write!(f, ", {order:?} through {space:?}"),

            None => Ok(()),
        }
    }
}
