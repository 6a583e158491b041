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

/// The sums of the samples that `load` finds at `at` in each frame.
#[inline(always)]
unsafe fn add_up(parameters: &Averaging, mut at: u64, depth: Depth, load: impl Fn(u64) -> Group) -> [f64; 4] {
    let mut sums = [0.0; AVERAGED_AT_ONCE as usize];
    for first in stepping(0, parameters.frames, FRAMES_IN_FLIGHT as u32) {
        let exists = |frame: usize| first + (frame as u32) < parameters.frames;
        let mut groups = [Group::default(); FRAMES_IN_FLIGHT];
        // The last frame is read again in place of missing ones, since a branch would keep the loads apart.
        for frame in 0..FRAMES_IN_FLIGHT {
            groups[frame] = load(at);
            at += if exists(frame + 1) { parameters.src.frame_stride } else { 0 };
        }
        for frame in 0..FRAMES_IN_FLIGHT {
            for index in 0..AVERAGED_AT_ONCE {
                let sample = groups[frame].get(depth.bytes() as u32, index);
                sums[index as usize] += f64::decode(if exists(frame) { sample } else { 0 }, depth);
            }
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
        let sums = Depths::NUMBERS.select(
            parameters.depth,
            #[inline(always)]
            |depth| {
                let packing = Packing::samples(depth.bytes() as u32, AVERAGED_AT_ONCE);
                let at = src.row(0, y) + u64::from(x * packing.element_bytes);
                if strip.is_group && (at | src.frame_stride).is_multiple_of(packing.alignment().into()) {
                    return add_up(parameters, at, depth, |at| Group::load_aligned(at, packing));
                }
                let apart = if strip.is_group { packing.element_bytes } else { 0 };
                add_up(parameters, at, depth, |at| {
                    Group::from_fn(packing, |index| load_single(at + u64::from(index * apart), packing))
                })
            },
        );
        let mean = |index: u32| (sums[index as usize] / f64::from(parameters.frames)).encode(Depth::F32);
        let to = dst.row(0, y) + u64::from(4 * x);
        if strip.is_group {
            Group::from_fn(MEANS, mean).store(to, MEANS)
        } else {
            store_single(to, MEANS, mean(0))
        }
    }
}
