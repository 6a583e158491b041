//! And, or, xor and not, and the copying and filling that share their kernels.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::bitwise::{Fill, Logic, Patterns};
use cutone_kernels::formula::depth::Depths;
use cutone_kernels::formula::functor::WithNumber;

use super::{Call, Input, Operation};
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
    WithPatterns(Logic::XOR, [!0; MAX_CHANNELS])
}

/// [`Stream::copy`](crate::Stream::copy).
pub fn copy() -> impl Operation {
    WithPatterns(Logic::OR, [0; MAX_CHANNELS])
}

/// [`Stream::fill`](crate::Stream::fill). A number must be a value of the source's depth. The source gives only
/// its shape and type, so this is mostly applied in place.
pub fn fill<'a>(value: impl Into<Input<'a>>) -> impl Operation {
    Filling(value.into())
}

struct WithInput<'a>(Logic, Input<'a>);

impl Operation for WithInput<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Self(logic, other) = self;
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let Some(other) = other.image() else {
            return WithPatterns(*logic, other.patterns(pixel_type)?).run(call);
        };
        let other = call.image("second image", other, pixel_type)?;
        backend.map_bits(call.masked_target(pixel_type)?, Map::new(*logic, [SOURCE, Some(other)]))
    }
}

struct WithPatterns(Logic, Patterns);

impl Operation for WithPatterns {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let functor = WithNumber { functor: self.0, numbers: self.1 };
        backend.map_bits(call.masked_target(pixel_type)?, Map::new(functor, [SOURCE]))
    }
}

struct Filling<'a>(Input<'a>);

impl Operation for Filling<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let functor = Fill(self.0.patterns(pixel_type)?);
        backend.map_bits(call.masked_target(pixel_type)?, Map::new(functor, []))
    }
}
