//! The linear stretch over a tone range.

use std::marker::PhantomData;

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::{Ends, FloatStretch, Stretch};
use cutone_kernels::formula::tone::whole_range;

use super::depths::{ENTRY_DEPTHS, SENSOR_DEPTHS};
use super::range::RangeForm;
use super::summary::{Counted, map_by_summary};
use super::{Call, DynRange, Form, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};
use crate::runtime::Region;

/// [`Stream::stretch_over`](crate::Stream::stretch_over), with a result of this `depth`. Over an
/// [`AutoRange`](crate::AutoRange) it is also [`Stream::stretch`](crate::Stream::stretch).
pub fn stretch<'a>(range: impl Into<DynRange<'a>>, depth: impl Into<Option<Depth>>) -> impl Operation {
    Stretching { range: range.into(), depth: depth.into() }
}

struct Stretching<'a> {
    range: DynRange<'a>,
    depth: Option<Depth>,
}

impl Operation for Stretching<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let result = src.tones(self.depth);
        src.check_depth(SENSOR_DEPTHS)?;
        result.check_depth("result", ENTRY_DEPTHS)?;
        match &self.range.0 {
            RangeForm::Own(settings) => settings.outline(src, result, Form::Image),
            RangeForm::Given(range) => Ok(Outline::per_pixel(result).with(range.operand(src.pixel_type)?)),
        }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, pixel_type, result) = (call.backend, call.pixel_type(), call.result());
        let ([rows, ..], channels) = (call.operands, pixel_type.channels as u32);
        let in_floats = |ends| Map::new(FloatStretch { ends, top: whole_range(result.depth)[1] }, [SOURCE]);
        let counting = match &self.range.0 {
            RangeForm::Own(settings) => {
                (Counted { mask: call.count_mask, is_pooled: call.is_pooled }, settings.summary(&call))
            }
            RangeForm::Given(range) => {
                return backend.map(call.target, in_floats(range.ends(rows)).with_rows(rows));
            }
        };
        map_by_summary(backend, call.target, counting, |target, ranges| {
            match (pixel_type.depth, result.depth) {
                // A quotient of small integers is the same in f32 as in f64, rounded to f32.
                (Depth::F32, _) | (_, Depth::F32) => backend.map(
                    target,
                    in_floats(Ends { numbers: [0.0; 2], columns: channels }).with_rows(Some(ranges)),
                ),
                (_, Depth::U8) => backend.map(target, ramps::<u8>(channels, ranges)),
                _ => backend.map(target, ramps::<u16>(channels, ranges)),
            }
        })
    }
}

fn ramps<D>(channels: u32, ranges: Region<'_>) -> Map<'_, Stretch<D>, 1> {
    Map::new(Stretch { channels, result: PhantomData }, [SOURCE]).with_rows(Some(ranges))
}
