//! Sends each element of a patch through the tables around it.

use super::header::Shared;
use super::lines::Line;
use super::moves::Moves;
use super::{ElementFormat, GROUP};
use crate::abi::stages::{Header, TileApplying};
use crate::backend::gpu;
use crate::backend::select::pick;
use crate::device::thread_group::ThreadGroup;
use crate::device::{frame, specialize};
use crate::formula::clahe::{Weights, within_patch};

/// What a thread keeps for each element of its group.
pub struct LineColumn<F: ElementFormat + ?Sized> {
    /// The address of the channel's staged tables. If they are not staged, how far into a row of tiles those of the
    /// left and the right tile are.
    pub tables: [u32; 2],
    pub channel: F::Channel,
    pub across: F::Across,
}

impl<F: ElementFormat + ?Sized> Clone for LineColumn<F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: ElementFormat + ?Sized> Copy for LineColumn<F> {}

/// Where an element lies among the tables.
pub struct Spot<F: ElementFormat + ?Sized> {
    pub column: LineColumn<F>,
    /// The rows of tiles above and below, in the front layer.
    pub rows: [u64; 2],
    pub down: Weights,
    /// In a volume: how far the back layer's tables are from the front one's, and their share.
    pub deep: Option<(u64, f32)>,
}

impl<F: ElementFormat + ?Sized> Spot<F> {
    /// The top-left, top-right, bottom-left and bottom-right tables, if they are not staged.
    #[inline(always)]
    pub fn table(&self, corner: usize) -> u64 {
        self.rows[corner / 2] + u64::from(self.column.tables[corner % 2])
    }
}

/// The first of the block's cells.
#[derive(Clone, Copy)]
struct TerritoryStart {
    first_cell: u32,
    row: u32,
    layer: u32,
}

#[inline(always)]
fn is_volume(parameters: &TileApplying) -> bool {
    parameters.pixels.patch.extents[2].axis.tile_length > 1
}

impl TerritoryStart {
    /// The tiles of the row above or below, in the layer in front or behind.
    #[inline(always)]
    fn tiles(&self, parameters: &TileApplying, below: usize, is_behind: bool) -> u64 {
        let [across, down, deep] = &parameters.pixels.patch.extents;
        let [front, back] =
            if is_volume(parameters) { deep.axis.tiles_around(self.layer) } else { [self.layer; 2] };
        parameters.tables.row(
            if is_behind { back } else { front },
            down.axis.tiles_around(self.row)[below] * across.axis.tiles,
        )
    }
}

#[inline(always)]
fn result_bytes<F: ElementFormat>(parameters: &TileApplying) -> u32 {
    if F::IS_CONTINUOUS {
        F::RESULTS.select_size(parameters.result, |bytes| bytes)
    } else {
        F::element_bytes(&parameters.pixels)
    }
}

#[inline(always)]
unsafe fn has_mask<F: ElementFormat>(parameters: &TileApplying) -> bool {
    parameters.heeds_mask && Shared::<F>::mask().is_present()
}

/// It `is_masked` if a mask or alpha leaves elements out.
#[inline(always)]
unsafe fn apply_line<F: ElementFormat, const STAGED: bool>(
    parameters: &TileApplying,
    territory: &TerritoryStart,
    line: &Line,
    is_volume: bool,
    is_masked: bool,
) {
    let (pixels, table_bytes) = (&parameters.pixels, F::table_bytes(parameters, STAGED));
    let column = |index: usize| {
        let (across, (pixel, channel)) = (Shared::<F>::extent(0), line.pixel_and_channel(pixels, index));
        let (cell, weights) = across.axis.locate(across.origin + pixel);
        let [left, right] = across.axis.tiles_around(cell);
        let pitch = if STAGED { pixels.channels * table_bytes } else { parameters.tables.pitch as u32 };
        let offset = |tile: u32| tile * pitch + channel * table_bytes;
        let staged =
            || Shared::<F>::at(Header::BYTES) + offset((cell - territory.first_cell) << u32::from(is_volume));
        let tables = if STAGED {
            [gpu::recomputed(staged() + F::own_copy(parameters)), 0]
        } else {
            [offset(left), offset(right)]
        };
        LineColumn::<F> { tables, channel: F::channel(channel), across: F::across(weights) }
    };
    let columns = [column(0), column(1), column(2), column(3)];
    let rows = [territory.tiles(parameters, 0, false), territory.tiles(parameters, 1, false)];
    let behind = if STAGED {
        (pixels.channels * table_bytes).into()
    } else {
        territory.tiles(parameters, 0, true) - rows[0]
    };
    let (down, deep) = (Shared::<F>::extent(1), Shared::<F>::extent(2));
    let (mut y, mut frame, mut to) = (
        down.origin + line.y,
        deep.origin + line.frame,
        line.destination::<F>(result_bytes::<F>(parameters)),
    );

    // Fewer leave the registers for the addresses of tables, and keep the code small.
    let at_once = if STAGED && !(F::IS_CONTINUOUS && is_masked) { F::ENHANCED_AT_ONCE } else { 1 };
    let is_toned =
        |index: usize| !is_masked || line.pixel_and_channel(pixels, index).1 < pixels.ranges.toned.channels;
    let toned: u32 = (0..GROUP).map(|index| if is_toned(index) { 0xff << (8 * index) } else { 0 }).sum();
    line.for_each_group::<F>(
        pixels,
        at_once,
        is_masked && has_mask::<F>(parameters),
        |mut elements, selected| {
            let selected = selected & toned;
            let (down, deep) = (
                down.axis.weights_in(territory.row, y),
                is_volume.then(|| (behind, deep.axis.weights_in(territory.layer, frame).far)),
            );
            for index in 0..GROUP {
                let spot = Spot { column: columns[index], rows, down, deep };
                elements[index] = F::enhance::<STAGED>(
                    parameters,
                    &spot,
                    elements[index],
                    selected & 0xff << (8 * index) != 0,
                );
            }
            F::RESULTS.select_size(
                parameters.result,
                #[inline(always)]
                |bytes| {
                    F::RESULTS.sized(bytes).select(
                        parameters.result,
                        #[inline(always)]
                        |depth| {
                            (0..GROUP).for_each(|index| elements[index] = F::encode(elements[index], depth))
                        },
                    );
                    if to.is_whole {
                        return F::Moves::store_group(pixels, &to, bytes, elements);
                    }
                    for index in 0..GROUP {
                        if line.has(index) {
                            F::Moves::store(pixels, &to, index as u32, bytes, elements[index]);
                        }
                    }
                },
            );
            to.advance();
            (y, frame) =
                if is_volume && line.is_deep { (y, frame + line.turns) } else { (y + line.turns, frame) };
        },
    );
}

