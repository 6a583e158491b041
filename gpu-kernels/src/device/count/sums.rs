//! How the counts of a frame's parts come together, without a launch to clear or sum them.

use super::SharedCounters;
use super::totals::Totals;
use crate::abi::count::{Gathering, Merging, PARTIAL_SUM_BYTES};
use crate::backend::gpu;
use crate::device::block_share;

/// A slot's count so far in the low word, and in the high word how many parts have added theirs. One atomic
/// addition updates both, so whoever reads a sum knows whether it is complete, and needs no fence.
#[derive(Clone, Copy)]
pub struct PartialSum(u64);

impl PartialSum {
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn parts(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// A block's counters, which start its shared memory.
pub struct Sums<'a> {
    merging: &'a Merging,
    pub counters: SharedCounters,
}

impl<'a> Sums<'a> {
    #[inline(always)]
    pub fn new(merging: &'a Merging) -> Self {
        Self { merging, counters: SharedCounters { address: gpu::shared_memory(), size: merging.counters } }
    }

    /// Worked out anew, since counting leaves no register for it.
    #[inline(always)]
    pub fn frame(&self) -> u32 {
        gpu::recomputed(gpu::block_z()) * gpu::blocks_y() + gpu::block_y()
    }

    /// The shared memory that follows the counters.
    #[inline(always)]
    pub fn spare_memory(&self) -> u32 {
        self.counters.address + self.counters.size.bytes()
    }

    /// Adds this part's count of a slot to the frame's. The last part to do so gets the frame's.
    #[inline(always)]
    pub unsafe fn contribute(&self, slot: u32) -> Option<u32> {
        let sum = self.add_own(slot);
        self.is_complete(sum).then(|| self.take(slot, sum))
    }

    /// Gives the frame's totals to one of its blocks: the last to add to the first slot.
    ///
    /// That block may have to wait for other slots. This cannot deadlock, however few blocks run at once, because
    /// every part has by then begun to add its counts, and waits for nothing until it is done.
    #[inline(always)]
    pub unsafe fn gather(&self) -> Option<Totals> {
        let slots = self.counters.size.slots;
        let totals_at = self.spare_memory() + Gathering::TOTALS_AT;
        let is_complete_at = totals_at + 4 * slots;
        for slot in block_share(slots) {
            let sum = self.add_own(slot);
            gpu::store_shared(totals_at + 4 * slot, 4, [sum.count(); 4]);
            gpu::store_shared(is_complete_at + slot, 1, [self.is_complete(sum).into(); 4]);
        }
        gpu::barrier();
        if self.merging.contributors > 1 {
            if gpu::load_shared(is_complete_at, 1)[0] == 0 {
                return None;
            }
            for slot in block_share(slots) {
                let parts = self.merging.contributors * gpu::load_shared(is_complete_at + slot, 1)[0];
                let mut sum = Self::sum_of(gpu::load_shared(totals_at + 4 * slot, 4)[0], parts);
                while !self.is_complete(sum) {
                    sum = PartialSum(gpu::fetch_add_u64(self.sum_at(slot), 0));
                }
                gpu::store_shared(totals_at + 4 * slot, 4, [self.take(slot, sum); 4]);
            }
            gpu::barrier();
        }
        Some(Totals { address: totals_at })
    }

    #[inline(always)]
    fn sum_of(count: u32, parts: u32) -> PartialSum {
        PartialSum(u64::from(parts) << 32 | u64::from(count))
    }

    #[inline(always)]
    pub fn sum_at(&self, slot: u32) -> u64 {
        let frame = if self.merging.contributors == self.merging.parts { self.frame() } else { 0 };
        let index = frame * self.counters.size.slots + slot;
        self.merging.partial_sums
            + u64::from((index / 4 * 4 * self.merging.sum_spacing + index % 4) * PARTIAL_SUM_BYTES)
    }

    #[inline(always)]
    fn is_complete(&self, sum: PartialSum) -> bool {
        sum.parts() == self.merging.contributors
    }

    /// The slot's sum once this part is in it. A frame of one part needs no global memory for that.
    #[inline(always)]
    unsafe fn add_own(&self, slot: u32) -> PartialSum {
        let PartialSum(own) = Self::sum_of(self.counters.total(slot), 1);
        PartialSum(
            own + if self.merging.contributors > 1 { gpu::fetch_add_u64(self.sum_at(slot), own) } else { 0 },
        )
    }

    /// Puts a complete sum back to zero, and returns its count.
    #[inline(always)]
    unsafe fn take(&self, slot: u32, sum: PartialSum) -> u32 {
        if self.merging.contributors > 1 {
            gpu::fetch_add_u64(self.sum_at(slot), sum.0.wrapping_neg());
        }
        sum.count()
    }
}
