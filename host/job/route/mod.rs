//! The one place that chooses how CLAHE of whole pictures runs. Every route gives the same bytes.
//!
//! The figures are microseconds on an H100, for photographs in 8x8 tiles.

#[cfg(test)]
mod tests;

use cutone_kernels::abi::clahe::{BYTE_ENTRIES, SmallContinuous, SmallFrames, Sparse};
use cutone_kernels::formula::color::LAB_TABLE_BYTES;
use cutone_kernels::formula::tile_table::Rule;

use super::{ColorSpace, TileGrid};
use crate::driver::Properties;
use crate::runtime::{frame_chunks, packed_bytes};

/// All but the stages are *fused*: they serve only whole pictures, and keep no counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Counts, tables and their use as separate steps. It serves every input on every device.
    Stages,
    /// The CPU's loops for one table per tile.
    CpuTiles,
    /// One or more blocks make each tile's table, and a second launch blends.
    LargeTiles,
    /// A block makes the tables of several tiles, and a second launch blends.
    SmallTiles,
    /// A block enhances a whole frame, whose tables stay in shared memory.
    SmallFrames,
    /// No tables are made, only the four entries that each pixel reads.
    Sparse,
    /// [`SmallTiles`](Self::SmallTiles) for pictures of different sizes.
    Listed,
    /// The channels are split, enhanced as gray pictures and merged.
    ByChannel,
    /// The continuous rule's tables as in [`SmallTiles`](Self::SmallTiles), which the stages then apply.
    ContinuousTiles,
    /// [`SmallFrames`](Self::SmallFrames) by the continuous rule.
    ContinuousFrames,
}

/// All that the choice depends on, beside the device.
#[derive(Clone, Copy)]
pub struct RouteInput {
    /// Of a list, the picture with the largest tiles.
    scene: TileGrid,
    is_masked: bool,
    /// Its tables are wanted beyond the call.
    is_video: bool,
    list: Option<ListSizes>,
}

#[derive(Clone, Copy)]
struct ListSizes {
    pictures: usize,
    /// The pixels in a tile, summed over the pictures.
    tile_areas: usize,
    longest_side: u32,
}

impl RouteInput {
    /// A picture, a batch or a volume.
    pub fn batch(scene: &TileGrid, is_masked: bool) -> Self {
        Self { scene: *scene, is_masked, is_video: false, list: None }
    }

    pub fn video(self, is_video: bool) -> Self {
        Self { is_video, ..self }
    }

    /// Pictures that a GPU takes in one launch. It `is_masked` if any of them is.
    pub fn list<'a>(largest: &TileGrid, all: impl Iterator<Item = &'a TileGrid>, is_masked: bool) -> Self {
        let mut sizes = ListSizes { pictures: 0, tile_areas: 0, longest_side: 0 };
        for scene in all {
            sizes.pictures += 1;
            sizes.tile_areas += scene.area();
            sizes.longest_side = scene.axes.iter().map(|axis| axis.length).fold(sizes.longest_side, u32::max);
        }
        Self { scene: *largest, is_masked, is_video: false, list: Some(sizes) }
    }
}

/// Batches with tiles of 121 pixels take 106 as small frames and 122 as small tiles. With 256, they take 85 and 63.
const LARGEST_TILE_OF_SMALL_FRAME: usize = 128;
/// A block is done with this many pixels and entries before a second launch would have started.
const QUICK_WORK: usize = 1 << 15;
/// At this area, small and large tiles of one frame both take 6. At twice that, small tiles take 10.5, large 9.4.
const LARGEST_SMALL_TILE: usize = 1 << 14;
/// In 256 frames, both take 76 at this area. At twice that, small tiles take 111, large 97.
const LARGEST_SMALL_TILE_IN_FULL_GPU: usize = 1 << 11;
/// The listed route never shares a tile among blocks, as a short list of large pictures needs to fill the GPU.
const LARGEST_LISTED_TILE: usize = 1 << 15;
/// The stages give each picture as many blocks as it needs, which pays if one is larger than this many times the mean.
const MOST_OVER_MEAN: usize = 4;
/// Kernels that find a position's tile in `f32` are exact below this length.
const EXACT_LENGTH: u32 = 1 << 16;

