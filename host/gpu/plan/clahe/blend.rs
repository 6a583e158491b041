//! The kernels that send pixels through their tables.

use cutone_kernels::abi::clahe::{Blend, ByPlace, Format, LISTED_THREADS, THREADS, Tiling};
use cutone_kernels::abi::{Grid, Plane, WARP};
use cutone_kernels::formula::clahe::Axis;

use super::super::power_of_two;
use super::block;
use crate::driver::Properties;
use crate::job::{Picture, Tiles};
use crate::layout::Layout;

/// The shared memory that a block spends on more than one cell.
const STAGING_BUDGET: u32 = 32 << 10;
/// With windows, the marks of the pixels still to do take at most this fraction of shared memory.
const MARKS_SHARE: u32 = 7;
/// The blocks of a list differ in their work, which many small ones even out.
const LISTED_BLOCKS_EACH: u32 = 16;

pub struct BlendPlan {
    pub grid: Grid,
    cells_per_territory: u32,
    blocks_per_territory: ByPlace<ByPlace<u32>>,
    period: u32,
    window: u32,
}

impl BlendPlan {
    pub fn parameters(&self, tiling: Tiling, tables: u64, dst: Plane) -> Blend {
        let Self { cells_per_territory, blocks_per_territory, period, window, .. } = *self;
        Blend { tiling, tables, dst, cells_per_territory, blocks_per_territory, period, window }
    }
}

/// What a plan has to cover.
pub struct Extents {
    /// Of the territories, at most.
    widths: ByPlace<u32>,
    heights: ByPlace<u32>,
    /// The bits of every image's pitch.
    pitches: usize,
    pixels: usize,
    frames: usize,
    is_list: bool,
}

/// Whole rows of pixels are the fastest to move, but large tables are best used one cell at a time.
fn cells_per_territory(tiles: &Tiles<'_>, format: Format) -> u32 {
    let cells = tiles.across.tiles + 1;
    cells.div_ceil(cells.div_ceil((STAGING_BUDGET / cell_bytes(tiles, format)).max(1)))
}

fn cell_bytes(tiles: &Tiles<'_>, format: Format) -> u32 {
    (tiles.channels * tiles.entries()) as u32 * format.corner_bytes()
}

impl Extents {
    pub fn of_batch(tiles: &Tiles<'_>, format: Format, src: &Layout, dst: &Layout) -> Self {
        let (widths, frames) =
            (longest(tiles.across, cells_per_territory(tiles, format)), dst.shape.frames / tiles.planes);
        let mask = tiles.mask.filter(|_| !format.has_channels);
        Self {
            widths: for_both(widths, |width| width * tiles.channels as u32),
            heights: longest(tiles.down, 1),
            pitches: src.pitch | dst.pitch | mask.map_or(0, |mask| mask.pitch),
            pixels: dst.shape.area() * tiles.channels * frames,
            frames,
            is_list: false,
        }
    }

    /// The pictures have the grid of these `tiles`, and sides below 2^16.
    pub fn of_list(tiles: &Tiles<'_>, format: Format, pictures: &[Picture<'_>]) -> Self {
        let longest = |side: usize, cells: u32| {
            let axes = pictures.iter().map(|picture| picture.scene.axes[side]);
            let most = axes.map(|axis| axis.most_in(cells)).fold(0, u32::max);
            ByPlace { outer: most, inner: most }
        };
        Self {
            widths: longest(0, cells_per_territory(tiles, format)),
            heights: longest(1, 1),
            pitches: pictures
                .iter()
                .fold(0, |bits, Picture { target, .. }| bits | target.src().pitch | target.dst.pitch),
            pixels: pictures.iter().map(|picture| picture.target.dst.shape.area()).sum(),
            frames: pictures.len(),
            is_list: true,
        }
    }
}

