//! The arithmetic of every operation, in one place for the kernels and the CPU loops.

pub mod adjust;
pub mod arithmetic;
pub mod bins;
pub mod bitwise;
pub mod clahe;
pub mod color;
pub mod continuous;
pub mod curve;
pub mod depth;
pub mod float_color;
pub mod functor;
pub mod halves;
pub mod mapping;
pub mod moments;
pub mod number;
pub mod order;
pub mod otsu;
pub mod range;
pub mod selection;
pub mod tile_table;
pub mod tone;
pub mod video;

pub const MAX_CHANNELS: usize = 4;
