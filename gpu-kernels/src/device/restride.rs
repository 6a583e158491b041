//! Copies an array to other strides, through shared memory.

use super::stepping;
use crate::abi::restride::{AXES, Parameters, Side, THREADS};
use crate::backend::gpu;

/// The elements that a thread loads at once.
const IN_FLIGHT: u32 = 8;

/// Calls `visit` with each of this thread's lines through the tile. A line has a first address and a step, both in
/// global and in shared memory, and a number of elements.
#[inline(always)]
unsafe fn for_each_line(
    parameters: &Parameters,
    side: &Side,
    bytes: u32,
    mut visit: impl FnMut((u64, u64), (u32, u32), u32),
) {
    let (mut rest, mut corner, mut extent) = (gpu::block_x(), side.address, parameters.tile);
    for axis in 0..AXES {
        let mut index = u64::from(rest % parameters.blocks[axis]);
        rest /= parameters.blocks[axis];
        if axis < 2 {
            index *= u64::from(parameters.tile[axis]);
            extent[axis] = (parameters.sizes[axis] - index).min(extent[axis].into()) as u32;
        }
        corner = corner.wrapping_add(index.wrapping_mul(side.strides[axis] as u64));
        if axis >= 1 && rest == 0 {
            break;
        }
    }
    let (first, second) = (
        (extent[0], side.strides[0] as u64, bytes),
        (extent[1], side.strides[1] as u64, parameters.shared_pitch),
    );
    let ((near, near_stride, near_shared), (far, far_stride, far_shared)) =
        if side.follows_second_axis { (second, first) } else { (first, second) };
    let lanes = near.min(THREADS);
    let (lane, start, step) = (gpu::thread() % lanes, gpu::thread() / lanes, THREADS / lanes);
    if start >= step.min(far) {
        return;
    }
    let offset = |count: u32, stride: u64| u64::from(count).wrapping_mul(stride);
    let global = corner.wrapping_add(offset(lane, near_stride)).wrapping_add(offset(start, far_stride));
    let shared = gpu::shared_memory() + lane * near_shared + start * far_shared;
    let along_near = ((near - lane).div_ceil(lanes), offset(lanes, near_stride), lanes * near_shared);
    let along_far = ((far - start).div_ceil(step), offset(step, far_stride), step * far_shared);
    // The longer direction keeps more loads in flight.
    let (line, lines) =
        if along_near.0 > along_far.0 { (along_near, along_far) } else { (along_far, along_near) };
    for index in 0..lines.0 {
        visit(
            (global.wrapping_add(offset(index, lines.1)), line.1),
            (shared + index * lines.2, line.2),
            line.0,
        );
    }
}

#[inline(always)]
pub unsafe fn copy<const BYTES: u32>(parameters: &Parameters) {
    gpu::wait_for_earlier_kernels();
    for_each_line(
        parameters,
        &parameters.src,
        BYTES,
        #[inline(always)]
        |(mut from, step), (mut to, shared_step), len| {
            for first in stepping(0, len, IN_FLIGHT) {
                let mut loaded = [[0; 4]; IN_FLIGHT as usize];
                for index in 0..IN_FLIGHT {
                    if first + index < len {
                        loaded[index as usize] = gpu::load(from, BYTES);
                    }
                    from = from.wrapping_add(step);
                }
                for index in 0..IN_FLIGHT {
                    if first + index < len {
                        gpu::store_shared(to, BYTES, loaded[index as usize]);
                    }
                    to += shared_step;
                }
            }
        },
    );
    gpu::barrier();
    for_each_line(
        parameters,
        &parameters.dst,
        BYTES,
        #[inline(always)]
        |(mut to, step), (mut from, shared_step), len| {
            // Whole rounds need no test for each element.
            for kind in 0..2 {
                let (rounds, in_flight) =
                    if kind == 0 { (len / IN_FLIGHT, IN_FLIGHT) } else { (len % IN_FLIGHT, 1) };
                for _ in 0..rounds {
                    let mut loaded = [[0; 4]; IN_FLIGHT as usize];
                    for index in 0..in_flight as usize {
                        (loaded[index], from) = (gpu::load_shared(from, BYTES), from + shared_step);
                    }
                    for index in 0..in_flight as usize {
                        gpu::store(to, BYTES, loaded[index]);
                        to = to.wrapping_add(step);
                    }
                }
            }
        },
    );
}
