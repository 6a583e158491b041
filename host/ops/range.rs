//! Percentiles, and the tone range between two of them.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::range::{Ends, cast, is_range};
use cutone_kernels::formula::selection::Goal;

use super::Method;
use super::operands::OperandChannels;
use super::{AutoRange, Call, ChannelUse, DynOperand, Form, Operand, Operation, Outline, Reach, Subject};
use crate::job::{RangeSearch, Summary};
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

/// A [`ToneRange`](crate::traits::ToneRange): two `f32` or `f64`, an [`AutoRange`], or an image or an array like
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
    Numbers([f64; 2]),
    /// Numbers that stand for a pair of this type on the device, and so need not be a range.
    Found([f64; 2], Depth),

    Image(DynOperand<'a>),
}

impl From<AutoRange> for DynRange<'_> {
    fn from(settings: AutoRange) -> Self {
        Self(RangeForm::Own(settings))
    }
}

impl From<[f32; 2]> for DynRange<'_> {
    fn from(numbers: [f32; 2]) -> Self {
        numbers.map(f64::from).into()
    }
}

impl From<[f64; 2]> for DynRange<'_> {
    fn from(numbers: [f64; 2]) -> Self {
        Self(RangeForm::Given(GivenRange::Numbers(numbers)))
    }
}

impl<'a, V: Into<DynOperand<'a>>> From<V> for DynRange<'a> {
    fn from(image: V) -> Self {
        Self(RangeForm::Given(GivenRange::Image(image.into())))
    }
}

impl DynRange<'_> {
    pub(crate) fn found(ends: [f64; 2], depth: Depth) -> Self {
        Self(RangeForm::Given(GivenRange::Found(ends, depth)))
    }
}

impl<'a> GivenRange<'a> {
    /// Checks numbers, and says what an image must be for such `pixels`.
    pub(super) fn operand(self, pixels: PixelType) -> Result<Option<Operand<'a>>> {
        match self {
            Self::Found(..) => Ok(None),
            Self::Numbers(numbers) if is_range(numbers) => Ok(None),
            Self::Numbers([low, high]) => Err(Error::InvalidToneRange { low: low as f32, high: high as f32 }),
            Self::Image(image) => {
                let found = image.pixel_type();
                found.check_depth("tone range", Depths::of(&[Depth::F32, Depth::F64]))?;
                let rows = Operand::new("tone range", image, Form::Row(2), pixels.with_depth(found.depth));
                Ok(Some(Operand { channels: OperandChannels::OneOrAll, ..rows }))
            }
        }
    }

    /// Whether `f32` would not do for it.
    pub(super) fn needs_f64(self) -> bool {
        match self {
            Self::Numbers(numbers) => !is_range::<f32>(cast(numbers)),
            Self::Found(_, depth) => depth == Depth::F64,
            Self::Image(image) => image.pixel_type().is_wide(),
        }
    }

    /// Where a functor finds the range, given the `rows` that its operand has become.
    pub(super) fn ends(self, rows: Option<Region<'_>>) -> Ends {
        let numbers =
            if let Self::Numbers(numbers) | Self::Found(numbers, _) = self { numbers } else { [0.0; 2] };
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
    /// Checks the settings against the source, for a `result` that follows from the range of its `toned` channels.
    pub(super) fn outline<'a>(
        &self,
        src: &Subject<'_>,
        toned: usize,
        result: PixelType,
        form: Form,
    ) -> Result<Outline<'a>> {
        let (pairs, joins_pictures) = (self.pairs().unwrap_or(&[(0.0, 100.0)]), self.get_joint_frames());
        pairs.iter().try_for_each(|&(low, high)| check_percents(&[low, high]))?;
        // Alpha needs no percentiles.
        let len = if pairs.len() == toned && toned > 1 { src.pixel_type.channels } else { pairs.len() };
        let mut outline = Outline::counting(src, result, form)?.toning(src, toned).with_list(
            src,
            "percentiles for the image's channels",
            len,
        )?;
        let mut sharing = src.counted_pixels() * if joins_pictures { src.pictures } else { 1 };
        if self.get_joint_channels() {
            if len > 1 {
                return Err(Error::Unsupported {
                    what: "a percentile for each of several channels that share a range",
                });
            }
            (outline.channels, sharing) = (ChannelUse::Joined(toned), sharing * toned);
        }
        src.check_counted("samples that share a tone range", sharing)?;
        Ok(Outline { reach: Reach::PooledCounts, joins_pictures, ..outline })
    }

    /// The percentiles of a channel.
    pub(crate) fn percents(&self, channel: usize) -> [f64; 2] {
        self.pairs().map_or([0.0, 100.0], |pairs| pairs[channel % pairs.len()].into())
    }

    /// What is searched for. With no percentiles, that is the `plain` goal.
    pub(crate) fn goal(&self, plain: Goal) -> Goal {
        match self.pairs() {
            None if self.is_robust() => Goal::OwnRange,
            None => plain,
            Some(pairs) if pairs.iter().all(|&pair| pair == (0.0, 100.0)) => Goal::Extremes,
            Some(_) => Goal::Range,
        }
    }

    pub(super) fn search(&self, call: &Call<'_>, plain: Goal) -> RangeSearch {
        let (goal, percents) = (self.goal(plain), call.per_channel(|channel| self.percents(channel)));
        let search = RangeSearch::new(goal, call.toned_channels());
        RangeSearch { percents, are_joined: self.get_joint_channels(), falls_back: true, ..search }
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

        Ok(Outline {
            reach: Reach::PooledCounts,
            ..Outline::counting(src, src.pixel_type, Form::Row(self.0.len()))?
        })
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Percentiles(self.0)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        summarise(call, Summary::Percentiles(self.0))
    }
}

struct Ranging(AutoRange);

impl Operation for Ranging {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        self.0.outline(src, src.toned_channels(self.0.keep_alpha), src.pixel_type.range(), Form::Row(2))
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Range(&self.0)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let summary = Summary::ToneRange(self.0.search(&call, Goal::Extremes));
        summarise(call, summary)
    }
}
