//! Histograms of whole frames, and the counters that CLAHE shares.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;
use cutone_kernels::abi::MAX_CHANNELS;
use cutone_kernels::formula::bins::{BinKind, Binner, NO_BIN};
use cutone_kernels::formula::number::{Depth, Number};

use super::bands::{BANDS_PER_THREAD, LEAST_SHARED_WORK, for_each_band};
use super::map::load;
use super::runs::RUN;
use super::threads;
use super::vectors::vectorised;
use crate::Shape;
use crate::job::{Binning, Rules, Source};
use crate::layout::PixelType;
use crate::runtime::RegionMut;
use crate::sync::lock;

/// Counts of bytes, spread over several tables so that equal neighbours do not wait for each other's store.
pub struct ByteCounts([[u32; ByteCounts::STRIDE]; ByteCounts::TABLES]);

impl ByteCounts {
    /// Every number of channels divides it, so each table sees one channel.
    const TABLES: usize = 12;
    /// The padding keeps a value's counters from lying a multiple of 4 KB apart, which stalls loads.
    const STRIDE: usize = 256 + 4;

    pub fn new() -> Self {
        Self([[0; Self::STRIDE]; Self::TABLES])
    }

    /// Counts the byte that `value` gives for each of `items`, which start at a first channel.
    #[inline(always)]
    pub fn add<T: Copy>(&mut self, items: &[T], value: impl Fn(T) -> u8) {
        let (rounds, rest) = items.as_chunks::<{ Self::TABLES }>();
        let mut count = |round: &[T]| {
            for (table, &item) in self.0.iter_mut().zip(round) {
                table[usize::from(value(item))] += 1;
            }
        };
        rounds.iter().for_each(|round| count(round));
        count(rest);
    }

    pub fn totals(&self, channel: usize, channels: usize) -> [u32; 256] {
        let mut totals = [0; 256];
        for table in self.0.iter().skip(channel).step_by(channels) {
            add_to(&mut totals, table);
        }
        totals
    }
}

