//! What each sweep of a picture does. The list lies in shared memory, so that it takes no registers.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::abi::adjust::{Pictures, SWEEP_BYTES, Shared};
use crate::backend::gpu;
use crate::formula::adjust::{Chain, Kind, Wanted};
use crate::formula::depth::Depth;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sweep {
    pub steps: Chain,
    /// The same, [fused](Chain::fused).
    pub fused: Chain,
    /// The start and the end of its pass, a half each.
    pass: u32,
    flags: u32,
}

impl Sweep {
    const READS_DESTINATION: u32 = 1;
    const STORES_BYTES: u32 = 2;
    const IS_LAST: u32 = 4;
    const SUM: u32 = 8;
    const EXTREMES: u32 = 16;
    const COUNTS: u32 = 32;

    /// One thread lists them, and returns their number. Mixing costs more than to store bytes, which is done if the `dst` is aligned.
    #[inline(always)]
    pub unsafe fn list(chain: Chain, kind: Kind, dst: &Pictures) -> u32 {
        let (mut count, mut stored, mut served, of_bytes) = (0, 0, 0, kind.depth == Depth::U8);
        loop {
            let pass = chain.pass_from(kind, served);
            let (steps, is_last, wanted) =
                (chain.between(stored..pass.start), pass.is_empty(), chain.wanted(kind, &pass));
            let stores =
                of_bytes && if is_last { dst.depth == Depth::U8 } else { dst.aligned > 0 && steps.mixes() };
            let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
            let measures = flag(wanted.sum, Self::SUM)
                | flag(wanted.extremes, Self::EXTREMES)
                | flag(wanted.counts, Self::COUNTS);
            let sweep = Self {
                steps,
                fused: if of_bytes { steps.fused() } else { steps },
                pass: pass.start | pass.end << 16,
                flags: flag(stored > 0, Self::READS_DESTINATION)
                    | flag(stores, Self::STORES_BYTES)
                    | if is_last { Self::IS_LAST } else { measures },
            };
            gpu::store_shared(Self::at(count), SWEEP_BYTES, bytemuck::cast(sweep));
            (count, stored, served) = (count + 1, if stores { pass.start } else { stored }, pass.end);
            if is_last {
                return count;
            }
        }
    }

    #[inline(always)]
    fn at(number: u32) -> u32 {
        gpu::shared_memory() + Shared::SWEEPS_AT + number * SWEEP_BYTES
    }

    #[inline(always)]
    pub unsafe fn load(number: u32) -> Self {
        bytemuck::cast(gpu::load_shared(Self::at(number), SWEEP_BYTES))
    }

    #[inline(always)]
    pub fn pass(self) -> Range<u32> {
        self.pass & 0xffff..self.pass >> 16
    }

    #[inline(always)]
    fn has(self, flag: u32) -> bool {
        gpu::recomputed(self.flags) & flag != 0
    }

    #[inline(always)]
    pub fn reads_destination(self) -> bool {
        self.has(Self::READS_DESTINATION)
    }

    #[inline(always)]
    pub fn stores_bytes(self) -> bool {
        self.has(Self::STORES_BYTES)
    }

    #[inline(always)]
    pub fn is_last(self) -> bool {
        self.has(Self::IS_LAST)
    }

    #[inline(always)]
    pub fn wanted<const OF_BYTES: bool>(self) -> Wanted {
        Wanted {
            sum: self.has(Self::SUM),
            extremes: !OF_BYTES && self.has(Self::EXTREMES),
            counts: self.has(Self::COUNTS),
        }
    }
}
