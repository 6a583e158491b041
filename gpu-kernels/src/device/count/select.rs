//! Finds percentiles a byte of their [keys](order) at a time, so that no frame needs a count for each value.
//!
//! A *search* is one percentile of one channel, and a warp does each. Its *prefix* is the bytes found so far. For the
//! highest byte a channel has one row of 256 slots. For a later one it has a row for each search, and searches with
//! the same prefix use that of the first.

use super::Tally;
use super::highest_byte::HighestByte;
use super::part::Part;
use super::totals::Totals;
use crate::abi::count::{self, BYTE_VALUES, Gathering, WideSelection};
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::lanes::pick;
use crate::device::{block_share, stepping, warp_share};
use crate::formula::depth::Depth;
use crate::formula::order::{self, Order};
use crate::formula::selection::{Goal, MOST_SELECTED, Selection};
use crate::formula::tone::Percent;

/// Stands for the row of a sample that has no search's prefix. Its slots lie beyond the counters.
const NO_ROW: u32 = 0xff;

/// Counts the low bytes of 16-bit samples.
struct LowByte<const PERIOD: u32> {
    /// For each high byte of each channel, its row.
    rows_at: u32,
}

impl<const PERIOD: u32> Tally for LowByte<PERIOD> {
    const PACKING: Packing = count::packing(2);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 2 };
    const CAN_MISS: bool = true;
    /// The address of the channel's rows.
    type Lane = u32;

    #[inline(always)]
    fn lane(&self, channel: u32) -> u32 {
        self.rows_at + BYTE_VALUES * channel
    }

    #[inline(always)]
    unsafe fn slot(&self, rows_at: &u32, sample: u64) -> u32 {
        let row = gpu::load_shared(rows_at + (sample as u32 >> 8), 1)[0];
        // The row takes the place of the high byte.
        gpu::permute(sample as u32, row, 0x5540)
    }
}

/// Counts any byte of the keys of floats.
struct FloatByte<const PERIOD: u32> {
    searches: Searches,
    rows_per_channel: u32,
    byte: u32,
}

#[derive(Clone, Copy)]
struct FloatChannel {
    index: u32,
    /// Only a lone channel's fit in registers. The others' are read for each sample.
    offsets: [u32; MOST_SELECTED as usize],
}

impl<const PERIOD: u32> FloatByte<PERIOD> {
    /// For each search, what takes its prefix, followed by a zero byte, to its row.
    #[inline(always)]
    unsafe fn offsets(&self, channel: u32) -> [u32; MOST_SELECTED as usize] {
        gpu::load_shared(self.searches.at(Gathering::SELECTED_AT, channel, 0), 16)
    }
}

impl<const PERIOD: u32> Tally for FloatByte<PERIOD> {
    const PACKING: Packing = count::packing(4);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 2 };
    const CAN_MISS: bool = true;
    type Lane = FloatChannel;

    #[inline(always)]
    fn lane(&self, index: u32) -> FloatChannel {
        // SAFETY: `float_bytes` has staged the searches.
        FloatChannel { index, offsets: if PERIOD == 1 { unsafe { self.offsets(0) } } else { [0; _] } }
    }

    #[inline(always)]
    unsafe fn slot(&self, channel: &FloatChannel, sample: u64) -> u32 {
        let index = if PERIOD == 1 { 0 } else { gpu::recomputed(channel.index) };
        let offsets = if PERIOD == 1 { channel.offsets } else { self.offsets(index) };
        let bytes = order::key_of_float(sample as u32) >> (8 * self.byte);
        // Another prefix leaves a difference of 256 or more. Subtracting and taking the least is one instruction on Hopper.
        let row = (0..MOST_SELECTED as usize)
            .fold(NO_ROW, |row, search| row.min((bytes & !0xff).wrapping_add(offsets[search])));
        gpu::permute(bytes, row, 0x5540) + index * self.rows_per_channel * BYTE_VALUES
    }
}

/// The block's notes on its frame's searches.
#[derive(Clone, Copy)]
struct Searches {
    address: u32,
    channels: u32,
}

impl Searches {
    /// The word of a search in one of the [`Gathering`]'s lists.
    #[inline(always)]
    fn at(&self, list: u32, channel: u32, index: u32) -> u32 {
        self.address + list + 4 * (channel * MOST_SELECTED + index)
    }

