//! CLAHE for tiles with far fewer pixels than bins, at a cost that follows the pixels.
//!
//! A tile marks the bins that it uses in a bitmap. The number of marks up to a bin is the bin's *rank*. Counts
//! and their running totals are kept by rank, so they need no more room than the tile has pixels.

use super::table::{clipped, own_clipping};
use super::walk::Tile;
use crate::abi::clahe::Sparse;
use crate::abi::statistics::SCAN_BYTES;
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::block_share;
use crate::device::group::{Group, load_single, store_single};
use crate::device::scan::BinScan;
use crate::device::thread_group::ThreadGroup;
use crate::formula::clahe::{self, Axis, Brightness};
use crate::formula::number::Number;

const PACKING: Packing = Sparse::FORMAT.counting();

/// The bins in use, in shared memory.
struct Marks {
    bits: u32,
    /// For each word of `bits`, the marks in the words before it.
    ranks: u32,
}

impl Marks {
    #[inline(always)]
    unsafe fn mark(&self, bin: u32) {
        gpu::or_shared(self.bits + 4 * (bin / 32), 1 << (bin % 32));
    }

    /// The block fills in the ranks. A barrier must follow.
    #[inline(always)]
    unsafe fn number(&self, entries: u32) {
        let marks = |word: u32| {
            let [a, b, c, d] = gpu::load_shared(self.bits + 4 * word, 16);
            [a.count_ones(), b.count_ones(), c.count_ones(), d.count_ones()]
        };
        BinScan::<_, _, 1>::new(entries / 32, gpu::shared_memory(), marks).for_each(
            |word, before, so_far| {
                let rank = |k: u32| if k == 0 { before } else { so_far[k as usize - 1] };
                let ranks = Group::from_fn(Packing::samples(2, 4), |k| rank(k).into());
                gpu::store_shared(self.ranks + 2 * word, 8, ranks.quad(0, 8));
            },
        );
    }

    /// How many of the bins up to and including `bin` are in use.
    #[inline(always)]
    unsafe fn rank(&self, bin: u32) -> u32 {
        let bits = gpu::load_shared(self.bits + 4 * (bin / 32), 4)[0];
        gpu::load_shared(self.ranks + 2 * (bin / 32), 2)[0] + (bits << (31 - bin % 32)).count_ones()
    }
}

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
    gpu::prefer_registers_to_blocks();
    let Sparse { tiling, clipping, .. } = parameters;
    let (tile, threads) = (Tile::numbered(tiling, gpu::block_x()), ThreadGroup::of_block());
    threads.prefetch_tile(tiling, tile, PACKING);
    let (shared, area) = (gpu::shared_memory(), tiling.across.tile_length * tiling.down.tile_length);
    let marks = Marks { bits: shared + SCAN_BYTES, ranks: shared + Sparse::ranks_at(tiling.entries) };
    let counters = shared + Sparse::counters_at(tiling.entries);
    for (start, bytes) in [(marks.bits, tiling.entries / 8), (counters, 4 * Sparse::counters(area))] {
        for piece in block_share(bytes / 16) {
            gpu::store_shared(start + 16 * piece, 16, [0; 4]);
        }
    }
    gpu::wait_for_earlier_kernels();
    gpu::barrier();

    threads.visit_tile(tiling, tile, PACKING, |pixel| marks.mark(tiling.field.bin(pixel)));
    gpu::barrier();
    marks.number(tiling.entries);
    gpu::barrier();
    let counter = |bin: u32| counters + 4 * marks.rank(bin);
    threads
        .visit_tile(tiling, tile, PACKING, |pixel| gpu::increment_shared(counter(tiling.field.bin(pixel))));
    gpu::barrier();

    // Each counter becomes the running total of the clipped counts.
    let clipping = &own_clipping(clipping, &tiling.limits, || tile.frame);
    let counts = |rank| clipped(gpu::widen_shared(counters), rank, clipping);
    let scan = BinScan::<_, _, 1>::new(Sparse::counters(area), shared, counts);
    scan.for_each(|rank, _, kept| gpu::store_shared(counters + 4 * rank, 16, kept));
    gpu::barrier();

    let ((left, width), (top, height)) = (reach(&tiling.across, tile.column), reach(&tiling.down, tile.row));
    let (spread, walk) = (clipping.spread(scan.total), threads.walk(width));
    for x in walk.columns(left, width) {
        let mut to = walk.start(&entries_of(parameters, tile, x, top));
        walk.down(&tiling.src.patch(tile.frame, 2 * x, top), height, PACKING, |pixel| {
            let bin = tiling.field.bin(pixel);
            store_single(to, PACKING, spread.entry(bin, gpu::load_shared(counter(bin), 4)[0]).into());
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
        blended[row] = u16::store_f32(clahe::blend([entry(0), entry(1), entry(2), entry(3)], across, down));
    }
    for row in 0..ROWS {
        let y = top + row as u32;
        if y < height {
            let pixel = u64::from(blended[row]) << (tiling.field.shift % 32);
            store_single(parameters.dst.patch(frame, 2 * x, y).address, PACKING, pixel);
        }
    }
}
