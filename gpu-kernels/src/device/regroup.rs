//! Moves channels between interleaved and planar images, through shared memory.

use super::group::{Group, load_single, store_single, words_of};
use super::lanes::{pick, pixel_and_channel};
use super::{frame, stepping};
use crate::abi::Packing;
use crate::abi::regroup::{Parameters, QUADS_IN_FLIGHT, SEGMENTS_AT, Side, THREADS};
use crate::backend::gpu;
use crate::formula::arithmetic::Real;
use crate::formula::halves::{BF16, F16};
use crate::formula::number::Number;

/// Longer groups would make a warp's reads collide in the banks of shared memory.
const GROUP: u32 = 4;

/// A thread's place in one side of the block's tile.
struct Segment {
    plane: u32,
    row: u32,
    rank: u32,
    thread_count: u32,
    start: u64,
    /// Zero below the image.
    samples: u32,
}

impl Segment {
    #[inline(always)]
    fn own(parameters: &Parameters, side: &Side, sample_bytes: u32) -> Self {
        let Parameters { tile_width, tile_rows, tiles_across, .. } = *parameters;
        let thread_count = THREADS / (side.plane_count * tile_rows);
        let (index, rank) = (gpu::thread() / thread_count, gpu::thread() % thread_count);
        let (plane, row) = (index >> tile_rows.trailing_zeros(), index & (tile_rows - 1));
        let (x, y) =
            (gpu::block_x() % tiles_across * tile_width, gpu::block_x() / tiles_across * tile_rows + row);
        let width = if y < parameters.height { tile_width.min(parameters.width - x) } else { 0 };
        let start = pick(&side.planes, plane).row(frame(), y) + u64::from(x * side.channels * sample_bytes);
        Self { plane, row, rank, thread_count, start, samples: width * side.channels }
    }

    /// How many samples precede the aligned groups, and how many groups there are.
    #[inline(always)]
    fn cut(&self, packing: Packing) -> (u32, u32) {
        let head = ((self.start as u32).wrapping_neg() % packing.alignment() / packing.element_bytes)
            .min(self.samples);
        (head, (self.samples - head) / packing.len)
    }

    /// This thread's share of the samples that are in no group.
    #[inline(always)]
    fn singles(&self, packing: Packing) -> impl Iterator<Item = u32> {
        let (head, groups) = self.cut(packing);
        let grouped = groups * packing.len;
        stepping(self.rank, self.samples - grouped, self.thread_count)
            .map(move |x| if x < head { x } else { x + grouped })
    }
}

#[inline(always)]
unsafe fn stage_tile(parameters: &Parameters, bytes: u32) {
    let (segment, packing) =
        (Segment::own(parameters, &parameters.src, bytes), Packing::samples(bytes, 16 / bytes));
    let (Segment { rank, thread_count, start, .. }, (head, quads)) = (&segment, segment.cut(packing));
    let index = segment.plane * parameters.tile_rows + segment.row;
    let to = gpu::shared_memory() + SEGMENTS_AT + index * parameters.segment_bytes + *start as u32 % 16;
    if *rank == 0 {
        gpu::store_shared(gpu::shared_memory() + 4 * index, 4, [to; 4]);
    }
    let offset = |quad: u32| head * bytes + 16 * quad;
    if *rank < quads {
        gpu::prefetch(start + u64::from(offset(*rank)));
    }
    gpu::wait_for_earlier_kernels();
    for first in stepping(*rank, quads, QUADS_IN_FLIGHT * thread_count) {
        let (quad, mut loaded) =
            (|step: u32| first + step * thread_count, [[0; 4]; QUADS_IN_FLIGHT as usize]);
        for step in 0..QUADS_IN_FLIGHT {
            if quad(step) < quads {
                loaded[step as usize] = gpu::load(start + u64::from(offset(quad(step))), 16);
            }
        }
        for step in 0..QUADS_IN_FLIGHT {
            if quad(step) < quads {
                gpu::store_shared(to + offset(quad(step)), 16, loaded[step as usize]);
            }
        }
    }
    for x in segment.singles(packing) {
        gpu::store_shared(
            to + x * bytes,
            bytes,
            words_of(load_single(start + u64::from(x * bytes), packing)),
        );
    }
    gpu::barrier();
}

