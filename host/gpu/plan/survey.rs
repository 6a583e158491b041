//! The kernels that read samples down columns.

use cutone_kernels::abi::Grid;
use cutone_kernels::abi::count::{BYTE_VALUES, Counters, Gathering, Merging};
use cutone_kernels::abi::measure::MOST_PARTS;
use cutone_kernels::abi::survey::{
    BINNING_THREADS, Columns, EXTREME_BYTES, EXTREME_SLOTS, GROUP, MOST_AT_ONCE, ManySearches,
    ROWS_IN_FLIGHT, THREAD_STEP, THREADS,
};

use super::blocks_per_frame;
use super::count::{counters, merging, slots_in};
use crate::driver::Properties;
use crate::job::Source;
use crate::runtime::Region;

/// So many frames keep a multiprocessor busy with few threads each, whose results are then fewer to merge: the
/// statistics of 4,096 frames of 32 x 32 16-bit pixels take 65 µs on an H100, against 80 with full blocks.
const CROWD_PER_MULTIPROCESSOR: usize = 8;

/// The most parts that all frames of a batch are cut into, if any frame has several.
pub fn most_parts(properties: &Properties) -> usize {
    properties.multiprocessors.min(MOST_PARTS) as usize
}

/// Each part has a block for each of so many `windows`. The grid lacks its shared memory.
pub fn columns(
    properties: &Properties,
    src: Source<'_>,
    most_threads: u32,
    (windows, group): (u32, u32),
) -> (Grid, Columns) {
    let (shape, channels) = (src.pixels.shape, src.pixels.pixel_type.channels);
    let is_crowd = shape.frames >= CROWD_PER_MULTIPROCESSOR * properties.multiprocessors as usize;
    let busy_threads =
        (shape.area() * channels).div_ceil(ROWS_IN_FLIGHT as usize * if is_crowd { 4 } else { 1 });
    let threads = busy_threads.next_multiple_of(THREAD_STEP as usize).min(most_threads as usize);
    // A frame of one part needs fewer launches. Any other gains by smaller parts, which save video of
    // 640 x 512 2.2 µs on an H200.
    let wanted = if busy_threads < 2 * threads { 1 } else { 2 * busy_threads / threads };
    let parts = (most_parts(properties) / shape.frames / windows as usize).min(wanted).max(1);
    let width = shape.width / group as usize;
    let (all_threads, columns) = (parts * threads, width * channels);
    // Cutting a row into a few pieces lets the rows at once leave fewer threads idle.
    let pieces = (8 * columns).div_ceil(all_threads).min(shape.height).max(columns.div_ceil(all_threads));
    let columns_at_once = width.div_ceil(pieces) * channels;
    let columns = Columns {
        src: src.pixels.plane(),
        mask: Region::mask(src.count_mask),
        columns: columns as u32,
        height: shape.height as u32,
        frames: shape.frames as u32,
        channels: channels as u32,
        parts: parts as u32,
        columns_at_once: columns_at_once as u32,
        rows_at_once: (all_threads / columns_at_once).min(shape.height) as u32,
        depth: src.pixels.pixel_type.depth,
        group,
    };
    let blocks = blocks_per_frame(parts as u32 * windows, shape.frames);
    (Grid { blocks, threads: threads as u32, shared_bytes: 0 }, columns)
}

/// As wide as a column can be.
fn group(Source { pixels, count_mask, .. }: Source<'_>) -> u32 {
    let is_aligned = |image: Region<'_>| {
        let (plane, bytes) = (image.plane(), u64::from(GROUP) * image.pixel_type.sample_bytes() as u64);
        bytes <= 16 && (plane.address | plane.pitch | plane.frame_stride).is_multiple_of(bytes)
    };
    let is_grouped = pixels.pixel_type.channels == 1
        && pixels.shape.width.is_multiple_of(GROUP as usize)
        && is_aligned(pixels)
        && count_mask.is_none_or(is_aligned);
    if is_grouped { GROUP } else { 1 }
}

fn samples_per_part(src: Source<'_>, columns: &Columns) -> usize {
    src.pixels.shape.area() * src.pixels.pixel_type.channels / columns.parts as usize
}

/// A pass of a selection that counts digits in so many `slots`, or else finds extremes.
pub fn pass(properties: &Properties, src: Source<'_>, slots: Option<u32>) -> (Grid, Columns, Merging) {
    // Half as many leave room for a second block, which hides the end of the first.
    let threads =
        if src.pixels.shape.frames > properties.multiprocessors as usize { THREADS / 2 } else { THREADS };
    let (grid, columns) = columns(properties, src, threads, (1, group(src)));
    let (counters, shared_bytes) = match slots {
        None => (Counters { slots: EXTREME_SLOTS, copies: 1 }, EXTREME_BYTES),
        Some(slots) => {
            let spare_bytes = Gathering::bytes(slots).next_multiple_of(16);
            let counters = counters(
                slots,
                samples_per_part(src, &columns),
                properties.shared_bytes_per_block - spare_bytes,
            );
            (counters, counters.bytes() + spare_bytes)
        }
    };
    (Grid { shared_bytes, ..grid }, columns, merging(properties, src, columns.parts, counters))
}

/// A histogram of so many `bins` in all. Also returns its windows.
pub fn histogram(properties: &Properties, src: Source<'_>, bins: u32) -> (Grid, Columns, Counters, u32) {
    let (room, windows) =
        (properties.shared_bytes_per_block, bins.div_ceil(slots_in(properties.shared_bytes_per_block)));
    let (grid, columns) = columns(properties, src, BINNING_THREADS, (windows, group(src)));
    let counters = counters(bins.div_ceil(windows), samples_per_part(src, &columns), room);
    (Grid { shared_bytes: counters.bytes(), ..grid }, columns, counters, windows)
}

/// The searches of each channel whose counters fit in shared memory.
pub fn most_searches(properties: &Properties, channels: usize) -> usize {
    let slots = slots_in(properties.shared_bytes_per_block - ManySearches::PREFIX_BYTES);
    (slots / BYTE_VALUES / channels as u32).min(MOST_AT_ONCE) as usize
}

/// Counts a digit of many searches in so many `slots`.
pub fn many(properties: &Properties, src: Source<'_>, slots: u32) -> (Grid, Columns, Counters) {
    let (grid, columns) = columns(properties, src, BINNING_THREADS, (1, group(src)));
    let room = properties.shared_bytes_per_block - ManySearches::PREFIX_BYTES;
    let counters = counters(slots, samples_per_part(src, &columns), room);
    (Grid { shared_bytes: ManySearches::PREFIX_BYTES + counters.bytes(), ..grid }, columns, counters)
}
