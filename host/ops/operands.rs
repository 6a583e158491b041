//! Operands as a caller gives them, before any check.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::Value;

use super::form::Form;
use crate::array::DynArray;
use crate::layout::PixelType;
use crate::pixel_type::is_float;
use crate::runtime::{Context, Region, RegionMut};
use crate::{Error, Result, Shape};

/// A [`View`](crate::View) whose pixel type is known at run time.
#[derive(Clone, Copy)]
pub struct DynView<'a>(pub(crate) Region<'a>);

/// A [`ViewMut`](crate::ViewMut) whose pixel type is known at run time.
pub struct DynViewMut<'a>(pub(crate) RegionMut<'a>);

/// An image or an array that an operation reads beside its source. An array goes with a source that is one.
///
/// An array's own layout is not read. It has the source's axes, of which it may leave out leading axes of pictures, and
/// then that of slices. An axis of pictures or slices may also have one index for all. A mask leaves out channels first.
#[derive(Clone, Copy, Debug)]
pub struct DynOperand<'a>(pub(crate) Given<'a>);

#[derive(Clone, Copy, Debug)]
pub enum Given<'a> {
    Image(DynView<'a>),
    Array(&'a DynArray<'a>),
    /// A clip limit for each picture. An operation on an image sends them to the device itself.
    Numbers(&'a [f64]),
}

impl<'a, V: Into<DynView<'a>>> From<V> for DynOperand<'a> {
    fn from(image: V) -> Self {
        Self(Given::Image(image.into()))
    }
}

impl<'a> From<&'a DynArray<'_>> for DynOperand<'a> {
    fn from(array: &'a DynArray<'_>) -> Self {
        Self(Given::Array(array))
    }
}

impl DynOperand<'_> {
    /// An array's channels are taken to be last, after at least one more axis.
    pub(super) fn pixel_type(&self) -> PixelType {
        match self.0 {
            Given::Image(image) => image.0.pixel_type,
            Given::Array(DynArray { strided, .. }) => PixelType::new(
                strided.depth,
                if let [_, .., channels] = strided.sizes[..] { channels } else { 1 },
            ),
            Given::Numbers(_) => PixelType::new(Depth::F64, 1),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandChannels {
    All,
    OneOrAll,
    /// One. An array may have all, and is then used a channel at a time.
    Plane,
}

/// An operand, and what it must be.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub name: &'static str,
    pub given: Given<'a>,
    pub form: Form,
    pub pixel_type: PixelType,
    pub channels: OperandChannels,
    /// The pictures that it serves, unless those are the source's.
    pub pictures: Option<usize>,
    /// It is the mask of the operand before it, and so is measured against that.
    pub masks_previous: bool,
}

impl<'a> Operand<'a> {
    pub fn new(
        name: &'static str,
        DynOperand(given): DynOperand<'a>,
        form: Form,
        pixel_type: PixelType,
    ) -> Self {
        Self {
            name,
            given,
            form,
            pixel_type,
            channels: OperandChannels::All,
            pictures: None,
            masks_previous: false,
        }
    }

    pub fn plane(name: &'static str, given: DynOperand<'a>, form: Form, depth: Depth) -> Self {
        Self { channels: OperandChannels::Plane, ..Self::new(name, given, form, PixelType::new(depth, 1)) }
    }

    /// Checks it as an image on a `device`, beside a `source` whose frames are pictures.
    pub fn image(&self, device: &Context, source: Shape) -> Result<Option<Region<'a>>> {
        let found = match self.given {
            Given::Image(DynView(image)) => image,
            Given::Array(_) => {
                return Err(Error::Unsupported { what: "an array as the operand of an image" });
            }
            Given::Numbers(limits) => {
                return Error::check_length(
                    "clip limits",
                    self.pictures.unwrap_or(source.frames),
                    limits.len(),
                )
                .map(|()| None);
            }
        };
        let is_one = self.channels == OperandChannels::OneOrAll && found.pixel_type.channels == 1;
        let pixels = if is_one { PixelType::new(self.pixel_type.depth, 1) } else { self.pixel_type };
        let source = source.with_frames(self.pictures.unwrap_or(source.frames));
        let (shape, pixels) = self.form.image(source, found.shape, pixels);
        device.check_owns(self.name, found.context())?;
        found.pixel_type.check(self.name, pixels)?;
        if matches!(self.form, Form::Whole(_)) || found.shape != shape.with_frames(1) {
            Error::check_shape(self.name, shape, found.shape)?;
        }
        Ok(Some(found))
    }
}

/// What the source is combined with: an image or an array, one `f64` for all channels, a slice with one for each, or the
/// [bytes](Self::bytes) of a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a>(InputKind<'a>);

