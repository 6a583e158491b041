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
use crate::formula::bins::{EvenScale, LevelSearch};
use crate::formula::number::Number;

pub trait BinRule: Copy {
    /// `table` is an address for [`gpu::load_either`].
    unsafe fn bin_of<S: Number>(&self, sample: S, table: u64) -> u32;
}

impl BinRule for EvenScale {
    #[inline(always)]
    unsafe fn bin_of<S: Number>(&self, sample: S, _: u64) -> u32 {
        self.bin(sample.as_())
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

#[inline(always)]
pub unsafe fn run<S: Number, R: BinRule, const PERIOD: u32>(parameters: &Histogram<R>) {
    let (index, window) = (gpu::block_x() / parameters.windows, gpu::block_x() % parameters.windows);
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, index, count::packing(S::BYTES));
    let (slots, channels_at) = (part.counters.size.slots, part.spare_memory());
    if PERIOD > 1 && gpu::thread() < MAX_CHANNELS as u32 {
        let [front, back]: [[u32; 4]; 2] = transmute_copy(&pick(&parameters.channel_bins, gpu::thread()));
        gpu::store_shared(channels_at + CHANNEL_BINS_BYTES * gpu::thread(), 16, front);
        gpu::store_shared(channels_at + CHANNEL_BINS_BYTES * gpu::thread() + 16, 16, back);
    }
    let staged_at = channels_at + count::histogram_spare_bytes(0);
    stage(parameters.table, staged_at, parameters.staged_words, 4);
    let first_bin = window * slots;
    part.count(&WindowTally::<S, R, PERIOD> {
        first_channel: parameters.channel_bins[0],
        channels_at,
        table: if parameters.staged_words > 0 { gpu::widen_shared(staged_at) } else { parameters.table },
        first_bin,
        sample: PhantomData,
    });

    let counts = parameters.counts.row(part.frame(), 0) + 4 * u64::from(first_bin);
    for slot in block_share(slots.min(parameters.bins - first_bin)) {
        let at = counts + 4 * u64::from(slot);
        if parameters.is_cleared {
            let count = part.counters.total(slot);
            if count != 0 {
                gpu::add(at, count);
            }
        } else if let Some(count) = part.contribute(slot) {
            gpu::store(at, 4, [count; 4]);
        }
    }
}
