//! The statistics of each frame. A thread reads single samples down a column, so it needs no alignment.

use core::hint::select_unpredictable;

use num_traits::AsPrimitive;

use super::{Among, joined, sums_of, with_sums, write_results};
use crate::abi::measure::{MOMENTS_BYTES, Measuring, ROWS_IN_FLIGHT};
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::group::{load_single, words_of};
use crate::device::lanes::pixel_and_channel;
use crate::device::scan::is_last_to_arrive;
use crate::device::{frame, stepping};
use crate::formula::arithmetic::Real;
use crate::formula::depth::Depth;
use crate::formula::moments::Moments;
use crate::formula::number::Number;

/// The moments of this thread's samples, which lie between the two `bounds` or are skipped.
#[inline(always)]
unsafe fn measure_own<S: Number>(parameters: &Measuring, [lowest, highest]: [S; 2]) -> Moments {
    let Measuring { src, mask, height, samples_at_once, rows_at_once, .. } = *parameters;
    let rank = gpu::block_x() * gpu::threads() + gpu::thread();
    let (first_row, first_x) = (rank / samples_at_once, rank % samples_at_once);
    let rows = if first_row < rows_at_once { (height - first_row).div_ceil(rows_at_once) } else { 0 };
    // The last row is read again in place of missing ones, since a branch would keep the loads apart.
    let at = |column: u64, image: &Plane, row: u32| {
        column + u64::from((first_row + row * rows_at_once).min(height - 1)) * u64::from(image.pitch as u32)
    };
    let start = |x: u32| src.row(frame(), 0) + u64::from(x * S::BYTES);
    let in_flight = if S::BYTES > 4 { ROWS_IN_FLIGHT / 2 } else { ROWS_IN_FLIGHT };
    // The lanes that share a sector of 32 bytes each ask for it in another row.
    let prefetch = |column: u64, first: u32| {
        for row in stepping(0, in_flight, 32 / S::BYTES).map(|row| first + row + rank % (32 / S::BYTES)) {
            if row < rows {
                gpu::prefetch(at(column, &src, row));
            }
        }
    };
    prefetch(start(first_x), 0);
    prefetch(start(first_x), in_flight);
    gpu::wait_for_earlier_kernels();

    let (mut own, mut centre, mut least, mut most) = (Moments::NONE, lowest, highest, lowest);
    for x in stepping(first_x, parameters.row_samples, samples_at_once) {
        let (column, mask_column) =
            (start(x), mask.row(frame(), 0) + u64::from(pixel_and_channel(x, parameters.channels).0));
        for first in stepping(0, rows, in_flight) {
            let mut samples = [lowest; ROWS_IN_FLIGHT as usize];
            for row in 0..in_flight {
                let from = at(column, &src, gpu::recomputed(first) + row);
                samples[row as usize] = S::from_pattern(load_single(from, Packing::samples(S::BYTES, 1)));
            }
            prefetch(column, first + 2 * in_flight);
            let mut selected = (1 << (rows - first).min(in_flight)) - 1u32;
            if mask.is_present() {
                for row in 0..in_flight {
                    let from = at(mask_column, &mask, gpu::recomputed(first) + row);
                    selected &= !(u32::from(gpu::load(from, 1)[0] == 0) << row);
                }
            }
            let is_finite = |sample: S| (lowest <= sample) & (sample <= highest);
            let are_finite = (0..in_flight).fold(true, |all, row| all & is_finite(samples[row as usize]));
            if selected != (1 << in_flight) - 1 || !are_finite || own.count == 0 {
                // The first sample that counts is the centre. It stands in for those that do not, and adds nothing.
                for row in (0..in_flight).rev() {
                    selected &= !(u32::from(!is_finite(samples[row as usize])) << row);
                    let is_earlier = (own.count == 0) & (selected >> row & 1 != 0);
                    centre = select_unpredictable(is_earlier, samples[row as usize], centre);
                }
                for row in 0..in_flight as usize {
                    samples[row] = select_unpredictable(selected >> row & 1 != 0, samples[row], centre);
                }
                if selected == 0 {
                    continue;
                }
            }
            (own.count, own.centre) = (own.count + selected.count_ones(), centre.as_());
            for row in 0..in_flight as usize {
                let (sample, distance) = (samples[row], AsPrimitive::<f64>::as_(samples[row]) - own.centre);
                own.distances += distance;
                own.squared_distances = distance.fused_multiply_add(distance, own.squared_distances);
                least = if sample < least { sample } else { least };
                most = if sample > most { sample } else { most };
            }
        }
    }
    if own.count == 0 { Moments::NONE } else { Moments { minimum: least.as_(), maximum: most.as_(), ..own } }
}

#[inline(always)]
unsafe fn store(moments: Moments, at: u64) {
    let [a, b, c, d, e] = sums_of(moments);
    let words = [a, b, c, d, e, moments.centre.to_bits(), moments.count.into()];
    (0..words.len()).for_each(|index| gpu::store(at + 8 * index as u64, 8, words_of(words[index])));
}

#[inline(always)]
unsafe fn load(at: u64) -> Moments {
    let word = |index: u64| joined(gpu::load(at + 8 * index, 8));
    let sums = with_sums([word(0), word(1), word(2), word(3), word(4)]);
    Moments { centre: f64::from_bits(word(5)), count: word(6) as u32, ..sums }
}

#[inline(always)]
pub unsafe fn run<const ARE_INTEGERS: bool>(parameters: &Measuring) {
    gpu::prefer_registers_to_blocks();
    let (Measuring { channels, parts, depth, .. }, frame) = (*parameters, frame());
    if frame >= parameters.frames {
        return;
    }
    let own = match (ARE_INTEGERS, depth) {
        (true, Depth::U16) => measure_own(parameters, [u16::MIN, u16::MAX]).of_integers(),
        (true, Depth::I16) => measure_own(parameters, [i16::MIN, i16::MAX]).of_integers(),
        (true, _) => measure_own(parameters, [i32::MIN, i32::MAX]).of_integers(),
        (false, Depth::F32) => measure_own(parameters, [f32::MIN, f32::MAX]),
        (false, _) => measure_own(parameters, [f64::MIN, f64::MAX]),
    };
    let moments_at = |part: u32, channel: u32| {
        parameters.moments + u64::from(((frame * parts + part) * channels + channel) * MOMENTS_BYTES)
    };

    // The last block to finish goes round again, with a thread for each part.
    let mut has_parts = false;
    loop {
        for channel in stepping(0, channels, 1) {
            let mut share = Moments::NONE;
            if has_parts && gpu::thread() < parts {
                share = load(moments_at(gpu::thread(), channel));
            } else if !has_parts && pixel_and_channel(gpu::thread(), channels).1 == channel {
                share = own;
            }
            let merged = Among::Block.merge(share, ARE_INTEGERS);
            if gpu::thread() == 0 && (has_parts || parts == 1) {
                write_results(&merged, ARE_INTEGERS, parameters.dst.row(frame, channel));
            } else if gpu::thread() == 0 {
                store(merged, moments_at(gpu::block_x(), channel));
            }
        }
        let arrivals = parameters.arrivals + u64::from(4 * frame);
        if has_parts || parts == 1 || !is_last_to_arrive(arrivals, parts, gpu::shared_memory()) {
            return;
        }
        has_parts = true;
    }
}