#[derive(Clone, Copy, Debug)]
enum InputKind<'a> {
    Image(DynOperand<'a>),
    Number(f64),
    Numbers(&'a [f64]),
    Bytes(&'a [u8]),
}

impl From<f64> for Input<'_> {
    fn from(number: f64) -> Self {
        Self(InputKind::Number(number))
    }
}

impl<'a> From<&'a [f64]> for Input<'a> {
    fn from(numbers: &'a [f64]) -> Self {
        Self(InputKind::Numbers(numbers))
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

impl<'a, V: Into<DynOperand<'a>>> From<V> for Input<'a> {
    fn from(image: V) -> Self {
        Self(InputKind::Image(image.into()))
    }
}

/// A list has one value for all `channels`, or one for each.
pub fn check_per_channel(what: &'static str, len: usize, channels: usize) -> Result<()> {
    if len == 1 { Ok(()) } else { Error::check_length(what, channels, len) }
}

impl<'a> Input<'a> {
    /// One pixel of the source's type as it lies in memory, or one sample for all channels. Unlike a number, it
    /// keeps every bit of a NaN.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(InputKind::Bytes(bytes))
    }

    pub(super) fn image(&self) -> Option<DynOperand<'a>> {
        if let InputKind::Image(image) = self.0 { Some(image) } else { None }
    }

    /// The numbers as they were given, if it is numbers.
    pub(super) fn listed(&self) -> Option<&[f64]> {
        match &self.0 {
            InputKind::Number(number) => Some(std::slice::from_ref(number)),
            InputKind::Numbers(numbers) => Some(numbers),
            InputKind::Image(_) | InputKind::Bytes(_) => None,
        }
    }

    /// Whether OpenCV's working type for arithmetic with this operand is `f32`, and not `f64`.
    pub(super) fn works_in_f32(&self, source: Depth, result: Depth) -> bool {
        let is_exact = !Depths::WIDE.contains(source) && (self.image().is_some() || is_float(source));
        is_exact && !matches!(result, Depth::U32 | Depth::F64)
    }

    /// Whether `f32` gives the bytes of `f64`, which cheaper GPUs lack the units for. With these numbers and `weights` every
    /// sum and dividend is a whole number below 2^24, any larger product saturates, and no quotient rounds onto a tie.
    pub(super) fn is_exact_in_f32(&self, source: Depth, result: Depth, weights: &[f64]) -> bool {
        let are_whole_within = |numbers: &[f64], most: f64| {
            numbers.iter().all(|number| number.abs() <= most && number.fract() == 0.0)
        };
        matches!(source, Depth::U16 | Depth::I16)
            && Depths::COUNTABLE.contains(result)
            && are_whole_within(self.listed().unwrap_or_default(), 65_536.0)
            && are_whole_within(weights, 127.0)
    }

    /// How many numbers it has for such `pixels`: one for all channels, or one for each.
    pub(super) fn checked_len(&self, pixels: PixelType) -> Result<usize> {
        match self.0 {
            InputKind::Image(_) => Err(Error::Unsupported { what: "an image in place of numbers" }),
            InputKind::Number(_) => Ok(1),
            InputKind::Numbers(numbers) => {
                check_per_channel("numbers for the image's channels", numbers.len(), pixels.channels)
                    .map(|()| numbers.len())
            }
            InputKind::Bytes(bytes) if bytes.len() == pixels.sample_bytes() => Ok(1),
            InputKind::Bytes(bytes) => {
                Error::check_length("bytes in the pixel", pixels.pixel_bytes(), bytes.len())
                    .map(|()| pixels.channels)
            }
        }
    }

    /// Refuses a number that an integer `depth` does not hold exactly.
    pub(super) fn check_exact(&self, depth: Depth) -> Result<()> {
        let is_lost =
            |number: &&f64| !is_float(depth) && f64::decode(number.encode(depth), depth) != **number;
        match self.listed().unwrap_or_default().iter().find(is_lost) {
            Some(&value) => Err(Error::InvalidSample { value, depth }),
            None => Ok(()),
        }
    }

    /// The value for a `channel` of this `depth`. An image has none, and gives 0.
    pub(super) fn number(&self, channel: usize, depth: Depth) -> f64 {
        match self.listed() {
            Some(numbers) => numbers[channel % numbers.len()],
            None => f64::decode(self.pattern(channel, depth), depth),
        }
    }

    /// The bits of [`number`](Self::number).
    pub(super) fn pattern(&self, channel: usize, depth: Depth) -> u64 {
        match self.0 {
            InputKind::Image(_) => 0,
            InputKind::Number(_) | InputKind::Numbers(_) => self.number(channel, depth).encode(depth),
            InputKind::Bytes(bytes) => {
                let sample = &bytes[channel * depth.bytes() % bytes.len()..][..depth.bytes()];
                sample.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
        }
    }
}
