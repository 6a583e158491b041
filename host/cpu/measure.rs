//! The statistics of each frame, and the mean of a batch.

use std::array;
use std::ops::Range;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::moments::Moments;

use super::bands::{LEAST_SHARED_WORK, for_each_band, for_each_frame};
use super::count::{ByteCounts, for_each_selected};
use super::map::{PERIOD, load};
use super::runs::RUN;
use super::vectors::vectorised;
use crate::job::Source;
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};

/// So many samples are taken in at once. They stay in the first-level cache.
const BATCH: usize = 3 * RUN;

/// Each frame of `dst` gets a row of results for each channel.
pub fn measure(src: Source<'_>, dst: RegionMut<'_>) {
    let pixel_type = src.pixels.pixel_type;
    for_each_frame(dst, src.pixels.shape.area() * pixel_type.channels, &|mut band| {
        let moments = of_rows(src, band.frame, 0..src.pixels.shape.height);
        for (channel, moments) in moments.iter().enumerate().take(pixel_type.channels) {
            band.row_mut(channel).copy_from_slice(&moments.results(are_integers(pixel_type)));
        }
    });
}

fn are_integers(pixel_type: PixelType) -> bool {
    !matches!(pixel_type.depth, Depth::F32 | Depth::F64)
}

/// Rows are halved by their size alone, so the bits do not depend on the number of threads.
fn of_rows(src: Source<'_>, frame: usize, rows: Range<usize>) -> [Moments; MAX_CHANNELS] {
    let pixel_type = src.pixels.pixel_type;
    if rows.len() > 1 && rows.len() * src.pixels.shape.width * pixel_type.channels > 2 * LEAST_SHARED_WORK {
        let middle = rows.start.midpoint(rows.end);
        let (top, bottom) =
            rayon::join(|| of_rows(src, frame, rows.start..middle), || of_rows(src, frame, middle..rows.end));
        return array::from_fn(|channel| top[channel].merged(bottom[channel], are_integers(pixel_type)));
    }
    if pixel_type.sample_bytes() == 1 {
        let mut bytes = ByteCounts::new();
        for_each_selected(src, frame, rows, |samples| bytes.add(samples, |byte: u8| byte));
        let counts = |channel| (0..=u8::MAX).zip(bytes.totals(channel, pixel_type.channels));
        let is_signed = pixel_type.depth == Depth::I8;
        return array::from_fn(|channel| match channel < pixel_type.channels {
            true => Moments::of_bytes(counts(channel), is_signed).merged(Moments::NONE, true),
            false => Moments::NONE,
        });
    }
    let (mut moments, mut values, mut len) = ([Moments::NONE; MAX_CHANNELS], [0.0; BATCH + RUN], 0);
    let mut converted = [0.0; RUN];
    for_each_selected(src, frame, rows, |samples: &[u8]| {
        for run in samples.chunks(RUN * pixel_type.sample_bytes()) {
            let count = run.len() / pixel_type.sample_bytes();
            values[len..][..count].copy_from_slice(&load(run, pixel_type.depth, &mut converted)[..count]);
            len += count;
            if len >= BATCH {
                add(&mut moments, &mut values, std::mem::take(&mut len), pixel_type);
            }
        }
    });
    add(&mut moments, &mut values, len, pixel_type);
    moments
}

/// Folds each lane of the `rounds` by itself, with `step(so far, value, lane)`. Several small loops vectorise where
/// one that did all would not.
#[inline(always)]
fn fold(rounds: &[[f64; PERIOD]], start: f64, step: impl Fn(f64, f64, usize) -> f64) -> [f64; PERIOD] {
    vectorised(
        #[inline(always)]
        || {
            let mut lanes = [start; PERIOD];
            for round in rounds {
                for lane in 0..PERIOD {
                    lanes[lane] = step(lanes[lane], round[lane], lane);
                }
            }
            lanes
        },
    )
}

/// Takes in the first `len` of `values`, which are whole pixels.
fn add(moments: &mut [Moments; MAX_CHANNELS], values: &mut [f64], len: usize, pixel_type: PixelType) {
    let (channels, are_integers) = (pixel_type.channels, are_integers(pixel_type));
    values[len..len.next_multiple_of(PERIOD)].fill(f64::NAN);
    let rounds = values[..len.next_multiple_of(PERIOD)].as_chunks::<PERIOD>().0;
    let lanes = |channel: usize| (channel..PERIOD).step_by(channels);
    let or = |value: f64, finite: f64, otherwise: f64| {
        if value.abs() < f64::INFINITY { finite } else { otherwise }
    };
    let counts = fold(rounds, 0.0, |count, value, _| count + or(value, 1.0, 0.0));
    let sums = fold(rounds, 0.0, |sum, value, _| sum + or(value, value, 0.0));
    let least = fold(
        rounds,
        f64::INFINITY,
        |least, value, _| if or(value, value, least) < least { value } else { least },
    );
    let most = fold(
        rounds,
        f64::NEG_INFINITY,
        |most, value, _| if or(value, value, most) > most { value } else { most },
    );
    let mut centres = [0.0; PERIOD];
    for channel in 0..channels {
        let total = |parts: &[f64; PERIOD]| lanes(channel).map(|lane| parts[lane]).sum::<f64>();
        let centre = Moments::centre_of(total(&sums), total(&counts) as u32, are_integers);
        lanes(channel).for_each(|lane| centres[lane] = centre);
    }
    let distance = |value: f64, lane: usize| or(value, value - centres[lane], 0.0);
    let distances = fold(rounds, 0.0, |sum, value, lane| sum + distance(value, lane));
    let squares = fold(rounds, 0.0, |sum, value, lane| sum + distance(value, lane).powi(2));
    for (channel, moments) in moments.iter_mut().enumerate().take(channels) {
        let of_lane = |lane: usize| Moments {
            count: counts[lane] as u32,
            minimum: least[lane],
            maximum: most[lane],
            whole_sum: if are_integers { sums[lane] as i64 } else { 0 },
            centre: centres[lane],
            distances: distances[lane],
            squared_distances: squares[lane],
        };
        let own = lanes(channel).map(of_lane).reduce(Moments::plus).unwrap_or(Moments::NONE);
        *moments = moments.merged(own, are_integers);
    }
}

pub fn average(src: Region<'_>, dst: RegionMut<'_>) {
    let (frames, depth) = (src.shape.frames, src.pixel_type.depth);
    for_each_band(dst, src.shape.width * src.pixel_type.channels * frames, &|mut band| {
        let mut converted = [0.0; RUN];
        for y in band.rows() {
            for (means, start) in band.row_mut::<f32>(y).chunks_mut(RUN).zip((0..).step_by(RUN)) {
                let mut sums = [0.0; RUN];
                for frame in 0..frames {
                    let samples = &src.row(frame, y)[start * depth.bytes()..][..means.len() * depth.bytes()];
                    let values = load::<f64>(samples, depth, &mut converted);
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                }
                means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean = (sum / frames as f64) as f32);
            }
        }
    });
}
