//! Counts what a patch has of each tile, the mirrored pixels included.

use core::hint::select_unpredictable;

use super::header::Shared;
use super::lines::Line;
use super::{ElementFormat, GROUP, table};
use crate::abi::stages::{Header, PatchPixels, TileCounting};
use crate::backend::gpu;
use crate::backend::select::pick;
use crate::device::count::SharedCounters;
use crate::device::scan::lane;
use crate::device::thread_group::ThreadGroup;
use crate::device::{block_share, frame, specialize, stepping};
use crate::formula::bins::NO_BIN;
use crate::formula::clahe::{MOST_RUNS, within_patch};

/// The block's work. It is worked out anew wherever it is needed, which costs less than the registers to keep it.
struct BlockTask {
    part: u32,
    first_slot: u32,
    column: u32,
    row: u32,
    layer: u32,
}

impl BlockTask {
    #[inline(always)]
    fn of_block(TileCounting { pixels, windows, counters, .. }: &TileCounting) -> Self {
        let (block, parts, across) =
            (gpu::recomputed(gpu::block_x()), pixels.parts.max(1), pixels.covered[0].max(1));
        let (window, tile) = (block / parts % (*windows).max(1), block / parts / (*windows).max(1));
        Self {
            part: block % parts,
            first_slot: window * counters.slots,
            column: pixels.first[0] + tile % across,
            row: pixels.first[1] + tile / across,
            layer: pixels.first[2] + frame(),
        }
    }
}

#[inline(always)]
unsafe fn count_line<F: ElementFormat>(
    pixels: &PatchPixels,
    line: &Line,
    counters: &SharedCounters,
    first_slot: u32,
    is_masked: bool,
) {
    let (slots, copies) = (counters.size.slots, counters.size.copies);
    let own_copy = counters.address + 4 * (lane() & (copies - 1));
    let (mut channels, mut first_slots) = ([F::channel(0); GROUP], [0; GROUP]);
    for index in 0..GROUP {
        let channel = line.pixel_and_channel(pixels, index).1;
        channels[index] = F::channel(channel);
        first_slots[index] =
            if line.has(index) { (channel * pixels.bins).wrapping_sub(first_slot) } else { NO_BIN };
    }
    line.for_each_group::<F>(pixels, F::COUNTED_AT_ONCE, is_masked, |elements, selected| {
        for index in 0..GROUP {
            let (bin, is_counted) = F::bin(pixels, &channels[index], elements[index]);
            // A dropped element is counted behind the last slot, which is cheaper than a branch.
            let slot = first_slots[index].wrapping_add(bin).min(slots);
            let slot = select_unpredictable(is_counted & (selected & 0xff << (8 * index) != 0), slot, slots);
            gpu::increment_shared(own_copy + slot * (4 * copies));
        }
    });
}

#[inline(always)]
pub unsafe fn run<F: ElementFormat>(parameters: &TileCounting) {
    gpu::prefer_registers_to_blocks();
    let TileCounting { pixels, tabling, counters: size, .. } = parameters;
    if frame() >= pixels.covered[2] {
        return;
    }
    // A single copy of the counters already lies where their sums would.
    let sums = Shared::<F>::at(Header::BYTES);
    let counters = SharedCounters {
        address: sums + if size.copies > 1 { (4 * size.slots).next_multiple_of(16) } else { 0 },
        size: *size,
    };
    counters.clear();
    let BlockTask { part, first_slot, column, row, layer } = BlockTask::of_block(parameters);
    Shared::<F>::locate(pixels, |axis, extent, note| {
        let mut runs =
            extent.axis.runs(pick(&[column, row, if pixels.list == 0 { layer } else { 0 }, 0], axis));
        let mut found = 0;
        for index in stepping(0, MOST_RUNS, 1) {
            note(index, (0, 0));
            // The runs that the patch has come first.
            let run = within_patch(runs.next().unwrap_or((0, 0)), extent.origin, extent.size);
            note(found, run);
            found += u32::from(run.1 > 0);
        }
    });
    Shared::<F>::fetch(pixels, layer);
    gpu::barrier();

    let length = |axis| (0..MOST_RUNS).map(|index| Shared::<F>::run(axis, index).1).sum::<u32>() as f32;
    let threads =
        ThreadGroup::of_part(pixels, part, length(0) * length(1) * length(2) * pixels.channels as f32);
    let Some(threads) = threads else { return };
    // The digits in base 4 are the runs across, down and deep. An empty run carries into the next digit.
    let mut digits = 0;
    while digits < 64 {
        let runs = || {
            [
                Shared::<F>::run(0, digits % 4),
                Shared::<F>::run(1, digits / 4 % 4),
                Shared::<F>::run(2, digits / 16),
            ]
        };
        threads.share_lines(pixels, (|| Shared::<F>::src(), F::element_bytes(pixels)), runs, |line| {
            specialize(
                Shared::<F>::mask().is_present(),
                #[inline(always)]
                |is_masked| count_line::<F>(pixels, &line, &counters, first_slot, is_masked),
            );
        });
        digits += 1;
        for axis in 0..3 {
            let digit = digits >> (2 * axis) & 3;
            if digit == MOST_RUNS || Shared::<F>::run(axis, digit).1 == 0 {
                digits += (4 - digit) << (2 * axis);
            }
        }
    }
    gpu::barrier();

    let BlockTask { first_slot, column, row, layer, .. } = BlockTask::of_block(parameters);
    let tile = row * pixels.patch.extents[0].axis.tiles + column;
    if tabling.counts.is_present() {
        for slot in block_share(size.slots) {
            let total = counters.total(slot);
            if total != 0 {
                gpu::add(tabling.counts.row(layer, tile) + u64::from(4 * (first_slot + slot)), total);
            }
        }
        return;
    }
    if size.copies > 1 {
        for slot in block_share(size.slots) {
            gpu::store_shared(sums + 4 * slot, 4, [counters.total(slot); 4]);
        }
        gpu::barrier();
    }
    let area = (0..3).map(|axis| Shared::<F>::extent(axis).axis.tile_length).product();
    let counts = table::Counts {
        at: gpu::widen_shared(sums),
        channels: pixels.channels,
        bins: pixels.bins,
        area,
        clears: false,
    };
    counts.write_tables(tabling, layer, tile, Shared::<F>::at(Header::SCAN_AT));
}
