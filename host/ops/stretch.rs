//! The linear stretch over a tone range.

use std::marker::PhantomData;

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::ExactStretch;
use cutone_kernels::formula::range::{Ends, Toned, whole_range};
use cutone_kernels::formula::selection::Goal;

use super::Method;
use super::range::RangeForm;
use super::summary::{Counted, map_by_summary};
use super::{Call, DynRange, Form, Operation, Outline, Subject};
use crate::job::{Map, SOURCE, Summary, Target, ToneRanges};
use crate::layout::PixelType;
use crate::runtime::Region;
use crate::{Error, Result};

/// A [tone range](crate::traits::ToneRange) with the settings of [`Stream::stretch_over`](crate::Stream::stretch_over),
/// which checks them.
///
/// ```
/// # use cutone::{AutoRange, Stretch};
/// let limited_range_video = Stretch::over(AutoRange::new().percentiles(1.0, 99.0)).to(16.0, 235.0);
/// let inverted_x_ray = Stretch::over([300.0, 3800.0]).to(255.0, 0.0);
/// let for_a_model = Stretch::over(AutoRange::new().percentiles(0.5, 99.5)).clip(false);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stretch<'a> {
    range: DynRange<'a>,
    to: Option<[f64; 2]>,
    clips: bool,
    keep_alpha: Option<bool>,
}

impl<'a> Stretch<'a> {
    /// From the `range` to the whole of an integer type, or to 0 to 1 in a float.
    pub fn over(range: impl Into<DynRange<'a>>) -> Self {
        Self { range: range.into(), to: None, clips: true, keep_alpha: None }
    }

    /// What the range's low and high end become. If they fall, the picture is inverted.
    pub fn to(self, start: f64, end: f64) -> Self {
        Self { to: Some([start, end]), ..self }
    }

    /// Whether values beyond the range become its ends, as they do by default. If not, they go on along the line, as
    /// far as the result's type allows.
    pub fn clip(self, clips: bool) -> Self {
        Self { clips, ..self }
    }

    /// As [`AutoRange::keep_alpha`](crate::AutoRange::keep_alpha), for any range.
    pub fn keep_alpha(self, keep_alpha: bool) -> Self {
        Self { keep_alpha: Some(keep_alpha), ..self }
    }
}

impl Stretch<'_> {
    /// The same for a `source` whose own range has been found, with the bytes that finding it would give.
    pub(crate) fn over_found(&self, ends: [f64; 2], source: PixelType, result: Depth) -> Stretch<'static> {
        let depth = if self.is_exact(source, result) { Depth::F64 } else { source.range().depth };
        Stretch { range: DynRange::found(ends, depth), to: self.to, clips: self.clips, keep_alpha: None }
    }

    /// Whether the rule over a source's own range is that of `f64`, for which integers serve.
    fn is_exact(&self, source: PixelType, result: Depth) -> bool {
        let is_whole = self.to.is_none_or(|to| to == whole_range::<f64>(result));
        source.is_countable() && is_whole && matches!(result, Depth::U8 | Depth::U16)
    }
}

impl<'a, R: Into<DynRange<'a>>> From<R> for Stretch<'a> {
    fn from(range: R) -> Self {
        Self::over(range)
    }
}

/// [`Stream::stretch_over`](crate::Stream::stretch_over), with a result of this `depth`. Over an
/// [`AutoRange`](crate::AutoRange) it is also [`Stream::stretch`](crate::Stream::stretch).
pub fn stretch<'a>(settings: impl Into<Stretch<'a>>, depth: impl Into<Option<Depth>>) -> impl Operation {
    Stretching { settings: settings.into(), depth: depth.into() }
}

struct Stretching<'a> {
    settings: Stretch<'a>,
    depth: Option<Depth>,
}

impl Operation for Stretching<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (Stretch { range, to, keep_alpha, .. }, result) = (&self.settings, src.tones(self.depth)?);
        if let Some(&value) = to.iter().flatten().find(|end| !(**end as f32 * 2.0).is_finite()) {
            return Err(Error::InvalidSetting {
                setting: "end to stretch to",
                value,
                expected: "finite, and within 1e38",
            });
        }
        match &range.0 {
            RangeForm::Own(own) => {
                own.outline(src, src.toned_channels(keep_alpha.or(own.keep_alpha)), result, Form::Image)
            }
            RangeForm::Given(range) => Ok(Outline::per_pixel(result)
                .toning(src, src.toned_channels(*keep_alpha))
                .with(range.operand(src.pixel_type)?)),
        }
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        match &self.settings.range.0 {
            RangeForm::Own(own) => Method::Stretch(&self.settings, own),
            RangeForm::Given(_) => Method::Plain,
        }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, pixels, result) = (call.backend, call.pixel_type(), call.result());
        let (whole @ [_, top], clips) = (whole_range(result.depth), self.settings.clips);
        let (to, toned) =
            (self.settings.to.unwrap_or(whole), Toned::new(call.toned_channels(), pixels.depth));
        let in_floats = |target: Target<'_>, ranges: ToneRanges<'_>, needs_f64: bool| match needs_f64
            || pixels.is_wide()
            || result.is_wide()
        {
            true => backend.map(target, ranges.stretch::<f64>(to, top, clips)),
            false => backend.map(target, ranges.stretch::<f32>(to, top, clips)),
        };
        let search = match &self.settings.range.0 {
            RangeForm::Own(own) => own.search(&call, Goal::Extremes),
            RangeForm::Given(range) => {
                let [rows, ..] = call.operands;
                return in_floats(
                    call.target,
                    ToneRanges { ends: range.ends(rows), rows, toned },
                    range.needs_f64(),
                );
            }
        };
        let counted = Counted { mask: call.count_mask, is_pooled: call.is_pooled };
        let is_exact = self.settings.is_exact(pixels, result.depth);
        map_by_summary(backend, call.target, (counted, Summary::ToneRange(search)), |target, rows| {
            match result.depth {
                Depth::U8 if is_exact => backend.map(target, ramps::<u8>(rows)),
                Depth::U16 if is_exact => backend.map(target, ramps::<u16>(rows)),
                _ => in_floats(
                    target,
                    ToneRanges { ends: Ends::in_rows(pixels.channels), rows: Some(rows), toned },
                    false,
                ),
            }
        })
    }
}

fn ramps<D>(ranges: Region<'_>) -> Map<'_, ExactStretch<D>, 1> {
    let functor = ExactStretch { channels: ranges.pixel_type.channels as u32, result: PhantomData };
    Map::new(functor, [SOURCE]).with_rows(Some(ranges))
}
