//! The depths that several operations take, and what their refusals suggest.

use cutone_kernels::formula::depth::{Depth, Depths};

/// Arithmetic works in `f64` at most, which would round an `i64`.
pub const ARITHMETIC_DEPTHS: Depths = Depths::ALL.without(Depths::of(&[Depth::I64]));
/// What cameras and scanners give, and the halves.
pub const SENSOR_DEPTHS: Depths = Depths::NARROW.without(Depths::of(&[Depth::I8]));
/// Those of a caller's counts.
pub const COUNT_DEPTHS: Depths = Depths::WIDE.without(Depths::FLOATS);

pub const CONVERT: &str = "`convert_scale` gives another type";
