//! The histogram of 16- or 32-bit samples, which are binned as they come.

use core::marker::PhantomData;
use core::mem::transmute_copy;

use super::Tally;
use super::part::Part;
use crate::abi::count::{self, CHANNEL_BINS_BYTES, ChannelBins, Histogram};
use crate::abi::{MAX_CHANNELS, Packing};
use crate::backend::gpu;
use crate::device::lanes::pick;
use crate::device::{block_share, stage};
use crate::formula::bins::{EvenLine, EvenScale, LevelSearch, ValueBins};
use crate::formula::number::Number;

pub trait BinRule: Copy {
    /// `table` is an address for [`gpu::load_either`].
    unsafe fn bin_of<S: Number>(&self, sample: S, table: u64) -> u32;
}

impl BinRule for EvenScale {
    #[inline(always)]
    unsafe fn bin_of<S: Number>(&self, sample: S, _: u64) -> u32 {
        self.bin(sample.pattern() as i32)
    }
}

impl BinRule for LevelSearch {
    #[inline(always)]
    unsafe fn bin_of<S: Number>(&self, sample: S, table: u64) -> u32 {
        self.bin(sample.to_f32(), |word| gpu::load_either(table + 4 * u64::from(word), 4)[0])
    }
}

/// Gives a slot to each bin of the window that starts at `first_bin`.
struct WindowTally<S, R, const PERIOD: u32> {
    first_channel: ChannelBins<R>,
    /// Every channel's bins in shared memory. Choosing among them in registers would leave too few for the loop.
    channels_at: u32,
    table: u64,
    first_bin: u32,
    sample: PhantomData<S>,
}

impl<S: Number, R: BinRule, const PERIOD: u32> Tally for WindowTally<S, R, PERIOD> {
    const PACKING: Packing = count::packing(S::BYTES);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 1 };
    const CAN_MISS: bool = true;
    /// The channel's rule, with its first bin counted from the window's.
    type Lane = ChannelBins<R>;

    #[inline(always)]
    fn lane(&self, channel: u32) -> Self::Lane {
        let bins = if PERIOD == 1 {
            self.first_channel
        } else {
            let at = self.channels_at + CHANNEL_BINS_BYTES * channel;
            // SAFETY: `run` has stored the words of each channel's bins there.
            unsafe { transmute_copy(&[gpu::load_shared(at, 16), gpu::load_shared(at + 16, 16)]) }
        };
        ChannelBins::new(bins.rule, bins.first_bin.wrapping_sub(self.first_bin))
    }

    #[inline(always)]
    unsafe fn slot(&self, lane: &Self::Lane, sample: u64) -> u32 {
        lane.first_bin.wrapping_add(lane.rule.bin_of(S::from_pattern(sample), self.table))
    }
}

/// The same for `f32`, where all channels have the same even `bins`.
struct EvenFloats<const PERIOD: u32> {
    line: EvenLine,
    bins: u32,
    first_bin: u32,
}

impl<const PERIOD: u32> Tally for EvenFloats<PERIOD> {
    const PACKING: Packing = count::packing(4);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 2 };
    const CAN_MISS: bool = true;
    /// The channel's first bin, counted from the window's.
    type Lane = u32;

    #[inline(always)]
    fn lane(&self, channel: u32) -> u32 {
        (channel * self.bins).wrapping_sub(self.first_bin)
    }

    #[inline(always)]
    unsafe fn slot(&self, first_bin: &u32, sample: u64) -> u32 {
        self.line.bin(f32::from_pattern(sample).into()).wrapping_add(*first_bin)
    }
}

/// The same for 16 bits, with a bin for each value. Several windows see each sample, so the work of a rule would set the pace.
struct ByValue<const PERIOD: u32> {
    /// The sign bit of signed samples.
    flipped_bits: u32,
    first_bin: u32,
}

impl<const PERIOD: u32> Tally for ByValue<PERIOD> {
    const PACKING: Packing = count::packing(2);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 2 };
    const CAN_MISS: bool = true;
    /// The channel's first bin, counted from the window's.
    type Lane = u32;

    #[inline(always)]
    fn lane(&self, channel: u32) -> u32 {
        (channel << 16).wrapping_sub(self.first_bin)
    }

    #[inline(always)]
    unsafe fn slot(&self, first_bin: &u32, sample: u64) -> u32 {
        (sample as u32 ^ self.flipped_bits).wrapping_add(*first_bin)
    }
}

/// The block counts its window, by `count(part, the window's first bin)`, and adds it to the frame's histogram.
#[inline(always)]
unsafe fn in_window<R: Copy>(parameters: &Histogram<R>, sample_bytes: u32, count: impl Fn(&Part<'_>, u32)) {
    let (index, window) = (gpu::block_x() / parameters.windows, gpu::block_x() % parameters.windows);
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, index, count::packing(sample_bytes));
    let slots = part.sums.counters.size.slots;
    let first_bin = window * slots;
    count(&part, first_bin);
    let counts = parameters.counts.row(part.sums.frame(), 0) + 4 * u64::from(first_bin);
    for slot in block_share(slots.min(parameters.bins - first_bin)) {
        let at = counts + 4 * u64::from(slot);
        if parameters.is_cleared {
            let count = part.sums.counters.total(slot);
            if count != 0 {
                gpu::add(at, count);
            }
        } else if let Some(count) = part.sums.contribute(slot) {
            gpu::store(at, 4, [count; 4]);
        }
    }
}

#[inline(always)]
pub unsafe fn run_even_floats<const PERIOD: u32>(parameters: &Histogram<ValueBins>) {
    let ValueBins { range, bins, .. } = parameters.channel_bins[0].rule;
    let line = EvenLine::new(range, bins, false);
    in_window(parameters, 4, |part, first_bin| part.count(&EvenFloats::<PERIOD> { line, bins, first_bin }));
}

#[inline(always)]
pub unsafe fn run_by_value<const PERIOD: u32>(parameters: &Histogram<EvenScale>) {
    let flipped_bits = parameters.channel_bins[0].rule.first().unsigned_abs();
    in_window(parameters, 2, |part, first_bin| part.count(&ByValue::<PERIOD> { flipped_bits, first_bin }));
}

#[inline(always)]
pub unsafe fn run<S: Number, R: BinRule, const PERIOD: u32>(parameters: &Histogram<R>) {
    in_window(parameters, S::BYTES, |part, first_bin| {
        let channels_at = part.sums.spare_memory();
        if PERIOD > 1 && gpu::thread() < MAX_CHANNELS as u32 {
            let [front, back]: [[u32; 4]; 2] = transmute_copy(&pick(&parameters.channel_bins, gpu::thread()));
            gpu::store_shared(channels_at + CHANNEL_BINS_BYTES * gpu::thread(), 16, front);
            gpu::store_shared(channels_at + CHANNEL_BINS_BYTES * gpu::thread() + 16, 16, back);
        }
        let staged_at = channels_at + count::histogram_spare_bytes(0);
        stage(parameters.table, staged_at, parameters.staged_words, 4);
        part.count(&WindowTally::<S, R, PERIOD> {
            first_channel: parameters.channel_bins[0],
            channels_at,
            table: if parameters.staged_words > 0 { gpu::widen_shared(staged_at) } else { parameters.table },
            first_bin,
            sample: PhantomData,
        });
    });
}
