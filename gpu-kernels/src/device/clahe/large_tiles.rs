//! Builds the tables of large tiles, with one block or several for each tile.

use super::cursor::MaskOf;
use super::format::PixelFormat;
use super::table::{self, WindowCounts};
use super::walk::Tile;
use crate::abi::clahe::{BYTE_ENTRIES, Format, LargeTiles, Tiling};
use crate::abi::statistics::SCAN_BYTES;
use crate::abi::{Packing, Plane, Sweep};
use crate::backend::gpu;
use crate::device::count::{Rectangle, SharedCounters, Tally};
use crate::device::group::Group;
use crate::device::thread_group::ThreadGroup;
use crate::device::{block_share, scan, warp_share};
use crate::formula::clahe::Brightness;

struct Bins<P: PixelFormat> {
    brightness: P::Brightness,
    first_bin: u32,
    src: Plane,
}

impl<P: PixelFormat> Tally for Bins<P> {
    const PACKING: Packing = P::FORMAT.counting();
    const PERIOD: u32 = if P::FORMAT.is_masked || P::FORMAT.has_channels { 4 } else { 1 };
    // Other pixels need the registers for their bins.
    const ROWS_IN_FLIGHT: usize = match P::FORMAT {
        Format { has_channels: true, is_masked, .. } => {
            if is_masked {
                4
            } else {
                8
            }
        }
        Format { planes: 2.., .. } | Format { sample_bytes: 2, is_masked: true, .. } => 2,
        Format { is_masked: false, .. } if P::BYTES_ARE_BINS => 4,
        _ => 3,
    };
    const CAN_MISS: bool = P::FORMAT.sample_bytes > 1;
    /// The slot of a channel's first bin.
    type Lane = u32;

    #[inline(always)]
    fn lane(&self, channel: u32) -> u32 {
        if Self::CAN_MISS { self.first_bin.wrapping_neg() } else { channel * BYTE_ENTRIES }
    }

    #[inline(always)]
    unsafe fn slot(&self, first_slot: &u32, pixel: u64) -> u32 {
        self.brightness.bin(pixel as u32).wrapping_add(*first_slot)
    }

    #[inline(always)]
    unsafe fn load(&self, at: u64) -> Group {
        let of_plane = |plane: u32| match plane {
            0 => Group::load_aligned(at, Self::PACKING),
            _ => Group::load(at + u64::from(plane) * self.src.frame_stride, Self::PACKING),
        };
        if P::FORMAT.planes > 1 { Group::of_planes(of_plane) } else { of_plane(0) }
    }

    #[inline(always)]
    fn element(group: &Group, index: u32) -> u64 {
        if P::FORMAT.planes > 1 {
            group.across_planes(index).into()
        } else {
            group.get(Self::PACKING.element_bytes, index)
        }
    }

