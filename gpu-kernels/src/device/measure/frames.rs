//! The statistics of each frame. A thread reads single samples down a column, so it needs no alignment.

use core::hint::select_unpredictable;

use super::{merge, write_results};
use crate::abi::measure::{MOMENTS_BYTES, MOST_PARTS, Measuring};
use crate::abi::survey::{Columns, ROWS_IN_FLIGHT};
use crate::abi::{Packing, Plane, WARP};
use crate::backend::gpu;
use crate::device::group::{load_single, words_of};
use crate::device::lanes::pixel_and_channel;
use crate::device::scan::lane;
use crate::device::survey::Walk;
use crate::device::{frame, stepping, warp_share};
use crate::formula::arithmetic::Real;
use crate::formula::depth::{Depth, Depths};
use crate::formula::moments::Moments;
use crate::formula::number::{Number, is_finite};

/// The lesser and the greater of two finite samples. For `f32` each is one instruction, where comparing and choosing are two.
#[inline(always)]
fn in_order<S: Number>(a: S, b: S) -> [S; 2] {
    match S::DEPTH {
        Depth::F32 => [S::store_f32(a.to_f32().min(b.to_f32())), S::store_f32(a.to_f32().max(b.to_f32()))],
        _ => [if a < b { a } else { b }, if a > b { a } else { b }],
    }
}

/// The moments of this thread's finite samples, which lie from `lowest` to `highest`.
#[inline(always)]
unsafe fn measure_own<S: Number>(parameters: &Columns, [lowest, highest]: [S; 2]) -> Moments {
    let Columns { src, mask, height, columns_at_once, rows_at_once, .. } = *parameters;
    let rank = gpu::block_x() * gpu::threads() + gpu::thread();
    let (first_row, first_x) = (rank / columns_at_once, rank % columns_at_once);
    let rows = if first_row < rows_at_once { (height - first_row).div_ceil(rows_at_once) } else { 0 };
    let y_of = |row: u32| first_row + row * rows_at_once;
    // The last row is read again in place of missing ones, since a branch would keep the loads apart.
    let below = |y: u32| (y + rows_at_once).min(height - 1);
    // Hiding the pitch keeps the compiler from widening it ahead of the loop, so an address is one instruction.
    let at = |column: u64, image: &Plane, y: u32| {
        column + u64::from(y) * u64::from(gpu::recomputed(image.pitch as u32))
    };
    let start = |x: u32| src.row(frame(), 0) + u64::from(x * S::BYTES);
    // The lanes that share a sector of 32 bytes each ask for it in another row.
    for row in stepping(0, 2 * ROWS_IN_FLIGHT, 32 / S::BYTES).map(|row| row + rank % (32 / S::BYTES)) {
        if row < rows {
            gpu::prefetch(at(start(first_x), &src, y_of(row)));
        }
    }
    gpu::wait_for_earlier_kernels();

    let (mut own, mut centre, mut least, mut most) = (Moments::NONE, lowest, highest, lowest);
    for x in stepping(first_x, parameters.columns, columns_at_once) {
        let (column, mask_column) =
            (start(x), mask.patch(frame(), pixel_and_channel(x, parameters.channels).0, 0).address);
        for first in stepping(0, rows, ROWS_IN_FLIGHT) {
            let (mut samples, mut y) = ([lowest; ROWS_IN_FLIGHT as usize], y_of(first));
            for row in 0..ROWS_IN_FLIGHT as usize {
                samples[row] =
                    S::from_pattern(load_single(at(column, &src, y), Packing::samples(S::BYTES, 1)));
                y = below(y);
            }
            let mut selected = (1 << (rows - first).min(ROWS_IN_FLIGHT)) - 1u32;
            if mask.is_present() {
                y = y_of(gpu::recomputed(first));
                for row in 0..ROWS_IN_FLIGHT {
                    selected &= !(u32::from(gpu::load(at(mask_column, &mask.plane, y), 1)[0] == 0) << row);
                    y = below(y);
                }
            }
            let are_finite =
                (0..ROWS_IN_FLIGHT).fold(true, |all, row| all & is_finite(samples[row as usize]));
            // The first sample that counts is the centre. It stands in for those that do not, and adds nothing.
            centre = select_unpredictable(own.count == 0, samples[0], centre);
            if selected != (1 << ROWS_IN_FLIGHT) - 1 || !are_finite {
                for row in (0..ROWS_IN_FLIGHT).rev() {
                    selected &= !(u32::from(!is_finite(samples[row as usize])) << row);
                    let is_earlier = (own.count == 0) & (selected >> row & 1 != 0);
                    centre = select_unpredictable(is_earlier, samples[row as usize], centre);
                }
                for row in 0..ROWS_IN_FLIGHT as usize {
                    samples[row] = select_unpredictable(selected >> row & 1 != 0, samples[row], centre);
                }
                if selected == 0 {
                    continue;
                }
            }
            (own.count, own.centre) = (own.count + selected.count_ones(), centre.to_f64());
            for row in 0..ROWS_IN_FLIGHT as usize {
                let (sample, distance) = (samples[row], samples[row].to_f64() - own.centre);
                own.distances += distance;
                own.squared_distances = distance.fused_multiply_add(distance, own.squared_distances);
                (least, most) = (in_order(sample, least)[0], in_order(sample, most)[1]);
            }
        }
    }
    if own.count == 0 {
        Moments::NONE
    } else {
        Moments { minimum: least.to_f64(), maximum: most.to_f64(), ..own }
    }
}