    #[inline(always)]
    unsafe fn get(&self, list: u32, channel: u32, index: u32) -> u32 {
        gpu::load_shared(self.at(list, channel, index), 4)[0]
    }

    /// Copies what the launch before has left in a row of `narrowed`. Searches that are not wanted repeat the first. In a first
    /// launch the percents stand in for the ranks, since reading them only then would delay the end of the last block.
    #[inline(always)]
    unsafe fn stage(part: &Part<'_>, selection: &Selection, channels: u32, narrowed: Option<&Plane>) -> Self {
        let searches = Self { address: part.sums.spare_memory(), channels };
        for search in block_share(MOST_SELECTED * channels) {
            let (channel, index) = (search / MOST_SELECTED, search % MOST_SELECTED);
            let stored = if index < selection.searches { search } else { search - index };
            let [prefix, rank, ..] = match narrowed {
                Some(narrowed) => gpu::load(narrowed.row(part.sums.frame(), 0) + u64::from(8 * stored), 8),
                None => [0, bytemuck::cast(pick(&pick(&selection.percents, channel), index)), 0, 0],
            };
            gpu::store_shared(
                searches.at(Gathering::SELECTED_AT, channel, index),
                4,
                [index.wrapping_sub(prefix << 8); 4],
            );
            gpu::store_shared(searches.at(Gathering::PREFIXES_AT, channel, index), 4, [prefix; 4]);
            gpu::store_shared(searches.at(Gathering::RANKS_AT, channel, index), 4, [rank; 4]);
        }
        searches
    }

    /// The first of a channel's searches that has this `prefix`, or [`NO_ROW`].
    #[inline(always)]
    unsafe fn first_with(&self, prefix: u32, channel: u32) -> u32 {
        let prefixes = gpu::load_shared(self.at(Gathering::PREFIXES_AT, channel, 0), 16);
        (0..MOST_SELECTED)
            .rev()
            .fold(NO_ROW, |found, index| if prefixes[index as usize] == prefix { index } else { found })
    }

    /// Finds one more byte, and calls `found(channel, index, prefix, rank)` in one thread for each search.
    #[inline(always)]
    unsafe fn narrow(
        &self,
        totals: &Totals,
        selection: &Selection,
        is_first: bool,
        found: impl Fn(u32, u32, u32, u32),
    ) {
        for search in warp_share(MOST_SELECTED * self.channels) {
            let (channel, index) = (search / MOST_SELECTED, search % MOST_SELECTED);
            if index >= selection.searches {
                continue;
            }
            let prefix = if is_first { 0 } else { self.get(Gathering::PREFIXES_AT, channel, index) };
            let (row, rows) =
                if is_first { (0, 1) } else { (self.first_with(prefix, channel), selection.searches) };
            let core::ops::Range { start, end } = selection.channels_with(channel);
            let is_signed = is_first && selection.order.depth == Depth::I16;
            let running = totals.scan(stepping(start * rows + row, end * rows, rows), is_signed);
            let finite =
                if selection.order.depth == Depth::F32 { running.below_last() } else { running.total };
            let rank = self.get(Gathering::RANKS_AT, channel, index);
            let rank = if is_first { bytemuck::cast::<_, Percent>(rank).rank(finite) } else { rank };
            if let Some((byte, rank)) = running.locate(rank) {
                found(channel, index, prefix << 8 | byte, rank);
            }
        }
    }

    /// Finds a byte that is not the last, for the next launch.
    #[inline(always)]
    unsafe fn pass_on(&self, totals: &Totals, selection: &Selection, is_first: bool, narrowed: u64) {
        self.narrow(totals, selection, is_first, |channel, index, prefix, rank| {
            gpu::store(narrowed + u64::from(8 * (channel * MOST_SELECTED + index)), 8, [prefix, rank, 0, 0]);
        });
    }

