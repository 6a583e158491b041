//! Counts 8-bit samples by value and, in the same launch, makes a histogram, a table or statistics of the totals.

use super::highest_byte::HighestByte;
use super::histogram::BinRule;
use super::part::Part;
use super::select;
use super::totals::Totals;
use crate::abi::count::{self, BYTE_VALUES, ByteCounting, ChannelBins, Counting, FromTotals};
use crate::abi::{MAX_CHANNELS, WARP};
use crate::backend::gpu;
use crate::device::lanes::pick;
use crate::device::measure::{merge, write_results};
use crate::device::{block_share, scan, stepping, warp_share};
use crate::formula::bins::NO_BIN;
use crate::formula::moments::Moments;
use crate::formula::tone::Equalizer;

#[inline(always)]
pub unsafe fn run<const PERIOD: u32>(parameters: &ByteCounting) {
    if Part::is_surplus(&parameters.counting) {
        return;
    }
    let part = Part::start(&parameters.counting, gpu::block_x(), count::packing(1));
    if let FromTotals::Selection(selection) = &parameters.result {
        select::start_among_bytes(&part, selection, parameters.counting.channels);
    }
    part.count(&HighestByte::<1, PERIOD>);
    let (row, channels) = (parameters.dst.row(part.sums.frame(), 0), parameters.counting.channels);
    let is_signed = parameters.is_signed;
    if let FromTotals::Counts = parameters.result {
        for slot in block_share(BYTE_VALUES * channels) {
            if let Some(count) = part.sums.contribute(slot) {
                gpu::store(row + 4 * u64::from(slot ^ u32::from(is_signed) << 7), 4, [count; 4]);
            }
        }
        return;
    }
    let Some(totals) = part.sums.gather() else { return };
    match &parameters.result {
        FromTotals::Counts => {}
        FromTotals::EvenBins { bins, channel_bins } => {
            write_bins(&totals, (channels, is_signed), channel_bins, 0, row, *bins)
        }
        FromTotals::RangeBins { bins, channel_bins, table } => {
            write_bins(&totals, (channels, is_signed), channel_bins, *table, row, *bins)
        }
        FromTotals::EqualizingTable { channels: mapped, is_pillow } => {
            write_equalizing_table(&totals, (channels, is_signed), *mapped, *is_pillow, row)
        }
        FromTotals::Selection(selection) => select::among_bytes(&part, &totals, selection, channels, row),
        FromTotals::Statistics => {
            for channel in warp_share(channels) {
                let own = own_moments(&totals, channel, is_signed);
                let moments = merge::<1>(|_| own, true);
                if scan::lane() == 0 {
                    write_results(&moments, true, parameters.dst.row(part.sums.frame(), channel));
                }
            }
        }
    }
}

/// Only counts. A frame's last block gets its totals, and its number.
#[inline(always)]
pub unsafe fn totals<const PERIOD: u32>(counting: &Counting) -> Option<(Totals, u32)> {
    if Part::is_surplus(counting) {
        return None;
    }
    let part = Part::start(counting, gpu::block_x(), count::packing(1));
    part.count(&HighestByte::<1, PERIOD>);
    Some((part.sums.gather()?, part.sums.frame()))
}

#[inline(always)]
unsafe fn write_bins<R: BinRule>(
    totals: &Totals,
    (channels, is_signed): (u32, bool),
    channel_bins: &[ChannelBins<R>; MAX_CHANNELS],
    table: u64,
    row: u64,
    bins: u32,
) {
    for bin in block_share(bins) {
        gpu::store(row + 4 * u64::from(bin), 4, [0; 4]);
    }
    gpu::barrier();
    for slot in block_share(BYTE_VALUES * channels) {
        let channel = pick(channel_bins, slot / BYTE_VALUES);
        let value = if is_signed { i32::from(slot as i8) } else { (slot % BYTE_VALUES) as i32 };
        let bin = channel.first_bin + channel.rule.bin_of(value, table);
        if bin < NO_BIN {
            gpu::add(row + 4 * u64::from(bin), totals.of(slot));
        }
    }
}

#[inline(always)]
unsafe fn write_equalizing_table(
    totals: &Totals,
    (channels, is_signed): (u32, bool),
    mapped: u32,
    is_pillow: bool,
    row: u64,
) {
    for channel in warp_share(channels) {
        let running = totals.scan((channel < mapped).then_some(channel).into_iter(), is_signed);
        let (darkest, brightest) = running.extreme_counts();
        let equalizer = Equalizer { total: running.total, darkest, brightest };
        let store =
            |value: u32, entry| gpu::store(row + u64::from(value * channels + channel), 1, [entry; 4]);
        if is_pillow {
            running.for_each(|value, below, _| store(value, equalizer.pillow(value, below)));
        } else {
            running.for_each(|value, _, at_or_below| store(value, equalizer.opencv(value, at_or_below, 255)));
        }
    }
}

/// The moments of this lane's share of a channel's values.
#[inline(always)]
unsafe fn own_moments(totals: &Totals, channel: u32, is_signed: bool) -> Moments {
    let counted = |byte: u32| (byte as u8, totals.of(channel * BYTE_VALUES + byte));
    Moments::of_bytes(stepping(scan::lane(), BYTE_VALUES, WARP).map(counted), is_signed)
}
