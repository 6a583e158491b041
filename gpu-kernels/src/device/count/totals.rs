//! A frame's totals in shared memory, as rows of 256 slots that a warp scans.

use crate::abi::WARP;
use crate::abi::count::BYTE_VALUES;
use crate::backend::gpu;
use crate::device::scan;

const PER_LANE: usize = (BYTE_VALUES / WARP) as usize;

pub struct Totals {
    pub address: u32,
}

impl Totals {
    #[inline(always)]
    pub unsafe fn of(&self, slot: u32) -> u32 {
        gpu::load_shared(self.address + 4 * slot, 4)[0]
    }

    /// Scans the sum of some `rows`, in the order of signed bytes if it `is_signed`. The whole warp calls this.
    #[inline(always)]
    pub unsafe fn scan(&self, rows: impl Iterator<Item = u32>, is_signed: bool) -> RunningTotals {
        let of_four = |row, byte: u32| {
            gpu::load_shared(self.address + 4 * (row * BYTE_VALUES + (byte ^ u32::from(is_signed) << 7)), 16)
        };
        RunningTotals::of(rows, of_four)
    }
}

/// One lane's piece of a row.
pub struct RunningTotals {
    first_byte: u32,
    before: u32,
    at_or_below: [u32; PER_LANE],
    /// The sum of the whole row.
    pub total: u32,
}

impl RunningTotals {
    /// Of the sum of some `rows`, where `of_four(row, byte)` reads four counts. The whole warp calls this.
    #[inline(always)]
    pub unsafe fn of(rows: impl Iterator<Item = u32>, of_four: impl Fn(u32, u32) -> [u32; 4]) -> Self {
        let (first_byte, mut at_or_below, mut own) = (PER_LANE as u32 * scan::lane(), [0; PER_LANE], 0);
        for row in rows {
            let ([a, b, c, d], [e, f, g, h]) = (of_four(row, first_byte), of_four(row, first_byte + 4));
            for index in 0..PER_LANE {
                let count = [a, b, c, d, e, f, g, h][index];
                (at_or_below[index], own) = (at_or_below[index] + count, own + count);
            }
        }
        let last = scan::warp_running_total(own);
        let mut running = last - own;
        for index in 0..PER_LANE {
            running += at_or_below[index];
            at_or_below[index] = running;
        }
        Self { first_byte, before: last - own, at_or_below, total: gpu::shuffle(last, WARP - 1) }
    }

    /// Calls `visit(byte, how many are below it, how many are at or below it)` for each of this lane's bytes.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(u32, u32, u32)) {
        let mut below = self.before;
        for index in 0..PER_LANE {
            visit(self.first_byte + index as u32, below, self.at_or_below[index]);
            below = self.at_or_below[index];
        }
    }

    /// How many are below the last byte. The whole warp calls this.
    #[inline(always)]
    pub unsafe fn below_last(&self) -> u32 {
        gpu::shuffle(self.at_or_below[PER_LANE - 2], WARP - 1)
    }

    /// The counts of the lowest and the highest byte that occur, or 0 if none does. The whole warp calls this.
    #[inline(always)]
    pub unsafe fn extreme_counts(&self) -> (u32, u32) {
        // Subtracting one makes zero the largest number.
        let (mut first, mut last) = (u32::MAX, u32::MAX);
        self.for_each(|_, below, at_or_below| {
            (first, last) =
                (first.min(at_or_below.wrapping_sub(1)), last.min((self.total - below).wrapping_sub(1)));
        });
        for step in 0..WARP.ilog2() {
            first = first.min(gpu::shuffle(first, scan::lane() ^ 1 << step));
            last = last.min(gpu::shuffle(last, scan::lane() ^ 1 << step));
        }
        (first.wrapping_add(1), last.wrapping_add(1))
    }

    /// In exactly one lane, the lowest byte with `rank` samples at or below it, and that rank among its own samples.
    #[inline(always)]
    pub fn locate(&self, rank: u32) -> Option<(u32, u32)> {
        let (mut byte, mut below) = (self.first_byte, self.before);
        self.for_each(|passed, _, at_or_below| {
            if at_or_below < rank {
                (byte, below) = (passed + 1, at_or_below);
            }
        });
        let is_here = (self.before < rank || self.first_byte == 0) && rank <= self.at_or_below[PER_LANE - 1];
        is_here.then(|| (byte, rank - below))
    }
}
