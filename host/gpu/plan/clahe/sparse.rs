//! The route for tiles with far fewer pixels than bins.

use cutone_kernels::abi::clahe::{Sparse, THREADS};
use cutone_kernels::abi::statistics::OTSU_THREADS;
use cutone_kernels::abi::{Grid, WARP};

use super::super::power_of_two;
use crate::driver::Properties;
use crate::job::Tiles;

const BLEND_THREADS: u32 = 256;

pub fn entries(properties: &Properties, tiles: &Tiles<'_>, frames: usize) -> Grid {
    let all_tiles = (tiles.per_frame() * frames) as u32;
    // Each thread pays for finding its place, so tiles that fill the GPU by their number get few.
    let pixels_per_thread = if properties.is_filled_by(all_tiles as usize) { 16 } else { 2 };
    let wanted = (tiles.area() / pixels_per_thread).next_power_of_two().max(tiles.entries() / 1024);
    let threads = power_of_two(wanted, WARP, THREADS);
    let shared_bytes = Sparse::shared_bytes(tiles.entries() as u32, tiles.area() as u32);
    Grid { blocks: [all_tiles, 1, 1], threads, shared_bytes }
}

pub fn blend(tiles: &Tiles<'_>, frames: usize) -> Grid {
    let threads = tiles.across.length * tiles.down.length.div_ceil(Sparse::ROWS_PER_THREAD);
    Grid {
        blocks: [threads.div_ceil(BLEND_THREADS), frames as u32, 1],
        threads: BLEND_THREADS,
        shared_bytes: 0,
    }
}

pub fn toning(properties: &Properties, tiles: &Tiles<'_>, frames: usize) -> Grid {
    block_for_each_channel(properties, tiles, frames, 8, [4 * WARP, THREADS])
}

/// Much of the search is done by every warp: 1,024 frames of 64 x 64 take 52 µs on an H200, and 86 with twice the threads.
pub fn otsu(properties: &Properties, tiles: &Tiles<'_>, frames: usize) -> Grid {
    block_for_each_channel(properties, tiles, frames, 16, [WARP, OTSU_THREADS])
}

fn block_for_each_channel(
    properties: &Properties,
    tiles: &Tiles<'_>,
    frames: usize,
    pixels_in_full_gpu: usize,
    [least_threads, most_threads]: [u32; 2],
) -> Grid {
    let (blocks, shared_bytes) =
        (frames * tiles.channels, Sparse::shared_bytes(tiles.entries() as u32, tiles.area() as u32));
    let pixels_per_thread = if properties.is_filled_by(blocks) { pixels_in_full_gpu } else { 2 };
    let threads =
        power_of_two((tiles.area() / pixels_per_thread).next_power_of_two(), least_threads, most_threads);
    Grid { blocks: [blocks as u32, 1, 1], threads, shared_bytes }
}
