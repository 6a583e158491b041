//! The binary threshold.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::{Real, Threshold};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::WithNumber;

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
        src.check_depth(Depths::NUMBERS)?;
        let outline = Outline::per_pixel(src.pixel_type.with_depth(Depth::U8));
        match self.0.image() {
            Some(levels) => {
                Ok(outline.with(Operand::new("image of levels", levels, Form::Levels, src.pixel_type)))
            }
            None => outline.with_numbers(src, self.0),
        }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        if matches!(call.pixel_type().depth, Depth::I32 | Depth::F64) {
            self.run_in::<f64>(call)
        } else {
            self.run_in::<f32>(call)
        }
    }
}

impl Above<'_> {
    fn run_in<W: Real>(&self, call: Call<'_>) -> Result<()>
    where
        Threshold<W>: Compiled<2, Value = W, Constants = ()>,
        WithNumber<Threshold<W>>: Compiled<1>,
    {
        let (functor, depth) = (Threshold { above: W::from_sample(u8::MAX) }, call.pixel_type().depth);
        let [levels, ..] = call.operands;
        if levels.is_some_and(|levels| levels.shape.area() > 1) {
            return call.backend.map(call.target, Map::new(functor, [SOURCE, levels]));
        }
        let numbers = call.per_channel(|channel| self.0.number(channel, depth));
        // Rounding to f32 could lift a fraction to the next integer.
        let numbers = if is_float(depth) { numbers } else { numbers.map(f64::floor) };
        let functor = WithNumber { functor, numbers: numbers.map(W::from_sample) };
        call.backend.map(call.target, Map::new(functor, [SOURCE]).with_rows(levels))
    }
}
