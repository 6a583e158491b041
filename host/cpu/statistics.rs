//! Tables and levels from histograms that have a bin for each value of their destination's format.

use std::sync::Arc;

use cutone_kernels::formula::otsu::Split;
use cutone_kernels::formula::tone::{self, Equalizer};

use super::bands::for_each_band;
use super::count::count;
use super::select::select;
use crate::Result;
use crate::job::{Binning, Row, Source, Summary, with_rows};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Queue, Region, RegionMut};

/// One channel of a row of `u8` or `u16` pixels.
struct Channel<'a> {
    row: &'a mut [u8],
    pixel_type: PixelType,
    frame: usize,
    index: usize,
}

impl Channel<'_> {
    fn set(&mut self, x: usize, value: usize) {
        let bytes = self.pixel_type.sample_bytes();
        self.row[(x * self.pixel_type.channels + self.index) * bytes..][..bytes]
            .copy_from_slice(&value.to_le_bytes()[..bytes]);
    }

    /// This frame's and channel's part of `counts`.
    fn bins<'c>(&self, counts: Region<'c>) -> &'c [u32] {
        &counts.row(self.frame, 0)[self.index * self.pixel_type.values()..][..self.pixel_type.values()]
    }
}

fn for_each_channel(dst: RegionMut<'_>, compute: &(dyn Fn(Channel<'_>) + Sync)) {
    let pixel_type = dst.pixel_type;
    for_each_band(dst, pixel_type.channels * pixel_type.values(), &|mut band| {
        for index in 0..pixel_type.channels {
            compute(Channel { frame: band.frame, row: band.row_mut(0), pixel_type, index });
        }
    });
}

fn running_totals(counts: &[u32]) -> impl Iterator<Item = u32> {
    counts.iter().scan(0, |total, count| {
        *total += count;
        Some(*total)
    })
}

/// Writes each frame's summary to its row of `dst`.
pub fn summarise(
    queue: &Arc<Queue>,
    src: Source<'_>,
    summary: Summary<'_>,
    mut dst: RegionMut<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    if let Summary::Percentiles(_) | Summary::ToneRange { .. } = summary {
        return select(queue, src, summary, dst, scratch);
    }
    let pixel_type = dst.pixel_type;
    with_rows(queue, scratch, dst.shape.frames, [Row::counts(pixel_type)], |frames, [mut counts]| {
        count(src.serving(frames.clone())?, &Binning::by_value(pixel_type), counts.reborrow());
        let (counts, dst) = (counts.shared(), dst.reborrow().frames(frames)?);
        match summary {
            Summary::EqualizingTable { channels, is_pillow } => {
                equalizing_tables(counts, channels, is_pillow, dst)
            }
            _ => otsu(counts, dst),
        }
        Ok(())
    })
}

fn equalizing_tables(counts: Region<'_>, channels: usize, is_pillow: bool, tables: RegionMut<'_>) {
    for_each_channel(tables, &|mut table| {
        let counts = table.bins(counts);
        // With no pixels, a table changes nothing.
        let present = || counts.iter().copied().filter(|&count| count > 0 && table.index < channels);
        let (darkest, brightest) = (present().next().unwrap_or(0), present().next_back().unwrap_or(0));
        let (equalizer, top) =
            (Equalizer { total: present().sum(), darkest, brightest }, counts.len() as u32 - 1);
        for ((value, &count), at_or_below) in (0..).zip(counts).zip(running_totals(counts)) {
            let entry = if is_pillow {
                equalizer.pillow(value, at_or_below - count)
            } else {
                equalizer.opencv(value, at_or_below, top)
            };
            table.set(value as usize, entry as usize);
        }
    });
}

/// A caller's counts may add up to 2^32 or more. Their total then wraps, as on a GPU.
pub fn otsu(counts: Region<'_>, levels: RegionMut<'_>) {
    for_each_channel(levels, &|mut dst| {
        let counts = dst.bins(counts);
        let sum = counts.iter().zip(0..).map(|(&count, level)| u64::from(count) * level).sum();
        let total = counts.iter().fold(0, |total, &count| count.wrapping_add(total));
        let (mut split, mut best_variance, mut best_level) = (Split::new(total, sum), 0.0, 0);
        for (level, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            split.advance(level as u32, count);
            if split.variance() > best_variance {
                (best_variance, best_level) = (split.variance(), level);
            }
        }
        dst.set(0, best_level);
    });
}

/// Writes the running totals of `counts`. Without them, `totals` holds the counts and is overwritten.
///
/// A caller's counts may add up to 2^32 or more. The totals then wrap, as on a GPU.
pub fn accumulate(counts: Option<Region<'_>>, pixel_type: PixelType, totals: RegionMut<'_>) {
    for_each_band(totals, pixel_type.channels * pixel_type.values(), &|mut band| {
        let (frame, totals) = (band.frame, band.row_mut::<u32>(0));
        if let Some(counts) = counts {
            totals.copy_from_slice(counts.row(frame, 0));
        }
        for channel in totals.chunks_mut(pixel_type.values()) {
            (1..channel.len()).for_each(|bin| channel[bin] = channel[bin].wrapping_add(channel[bin - 1]));
        }
    });
}

/// Tables that match the leading `channels` to the `reference`. Both have running totals.
pub fn matching_tables(totals: Region<'_>, reference: Region<'_>, channels: usize, tables: RegionMut<'_>) {
    for_each_channel(tables, &|mut table| {
        let (totals, reference) = (table.bins(totals), table.bins(reference));
        for value in 0..totals.len() as u32 {
            let (own, wanted) = (|bin| totals[bin as usize], |bin| reference[bin as usize]);
            let entry = if table.index < channels {
                tone::matching_value(value, totals.len() as u32, own, wanted)
            } else {
                value
            };
            table.set(value as usize, entry as usize);
        }
    });
}
