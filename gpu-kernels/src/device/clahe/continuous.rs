//! Small tiles and small frames by the continuous rule. A warp turns a tile's counts into its tones where they lie.

use super::small_frames::{Between, SmallFrame};
use super::small_tiles::TileTeam;
use super::table::{PER_LANE, own_limit};
use super::walk::Pixels;
use crate::abi::clahe::{Format, SmallContinuous};
use crate::abi::{Packing, Plane, WARP};
use crate::backend::gpu;
use crate::device::group::{load_single, store_single};
use crate::device::lanes::pixel_and_channel;
use crate::device::ranges::range_of;
use crate::device::stages::ElementFormat;
use crate::device::stages::continuous::Continuous;
use crate::device::{scan, stepping};
use crate::formula::continuous::{Scale, blend, with_slopes};
use crate::formula::depth::{Depth, Depths};
use crate::formula::range::cast;
use crate::formula::tile_table::SmallTabler;

/// How one channel of a frame is read and counted.
struct Channel<'a> {
    parameters: &'a SmallContinuous,
    frame: u32,
    index: u32,
    scale: Scale,
}

impl<'a> Channel<'a> {
    /// It waits for earlier kernels.
    #[inline(always)]
    unsafe fn new(parameters: &'a SmallContinuous, frame: u32, index: u32) -> Self {
        gpu::wait_for_earlier_kernels();
        let (range, bins) =
            (cast(range_of(&parameters.ranges, frame, index)), parameters.tiling.entries as f32);
        Self {
            parameters,
            frame,
            index,
            scale: Scale::of_channel(range, bins, index >= parameters.tiling.toned_channels),
        }
    }

    #[inline(always)]
    fn pixels(&self, image: &Plane, depth: Depth) -> Pixels {
        let bytes = Depths::NARROW.select_size(depth, |bytes| bytes);
        Pixels::new(image, self.frame, (self.index, self.parameters.tiling.channels), bytes)
    }

    #[inline(always)]
    unsafe fn load(&self, at: u64) -> u32 {
        let of_size = |bytes| load_single(at, Packing::samples(bytes, 1)) as u32;
        Continuous::SOURCES.select_size(self.parameters.depth, of_size)
    }

    #[inline(always)]
    fn value(&self, pattern: u32) -> f32 {
        // The commonest depths are asked for first.
        f32::from_bits(match self.parameters.depth {
            Depth::F32 => pattern,
            Depth::U8 | Depth::U16 => Continuous::decode(pattern, Depth::U16),
            other => Continuous::SOURCES.select(
                other,
                #[inline(always)]
                |depth| Continuous::decode(pattern, depth),
            ),
        })
    }

    #[inline(always)]
    unsafe fn count(&self, counts: u32, value: f32) {
        if !value.is_nan() {
            gpu::increment_shared(counts + 4 * self.scale.bin(value, self.parameters.tiling.entries as f32));
        }
    }

    #[inline(always)]
    unsafe fn tabler(&self) -> SmallTabler {
        let SmallContinuous { tiling, clip_limit, .. } = self.parameters;
        let clip_limit = own_limit(&tiling.limits, || self.frame).unwrap_or(*clip_limit);
        SmallTabler::new(clip_limit, tiling.across.tile_length * tiling.down.tile_length, tiling.entries)
    }
}

/// A warp replaces the count of each of so many `bins` by the tone of its upper edge.
#[inline(always)]
unsafe fn to_tones(counts: u32, bins: u32, tabler: &SmallTabler) {
    let first = PER_LANE * scan::lane();
    let (at, mut kept, mut own) = (counts + 4 * first, [0; PER_LANE as usize], 0);
    if first < bins {
        let fours = [gpu::load_shared(at, 16), gpu::load_shared(at + 16, 16)];
        for bin in 0..PER_LANE as usize {
            own += tabler.kept(fours[bin / 4][bin % 4]);
            kept[bin] = own;
        }
    }
    let so_far = scan::warp_running_total(own);
    let total = gpu::shuffle(so_far, WARP - 1);
    let tone = |bin: u32| tabler.tone(first + bin + 1, so_far - own + kept[bin as usize], total).to_bits();
    if first < bins {
        gpu::store_shared(at, 16, [tone(0), tone(1), tone(2), tone(3)]);
        gpu::store_shared(at + 16, 16, [tone(4), tone(5), tone(6), tone(7)]);
    }
}