/// The greatest lengths of the outer and the inner territories along an axis.
fn longest(axis: Axis, cells_per_territory: u32) -> ByPlace<u32> {
    let (last, mut longest, mut start) =
        (axis.tiles / cells_per_territory, ByPlace { outer: 0, inner: 0 }, 0);
    for territory in 0..=last {
        let end = axis.cell_start((territory + 1) * cells_per_territory);
        let kept = if territory == 0 || territory == last { &mut longest.outer } else { &mut longest.inner };
        (*kept, start) = ((*kept).max(end - start), end);
    }
    longest
}

fn for_both<T, U>(values: ByPlace<T>, map: impl Fn(T) -> U) -> ByPlace<U> {
    ByPlace { outer: map(values.outer), inner: map(values.inner) }
}

pub fn plan(properties: &Properties, tiles: &Tiles<'_>, format: Format, extents: &Extents) -> BlendPlan {
    let Extents { widths, heights, pitches, pixels, frames, is_list } = *extents;
    let (packing, entries, room) =
        (format.blending(), tiles.entries() as u32, properties.shared_bytes_per_block);
    let (cells, cell_bytes) = (tiles.across.tiles + 1, cell_bytes(tiles, format));
    let has_windows = Blend::corners_end(format, 1, entries) > room;
    let cells_per_territory = cells_per_territory(tiles, format);
    let (territories, pitches) = (cells.div_ceil(cells_per_territory), pitches as u32 | packing.alignment());
    let period = packing.alignment() >> pitches.trailing_zeros();

    // Each block stages its own tables, so there are no more blocks than fill the GPU once.
    let blocks_each = if is_list {
        LISTED_BLOCKS_EACH
    } else if territories > 1 && 2 * cell_bytes < room {
        2
    } else {
        1
    };
    let all_groups = pixels / packing.len as usize;
    let fair_share =
        (all_groups / (properties.multiprocessors * blocks_each) as usize).max(4 * WARP as usize);
    let groups = |width: u32, height: u32| width as usize * height as usize / packing.len as usize;
    let largest = groups(widths.outer.max(widths.inner), heights.outer.max(heights.inner));
    // Where blocks outnumber multiprocessors, small ones overlap their staging with the others' work.
    let most_threads =
        if largest >= fair_share { (THREADS / blocks_each).max(4 * WARP) } else { THREADS / 4 };
    let least_threads = power_of_two((cells_per_territory * cell_bytes / 128) as usize, 2 * WARP, THREADS);
    let wanted = if largest >= fair_share { fair_share / 2 } else { largest / 8 }.next_power_of_two();
    let threads = block(format, power_of_two(wanted, least_threads, most_threads.max(least_threads)));

    let threads = if is_list { threads.min(LISTED_THREADS) } else { threads };

    let most_rows = if has_windows { room / MARKS_SHARE / threads } else { u32::MAX };
    let blocks_for = |width: u32, height: u32| {
        let columns = Blend::most_columns(format, width);
        let rows_at_once =
            if height > period { height.div_ceil(most_rows).next_multiple_of(period) } else { height };
        (columns * rows_at_once).div_ceil(threads).max((groups(width, height) / fair_share) as u32)
    };
    let blocks_per_territory =
        for_both(heights, |height| for_both(widths, |width| blocks_for(width, height)));

    let marks_bytes = if has_windows { most_rows * threads } else { 0 };
    let windows = (entries * format.corner_bytes()).div_ceil((room - marks_bytes) / 32 * 32);
    let window = entries.div_ceil(windows).next_multiple_of(4);
    let per_row = Blend::blocks_per_row(blocks_per_territory);
    let blocks = [2 * per_row.outer + (tiles.down.tiles - 1) * per_row.inner, territories, frames as u32];
    let shared_bytes =
        Blend::corners_end(format, cells_per_territory * tiles.channels as u32, window) + marks_bytes;
    BlendPlan {
        grid: Grid { blocks, threads, shared_bytes },
        cells_per_territory,
        blocks_per_territory,
        period,
        window,
    }
}
