//! The kernels that convert 8-bit colour. A launch has a thread per strip along x and a block per frame along y and z.

use super::{Packing, Plane, Sweep};
use crate::formula::color::Conversion;

pub const THREADS: u32 = 256;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Parameters {
    pub src: Plane,
    pub dst: Plane,
    /// Read only by a conversion that needs them, which copies them to shared memory.
    pub lab_tables: u64,
    pub height: u32,
    pub frames: u32,
    pub sweep: Sweep,
    /// The rows of a strip that are asked for ahead.
    pub strip_rows: u32,
    pub conversion: Conversion,
    pub is_blue_first: bool,
}

#[inline(always)]
pub const fn packing(channels: u32) -> Packing {
    Packing { element_bytes: channels, element_alignment: 1, len: 4 }
}

/// The pixels of a planar row that a thread takes at once.
pub const PLANAR_GROUP: u32 = 4;

/// For pictures whose channels follow each other as frames. Any number of blocks along x shares a picture.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Planes {
    pub src: Plane,
    pub dst: Plane,
    pub lab_tables: u64,
    pub width: u32,
    pub height: u32,
    pub pictures: u32,
    /// The groups of a row that are whole, if all planes of both sides are aligned for them, or else 0.
    pub aligned: u32,
    /// Of the source: 3 or 4.
    pub channels: u32,
    pub conversion: Conversion,
    pub is_blue_first: bool,
}
