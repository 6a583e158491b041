//! The kernels that count whole frames.

use cutone_kernels::abi::count::{
    Counters, Counting, Gathering, Merging, PARTIAL_SUM_BYTES, THREADS, packing,
};
use cutone_kernels::abi::{Grid, Packing, Sweep, WARP};

use super::{blocks_per_frame, power_of_two};
use crate::driver::Properties;
use crate::job::Source;
use crate::runtime::Region;

/// Copies beyond this gain nothing, and would take the room of the first-level cache.
const COPIES_BUDGET: u32 = 129 << 10;

pub struct CountPlan {
    pub grid: Grid,
    /// All but the address of the partial sums.
    pub counting: Counting,
    pub windows: u32,
}

/// The slots that `bytes` of shared memory hold in one copy.
pub(super) fn slots_in(bytes: u32) -> u32 {
    bytes / 16 * 4 - WARP
}

/// As many copies as fit in `bytes` and as a block's `elements` repay, since each is cleared and summed.
pub(super) fn counters(slots: u32, elements: usize, bytes: u32) -> Counters {
    let per_slot = elements / slots as usize;
    // A copy per lane ends all collisions, which is worth more than the steps towards it.
    let worthwhile = if per_slot >= 4 * WARP as usize { WARP as usize } else { per_slot / 16 };
    let fitting = slots_in(bytes.min(COPIES_BUDGET)) / slots;
    Counters { slots, copies: power_of_two(worthwhile.min(fitting as usize), 1, WARP) }
}

/// Frames have several parts only if each can have two multiprocessors.
fn most_shared_frames(properties: &Properties) -> u32 {
    properties.multiprocessors.div_ceil(2)
}

/// Room for the partial sums of any batch.
pub fn partial_sum_bytes(properties: &Properties, slots: u32) -> usize {
    (most_shared_frames(properties) * slots.next_multiple_of(4) * PARTIAL_SUM_BYTES) as usize
}

/// How much of the rules' table a histogram of wide samples copies into shared memory: all or nothing.
pub fn staged_words(properties: &Properties, table_words: u32) -> u32 {
    if 4 * table_words <= properties.shared_bytes_per_block / 2 { table_words } else { 0 }
}

/// For the kernels that gather each frame's totals in one block. Their slots always fit in one window.
pub fn gathering(properties: &Properties, src: Source<'_>, slots: u32) -> CountPlan {
    plan(properties, src, slots, Gathering::bytes(slots).next_multiple_of(16))
}

/// For a source whose frames have so many `parts`. It lacks the address of the partial sums.
pub(super) fn merging(properties: &Properties, src: Source<'_>, parts: u32, counters: Counters) -> Merging {
    let spacing =
        if src.is_pooled { 1 } else { most_shared_frames(properties) as usize / src.pixels.shape.frames };
    Merging {
        partial_sums: 0,
        parts,
        contributors: parts * src.pooled_frames() as u32,
        counters,
        sum_spacing: power_of_two(spacing, 1, 8),
    }
}

/// `spare_bytes` of shared memory follow the counters.
pub fn plan(properties: &Properties, source: Source<'_>, slots: u32, spare_bytes: u32) -> CountPlan {
    let (src, mask) = (&*source.pixels, source.count_mask.as_deref());
    let (shape, channels) = (src.shape, src.pixel_type.channels);
    let packing = packing(src.pixel_type.sample_bytes() as u32);
    let room = properties.shared_bytes_per_block - spare_bytes;
    let windows = slots.div_ceil(slots_in(room));

    let samples = shape.area() * channels;
    let groups = samples.div_ceil(packing.len as usize);
    // Smaller blocks spread a small frame over more multiprocessors.
    let fills_device = groups * shape.frames >= (properties.multiprocessors * THREADS / 2) as usize;
    let most_threads = if fills_device || slots > 2 * THREADS { THREADS } else { THREADS / 2 };
    let threads = power_of_two(groups.max(slots as usize / 4), 4 * WARP, most_threads);
    let spare_blocks = properties.multiprocessors as usize / (shape.frames * windows as usize);
    let parts = spare_blocks.min(groups / threads as usize).max(1) as u32;
    let counters = counters(slots.div_ceil(windows), samples / parts as usize, room);

    let mask_starts_word = |x| {
        let mask_packing = Packing::samples(1, packing.len);
        mask.is_none_or(|mask| channels > 1 || mask_packing.starts_word(&mask.plane(), x))
    };
    let sweep = Sweep::new(&src.plane(), (shape.width * channels) as u32, packing, mask_starts_word);
    let counting = Counting {
        src: src.plane(),
        mask: Region::mask(source.count_mask),
        merging: merging(properties, source, parts, counters),
        height: shape.height as u32,
        frames: shape.frames as u32,
        channels: channels as u32,
        sweep: sweep.shared_by(parts * threads, shape.height as u32),
    };
    let blocks = blocks_per_frame(parts * windows, shape.frames);
    let shared_bytes = counters.bytes() + spare_bytes;
    CountPlan { grid: Grid { blocks, threads, shared_bytes }, counting, windows }
}
