//! The depths that several operations take.

use cutone_kernels::formula::depth::{Depth, Depths};

/// Those with few enough values to count each one.
pub const TONE_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16]);
/// What a table or a stretch can give.
pub const ENTRY_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16, Depth::F32]);
/// What cameras and scanners give.
pub const SENSOR_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16, Depth::I16, Depth::F32]);
