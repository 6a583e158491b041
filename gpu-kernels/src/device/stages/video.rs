//! Smooths the ranges and the tables of a video from frame to frame.

use crate::abi::Plane;
use crate::abi::stages::{FollowingRanges, SmoothingTables};
use crate::backend::gpu;
use crate::device::group::{load_u64, words_of};
use crate::device::ranges::range_of;
use crate::device::{block_share, stepping};
use crate::formula::video::{Followed, Smoothing};

#[inline(always)]
unsafe fn load(at: u64) -> f32 {
    f32::from_bits(gpu::load(at, 4)[0])
}

#[inline(always)]
unsafe fn store(at: u64, value: f32) {
    gpu::store(at, 4, [value.to_bits(); 4]);
}

/// The address of the first word of a [`Followed`], and the step to the next.
#[derive(Clone, Copy)]
struct Words(u64, u32);

impl Words {
    #[inline(always)]
    fn of_latest(latest: &Plane, channel: u32) -> Self {
        Self(latest.row(0, channel), 8)
    }

    #[inline(always)]
    fn of_frame(followed: &Plane, frame: u32, channels: u32, channel: u32) -> Self {
        Self(followed.row(frame, 0) + u64::from(8 * channel), 8 * channels)
    }

    #[inline(always)]
    unsafe fn load(self) -> Followed {
        Followed::from_words(|word| load_u64(self.0 + u64::from(word as u32 * self.1)))
    }

    #[inline(always)]
    unsafe fn store(self, followed: &Followed) {
        for word in 0..Followed::WORDS {
            gpu::store(self.0 + u64::from(word as u32 * self.1), 8, words_of(followed.words()[word]));
        }
    }
}

#[inline(always)]
pub unsafe fn follow_ranges(parameters: &FollowingRanges) {
    let (FollowingRanges { ranges, latest, followed, following, channels, .. }, channel) =
        (parameters, gpu::thread());
    gpu::wait_for_earlier_kernels();
    if channel >= *channels {
        return;
    }
    let mut own = Words::of_latest(latest, channel).load();
    Words::of_frame(followed, 0, *channels, channel).store(&own);
    for frame in stepping(0, parameters.frames, 1) {
        own = own.next(range_of(ranges, frame, channel), following);
        Words::of_frame(followed, frame + 1, *channels, channel).store(&own);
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
    let range = |row: u32| Words::of_frame(&followed, row, gpu::blocks_y(), channel).load();
    if gpu::block_x() == 0 && gpu::thread() == 0 {
        Words::of_latest(&latest_range, channel).store(&range(frames));
    }
    for frame in stepping(0, frames, 1) {
        let smoothing = Smoothing::new(&range(frame), &range(frame + 1), bins, smoothing);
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