    #[inline(always)]
    unsafe fn load_single(&self, at: u64) -> u64 {
        P::load(&self.src, at).into()
    }
}

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &LargeTiles) {
    gpu::prefer_registers_to_blocks();
    let LargeTiles { tiling, clipping, counters: size, tables, .. } = parameters;
    let (index, merges) = (parameters.first_tile + gpu::block_x(), parameters.merged_counts != 0);
    let entries = P::entries(tiling) * P::channels(tiling);
    let clipping = || {
        table::own_clipping(clipping, &tiling.limits, || Tile::numbered(tiling, gpu::recomputed(index)).frame)
    };
    let address = gpu::shared_memory() + LargeTiles::counters_at(P::FORMAT, *size);
    let counters = SharedCounters { address, size: *size };
    // A single copy of the counters already lies where their sums would.
    let sums = gpu::shared_memory() + P::FORMAT.color_bytes + SCAN_BYTES;

    // A block that works alone needs the other windows' sums, so it counts them first and its own last.
    let (own, counts) = (gpu::block_z() * size.slots, gpu::widen_shared(sums));
    let counts_others = P::FORMAT.sample_bytes == 2 && !merges;
    let after = |first_bin: u32| (first_bin + size.slots) & (entries - 1);
    let first_bin = if counts_others { after(own) } else { own };
    let mut window = WindowCounts { counts, first_bin, bins: size.slots, kept_below: 0, kept_above: 0 };
    loop {
        count_tile::<P>(tiling, gpu::recomputed(index), &counters, window.first_bin);
        if !counts_others || window.first_bin == own {
            break;
        }
        let kept = window.scan(&clipping()).total;
        window.kept_below += if window.first_bin < own { kept } else { 0 };
        window.kept_above += if window.first_bin > own { kept } else { 0 };
        window.first_bin = after(window.first_bin);
    }

    if merges {
        let bytes = LargeTiles::merged_bytes(entries);
        let counts = parameters.merged_counts + u64::from(gpu::block_x()) * u64::from(bytes);
        for slot in block_share(size.slots) {
            let total = counters.total(slot);
            if total != 0 {
                gpu::add(counts + u64::from(4 * (own + slot)), total);
            }
        }
        let answer_at = scan::broadcast_word(sums - SCAN_BYTES);
        if !scan::is_last_to_arrive(
            counts + u64::from(4 * entries),
            gpu::blocks_y() * gpu::blocks_z(),
            answer_at,
        ) {
            return;
        }
        window = WindowCounts { counts, first_bin: 0, bins: entries, ..window };
    } else if size.copies > 1 {
        for slot in block_share(size.slots) {
            gpu::store_shared(sums + 4 * slot, 4, [counters.total(slot); 4]);
        }
        gpu::barrier();
    }
    if P::FORMAT.sample_bytes == 2 {
        window.write(merges, &clipping(), tables + u64::from(index) * u64::from(2 * entries));
        return;
    }
    for channel in warp_share(P::channels(tiling)) {
        let counts = window.counts + u64::from(4 * BYTE_ENTRIES * channel);
        table::write_bytes(counts, merges, &clipping(), *tables, index * P::channels(tiling) + channel);
    }
}

/// A tile that reaches past the image is a few rectangles of it, so mirroring needs no padded copy.
#[inline(always)]
unsafe fn count_tile<P: PixelFormat>(tiling: &Tiling, tile: u32, counters: &SharedCounters, first_bin: u32) {
    let (packing, tile) = (P::FORMAT.counting(), Tile::numbered(tiling, tile));
    let per_block = gpu::recomputed(gpu::threads());
    let threads =
        ThreadGroup { rank: gpu::block_y() * per_block + gpu::thread(), size: gpu::blocks_y() * per_block };
    let patch = |(x, width): (u32, u32), (y, height): (u32, u32)| {
        let src = P::pixels(tiling, &tiling.src, tile.frame, 0).from(x, y);
        let mask = if P::FORMAT.is_masked { tiling.mask.patch(tile.frame, x, y) } else { Plane::ABSENT };
        let others_start_word = |x| {
            (!MaskOf::<P>::HAS_CURSOR || Packing::samples(1, packing.len).starts_word(&mask, x))
                && (P::FORMAT.planes == 1 || tiling.src.frame_stride.is_multiple_of(4))
        };
        let channels = P::channels(tiling);
        let sweep =
            Sweep::new(&src, width * channels, packing, others_start_word).shared_by(threads.size, height);
        Rectangle { src, mask, height, channels, sweep, threads }
    };

    let (mut across, mut down) = (tiling.across.runs(tile.column), tiling.down.runs(tile.row));
    let (Some(first_across), Some(mut rows)) = (across.next(), down.next()) else { return };
    let (mut current, later_across) = (patch(first_across, rows), across);
    for plane in 0..P::FORMAT.planes {
        let address = current.src.address + u64::from(plane) * tiling.src.frame_stride;
        Rectangle { src: Plane { address, ..current.src }, ..current }.prefetch(packing);
    }
    if P::FORMAT.is_masked {
        threads.prefetch(&current.mask, first_across.1, rows.1);
    }
    counters.clear();
    gpu::wait_for_earlier_kernels();
    P::stage(tiling, false);
    gpu::barrier();
    let bins = Bins::<P> { brightness: P::brightness(tiling), first_bin, src: tiling.src };
    loop {
        current.count(&bins, counters);
        let columns = match across.next() {
            Some(columns) => columns,
            None => {
                let Some(next_rows) = down.next() else { break };
                (rows, across) = (next_rows, later_across);
                first_across
            }
        };
        current = patch(columns, rows);
    }
    gpu::barrier();
}
