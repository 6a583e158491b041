//! Percentiles and tone ranges, by the steps of a [selection](cutone_kernels::formula::selection). Countable samples are
//! counted by value first, and the steps then read those counts, unless only their extremes are wanted.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::functor::Value;
use cutone_kernels::formula::selection::{Goal, MOST_SELECTED, Pass, Progress, Selection};

use super::bands::{for_each_band, for_each_frame};
use super::count::{count, share_out};
use super::keys::{self, DIGIT_BITS, DIGITS, SLOTS_PER_CHANNEL, widest};
use crate::Result;
use crate::job::{Binning, Row, Source, Summary, with_rows};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Queue, Region, RegionMut};

const SEARCHES: usize = MOST_SELECTED as usize;

pub fn select(
    queue: &Arc<Queue>,
    src: Source<'_>,
    summary: Summary<'_>,
    mut dst: RegionMut<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    let pixels @ PixelType { depth, channels } = src.pixels.pixel_type;
    let needs_only_extremes = matches!(summary, Summary::ToneRange(search) if search.goal == Goal::Extremes);
    let is_counted = pixels.is_countable() && !needs_only_extremes;
    let counts =
        if is_counted { Row::counts(pixels) } else { Row(channels * SLOTS_PER_CHANNEL, PixelType::WORDS) };
    let rows = [counts, Row(channels * size_of::<Progress>(), PixelType::BYTES)];
    with_rows(queue, scratch, dst.shape.frames, rows, |frames, [mut counts, mut progress]| {
        let (src, mut dst) = (src.serving(frames.clone())?, dst.reborrow().frames(frames)?);
        if is_counted {
            count(src, &Binning::by_value(pixels), counts.reborrow());
        }
        for (x, selection) in summary.selections(depth) {
            if is_counted {
                among_counts(counts.shared(), &selection, progress.reborrow());
            } else {
                among_samples(src, &selection, counts.reborrow(), progress.reborrow());
            }
            write(progress.shared(), &selection, x, dst.reborrow());
        }
        Ok(())
    })
}

fn channels_with(selection: &Selection, channel: usize) -> impl Iterator<Item = usize> + Clone {
    selection.channels_with(channel as u32).map(|channel| channel as usize)
}

/// With a count for each key, one digit has all their bits.
fn among_counts(counts: Region<'_>, selection: &Selection, progress: RegionMut<'_>) {
    let bits = 8 * selection.order.depth.bytes() as u32;
    for_each_band(progress, counts.shape.width, &|mut band| {
        let counts = counts.row::<u32>(band.frame, 0);
        for (channel, progress) in band.row_mut::<Progress>(0).iter_mut().enumerate() {
            let joined =
                channels_with(selection, channel).map(|channel| &counts[channel << bits..][..1 << bits]);
            let extremes = |[first, last]: [u64; 2]| {
                let of_channel = |counts: &[u32]| {
                    let occurs = |&key: &u64| counts[key as usize] > 0;
                    [
                        (first..=last).find(occurs).unwrap_or(u64::MAX),
                        (first..=last).rfind(occurs).unwrap_or(0),
                    ]
                };
                joined.clone().map(of_channel).fold([u64::MAX, 0], widest)
            };
            *progress = Progress::new(selection, extremes(selection.order.finite));
            if progress.needs_digit() {
                let [first, end] = [progress.bounds[0] as usize, progress.bounds[1] as usize + 1];
                let keys = |digits: Range<usize>| end.min(first + digits.start)..end.min(first + digits.end);
                narrow(progress, selection, channel, bits, |_, digits| {
                    joined.clone().map(|counts| counts[keys(digits.clone())].iter().sum::<u32>()).sum()
                });
            }
            if progress.next == Pass::EXTREMES {
                progress.take_extremes(extremes(progress.bounds));
            }
        }
    });
}

