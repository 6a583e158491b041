//! Turns a tile's counts into its table. Counts are at an address that [`gpu::load_either`] takes.

use crate::abi::clahe::{BYTE_ENTRIES, Limits};
use crate::abi::{Packing, WARP};
use crate::backend::gpu;
use crate::device::group::{Group, load_single};
use crate::device::scan::{self, BinScan};
use crate::formula::clahe::Clipping;

/// The frame's own clip limit, if it has one.
#[inline(always)]
pub unsafe fn own_limit(limits: &Limits, frame: impl FnOnce() -> u32) -> Option<f64> {
    limits.plane.is_present().then(|| {
        let at = limits.plane.row(frame(), 0);
        let bits = |bytes: u32| load_single(at, Packing::samples(bytes, 1));
        if limits.are_wide { f64::from_bits(bits(8)) } else { f32::from_bits(bits(4) as u32).into() }
    })
}

#[inline(always)]
pub unsafe fn own_clipping(clipping: &Clipping, limits: &Limits, frame: impl FnOnce() -> u32) -> Clipping {
    own_limit(limits, frame).map_or(*clipping, |limit| clipping.with_limit(limit))
}

/// The clipped counts of four bins from `bin` on.
#[inline(always)]
pub unsafe fn clipped(counts: u64, bin: u32, clipping: &Clipping) -> [u32; 4] {
    let ([a, b, c, d], limit) = (gpu::load_either(counts + u64::from(4 * bin), 16), clipping.limit);
    [a.min(limit), b.min(limit), c.min(limit), d.min(limit)]
}

/// The bins of a table of bytes that each lane of a warp has.
pub const PER_LANE: u32 = BYTE_ENTRIES / WARP;

/// A warp turns each lane's counts into its entries, of `entry_bytes` each.
#[inline(always)]
pub unsafe fn entries_of_lane(count: impl Fn(u32) -> u32, clipping: &Clipping, entry_bytes: u32) -> Group {
    let (mut kept, mut own) = ([0; PER_LANE as usize], 0);
    for bin in 0..PER_LANE {
        own += count(bin).min(clipping.limit);
        kept[bin as usize] = own;
    }
    let (so_far, first) = (scan::warp_running_total(own), PER_LANE * scan::lane());
    let spread = clipping.spread(gpu::shuffle(so_far, WARP - 1));
    Group::from_fn(Packing::samples(entry_bytes, PER_LANE), |bin| {
        spread.entry(first + bin, so_far - own + kept[bin as usize]).into()
    })
}

/// One warp writes a table of bytes. If it `clears`, it zeroes the counts, which are then in global memory.
#[inline(always)]
pub unsafe fn write_bytes(counts: u64, clears: bool, clipping: &Clipping, tables: u64, tile: u32) {
    let first = PER_LANE * scan::lane();
    let four = |bin: u32| gpu::load_either(counts + u64::from(4 * bin), 16);
    let fours = [four(first), four(first + 4)];
    entries_of_lane(|bin| fours[bin as usize / 4][bin as usize % 4], clipping, 1).store(
        tables + u64::from(tile) * u64::from(BYTE_ENTRIES) + u64::from(first),
        Packing::samples(1, PER_LANE),
    );
    if clears {
        Group::default().store(counts + u64::from(4 * first), Packing::samples(4, PER_LANE));
    }
}

/// The counts of a range of bins of a 16-bit tile.
pub struct WindowCounts {
    pub counts: u64,
    pub first_bin: u32,
    pub bins: u32,
    /// The sums of the clipped counts of all lower bins, and of all higher ones.
    pub kept_below: u32,
    pub kept_above: u32,
}

impl WindowCounts {
    #[inline(always)]
    pub unsafe fn scan(&self, clipping: &Clipping) -> BinScan<u32, impl Fn(u32) -> [u32; 4], 2> {
        BinScan::new(self.bins, gpu::shared_memory(), |bin| clipped(self.counts, bin, clipping))
    }

    /// The block writes the window's part of a `table`. It `clears` as in [`write_bytes`].
    #[inline(always)]
    pub unsafe fn write(&self, clears: bool, clipping: &Clipping, table: u64) {
        let (scan, packing) = (self.scan(clipping), Packing::samples(2, 4));
        let spread = clipping.spread(self.kept_below + scan.total + self.kept_above);
        scan.for_each(|slot, _, kept| {
            let bin = self.first_bin + slot;
            Group::from_fn(packing, |k| spread.entry(bin + k, self.kept_below + kept[k as usize]).into())
                .store(table + u64::from(2 * bin), packing);
            if clears {
                gpu::store(self.counts + u64::from(4 * slot), 16, [0; 4]);
            }
        });
    }
}