#[inline(always)]
pub unsafe fn tiles(parameters: &SmallContinuous) {
    gpu::prefer_registers_to_blocks();
    let SmallContinuous { tiling, dst, depth, threads_per_tile, .. } = parameters;
    let team @ TileTeam { threads, tile, counters, .. } =
        TileTeam::of_thread(tiling, Format::CHANNELS, tiling.channels, *threads_per_tile);
    if team.channel == 0 {
        let bytes = Depths::NARROW.select_size(*depth, |bytes| bytes);
        threads.prefetch_tile(
            tiling,
            tile,
            &Pixels::new(&tiling.src, tile.frame, (0, tiling.channels), bytes),
        );
    }
    team.clear();
    let (channel, bins) = (Channel::new(parameters, tile.frame, team.channel), tiling.entries);
    gpu::barrier();
    let pixels = channel.pixels(&tiling.src, *depth);
    // Only the commonest depths have a quick loop of their own.
    let quick = const { Depths::of(&[Depth::U8, Depth::U16, Depth::F32]) };
    if quick.contains(*depth) && !tiling.mask.is_present() {
        quick.select(
            *depth,
            #[inline(always)]
            |depth| {
                let load = |at| load_single(at, Packing::samples(depth.bytes() as u32, 1)) as u32;
                threads.visit_tile(
                    tiling,
                    tile,
                    (&pixels, load),
                    #[inline(always)]
                    |pattern| channel.count(counters, f32::from_bits(Continuous::decode(pattern, depth))),
                );
            },
        );
    } else {
        threads.visit_selected(
            tiling,
            tile,
            (&pixels, |at| channel.load(at)),
            #[inline(always)]
            |pattern| channel.count(counters, channel.value(pattern)),
        );
    }
    gpu::barrier();
    if threads.rank < WARP {
        to_tones(counters, bins, &channel.tabler());
    }
    gpu::barrier();
    let table =
        dst.patch(tile.frame, 4 * (bins + 1) * team.channel, tile.row * tiling.across.tiles + tile.column);
    for edge in stepping(threads.rank, if team.is_spare { 0 } else { bins + 1 }, threads.size) {
        let tone = if edge == 0 { [0; 4] } else { gpu::load_shared(counters + 4 * (edge - 1), 4) };
        gpu::store(table.address + u64::from(4 * edge), 4, tone);
    }
}

#[inline(always)]
pub unsafe fn frames(parameters: &SmallContinuous) {
    gpu::prefer_registers_to_blocks();
    let SmallContinuous { tiling, dst, depth, result, .. } = parameters;
    let ((frame, index), bins) = (pixel_and_channel(gpu::block_x(), tiling.channels), tiling.entries);
    let channel = Channel::new(parameters, frame, index);
    let (src, tile_bytes) = (channel.pixels(&tiling.src, *depth), SmallContinuous::tile_bytes(bins));
    let own = SmallFrame {
        tiling,
        frame,
        src,
        tables: gpu::shared_memory(),
        tile_bytes,
        is_masked: tiling.mask.is_present(),
    };
    own.clear();
    gpu::barrier();

    let (load, tabler) = (
        #[inline(always)]
        |at| channel.load(at),
        channel.tabler(),
    );
    own.count(
        load,
        #[inline(always)]
        |table, pattern| channel.count(table + SmallContinuous::COUNTS_AT, channel.value(pattern)),
    );
    own.finish(
        #[inline(always)]
        |table| to_tones(table + SmallContinuous::COUNTS_AT, bins, &tabler),
    );
    own.map(
        &channel.pixels(dst, *result),
        (load, Continuous::across),
        #[inline(always)]
        |at, pattern, is_selected, spot| {
            let (Between { tables, across, down }, is_toned) =
                (spot, is_selected && index < tiling.toned_channels);
            let tone = channel.scale.tone(
                channel.value(pattern),
                bins as f32,
                is_toned,
                #[inline(always)]
                |bin, fraction| {
                    let tone = |corner: usize, edge: u32| {
                        f32::from_bits(
                            gpu::load_shared(tables[corner] + SmallContinuous::COUNTS_AT - 4 + 4 * edge, 4)
                                [0],
                        )
                    };
                    let corners =
                        |edge| with_slopes([tone(0, edge), tone(1, edge), tone(2, edge), tone(3, edge)]);
                    blend([corners(bin), corners(bin + 1)], fraction, across, down.far)
                },
            );
            Continuous::RESULTS.select(
                *result,
                #[inline(always)]
                |depth| {
                    let pattern = Continuous::encode(tone.to_bits(), depth);
                    store_single(at, Packing::samples(depth.bytes() as u32, 1), pattern.into());
                },
            );
        },
    );
}
