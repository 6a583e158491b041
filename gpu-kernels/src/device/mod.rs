//! The kernels' bodies, compiled for the GPU and for its host twin.
//!
//! # Safety
//! Every unsafe function here has one contract: it runs inside a launch whose grid, shared memory and
//! operands are as [`crate::abi`] describes for the parameters, and where it uses a barrier or a shuffle,
//! the whole block or warp calls it. Under that contract it touches nothing outside its operands, which
//! the twin checks on every access.
#![allow(unsafe_op_in_unsafe_fn, reason = "each access rests on the one contract above")]
#![allow(clippy::needless_range_loop, reason = "iterating over an array can move it to local memory")]

pub mod adjust;
pub mod clahe;
pub mod color;
pub mod count;
mod group;
mod lanes;
pub mod map;
pub mod measure;
mod ranges;
pub mod regroup;
pub mod relight;
pub mod restride;
mod scan;
pub mod stages;
pub mod statistics;
pub mod survey;
mod thread_group;

use crate::abi::WARP;
use crate::backend::gpu;

/// `start`, `start + step` and so on below `end`, without the overflow checks of `step_by`.
#[inline(always)]
fn stepping(start: u32, end: u32, step: u32) -> impl Iterator<Item = u32> {
    let mut next = start;
    core::iter::from_fn(move || {
        let current = next;
        next += step;
        (current < end).then_some(current)
    })
}

/// This thread's share of `0..count` when the block splits it.
#[inline(always)]
fn block_share(count: u32) -> impl Iterator<Item = u32> {
    stepping(gpu::thread(), count, gpu::threads())
}

/// This warp's share of `0..count` when the block's warps split it.
#[inline(always)]
fn warp_share(count: u32) -> impl Iterator<Item = u32> {
    stepping(gpu::thread() / WARP, count, gpu::threads() / WARP)
}

/// The block's frame. Frames fill y and then z, since each holds only 65,535 blocks.
#[inline(always)]
fn frame() -> u32 {
    gpu::block_z() * gpu::blocks_y() + gpu::block_y()
}

/// Asks the L2 cache for the first `rows` rows of a strip that starts at `at`.
#[inline(always)]
unsafe fn prefetch_strip(at: u64, step: u64, first_row: u32, rows_at_once: u32, height: u32, rows: u32) {
    let mut y = first_row;
    for row in 0..rows {
        if y >= height {
            break;
        }
        gpu::prefetch(at + u64::from(row) * step);
        y += rows_at_once;
    }
}

/// The block copies `count` pieces of `bytes` each from global to shared memory.
#[inline(always)]
unsafe fn stage(from: u64, to: u32, count: u32, bytes: u32) {
    for piece in block_share(count) {
        gpu::store_shared(to + piece * bytes, bytes, gpu::load(from + u64::from(piece * bytes), bytes));
    }
}

/// Calls `work` with the value, from a separate branch for each.
#[inline(always)]
fn specialize(value: bool, mut work: impl FnMut(bool)) {
    if value { work(true) } else { work(false) }
}

/// Only as an argument can a closure be marked `#[inline(always)]`.
#[inline(always)]
fn inlined<Closure>(closure: Closure) -> Closure {
    closure
}

/// Their positions, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
