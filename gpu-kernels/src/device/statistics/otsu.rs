//! Otsu's level. Each thread estimates the variances of a *run* of levels. Only where another level is too close to
//! the best to call does one warp run the serial recurrence, over the levels with pixels up to the last such rival.

use super::Own;
use super::reduce::{block_max, broadcast, lanes_where, shared, sum_before_and_in_all, warp};
use crate::abi::WARP;
use crate::abi::statistics::{OtsuMemory, Reduction};
use crate::backend::gpu;
use crate::device::scan::{lane, warp_max, warp_sum};
use crate::device::{set_bits, stepping};
use crate::formula::otsu::{Class, Estimate, Split, Totals};

/// A block's histogram as entries of rising levels. It may leave out levels without pixels.
pub trait Levels {
    /// The levels and the counts of one or four entries. A count past the last entry is zero.
    unsafe fn entries(&self, first: u32, len: u32) -> ([u32; 4], [u32; 4]);
}

impl Levels for Own {
    #[inline(always)]
    unsafe fn entries(&self, first: u32, len: u32) -> ([u32; 4], [u32; 4]) {
        ([first, first + 1, first + 2, first + 3], self.counts(first, len))
    }
}

#[inline(always)]
pub unsafe fn run(parameters: &Reduction) {
    gpu::prefer_registers_to_blocks();
    let own = Own::wait_for(parameters.counts);
    let level = best_level(own, parameters.counts.bins() / gpu::threads());
    if gpu::thread() == 0 {
        own.store(&parameters.dst, 0, level);
    }
}

/// The block's first thread gets the level. Each takes a run of this `length`, which is a multiple of 4.
#[inline(always)]
pub unsafe fn best_level(levels: impl Levels, length: u32) -> u32 {
    let runs = LevelRuns { levels, length };
    let in_run = runs.scan_own::<4>(Class::default(), |_, _| {});
    runs.note_whether_occupied(in_run.pixels > 0);
    let (before, all) = sum_before_and_in_all(in_run);
    let estimate = Estimate::new(all, runs.too_small(all));

    let (mut own_variance, mut own_level, mut own_class) = (0.0, 0, before);
    let mut runner_up = 0.0;
    runs.scan_own::<4>(before, |level, darker| {
        let variance = estimate.variance(darker);
        runner_up = f64::max(runner_up, variance.min(own_variance));
        if variance > own_variance {
            (own_variance, own_level, own_class) = (variance, level, darker);
        }
    });
    // Numbers that are not negative are ordered like their bits.
    let best_variance = f64::from_bits(block_max(f64::to_bits(own_variance)));
    let mut level = block_max(if own_variance == best_variance { own_level.into() } else { 0 }) as u32;
    if best_variance > 0.0 {
        let has_best = own_variance == best_variance && own_level == level;
        let best = broadcast(own_class, has_best);
        let least_for_rival = |span| best_variance * (1.0 - estimate.margin(best, span));
        let least_in_run = least_for_rival([before, before + in_run]).max(f64::MIN_POSITIVE);
        let mut end_of_rivals = if estimate.is_sure_candidate(best) { 0 } else { u32::MAX };
        let best_other_in_run = if has_best { runner_up } else { own_variance };
        if best_other_in_run >= least_in_run {
            runs.scan_own::<1>(before, |other, darker| {
                let variance = estimate.variance(darker);
                if other != level && variance >= least_in_run && variance >= least_for_rival([darker; 2]) {
                    end_of_rivals = end_of_rivals.max(other + 1);
                }
            });
        }
        let end_of_rivals = block_max(end_of_rivals.into()) as u32;
        if end_of_rivals > 0 && gpu::thread() < WARP {
            level = runs.serial_best(all, level.max(end_of_rivals - 1));
        }
    }
    level
}

/// A warp runs the recurrence over a caller's counts, if their total is too large for [`run`].
#[inline(always)]
pub unsafe fn run_on_large(parameters: &Reduction) {
    let (own, levels) = (Own::wait_for(parameters.counts), parameters.counts.bins());
    let share = stepping(lane(), levels, WARP)
        .fold(Totals::default(), |totals, level| totals.with(level, own.given(level)));
    let totals = Totals {
        pixels: warp_sum(share.pixels),
        low_sum: warp_sum(share.low_sum),
        high_sum: warp_sum(share.high_sum),
    };
    if totals.pixels > u32::MAX.into() && lane() == 0 {
        own.store(&parameters.dst, 0, totals.best_level(levels, |level| own.given(level)));
    }
}

