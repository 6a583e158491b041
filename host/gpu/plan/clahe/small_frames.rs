//! The route with one block for each frame.

use cutone_kernels::abi::clahe::THREADS;
use cutone_kernels::abi::{Grid, WARP};

use super::super::power_of_two;
use crate::driver::Properties;
use crate::job::Tiles;

/// Shared memory has so many bytes for each tile, and for colour tables.
pub fn grid(
    properties: &Properties,
    tiles: &Tiles<'_>,
    (tile_bytes, color_bytes): (u32, u32),
    pictures: usize,
) -> Grid {
    let (shared_bytes, frames) =
        (tiles.per_frame() as u32 * tile_bytes + color_bytes, pictures * tiles.channels);
    let work = tiles.per_frame() * (tiles.area() + tiles.entries());
    // Few frames, or tables that leave room for few blocks, need larger blocks to keep the GPU busy.
    let blocks_each = frames
        .div_ceil(properties.multiprocessors as usize)
        .min((properties.shared_bytes_per_block / shared_bytes).max(1) as usize);
    let wanted = (properties.threads_per_multiprocessor as usize / blocks_each).min(work / 16);
    let threads = power_of_two(wanted, 4 * WARP, THREADS);
    Grid { blocks: [frames as u32, 1, 1], threads, shared_bytes }
}
