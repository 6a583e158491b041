//! The binary threshold.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::{Real, Threshold};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::WithNumber;

use super::{Call, Input, Operation};
use crate::job::{Map, SOURCE};
use crate::pixel_type::is_float;
use crate::{Result, Shape};

/// [`Stream::threshold`](crate::Stream::threshold). A number need not be a value of the source's depth.
pub fn threshold<'a>(level: impl Into<Input<'a>>) -> impl Operation {
    Above(level.into())
}

struct Above<'a>(Input<'a>);

impl Operation for Above<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        call.check_depth(Depths::NUMBERS)?;
        if matches!(call.pixel_type.depth, Depth::I32 | Depth::F64) {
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
        let Call { backend, pixel_type, .. } = call;
        let (functor, result) =
            (Threshold { above: W::from_sample(u8::MAX) }, pixel_type.with_depth(Depth::U8));
        let (levels, rows) = match self.0.image() {
            Some(image) if image.0.shape.area() > 1 => {
                let levels = call.image("image of levels", image, pixel_type)?;
                return backend.map(call.target(result)?, Map::new(functor, [SOURCE, Some(levels)]));
            }
            Some(image) => (
                [0.0; MAX_CHANNELS],
                Some(call.operand("image of levels", image, Shape::new(1, 1), pixel_type)?),
            ),
            None => (self.0.numbers(pixel_type)?, None),
        };
        // Rounding to f32 could lift a fraction to the next integer.
        let levels = if is_float(pixel_type.depth) { levels } else { levels.map(f64::floor) };
        let functor = WithNumber { functor, numbers: levels.map(W::from_sample) };
        backend.map(call.target(result)?, Map::new(functor, [SOURCE]).with_rows(rows))
    }
}
