//! The kernels of `adjust`.

use cutone_kernels::abi::adjust::{Groups, RUN, SLOTS, Shared, THREADS, Weave};
use cutone_kernels::abi::count::Counters;
use cutone_kernels::abi::{Grid, WARP};
use cutone_kernels::formula::adjust::LEVELS;

use super::count::counters;
use super::{blocks_per_frame, power_of_two};
use crate::Shape;
use crate::driver::Properties;
use crate::job::Adjustment;
use cutone_kernels::formula::depth::Depth;

/// The groups that a thread sweeps, to repay its block's tables.
const ROUNDS: usize = 16;
/// A multiprocessor sweeps about so many groups in the time that another launch adds. On an H100, a jitter of 256 pictures
/// takes 100 µs in one launch, and 160 in five.
const GROUPS_PER_LAUNCH: usize = 2000;

pub struct AdjustPlan {
    pub grid: Grid,
    pub block_groups: u32,
    pub counters: Counters,
}

/// For pictures of this `shape`, whose `channels` are interleaved unless they `are_planes`.
pub fn groups(shape: Shape, channels: usize, are_planes: bool) -> Groups {
    let (width, height, channels) = (shape.width as u32, shape.height as u32, channels as u32);
    let of_pixels = Groups {
        across: width.div_ceil(RUN),
        whole: width / RUN,
        height,
        width,
        row_samples: width,
        runs: channels,
        weave: Weave::None,
        group_step: RUN,
        run_step: 0,
        group_pixels: RUN,
        slot_pixels: [0; _],
        pixel_step: 1,
        channel_bits: channels.next_power_of_two() - 1,
    };
    if are_planes {
        return of_pixels;
    }
    let row_samples = width * channels;
    if channels == 3 {
        return Groups { row_samples, weave: Weave::Threes, group_step: 3 * RUN, run_step: RUN, ..of_pixels };
    }
    // A run holds whole pixels. Each of a group's lies in another quarter of the row, so that a warp moves memory without gaps.
    let across = row_samples.div_ceil(SLOTS * RUN);
    let (run_step, is_gray) = (across * RUN, channels == 1);
    Groups {
        across,
        whole: row_samples.saturating_sub((SLOTS - 1) * run_step) / RUN,
        row_samples,
        runs: SLOTS,
        weave: if is_gray { Weave::None } else { Weave::Fours },
        run_step,
        group_pixels: RUN / channels,
        slot_pixels: [0, 1, 2, 3].map(|slot| if is_gray { slot * run_step } else { slot / channels }),
        pixel_step: if is_gray { 1 } else { run_step / channels },
        ..of_pixels
    }
}

/// Pictures that are measured have several blocks only if they are at most so many.
pub fn most_shared_pictures(properties: &Properties) -> usize {
    2 * properties.multiprocessors as usize
}

/// For `pictures` of so many `groups`.
pub fn plan(properties: &Properties, job: &Adjustment<'_>, groups: usize, pictures: usize) -> AdjustPlan {
    let (multiprocessors, passes) = (properties.multiprocessors as usize, job.most_passes());
    let (alone, shared) = (pictures.div_ceil(multiprocessors) * groups, pictures * groups / multiprocessors);
    let is_alone = passes > 0
        && (alone <= shared + passes * GROUPS_PER_LAUNCH || pictures > most_shared_pictures(properties));
    // Without tables or measures a block has little to set up, and many short ones keep the memory busiest: a gamma of 4K
    // floats takes 26 µs on an H100, and 28 in long blocks. A jitter takes 100 µs in whole blocks, and 103 in halves.
    let (most_threads, rounds) = match (is_alone, passes == 0 && job.kind.depth != Depth::U8) {
        (true, _) => (THREADS, ROUNDS),
        (false, true) => (THREADS / 8, 1),
        (false, false) => (THREADS / 2, ROUNDS),
    };
    let threads = most_threads.min(2 * power_of_two(groups.div_ceil(8), WARP, THREADS)) as usize;
    let resident = THREADS as usize / threads * multiprocessors;
    let waves = (pictures * groups).div_ceil(resident * threads * rounds);
    let parts = if is_alone { 1 } else { (waves * resident / pictures).clamp(1, groups.div_ceil(threads)) };
    let (block_groups, threads) = (groups.div_ceil(parts).next_multiple_of(WARP as usize), threads as u32);

    let room =
        (properties.shared_bytes_per_block / (THREADS / threads)).saturating_sub(Shared::COUNTERS_AT + 1024);
    // A plane of alpha has no channel to tone.
    let slots = job.toned_channels.max(1) as u32 * LEVELS;
    let counters = counters(slots, block_groups * (SLOTS * RUN) as usize, room.max(8 * slots));
    let shared_bytes = if passes > 0 { Shared::COUNTERS_AT + counters.bytes() } else { Shared::TALLIES_AT };
    let blocks = blocks_per_frame(groups.div_ceil(block_groups) as u32, pictures);
    AdjustPlan { grid: Grid { blocks, threads, shared_bytes }, block_groups: block_groups as u32, counters }
}
