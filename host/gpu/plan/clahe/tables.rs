//! The kernels that build a table per tile.

use cutone_kernels::abi::clahe::{Format, LISTED_THREADS, LargeTiles, SmallTiles, THREADS};
use cutone_kernels::abi::count::Counters;
use cutone_kernels::abi::statistics::SCAN_BYTES;
use cutone_kernels::abi::{Grid, WARP};

use super::super::count::{counters, slots_in};
use super::super::power_of_two;
use super::block;
use crate::driver::Properties;
use crate::job::Tiles;

/// Tiles whose blocks need more room than this to merge their counts take several launches.
const MERGING_BUDGET: u32 = 32 << 20;
/// A smaller part of a tile does not repay merging its counts with the other parts'.
const LEAST_GROUPS_PER_PART: usize = 2048;
/// Merging a bin costs about as much as counting this many pixels.
const PIXELS_PER_MERGED_BIN: usize = 8;
/// A multiprocessor holds this many blocks, so with as many tiles for each, a warp per tile still fills it.
const MOST_RESIDENT_BLOCKS: u32 = 32;
const LISTED_PIXELS_PER_THREAD: usize = 32;
const SMALL_BLOCK_THREADS: u32 = 256;
/// A tile of at most this many groups is counted sooner by one block than by several.
const MOST_GROUPS_UNSHARED: usize = 8192;

pub struct SmallPlan {
    pub grid: Grid,
    pub threads_per_tile: u32,
    pub prefetches: bool,
}

pub fn small(properties: &Properties, tiles: &Tiles<'_>, format: Format, frames: usize) -> SmallPlan {
    let all_tiles = (tiles.per_frame() * tiles.channels * frames) as u32;
    // A warp per tile wastes the least. More threads are for keeping the GPU busy with few tiles.
    let spare_threads = properties.multiprocessors * properties.threads_per_multiprocessor / all_tiles;
    let threads_per_tile = power_of_two((spare_threads as usize).min(tiles.area() / 4), WARP, THREADS);
    small_with(tiles, format, frames, threads_per_tile, !properties.is_filled_by(all_tiles as usize))
}

fn small_with(
    tiles: &Tiles<'_>,
    format: Format,
    frames: usize,
    threads_per_tile: u32,
    prefetches: bool,
) -> SmallPlan {
    let in_row = tiles.across.tiles * tiles.channels as u32;
    let blocks = in_row.div_ceil((SMALL_BLOCK_THREADS / threads_per_tile).max(1));
    let tiles_per_block = in_row.div_ceil(blocks);
    let shared_bytes = SmallTiles::counters_at(format, tiles_per_block);
    let grid = Grid {
        blocks: [blocks, tiles.down.tiles, frames as u32],
        threads: tiles_per_block * threads_per_tile,
        shared_bytes,
    };
    SmallPlan { grid, threads_per_tile, prefetches }
}

pub struct LargePlan {
    /// For the longest launch.
    pub grid: Grid,
    pub counters: Counters,
    /// Zero where blocks do not merge their counts.
    pub merged_bytes: u32,
}

pub fn large(properties: &Properties, tiles: &Tiles<'_>, format: Format, frames: usize) -> LargePlan {
    let (entries, all_tiles) =
        ((tiles.entries() * tiles.channels) as u32, (tiles.per_frame() * frames) as u32);
    let elements = tiles.area() * tiles.channels;
    let room = properties.shared_bytes_per_block - format.color_bytes - SCAN_BYTES;
    let windows = entries.div_ceil(slots_in(room)).next_power_of_two();
    let slots = entries / windows;

    let groups = elements / format.counting().len as usize;
    let spare_blocks = properties.multiprocessors / (all_tiles * windows);
    let worthwhile = if groups * (1 + usize::from(format.is_masked)) > MOST_GROUPS_UNSHARED {
        groups / LEAST_GROUPS_PER_PART
    } else {
        1
    };
    let parts = (spare_blocks as usize).min(worthwhile).max(1);
    // Few tiles need many threads each to keep the memory busy. Many tiles do that by themselves.
    let is_crowd_of_bytes = all_tiles >= MOST_RESIDENT_BLOCKS * properties.multiprocessors
        && format.counting().len == 16
        && !format.is_masked;
    let (groups_per_thread, least_threads) = match spare_blocks {
        0 if is_crowd_of_bytes => (8, WARP),
        0 => (4, 2 * WARP),
        _ => (1, 2 * WARP),
    };
    let wanted = (groups / parts / groups_per_thread).next_power_of_two().max(slots as usize / 16);
    let threads = block(format, power_of_two(wanted, least_threads, THREADS));
    // Copies are summed into one more. With windows, there is no room for a second.
    let counters = counters(slots, elements / parts, room.saturating_sub(4 * slots).max(256));

    let recounted_pixels = (windows as usize - 1) * (tiles.area() + slots as usize);
    let merges = parts > 1 || recounted_pixels > PIXELS_PER_MERGED_BIN * entries as usize;
    let merged_per_tile = if merges { LargeTiles::merged_bytes(entries) } else { 0 };
    let per_launch =
        MERGING_BUDGET.checked_div(merged_per_tile).map_or(all_tiles, |most| most.min(all_tiles));
    let shared_bytes = LargeTiles::counters_at(format, counters) + counters.bytes();
    let grid = Grid { blocks: [per_launch, parts as u32, windows], threads, shared_bytes };
    LargePlan { grid, counters, merged_bytes: per_launch * merged_per_tile }
}

/// For a list of gray pictures, the largest of which has these `tiles`.
pub fn listed(properties: &Properties, tiles: &Tiles<'_>, pictures: usize) -> SmallPlan {
    let plan = small(properties, tiles, Format::gray(1), pictures);
    // The launch lasts as long as its largest tile, so tiles get more threads than keeping the GPU busy would need.
    let threads_per_tile = power_of_two(
        (tiles.area() / LISTED_PIXELS_PER_THREAD).max(plan.threads_per_tile as usize),
        WARP,
        LISTED_THREADS,
    );
    // A thread has too few loads in flight to hide the memory's delay, so it prefetches even in a full GPU.
    small_with(tiles, Format::gray(1), pictures, threads_per_tile, true)
}
