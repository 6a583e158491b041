//! The kernels of CLAHE in stages.

use std::ops::Range;

use cutone_kernels::abi::count::Counters;
use cutone_kernels::abi::stages::{DIRECT_THREADS, Header, MOST_COPIES, THREADS};
use cutone_kernels::abi::{Grid, WARP};

use super::super::count::{counters, slots_in};
use super::super::{blocks_per_frame, power_of_two};
use crate::driver::Properties;
use crate::job::TileGrid;
use crate::layout::Layout;

/// A smaller share of a tile does not repay a block of its own.
const LEAST_COUNTED_PER_PART: usize = 8192;
/// The same of a territory. Video of 640 x 512 takes 28.5 µs on an H200, against 30.8 with twice this and 28.8 with half.
const LEAST_APPLIED_PER_PART: usize = 4096;
/// Narrower territories leave too many lanes idle at their right edge.
const LEAST_TERRITORY_WIDTH: usize = 256;
/// Staging a table pays if its cell has a pixel for every so many entries.
const ENTRIES_PER_PIXEL: usize = 2;
/// Each further copy of it pays if the cell has so many pixels for every entry.
const PIXELS_PER_COPIED_ENTRY: usize = 4;
/// So many repay what a thread works out before it starts.
const ELEMENTS_PER_THREAD: usize = 128;
/// What the driver keeps of the shared memory for each block.
const RESERVED_BYTES: u32 = 1024;

/// The pixels of a launch.
#[derive(Clone, Copy)]
pub struct Load {
    /// Of a list, that of its largest picture.
    pub scene: TileGrid,
    pub origin: [u32; 3],
    pub size: [u32; 3],
    /// The number of pictures in a list.
    pub listed: Option<usize>,
    pub elements: usize,
    pub color_bytes: u32,
}

/// How a launch shares out its tiles or territories; see [`cutone_kernels::abi::stages::PatchPixels`].
#[derive(Clone, Copy)]
pub struct Sharing {
    pub grid: Grid,
    pub first: [u32; 3],
    pub covered: [u32; 3],
    pub parts: u32,
    pub elements_per_part: u32,
}

impl Load {
    /// The first of these tiles or cells, and how many there are.
    fn covering(&self, ranges: [Range<u32>; 3]) -> ([u32; 3], [u32; 3]) {
        let [across, down, deep] = ranges.each_ref().map(|range| range.len() as u32);
        (
            ranges.map(|range| range.start),
            [across, down, self.listed.map_or(deep, |pictures| pictures as u32)],
        )
    }

    /// The most elements in so many tiles or cells side by side.
    fn elements_in(&self, across: u32) -> usize {
        let side = |side: usize, tiles: u32| {
            (self.scene.axes[side].tile_length * tiles).min(self.size[side]) as usize
        };
        side(0, across) * side(1, 1) * side(2, 1) * self.scene.channels()
    }

    fn room(&self, properties: &Properties) -> u32 {
        properties.shared_bytes_per_block - self.color_bytes - Header::BYTES
    }
}

/// The registers of a multiprocessor hold one full block, or several smaller ones. Those even out the work better, but
/// each sets up its own shared memory.
fn threads(properties: &Properties, elements: usize, shared_bytes: u32, wanted: usize) -> u32 {
    let fitting = (properties.shared_bytes_per_block / (shared_bytes + RESERVED_BYTES)).max(1);
    if wanted == THREADS as usize {
        return THREADS;
    }
    let busy = (elements / ELEMENTS_PER_THREAD).clamp(2 * WARP as usize, wanted) as u32;
    // Blocks of another size leave registers unused: a volume takes 100 µs with 256 threads on an H100, and 123 with 192.
    busy.max(THREADS / fitting).next_power_of_two().min(THREADS)
}

pub struct TileCountPlan {
    pub sharing: Sharing,
    pub counters: Counters,
    pub windows: u32,
}

impl TileCountPlan {
    /// Whether each block has all counts of its tile, and so can write its tables.
    pub fn has_whole_tiles(&self) -> bool {
        self.sharing.parts == 1 && self.windows == 1
    }
}