fn add_to(totals: &mut [u32], counts: &[u32]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// Lends `work` zeroed counters. Each thread keeps its own, so that a warm call allocates nothing.
pub fn with_counters(len: usize, work: impl FnOnce(&mut [u32])) {
    thread_local!(static COUNTERS: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
    let mut counters = COUNTERS.try_with(Cell::take).unwrap_or_default();
    counters.clear();
    counters.resize(len, 0);
    work(&mut counters);
    // A thread that is ending has nowhere to keep them.
    let _ = COUNTERS.try_with(|kept| kept.set(counters));
}

/// Overwrites `counts`, which has a row of all the bins for each frame.
pub fn count(src: Source<'_>, binning: &Binning<'_>, counts: RegionMut<'_>) {
    let first_bins = std::array::from_fn(|channel| binning.first_bin(channel));
    share_out(src, counts, &|frame, rows, counts| match (binning.rules, src.pixels.pixel_type.depth) {
        (Rules::Values(kind, bins, table), _) => {
            let table = table.map_or(&[][..], |table| table.row::<f64>(frame, 0));
            let channels = src.pixels.pixel_type.channels;
            let binners = std::array::from_fn(|channel| {
                let mut own = bins[channel % channels];
                if kind != BinKind::Levels && !table.is_empty() {
                    own.range = [table[channel % channels], table[channels + channel % channels]];
                }
                Binner::new(kind, own)
            });
            count_values(src, frame, rows, (first_bins, &binners, table), counts);
        }
        (rules, Depth::U8) => count_samples::<u8>(src, frame, rows, (first_bins, rules), counts),
        (rules, Depth::I8) => count_samples::<i8>(src, frame, rows, (first_bins, rules), counts),
        (rules, Depth::U16) => count_samples::<u16>(src, frame, rows, (first_bins, rules), counts),
        (rules, Depth::I16) => count_samples::<i16>(src, frame, rows, (first_bins, rules), counts),
        (rules, _) => count_samples::<f32>(src, frame, rows, (first_bins, rules), counts),
    });
}

fn count_samples<S: Number>(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    (first_bins, rules): ([usize; MAX_CHANNELS], Rules<'_>),
    counts: &mut [u32],
) {
    match rules {
        Rules::Even(scales) => {
            let bin = |channel: usize, sample: S| scales[channel].bin(sample.pattern() as i32);
            count_rows(src, frame, rows, (first_bins, bin), counts);
        }
        Rules::Range(searches, table) => {
            let words = table.row::<u32>(0, 0);
            let bin = |channel: usize, sample: S| {
                searches[channel].bin(sample.to_f32(), |word| words[word as usize])
            };
            count_rows(src, frame, rows, (first_bins, bin), counts);
        }
        Rules::Values(..) => unreachable!("those are counted as values"),
    }
}

/// Takes samples of any depth to `f64`, and bins a run of one channel at a time.
fn count_values(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    (first_bins, binners, levels): ([usize; MAX_CHANNELS], &[Binner; MAX_CHANNELS], &[f64]),
    counts: &mut [u32],
) {
    let PixelType { depth, channels } = src.pixels.pixel_type;
    let (mut loaded, mut apart, mut bins) = ([0.0; RUN], [0.0; RUN], [0; RUN]);
    for_each_selected(src, frame, rows, |bytes: &[u8]| {
        for run in bytes.chunks(RUN * depth.bytes()) {
            let values = &load::<f64>(run, depth, &mut loaded)[..run.len() / depth.bytes()];
            let (apart, bins) = (&mut apart[..values.len() / channels], &mut bins[..values.len() / channels]);
            for channel in 0..channels {
                if channels > 1 {
                    apart
                        .iter_mut()
                        .zip(values.chunks_exact(channels))
                        .for_each(|(own, pixel)| *own = pixel[channel]);
                }
                let (own, binner) = (if channels > 1 { &*apart } else { values }, binners[channel]);
                vectorised(
                    #[inline(always)]
                    || binner.sort(own, bins, |index| levels[index as usize]),
                );
                bins.iter()
                    .filter(|&&bin| bin != NO_BIN)
                    .for_each(|&bin| counts[first_bins[channel] + bin as usize] += 1);
            }
        }
    });
}

/// The frames, from the `first` on, and their rows in a `span`. The rows of pooled frames are numbered on from each other.
pub fn frames_in(
    src: Source<'_>,
    first: usize,
    Range { start, end }: Range<usize>,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let height = src.pixels.shape.height;
    (start / height..end.div_ceil(height)).map(move |frame| {
        (first + frame, start.saturating_sub(frame * height)..height.min(end - frame * height))
    })
}

/// Adds some rows of a frame to the counts.
pub type CountRows<'a> = dyn Fn(usize, Range<usize>, &mut [u32]) + Sync + 'a;

/// Overwrites `counts`, which has a row for each frame, or one for all if they are pooled.
pub fn share_out(src: Source<'_>, counts: RegionMut<'_>, count_rows: &CountRows<'_>) {
    let (Shape { width, height, .. }, Shape { width: bins, frames, .. }) = (src.pixels.shape, counts.shape);
    let rows = height * src.pooled_frames();
    let samples = rows * width * src.pixels.pixel_type.channels;
    for_each_band(counts, samples + bins, &|mut band| {
        let (first_frame, counts) = (band.frame, band.row_mut::<u32>(0));
        let count_span = |span: Range<usize>, counts: &mut [u32]| {
            frames_in(src, first_frame, span).for_each(|(frame, rows)| count_rows(frame, rows, counts));
        };
        counts.fill(0);
        // Each part has its own counters to clear and add up.
        let parts = match (samples / LEAST_SHARED_WORK.max(4 * bins)).min(rows) {
            0 | 1 => 1,
            _ if threads::count() == 1 => 1,
            worthwhile => worthwhile.min((BANDS_PER_THREAD * threads::count()).div_ceil(frames)),
        };
        if parts == 1 {
            return count_span(0..rows, counts);
        }
        let totals = Mutex::new(counts);
        threads::for_each_part(parts, &|part| {
            with_counters(bins, |counts| {
                count_span(part * rows / parts..(part + 1) * rows / parts, counts);
                add_to(&mut lock(&totals), counts);
            });
        });
    });
}

/// Bytes are counted by value and binned once. Wider samples are binned as they come.
fn count_rows<S: Number>(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    (first_bins, bin): ([usize; MAX_CHANNELS], impl Fn(usize, S) -> u32),
    counts: &mut [u32],
) {
    let channels = src.pixels.pixel_type.channels;
    let mut add = |channel: usize, sample: S, count: u32| match bin(channel, sample) {
        NO_BIN => {}
        bin => counts[first_bins[channel] + bin as usize] += count,
    };
    if S::BYTES == 1 {
        let mut bytes = ByteCounts::new();
        for_each_selected(src, frame, rows, |samples| bytes.add(samples, |byte: u8| byte));
        for channel in 0..channels {
            for (value, count) in (0..).zip(bytes.totals(channel, channels)) {
                add(channel, S::from_pattern(value), count);
            }
        }
    } else if channels == 1 {
        for_each_selected(src, frame, rows, |samples| samples.iter().for_each(|&sample| add(0, sample, 1)));
    } else {
        for_each_selected(src, frame, rows, |samples: &[S]| {
            for pixel in samples.chunks_exact(channels) {
                pixel.iter().enumerate().for_each(|(channel, &sample)| add(channel, sample, 1));
            }
        });
    }
}

/// Visits the samples of each stretch of selected pixels.
pub fn for_each_selected<S: Pod>(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    mut visit: impl FnMut(&[S]),
) {
    for y in rows {
        let mut samples = src.pixels.row(frame, y);
        let Some(mask) = src.count_mask else {
            visit(samples);
            continue;
        };
        for alike in mask.row::<u8>(frame, y).chunk_by(|a, b| (*a == 0) == (*b == 0)) {
            let (stretch, rest) =
                samples.split_at(alike.len() * src.pixels.pixel_type.pixel_bytes() / size_of::<S>());
            if alike[0] != 0 {
                visit(stretch);
            }
            samples = rest;
        }
    }
}