/// The block's histogram, cut into a run per thread.
struct LevelRuns<L> {
    levels: L,
    length: u32,
}

impl<L: Levels> LevelRuns<L> {
    /// Adds this thread's levels to `darker`, and calls `visit(level, darker)` for each that has pixels. It loads
    /// `AT_ONCE` counts at a time, and the compiler makes as many copies of `visit`.
    #[inline(always)]
    unsafe fn scan_own<const AT_ONCE: u32>(
        &self,
        mut darker: Class,
        mut visit: impl FnMut(u32, Class),
    ) -> Class {
        let start = gpu::thread() * self.length;
        for first in stepping(start, start + self.length, AT_ONCE) {
            let (levels, counts) = self.levels.entries(first, AT_ONCE);
            for index in 0..AT_ONCE as usize {
                let (level, count) = (levels[index], counts[index]);
                darker = darker + Class::of_level(level, count);
                if count > 0 {
                    visit(level, darker);
                }
            }
        }
        darker
    }

    /// A barrier must follow.
    #[inline(always)]
    unsafe fn note_whether_occupied(&self, has_pixels: bool) {
        let lanes = lanes_where(has_pixels);
        if lane() == 0 {
            gpu::store_shared(shared(OtsuMemory::OCCUPIED_AT) + 4 * warp(), 4, [lanes; 4]);
        }
    }

    /// The whole warp calls `visit(level, count)` for each level with pixels, in order, while it returns true.
    #[inline(always)]
    unsafe fn walk(&self, mut visit: impl FnMut(u32, u32) -> bool) {
        for warp in stepping(0, gpu::threads() / WARP, 1) {
            for run in set_bits(gpu::load_shared(shared(OtsuMemory::OCCUPIED_AT) + 4 * warp, 4)[0]) {
                let start = (warp * WARP + run) * self.length;
                let end = start + self.length;
                for first in stepping(start, end, WARP) {
                    let ([level, ..], [count, ..]) = self.levels.entries((first + lane()).min(end - 1), 1);
                    for holder in set_bits(lanes_where(count > 0 && first + lane() < end)) {
                        if !visit(gpu::shuffle(level, holder), gpu::shuffle(count, holder)) {
                            return;
                        }
                    }
                }
            }
        }
    }

    /// The largest darker class that the recurrence finds too small. It has at most 512 pixels.
    #[inline(always)]
    unsafe fn too_small(&self, all: Class) -> Class {
        let (mut split, mut darker) = (Split::new(all.pixels.into(), all.sum as f64), Class::default());
        self.walk(|level, count| {
            split.advance(level, count.into());
            if split.is_too_small() {
                darker = darker + Class::of_level(level, count);
            }
            split.is_too_small()
        });
        darker
    }

    /// The recurrence's choice among the levels up to `last`. Every lane runs it, but scores only every 32nd step.
    #[inline(always)]
    unsafe fn serial_best(&self, all: Class, last: u32) -> u32 {
        let mut split = Split::new(all.pixels.into(), all.sum as f64);
        let (mut steps, mut kept) = (0, (split, 0));
        let (mut best_variance, mut best_level) = (0.0, 0);
        let mut score = |(split, level): (Split, u32)| {
            if split.variance() > best_variance {
                (best_variance, best_level) = (split.variance(), level);
            }
        };
        self.walk(|level, count| {
            split.advance(level, count.into());
            if steps % WARP == lane() {
                kept = (split, level);
            }
            steps += 1;
            if steps % WARP == 0 {
                score(kept);
            }
            level < last
        });
        score(kept);
        let is_best = f64::to_bits(best_variance) == warp_max(f64::to_bits(best_variance));
        // The first maximum wins, and the lowest level has the highest complement.
        !(warp_max(if is_best { (!best_level).into() } else { 0 }) as u32)
    }
}
