//! The kernels that read or write whole pixels.

use cutone_kernels::abi::regroup::{self, MOST_TILE_ROWS, SEGMENTS_AT, Side};
use cutone_kernels::abi::{Grid, Sweep, WARP, color, restride};
use cutone_kernels::formula::color::{Conversion, LAB_TABLE_BYTES};

use super::{blocks_per_frame, power_of_two};
use crate::Shape;
use crate::driver::Properties;
use crate::job::Restriding;
use crate::layout::Layout;

/// The source's bytes in a tile, which let a multiprocessor hold enough blocks to hide their barriers.
const TILE_BYTES: usize = 24 << 10;
/// Smaller tiles would leave most of a block idle.
const LEAST_TILE_PIXELS: usize = 1024;
/// The same as [`TILE_BYTES`] for a copy to other strides, which pads its rows.
const STRIDED_TILE_BYTES: usize = 16 << 10;
/// Narrow elements fill a block's time before they fill its memory.
const MOST_STRIDED_ELEMENTS: usize = 8192;

pub struct Tiling {
    pub grid: Grid,
    pub tile_width: u32,
    pub tile_rows: u32,
    pub tiles_across: u32,
    pub segment_bytes: u32,
}

/// For frames of this `shape` and a `src` with samples of so many `bytes`.
pub fn regrouping(properties: &Properties, shape: Shape, src: &Side, bytes: usize) -> Tiling {
    let pixel_bytes = src.channels as usize * bytes;
    let filling = shape.area() * shape.frames / (4 * properties.multiprocessors as usize);
    let pixels = filling.max(LEAST_TILE_PIXELS).min(TILE_BYTES / (src.plane_count as usize * pixel_bytes));
    let tile_width = shape.width.div_ceil(shape.width.div_ceil(pixels)).next_multiple_of(32);
    let tile_rows =
        power_of_two((pixels / tile_width).min(shape.height.next_power_of_two()), 1, MOST_TILE_ROWS);
    let (tiles_across, tiles_down) =
        (shape.width.div_ceil(tile_width), shape.height.div_ceil(tile_rows as usize));
    let segment_bytes = (tile_width * pixel_bytes + 16) as u32;
    let grid = Grid {
        blocks: blocks_per_frame((tiles_across * tiles_down) as u32, shape.frames),
        threads: regroup::THREADS,
        shared_bytes: SEGMENTS_AT + src.plane_count * tile_rows * segment_bytes,
    };
    Tiling {
        grid,
        tile_width: tile_width as u32,
        tile_rows,
        tiles_across: tiles_across as u32,
        segment_bytes,
    }
}

/// Also returns the rows in a strip.
pub fn recoloring(
    properties: &Properties,
    conversion: Conversion,
    src: &Layout,
    dst: &Layout,
) -> (Grid, Sweep, u32) {
    let (shape, packing) = (dst.shape, |image: &Layout| color::packing(image.pixel_type.channels as u32));
    let sweep = Sweep::new(&dst.plane(), shape.width as u32, packing(dst), |x| {
        packing(src).starts_word(&src.plane(), x)
    });
    let resident = (properties.multiprocessors * properties.threads_per_multiprocessor) as usize;
    // Longer strips repay copying the tables.
    let (most_rows, shared_bytes) = if conversion.reads_tables() { (8, LAB_TABLE_BYTES) } else { (4, 0) };
    let strip_rows =
        (sweep.columns() as usize * shape.height * shape.frames).div_ceil(resident).min(most_rows) as u32;
    let sweep = sweep.with_strips_of(strip_rows, shape.height as u32);
    let threads = sweep.strips().next_multiple_of(WARP).min(color::THREADS);
    let blocks = blocks_per_frame(sweep.strips().div_ceil(threads), shape.frames);
    (Grid { blocks, threads, shared_bytes }, sweep, strip_rows)
}

/// For `frames` of planes of this `shape`. Threads stride through a frame, so that staging the tables repays.
pub fn recoloring_planes(properties: &Properties, conversion: Conversion, shape: Shape) -> Grid {
    // To gray, 4K takes 15.0, 14.3, 14.5 and 16.8 µs on an H100 in 2, 3, 4 and 6 rounds.
    let groups = shape.width.div_ceil(color::PLANAR_GROUP as usize) * shape.height;
    let resident = (properties.multiprocessors * properties.threads_per_multiprocessor) as usize;
    let (most_rounds, shared_bytes) = if conversion.reads_tables() { (8, LAB_TABLE_BYTES) } else { (3, 0) };
    let rounds = (groups * shape.frames).div_ceil(resident).min(most_rounds);
    let blocks = groups.div_ceil(rounds * color::THREADS as usize) as u32;
    Grid { blocks: blocks_per_frame(blocks, shape.frames), threads: color::THREADS, shared_bytes }
}

pub struct StridedTiling {
    pub grid: Grid,
    pub tile: [u32; 2],
    pub blocks: [u32; restride::AXES],
    pub shared_pitch: u32,
}

/// `None` if the copy has too many axes or tiles for one launch.
pub fn restriding(properties: &Properties, copy: &Restriding<'_>) -> Option<StridedTiling> {
    let size = |axis: usize| copy.axes.get(axis).map_or(1, |axis| axis.size);
    let elements: usize = copy.axes.iter().map(|axis| axis.size).product();
    let filling = elements / (8 * properties.multiprocessors as usize);
    let most = filling.clamp(LEAST_TILE_PIXELS, (STRIDED_TILE_BYTES / copy.bytes).min(MOST_STRIDED_ELEMENTS));
    // A transposed tile is about square, unless an axis is short.
    let least_down = if copy.transposes() { size(1).min(1 << (most.ilog2() / 2)) } else { 1 };
    let across = size(0).min((most / least_down).next_multiple_of(WARP as usize));
    let tile = [across, size(1).min((most / across).max(least_down))];
    let blocks: [_; restride::AXES] =
        std::array::from_fn(|axis| size(axis).div_ceil(*tile.get(axis).unwrap_or(&1)));
    let all_blocks: usize = blocks.iter().product();
    if (restride::AXES..copy.axes.len()).any(|axis| size(axis) > 1) || all_blocks > i32::MAX as usize {
        return None;
    }
    // An odd number of words keeps a column's elements in different banks.
    let word = copy.bytes.max(4);
    let pitch = if copy.transposes() {
        ((across * copy.bytes).div_ceil(word) | 1) * word
    } else {
        across * copy.bytes
    };
    let grid = Grid {
        blocks: [all_blocks as u32, 1, 1],
        threads: restride::THREADS,
        shared_bytes: (pitch * tile[1]) as u32,
    };
    Some(StridedTiling {
        grid,
        tile: tile.map(|side| side as u32),
        blocks: blocks.map(|count| count as u32),
        shared_pitch: pitch as u32,
    })
}
