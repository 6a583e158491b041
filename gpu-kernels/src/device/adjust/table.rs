//! A chain that is one table: counts bytes, and in the same launch makes the table of their totals.

use crate::abi::WARP;
use crate::abi::adjust::Tabulating;
use crate::backend::select::{choose, pick};
use crate::backend::{gpu, math};
use crate::device::count::bytes;
use crate::device::count::totals::Totals;
use crate::device::scan::{lane, warp_fold, warp_sum};
use crate::device::stepping;
use crate::formula::adjust::{Colors, Kind, LEVELS, Step, settled_byte, specialize_curve};
use crate::formula::depth::Depth;
use crate::formula::tone::Equalizer;

const PER_LANE: usize = (LEVELS / WARP) as usize;
/// Only gray has contrast here.
const KIND: Kind = Kind { depth: Depth::U8, colors: Colors::Gray };

#[inline(always)]
pub unsafe fn run<const PERIOD: u32>(parameters: &Tabulating) {
    let Some((totals, frame)) = bytes::totals::<PERIOD>(&parameters.counting) else { return };
    let channels = parameters.counting.channels;
    for first in stepping(0, channels, gpu::threads() / WARP) {
        let channel = first + gpu::thread() / WARP;
        let entries = entries(parameters, &totals, (channel < parameters.toned_channels).then_some(channel));
        if channel < channels {
            let at =
                |index| parameters.tables.row(frame, 0) + u64::from(own_byte(index) * channels + channel);
            (0..PER_LANE).for_each(|index| gpu::store(at(index), 1, [entries[index]; 4]));
        }
    }
}

#[inline(always)]
fn own_byte(index: usize) -> u32 {
    PER_LANE as u32 * lane() + index as u32
}

#[inline(always)]
fn each(value: impl Fn(usize) -> u32) -> [u32; PER_LANE] {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}

/// What the steps make of this lane's bytes of the warp's `channel`. The whole block calls this.
#[inline(always)]
unsafe fn entries(parameters: &Tabulating, totals: &Totals, channel: Option<u32>) -> [u32; PER_LANE] {
    let counts = each(|index| channel.map_or(0, |channel| totals.of(channel * LEVELS + own_byte(index))));
    let mut entries = each(own_byte);
    for (index, step) in parameters.chain.steps() {
        let mut stage =
            choose(index < 4, pick(&parameters.stages[0], index), pick(&parameters.stages[1], index));
        match step {
            Step::Contrast => {
                let sum = (0..PER_LANE).map(|at| u64::from(entries[at]) * u64::from(counts[at])).sum::<u64>();
                stage =
                    stage.with_mean(KIND.mean(warp_sum(sum) as i64, warp_sum(counts.iter().sum::<u32>())));
            }
            Step::Autocontrast => {
                // The least is complemented, so that both are raised.
                let raised = |end: u32| {
                    (0..PER_LANE)
                        .fold(0, |most, at| if counts[at] > 0 { most.max(entries[at] ^ end) } else { most })
                };
                let each_half = |own: u64, other: u64| {
                    (own >> 32).max(other >> 32) << 32 | u64::from((own as u32).max(other as u32))
                };
                let ends = warp_fold(u64::from(raised(0xff)) << 32 | u64::from(raised(0)), each_half);
                stage =
                    stage.with_extremes(math::to_f32((ends >> 32) as i32 ^ 0xff), math::to_f32(ends as i32));
            }
            Step::Equalize => equalizing_table(totals, channel, &entries, &counts),
            _ => {}
        }
        if let Some(channel) = channel {
            let equalized = |level| totals.of(channel * LEVELS + level);
            entries = specialize_curve(step, |step| {
                each(|at| settled_byte(stage.curve(KIND, step, math::to_f32(entries[at] as i32), equalized)))
            });
        }
    }
    entries
}

/// Replaces a channel's totals with the table that equalises bytes with these `entries` and `counts`.
#[inline(always)]
unsafe fn equalizing_table(
    totals: &Totals,
    channel: Option<u32>,
    entries: &[u32; PER_LANE],
    counts: &[u32; PER_LANE],
) {
    let at = |channel: u32, level: u32| totals.address + 4 * (channel * LEVELS + level);
    gpu::barrier();
    if let Some(channel) = channel {
        (0..PER_LANE).for_each(|index| gpu::store_shared(at(channel, own_byte(index)), 4, [0; 4]));
    }
    gpu::barrier();
    if let Some(channel) = channel {
        (0..PER_LANE).for_each(|index| gpu::add_shared(at(channel, entries[index]), counts[index]));
    }
    gpu::barrier();
    if let Some(channel) = channel {
        let running = totals.scan([channel].into_iter(), false);
        let (darkest, brightest) = running.extreme_counts();
        let equalizer = Equalizer { total: running.total, darkest, brightest };
        running.for_each(|level, below, _| {
            gpu::store_shared(at(channel, level), 4, [equalizer.pillow(level, below); 4])
        });
    }
    gpu::barrier();
}
