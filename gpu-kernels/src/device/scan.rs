//! Sums and running totals across a warp or a block, and the meeting of blocks.

use core::ops::{Add, Sub};

use super::group::words_of;
use super::stepping;
use crate::abi::WARP;
use crate::backend::gpu;

/// Recomputed, or a loop around a scan would keep a register for each of its steps.
#[inline(always)]
pub fn lane() -> u32 {
    gpu::recomputed(gpu::thread()) % WARP
}

/// What is added up: `u32` or `u64`.
pub trait Summand: Copy + Default + Add<Output = Self> + Sub<Output = Self> + Into<u64> {
    const BYTES: u32 = size_of::<Self>() as u32;

    fn from_words(words: [u32; 4]) -> Self;
    unsafe fn of_lane(self, lane: u32) -> Self;
}

impl Summand for u32 {
    #[inline(always)]
    fn from_words(words: [u32; 4]) -> Self {
        words[0]
    }

    #[inline(always)]
    unsafe fn of_lane(self, lane: u32) -> Self {
        gpu::shuffle(self, lane)
    }
}

impl Summand for u64 {
    #[inline(always)]
    fn from_words([low, high, ..]: [u32; 4]) -> Self {
        u64::from(low) | u64::from(high) << 32
    }

    #[inline(always)]
    unsafe fn of_lane(self, lane: u32) -> Self {
        shuffle_u64(self, lane)
    }
}

/// The sum over this lane and those below it.
#[inline(always)]
pub unsafe fn warp_running_total<T: Summand>(mut value: T) -> T {
    for step in 0..WARP.ilog2() {
        let below = value.of_lane(lane().wrapping_sub(1 << step));
        value = value + if lane() >= 1 << step { below } else { T::default() };
    }
    value
}

#[inline(always)]
pub unsafe fn warp_sum<T: Summand>(value: T) -> T {
    warp_running_total(value).of_lane(WARP - 1)
}

#[inline(always)]
pub unsafe fn shuffle_u64(value: u64, lane: u32) -> u64 {
    u64::from(gpu::shuffle(value as u32, lane)) | u64::from(gpu::shuffle((value >> 32) as u32, lane)) << 32
}

/// The lanes' values, joined in any order.
#[inline(always)]
pub unsafe fn warp_fold(mut value: u64, join: impl Fn(u64, u64) -> u64) -> u64 {
    for step in 0..WARP.ilog2() {
        value = join(value, shuffle_u64(value, lane() ^ 1 << step));
    }
    value
}

#[inline(always)]
pub unsafe fn warp_max(value: u64) -> u64 {
    warp_fold(value, u64::max)
}

/// The shared word that a scan at `shared` leaves to its caller.
#[inline(always)]
pub fn broadcast_word(shared: u32) -> u32 {
    shared + 4 * WARP
}

/// The bins that a warp reads at once, four per lane.
const ROUND: u32 = 4 * WARP;

/// Running totals of a histogram, with one barrier. Each warp takes a run of bins and keeps the loads of
/// `ROUNDS` rounds in flight. `counts(bin)` reads four bins.
pub struct BinScan<T, Counts, const ROUNDS: usize> {
    counts: Counts,
    start: u32,
    end: u32,
    /// The sums of the bins before this warp's run, of the run, and of all bins.
    pub before: T,
    pub own: T,
    pub total: T,
}

impl<T: Summand, Counts: Fn(u32) -> [T; 4], const ROUNDS: usize> BinScan<T, Counts, ROUNDS> {
    /// `bins` is a multiple of four, and `shared` has room for a `T` per warp.
    #[inline(always)]
    pub unsafe fn new(bins: u32, shared: u32, counts: Counts) -> Self {
        let (warp, warps) = (gpu::recomputed(gpu::thread()) / WARP, gpu::recomputed(gpu::threads()) / WARP);
        let run = bins.div_ceil(warps.max(1)).next_multiple_of(ROUND);
        let (start, end) = (warp * run, (warp * run + run).min(bins));
        let zero = T::default();
        let mut scan = Self { counts, start, end, before: zero, own: zero, total: zero };
        let mut sum = zero;
        scan.for_each_round(|_, [a, b, c, d]| sum = sum + (a + b + c + d));
        scan.own = warp_sum(sum);
        if lane() == 0 {
            gpu::store_shared(shared + T::BYTES * warp, T::BYTES, words_of(scan.own.into()));
        }
        gpu::barrier();
        let of_warp = || T::from_words(gpu::load_shared(shared + T::BYTES * lane(), T::BYTES));
        let totals = warp_running_total(if lane() < warps { of_warp() } else { zero });
        scan.before = totals.of_lane(warp) - scan.own;
        scan.total = totals.of_lane(WARP - 1);
        scan
    }

    /// Calls `visit(bin, sum before it, running totals of four bins)` for each of this thread's fours.
    #[inline(always)]
    pub unsafe fn for_each(&self, mut visit: impl FnMut(u32, T, [T; 4])) {
        let mut carried = self.before;
        self.for_each_round(|bin, [a, b, c, d]| {
            let last = carried + warp_running_total(a + b + c + d);
            carried = last.of_lane(WARP - 1);
            if bin < self.end {
                visit(bin, last - d - c - b - a, [last - d - c - b, last - d - c, last - d, last]);
            }
        });
    }

    /// Every lane joins every round; those past the end get zeros.
    #[inline(always)]
    fn for_each_round(&self, mut visit: impl FnMut(u32, [T; 4])) {
        for first in stepping(self.start, self.end, ROUNDS as u32 * ROUND) {
            let bin = |round: usize| first + round as u32 * ROUND + 4 * lane();
            let mut counts = [[T::default(); 4]; ROUNDS];
            for round in 0..ROUNDS {
                if bin(round) < self.end {
                    counts[round] = (self.counts)(bin(round));
                }
            }
            for round in 0..ROUNDS {
                visit(bin(round), counts[round]);
            }
        }
    }
}

/// Whether this block is the last of some `blocks`, and so sees all that they wrote.
#[inline(always)]
pub unsafe fn is_last_to_arrive(counter: u64, blocks: u32, answer_at: u32) -> bool {
    gpu::barrier();
    if gpu::thread() == 0 {
        gpu::store_shared(answer_at, 4, [gpu::arrive(counter, blocks).into(); 4]);
    }
    gpu::barrier();
    gpu::load_shared(answer_at, 4)[0] != 0
}
