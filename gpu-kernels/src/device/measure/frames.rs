//! The statistics of each frame. A thread reads single samples down a column, so it needs no alignment.

use num_traits::AsPrimitive;

use super::{Among, joined, sums_of, with_sums, write_results};
use crate::abi::Packing;
use crate::abi::measure::{MOMENTS_BYTES, Measuring, ROWS_IN_FLIGHT};
use crate::backend::gpu;
use crate::device::group::{load_single, words_of};
use crate::device::lanes::pixel_and_channel;
use crate::device::scan::is_last_to_arrive;
use crate::device::{frame, prefetch_strip, stepping};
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
    let height = core::hint::select_unpredictable(first_row < rows_at_once, height, 0);
    let (step, mask_step) = (src.pitch * u64::from(rows_at_once), mask.pitch * u64::from(rows_at_once));
    let start = |x: u32| src.row(frame(), first_row) + u64::from(x * S::BYTES);
    prefetch_strip(start(first_x), step, first_row, rows_at_once, height, 8);
    gpu::wait_for_earlier_kernels();

    let in_flight = if S::BYTES > 4 { ROWS_IN_FLIGHT / 2 } else { ROWS_IN_FLIGHT };
    let (mut own, mut least, mut most) = (Moments::NONE, highest, lowest);
    for x in stepping(first_x, parameters.row_samples, samples_at_once) {
        let pixel = pixel_and_channel(x, parameters.channels).0;
        let (mut at, mut mask_at) = (start(x), mask.row(frame(), first_row) + u64::from(pixel));
        for y in stepping(first_row, height, in_flight * rows_at_once) {
            let exists = |row: u32| y + row * rows_at_once < height;
            let (mut samples, mut selected) = ([lowest; ROWS_IN_FLIGHT as usize], 0);
            for row in 0..in_flight {
                if exists(row) {
                    samples[row as usize] = S::from_pattern(load_single(at, Packing::samples(S::BYTES, 1)));
                    selected |= 1 << row;
                }
                at += step;
            }
            if mask.is_present() {
                for row in 0..in_flight {
                    if exists(row) && gpu::load(mask_at, 1)[0] == 0 {
                        selected ^= 1 << row;
                    }
                    mask_at += mask_step;
                }
            }
            let counts = |row: u32| {
                let sample = samples[row as usize];
                (selected & 1u32 << row != 0) & (lowest <= sample) & (sample <= highest)
            };
            // The first sample is the centre.
            if own.count == 0 {
                let mut first = samples[0];
                for row in (0..in_flight).rev() {
                    first = core::hint::select_unpredictable(counts(row), samples[row as usize], first);
                }
                own.centre = first.as_();
            }
            for row in 0..in_flight {
                if counts(row) {
                    let sample = samples[row as usize];
                    let distance = AsPrimitive::<f64>::as_(sample) - own.centre;
                    (own.count, own.distances) = (own.count + 1, own.distances + distance);
                    own.squared_distances = distance.fused_multiply_add(distance, own.squared_distances);
                    least = if sample < least { sample } else { least };
                    most = if sample > most { sample } else { most };
                }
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
pub unsafe fn run(parameters: &Measuring) {
    gpu::prefer_registers_to_blocks();
    let (Measuring { channels, parts, depth, .. }, frame) = (*parameters, frame());
    if frame >= parameters.frames {
        return;
    }
    let own = match depth {
        Depth::U16 => measure_own(parameters, [u16::MIN, u16::MAX]),
        Depth::I16 => measure_own(parameters, [i16::MIN, i16::MAX]),
        Depth::I32 => measure_own(parameters, [i32::MIN, i32::MAX]),
        Depth::F32 => measure_own(parameters, [f32::MIN, f32::MAX]),
        _ => measure_own(parameters, [f64::MIN, f64::MAX]),
    };
    let are_integers = !matches!(depth, Depth::F32 | Depth::F64);
    let own = if are_integers { own.of_integers() } else { own };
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
            let merged = Among::Block.merge(share, are_integers);
            if gpu::thread() == 0 && (has_parts || parts == 1) {
                write_results(&merged, are_integers, parameters.dst.row(frame, channel));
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
