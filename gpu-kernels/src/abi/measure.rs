//! The kernels that add samples up: the statistics of a frame, and the mean of a batch.

use super::survey::Columns;
use super::{MAX_CHANNELS, Plane, Sweep, WARP};
use crate::formula::depth::Depth;

/// The room for one set of moments.
pub const MOMENTS_BYTES: u32 = 64;
/// Those of each warp, for each channel.
pub const SHARED_BYTES: u32 = MAX_CHANNELS as u32 * WARP * MOMENTS_BYTES;
/// The parts whose moments one warp holds at once.
pub const MOST_PARTS: u32 = 5 * WARP;

/// The statistics of samples wider than a byte. A frame has at most [`MOST_PARTS`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Measuring {
    pub columns: Columns,
    /// A row of results for each channel.
    pub dst: Plane,
    /// With several parts: the moments of each part of each channel of each frame.
    pub moments: u64,
    /// With several parts: a word for each channel of each frame, found zero and left zero.
    pub arrivals: u64,
}

pub const AVERAGING_THREADS: u32 = 128;
/// The samples in a group.
pub const AVERAGED_AT_ONCE: u32 = 4;

/// The mean of frames. A launch has a thread per strip.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Averaging {
    pub src: Plane,
    pub dst: Plane,
    pub height: u32,
    pub frames: u32,
    pub sweep: Sweep,
    pub depth: Depth,
}
