//! Sums and running totals across a warp or a block, and the meeting of blocks.

use super::stepping;
use crate::abi::WARP;
use crate::backend::gpu;

/// Recomputed, or a loop around a scan would keep a register for each of its steps.
#[inline(always)]
pub fn lane() -> u32 {
    gpu::recomputed(gpu::thread()) % WARP
}

/// The sum over this lane and those below it.
#[inline(always)]
pub unsafe fn warp_running_total(mut value: u32) -> u32 {
    for step in 0..WARP.ilog2() {
        let below = gpu::shuffle(value, lane().wrapping_sub(1 << step));
        value += if lane() >= 1 << step { below } else { 0 };
    }
    value
}

#[inline(always)]
pub unsafe fn warp_sum(value: u32) -> u32 {
    gpu::shuffle(warp_running_total(value), WARP - 1)
}

#[inline(always)]
pub unsafe fn shuffle_u64(value: u64, lane: u32) -> u64 {
    u64::from(gpu::shuffle(value as u32, lane)) | u64::from(gpu::shuffle((value >> 32) as u32, lane)) << 32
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
pub struct BinScan<Counts, const ROUNDS: usize> {
    counts: Counts,
    start: u32,
    end: u32,
    /// The sums of the bins before this warp's run, of the run, and of all bins.
    pub before: u32,
    pub own: u32,
    pub total: u32,
}

impl<Counts: Fn(u32) -> [u32; 4], const ROUNDS: usize> BinScan<Counts, ROUNDS> {
    /// `bins` is a multiple of four.
    #[inline(always)]
    pub unsafe fn new(bins: u32, shared: u32, counts: Counts) -> Self {
        let (warp, warps) = (gpu::recomputed(gpu::thread()) / WARP, gpu::recomputed(gpu::threads()) / WARP);
        let run = bins.div_ceil(warps.max(1)).next_multiple_of(ROUND);
        let (start, end) = (warp * run, (warp * run + run).min(bins));
        let mut scan = Self { counts, start, end, before: 0, own: 0, total: 0 };
        let mut sum = 0;
        scan.for_each_round(|_, [a, b, c, d]| sum += a + b + c + d);
        scan.own = warp_sum(sum);
        if lane() == 0 {
            gpu::store_shared(shared + 4 * warp, 4, [scan.own; 4]);
        }
        gpu::barrier();
        let totals =
            warp_running_total(if lane() < warps { gpu::load_shared(shared + 4 * lane(), 4)[0] } else { 0 });
        scan.before = gpu::shuffle(totals, warp) - scan.own;
        scan.total = gpu::shuffle(totals, WARP - 1);
        scan
    }

    /// Calls `visit(bin, sum before it, running totals of four bins)` for each of this thread's fours.
    #[inline(always)]
    pub unsafe fn for_each(&self, mut visit: impl FnMut(u32, u32, [u32; 4])) {
        let mut carried = self.before;
        self.for_each_round(|bin, [a, b, c, d]| {
            let last = carried + warp_running_total(a + b + c + d);
            carried = gpu::shuffle(last, WARP - 1);
            if bin < self.end {
                visit(bin, last - d - c - b - a, [last - d - c - b, last - d - c, last - d, last]);
            }
        });
    }

    /// Every lane joins every round; those past the end get zeros.
    #[inline(always)]
    fn for_each_round(&self, mut visit: impl FnMut(u32, [u32; 4])) {
        for first in stepping(self.start, self.end, ROUNDS as u32 * ROUND) {
            let bin = |round: usize| first + round as u32 * ROUND + 4 * lane();
            let mut counts = [[0; 4]; ROUNDS];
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