/// Calls `store(offset, words)` for each quad of the moments.
#[inline(always)]
fn write(moments: Moments, store: impl Fn(u32, [u32; 4])) {
    let Moments { count, minimum, maximum, whole_sum, centre, distances, squared_distances } = moments;
    let floats = |first: f64, second: f64| [first.to_bits(), second.to_bits()];
    let pairs = [
        floats(minimum, maximum),
        floats(distances, squared_distances),
        [centre.to_bits(), whole_sum as u64],
        [count.into(), 0],
    ];
    for quad in 0..pairs.len() {
        let ([a, b, ..], [c, d, ..]) = (words_of(pairs[quad][0]), words_of(pairs[quad][1]));
        store(16 * quad as u32, [a, b, c, d]);
    }
}

/// What [`write`] has stored, if it `exists`. If not, `load` still has something to read.
#[inline(always)]
fn read(exists: bool, load: impl Fn(u32) -> [u32; 4]) -> Moments {
    let pair = |quad: u32| {
        let [a, b, c, d] = load(16 * quad);
        [u64::from(a) | u64::from(b) << 32, u64::from(c) | u64::from(d) << 32]
    };
    let ([minimum, maximum], [distances, squared_distances], [centre, whole_sum]) =
        (pair(0), pair(1), pair(2));
    let or_zero = |bits: u64| select_unpredictable(exists, bits, 0);
    Moments {
        count: or_zero(pair(3)[0]) as u32,
        minimum: f64::from_bits(minimum),
        maximum: f64::from_bits(maximum),
        whole_sum: or_zero(whole_sum) as i64,
        centre: f64::from_bits(centre),
        distances: f64::from_bits(or_zero(distances)),
        squared_distances: f64::from_bits(or_zero(squared_distances)),
    }
}

/// [`measure_own`] for any of the rarer `depths`.
#[inline(always)]
unsafe fn measure_values(columns: &Columns, depths: Depths) -> Moments {
    let mut own = Moments::NONE;
    Walk::start(columns, gpu::block_x()).for_each_value(depths, |values| {
        for row in 0..values.len() {
            if is_finite(values[row]) {
                own = own.with(values[row]);
            }
        }
    });
    own
}

#[inline(always)]
pub unsafe fn of_integers(parameters: &Measuring) {
    let columns = &parameters.columns;
    run(parameters, true, || match columns.depth {
        Depth::U16 => measure_own(columns, [u16::MIN, u16::MAX]),
        Depth::I16 => measure_own(columns, [i16::MIN, i16::MAX]),
        _ => measure_values(columns, const { Depths::WIDE.without(Depths::FLOATS) }),
    });
}

#[inline(always)]
pub unsafe fn of_floats(parameters: &Measuring) {
    let columns = &parameters.columns;
    run(parameters, false, || match columns.depth {
        Depth::F32 => measure_own(columns, [f32::MIN, f32::MAX]),
        _ => measure_values(columns, const { Depths::FLOATS.without(Depths::of(&[Depth::F32])) }),
    });
}

/// `measure` waits for earlier kernels, and gives the moments of this thread's samples.
#[inline(always)]
unsafe fn run(parameters: &Measuring, are_integers: bool, measure: impl Fn() -> Moments) {
    gpu::prefer_registers_to_blocks();
    let (Columns { channels, parts, frames, .. }, frame) = (parameters.columns, frame());
    if frame >= frames {
        return;
    }
    let own = measure();
    let own = if are_integers { own.of_integers() } else { own };
    let (warp, warps) = (gpu::thread() / WARP, gpu::threads() / WARP);
    let of_warp = |warp: u32, channel: u32| gpu::shared_memory() + (channel * WARP + warp) * MOMENTS_BYTES;
    for channel in stepping(0, channels, 1) {
        let is_own = pixel_and_channel(gpu::thread(), channels).1 == channel;
        let merged = merge::<1>(|_| if is_own { own } else { Moments::NONE }, are_integers);
        if lane() == 0 {
            write(merged, |offset, words| gpu::store_shared(of_warp(warp, channel) + offset, 16, words));
        }
    }
    gpu::barrier();

    // A warp finishes each channel.
    for channel in warp_share(channels) {
        let share = read(lane() < warps, |offset| {
            gpu::load_shared(of_warp(lane().min(warps - 1), channel) + offset, 16)
        });
        let (mut merged, index) = (merge::<1>(|_| share, are_integers), frame * channels + channel);
        if parts > 1 {
            let of_part = |part: u32, offset: u32| {
                parameters.moments + u64::from((index * parts + part) * MOMENTS_BYTES + offset)
            };
            let mut is_last = false;
            if lane() == 0 {
                write(merged, |offset, words| gpu::store(of_part(gpu::block_x(), offset), 16, words));
                is_last = gpu::arrive(parameters.arrivals + u64::from(4 * index), parts);
            }
            if gpu::shuffle(is_last.into(), 0) == 0 {
                continue;
            }
            gpu::warp_barrier();
            let share = |round: u32| {
                let part = round * WARP + lane();
                read(part < parts, |offset| gpu::load(of_part(part.min(parts - 1), offset), 16))
            };
            merged = merge::<{ MOST_PARTS / WARP }>(share, are_integers);
        }
        if lane() == 0 {
            write_results(&merged, are_integers, parameters.dst.row(frame, channel));
        }
    }
}
