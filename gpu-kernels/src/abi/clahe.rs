//! The parameters and shared memory of CLAHE's kernels. The host's router picks one of three designs.
//!
//! - Usually one kernel builds a table per tile ([`LargeTiles`] or [`SmallTiles`]), and a second sends each
//!   pixel through the four tables around it ([`Blend`]).
//! - A batch of small 8-bit frames has a block per frame, whose tables never leave the chip ([`SmallFrames`]).
//! - Where a tile has far fewer pixels than bins, most of its table would never be read. The [`Sparse`] route
//!   works out only the four entries that each pixel needs.
//!
//! Masks, interleaved channels and planar colour are ways of reading, which a [`Format`] names. The continuous rule has
//! [small tiles and frames](SmallContinuous) too. All else goes through the [stages](super::stages).

use super::count::Counters;
use super::statistics::SCAN_BYTES;
use super::{Mask, Packing, Plane, Ranges};
use crate::formula::clahe::{Axis, BitField, Clipping};
use crate::formula::color::LAB_TABLE_BYTES;
use crate::formula::depth::Depth;

/// The most threads in a block of any of these kernels.
pub const THREADS: u32 = 1024;
/// The entries of every table of bytes, and the fewest of any table.
pub const BYTE_ENTRIES: u32 = 256;

/// The sizes that follow from a pixel format.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Of what goes through a table as one, in one plane.
    pub pixel_bytes: u32,
    /// Also the size of a table's entry.
    pub sample_bytes: u32,
    /// Shared memory for colour tables, which come first in it.
    pub color_bytes: u32,
    /// The frames of a picture.
    pub planes: u32,
    /// A row has [channels](Tiling::channels) side by side, each with its own tables.
    pub has_channels: bool,
    /// Only [`SmallFrames`] and [`Sparse`] look whether there is a mask. The others are compiled with and without one.
    pub is_masked: bool,
}

impl Format {
    pub const fn gray(sample_bytes: u32) -> Self {
        Self {
            pixel_bytes: sample_bytes,
            sample_bytes,
            color_bytes: 0,
            planes: 1,
            has_channels: false,
            is_masked: false,
        }
    }

    pub const fn color(channels: u32, lab: bool) -> Self {
        Self { pixel_bytes: channels, color_bytes: if lab { LAB_TABLE_BYTES } else { 0 }, ..Self::gray(1) }
    }

    pub const fn planar(lab: bool) -> Self {
        Self { planes: 3, ..Self::color(1, lab) }
    }

    pub const CHANNELS: Self = Self { has_channels: true, ..Self::gray(1) };

    pub const fn masked(self) -> Self {
        Self { is_masked: true, ..self }
    }

    #[inline(always)]
    pub const fn counting(self) -> Packing {
        self.packing(match self {
            Self { planes: 2.., .. } => 8,
            // Only in groups of four does a thread have constants for three channels and for four.
            Self { has_channels: true, .. } => 4,
            _ => 16 / self.sample_bytes,
        })
    }

    /// Blending keeps three registers per column of a group, which limits its length.
    #[inline(always)]
    pub const fn blending(self) -> Packing {
        self.packing(if self.planes > 1 { 4 } else { 8 })
    }

    /// The most threads in a block of [`LargeTiles`] or [`Blend`]. Fewer leave each the registers for 16-bit tables, a mask, planes or channels.
    pub const fn threads(self) -> u32 {
        match (self.sample_bytes == 2 || self.planes > 1, self.is_masked) {
            (false, false) if !self.has_channels => THREADS,
            (true, true) => THREADS / 8 * 5,
            _ => THREADS / 4 * 3,
        }
    }

    #[inline(always)]
    const fn packing(self, gray_len: u32) -> Packing {
        let len = if self.pixel_bytes == self.sample_bytes { gray_len } else { 4 };
        Packing { element_bytes: self.pixel_bytes, element_alignment: self.sample_bytes, len }
    }

    /// The size of a bin's entries in the four tables around a cell.
    #[inline(always)]
    pub const fn corner_bytes(self) -> u32 {
        4 * self.sample_bytes
    }
}

