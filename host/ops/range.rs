//! Percentiles, and the tone range between two of them.

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::Ends;
use cutone_kernels::formula::tone::is_range;

use super::depths::SENSOR_DEPTHS;
use super::summary::Counted;
use super::{AutoRange, Backend, Call, DynView, Operation, check_countable};
use crate::job::{Row, Source, Summary};
use crate::layout::PixelType;
use crate::runtime::{Region, Scratch};
use crate::{Error, Result, Shape};

/// [`Stream::percentiles`](crate::Stream::percentiles).
pub fn percentiles(percents: &[f64]) -> impl Operation {
    Percentiles(percents)
}

/// [`Stream::tone_range`](crate::Stream::tone_range).
pub fn tone_range(settings: AutoRange) -> impl Operation {
    Ranging(settings)
}

/// A [`ToneRange`](crate::traits::ToneRange): an `[f32; 2]`, an [`AutoRange`] or an image.
#[derive(Clone, Debug)]
pub struct DynRange<'a>(pub(super) RangeForm<'a>);

#[derive(Clone, Debug)]
pub(super) enum RangeForm<'a> {
    Own(AutoRange),
    Given(GivenRange<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum GivenRange<'a> {
    Numbers([f32; 2]),
    Image(DynView<'a>),
}

impl From<AutoRange> for DynRange<'_> {
    fn from(settings: AutoRange) -> Self {
        Self(RangeForm::Own(settings))
    }
}

impl From<[f32; 2]> for DynRange<'_> {
    fn from(numbers: [f32; 2]) -> Self {
        Self(RangeForm::Given(GivenRange::Numbers(numbers)))
    }
}

impl<'a, V: Into<DynView<'a>>> From<V> for DynRange<'a> {
    fn from(image: V) -> Self {
        Self(RangeForm::Given(GivenRange::Image(image.into())))
    }
}

impl<'a> GivenRange<'a> {
    /// Where a functor finds the range, and the rows that it reads for that.
    pub(super) fn checked(
        self,
        backend: Backend<'_>,
        pixels: PixelType,
        frames: usize,
    ) -> Result<(Ends, Option<Region<'a>>)> {
        match self {
            Self::Numbers(numbers) if is_range(numbers) => Ok((Ends { numbers, columns: 1 }, None)),
            Self::Numbers([low, high]) => Err(Error::InvalidToneRange { low, high }),
            Self::Image(image) => {
                let channels = if image.0.pixel_type.channels == 1 { 1 } else { pixels.channels };
                let rows = backend.checked(
                    "tone range",
                    image,
                    Shape::new(2, 1).with_frames(frames),
                    PixelType::new(Depth::F32, channels),
                )?;
                Ok((Ends { numbers: [0.0; 2], columns: channels as u32 }, Some(rows)))
            }
        }
    }
}

fn check_percents(percents: &[f64]) -> Result<()> {
    if let Some(&percent) = percents.iter().find(|percent| !(0.0..=100.0).contains(*percent)) {
        return Err(Error::InvalidPercentile { percent });
    }
    match percents.array_windows().find(|[previous, percent]| percent < previous) {
        Some(&[previous, percent]) => Err(Error::DecreasingPercentiles { percent, previous }),
        None if percents.is_empty() => Err(Error::Unsupported { what: "an empty list of percentiles" }),
        None => Ok(()),
    }
}

impl AutoRange {
    /// Checks the settings against the source, and takes the call's mask.
    pub(super) fn checked<'a>(&self, call: &mut Call<'a>) -> Result<(Counted<'a>, Summary<'static>)> {
        let summary = self.summary(call.pixel_type, call.shape)?;
        Ok((Counted { mask: call.take_count_mask()?, is_pooled: self.get_joint_frames() }, summary))
    }

    /// Checks the settings against such a source.
    pub(super) fn summary(&self, pixels: PixelType, shape: Shape) -> Result<Summary<'static>> {
        let ((low, high), are_joined) = (self.get_percentiles(), self.get_joint_channels());
        let channels = pixels.changed_channels(self.get_keep_alpha());
        check_percents(&[low, high])?;
        pixels.check_depth("source", SENSOR_DEPTHS)?;
        check_countable("pixels in a frame to count", shape.area())?;
        let planes =
            if are_joined { channels } else { 1 } * if self.get_joint_frames() { shape.frames } else { 1 };
        check_countable("samples that share a tone range", shape.area() * planes)?;
        Ok(Summary::ToneRange { percents: [low, high], channels, are_joined })
    }
}

struct Percentiles<'a>(&'a [f64]);

impl Operation for Percentiles<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, pixel_type, summary) = (call.backend, call.pixel_type, Summary::Percentiles(self.0));
        check_percents(self.0)?;
        call.check_depth(SENSOR_DEPTHS)?;
        let (src, dst) = call.row_per_frame(summary.row(pixel_type))?;
        backend.summarise(src, summary, dst, &mut Scratch::of(backend.queue)?.buffers)
    }
}

struct Ranging(AutoRange);

impl Operation for Ranging {
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, shape, .. } = call;
        let (Counted { mask, is_pooled }, summary) = self.0.checked(&mut call)?;
        let Row(width, result) = summary.row(pixel_type);
        let (src, dst) =
            call.counted_into((width, 1, if is_pooled { 1 } else { shape.frames }).into(), result)?;
        let src = Source { count_mask: mask, is_pooled, ..src };
        backend.summarise(src, summary, dst, &mut Scratch::of(backend.queue)?.buffers)
    }
}
