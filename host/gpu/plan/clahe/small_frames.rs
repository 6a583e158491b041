//! The route with one block for each frame.

use cutone_kernels::abi::clahe::{Format, SmallFrames, THREADS};
use cutone_kernels::abi::{Grid, WARP};

use super::super::power_of_two;
use crate::driver::Properties;
use crate::job::Tiles;

/// In larger tiles the pixels outweigh the tables, and the other route moves pixels faster.
const LARGEST_TILE: usize = 128;
/// A block is done with this many pixels and entries before a second launch would have started.
const QUICK_WORK: usize = 1 << 15;

/// `None` where another route is faster.
pub fn grid(properties: &Properties, tiles: &Tiles<'_>, format: Format, frames: usize) -> Option<Grid> {
    let shared_bytes =
        (tiles.per_frame() as u32).checked_mul(SmallFrames::TILE_BYTES)?.checked_add(format.color_bytes)?;
    let work = tiles.per_frame() * (tiles.area() + tiles.entries());
    let is_faster = tiles.area() <= LARGEST_TILE
        && (work <= QUICK_WORK || 2 * frames >= properties.multiprocessors as usize);
    // The kernel finds a position's tile in `f32`.
    let is_exact = [tiles.across, tiles.down].iter().all(|axis| axis.tiles * axis.tile_length <= 1 << 16);
    let fits = is_exact && shared_bytes <= properties.shared_bytes_per_block;
    // Few frames, or tables that leave room for few blocks, need larger blocks to keep the GPU busy.
    let blocks_each = frames
        .div_ceil(properties.multiprocessors as usize)
        .min((properties.shared_bytes_per_block / shared_bytes).max(1) as usize);
    let wanted = (properties.threads_per_multiprocessor as usize / blocks_each).min(work / 16);
    let threads = power_of_two(wanted, 4 * WARP, THREADS);
    (is_faster && fits).then_some(Grid { blocks: [frames as u32, 1, 1], threads, shared_bytes })
}