/// `gpu` is `None` on the CPU.
pub fn route(
    &RouteInput { ref scene, is_masked, is_video, list }: &RouteInput,
    gpu: Option<&Properties>,
) -> Route {
    let is_exact = scene.rule == Rule::Clipped && scene.toned_channels > 0;
    let has_one_table_and_plane = is_exact && scene.planes == 1 && scene.channels() == 1;
    let has_bytes = scene.pixel_type.sample_bytes() == 1;
    let has_plain_bytes = has_bytes && scene.color.is_none() && scene.bins() == BYTE_ENTRIES as usize;
    let Some(gpu) = gpu else {
        return if has_one_table_and_plane && !is_masked { Route::CpuTiles } else { Route::Stages };
    };
    if let Some(list) = list {
        let is_listed =
            has_one_table_and_plane && has_plain_bytes && !is_masked && can_share_a_plan(scene, list);
        return if is_listed { Route::Listed } else { Route::Stages };
    }
    let has_few_tones = scene.is_continuous() && !scene.is_volume() && scene.bins() <= BYTE_ENTRIES as usize;
    match () {
        () if has_few_tones && !is_video && has_small_frames(scene, gpu) => Route::ContinuousFrames,
        () if has_few_tones && has_small_tiles(scene, gpu) => Route::ContinuousTiles,
        () if matches!(scene.rule, Rule::Equalized(_)) && !has_bytes && ranks_fit(scene, gpu) => {
            Route::Sparse
        }
        () if !is_exact || scene.planes > 3 => Route::Stages,
        () if scene.channels() > 1 && !has_plain_bytes => Route::ByChannel,
        () if has_bytes && has_small_frames(scene, gpu) => Route::SmallFrames,
        () if has_bytes && has_small_tiles(scene, gpu) => Route::SmallTiles,
        () if !has_bytes && is_sparse(scene, gpu) => Route::Sparse,
        () => Route::LargeTiles,
    }
}

/// Whether a list's pictures are small and alike enough for one plan, and their tables fit one chunk of scratch.
fn can_share_a_plan(largest: &TileGrid, ListSizes { pictures, tile_areas, longest_side }: ListSizes) -> bool {
    largest.area() <= LARGEST_LISTED_TILE
        && largest.area() * pictures <= MOST_OVER_MEAN * tile_areas
        && longest_side < EXACT_LENGTH
        && frame_chunks(pictures, packed_bytes([largest.tables(), largest.counts()])).count() == 1
}

fn has_small_frames(scene: &TileGrid, gpu: &Properties) -> bool {
    let (tile_bytes, color_bytes) = match scene.color {
        _ if scene.is_continuous() => (SmallContinuous::tile_bytes(scene.bins() as u32), 0),
        Some((ColorSpace::Lab, _)) => (SmallFrames::TILE_BYTES, LAB_TABLE_BYTES),
        _ => (SmallFrames::TILE_BYTES, 0),
    };
    let shared_bytes = scene.tiles_per_layer() * tile_bytes as usize + color_bytes as usize;
    let work = scene.tiles_per_layer() * (scene.area() + BYTE_ENTRIES as usize);
    scene.area() <= LARGEST_TILE_OF_SMALL_FRAME
        && (work <= QUICK_WORK || 2 * scene.layers() * scene.channels() >= gpu.multiprocessors as usize)
        && scene.axes[..2].iter().all(|axis| axis.tiles * axis.tile_length <= EXACT_LENGTH)
        && shared_bytes <= gpu.shared_bytes_per_block as usize
}

fn has_small_tiles(scene: &TileGrid, gpu: &Properties) -> bool {
    let is_full = gpu.is_filled_by(scene.tiles_per_layer() * scene.layers() * scene.channels());
    scene.area() <= if is_full { LARGEST_SMALL_TILE_IN_FULL_GPU } else { LARGEST_SMALL_TILE }
}

/// The route keeps four entries per pixel. With a pixel for every four bins that is the memory of tables, and four frames of 16 bits
/// take 64, against 121 as large tiles. With all 16 bits twice that memory pays: 4,096 tiles of 32,400 pixels take 1,911,
/// against 2,814.
fn is_sparse(scene: &TileGrid, gpu: &Properties) -> bool {
    let bins_per_pixel = if scene.bins() == 1 << 16 { 2 } else { 4 };
    scene.area() <= scene.bins().max(BYTE_ENTRIES as usize) / bins_per_pixel && ranks_fit(scene, gpu)
}

fn ranks_fit(scene: &TileGrid, gpu: &Properties) -> bool {
    let entries = (scene.bins() as u32).max(BYTE_ENTRIES);
    scene.area() < entries as usize
        && Sparse::shared_bytes(entries, scene.area() as u32) <= gpu.shared_bytes_per_block
}
