//! Percentiles, and the tone range between two of them.

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::Ends;
use cutone_kernels::formula::tone::is_range;

use super::depths::SENSOR_DEPTHS;
use super::operands::OperandChannels;
use super::{
    AutoRange, Call, ChannelUse, DynOperand, Form, Operand, Operation, Outline, Reach, Subject,
    check_countable,
};
use crate::job::Summary;
use crate::layout::PixelType;
use crate::runtime::{Region, Scratch};
use crate::{Error, Result};

/// [`Stream::percentiles`](crate::Stream::percentiles).
pub fn percentiles(percents: &[f64]) -> impl Operation {
    Percentiles(percents)
}

/// [`Stream::tone_range`](crate::Stream::tone_range).
pub fn tone_range(settings: AutoRange) -> impl Operation {
    Ranging(settings)
}

/// A [`ToneRange`](crate::traits::ToneRange): an `[f32; 2]`, an [`AutoRange`], or an image or an array like
/// the result of [`tone_range`].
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
    Image(DynOperand<'a>),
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

impl<'a, V: Into<DynOperand<'a>>> From<V> for DynRange<'a> {
    fn from(image: V) -> Self {
        Self(RangeForm::Given(GivenRange::Image(image.into())))
    }
}

impl<'a> GivenRange<'a> {
    /// Checks numbers, and says what an image must be for such `pixels`.
    pub(super) fn operand(self, pixels: PixelType) -> Result<Option<Operand<'a>>> {
        match self {
            Self::Numbers(numbers) if is_range(numbers) => Ok(None),
            Self::Numbers([low, high]) => Err(Error::InvalidToneRange { low, high }),
            Self::Image(image) => {
                let rows = Operand::new("tone range", image, Form::Row(2), pixels.with_depth(Depth::F32));
                Ok(Some(Operand { channels: OperandChannels::OneOrAll, ..rows }))
            }
        }
    }

    /// Where a functor finds the range, given the `rows` that its operand has become.
    pub(super) fn ends(self, rows: Option<Region<'_>>) -> Ends {
        let numbers = if let Self::Numbers(numbers) = self { numbers } else { [0.0; 2] };
        Ends { numbers, columns: rows.map_or(1, |rows| rows.pixel_type.channels as u32) }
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
    /// Checks the settings against the source, for a `result` that follows from its range.
    pub(super) fn outline<'a>(
        &self,
        src: &Subject<'_>,
        result: PixelType,
        form: Form,
    ) -> Result<Outline<'a>> {
        let ((low, high), joins_pictures) = (self.get_percentiles(), self.get_joint_frames());
        check_percents(&[low, high])?;
        src.check_depth(SENSOR_DEPTHS)?;
        let mut outline = Outline::counting(src, result, form)?.keeping_alpha(src, self.get_keep_alpha());
        let mut sharing = src.counted_pixels() * if joins_pictures { src.pictures } else { 1 };
        if self.get_joint_channels() {
            let joined = src.pixel_type.changed_channels(self.get_keep_alpha());
            (outline.channels, sharing) = (ChannelUse::Joined(joined), sharing * joined);
        }
        check_countable("samples that share a tone range", sharing)?;
        Ok(Outline { reach: Reach::PooledCounts, joins_pictures, ..outline })
    }

    pub(super) fn summary(&self, call: &Call<'_>) -> Summary<'static> {
        let (percents, channels) =
            (self.get_percentiles().into(), call.changed_channels(self.get_keep_alpha()));
        Summary::ToneRange { percents, channels, are_joined: self.get_joint_channels() }
    }
}

fn summarise(call: Call<'_>, summary: Summary<'_>) -> Result<()> {
    let (backend, (src, dst)) = (call.backend, call.into_counted());
    backend.summarise(src, summary, dst, &mut Scratch::of(backend.queue)?.buffers)
}

struct Percentiles<'a>(&'a [f64]);

impl Operation for Percentiles<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        check_percents(self.0)?;
        src.check_depth(SENSOR_DEPTHS)?;
        Ok(Outline {
            reach: Reach::PooledCounts,
            ..Outline::counting(src, src.pixel_type, Form::Row(self.0.len()))?
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        summarise(call, Summary::Percentiles(self.0))
    }
}

struct Ranging(AutoRange);

impl Operation for Ranging {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        self.0.outline(src, src.pixel_type.with_depth(Depth::F32), Form::Row(2))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let summary = self.0.summary(&call);
        summarise(call, summary)
    }
}