    /// Finds the last byte, and writes the frame's result.
    #[inline(always)]
    unsafe fn finish(&self, totals: &Totals, selection: &Selection, sample_bytes: u32, row: u64) {
        self.narrow(totals, selection, sample_bytes == 1, |channel, index, key, rank| {
            // Only a search among no samples has rank 0.
            let pattern = if rank == 0 { 0 } else { order::pattern_of(key, selection.order.depth) };
            gpu::store_shared(self.at(Gathering::SELECTED_AT, channel, index), 4, [pattern; 4]);
        });
        gpu::barrier();
        for channel in block_share(self.channels) {
            let at = |x: u32, bytes: u32| row + u64::from((x * self.channels + channel) * bytes);
            let selected = |index| self.get(Gathering::SELECTED_AT, channel, index);
            if selection.goal != Goal::Percentiles {
                let value = |index| order::value_of(selected(index), selection.order.depth);
                let [low, high] = selection.range(channel, [value(0), value(1), value(2), value(3)]);
                gpu::store(at(0, 4), 4, [low.to_bits(); 4]);
                gpu::store(at(1, 4), 4, [high.to_bits(); 4]);
            } else {
                for index in stepping(0, selection.searches, 1) {
                    gpu::store(at(index, sample_bytes), sample_bytes, [selected(index); 4]);
                }
            }
        }
    }
}

/// Comes before the counting, for a selection among 8-bit samples.
#[inline(always)]
pub unsafe fn start_among_bytes(part: &Part<'_>, selection: &Selection, channels: u32) {
    Searches::stage(part, selection, channels, None);
}

/// Finishes it, once their one byte has been counted.
#[inline(always)]
pub unsafe fn among_bytes(part: &Part<'_>, totals: &Totals, selection: &Selection, channels: u32, row: u64) {
    let selection = Selection { order: Order::of(Depth::U8), ..*selection };
    Searches { address: part.sums.spare_memory(), channels }.finish(totals, &selection, 1, row);
}

#[inline(always)]
pub unsafe fn high_bytes<const PERIOD: u32>(parameters: &WideSelection) {
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, gpu::block_x(), count::packing(2));
    let searches = Searches::stage(&part, &parameters.selection, parameters.counting.channels, None);
    part.count(&HighestByte::<2, PERIOD>);
    let Some(totals) = part.sums.gather() else { return };
    searches.pass_on(&totals, &parameters.selection, true, parameters.narrowed.row(part.sums.frame(), 0));
}

#[inline(always)]
pub unsafe fn low_bytes<const PERIOD: u32>(parameters: &WideSelection) {
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, gpu::block_x(), count::packing(2));
    let WideSelection { counting, selection, narrowed, .. } = parameters;
    let searches = Searches::stage(&part, selection, counting.channels, Some(narrowed));
    let tally = LowByte::<PERIOD> { rows_at: part.sums.spare_memory() + Gathering::HIGH_BYTES_AT };
    gpu::barrier();
    for entry in block_share(BYTE_VALUES * searches.channels) {
        let (channel, sign) = (entry / BYTE_VALUES, u32::from(selection.order.depth == Depth::I16) << 7);
        let row = channel * selection.searches + searches.first_with((entry % BYTE_VALUES) ^ sign, channel);
        gpu::store_shared(tally.rows_at + entry, 1, [row.min(NO_ROW); 4]);
    }
    part.count(&tally);
    let Some(totals) = part.sums.gather() else { return };
    searches.finish(&totals, selection, 2, parameters.dst.row(part.sums.frame(), 0));
}

#[inline(always)]
pub unsafe fn float_bytes<const PERIOD: u32>(parameters: &WideSelection) {
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, gpu::block_x(), count::packing(4));
    let (selection, byte) =
        (Selection { order: Order::of(Depth::F32), ..parameters.selection }, parameters.byte);
    let searches = Searches::stage(
        &part,
        &selection,
        parameters.counting.channels,
        (byte < 3).then_some(&parameters.narrowed),
    );
    let rows_per_channel = if byte == 3 { 1 } else { selection.searches };
    part.count(&FloatByte::<PERIOD> { searches, rows_per_channel, byte });
    let Some(totals) = part.sums.gather() else { return };
    if byte > 0 {
        searches.pass_on(&totals, &selection, byte == 3, parameters.narrowed.row(part.sums.frame(), 0));
    } else {
        searches.finish(&totals, &selection, 4, parameters.dst.row(part.sums.frame(), 0));
    }
}
