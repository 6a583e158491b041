//! The kernels that add samples up: the statistics of a frame, and the mean of a batch.

use super::{MAX_CHANNELS, Plane, Sweep, WARP};
use crate::formula::depth::Depth;

/// Whole warps of whole pixels, so that a thread sees one channel.
pub const THREAD_STEP: u32 = 96;
pub const THREADS: u32 = 8 * THREAD_STEP;
/// The rows that a thread loads at once, of samples up to 4 bytes.
pub const ROWS_IN_FLIGHT: u32 = 16;
/// The room for one set of moments.
pub const MOMENTS_BYTES: u32 = 64;
/// Those of each warp, for each channel.
pub const SHARED_BYTES: u32 = MAX_CHANNELS as u32 * WARP * MOMENTS_BYTES;
/// The parts whose moments one warp holds at once.
pub const MOST_PARTS: u32 = 5 * WARP;

/// The statistics of samples wider than a byte. A launch has the *parts* of a frame along x, and frames along y and z.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Measuring {
    pub src: Plane,
    pub mask: Plane,
    /// A row of results for each channel.
    pub dst: Plane,
    /// With several parts: the moments of each part of each channel of each frame.
    pub moments: u64,
    /// With several parts: a word for each channel of each frame, found zero and left zero.
    pub arrivals: u64,
    pub row_samples: u32,
    pub height: u32,
    pub frames: u32,
    pub channels: u32,
    /// At most [`MOST_PARTS`].
    pub parts: u32,
    /// A frame's threads lie over so many samples, which are whole pixels, of so many rows.
    pub samples_at_once: u32,
    pub rows_at_once: u32,
    pub depth: Depth,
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