/// Tiles have several parts only if the launch `may_share` them.
pub fn count(properties: &Properties, load: &Load, may_share: bool) -> TileCountPlan {
    let (first, covered) = load.covering(load.scene.tiles_counting(load.origin, load.size));
    let (all_slots, room) = ((load.scene.channels() * load.scene.bins()) as u32, load.room(properties));
    let windows = all_slots.div_ceil(slots_in(room));
    let slots = all_slots.div_ceil(windows);

    let (tiles, per_tile) =
        (covered.iter().map(|&tiles| tiles as usize).product::<usize>(), load.elements_in(1));
    let multiprocessors = properties.multiprocessors as usize;
    let even_share = load.elements * windows as usize / multiprocessors;
    let elements_per_part = even_share.max(LEAST_COUNTED_PER_PART).max(4 * slots as usize);
    let parts = if may_share { (per_tile / elements_per_part).clamp(1, multiprocessors * 4) } else { 1 };

    let is_crowded = tiles * parts * windows as usize > multiprocessors;
    let wanted = if is_crowded { THREADS as usize / 2 } else { THREADS as usize };
    // Copies are summed into one more, and must leave room for the other blocks of a multiprocessor.
    let own_room = room / (THREADS / wanted as u32) - RESERVED_BYTES;
    let counters = counters(slots, per_tile / parts, own_room.saturating_sub(4 * slots + 16).max(256));
    let sums = if counters.copies > 1 { (4 * slots).next_multiple_of(16) } else { 0 };
    let shared_bytes = load.color_bytes + Header::BYTES + sums + counters.bytes();
    let grid = Grid {
        blocks: blocks_per_frame(parts as u32 * windows * covered[0] * covered[1], covered[2] as usize),
        threads: threads(properties, load.elements / (tiles * parts), shared_bytes, wanted),
        shared_bytes,
    };
    let elements_per_part = elements_per_part.min(u32::MAX as usize) as u32;
    TileCountPlan {
        sharing: Sharing { grid, first, covered, parts: parts as u32, elements_per_part },
        counters,
        windows,
    }
}

pub fn finish(scene: &TileGrid, layers: usize) -> Grid {
    Grid {
        blocks: blocks_per_frame(scene.tiles_per_layer() as u32, layers),
        threads: (scene.bins() as u32 / 4).next_multiple_of(WARP).clamp(WARP, THREADS),
        shared_bytes: Header::BYTES - Header::SCAN_AT,
    }
}

pub struct ApplyPlan {
    pub sharing: Sharing,
    pub cells_per_territory: u32,
    /// `None` if the tables are not staged. That does not depend on the number of pictures in a batch.
    pub copies: Option<u32>,
}

pub fn apply(properties: &Properties, load: &Load, tables: &Layout) -> ApplyPlan {
    let (scene, room) = (&load.scene, load.room(properties));
    let (first, [cells, rows, layers]) = load.covering(match load.listed {
        Some(_) => [0..scene.axes[0].tiles + 1, 0..scene.axes[1].tiles + 1, 0..1],
        None => scene.cells_holding(load.origin, load.size),
    });
    let (per_cell, cell_layers) = (load.elements_in(1), 1 + usize::from(scene.is_volume()));
    let cell_bytes = (4 * cell_layers * tables.row_bytes()) as u32;
    let in_words = [tables.address as usize, tables.pitch, tables.frame_stride, tables.row_bytes()];
    let is_staged = cell_bytes <= room
        && ENTRIES_PER_PIXEL * per_cell >= cell_layers * tables.shape.width
        && in_words.iter().all(|bytes| bytes.is_multiple_of(4));

    let multiprocessors = properties.multiprocessors as usize;
    let is_crowded = cells as usize * rows as usize * layers as usize > multiprocessors;
    let wanted = if is_crowded { THREADS as usize / 2 } else { THREADS as usize };
    let blocks_each = THREADS as usize / wanted;
    let own_room = room / blocks_each as u32 - RESERVED_BYTES;
    let worthwhile = per_cell / (cell_layers * tables.shape.width) / PIXELS_PER_COPIED_ENTRY;
    let copies = match is_staged && scene.is_continuous() {
        true => power_of_two(worthwhile.min((own_room / cell_bytes) as usize), 1, MOST_COPIES),
        false => 1,
    };
    let staged_bytes = if is_staged { cell_bytes * copies } else { 0 };

    let rounds = if is_crowded { 2 } else { 1 };
    let elements_per_part =
        (load.elements / (multiprocessors * blocks_each * rounds)).max(LEAST_APPLIED_PER_PART);
    let width = scene.axes[0].tile_length as usize * scene.channels();
    let most_cells = own_room.checked_div(staged_bytes).unwrap_or(cells).max(1);
    let wanted_cells = (elements_per_part / per_cell).max(LEAST_TERRITORY_WIDTH / width);
    let territories = cells.div_ceil(wanted_cells.clamp(1, most_cells as usize) as u32);
    let cells_per_territory = cells.div_ceil(territories);
    let per_territory = load.elements_in(cells_per_territory.min(scene.axes[0].tiles));
    let parts = (per_territory / elements_per_part).max(1);

    let shared_bytes = load.color_bytes + Header::BYTES + cells_per_territory * staged_bytes;
    let grid = Grid {
        blocks: blocks_per_frame(parts as u32 * territories * rows, layers as usize),
        threads: threads(
            properties,
            load.elements / (territories as usize * rows as usize * layers as usize),
            shared_bytes,
            wanted,
        ),
        shared_bytes,
    };
    let grid = if is_staged { grid } else { Grid { threads: grid.threads.min(DIRECT_THREADS), ..grid } };
    let (covered, elements_per_part) =
        ([territories, rows, layers], elements_per_part.min(u32::MAX as usize) as u32);
    let sharing = Sharing { grid, first, covered, parts: parts as u32, elements_per_part };
    ApplyPlan { sharing, cells_per_territory, copies: is_staged.then_some(copies) }
}
