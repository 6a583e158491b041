//! The kernels that add samples up.

use cutone_kernels::abi::measure::{
    AVERAGED_AT_ONCE, AVERAGING_THREADS, MOST_PARTS, Measuring, ROWS_IN_FLIGHT, SHARED_BYTES, THREAD_STEP,
    THREADS,
};
use cutone_kernels::abi::{Grid, Packing, Plane, Sweep};

use super::blocks_per_frame;
use crate::driver::Properties;
use crate::layout::Layout;

/// The most parts that all frames of a batch are cut into, if any frame has several.
pub fn most_parts(properties: &Properties) -> usize {
    properties.multiprocessors.min(MOST_PARTS) as usize
}

/// The parameters lack the addresses of the scratch.
pub fn measuring(
    properties: &Properties,
    src: &Layout,
    mask: Option<&Layout>,
    dst: &Layout,
) -> (Grid, Measuring) {
    let (shape, channels) = (src.shape, src.pixel_type.channels);
    let busy_threads = (shape.area() * channels).div_ceil(ROWS_IN_FLIGHT as usize);
    let threads = busy_threads.next_multiple_of(THREAD_STEP as usize).min(THREADS as usize);
    let parts = (most_parts(properties) / shape.frames).min(busy_threads / threads).max(1);
    let (all_threads, row_samples) = (parts * threads, shape.width * channels);
    // Cutting a row into a few pieces lets the rows at once leave fewer threads idle.
    let pieces =
        (8 * row_samples).div_ceil(all_threads).min(shape.height).max(row_samples.div_ceil(all_threads));
    let samples_at_once = shape.width.div_ceil(pieces) * channels;
    let parameters = Measuring {
        src: src.plane(),
        mask: mask.map_or(Plane::ABSENT, Layout::plane),
        dst: dst.plane(),
        moments: 0,
        arrivals: 0,
        row_samples: row_samples as u32,
        height: shape.height as u32,
        frames: shape.frames as u32,
        channels: channels as u32,
        parts: parts as u32,
        samples_at_once: samples_at_once as u32,
        rows_at_once: (all_threads / samples_at_once).min(shape.height) as u32,
        depth: src.pixel_type.depth,
    };
    let blocks = blocks_per_frame(parts as u32, shape.frames);
    (Grid { blocks, threads: threads as u32, shared_bytes: SHARED_BYTES }, parameters)
}

pub fn averaging(dst: &Layout) -> (Grid, Sweep) {
    let samples = (dst.shape.width * dst.pixel_type.channels) as u32;
    let sweep = Sweep::new(&dst.plane(), samples, Packing::samples(4, AVERAGED_AT_ONCE), |_| true)
        .with_strips_of(1, dst.shape.height as u32);
    let blocks = [sweep.strips().div_ceil(AVERAGING_THREADS), 1, 1];
    (Grid { blocks, threads: AVERAGING_THREADS, shared_bytes: 0 }, sweep)
}
