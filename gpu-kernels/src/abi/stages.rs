//! CLAHE in three stages: count the tiles, make their tables, and apply those. They take what the
//! [fused routes](super::clahe) do not: patches of a scene, masks, lists of pictures, several channels, planar colour,
//! volumes and the continuous rule.
//!
//! An *element* is a sample or a colour pixel. Threads move four at once where those are aligned, and else one by one.
//!
//! Counts and tables have a row for each tile, with its channels one after another, and a frame for each *layer* of
//! tiles. A layer is a frame of a batch, a picture of a list, or a slab of a volume. A launch has its layers along y and z.

use bytemuck::{Pod, Zeroable};

use super::clahe::Limits;
use super::count::Counters;
use super::{MAX_CHANNELS, Mask, Plane, Ranges, WARP};
use crate::formula::clahe::{Axis, BitField, MOST_RUNS};
use crate::formula::depth::Depth;
use crate::formula::tile_table::Rule;
use crate::formula::video::Following;

/// More would leave a thread too few registers.
pub const THREADS: u32 = 512;
/// A kernel that reads its tables from global memory needs more registers.
pub const DIRECT_THREADS: u32 = 384;

/// Where an image's elements are.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Elements {
    pub plane: Plane,
    /// From one channel of a colour pixel to the next: a byte, or a plane.
    pub channel_stride: u64,
}

/// Where a patch lies along one axis of its scene.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    pub axis: Axis,
    pub origin: u32,
    pub size: u32,
    pub filler: [u32; 2],
}

/// A patch of a scene, which may be all of it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PatchLayout {
    pub src: Elements,
    pub mask: Mask,
    pub dst: Elements,
    /// Across, down and deep. The scene is a volume if its tiles are more than a frame deep.
    pub extents: [Extent; 3],
}

/// What counting and applying both know.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PatchPixels {
    pub patch: PatchLayout,
    /// If not 0, the address of a patch for each layer, which takes the place of the one above.
    pub list: u64,
    pub lab_tables: u64,
    /// Those of the continuous rule. By either rule, alpha is mapped like a pixel that a mask leaves out.
    pub ranges: Ranges,
    pub field: BitField,
    pub depth: Depth,
    pub is_blue_first: bool,
    pub has_alpha: bool,
    pub element_bytes: u32,
    /// The elements in a pixel, each of which has its own tables.
    pub channels: u32,
    pub bins: u32,
    /// The launch covers so many tiles or territories from `first` on, across, down and deep.
    pub first: [u32; 3],
    pub covered: [u32; 3],
    /// Each of those has so many blocks, and uses one for every `elements_per_part`.
    pub parts: u32,
    pub elements_per_part: u32,
}

/// How counts become tables.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TileTabling {
    pub counts: Plane,
    pub tables: Plane,
    pub rule: Rule,
    pub clip_limit: f64,
    pub limits: Limits,
    pub entry_bytes: u32,
}

/// Along x a launch has the parts of each *window* of each tile. A window is as many slots as the counters hold.
///
/// Blocks add to the counts. If those are absent, each has a whole tile, and writes its table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TileCounting {
    pub pixels: PatchPixels,
    pub tabling: TileTabling,
    pub counters: Counters,
    pub windows: u32,
}

/// Along x a launch has a block per tile of a layer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Finishing {
    pub tabling: TileTabling,
    /// As in [`PatchPixels`]. Without a list, a tile has `area` pixels.
    pub list: u64,
    pub area: u32,
    pub layers: u32,
    pub channels: u32,
    pub bins: u32,
    /// Whether the counts are left zero.
    pub clears: bool,
}

/// A *territory* is some neighbouring cells of one row. Along x a launch has the parts of each. A volume has one more
/// layer of cells than of tiles.
///
/// A kernel that *stages* copies its cells' tables to shared memory, with a bin's four entries side by side.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TileApplying {
    pub pixels: PatchPixels,
    pub tables: Plane,
    pub cells_per_territory: u32,
    /// Copies of each table entry in shared memory, against bank conflicts: a power of two, at most [`MOST_COPIES`].
    pub copies: u32,
    pub result: Depth,
    /// Whether a mask also selects what is mapped.
    pub heeds_mask: bool,
}

/// With so many copies of a continuous table, no input makes a warp's reads collide.
pub const MOST_COPIES: u32 = 8;

/// The start of a block's shared memory, behind any colour tables.
pub struct Header;

impl Header {
    /// The block's [`PatchLayout`].
    pub const PATCH_AT: u32 = 0;
    /// A continuous scale for each channel.
    pub const SCALES_AT: u32 = size_of::<PatchLayout>() as u32;
    /// For each axis, the start and the length of each run of the patch that the block works on.
    pub const RUNS_AT: u32 = Self::SCALES_AT + 16 * MAX_CHANNELS as u32;
    /// A sum for each warp, and two words to broadcast through.
    pub const SCAN_AT: u32 = (Self::RUNS_AT + 3 * MOST_RUNS * 8).next_multiple_of(16);
    pub const BYTES: u32 = Self::SCAN_AT + 8 * WARP + 16;
}

/// Follows the ranges of a video's frames. A launch has a thread per channel.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FollowingRanges {
    /// Each frame's own.
    pub ranges: Ranges,
    /// A row for each channel, with what was [followed](crate::formula::video::Followed) before the first frame.
    pub latest: Plane,
    /// Gets the same for that frame and then for each of these, as a row with a pixel for each word.
    pub followed: Plane,
    pub following: Following,
    pub frames: u32,
    pub channels: u32,
}

/// Smooths the tables of a video's frames in place. Along x a launch has a block per tile, along y its channels, and
/// shared memory holds two tables.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SmoothingTables {
    /// As in [`FollowingRanges`].
    pub followed: Plane,
    /// Gets what was followed in the last frame.
    pub latest_range: Plane,
    /// The tables of the frame before the first. They are left as those of the last.
    pub latest: Plane,
    pub tables: Plane,
    pub frames: u32,
    pub bins: u32,
    pub smoothing: f32,
}
