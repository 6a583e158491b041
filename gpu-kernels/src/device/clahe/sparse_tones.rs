//! Equalising, matching and Otsu's level of 16-bit frames with fewer pixels than bins, by [ranks](super::ranks) and without tables.

use super::ranks::RankedCounts;
use super::walk::{Pixels, Tile};
use crate::abi::clahe::{Sparse, SparseToning};
use crate::abi::statistics::OtsuMemory;
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::group::{element_of, load_single, store_single};
use crate::device::lanes::pixel_and_channel;
use crate::device::statistics::otsu::best_level;
use crate::device::thread_group::ThreadGroup;
use crate::formula::tone::{Equalizer, matcher};

const PACKING: Packing = Sparse::FORMAT.counting();
const BINS: u32 = 1 << 16;

/// The channel of a frame that this block works on.
struct Own<'a> {
    parameters: &'a SparseToning,
    frame: u32,
    channel: u32,
}

impl<'a> Own<'a> {
    #[inline(always)]
    fn new(parameters: &'a SparseToning) -> Self {
        let (frame, channel) = pixel_and_channel(gpu::block_x(), parameters.tiling.channels);
        Self { parameters, frame, channel }
    }

    #[inline(always)]
    fn pixels(&self, image: &Plane, channel: u32) -> Pixels {
        Pixels::new(image, self.frame, (channel, self.parameters.tiling.channels), 2)
    }

    #[inline(always)]
    unsafe fn count(&self) -> RankedCounts<'a> {
        let SparseToning { tiling, flipped_bits, .. } = self.parameters;
        let tile = Tile { frame: self.frame, row: 0, column: 0 };
        ThreadGroup::of_block().prefetch_tile(tiling, tile, &self.pixels(&tiling.src, 0));
        let (counts, src) = (RankedCounts::cleared(tiling), self.pixels(&tiling.src, self.channel));
        gpu::wait_for_earlier_kernels();
        gpu::barrier();
        // Where nothing is counted, nothing changes.
        if self.channel < tiling.toned_channels {
            counts.count(tile, (&src, |at| load_single(at, PACKING) as u32), |pixel| pixel ^ flipped_bits);
        } else {
            counts.count_nothing();
        }
        gpu::barrier();
        counts
    }

    /// Its running totals, and the last of them.
    #[inline(always)]
    unsafe fn totals(&self) -> (RankedCounts<'a>, u32) {
        let counts = self.count();
        let total = counts.accumulate(u32::MAX);
        gpu::barrier();
        (counts, total)
    }

    /// Writes the `result` of each pixel's bin.
    #[inline(always)]
    unsafe fn map(&self, result: impl Fn(u32) -> u32) {
        let SparseToning { tiling, dst, flipped_bits, .. } = self.parameters;
        let (src, walk) =
            (self.pixels(&tiling.src, self.channel), ThreadGroup::of_block().walk(tiling.across.length));
        let load = |at| load_single(at, PACKING) as u32;
        for x in walk.columns(0, tiling.across.length) {
            let mut to = walk.start(&self.pixels(dst, self.channel).from(x, 0));
            walk.down(&src.from(x, 0), tiling.down.length, load, |pixel| {
                store_single(to, PACKING, result(pixel ^ flipped_bits).into());
                to += walk.step(dst);
            });
        }
    }
}

#[inline(always)]
pub unsafe fn equalize(parameters: &SparseToning) {
    gpu::prefer_registers_to_blocks();
    let own = Own::new(parameters);
    let (counts, total) = own.totals();
    let equalizer = Equalizer { total, darkest: counts.at_rank(1), brightest: 0 };
    own.map(|bin| equalizer.opencv(bin, counts.up_to(bin), BINS - 1));
}

#[inline(always)]
pub unsafe fn match_histogram(parameters: &SparseToning) {
    gpu::prefer_registers_to_blocks();
    let (own, bytes) = (Own::new(parameters), parameters.reference_bytes);
    let (counts, total) = own.totals();
    let reference = |bin: u32| {
        let at = parameters.reference.row(own.frame, 0) + u64::from(bytes * (own.channel * BINS + bin));
        element_of(if bytes == 4 { gpu::load(at, 4) } else { gpu::load(at, 8) })
    };
    // Neighbouring ranks search the same part of the reference, which neighbouring pixels would not.
    let is_matched = matcher(total, BINS, reference).map(|matched| counts.replace_totals(matched)).is_some();
    gpu::barrier();
    own.map(|bin| parameters.flipped_bits ^ if is_matched { counts.up_to(bin) } else { bin });
}

#[inline(always)]
pub unsafe fn otsu(parameters: &SparseToning) {
    const { assert!(OtsuMemory::BYTES <= Sparse::counters_at(BINS)) };
    gpu::prefer_registers_to_blocks();
    let own = Own::new(parameters);
    let bins = own.count().into_used_bins();
    gpu::barrier();
    let length = bins.len.div_ceil(gpu::threads().max(1)).next_multiple_of(4);
    let level = best_level(bins, length) ^ parameters.flipped_bits;
    if gpu::thread() == 0 {
        store_single(own.pixels(&parameters.dst, own.channel).from(0, 0).address, PACKING, level.into());
    }
}
