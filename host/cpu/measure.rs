//! The statistics of each frame, and the mean of a batch.

use std::array;
use std::ops::Range;

use bytemuck::cast_slice_mut;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::moments::Moments;
use cutone_kernels::formula::number::Number;
use cutone_kernels::with_number;

use super::bands::{LEAST_SHARED_WORK, for_each_band, for_each_frame};
use super::count::for_each_selected;
use super::map::load;
use super::moments::{BATCH_BYTES, add};
use super::runs::RUN;
use crate::job::Source;
use crate::pixel_type::is_float;
use crate::runtime::{Region, RegionMut};

/// Each frame of `dst` gets a row of results for each channel.
pub fn measure(src: Source<'_>, dst: RegionMut<'_>) {
    let pixel_type = src.pixels.pixel_type;
    for_each_frame(dst, src.pixels.shape.area() * pixel_type.channels, &|mut band| {
        let moments = of_rows(src, band.frame, 0..src.pixels.shape.height);
        for (channel, moments) in moments.iter().enumerate().take(pixel_type.channels) {
            band.row_mut(channel).copy_from_slice(&moments.results(!is_float(pixel_type.depth)));
        }
    });
}

/// Rows are halved by their size alone, so the bits do not depend on the number of threads.
fn of_rows(src: Source<'_>, frame: usize, rows: Range<usize>) -> [Moments; MAX_CHANNELS] {
    let (depth, channels) = (src.pixels.pixel_type.depth, src.pixels.pixel_type.channels);
    if rows.len() > 1 && rows.len() * src.pixels.shape.width * channels > 2 * LEAST_SHARED_WORK {
        let middle = rows.start.midpoint(rows.end);
        let (top, bottom) = super::threads::join(
            || of_rows(src, frame, rows.start..middle),
            || of_rows(src, frame, middle..rows.end),
        );
        return array::from_fn(|channel| top[channel].merged(bottom[channel], !is_float(depth)));
    }
    with_number!(depth, |S| in_batches::<S>(src, frame, rows))
}

/// Gathers the selected samples first, so that short rows and ragged masks fill the vectors too.
fn in_batches<S: Number>(src: Source<'_>, frame: usize, rows: Range<usize>) -> [Moments; MAX_CHANNELS] {
    let (mut moments, mut room) = ([Moments::NONE; MAX_CHANNELS], [0u64; BATCH_BYTES / size_of::<u64>()]);
    let (channels, batch, mut len) = (src.pixels.pixel_type.channels, cast_slice_mut::<_, S>(&mut room), 0);
    for_each_selected(src, frame, rows, |mut samples: &[S]| {
        while !samples.is_empty() {
            if len == batch.len() {
                add(&mut moments[..channels], batch);
                len = 0;
            }
            let (taken, rest) = samples.split_at(samples.len().min(batch.len() - len));
            batch[len..][..taken.len()].copy_from_slice(taken);
            (len, samples) = (len + taken.len(), rest);
        }
    });
    if len > 0 {
        add(&mut moments[..channels], &batch[..len]);
    }
    moments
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
