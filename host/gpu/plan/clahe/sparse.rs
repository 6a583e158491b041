//! The route for tiles with far fewer pixels than bins.

use cutone_kernels::abi::clahe::{Sparse, THREADS};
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

pub fn toning(properties: &Properties, tiles: &Tiles<'_>, frames: usize, most_threads: u32) -> Grid {
    let (blocks, shared_bytes) =
        (frames * tiles.channels, Sparse::shared_bytes(tiles.entries() as u32, tiles.area() as u32));
    let pixels_per_thread = if properties.is_filled_by(blocks) { 8 } else { 2 };
    let threads =
        power_of_two((tiles.area() / pixels_per_thread).next_power_of_two(), 4 * WARP, most_threads);
    Grid { blocks: [blocks as u32, 1, 1], threads, shared_bytes }
}
