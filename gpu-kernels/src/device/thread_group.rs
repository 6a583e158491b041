//! The threads that share some pixels: part of a block, a block, or several.

use crate::backend::gpu;

/// How many they are, and this thread's place among them.
#[derive(Clone, Copy)]
pub struct ThreadGroup {
    pub rank: u32,
    pub size: u32,
}

impl ThreadGroup {
    #[inline(always)]
    pub fn of_block() -> Self {
        Self { rank: gpu::thread(), size: gpu::threads() }
    }

    /// This block is number `index` of so many `blocks`.
    #[inline(always)]
    pub fn of_blocks(index: u32, blocks: u32) -> Self {
        Self { rank: index * gpu::threads() + gpu::thread(), size: blocks * gpu::threads() }
    }
}
