//! And, or, xor and not, and the copying and filling that share their kernels.

use cutone_kernels::formula::bitwise::{Fill, Logic};
use cutone_kernels::formula::functor::WithNumber;

use super::{Call, Input, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};

/// [`Stream::bitwise_and`](crate::Stream::bitwise_and). A number must be a value of the source's depth.
pub fn bitwise_and<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    WithInput(Logic::AND, other.into())
}

/// [`Stream::bitwise_or`](crate::Stream::bitwise_or). A number must be a value of the source's depth.
pub fn bitwise_or<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    WithInput(Logic::OR, other.into())
}

/// [`Stream::bitwise_xor`](crate::Stream::bitwise_xor). A number must be a value of the source's depth.
pub fn bitwise_xor<'a>(other: impl Into<Input<'a>>) -> impl Operation {
    WithInput(Logic::XOR, other.into())
}

/// [`Stream::bitwise_not`](crate::Stream::bitwise_not).
pub fn bitwise_not() -> impl Operation {
    Inverting
}

/// [`Stream::copy`](crate::Stream::copy).
pub fn copy() -> impl Operation {
    Copying
}

/// [`Stream::fill`](crate::Stream::fill). A number must be a value of the source's depth. The source gives only
/// its shape and type, so this is mostly applied in place.
pub fn fill<'a>(value: impl Into<Input<'a>>) -> impl Operation {
    Filling(value.into())
}

/// A result of the source's type, which a mask can leave unwritten.
fn in_kind<'a>(src: &Subject<'_>) -> Outline<'a> {
    Outline::per_pixel(src.pixel_type).writing_under_mask()
}

#[derive(Clone, Copy)]
struct WithInput<'a>(Logic, Input<'a>);

impl Operation for WithInput<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let outline = in_kind(src).with_input(src, "second image", self.1)?;
        self.1.check_exact(src.pixel_type.depth).map(|()| outline)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (Self(functor, other), depth) = (*self, call.pixel_type().depth);
        if let [Some(other), ..] = call.operands {
            return call.backend.map_bits(call.target, Map::new(functor, [SOURCE, Some(other)]));
        }
        let numbers = call.per_channel(|channel| other.pattern(channel, depth));
        call.backend.map_bits(call.target, Map::new(WithNumber { functor, numbers }, [SOURCE]))
    }
}

struct Inverting;

impl Operation for Inverting {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Ok(in_kind(src))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        call.backend
            .map_bits(call.target, Map::new(WithNumber { functor: Logic::XOR, numbers: [!0; _] }, [SOURCE]))
    }
}

struct Copying;

impl Operation for Copying {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Ok(Outline { is_copy: true, ..in_kind(src) })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        call.backend.copy(call.target)
    }
}

struct Filling<'a>(Input<'a>);

impl Operation for Filling<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let outline = in_kind(src).with_numbers(src, self.0)?;
        self.0.check_exact(src.pixel_type.depth).map(|()| outline)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let functor = Fill(call.per_channel(|channel| self.0.pattern(channel, call.pixel_type().depth)));
        call.backend.map_bits(call.target, Map::new(functor, []))
    }
}
