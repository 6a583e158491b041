//! The mean of a batch's frames, which are added in order in `f64`.

use crate::abi::Packing;
use crate::abi::measure::{AVERAGED_AT_ONCE, Averaging};
use crate::backend::gpu;
use crate::device::group::{Group, load_single, store_single};
use crate::device::stepping;
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::Value;

const FRAMES_IN_FLIGHT: usize = 4;
const MEANS: Packing = Packing::samples(4, AVERAGED_AT_ONCE);

/// The sums of the samples at `at` in each frame: a group, or else the first of them alone.
#[inline(always)]
unsafe fn add_up(parameters: &Averaging, mut at: u64, is_group: bool) -> [f64; 4] {
    let Averaging { src, frames, depth, .. } = *parameters;
    let mut sums = [0.0; AVERAGED_AT_ONCE as usize];
    for first in stepping(0, frames, FRAMES_IN_FLIGHT as u32) {
        let exists = |frame: usize| first + (frame as u32) < frames;
        let mut samples = [[0; AVERAGED_AT_ONCE as usize]; FRAMES_IN_FLIGHT];
        let mut values = [[0.0; AVERAGED_AT_ONCE as usize]; FRAMES_IN_FLIGHT];
        Depths::ALL.select_size(
            depth,
            #[inline(always)]
            |bytes| {
                let packing = Packing::samples(bytes, AVERAGED_AT_ONCE);
                let is_aligned =
                    is_group && (at | src.frame_stride).is_multiple_of(packing.alignment().into());
                let mut load = |load: &dyn Fn(u64) -> Group| {
                    // The last frame is read again in place of missing ones, since a branch would keep the loads apart.
                    for frame in 0..FRAMES_IN_FLIGHT {
                        let group = load(at);
                        (0..AVERAGED_AT_ONCE)
                            .for_each(|index| samples[frame][index as usize] = group.get(bytes, index));
                        at += if exists(frame + 1) { src.frame_stride } else { 0 };
                    }
                };
                let apart = if is_group { bytes } else { 0 };
                match is_aligned {
                    true => load(&|at| Group::load_aligned(at, packing)),
                    false => load(&|at| {
                        Group::from_fn(packing, |index| load_single(at + u64::from(index * apart), packing))
                    }),
                }
                Depths::ALL.sized(bytes).select(
                    depth,
                    #[inline(always)]
                    |depth| {
                        for frame in 0..FRAMES_IN_FLIGHT {
                            (0..sums.len()).for_each(|index| {
                                values[frame][index] = f64::decode(samples[frame][index], depth)
                            });
                        }
                    },
                );
            },
        );
        for frame in 0..FRAMES_IN_FLIGHT {
            (0..sums.len())
                .for_each(|index| sums[index] += if exists(frame) { values[frame][index] } else { 0.0 });
        }
    }
    sums
}

#[inline(always)]
pub unsafe fn run(parameters: &Averaging) {
    let (Averaging { src, dst, sweep, .. }, index) =
        (parameters, gpu::block_x() * gpu::threads() + gpu::thread());
    gpu::wait_for_earlier_kernels();
    if index >= sweep.strips() {
        return;
    }
    let strip = sweep.strip(index);
    let x = sweep.x(strip, dst.row(0, strip.first_row), MEANS);
    for y in stepping(strip.first_row, parameters.height, sweep.rows_at_once) {
        let bytes = Depths::ALL.select_size(parameters.depth, |bytes| bytes);
        let sums = add_up(parameters, src.row(0, y) + u64::from(x * bytes), strip.is_group);
        let mean = |index: u32| (sums[index as usize] / f64::from(parameters.frames)).encode(Depth::F32);
        let to = dst.row(0, y) + u64::from(4 * x);
        if strip.is_group {
            Group::from_fn(MEANS, mean).store(to, MEANS)
        } else {
            store_single(to, MEANS, mean(0))
        }
    }
}
