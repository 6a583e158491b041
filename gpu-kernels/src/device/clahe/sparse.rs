//! CLAHE of 16-bit tiles with far fewer pixels than bins, by [ranks](super::ranks) and without tables.

use super::ranks::RankedCounts;
use super::table::own_clipping;
use super::walk::{MaskedColumn, Pixels, Tile};
use crate::abi::clahe::Sparse;
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::group::{load_single, store_single};
use crate::device::thread_group::ThreadGroup;
use crate::formula::clahe::{self, Axis, Brightness};
use crate::formula::number::Number;

const PACKING: Packing = Sparse::FORMAT.counting();

/// The entries of the tiles whose row and column are odd or even as these are.
#[inline(always)]
fn entries_of(parameters: &Sparse, tile: Tile, x: u32, y: u32) -> Plane {
    parameters.entries.patch(4 * tile.frame + tile.row % 2 * 2 + tile.column % 2, 2 * x, y)
}

/// The start and the length of the two cells that touch a tile.
#[inline(always)]
fn reach(axis: &Axis, tile: u32) -> (u32, u32) {
    // Alternate lanes find one end each.
    let bound = axis.cell_start(tile + gpu::thread() % 2 * 2);
    // SAFETY: every thread of the block calls this.
    let (start, end) = unsafe { (gpu::shuffle(bound, 0), gpu::shuffle(bound, 1)) };
    (start, end - start)
}

#[inline(always)]
pub unsafe fn entries(parameters: &Sparse) {
    let load = |at| load_single(at, PACKING) as u32;
    gpu::prefer_registers_to_blocks();
    let Sparse { tiling, clipping, .. } = parameters;
    let (tile, threads) = (Tile::numbered(tiling, gpu::block_x()), ThreadGroup::of_block());
    let src = Pixels::new(&tiling.src, tile.frame, (0, 1), 2);
    threads.prefetch_tile(tiling, tile, &src);
    let counts = RankedCounts::cleared(tiling);
    gpu::wait_for_earlier_kernels();
    gpu::barrier();
    counts.count(tile, (&src, load), |pixel| tiling.field.bin(pixel));
    gpu::barrier();
    let clipping = &own_clipping(clipping, &tiling.limits, || tile.frame);
    let kept = counts.accumulate(clipping.limit);
    gpu::barrier();

    let ((left, width), (top, height)) = (reach(&tiling.across, tile.column), reach(&tiling.down, tile.row));
    let (spread, walk) = (clipping.spread(kept), threads.walk(width));
    for x in walk.columns(left, width) {
        let mut to = walk.start(&entries_of(parameters, tile, x, top));
        walk.down(&src.from(x, top), height, load, |pixel| {
            let bin = tiling.field.bin(pixel);
            store_single(to, PACKING, spread.entry(bin, counts.up_to(bin)).into());
            to += walk.step(&parameters.entries);
        });
    }
}

#[inline(always)]
pub unsafe fn blend(parameters: &Sparse) {
    const ROWS: usize = Sparse::ROWS_PER_THREAD as usize;
    let (tiling, frame) = (&parameters.tiling, gpu::block_y());
    let (index, width, height) =
        (gpu::block_x() * gpu::threads() + gpu::thread(), tiling.across.length, tiling.down.length);
    let (x, top) = (index % width, index / width * Sparse::ROWS_PER_THREAD);
    let (cell, across) = tiling.across.locate(x);
    let columns = tiling.across.tiles_around(cell);
    gpu::wait_for_earlier_kernels();

    // All loads come before the first store, so that they overlap. Those past the bottom repeat the last row.
    let mut blended = [0; ROWS];
    for row in 0..ROWS {
        let y = (top + row as u32).min(height - 1);
        let (cell, down) = tiling.down.locate(y);
        let rows = tiling.down.tiles_around(cell);
        let entry = |corner: usize| {
            let tile = Tile { frame, row: rows[corner / 2], column: columns[corner % 2] };
            (load_single(entries_of(parameters, tile, x, y).address, PACKING) as u16).to_f32()
        };
        let entry = u16::store_f32(clahe::blend([entry(0), entry(1), entry(2), entry(3)], across, down));
        blended[row] = u32::from(entry) << (tiling.field.shift % 32);
    }
    if tiling.mask.is_present() {
        let column = MaskedColumn::new(tiling, frame, &Pixels::new(&tiling.src, frame, (0, 1), 2), x);
        for row in 0..ROWS {
            let (pixel, selects) =
                column.load((top + row as u32).min(height - 1), |at| load_single(at, PACKING) as u32);
            blended[row] = if selects != 0 { blended[row] } else { pixel };
        }
    }
    for row in 0..ROWS {
        let y = top + row as u32;
        if y < height {
            store_single(parameters.dst.patch(frame, 2 * x, y).address, PACKING, blended[row].into());
        }
    }
}
