//! Tables and levels from histograms that have a bin for each value of their destination's format.

use std::sync::Arc;

use bytemuck::Pod;
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::otsu::Totals;
use cutone_kernels::formula::tone::{self, Equalizer};

use super::bands::for_each_band;
use super::count::count;
use super::select::select;
use crate::Result;
use crate::job::{Binning, Row, Source, Summary, with_rows};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Queue, Region, RegionMut};

/// One channel of a row of countable pixels.
struct Channel<'a> {
    row: &'a mut [u8],
    pixel_type: PixelType,
    frame: usize,
    index: usize,
    flipped_bits: u32,
}

impl Channel<'_> {
    /// To the value of a `bin`.
    fn set(&mut self, x: usize, bin: u32) {
        let (bytes, value) = (self.pixel_type.sample_bytes(), bin ^ self.flipped_bits);
        self.row[(x * self.pixel_type.channels + self.index) * bytes..][..bytes]
            .copy_from_slice(&value.to_le_bytes()[..bytes]);
    }

    /// This frame's and channel's part of `counts`.
    fn bins<'c, T: Pod>(&self, counts: Region<'c>) -> &'c [T] {
        &counts.row(self.frame, 0)[self.index * self.pixel_type.values()..][..self.pixel_type.values()]
    }

    /// Reads the same, of 32 or 64 bits.
    fn numbers<'c>(&self, numbers: Region<'c>) -> impl Fn(u32) -> u64 + use<'c> {
        let (short, long): (&[u32], &[u64]) = if numbers.pixel_type.sample_bytes() == 4 {
            (self.bins(numbers), &[])
        } else {
            (&[], self.bins(numbers))
        };
        move |bin| short.get(bin as usize).map_or_else(|| long[bin as usize], |&number| number.into())
    }
}

fn for_each_channel(dst: RegionMut<'_>, compute: &(dyn Fn(Channel<'_>) + Sync)) {
    let (pixel_type, flipped_bits) = (dst.pixel_type, Order::of(dst.pixel_type.depth).flipped_bits());
    for_each_band(dst, pixel_type.channels * pixel_type.values(), &|mut band| {
        for index in 0..pixel_type.channels {
            compute(Channel { frame: band.frame, row: band.row_mut(0), pixel_type, index, flipped_bits });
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
    if let Summary::Percentiles(_) | Summary::ToneRange(_) = summary {
        return select(queue, src, summary, dst, scratch);
    }
    let pixel_type = src.pixels.pixel_type;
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
        let counts = table.bins::<u32>(counts);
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
            table.set(value as usize, entry);
        }
    });
}

pub fn otsu(counts: Region<'_>, levels: RegionMut<'_>) {
    for_each_channel(levels, &|mut dst| {
        let (numbers, levels) = (dst.numbers(counts), dst.pixel_type.values() as u32);
        let count = |level| tone::given_count(numbers(level));
        let totals = (0..levels).fold(Totals::default(), |totals, level| totals.with(level, count(level)));
        dst.set(0, totals.best_level(levels, count));
    });
}

/// Writes the running totals of a caller's `counts`, in 64 bits. Without them, `totals` holds the counts and is overwritten.
pub fn accumulate(counts: Option<Region<'_>>, pixel_type: PixelType, totals: RegionMut<'_>) {
    fn in_place<T: Copy + std::ops::AddAssign>(totals: &mut [T], bins: usize) {
        for channel in totals.chunks_mut(bins) {
            (1..bins).for_each(|bin| {
                let below = channel[bin - 1];
                channel[bin] += below;
            });
        }
    }
    for_each_band(totals, pixel_type.channels * pixel_type.values(), &|mut band| {
        let Some(counts) = counts else { return in_place(band.row_mut::<u32>(0), pixel_type.values()) };
        let (frame, totals) = (band.frame, band.row_mut::<u64>(0));
        match counts.pixel_type.sample_bytes() {
            4 => totals
                .iter_mut()
                .zip(counts.row::<u32>(frame, 0))
                .for_each(|(total, &count)| *total = count.into()),
            _ => totals
                .iter_mut()
                .zip(counts.row(frame, 0))
                .for_each(|(total, &count)| *total = tone::given_count(count)),
        }
        in_place(totals, pixel_type.values());
    });
}

/// Tables that match the leading `channels` to the `reference`. Both have running totals.
pub fn matching_tables(totals: Region<'_>, reference: Region<'_>, channels: usize, tables: RegionMut<'_>) {
    for_each_channel(tables, &|mut table| {
        let (totals, reference) = (table.bins::<u32>(totals), table.numbers(reference));
        for value in 0..totals.len() as u32 {
            let entry = if table.index < channels {
                tone::matching_value(value, totals.len() as u32, |bin| totals[bin as usize], &reference)
            } else {
                value
            };
            table.set(value as usize, entry);
        }
    });
}
