//! Builds the tables of small 8-bit tiles, with a warp or a few for each tile.

use super::format::PixelFormat;
use super::table;
use super::walk::Tile;
use crate::abi::WARP;
use crate::abi::clahe::{BYTE_ENTRIES, Format, SmallTiles, Tiling};
use crate::backend::gpu;
use crate::device::lanes::pixel_and_channel;
use crate::device::stepping;
use crate::device::thread_group::ThreadGroup;
use crate::formula::clahe::Brightness;

/// The threads that count one channel of a tile.
pub struct TileTeam {
    pub threads: ThreadGroup,
    pub tile: Tile,
    pub channel: u32,
    pub counters: u32,
    /// A row's last block may have threads to spare. They count the last tile again, and write nothing.
    pub is_spare: bool,
}

impl TileTeam {
    #[inline(always)]
    pub fn of_thread(tiling: &Tiling, format: Format, channels: u32, size: u32) -> Self {
        let (threads, shift) = (ThreadGroup { rank: gpu::thread() & (size - 1), size }, (size | 1).ilog2());
        let index = gpu::thread() >> shift;
        let (column, channel) =
            pixel_and_channel(gpu::block_x() * (gpu::threads() >> shift) + index, channels);
        let tile =
            Tile { frame: gpu::block_z(), row: gpu::block_y(), column: column.min(tiling.across.tiles - 1) };
        let counters = gpu::shared_memory() + SmallTiles::counters_at(format, index);
        Self { threads, tile, channel, counters, is_spare: column != tile.column }
    }

    /// A barrier must follow.
    #[inline(always)]
    pub unsafe fn clear(&self) {
        for four in stepping(self.threads.rank, BYTE_ENTRIES / 4, self.threads.size) {
            gpu::store_shared(self.counters + 16 * four, 16, [0; 4]);
        }
    }
}

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &SmallTiles) {
    if P::FORMAT.color_bytes > 0 || P::FORMAT.is_masked || P::FORMAT.planes > 1 {
        gpu::prefer_registers_to_blocks();
    }
    let SmallTiles { tiling, clipping, threads_per_tile, .. } = parameters;
    let team @ TileTeam { threads, tile, channel, counters, .. } =
        TileTeam::of_thread(tiling, P::FORMAT, P::channels(tiling), *threads_per_tile);
    if parameters.prefetches && channel == 0 {
        threads.prefetch_tile(tiling, tile, &P::pixels(tiling, &tiling.src, tile.frame, 0));
    }
    team.clear();
    gpu::wait_for_earlier_kernels();
    P::stage(tiling, false);
    gpu::barrier();
    let (brightness, pixels) = (P::brightness(tiling), P::pixels(tiling, &tiling.src, tile.frame, channel));
    let src = (&pixels, |at| P::load(&tiling.src, at));
    let count = |pixel| gpu::increment_shared(counters + 4 * brightness.bin(pixel));
    match P::FORMAT.is_masked {
        true => threads.visit_selected(tiling, tile, src, count),
        false => threads.visit_tile(tiling, tile, src, count),
    }
    gpu::barrier();
    if !team.is_spare && threads.rank < WARP {
        table::write_bytes(
            gpu::widen_shared(counters),
            false,
            &table::own_clipping(clipping, &tiling.limits, || tile.frame),
            parameters.tables,
            tile.number(tiling) * P::channels(tiling) + channel,
        );
    }
}
