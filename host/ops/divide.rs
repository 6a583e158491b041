//! Saturating division.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::{Division, Real};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::{EitherWay, WithNumber};

use super::depths::{CONVERT, SENSOR_DEPTHS};
use super::{Call, Divide, DynOperand, Form, Input, Operand, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};

/// [`Stream::divide`](crate::Stream::divide), with a result of this `depth`.
pub fn divide<'a>(
    divisor: impl Into<Input<'a>>,
    settings: Divide,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Quotient { other: divisor.into(), is_reversed: false, settings, depth: depth.into() }
}

/// [`Stream::divide_scalar_by`](crate::Stream::divide_scalar_by), with one dividend for all channels or one for
/// each, and a result of this `depth`.
pub fn divide_scalar_by(
    dividend: &[f64],
    settings: Divide,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Quotient { other: dividend.into(), is_reversed: true, settings, depth: depth.into() }
}

/// [`Stream::divide_by_plane`](crate::Stream::divide_by_plane).
pub fn divide_by_plane<'a>(plane: impl Into<DynOperand<'a>>) -> impl Operation {
    OverPlane(plane.into())
}

struct Quotient<'a> {
    other: Input<'a>,
    /// The source is the divisor. The other operand is then numbers.
    is_reversed: bool,
    settings: Divide,
    depth: Option<Depth>,
}

impl Operation for Quotient<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Outline::of_arithmetic(src, self.depth)?.with_input(src, "divisor", self.other)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (source, result, scale) =
            (call.pixel_type().depth, call.result().depth, self.settings.division::<f64>().scale);
        if self.other.works_in_f32(source, result) || self.other.is_exact_in_f32(source, result, &[scale]) {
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
        let (division, depth) = (self.settings.division::<W>(), call.pixel_type().depth);
        if let [Some(divisor), ..] = call.operands {
            return call.backend.map(call.target, Map::new(division, [SOURCE, Some(divisor)]));
        }
        let functor = EitherWay { functor: division, is_reversed: self.is_reversed };
        let numbers = call.per_channel(|channel| W::from_sample(self.other.number(channel, depth)));
        call.backend.map(call.target, Map::new(WithNumber { functor, numbers }, [SOURCE]))
    }
}

struct OverPlane<'a>(DynOperand<'a>);

impl Operation for OverPlane<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        src.check_depth(SENSOR_DEPTHS, CONVERT)?;
        Ok(Outline::per_pixel(src.pixel_type).with(Operand::plane("plane", self.0, Form::Image, Depth::F32)))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        call.backend.map(call.target, Map::new(Divide::new().division::<f32>(), [SOURCE, call.operands[0]]))
    }
}
