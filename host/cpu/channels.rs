//! Moves channels between interleaved and planar images, a run of each channel at a time.

use std::array;

use bytemuck::{Pod, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::depth::Depth;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::bands::for_each_band;
use super::map::{load, store};
use super::runs::RUN;
use super::vectors::vectorised;
use crate::job::{Channels, Regrouping};
use crate::layout::PixelType;
use crate::runtime::Region;

/// Room for a run of one channel.
type Run = [u64; RUN];

/// Calls a function for an unsigned type with the size of the samples, and their number in a pixel.
macro_rules! by_layout {
    ($pixel_type:expr, $function:ident $arguments:tt) => {
        match $pixel_type.sample_bytes() {
            1 => by_layout!($pixel_type, u8, $function $arguments),
            2 => by_layout!($pixel_type, u16, $function $arguments),
            4 => by_layout!($pixel_type, u32, $function $arguments),
            _ => by_layout!($pixel_type, u64, $function $arguments),
        }
    };
    ($pixel_type:expr, $sample:ty, $function:ident $arguments:tt) => {
        match $pixel_type.channels {
            1 => $function::<$sample, 1> $arguments,
            2 => $function::<$sample, 2> $arguments,
            3 => $function::<$sample, 3> $arguments,
            _ => $function::<$sample, 4> $arguments,
        }
    };
}

/// Copies one `channel` of at least one and at most a run of `pixels`.
fn extract(pixels: &[u8], pixel_type: PixelType, channel: usize, run: &mut Run) {
    fn of<S: Pod, const CHANNELS: usize>(pixels: &[u8], channel: usize, run: &mut Run) {
        // Starting at the channel makes its place a constant, which vector shuffles need.
        let (samples, run) = (&cast_slice::<_, S>(pixels)[channel..], cast_slice_mut::<_, S>(run));
        let (whole, rest) = samples.as_chunks::<CHANNELS>();
        vectorised(
            #[inline(always)]
            || run.iter_mut().zip(whole).for_each(|(to, pixel)| *to = pixel[0]),
        );
        if let Some(&last) = rest.first() {
            run[whole.len()] = last;
        }
    }
    by_layout!(pixel_type, of(pixels, channel, run));
}

/// Fills `pixels` from a run for each channel. A run of any type holds the bytes of the samples.
pub fn interleave<S: Pod, const CHANNELS: usize>(runs: &[impl Pod; MAX_CHANNELS], pixels: &mut [u8]) {
    vectorised(
        #[inline(always)]
        move || {
            let pixels = cast_slice_mut::<_, S>(pixels).as_chunks_mut::<CHANNELS>().0;
            let runs: [&[S]; CHANNELS] = array::from_fn(|channel| cast_slice(bytes_of(&runs[channel])));
            // Saying again that the pixels fit a run removes the bounds checks.
            for x in 0..pixels.len().min(runs[0].len()) {
                (0..CHANNELS).for_each(|channel| pixels[x][channel] = runs[channel][x]);
            }
        },
    );
}

/// Sends the first `len` samples of a run through a line, from one depth to another.
fn convert(
    run: &mut Run,
    len: usize,
    [from, to]: [Depth; 2],
    [alpha, beta]: [f32; 2],
    buffers: &mut [[f32; RUN]; 2],
) {
    let ([loaded, results], samples) = (buffers, &bytes_of(run)[..len * from.bytes()]);
    let values = if from == Depth::F16 {
        cast_slice::<_, f16>(samples).convert_to_f32_slice(&mut loaded[..len]);
        loaded
    } else {
        load(samples, from, loaded)
    };
    let results = &mut results[..len];
    vectorised(
        #[inline(always)]
        || {
            results
                .iter_mut()
                .zip(values)
                .for_each(|(result, value)| *result = value.fused_multiply_add(alpha, beta))
        },
    );
    let samples = &mut bytes_of_mut(run)[..len * to.bytes()];
    if to == Depth::F16 {
        cast_slice_mut::<_, f16>(samples).convert_from_f32_slice(results);
    } else {
        store(results, to, samples);
    }
}

/// The row that holds a `channel`, the type of its pixels, and the channel's place in them.
fn row<'a>(
    src: &Channels<Region<'a>>,
    frame: usize,
    y: usize,
    channel: usize,
) -> (&'a [u8], PixelType, usize) {
    let pixel_type = src.first().pixel_type;
    let plane = channel / pixel_type.channels;
    let image = src.images[plane / src.stacked].expect("the picks have been checked");
    (image.row(frame * src.stacked + plane % src.stacked, y), pixel_type, channel % pixel_type.channels)
}

pub fn regroup(Regrouping { src, dst, picks, linear }: Regrouping<'_>) {
    for (index, image) in dst.images.into_iter().flatten().enumerate() {
        let (to, samples) = (image.pixel_type, image.shape.width * image.pixel_type.channels);
        for_each_band(image, samples, &|mut band| {
            let (frame, first_channel) = (band.frame / dst.stacked, index + band.frame % dst.stacked);
            let (mut runs, mut buffers) = ([[0; RUN]; MAX_CHANNELS], [[0.0; RUN]; 2]);
            for y in band.rows() {
                for (pixels, x) in
                    band.row_mut::<u8>(y).chunks_mut(RUN * to.pixel_bytes()).zip((0..).step_by(RUN))
                {
                    let len = pixels.len() / to.pixel_bytes();
                    for (run, channel) in runs[..to.channels].iter_mut().zip(first_channel..) {
                        let Some(src) = &src else {
                            extract(pixels, to, picks[channel], run);
                            continue;
                        };
                        let (row, from, place) = row(src, frame, y, picks[channel]);
                        extract(&row[x * from.pixel_bytes()..][..len * from.pixel_bytes()], from, place, run);
                        if let Some(linear) = &linear {
                            let line = [linear.alpha[channel], linear.beta[channel]];
                            convert(run, len, [from.depth, to.depth], line, &mut buffers);
                        }
                    }
                    by_layout!(to, interleave(&runs, pixels));
                }
            }
        });
    }
}
