//! Smooths the ranges and the tables of a video from frame to frame.

use crate::abi::Plane;
use crate::abi::stages::{FollowingRanges, SmoothingTables};
use crate::backend::gpu;
use crate::device::{block_share, stepping};
use crate::formula::continuous::{Smoothing, smoothed_range};
use crate::formula::mapping::Ends;

#[inline(always)]
unsafe fn load(at: u64) -> f32 {
    f32::from_bits(gpu::load(at, 4)[0])
}

#[inline(always)]
unsafe fn store(at: u64, value: f32) {
    gpu::store(at, 4, [value.to_bits(); 4]);
}

/// Where the ends of a channel's range are, in a row with so many `columns`.
#[inline(always)]
fn ends_at(rows: &Plane, frame: u32, columns: u32, channel: u32) -> [u64; 2] {
    let low = rows.row(frame, 0) + u64::from(4 * channel.min(columns - 1));
    [low, low + u64::from(4 * columns)]
}

#[inline(always)]
unsafe fn load_range([low, high]: [u64; 2]) -> [f32; 2] {
    [load(low), load(high)]
}

#[inline(always)]
unsafe fn store_range(at: [u64; 2], range: [f32; 2]) {
    (0..2).for_each(|end| store(at[end], range[end]));
}

#[inline(always)]
pub unsafe fn range_of(ends: &Ends, rows: &Plane, frame: u32, channel: u32) -> [f32; 2] {
    if rows.is_present() { load_range(ends_at(rows, frame, ends.columns, channel)) } else { ends.numbers }
}

#[inline(always)]
pub unsafe fn follow_ranges(parameters: &FollowingRanges) {
    let (FollowingRanges { ranges, ends, latest, followed, channels, .. }, channel) =
        (parameters, gpu::thread());
    gpu::wait_for_earlier_kernels();
    if channel >= *channels {
        return;
    }
    let mut range =
        if latest.is_present() { load_range(ends_at(latest, 0, *channels, channel)) } else { [0.0; 2] };
    store_range(ends_at(followed, 0, *channels, channel), range);
    for frame in stepping(0, parameters.frames, 1) {
        range = smoothed_range(range, range_of(ends, ranges, frame, channel), parameters.smoothing);
        store_range(ends_at(followed, frame + 1, *channels, channel), range);
    }
}

#[inline(always)]
pub unsafe fn smooth_tables(parameters: &SmoothingTables) {
    let (SmoothingTables { followed, latest_range, latest, tables, frames, bins, smoothing }, channel) =
        (*parameters, gpu::block_y());
    let at = |tables: &Plane, frame, edge: u32| {
        tables.row(frame, gpu::block_x()) + u64::from(4 * (channel * (bins + 1) + edge))
    };
    // Frames take turns with the two tables in shared memory.
    let shared_at = |frame: u32, edge: u32| gpu::shared_memory() + 4 * (frame % 2 * (bins + 1) + edge);
    gpu::wait_for_earlier_kernels();
    for edge in block_share(bins + 1) {
        gpu::store_shared(shared_at(0, edge), 4, gpu::load(at(&latest, 0, edge), 4));
    }
    let range = |row: u32| load_range(ends_at(&followed, row, gpu::blocks_y(), channel));
    if gpu::block_x() == 0 && gpu::thread() == 0 {
        store_range(ends_at(&latest_range, 0, gpu::blocks_y(), channel), range(frames));
    }
    for frame in stepping(0, frames, 1) {
        let smoothing = Smoothing::new(range(frame), range(frame + 1), bins, smoothing);
        gpu::barrier();
        for edge in block_share(bins + 1) {
            let previous = |edge| f32::from_bits(gpu::load_shared(shared_at(frame, edge), 4)[0]);
            let tone = smoothing.tone(edge, load(at(&tables, frame, edge)), previous);
            gpu::store_shared(shared_at(frame + 1, edge), 4, [tone.to_bits(); 4]);
            store(at(&tables, frame, edge), tone);
            if frame + 1 == frames {
                store(at(&latest, 0, edge), tone);
            }
        }
    }
}
