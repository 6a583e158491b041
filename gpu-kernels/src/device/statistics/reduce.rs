//! Sums and maxima across a warp or a block, for Otsu's level.

use crate::abi::WARP;
use crate::abi::statistics::OtsuMemory;
use crate::backend::gpu;
use crate::device::group::words_of;
use crate::device::scan::{self, lane, warp_max};
use crate::formula::otsu::Class;

#[inline(always)]
pub fn warp() -> u32 {
    gpu::thread() / WARP
}

#[inline(always)]
pub fn shared(offset: u32) -> u32 {
    gpu::shared_memory() + offset
}

/// A bit for each lane of the warp.
#[inline(always)]
pub unsafe fn lanes_where(condition: bool) -> u32 {
    scan::warp_sum(u32::from(condition) << lane())
}

/// Gives each lane what the warp of that number has in its last lane, or zeros if there is no such warp.
#[inline(always)]
unsafe fn exchange_between_warps(words: [u32; 4]) -> [u32; 4] {
    let at = shared(OtsuMemory::EXCHANGE_AT);
    if lane() == WARP - 1 {
        gpu::store_shared(at + 16 * warp(), 16, words);
    }
    gpu::barrier();
    let theirs = if lane() < gpu::threads() / WARP { gpu::load_shared(at + 16 * lane(), 16) } else { [0; 4] };
    gpu::barrier();
    theirs
}

#[inline(always)]
pub unsafe fn block_max(value: u64) -> u64 {
    let [low, high, ..] = exchange_between_warps(words_of(warp_max(value)));
    warp_max(u64::from(low) | u64::from(high) << 32)
}

/// The class of the one thread that `is_chosen`.
#[inline(always)]
pub unsafe fn broadcast(class: Class, is_chosen: bool) -> Class {
    sum_before_and_in_all(if is_chosen { class } else { Class::default() }).1
}

/// The sum of the classes of the threads before this one, and of all threads.
#[inline(always)]
pub unsafe fn sum_before_and_in_all(class: Class) -> (Class, Class) {
    let in_warp = running_total(class);
    let [low, high, ..] = words_of(in_warp.sum);
    let [pixels, levels, low, high] = exchange_between_warps([in_warp.pixels, in_warp.levels, low, high]);
    let of_warps = running_total(Class { pixels, levels, sum: u64::from(low) | u64::from(high) << 32 });
    (before(of_warps, warp()) + before(in_warp, lane()), before(of_warps, WARP))
}

/// The running total of the lanes below `end`.
#[inline(always)]
unsafe fn before(running: Class, end: u32) -> Class {
    let from = end.wrapping_sub(1);
    let (pixels, levels) = (gpu::shuffle(running.pixels, from), gpu::shuffle(running.levels, from));
    let class = Class { pixels, levels, sum: scan::shuffle_u64(running.sum, from) };
    if end > 0 { class } else { Class::default() }
}

/// The sum over this lane and those below it.
#[inline(always)]
unsafe fn running_total(mut class: Class) -> Class {
    for step in 0..WARP.ilog2() {
        class = class + before(class, (lane() + 1).saturating_sub(1 << step));
    }
    class
}
