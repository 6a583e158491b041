//! Percentiles and tone ranges. Integers are counted by value, and floats a digit of their keys at a time.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use cutone_kernels::abi::count::{MOST_SELECTED, Selection};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::{MAX_CHANNELS, order, tone};

use super::bands::for_each_band;
use super::count::{count, for_each_selected, share_out};
use crate::Result;
use crate::job::{Binning, Row, Source, Summary, with_rows};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Queue, Region, RegionMut};

const SEARCHES: usize = MOST_SELECTED as usize;
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Where each digit of a float's key starts. The first has one bit fewer.
const SHIFTS: [u32; 3] = [2 * DIGIT_BITS, DIGIT_BITS, 0];

/// One percentile of one channel: the digits of its key that are known, and its rank among the samples that have them.
type Search = [u32; 2];

pub fn select(
    queue: &Arc<Queue>,
    src: Source<'_>,
    summary: Summary<'_>,
    mut dst: RegionMut<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    let pixel_type @ PixelType { depth, channels } = src.pixels.pixel_type;
    let per_channel = |words: usize| Row(channels * words, PixelType::WORDS);
    let counts = if depth == Depth::F32 { per_channel(SEARCHES * DIGITS) } else { Row::counts(pixel_type) };
    let rows = [counts, per_channel(2 * SEARCHES)];
    with_rows(queue, scratch, dst.shape.frames, rows, |frames, [mut counts, mut searches]| {
        let (src, mut dst) = (src.serving(frames.clone())?, dst.reborrow().frames(frames)?);
        if depth != Depth::F32 {
            count(src, &Binning::by_value(pixel_type), counts.reborrow());
        }
        for (x, selection) in summary.selections(depth) {
            if depth == Depth::F32 {
                for shift in SHIFTS {
                    count_digits(src, searches.shared(), shift, counts.reborrow());
                    narrow(counts.shared(), DIGITS, &selection, shift == SHIFTS[0], searches.reborrow());
                }
            } else {
                narrow(counts.shared(), pixel_type.values(), &selection, true, searches.reborrow());
            }
            write(searches.shared(), &selection, x, dst.reborrow());
        }
        Ok(())
    })
}

/// Counts the digit at `shift` for each search, or the first digit once for each channel.
fn count_digits(src: Source<'_>, searches: Region<'_>, shift: u32, counts: RegionMut<'_>) {
    let channels = src.pixels.pixel_type.channels;
    share_out(src, counts, &|frame, rows, counts| {
        let searches = searches.row::<[Search; SEARCHES]>(frame, 0);
        for_each_selected(src, frame, rows, |samples: &[f32]| {
            for (channel, counts) in counts.chunks_mut(SEARCHES * DIGITS).enumerate() {
                let keys = samples[channel..]
                    .iter()
                    .step_by(channels)
                    .map(|sample| order::key_of_float(sample.to_bits()));
                if shift == SHIFTS[0] {
                    keys.filter(|&key| order::is_finite_key(key))
                        .for_each(|key| counts[(key >> shift) as usize] += 1);
                    continue;
                }
                let prefixes = searches[channel].map(|[prefix, _]| prefix);
                for digits in
                    keys.map(|key| key >> shift).filter(|digits| prefixes.contains(&(digits >> DIGIT_BITS)))
                {
                    for (index, prefix) in prefixes.into_iter().enumerate() {
                        counts[index * DIGITS + digits as usize % DIGITS] +=
                            u32::from(digits >> DIGIT_BITS == prefix);
                    }
                }
            }
        });
    });
}

/// Finds the next digit of every search, which is one of so many `digits`.
fn narrow(counts: Region<'_>, digits: usize, selection: &Selection, is_first: bool, searches: RegionMut<'_>) {
    for_each_band(searches, counts.shape.width, &|mut band| {
        let counts = counts.row::<u32>(band.frame, 0);
        let searches = band.row_mut::<[Search; SEARCHES]>(0);
        let (per_channel, joined) = (counts.len() / searches.len(), selection.joined_channels as usize);
        for (channel, searches) in searches.iter_mut().enumerate() {
            let channels = if channel < joined { 0..joined } else { channel..channel + 1 };
            for (index, search) in searches.iter_mut().enumerate() {
                let first = if is_first { 0 } else { index * digits };
                let sum = |Range { start, end }: Range<usize>| -> u32 {
                    let of_channel = |channel: usize| &counts[channel * per_channel + first..][start..end];
                    channels.clone().map(|channel| of_channel(channel).iter().sum::<u32>()).sum()
                };
                let [prefix, rank] =
                    if is_first { [0, selection.percents[index].rank(sum(0..digits))] } else { *search };
                let (digit, rank) = locate(rank, digits, sum);
                *search = [prefix << DIGIT_BITS | digit as u32, rank];
            }
        }
    });
}

/// The lowest of so many `digits` with `rank` samples at or below it, and that rank among its own samples.
fn locate(mut rank: u32, digits: usize, sum: impl Fn(Range<usize>) -> u32) -> (usize, u32) {
    let mut digit = 0;
    for step in (0..digits.ilog2()).rev().map(|bit| 1 << bit) {
        let below = sum(digit..digit + step);
        if below < rank {
            (digit, rank) = (digit + step, rank - below);
        }
    }
    (digit, rank)
}

/// Writes what the searches have found, from column `x` on.
fn write(searches: Region<'_>, selection: &Selection, x: usize, dst: RegionMut<'_>) {
    let (depth, channels, bytes) = (selection.depth, dst.pixel_type.channels, dst.pixel_type.sample_bytes());
    for_each_band(dst, SEARCHES * MAX_CHANNELS, &|mut band| {
        let (searches, row) = (searches.row::<[Search; SEARCHES]>(band.frame, 0), band.row_mut::<u8>(0));
        for (channel, searches) in searches.iter().enumerate() {
            let mut put = |x: usize, pattern: u32| {
                row[(x * channels + channel) * bytes..][..bytes]
                    .copy_from_slice(&pattern.to_le_bytes()[..bytes]);
            };
            // Only a search among no samples has rank 0.
            let patterns =
                searches.map(|[key, rank]| if rank == 0 { 0 } else { order::pattern_of(key, depth) });
            if selection.is_tone_range {
                let is_ranged = channel < selection.ranged_channels as usize;
                let values =
                    array::from_fn(
                        |index| if is_ranged { order::value_of(patterns[index], depth) } else { 0.0 },
                    );
                (x..).zip(tone::tone_range(values, depth)).for_each(|(x, end)| put(x, end.to_bits()));
            } else {
                (x..).zip(&patterns[..selection.searches as usize]).for_each(|(x, &pattern)| put(x, pattern));
            }
        }
    });
}