#[inline(always)]
pub unsafe fn run<F: ElementFormat, const STAGED: bool>(parameters: &TileApplying) {
    gpu::prefer_registers_to_blocks();
    let TileApplying { pixels, cells_per_territory, .. } = parameters;
    if frame() >= pixels.covered[2] {
        return;
    }
    let (part, index, across) = (
        gpu::block_x() % pixels.parts.max(1),
        gpu::block_x() / pixels.parts.max(1),
        pixels.covered[0].max(1),
    );
    let territory = TerritoryStart {
        first_cell: pixels.first[0] + index % across * cells_per_territory,
        row: pixels.first[1] + index / across,
        layer: pixels.first[2] + frame(),
    };
    let (tiles_across, is_volume) =
        (&pixels.patch.extents[0].axis, F::IS_CONTINUOUS && is_volume(parameters));
    let cells = (tiles_across.tiles + 1 - territory.first_cell).min(*cells_per_territory);
    Shared::<F>::locate(pixels, |axis, extent, note| {
        let first = pick(
            &[territory.first_cell, territory.row, if pixels.list == 0 { territory.layer } else { 0 }, 0],
            axis,
        );
        let bound = |cell: u32| if axis == 2 && !is_volume { cell } else { extent.axis.cell_start(cell) };
        let (start, end) = (bound(first), bound(first + if axis == 0 { cells } else { 1 }));
        note(0, within_patch((start, end - start), extent.origin, extent.size));
    });
    gpu::barrier();

    let runs = || [Shared::<F>::run(0, 0), Shared::<F>::run(1, 0), Shared::<F>::run(2, 0)];
    let [(_, width), (_, height), (_, depth)] = runs();
    let elements = (width * pixels.channels) as f32 * height as f32 * depth as f32;
    // A block without work leaves before the wait, and so makes room in time for one that has some.
    let Some(threads) = ThreadGroup::of_part(pixels, part, elements) else { return };
    Shared::<F>::fetch(pixels, territory.layer);
    if STAGED {
        F::stage(
            parameters,
            cells,
            1 + u32::from(is_volume),
            Shared::<F>::at(Header::BYTES),
            |cell, layer| {
                let [left, right] = tiles_across.tiles_around(territory.first_cell + cell);
                let table = |below, tile: u32| {
                    territory.tiles(parameters, below, layer > 0) + u64::from(tile) * parameters.tables.pitch
                };
                [table(0, left), table(0, right), table(1, left), table(1, right)]
            },
        );
    }
    gpu::barrier();
    threads.share_lines(pixels, (|| Shared::<F>::dst(), result_bytes::<F>(parameters)), runs, |line| {
        let is_masked = has_mask::<F>(parameters) || pixels.ranges.toned.channels < pixels.channels;
        specialize(
            is_volume,
            #[inline(always)]
            |is_volume| {
                // Reading the tables where they lie is slow enough to hide the tests.
                if STAGED {
                    specialize(
                        is_masked,
                        #[inline(always)]
                        |is_masked| {
                            apply_line::<F, STAGED>(parameters, &territory, &line, is_volume, is_masked)
                        },
                    );
                } else {
                    apply_line::<F, STAGED>(parameters, &territory, &line, is_volume, is_masked);
                }
            },
        );
    });
}
