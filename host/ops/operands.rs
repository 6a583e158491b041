//! Operands as a caller gives them, before any check.

use std::array;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::bitwise::Patterns;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::Value;

use crate::layout::PixelType;
use crate::pixel_type::is_float;
use crate::runtime::{Region, RegionMut};
use crate::{Error, Result};

/// A [`View`](crate::View) whose pixel type is known at run time.
#[derive(Clone, Copy)]
pub struct DynView<'a>(pub(crate) Region<'a>);

/// A [`ViewMut`](crate::ViewMut) whose pixel type is known at run time.
pub struct DynViewMut<'a>(pub(crate) RegionMut<'a>);

/// What the source is combined with: an image, one `f64` for all channels, a slice with one for each, or the
/// [bytes](Self::bytes) of a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a>(Form<'a>);

#[derive(Clone, Copy, Debug)]
enum Form<'a> {
    Image(DynView<'a>),
    Number(f64),
    Numbers(&'a [f64]),
    Bytes(&'a [u8]),
}

impl From<f64> for Input<'_> {
    fn from(number: f64) -> Self {
        Self(Form::Number(number))
    }
}

impl<'a> From<&'a [f64]> for Input<'a> {
    fn from(numbers: &'a [f64]) -> Self {
        Self(Form::Numbers(numbers))
    }
}

impl<'a, const N: usize> From<&'a [f64; N]> for Input<'a> {
    fn from(numbers: &'a [f64; N]) -> Self {
        numbers.as_slice().into()
    }
}

impl<'a> From<&'a Vec<f64>> for Input<'a> {
    fn from(numbers: &'a Vec<f64>) -> Self {
        numbers.as_slice().into()
    }
}

impl<'a, V: Into<DynView<'a>>> From<V> for Input<'a> {
    fn from(image: V) -> Self {
        Self(Form::Image(image.into()))
    }
}

/// One value for all `channels` or one for each, repeated to fill four.
pub fn per_channel<T: Copy>(what: &'static str, values: &[T], channels: usize) -> Result<[T; MAX_CHANNELS]> {
    if values.len() != 1 {
        Error::check_length(what, channels, values.len())?;
    }
    Ok(array::from_fn(|channel| values[channel % values.len()]))
}

impl<'a> Input<'a> {
    /// One pixel of the source's type as it lies in memory, or one sample for all channels. Unlike a number, it
    /// keeps every bit of a NaN.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(Form::Bytes(bytes))
    }

    pub(super) fn image(&self) -> Option<DynView<'a>> {
        if let Form::Image(image) = self.0 { Some(image) } else { None }
    }

    /// The numbers as they were given, if it is numbers.
    pub(super) fn listed(&self) -> Option<&[f64]> {
        match &self.0 {
            Form::Number(number) => Some(std::slice::from_ref(number)),
            Form::Numbers(numbers) => Some(numbers),
            Form::Image(_) | Form::Bytes(_) => None,
        }
    }

    /// Whether OpenCV's working type for arithmetic with this operand is `f32`, and not `f64`.
    pub(super) fn works_in_f32(&self, source: Depth, result: Depth) -> bool {
        let is_exact = if self.image().is_some() {
            !matches!(source, Depth::I32 | Depth::F64)
        } else {
            source == Depth::F32
        };
        is_exact && result != Depth::F64
    }

    /// The value for each channel of such `pixels`.
    pub(super) fn numbers(&self, pixels: PixelType) -> Result<[f64; MAX_CHANNELS]> {
        match self.0 {
            Form::Image(_) => Err(Error::Unsupported { what: "an image in place of numbers" }),
            Form::Number(number) => Ok([number; MAX_CHANNELS]),
            Form::Numbers(numbers) => {
                per_channel("numbers for the image's channels", numbers, pixels.channels)
            }
            Form::Bytes(_) => Ok(self.patterns(pixels)?.map(|pattern| f64::decode(pattern, pixels.depth))),
        }
    }

    /// The bits for each channel of such `pixels`. An integer depth must hold a number exactly.
    pub(super) fn patterns(&self, pixels: PixelType) -> Result<Patterns> {
        let (depth, size) = (pixels.depth, pixels.sample_bytes());
        if let Form::Bytes(bytes) = self.0 {
            if bytes.len() != size {
                Error::check_length("bytes in the pixel", pixels.pixel_bytes(), bytes.len())?;
            }
            let sample = |channel: usize| &bytes[channel * size % bytes.len()..][..size];
            return Ok(array::from_fn(|channel| {
                sample(channel).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }));
        }
        let numbers = self.numbers(pixels)?;
        let is_lost = |number: &f64| !is_float(depth) && f64::decode(number.encode(depth), depth) != *number;
        match numbers.into_iter().find(is_lost) {
            Some(value) => Err(Error::InvalidSample { value, depth }),
            None => Ok(numbers.map(|number| number.encode(depth))),
        }
    }
}
