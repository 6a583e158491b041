//! The kernels that turn full histograms into tables and levels. Along x each has a block per histogram.

use super::{Plane, WARP};
use crate::formula::tone::Percent;

pub const THREADS: u32 = 1024;
/// More would leave a thread too few registers for the `f64` arithmetic.
pub const OTSU_THREADS: u32 = 512;
/// The shared memory of a block-wide scan: a sum per warp, and a word to broadcast through.
pub const SCAN_BYTES: u32 = 8 * WARP + 16;
pub const PERCENTILES_PER_LAUNCH: usize = 4;

/// The shared memory of Otsu's kernel.
pub struct OtsuMemory;

impl OtsuMemory {
    /// Four words per warp.
    pub const EXCHANGE_AT: u32 = 0;
    /// A bit per thread, set if its levels have pixels.
    pub const OCCUPIED_AT: u32 = 16 * WARP;
    pub const BYTES: u32 = Self::OCCUPIED_AT + 4 * WARP;
}

/// One row per frame, with a count for each value of each channel in turn.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Histograms {
    pub plane: Plane,
    pub channels: u32,
    /// 1 or 2, for 256 or 65,536 values.
    pub sample_bytes: u32,
    /// 4 or 8.
    pub count_bytes: u32,
    /// What the samples that are written differ in from their bins: the sign bit, if they have one.
    pub flipped_bits: u32,
}

impl Histograms {
    #[inline(always)]
    pub const fn bins(&self) -> u32 {
        1 << (8 * self.sample_bytes)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Reduction {
    pub counts: Histograms,
    pub dst: Plane,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Percentiles {
    pub counts: Histograms,
    /// A pixel per percentile.
    pub dst: Plane,
    pub percents: [Percent; PERCENTILES_PER_LAUNCH],
    pub len: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ToneTabling {
    /// Running totals, like `reference`.
    pub totals: Histograms,
    /// Without one, the table equalises.
    pub reference: Plane,
    /// The size of its totals: 4 or 8.
    pub reference_bytes: u32,
    pub table: Plane,
    /// Later channels get a table that changes nothing.
    pub mapped_channels: u32,
}
