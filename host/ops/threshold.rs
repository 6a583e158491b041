//! The binary threshold.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::Threshold;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::{Value, WithNumber};

use super::{Call, Form, Input, Operand, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};
use crate::pixel_type::is_float;

/// [`Stream::threshold`](crate::Stream::threshold). A number need not be a value of the source's depth.
pub fn threshold<'a>(level: impl Into<Input<'a>>) -> impl Operation {
    Above(level.into())
}

struct Above<'a>(Input<'a>);

impl Operation for Above<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let outline = Outline::per_pixel(src.pixel_type.with_depth(Depth::U8));
        match self.0.image() {
            Some(levels) => {
                Ok(outline.with(Operand::new("image of levels", levels, Form::Levels, src.pixel_type)))
            }
            None => outline.with_numbers(src, self.0),
        }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (level, pixels) = (self.0, call.pixel_type());
        let number = |channel| level.number(channel, pixels.depth);
        match (is_float(pixels.depth), pixels.is_wide()) {
            (true, true) => compare(call, u8::MAX.into(), number),
            (true, false) => compare(call, u8::MAX.into(), |channel| number(channel) as f32),
            // Rounding to f32 could lift a fraction to the next integer.
            (false, false) => compare(call, u8::MAX.into(), |channel| number(channel).floor() as f32),
            (false, true) => compare(call, u8::MAX.into(), |channel| match level.listed() {
                None => i64::decode(level.pattern(channel, pixels.depth), pixels.depth),
                Some(_) if number(channel).is_nan() => i64::MAX,
                Some(_) => number(channel).floor() as i64,
            }),
        }
    }
}

/// `level` gives that of each channel, unless the call has an image of them.
fn compare<W: Value>(call: Call<'_>, above: W, level: impl Fn(usize) -> W) -> Result<()>
where
    Threshold<W>: Compiled<2, Value = W, Constants = ()>,
    WithNumber<Threshold<W>>: Compiled<1>,
{
    let (functor, [levels, ..]) = (Threshold { above }, call.operands);
    if levels.is_some_and(|levels| levels.shape.area() > 1) {
        return call.backend.map(call.target, Map::new(functor, [SOURCE, levels]));
    }
    let functor = WithNumber { functor, numbers: call.per_channel(level) };
    call.backend.map(call.target, Map::new(functor, [SOURCE]).with_rows(levels))
}
