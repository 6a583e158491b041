//! A block turns a tile's counts into its tables.

use super::listed_patch;
use crate::abi::WARP;
use crate::abi::stages::{Finishing, TileTabling};
use crate::backend::gpu;
use crate::device::clahe::table::own_limit;
use crate::device::scan::BinScan;
use crate::device::{frame, stepping};
use crate::formula::tile_table::Tabler;

/// One tile's counts, at an address that [`gpu::load_either`] takes.
pub struct Counts {
    pub at: u64,
    pub channels: u32,
    pub bins: u32,
    pub area: u32,
    /// They are in global memory, and are left zero.
    pub clears: bool,
}

impl Counts {
    /// `shared` has the room of the header's scan.
    #[inline(always)]
    pub unsafe fn write_tables(&self, tabling: &TileTabling, layer: u32, tile: u32, shared: u32) {
        let (TileTabling { rule, entry_bytes, .. }, bins) = (*tabling, self.bins);
        let clip_limit = own_limit(&tabling.limits, || layer).unwrap_or(tabling.clip_limit);
        let tabler = Tabler::new(rule, clip_limit, self.area, bins);
        for channel in stepping(0, self.channels, 1) {
            let count_at = |bin: u32| self.at + u64::from(4 * (channel * bins + bin));
            let kept =
                |bin: u32| if bin < bins { tabler.kept(gpu::load_either(count_at(bin), 4)[0]) } else { 0 };
            let scan = BinScan::<_, _, 1>::new(bins.next_multiple_of(4), shared, |bin| {
                [kept(bin), kept(bin + 1), kept(bin + 2), kept(bin + 3)]
            });
            let for_each = |visit: &dyn Fn(u32, u64, u64)| {
                scan.for_each(|bin, before, totals| {
                    for index in 0..4 {
                        if bin + (index as u32) < bins {
                            visit(
                                bin + index as u32,
                                if index == 0 { before } else { totals[index - 1] },
                                totals[index],
                            );
                        }
                    }
                });
            };

            let (mut extremes, extremes_at) = ([0; 4], shared + 8 * WARP);
            if rule.equalizes() && scan.total > 0 {
                for_each(&|_, below, at_or_below| {
                    if below == 0 && at_or_below > 0 {
                        gpu::store_shared(extremes_at, 4, [at_or_below as u32; 4]);
                    }
                    if below < at_or_below && at_or_below == scan.total {
                        gpu::store_shared(extremes_at + 4, 4, [(at_or_below - below) as u32; 4]);
                    }
                });
                gpu::barrier();
                extremes = gpu::load_shared(extremes_at, 8);
            }

            let (entries, leading) =
                (tabler.entries(channel, scan.total, [extremes[0], extremes[1]]), rule.leading_entries());
            let table = tabling.tables.row(layer, tile) + u64::from(channel * (leading + bins) * entry_bytes);
            if gpu::thread() < leading {
                gpu::store(table, 4, [0; 4]);
            }
            for_each(&|bin, below, at_or_below| {
                let (at, entry) =
                    (table + u64::from((leading + bin) * entry_bytes), [entries(bin, below, at_or_below); 4]);
                match entry_bytes {
                    1 => gpu::store(at, 1, entry),
                    2 => gpu::store(at, 2, entry),
                    _ => gpu::store(at, 4, entry),
                }
                if self.clears {
                    gpu::store(count_at(bin), 4, [0; 4]);
                }
            });
            gpu::barrier();
        }
    }
}

#[inline(always)]
pub unsafe fn run(parameters: &Finishing) {
    gpu::prefer_registers_to_blocks();
    let (Finishing { tabling, list, channels, bins, clears, mut area, .. }, layer) = (*parameters, frame());
    if layer >= parameters.layers {
        return;
    }
    gpu::wait_for_earlier_kernels();
    if list != 0 {
        let [across, down, _] = listed_patch(list, layer).extents;
        area = across.axis.tile_length * down.axis.tile_length;
    }
    let counts = Counts { at: tabling.counts.row(layer, gpu::block_x()), channels, bins, area, clears };
    counts.write_tables(&tabling, layer, gpu::block_x(), gpu::shared_memory());
}
