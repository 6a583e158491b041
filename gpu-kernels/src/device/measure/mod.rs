//! Adds samples up, always in the same order, so that a device gives the same bits on every run.

pub mod average;
pub mod frames;

use super::group::words_of;
use super::scan::{lane, shuffle_u64, warp_sum};
use crate::abi::WARP;
use crate::backend::gpu;
use crate::formula::moments::{Moments, RESULTS};

/// Merges `N` shares from each lane, all of which get the result. The whole warp calls this. A `share` is asked for
/// twice, since registers cannot hold many.
#[inline(always)]
pub unsafe fn merge<const N: u32>(share: impl Fn(u32) -> Moments, are_integers: bool) -> Moments {
    let from = |step: u32, bits: u64| shuffle_u64(bits, lane() ^ 1 << step);
    let float_from = |step: u32, value: f64| f64::from_bits(from(step, value.to_bits()));
    let (mut count, mut sum) = (0, 0.0);
    for index in 0..N {
        let share = share(index);
        (count, sum) = (count + share.count, sum + share.sum());
    }
    let count = warp_sum(count);
    for step in 0..WARP.ilog2() {
        sum += float_from(step, sum);
    }
    let centre = Moments::centre_of(sum, count, are_integers);
    let mut own = share(0).about(centre);
    for index in 1..N {
        own = own.plus(share(index).about(centre));
    }
    for step in 0..WARP.ilog2() {
        own = own.plus(Moments {
            minimum: float_from(step, own.minimum),
            maximum: float_from(step, own.maximum),
            whole_sum: if are_integers { from(step, own.whole_sum as u64) as i64 } else { 0 },
            distances: float_from(step, own.distances),
            squared_distances: float_from(step, own.squared_distances),
            ..Moments::NONE
        });
    }
    Moments { count, ..own }
}

#[inline(always)]
pub unsafe fn write_results(moments: &Moments, are_integers: bool, row: u64) {
    let results = moments.results(are_integers);
    for index in 0..RESULTS {
        gpu::store(row + 8 * index as u64, 8, words_of(results[index].to_bits()));
    }
}
