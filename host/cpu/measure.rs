//! The statistics of each frame, and the mean of a batch.

use std::array;
use std::ops::Range;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::moments::Moments;

use super::bands::{LEAST_SHARED_WORK, for_each_band, for_each_frame};
use super::count::for_each_selected;
use super::map::{PERIOD, load};
use super::runs::RUN;
use super::vectors::vectorised;
use crate::job::Source;
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};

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
    let (mut moments, mut values, mut len) = ([Moments::NONE; MAX_CHANNELS], [0.0; 2 * RUN], 0);
    let mut converted = [0.0; RUN];
    for_each_selected(src, frame, rows, |samples: &[u8]| {
        for run in samples.chunks(RUN * pixel_type.sample_bytes()) {
            let count = run.len() / pixel_type.sample_bytes();
            values[len..][..count].copy_from_slice(&load(run, pixel_type.depth, &mut converted)[..count]);
            len += count;
            if len >= RUN {
                add(&mut moments, &mut values, std::mem::take(&mut len), pixel_type);
            }
        }
    });
    add(&mut moments, &mut values, len, pixel_type);
    moments
}

/// Takes in the first `len` of `values`, which are whole pixels. One pass finds their centre, and a second the rest.
fn add(moments: &mut [Moments; MAX_CHANNELS], values: &mut [f64], len: usize, pixel_type: PixelType) {
    let (channels, are_integers) = (pixel_type.channels, are_integers(pixel_type));
    values[len..len.next_multiple_of(PERIOD)].fill(f64::NAN);
    let rounds = values[..len.next_multiple_of(PERIOD)].as_chunks::<PERIOD>().0;
    let lanes = |channel: usize| (channel..PERIOD).step_by(channels);
    let (mut counts, mut sums, mut distances, mut squares) =
        ([0.0; PERIOD], [0.0; PERIOD], [0.0; PERIOD], [0.0; PERIOD]);
    let (mut least, mut most, mut centres) =
        ([f64::INFINITY; PERIOD], [f64::NEG_INFINITY; PERIOD], [0.0; PERIOD]);
    vectorised(
        #[inline(always)]
        || {
            for round in rounds {
                for (lane, &value) in round.iter().enumerate() {
                    let counts_here = value.abs() < f64::INFINITY;
                    counts[lane] += if counts_here { 1.0 } else { 0.0 };
                    sums[lane] += if counts_here { value } else { 0.0 };
                    least[lane] = if counts_here & (value < least[lane]) { value } else { least[lane] };
                    most[lane] = if counts_here & (value > most[lane]) { value } else { most[lane] };
                }
            }
            for channel in 0..channels {
                let total = |parts: &[f64; PERIOD]| lanes(channel).map(|lane| parts[lane]).sum::<f64>();
                let centre = Moments::centre_of(total(&sums), total(&counts) as u32, are_integers);
                lanes(channel).for_each(|lane| centres[lane] = centre);
            }
            for round in rounds {
                for (lane, &value) in round.iter().enumerate() {
                    let distance = if value.abs() < f64::INFINITY { value - centres[lane] } else { 0.0 };
                    distances[lane] += distance;
                    squares[lane] += distance * distance;
                }
            }
        },
    );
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
