//! Random operands in one arrangement, and the comparison of each device's result with the expected one.

use std::fmt::Debug;

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};
use cutone::{Device, Histogram, Pixel, Result, Shape, Stream, View, ViewMut};

use crate::common::Framed;
use crate::oracle::Value;
use crate::random::Random;

/// Evaluates `$body` with `$image` under `$mask`, an optional [`Plain`].
macro_rules! under_mask {
    ($stream:expr, $mask:expr, $image:ident => $body:expr) => {
        match $mask.as_ref().map(|mask| mask.on($stream)) {
            None => $body,
            Some(placed) => {
                let $image = cutone::Masked::new($image, placed.view());
                $body
            }
        }
    };
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    /// The whole range, with many zeros.
    Noise,
    /// A noisy slope, so that every tile and frame has its own histogram.
    Slope,
    Flat,
    TwoLevels,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub devices: Vec<Device>,
    pub shape: Shape,
    /// Of the source, the destination, the second operand and the mask, each in a parent of its own.
    pub margins: [(usize, usize); 4],
    pub content: Content,
    pub grid: (usize, usize),
    pub masked: bool,
    /// One frame of the mask and of the second operand serves the batch.
    pub shares_operands: bool,
    pub in_place: bool,
    pub seed: u64,
}

/// An operand on the host.
pub struct Plain<P: Pixel> {
    pub samples: Vec<P::Sample>,
    pub shape: Shape,
    margins: (usize, usize),
}

/// Where a sample lies in a batch.
#[derive(Clone, Copy)]
pub struct At {
    pub frame: usize,
    pub pixel: usize,
    pub channel: usize,
}

/// A call that writes to its last argument.
pub type Call<'a, P, Q> = &'a dyn Fn(&Stream, View<P>, ViewMut<Q>) -> Result<()>;
/// The same, but in place if there is no source.
pub type EitherCall<'a, P> = &'a dyn Fn(&Stream, Option<View<P>>, ViewMut<P>) -> Result<()>;

impl<P: Pixel> Plain<P> {
    pub fn on(&self, stream: &Stream) -> Framed<P> {
        Framed::new(stream, cast_slice(&self.samples), self.shape, self.margins)
    }

    fn area(&self) -> usize {
        self.shape.width * self.shape.height
    }

    /// A single frame or channel stands for all.
    pub fn at(&self, At { frame, pixel, channel }: At) -> P::Sample {
        let frame = if self.shape.frames == 1 { 0 } else { frame };
        self.samples[(frame * self.area() + pixel) * P::CHANNELS + channel % P::CHANNELS]
    }

    /// One channel of one frame, as far as the mask selects it.
    pub fn selected(&self, frame: usize, channel: usize, mask: Option<&Plain<u8>>) -> Vec<P::Sample> {
        let places = (0..self.area()).map(|pixel| At { frame, pixel, channel });
        places.filter(|&at| mask.is_none_or(|mask| mask.at(at) != 0)).map(|at| self.at(at)).collect()
    }
}

pub fn pixel<P: Pixel>(channel: impl FnMut(usize) -> P::Sample) -> P {
    pod_read_unaligned(cast_slice(&(0..P::CHANNELS).map(channel).collect::<Vec<_>>()))
}

pub fn channel<P: Pixel>(pixel: &P, channel: usize) -> P::Sample {
    cast_slice(bytes_of(pixel))[channel]
}

/// Compares bytes, and shows only the first difference.
#[track_caller]
pub fn assert_same<T: Pod + Debug>(found: &[T], expected: &[T], device: &Device) {
    assert_eq!(found.len(), expected.len(), "lengths on {device}");
    if cast_slice::<T, u8>(found) != cast_slice::<T, u8>(expected) {
        let index = found.iter().zip(expected).position(|(a, b)| bytes_of(a) != bytes_of(b)).unwrap();
        panic!("item {index} is {:?} on {device}, not {:?}", found[index], expected[index]);
    }
}

impl Scene {
    /// Whole images, without a mask.
    pub fn new(devices: Vec<Device>, shape: impl Into<Shape>) -> Self {
        let shape = shape.into();
        Self {
            devices,
            shape,
            margins: [(0, 0); 4],
            content: Content::Slope,
            grid: (2, 2),
            masked: false,
            shares_operands: false,
            in_place: false,
            seed: (shape.width * 31 + shape.height) as u64,
        }
    }

    /// Every operand at another offset, in a parent of another width.
    pub fn in_odd_views(self) -> Self {
        Self { margins: [(1, 1), (6, 2), (67, 1), (131, 3)], ..self }
    }

    pub fn streams(&self) -> impl Iterator<Item = Stream> {
        self.devices.iter().map(|device| device.stream().unwrap())
    }

    /// For an operation's settings.
    pub fn random(&self) -> Random {
        Random(!self.seed)
    }

    pub fn source<P: Pixel<Sample: Value>>(&self) -> Plain<P> {
        self.source_within(P::Sample::RANGE)
    }

    pub fn source_within<P: Pixel<Sample: Value>>(&self, range: (f64, f64)) -> Plain<P> {
        self.generate(0, self.shape, self.content, range)
    }

    pub fn operand<P: Pixel<Sample: Value>>(&self, size: Shape) -> Plain<P> {
        self.generate(2, size.with_frames(self.operand_frames()), Content::Noise, P::Sample::RANGE)
    }

    pub fn mask(&self) -> Option<Plain<u8>> {
        let shape = self.shape.with_frames(self.operand_frames());
        // Negative numbers are stored as zero.
        self.masked.then(|| self.generate(3, shape, Content::Noise, (-200.0, 255.0)))
    }

