//! The arithmetic of every operation, in one place for the kernels and the CPU loops.

pub mod arithmetic;
pub mod bins;
pub mod bitwise;
pub mod clahe;
pub mod color;
pub mod continuous;
pub mod depth;
pub mod functor;
pub mod mapping;
pub mod moments;
pub mod number;
pub mod order;
pub mod otsu;
pub mod tile_table;
pub mod tone;

pub const MAX_CHANNELS: usize = 4;
