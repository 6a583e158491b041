//! Sums, products and extremes of two operands.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::{Arithmetic, Combination, Real};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::WithNumber;

use super::{Call, Input, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};

/// Adding this zero keeps the sign of either.
const NOTHING: f64 = -0.0;

/// [`Stream::add`](crate::Stream::add), with a result of this `depth`.
pub fn add<'a>(other: impl Into<Input<'a>>, depth: impl Into<Option<Depth>>) -> impl Operation {
    add_weighted(1.0, other, 1.0, NOTHING, depth)
}

/// [`Stream::subtract`](crate::Stream::subtract), with a result of this `depth`.
pub fn subtract<'a>(other: impl Into<Input<'a>>, depth: impl Into<Option<Depth>>) -> impl Operation {
    add_weighted(1.0, other, -1.0, NOTHING, depth)
}

/// [`Stream::subtract_from_scalar`](crate::Stream::subtract_from_scalar), with one number for all channels or one
/// for each, and a result of this `depth`.
pub fn subtract_from_scalar(numbers: &[f64], depth: impl Into<Option<Depth>>) -> impl Operation {
    add_weighted(-1.0, numbers, 1.0, NOTHING, depth)
}

/// [`Stream::add_weighted`](crate::Stream::add_weighted), with a result of this `depth`.
pub fn add_weighted<'a>(
    alpha: f64,
    other: impl Into<Input<'a>>,
    beta: f64,
    gamma: f64,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Combining {
        weights: [alpha, beta, gamma],
        depth: depth.into(),
        ..Combining::new(Combination::Sum, other)
    }
}

/// [`Stream::multiply`](crate::Stream::multiply), with a result of this `depth`.
pub fn multiply<'a>(
    other: impl Into<Input<'a>>,
    scale: f64,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Combining { weights: [scale; 3], depth: depth.into(), ..Combining::new(Combination::Product, other) }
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
    depth: Option<Depth>,
}

impl<'a> Combining<'a> {
    fn new(combination: Combination, other: impl Into<Input<'a>>) -> Self {
        Self { combination, other: other.into(), weights: [1.0, -1.0, NOTHING], depth: None }
    }

    fn run_in<W: Real>(&self, call: Call<'_>) -> Result<()>
    where
        Arithmetic<W>: Compiled<2, Value = W, Constants = ()>,
        WithNumber<Arithmetic<W>>: Compiled<1>,
    {
        let ([alpha, beta, gamma], depth) = (self.weights.map(W::from_sample), call.pixel_type().depth);
        let functor = Arithmetic { alpha, beta, gamma, combination: self.combination };
        if let [Some(other), ..] = call.operands {
            return call.backend.map(call.target, Map::new(functor, [SOURCE, Some(other)]));
        }
        let numbers = call.per_channel(|channel| W::from_sample(self.other.number(channel, depth)));
        call.backend.map(call.target, Map::new(WithNumber { functor, numbers }, [SOURCE]))
    }
}

impl Operation for Combining<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Outline::of_arithmetic(src, self.depth)?.writing_under_mask().with_input(
            src,
            "second image",
            self.other,
        )
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (source, result) = (call.pixel_type().depth, call.result().depth);
        if self.other.works_in_f32(source, result)
            || self.other.is_exact_in_f32(source, result, &self.weights)
        {
            self.run_in::<f32>(call)
        } else {
            self.run_in::<f64>(call)
        }
    }
}