    /// What the destination of [`check_either`](Self::check_either) holds before the call.
    pub fn background<P: Pixel<Sample: Value>>(&self) -> Plain<P> {
        if self.in_place {
            self.source()
        } else {
            self.generate(1, self.shape, Content::Noise, P::Sample::RANGE)
        }
    }

    fn operand_frames(&self) -> usize {
        if self.shares_operands { 1 } else { self.shape.frames }
    }

    fn generate<P: Pixel<Sample: Value>>(
        &self,
        role: usize,
        shape: Shape,
        content: Content,
        (low, high): (f64, f64),
    ) -> Plain<P> {
        let seed = self.seed.wrapping_add((role as u64) << 48);
        let mut samples = Vec::with_capacity(shape.width * shape.height * shape.frames * P::CHANNELS);
        for row in 0..shape.frames * shape.height {
            let values = shares(seed, shape, P::CHANNELS, content, row)
                .map(|share| share.map_or(0.0, |share| low + share * (high - low)));
            samples.extend(values.map(P::Sample::truncate));
        }
        Plain { samples, shape, margins: self.margins[role] }
    }

    /// A value for each sample of the destination.
    pub fn expect<Q: Pixel>(&self, rule: impl Fn(At) -> Q::Sample) -> Vec<Q::Sample> {
        let Shape { width, height, frames } = self.shape;
        let mut samples = Vec::with_capacity(width * height * frames * Q::CHANNELS);
        for frame in 0..frames {
            for pixel in 0..width * height {
                samples.extend((0..Q::CHANNELS).map(|channel| rule(At { frame, pixel, channel })));
            }
        }
        samples
    }

    /// A value for each channel of each frame, as `[frame][channel]`.
    pub fn per_plane<P: Pixel, T>(&self, rule: impl Fn(usize, usize) -> T) -> Vec<Vec<T>> {
        let channels = |frame| (0..P::CHANNELS).map(|channel| rule(frame, channel)).collect();
        (0..self.shape.frames).map(channels).collect()
    }

    /// The destination has `shape`.
    pub fn check_sized<P: Pixel, Q: Pixel>(
        &self,
        src: &Plain<P>,
        shape: Shape,
        expected: &[Q::Sample],
        call: Call<P, Q>,
    ) {
        for stream in self.streams() {
            let (placed, mut dst) = (src.on(&stream), Framed::poisoned(&stream, shape, self.margins[1]));
            call(&stream, placed.view(), dst.view_mut()).unwrap();
            assert_same(cast_slice(&dst.read(&stream)), expected, &stream.device());
            assert_same(cast_slice(&placed.read(&stream)), &src.samples, &stream.device());
        }
    }

    pub fn check<P: Pixel, Q: Pixel>(&self, src: &Plain<P>, expected: &[Q::Sample], call: Call<P, Q>) {
        self.check_sized(src, self.shape, expected, call);
    }

    /// In place if the scene says so.
    pub fn check_either<P: Pixel<Sample: Value>>(
        &self,
        src: &Plain<P>,
        expected: &[P::Sample],
        call: EitherCall<P>,
    ) {
        let background = (!self.in_place).then(|| self.background());
        for stream in self.streams() {
            let mut dst = background.as_ref().unwrap_or(src).on(&stream);
            let placed = background.as_ref().map(|_| src.on(&stream));
            call(&stream, placed.as_ref().map(Framed::view), dst.view_mut()).unwrap();
            assert_same(cast_slice(&dst.read(&stream)), expected, &stream.device());
        }
    }

    /// `count` is given a channel's number and its selected values.
    pub fn check_counts<P: Pixel<Sample: Value>>(
        &self,
        count: impl Fn(usize, &[P::Sample]) -> Vec<u32>,
        call: impl Fn(&Stream, View<P>, Option<&Plain<u8>>) -> Result<Histogram>,
    ) {
        let (src, mask) = (self.source::<P>(), self.mask());
        let planes =
            (0..self.shape.frames).flat_map(|frame| (0..P::CHANNELS).map(move |channel| (frame, channel)));
        let counts =
            planes.flat_map(|(frame, channel)| count(channel, &src.selected(frame, channel, mask.as_ref())));
        let expected: Vec<u32> = counts.collect();
        for stream in self.streams() {
            let histogram = call(&stream, src.on(&stream).view(), mask.as_ref()).unwrap();
            assert_same(&stream.download(histogram).unwrap(), &expected, &stream.device());
        }
    }
}

/// The place in its range of each sample of a row of the batch, or `None` for a zero.
fn shares(
    seed: u64,
    shape: Shape,
    channels: usize,
    content: Content,
    row: usize,
) -> impl Iterator<Item = Option<f64>> {
    let (frame, y, length) = (row / shape.height, row % shape.height, shape.width * channels);
    let (mut of_frame, mut of_row) =
        (Random(seed ^ frame as u64), Random(seed.rotate_left(32) ^ (row as u64) << 8));
    let levels = [of_frame.between(0.0, 1.0), of_frame.between(0.0, 1.0)];
    let (start, step) = (0.2 * levels[0] + 0.3 * y as f64 / shape.height as f64, 0.3 / length as f64);
    (0..length).map(move |x| match content {
        Content::Noise => (of_row.below(16) > 0).then_some(of_row.between(0.0, 1.0)),
        Content::Slope => Some(start + step * x as f64 + of_row.between(0.0, 0.2)),
        Content::Flat => Some(levels[0]),
        Content::TwoLevels => Some(of_row.pick(&levels)),
    })
}
