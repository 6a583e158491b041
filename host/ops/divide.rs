//! Saturating division.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::{Division, Real};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::{EitherWay, WithNumber};

use super::depths::SENSOR_DEPTHS;
use super::{Call, Divide, DynView, Input, Operation};
use crate::Result;
use crate::job::{Map, SOURCE};
use crate::layout::PixelType;

/// [`Stream::divide`](crate::Stream::divide), with a result of this `depth`.
pub fn divide<'a>(divisor: impl Into<Input<'a>>, settings: Divide, depth: Depth) -> impl Operation {
    Quotient { other: divisor.into(), is_reversed: false, settings, depth }
}

/// [`Stream::divide_scalar_by`](crate::Stream::divide_scalar_by), with one dividend for all channels or one for
/// each, and a result of this `depth`.
pub fn divide_scalar_by(dividend: &[f64], settings: Divide, depth: Depth) -> impl Operation {
    Quotient { other: dividend.into(), is_reversed: true, settings, depth }
}

/// [`Stream::divide_by_plane`](crate::Stream::divide_by_plane).
pub fn divide_by_plane<'a>(plane: impl Into<DynView<'a>>) -> impl Operation {
    OverPlane(plane.into())
}

struct Quotient<'a> {
    other: Input<'a>,
    /// The source is the divisor. The other operand is then numbers.
    is_reversed: bool,
    settings: Divide,
    depth: Depth,
}

impl Operation for Quotient<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        call.check_depth(Depths::NUMBERS)?;
        if self.other.works_in_f32(call.pixel_type.depth, self.depth) {
            self.run_in::<f32>(call)
        } else {
            self.run_in::<f64>(call)
        }
    }
}

impl Quotient<'_> {
    fn run_in<W: Real>(&self, call: Call<'_>) -> Result<()>
    where
        Division<W>: Compiled<2, Value = W, Constants = ()>,
        WithNumber<EitherWay<Division<W>>>: Compiled<1>,
    {
        let Call { backend, pixel_type, .. } = call;
        let (division, result) = (self.settings.division::<W>(), pixel_type.with_depth(self.depth));
        if let Some(divisor) = self.other.image() {
            let divisor = call.image("divisor", divisor, pixel_type)?;
            return backend.map(call.target(result)?, Map::new(division, [SOURCE, Some(divisor)]));
        }
        let functor = EitherWay { functor: division, is_reversed: self.is_reversed };
        let functor = WithNumber { functor, numbers: self.other.numbers(pixel_type)?.map(W::from_sample) };
        backend.map(call.target(result)?, Map::new(functor, [SOURCE]))
    }
}

struct OverPlane<'a>(DynView<'a>);

impl Operation for OverPlane<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(SENSOR_DEPTHS)?;
        let plane = call.image("plane", self.0, PixelType::new(Depth::F32, 1))?;
        backend
            .map(call.target(pixel_type)?, Map::new(Divide::new().division::<f32>(), [SOURCE, Some(plane)]))
    }
}
