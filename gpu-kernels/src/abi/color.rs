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
