//! Some pixels of a row, with each channel by itself.

use bytemuck::Pod;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::adjust::{Kind, settled_byte};
use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::depth::Depth;

use crate::cpu::map::{load, store};
use crate::cpu::vectors::vectorised;
use crate::layout::PixelType;
use crate::runtime::Region;

/// The most pixels at once.
pub const RUN: usize = 512;

/// What holds a sample between steps: `u8` itself, or `f32` for any other depth.
pub trait Level: Pod + Default + Into<f32> {
    const IS_BYTE: bool = size_of::<Self>() == 1;

    fn load<'a>(samples: &'a [u8], depth: Depth, buffer: &'a mut [Self]) -> &'a [Self];
    /// A step's result. One that is not a byte is yet to be [settled](Kind::settled).
    fn of(result: f32) -> Self;

    /// With the depth as a constant where it is one.
    #[inline(always)]
    fn kind(kind: Kind) -> Kind {
        if Self::IS_BYTE { Kind { depth: Depth::U8, ..kind } } else { kind }
    }
}

impl Level for u8 {
    fn load<'a>(samples: &'a [u8], _: Depth, _: &'a mut [u8]) -> &'a [u8] {
        samples
    }

    #[inline(always)]
    fn of(result: f32) -> u8 {
        settled_byte(result) as u8
    }
}

impl Level for f32 {
    fn load<'a>(samples: &'a [u8], depth: Depth, buffer: &'a mut [f32]) -> &'a [f32] {
        load(samples, depth, buffer)
    }

    #[inline(always)]
    fn of(result: f32) -> f32 {
        result
    }
}

pub struct Run<L> {
    pub channels: [[L; RUN]; MAX_CHANNELS],
    pub len: usize,
    loaded: [L; RUN * MAX_CHANNELS],
    results: [f32; RUN * MAX_CHANNELS],
}

/// Calls a function with the number of channels as its constant.
macro_rules! with_channels {
    ($channels:expr, $function:ident $arguments:tt) => {
        vectorised(
            #[inline(always)]
            || match $channels {
                1 => $function::<_, _, 1> $arguments,
                2 => $function::<_, _, 2> $arguments,
                3 => $function::<_, _, 3> $arguments,
                _ => $function::<_, _, 4> $arguments,
            },
        )
    };
}

#[inline(always)]
fn split<L: Copy, T, const CHANNELS: usize>(
    samples: &[L],
    channels: &mut [[T; RUN]],
    convert: impl Fn(L) -> T,
) {
    let channels = &mut channels[..CHANNELS];
    for (x, pixel) in samples.as_chunks::<CHANNELS>().0.iter().enumerate().take(RUN) {
        (0..CHANNELS).for_each(|channel| channels[channel][x] = convert(pixel[channel]));
    }
}

#[inline(always)]
fn merge<L: Copy, T, const CHANNELS: usize>(
    channels: &[[L; RUN]],
    samples: &mut [T],
    convert: impl Fn(usize, L) -> T,
) {
    let channels = &channels[..CHANNELS];
    for (x, pixel) in samples.as_chunks_mut::<CHANNELS>().0.iter_mut().enumerate().take(RUN) {
        (0..CHANNELS).for_each(|channel| pixel[channel] = convert(channel, channels[channel][x]));
    }
}

impl<L: Level> Run<L> {
    pub fn new() -> Self {
        Self { channels: [[L::default(); _]; _], len: 0, loaded: [L::default(); _], results: [0.0; _] }
    }

    /// Takes as many pixels of a picture's row as fit, from column `x` on.
    pub fn read(&mut self, src: Region<'_>, planes: usize, (picture, y, x): (usize, usize, usize)) {
        let pixels @ PixelType { depth, channels } = src.pixel_type;
        self.len = RUN.min(src.shape.width - x);
        for plane in 0..planes {
            let bytes = &src.row(picture * planes + plane, y)[x * pixels.pixel_bytes()..]
                [..self.len * pixels.pixel_bytes()];
            let (samples, own) = (
                &L::load(bytes, depth, &mut self.loaded)[..self.len * channels],
                &mut self.channels[plane..],
            );
            with_channels!(channels, split(samples, own, |sample| sample));
        }
    }

    /// Writes them to the start of a `plane`'s `row`. Unless that is of bytes, each channel goes through its line.
    pub fn write(
        &mut self,
        plane: usize,
        PixelType { depth, channels }: PixelType,
        lines: &[[f32; 2]; MAX_CHANNELS],
        row: &mut [u8],
    ) {
        let (own, lines, samples) = (&self.channels[plane..], &lines[plane..], self.len * channels);
        let row = &mut row[..samples * depth.bytes()];
        if depth == Depth::U8 {
            let row = bytemuck::cast_slice_mut::<u8, L>(row);
            return with_channels!(channels, merge(own, row, |_, sample| sample));
        }
        let lines: [_; MAX_CHANNELS] = std::array::from_fn(|channel| lines[channel % lines.len()]);
        let line = |channel: usize, sample: L| {
            f32::fused_multiply_add(sample.into(), lines[channel][0], lines[channel][1])
        };
        let results = &mut self.results[..samples];
        with_channels!(channels, merge(own, results, line));
        store(&self.results, depth, row);
    }
}
