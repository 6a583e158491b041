//! All of CLAHE for one small 8-bit frame in one block.

use super::corners::ScaledWeights;
use super::format::PixelFormat;
use super::table;
use crate::abi::clahe::SmallFrames;
use crate::backend::gpu;
use crate::device::group::{Group, load_single, store_single};
use crate::device::thread_group::ThreadGroup;
use crate::device::{block_share, scan, warp_share};
use crate::formula::clahe::Brightness;

const TILE_BYTES: u32 = SmallFrames::TILE_BYTES;

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &SmallFrames) {
    let (SmallFrames { tiling, clipping, dst }, packing) = (parameters, P::FORMAT.counting());
    let (across, down, frame) = (&tiling.across, &tiling.down, gpu::block_x());
    let (threads, tiles) = (ThreadGroup::of_block(), across.tiles * down.tiles);
    threads.prefetch(&tiling.src.patch(frame, 0, 0), across.length * packing.element_bytes, down.length);
    let tables = gpu::shared_memory() + P::FORMAT.color_bytes;
    for piece in block_share(tiles * TILE_BYTES / 16) {
        gpu::store_shared(tables + 16 * piece, 16, [0; 4]);
    }
    gpu::wait_for_earlier_kernels();
    P::stage(tiling, true);
    gpu::barrier();
    let (brightness, row_bytes) = (P::brightness(tiling), across.tiles * TILE_BYTES);

    let (width, height) = (across.tiles * across.tile_length, down.tiles * down.tile_length);
    let walk = threads.walk(width);
    for x in walk.columns(0, width) {
        let column = tiling.src.patch(frame, across.mirror(x) * packing.element_bytes, 0);
        let counters = tables + across.tile_of(x) * TILE_BYTES;
        let load = |y| load_single(column.row(0, down.mirror(y)), packing) as u32;
        walk.for_each_row(height, load, |y, pixel| {
            // Two counters share a word. A tile is too small for the lower one to carry.
            let bin = brightness.bin(pixel);
            gpu::add_shared(counters + down.tile_of(y) * row_bytes + bin / 2 * 4, 1 << (bin % 2 * 16));
        });
    }
    gpu::barrier();

    let clipping = &table::own_clipping(clipping, &tiling.limits, || frame);
    for tile in warp_share(tiles) {
        let at = tables + tile * TILE_BYTES + 2 * table::PER_LANE * scan::lane();
        let counts = Group::from_quad(gpu::load_shared(at, 16));
        gpu::store_shared(
            at,
            16,
            table::entries_of_lane(|bin| counts.get(2, bin) as u32, clipping, 2).quad(0, 16),
        );
    }
    gpu::barrier();

    let walk = threads.walk(across.length);
    for x in walk.columns(0, across.length) {
        let (cell, weights) = across.locate(x);
        let ([left, right], weights) = (across.tiles_around(cell), ScaledWeights::new(weights));
        let (left, right) = (tables + left * TILE_BYTES, tables + right * TILE_BYTES);
        let (from, to) = (
            tiling.src.patch(frame, x * packing.element_bytes, 0),
            dst.patch(frame, x * packing.element_bytes, 0),
        );
        let load = |y| load_single(from.row(0, y), packing) as u32;
        walk.for_each_row(down.length, load, |y, pixel| {
            let (cell, weights_down) = down.locate(y);
            let [above, below] = down.tiles_around(cell);
            let enhanced = brightness.remap(pixel, |bin| {
                let entry =
                    |row: u32, column: u32| gpu::load_shared(column + row * row_bytes + 2 * bin, 2)[0];
                weights.blend(
                    [entry(above, left), entry(above, right), entry(below, left), entry(below, right)],
                    weights_down,
                )
            });
            store_single(to.row(0, y), packing, enhanced.into());
        });
    }
}
