//! A thread's place in the launch, hidden from the optimiser.
//!
//! Otherwise all that follows from it is worked out before the first sweep, and takes registers until the last.

use crate::abi::WARP;
use crate::backend::gpu;
use crate::device::{frame, stepping};

#[derive(Clone, Copy)]
pub struct Seat {
    pub thread: u32,
    pub threads: u32,
    pub picture: u32,
    /// The address of the block's shared memory.
    pub shared: u32,
}

impl Seat {
    #[inline(always)]
    pub fn afresh() -> Self {
        Self {
            thread: gpu::recomputed(gpu::thread()),
            threads: gpu::recomputed(gpu::threads()),
            picture: gpu::recomputed(frame()),
            shared: gpu::recomputed(gpu::shared_memory()),
        }
    }

    #[inline(always)]
    pub fn block_share(self, count: u32) -> impl Iterator<Item = u32> {
        stepping(self.thread, count, self.threads)
    }

    #[inline(always)]
    pub fn warp_share(self, count: u32) -> impl Iterator<Item = u32> {
        stepping(self.thread / WARP, count, self.threads / WARP)
    }
}
