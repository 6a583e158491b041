//! Builds the tables of small 8-bit tiles, with a warp or a few for each tile.

use super::format::PixelFormat;
use super::table;
use super::walk::Tile;
use crate::abi::WARP;
use crate::abi::clahe::{BYTE_ENTRIES, SmallTiles};
use crate::backend::gpu;
use crate::device::stepping;
use crate::device::thread_group::ThreadGroup;
use crate::formula::clahe::Brightness;

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &SmallTiles) {
    if P::FORMAT.color_bytes > 0 {
        gpu::prefer_registers_to_blocks();
    }
    let (SmallTiles { tiling, clipping, threads_per_tile: size, .. }, packing) =
        (parameters, P::FORMAT.counting());
    let threads = ThreadGroup { rank: gpu::thread() & (size - 1), size: *size };
    let shift = (size | 1).ilog2();
    let team_index = gpu::thread() >> shift;
    let column = gpu::block_x() * (gpu::threads() >> shift) + team_index;
    // A row's last block may have threads to spare. They count the last tile again, and write nothing.
    let tile =
        Tile { frame: gpu::block_z(), row: gpu::block_y(), column: column.min(tiling.across.tiles - 1) };
    if parameters.prefetches {
        threads.prefetch_tile(tiling, tile, packing);
    }
    let counters = gpu::shared_memory() + SmallTiles::counters_at(P::FORMAT, team_index);
    for four in stepping(threads.rank, BYTE_ENTRIES / 4, threads.size) {
        gpu::store_shared(counters + 16 * four, 16, [0; 4]);
    }
    gpu::wait_for_earlier_kernels();
    P::stage(tiling, false);
    gpu::barrier();
    let brightness = P::brightness(tiling);
    threads.visit_tile(tiling, tile, packing, |pixel| {
        gpu::increment_shared(counters + 4 * brightness.bin(pixel))
    });
    gpu::barrier();
    if column == tile.column && threads.rank < WARP {
        table::write_bytes(
            gpu::widen_shared(counters),
            false,
            &table::own_clipping(clipping, &tiling.limits, || tile.frame),
            parameters.tables,
            tile.number(tiling),
        );
    }
}
