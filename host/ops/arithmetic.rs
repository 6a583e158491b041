//! Sums, products and extremes of two operands.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::{Arithmetic, Combination, Real};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::WithNumber;

use super::{Call, Input, Operation};
use crate::Result;
use crate::job::{Map, SOURCE};

/// Adding this zero keeps the sign of either.
const NOTHING: f64 = -0.0;

/// [`Stream::add`](crate::Stream::add), with a result of this `depth`.
pub fn add<'a>(other: impl Into<Input<'a>>, depth: Depth) -> impl Operation {
    add_weighted(1.0, other, 1.0, NOTHING, depth)
}

/// [`Stream::subtract`](crate::Stream::subtract), with a result of this `depth`.
pub fn subtract<'a>(other: impl Into<Input<'a>>, depth: Depth) -> impl Operation {
    add_weighted(1.0, other, -1.0, NOTHING, depth)
}

/// [`Stream::subtract_from_scalar`](crate::Stream::subtract_from_scalar), with one number for all channels or one
/// for each, and a result of this `depth`.
pub fn subtract_from_scalar(numbers: &[f64], depth: Depth) -> impl Operation {
    add_weighted(-1.0, numbers, 1.0, NOTHING, depth)
}

/// [`Stream::add_weighted`](crate::Stream::add_weighted), with a result of this `depth`.
pub fn add_weighted<'a>(
    alpha: f64,
    other: impl Into<Input<'a>>,
    beta: f64,
    gamma: f64,
    depth: Depth,
) -> impl Operation {
    Combining { weights: [alpha, beta, gamma], depth: Some(depth), ..Combining::new(Combination::Sum, other) }
}

/// [`Stream::multiply`](crate::Stream::multiply), with a result of this `depth`.
pub fn multiply<'a>(other: impl Into<Input<'a>>, scale: f64, depth: Depth) -> impl Operation {
    Combining { weights: [scale; 3], depth: Some(depth), ..Combining::new(Combination::Product, other) }
}

/// [`Stream::absdiff`](crate::Stream::absdiff).
pub fn absdiff<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    Combining::new(Combination::Distance, other)
}

/// [`Stream::min`](crate::Stream::min).
pub fn min<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    Combining::new(Combination::Least, other)
}

/// [`Stream::max`](crate::Stream::max).
pub fn max<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    Combining::new(Combination::Greatest, other)
}

struct Combining<'a> {
    combination: Combination,
    other: Input<'a>,
    weights: [f64; 3],
    /// `None` for the source's.
    depth: Option<Depth>,
}

impl<'a> Combining<'a> {
    fn new(combination: Combination, other: impl Into<Input<'a>>) -> Self {
        Self { combination, other: other.into(), weights: [1.0, -1.0, NOTHING], depth: None }
    }

    fn run_in<W: Real>(&self, call: Call<'_>, depth: Depth) -> Result<()>
    where
        Arithmetic<W>: Compiled<2, Value = W, Constants = ()>,
        WithNumber<Arithmetic<W>>: Compiled<1>,
    {
        let Call { backend, pixel_type, .. } = call;
        let ([alpha, beta, gamma], result) = (self.weights.map(W::from_sample), pixel_type.with_depth(depth));
        let functor = Arithmetic { alpha, beta, gamma, combination: self.combination };
        if let Some(other) = self.other.image() {
            let other = call.image("second image", other, pixel_type)?;
            return backend.map(call.masked_target(result)?, Map::new(functor, [SOURCE, Some(other)]));
        }
        let functor = WithNumber { functor, numbers: self.other.numbers(pixel_type)?.map(W::from_sample) };
        backend.map(call.masked_target(result)?, Map::new(functor, [SOURCE]))
    }
}

impl Operation for Combining<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        call.check_depth(Depths::NUMBERS)?;
        let depth = self.depth.unwrap_or(call.pixel_type.depth);
        if self.other.works_in_f32(call.pixel_type.depth, depth) {
            self.run_in::<f32>(call, depth)
        } else {
            self.run_in::<f64>(call, depth)
        }
    }
}