/// What all the kernels know.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Tiling {
    pub src: Plane,
    pub mask: Mask,
    pub across: Axis,
    pub down: Axis,
    pub field: BitField,
    pub blue_first: bool,
    pub lab_tables: u64,
    /// Entries per table: the bins, but at least [`BYTE_ENTRIES`].
    pub entries: u32,
    /// The tables of a tile, and how many of those are not alpha's.
    pub channels: u32,
    pub toned_channels: u32,
    pub limits: Limits,
}

/// A clip limit for each frame, unless the plane is absent.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Limits {
    pub plane: Plane,
    /// They are `f64`, and not `f32`.
    pub are_wide: bool,
}

/// One or more blocks count each tile. Along x, y and z a launch has the tiles, the parts of a tile, and the
/// *windows*: the ranges of bins whose counters fit in shared memory.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LargeTiles {
    pub tiling: Tiling,
    pub clipping: Clipping,
    /// A table for each channel of each tile, in frame, row and column order.
    pub tables: u64,
    pub counters: Counters,
    pub first_tile: u32,
    /// Where the blocks of a tile add up their counts, which is zero before and after the launch. If the
    /// address is 0, a tile has one part and its blocks do not cooperate: each counts all windows in turn.
    pub merged_counts: u64,
}

impl LargeTiles {
    /// A tile's share of [`merged_counts`](Self::merged_counts): its counts, then an arrival counter.
    #[inline(always)]
    pub const fn merged_bytes(entries: u32) -> u32 {
        4 * entries + 128
    }

    /// Where the counters start in shared memory. They follow the scan's words and their own sums.
    #[inline(always)]
    pub const fn counters_at(format: Format, counters: Counters) -> u32 {
        format.color_bytes + SCAN_BYTES + if counters.copies > 1 { 4 * counters.slots } else { 0 }
    }
}

/// A block counts several tiles of bytes, each channel with its own threads. Along x, y and z a launch has the
/// blocks of a row of tiles, the rows and the frames.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SmallTiles {
    pub tiling: Tiling,
    pub clipping: Clipping,
    /// As [`LargeTiles::tables`].
    pub tables: u64,
    /// A power of two, and at least a warp.
    pub threads_per_tile: u32,
    /// Pays if all blocks start while the kernel ahead is still running, or if a thread has many rows.
    pub prefetches: bool,
}

impl SmallTiles {
    /// Where the counters of one of the block's tiles start in shared memory.
    #[inline(always)]
    pub const fn counters_at(format: Format, tile: u32) -> u32 {
        format.color_bytes + tile * 4 * BYTE_ENTRIES
    }
}

/// Along x a launch has a block for each channel of each frame, of a power of two threads. Its shared memory has a `u16` for each bin of
/// each tile, which holds first the bin's count and then its entry.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SmallFrames {
    pub tiling: Tiling,
    pub clipping: Clipping,
    pub dst: Plane,
}

impl SmallFrames {
    pub const TILE_BYTES: u32 = 2 * BYTE_ENTRIES;
}

/// [`SmallTiles`] or [`SmallFrames`] by the continuous rule, with at most [`BYTE_ENTRIES`] bins. Those are the tiling's entries.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SmallContinuous {
    pub tiling: Tiling,
    pub ranges: Ranges,
    pub clip_limit: f64,
    /// The tables of tiles, as the stages apply them, or the result of frames.
    pub dst: Plane,
    pub depth: Depth,
    pub result: Depth,
    pub threads_per_tile: u32,
}

impl SmallContinuous {
    /// A frame's tables each have a word per bin, for first its count and then its upper edge. The lowest edge comes before.
    pub const COUNTS_AT: u32 = 16;

    #[inline(always)]
    pub const fn tile_bytes(bins: u32) -> u32 {
        Self::COUNTS_AT + 4 * bins.next_multiple_of(BYTE_ENTRIES / super::WARP)
    }
}

/// A value for the first and the last of a series, and one for those between.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ByPlace<T> {
    pub outer: T,
    pub inner: T,
}