/// Where a sample of the destination comes from, and what it is multiplied by and added to.
#[derive(Clone, Copy, Default)]
struct SampleSource {
    at: u32,
    alpha: f32,
    beta: f32,
}

/// Writes the staged tile.
#[inline(always)]
unsafe fn write_tile(
    parameters: &Parameters,
    from_bytes: u32,
    to_bytes: u32,
    convert: impl Fn(u64, SampleSource) -> u64,
) {
    let Parameters { src, dst, linear, .. } = parameters;
    let (segment, packing) = (Segment::own(parameters, dst, to_bytes), Packing::samples(to_bytes, GROUP));
    let pixel_bytes = src.channels * from_bytes;
    let origin = |x: u32| {
        let (pixel, channel) = pixel_and_channel(x, dst.channels);
        let (channel, picked) = (segment.plane + channel, pick(&parameters.picks, segment.plane + channel));
        let (plane, offset) = if src.plane_count > 1 { (picked, 0) } else { (0, picked * from_bytes) };
        let first =
            gpu::load_shared(gpu::shared_memory() + 4 * (plane * parameters.tile_rows + segment.row), 4)[0];
        let at = first + pixel * pixel_bytes + offset;
        SampleSource { at, alpha: pick(&linear.alpha, channel), beta: pick(&linear.beta, channel) }
    };
    let sample = |origin: SampleSource, further: u32| {
        let [low, high, ..] = gpu::load_shared(origin.at + further, from_bytes);
        convert(u64::from(low) | u64::from(high) << 32, origin)
    };

    let (head, groups) = segment.cut(packing);
    let (first, mut origins) = (head + GROUP * segment.rank, [SampleSource::default(); GROUP as usize]);
    for index in 0..GROUP {
        origins[index as usize] = origin(first + index);
    }
    // A thread's groups are whole pixels apart.
    let step = pixel_and_channel(GROUP * segment.thread_count, dst.channels).0 * pixel_bytes;
    let (mut to, mut further) = (segment.start + u64::from(first * to_bytes), 0);
    for _ in stepping(segment.rank, groups, segment.thread_count) {
        Group::from_fn(packing, |index| sample(origins[index as usize], further)).store(to, packing);
        (to, further) = (to + u64::from(segment.thread_count * packing.bytes()), further + step);
    }
    for x in segment.singles(packing) {
        store_single(segment.start + u64::from(x * to_bytes), packing, sample(origin(x), 0));
    }
}

/// `write` writes the tile, whose samples have so many `bytes`.
#[inline(always)]
unsafe fn run(parameters: &Parameters, bytes: u32, write: impl Fn()) {
    if frame() < parameters.frames {
        stage_tile(parameters, bytes);
        write();
    }
}

#[inline(always)]
unsafe fn write_converted<S: Number, D: Number>(parameters: &Parameters) {
    write_tile(parameters, S::BYTES, D::BYTES, |pattern, SampleSource { alpha, beta, .. }| {
        D::store_f32(S::from_pattern(pattern).to_f32().fused_multiply_add(alpha, beta)).pattern()
    });
}

#[inline(always)]
pub unsafe fn copy<const BYTES: u32>(parameters: &Parameters) {
    run(parameters, BYTES, || write_tile(parameters, BYTES, BYTES, |pattern, _| pattern));
}

#[inline(always)]
pub unsafe fn convert<S: Number, D: Number>(parameters: &Parameters) {
    run(parameters, S::BYTES, || write_converted::<S, D>(parameters));
}

#[inline(always)]
pub unsafe fn to_half<S: Number>(parameters: &Parameters) {
    run(parameters, S::BYTES, || match parameters.is_brain_float {
        true => write_converted::<S, BF16>(parameters),
        false => write_converted::<S, F16>(parameters),
    });
}

#[inline(always)]
pub unsafe fn from_half<D: Number>(parameters: &Parameters) {
    run(parameters, 2, || match parameters.is_brain_float {
        true => write_converted::<BF16, D>(parameters),
        false => write_converted::<F16, D>(parameters),
    });
}
