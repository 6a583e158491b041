//! A block's part of a frame.

use super::sums::Sums;
use super::{Rectangle, Tally};
use crate::abi::Packing;
use crate::abi::count::Counting;
use crate::backend::gpu;
use crate::device::frame;
use crate::device::thread_group::ThreadGroup;

pub struct Part<'a> {
    rectangle: Rectangle,
    pub sums: Sums<'a>,
}

impl<'a> Part<'a> {
    /// Whether this block lies beyond the last frame, as some do in a grid of several layers.
    #[inline(always)]
    pub fn is_surplus(counting: &Counting) -> bool {
        frame() >= counting.frames
    }

    /// Prepares part `index` of the block's frame, and waits for earlier kernels.
    #[inline(always)]
    pub unsafe fn start(counting: &'a Counting, index: u32, packing: Packing) -> Self {
        gpu::prefer_registers_to_blocks();
        let frame = frame();
        let rectangle = Rectangle {
            src: counting.src.patch(frame, 0, 0),
            mask: counting.mask.patch(frame, 0, 0),
            height: counting.height,
            channels: counting.channels,
            sweep: counting.sweep,
            threads: ThreadGroup::of_blocks(index, counting.merging.parts),
        };
        rectangle.prefetch(packing);
        let sums = Sums::new(&counting.merging);
        sums.counters.clear();
        gpu::wait_for_earlier_kernels();
        Self { rectangle, sums }
    }

    /// Counts between two barriers.
    #[inline(always)]
    pub unsafe fn count(&self, tally: &impl Tally) {
        gpu::barrier();
        self.rectangle.count(tally, &self.sums.counters);
        gpu::barrier();
    }
}
