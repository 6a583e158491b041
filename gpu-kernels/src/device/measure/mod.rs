//! Adds samples up, always in the same order, so that a device gives the same bits on every run.

pub mod average;
pub mod frames;

use super::group::words_of;
use super::scan::{lane, shuffle_u64};
use crate::abi::WARP;
use crate::abi::measure::MOMENTS_BYTES;
use crate::backend::gpu;
use crate::formula::moments::{Moments, RESULTS};

/// The threads that merge their moments, each of which gets the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    Warp,
    Block,
}

impl Among {
    /// `nothing` is what `add` ignores.
    #[inline(always)]
    unsafe fn reduce<const N: usize>(
        self,
        own: [u64; N],
        nothing: [u64; N],
        add: impl Fn([u64; N], [u64; N]) -> [u64; N],
    ) -> [u64; N] {
        let across_warp = |mut words: [u64; N]| {
            for step in 0..WARP.ilog2() {
                let mut theirs = words;
                for index in 0..N {
                    theirs[index] = shuffle_u64(words[index], lane() ^ 1 << step);
                }
                words = add(words, theirs);
            }
            words
        };
        let of_warp = across_warp(own);
        if self == Self::Warp {
            return of_warp;
        }
        let (at, mut words) =
            (|warp, index| gpu::shared_memory() + warp * MOMENTS_BYTES + 8 * index as u32, nothing);
        gpu::barrier();
        if lane() == 0 {
            (0..N).for_each(|index| {
                gpu::store_shared(at(gpu::thread() / WARP, index), 8, words_of(of_warp[index]))
            });
        }
        gpu::barrier();
        if lane() < gpu::threads() / WARP {
            (0..N).for_each(|index| words[index] = joined(gpu::load_shared(at(lane(), index), 8)));
        }
        across_warp(words)
    }

    #[inline(always)]
    pub unsafe fn merge(self, own: Moments, are_integers: bool) -> Moments {
        let [count, sum] = self.reduce([own.count.into(), own.sum().to_bits()], [0; 2], |a, b| {
            [a[0] + b[0], (f64::from_bits(a[1]) + f64::from_bits(b[1])).to_bits()]
        });
        let centre = Moments::centre_of(f64::from_bits(sum), count as u32, are_integers);
        let sums = self.reduce(sums_of(own.about(centre)), sums_of(Moments::NONE), |a, b| {
            sums_of(with_sums(a).plus(with_sums(b)))
        });
        Moments { count: count as u32, centre, ..with_sums(sums) }
    }
}

#[inline(always)]
fn joined([low, high, ..]: [u32; 4]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// All but the count and the centre.
#[inline(always)]
fn sums_of(Moments { minimum, maximum, whole_sum, distances, squared_distances, .. }: Moments) -> [u64; 5] {
    [minimum.to_bits(), maximum.to_bits(), whole_sum as u64, distances.to_bits(), squared_distances.to_bits()]
}

#[inline(always)]
fn with_sums(words: [u64; 5]) -> Moments {
    let float = |index: usize| f64::from_bits(words[index]);
    let (minimum, maximum, whole_sum) = (float(0), float(1), words[2] as i64);
    Moments { minimum, maximum, whole_sum, distances: float(3), squared_distances: float(4), ..Moments::NONE }
}

#[inline(always)]
pub unsafe fn write_results(moments: &Moments, are_integers: bool, row: u64) {
    let results = moments.results(are_integers);
    for index in 0..RESULTS {
        gpu::store(row + 8 * index as u64, 8, words_of(results[index].to_bits()));
    }
}