fn among_samples(
    src: Source<'_>,
    selection: &Selection,
    mut counts: RegionMut<'_>,
    mut progress: RegionMut<'_>,
) {
    find_extremes(src, selection, true, progress.reborrow());
    let needs_digit = |progress: Region<'_>| {
        (0..progress.shape.frames).any(|frame| progress.row(frame, 0).iter().any(Progress::needs_digit))
    };
    while needs_digit(progress.shared()) {
        let so_far = progress.shared();
        share_out(src, counts.reborrow(), &|frame, rows, counts| {
            keys::count_digits(src, frame, rows, selection.order, so_far.row(frame, 0), counts);
        });
        let counts = counts.shared();
        for_each_band(progress.reborrow(), counts.shape.width, &|mut band| {
            let counts = counts.row::<u32>(band.frame, 0);
            for (channel, progress) in
                band.row_mut::<Progress>(0).iter_mut().enumerate().filter(|(_, own)| own.needs_digit())
            {
                narrow(progress, selection, channel, DIGIT_BITS, |row, digits| {
                    let of_channel = |channel: usize| {
                        &counts[channel * SLOTS_PER_CHANNEL + row * DIGITS..][digits.clone()]
                    };
                    channels_with(selection, channel)
                        .map(|channel| of_channel(channel).iter().sum::<u32>())
                        .sum()
                });
            }
        });
    }
    if selection.goal == Goal::OwnRange {
        find_extremes(src, selection, false, progress);
    }
}

fn find_extremes(src: Source<'_>, selection: &Selection, is_first: bool, progress: RegionMut<'_>) {
    let rows = src.pixels.shape.height * src.pooled_frames();
    for_each_frame(progress, rows * src.pixels.shape.width, &|mut band| {
        let (frame, progress) = (band.frame, band.row_mut::<Progress>(0));
        if !is_first && progress.iter().all(|own| own.next != Pass::EXTREMES) {
            return;
        }
        let bounds = array::from_fn(|channel| {
            if is_first { selection.order.finite } else { progress[channel % progress.len()].bounds }
        });
        let found = keys::extremes(src, frame, 0..rows, selection.order, bounds);
        for (channel, progress) in progress.iter_mut().enumerate() {
            let extremes =
                channels_with(selection, channel).map(|channel| found[channel]).fold(found[channel], widest);
            if is_first {
                *progress = Progress::new(selection, extremes);
            } else if progress.next == Pass::EXTREMES {
                progress.take_extremes(extremes);
            }
        }
    });
}

/// Finds the next digit of a channel's searches, of at most so many `bits`. `sum(row, digits)` adds up some counts.
fn narrow(
    progress: &mut Progress,
    selection: &Selection,
    channel: usize,
    bits: u32,
    sum: impl Fn(usize, Range<usize>) -> u32,
) {
    let before = *progress;
    let total = (before.next == Pass::FIRST_DIGIT).then(|| sum(0, 0..1 << bits));
    progress.take_digits(selection, bits, |search| {
        let search = search as usize;
        let row = before.first_search_with(before.prefixes[search]) as usize;
        let mut rank = total
            .map_or(before.ranks[search], |total| selection.rank(selection.percents[channel][search], total));
        let mut digit = 0;
        for step in (0..bits).rev().map(|bit| 1 << bit) {
            let below = sum(row, digit..digit + step);
            if below < rank {
                (digit, rank) = (digit + step, rank - below);
            }
        }
        (digit as u32, rank)
    });
}

/// Writes what the searches have found, from column `x` on.
fn write(progress: Region<'_>, selection: &Selection, x: usize, dst: RegionMut<'_>) {
    let PixelType { depth, channels } = dst.pixel_type;
    for_each_band(dst, SEARCHES * MAX_CHANNELS, &|mut band| {
        let (progress, row) = (progress.row::<Progress>(band.frame, 0), band.row_mut::<u8>(0));
        for (channel, progress) in progress.iter().enumerate() {
            let mut put = |x: usize, pattern: u64| {
                row[(x * channels + channel) * depth.bytes()..][..depth.bytes()]
                    .copy_from_slice(&pattern.to_le_bytes()[..depth.bytes()]);
            };
            if selection.goal == Goal::Percentiles {
                (0..selection.searches as usize)
                    .for_each(|search| put(x + search, progress.percentile(selection, search)));
            } else {
                (x..)
                    .zip(progress.range(selection, channel as u32))
                    .for_each(|(x, end)| put(x, end.encode(depth)));
            }
        }
    });
}
