//! Many percentiles in the passes of one. A sample finds its search among the sorted prefixes in shared memory.

use super::search::store_result;
use super::{VALUES_AT_ONCE as ROWS, Walk};
use crate::abi::count::BYTE_VALUES;
use crate::abi::survey::{DIGIT_BITS, MOST_AT_ONCE, ManySearches};
use crate::backend::gpu;
use crate::device::count::SharedCounters;
use crate::device::count::totals::RunningTotals;
use crate::device::group::{element_of, from_quads, load_u64};
use crate::device::lanes::pixel_and_channel;
use crate::device::{block_share, frame, stepping, warp_share};
use crate::formula::bins::NO_BIN;
use crate::formula::depth::Depths;
use crate::formula::selection::Progress;

/// What the passes before this one have left of a channel, but for the prefixes.
#[inline(always)]
unsafe fn progress(parameters: &ManySearches, frame: u32, channel: u32) -> Progress {
    let at = parameters.progress.row(frame, 0) + u64::from(channel) * size_of::<Progress>() as u64;
    from_quads::<Progress>(|offset| gpu::load(at + u64::from(offset), 16))
        .after_bits(parameters.digit * DIGIT_BITS)
}

#[inline(always)]
fn search_at(parameters: &ManySearches, frame: u32, channel: u32, search: u32) -> u64 {
    parameters.searches.row(frame, 0)
        + u64::from((channel * parameters.len + search) * ManySearches::SEARCH_BYTES)
}

/// A channel's prefixes in shared memory, padded with one that no sample has.
#[derive(Clone, Copy)]
struct Prefixes {
    at: u32,
    rows: u32,
}

impl Prefixes {
    #[inline(always)]
    fn of(parameters: &ManySearches, channel: u32) -> Self {
        Self { at: gpu::shared_memory() + 8 * MOST_AT_ONCE * channel, rows: parameters.rows() }
    }

    /// A barrier must follow.
    #[inline(always)]
    unsafe fn stage(parameters: &ManySearches, frame: u32, channel: u32) {
        let own = Self::of(parameters, channel);
        for search in block_share(MOST_AT_ONCE) {
            let prefix = match search < own.rows {
                true if parameters.digit == 0 => [0; 4],
                true => gpu::load(search_at(parameters, frame, channel, search), 8),
                false => [u32::MAX; 4],
            };
            gpu::store_shared(own.at + 8 * search, 8, prefix);
        }
    }

    #[inline(always)]
    unsafe fn get(self, search: u32) -> u64 {
        element_of(gpu::load_shared(self.at + 8 * search, 8))
    }

    /// For each of the `wanted` prefixes, how many searches have a lower one.
    #[inline(always)]
    unsafe fn count_below<const N: usize>(self, wanted: &[u64; N]) -> [u32; N] {
        let (mut below, mut step) = ([0; N], (1 << (2 * self.rows - 1).max(1).ilog2()) / 2);
        while step > 0 {
            for index in 0..N {
                below[index] += if self.get(below[index] + step - 1) < wanted[index] { step } else { 0 };
            }
            step /= 2;
        }
        below
    }
}

#[inline(always)]
pub unsafe fn count(parameters: &ManySearches) {
    gpu::prefer_registers_to_blocks();
    let ManySearches { columns, order, counters: size, .. } = parameters;
    if frame() >= columns.frames {
        return;
    }
    let counters = SharedCounters { address: gpu::shared_memory() + ManySearches::PREFIX_BYTES, size: *size };
    counters.clear();
    let walk = Walk::start(columns, gpu::block_x());
    if !stepping(0, columns.channels, 1).any(|channel| progress(parameters, frame(), channel).needs_digit()) {
        return;
    }
    stepping(0, columns.channels, 1).for_each(|channel| Prefixes::stage(parameters, frame(), channel));
    let (own, prefixes) =
        (progress(parameters, frame(), walk.channel()), Prefixes::of(parameters, walk.channel()));
    let digits = own.digits::<u64>(DIGIT_BITS);
    let first_slot = if own.needs_digit() { walk.channel() * prefixes.rows * BYTE_VALUES } else { NO_BIN };
    gpu::barrier();
    walk.for_each::<u64, ROWS>(Depths::ALL, |samples, selected| {
        let (mut wanted, mut slots) = ([0; ROWS], [0; ROWS]);
        for row in 0..ROWS {
            (wanted[row], slots[row]) = digits.split(order.key(samples[row]));
        }
        let searches = prefixes.count_below(&wanted);
        for row in 0..ROWS {
            let counts = (selected >> row & 1 != 0) & (prefixes.get(searches[row]) == wanted[row]);
            counters.count(if counts {
                first_slot + searches[row] * BYTE_VALUES + slots[row]
            } else {
                NO_BIN
            });
        }
    });
    gpu::barrier();
    for slot in block_share(size.slots) {
        let count = counters.total(slot);
        if count != 0 {
            gpu::add(parameters.counts.row(frame(), 0) + u64::from(4 * slot), count);
        }
    }
}

#[inline(always)]
pub unsafe fn narrow(parameters: &ManySearches) {
    gpu::prefer_registers_to_blocks();
    let ManySearches { columns, order, len, digit, .. } = parameters;
    let (frame, channel) = pixel_and_channel(gpu::block_x(), columns.channels);
    gpu::wait_for_earlier_kernels();
    let (own, prefixes) = (progress(parameters, frame, channel), Prefixes::of(parameters, channel));
    let counts = parameters.counts.row(frame, 0) + u64::from(4 * channel * prefixes.rows * BYTE_VALUES);
    Prefixes::stage(parameters, frame, channel);
    gpu::barrier();
    for search in warp_share(*len) {
        let (at, prefix) =
            (search_at(parameters, frame, channel, search), prefixes.get(search.min(prefixes.rows - 1)));
        let [row] = prefixes.count_below(&[prefix]);
        let earlier_rank = if *digit == 0 { 0 } else { gpu::load(at + 8, 4)[0] };
        let running = RunningTotals::of([row].into_iter(), |row, bin| {
            gpu::load(counts + u64::from(4 * (row * BYTE_VALUES + bin)), 16)
        });
        let rank = if *digit == 0 { parameters.percent(search).rank(running.total) } else { earlier_rank };
        // Where nothing was counted, the first digit is found and no bit is open for it.
        if let Some((found, rank)) = running.locate(if own.needs_digit() { rank } else { 0 }) {
            let longer = prefix << own.open_bits().min(DIGIT_BITS) | u64::from(found);
            gpu::store(at, 16, [longer as u32, (longer >> 32) as u32, rank, 0]);
        }
    }
    gpu::barrier();
    for four in block_share(prefixes.rows * BYTE_VALUES / 4) {
        gpu::store(counts + u64::from(16 * four), 16, [0; 4]);
    }
    let bytes = Depths::ALL.select_size(order.depth, |bytes| bytes);
    for search in block_share(if (digit + 1) * DIGIT_BITS == 8 * bytes { *len } else { 0 }) {
        let sample = own.sample_at(order, load_u64(search_at(parameters, frame, channel, search)));
        store_result(parameters.dst.row(frame, 0), search * columns.channels + channel, bytes, sample);
    }
}