/// Each row of cells is cut into *territories* of whole cells, and one or more blocks blend each territory.
/// Along x a launch has the blocks of all rows, along y the territories of a row, and along z the frames.
///
/// A block's shared memory holds its cells' tables, interleaved so that one load fetches a bin's four entries.
/// If even one cell does not fit, the block goes over its pixels once for each window of bins.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Blend {
    pub tiling: Tiling,
    /// As [`LargeTiles::tables`].
    pub tables: u64,
    pub dst: Plane,
    pub cells_per_territory: u32,
    /// By its row and then by its place in the row. Outer cells are half as large.
    pub blocks_per_territory: ByPlace<ByPlace<u32>>,
    /// After this many rows, a power of two, the source and the destination are both aligned as before.
    /// A territory has a thread for each group of so many rows.
    pub period: u32,
    /// Bins per window, a multiple of four. Without windows, all the entries of a table.
    pub window: u32,
}

impl Blend {
    /// The most groups in a row of this `width`, which may start anywhere in its first.
    #[inline(always)]
    pub const fn most_columns(format: Format, width: u32) -> u32 {
        (width + format.blending().len - 1).div_ceil(format.blending().len)
    }

    /// The blocks along x for an outer and for an inner row of cells.
    #[inline(always)]
    pub fn blocks_per_row(blocks_per_territory: ByPlace<ByPlace<u32>>) -> ByPlace<u32> {
        let most = |row: ByPlace<u32>| row.outer.max(row.inner).max(1);
        ByPlace { outer: most(blocks_per_territory.outer), inner: most(blocks_per_territory.inner) }
    }

    /// Where the interleaved tables end in shared memory. With windows, a byte for each group of the block
    /// follows, whose bits mark the pixels that are still to do.
    #[inline(always)]
    pub const fn corners_end(format: Format, cells: u32, window: u32) -> u32 {
        format.color_bytes + cells * window * format.corner_bytes()
    }
}

/// For 16-bit samples. The first kernel has a block per tile along x, which writes the tile's entry for every
/// pixel of the four cells that touch it. The second blends each pixel's four entries; along x it has a thread
/// for each column of every [`ROWS_PER_THREAD`](Self::ROWS_PER_THREAD) rows, and along y the frames.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Sparse {
    pub tiling: Tiling,
    pub clipping: Clipping,
    /// Four frames of entries for each frame of pixels. A tile picks one by whether its row and its column
    /// are odd, so the tiles around a cell never pick the same.
    pub entries: Plane,
    pub dst: Plane,
}

impl Sparse {
    pub const FORMAT: Format = Format::gray(2);
    pub const ROWS_PER_THREAD: u32 = 4;

    /// A bit per bin follows the scan's words in shared memory, and then a `u16` per word of those bits.
    #[inline(always)]
    pub const fn ranks_at(entries: u32) -> u32 {
        SCAN_BYTES + entries / 8
    }

    #[inline(always)]
    pub const fn counters_at(entries: u32) -> u32 {
        Self::ranks_at(entries) + entries / 16
    }

    /// Every pixel of a tile may have a bin of its own, and one more counter stands for no bin. A scan takes
    /// them four at a time.
    #[inline(always)]
    pub const fn counters(area: u32) -> u32 {
        (area + 1).next_multiple_of(4)
    }

    #[inline(always)]
    pub const fn shared_bytes(entries: u32, area: u32) -> u32 {
        Self::counters_at(entries) + 4 * Self::counters(area)
    }
}

/// Equalises, matches or finds Otsu's level of 16-bit frames by the ranks of [`Sparse`], each as one tile. Along x a launch
/// has a block for each channel of each.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SparseToning {
    pub tiling: Tiling,
    /// For Otsu's level, a pixel for each frame.
    pub dst: Plane,
    /// For matching: each frame's row of running totals, channel after channel.
    pub reference: Plane,
    /// The size of those: 4 or 8.
    pub reference_bytes: u32,
    /// The sign bit of signed samples.
    pub flipped_bits: u32,
}

/// A launch on a list, whose pictures are its frames. They share all but their images and the size of their tiles.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Listed<Parameters> {
    pub shared: Parameters,
    /// The address of a [`PatchLayout`](super::stages::PatchLayout) for each picture.
    pub list: u64,
    pub clip_limit: f64,
}

/// Smaller blocks leave a thread the registers for its picture's parameters.
pub const LISTED_THREADS: u32 = THREADS / 2;
