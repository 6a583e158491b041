//! Which pixels a block of the blend works on.

use crate::abi::clahe::{Blend, ByPlace};
use crate::backend::gpu;
use crate::device::scan;
use crate::device::thread_group::ThreadGroup;

/// Neighbouring cells in one row of cells, and the bounds of their pixels. Across, each channel counts as a pixel.
#[derive(Clone, Copy)]
pub struct Territory {
    pub frame: u32,
    pub row: u32,
    pub first_cell: u32,
    pub cells: u32,
    pub left: u32,
    pub right: u32,
    pub top: u32,
    pub bottom: u32,
    pub threads: ThreadGroup,
}

/// The frames that were counted last are the likeliest to be in the L2 cache, so they come first.
#[inline(always)]
pub fn frame() -> u32 {
    gpu::blocks_z() - 1 - gpu::block_z()
}

impl Territory {
    /// `None` if the block has nothing to do.
    #[inline(always)]
    pub unsafe fn of_block(parameters: &Blend, channels: u32) -> Option<Self> {
        let (Blend { blocks_per_territory, cells_per_territory, .. }, tiling) =
            (*parameters, &parameters.tiling);
        let per_row = Blend::blocks_per_row(blocks_per_territory);
        // The first and the last row of cells have their own number of blocks.
        let past_first = gpu::block_x().saturating_sub(per_row.outer);
        let later_row = (1 + past_first / per_row.inner).min(tiling.down.tiles);
        let (row, part) = if gpu::block_x() < per_row.outer {
            (0, gpu::block_x())
        } else {
            (later_row, past_first - (later_row - 1) * per_row.inner)
        };
        let is_outer_row = row == 0 || row == tiling.down.tiles;
        let is_outer_column = gpu::block_y() == 0 || gpu::block_y() + 1 == gpu::blocks_y();
        let in_row = |row: ByPlace<u32>| if is_outer_column { row.outer } else { row.inner };
        let (outer, inner) = (in_row(blocks_per_territory.outer), in_row(blocks_per_territory.inner));
        let blocks = if is_outer_row { outer } else { inner };

        let first_cell = gpu::block_y() * cells_per_territory;
        let cells = cells_per_territory.min(tiling.across.tiles + 1 - first_cell);
        // Four lanes find one bound each.
        let is_end = scan::lane() & 1;
        let (axis, cell) = if scan::lane() & 2 == 0 {
            (tiling.across, first_cell + is_end * cells)
        } else {
            (tiling.down, row + is_end)
        };
        let bound = axis.cell_start(cell);
        let (left, right) = (gpu::shuffle(bound, 0) * channels, gpu::shuffle(bound, 1) * channels);
        let (top, bottom) = (gpu::shuffle(bound, 2), gpu::shuffle(bound, 3));
        let threads = ThreadGroup::of_blocks(part, blocks);
        (part < blocks && left < right && top < bottom).then_some(Self {
            frame: frame(),
            row,
            first_cell,
            cells,
            left,
            right,
            top,
            bottom,
            threads,
        })
    }
}
