//! The kernels that take the lightness of colours of any depth to a plane of `f32`, and put an enhanced one back. A
//! launch has a block for every [`BLOCK_PIXELS`] of a picture along x, and its pictures along y and z.

use super::{MAX_CHANNELS, Plane, Ranges};
use crate::formula::depth::{Depth, Depths};
use crate::formula::float_color::Space;

pub const THREADS: u32 = 256;
/// A thread takes so many at once, and as often as it takes to repay the block's scales.
pub const PIXELS_PER_THREAD: usize = 2;
pub const ROUND_PIXELS: u32 = THREADS * PIXELS_PER_THREAD as u32;
pub const BLOCK_PIXELS: u32 = 4 * ROUND_PIXELS;
/// The depths of most photographs, which have kernels of their own where nothing is wide.
pub const COMMON: Depths = Depths::of(&[Depth::U16, Depth::F32]);
/// A scale of either width for each channel.
pub const SCALE_BYTES: u32 = 32;
pub const SHARED_BYTES: u32 = MAX_CHANNELS as u32 * SCALE_BYTES;

/// Pixels that are interleaved or planar.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Colors {
    pub plane: Plane,
    pub channel_stride: u64,
    pub pixel_stride: u32,
    pub depth: Depth,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Parameters {
    pub src: Colors,
    /// Only the way back has one.
    pub dst: Colors,
    pub lightness: Plane,
    pub ranges: Ranges,
    pub width: u32,
    pub height: u32,
    pub pictures: u32,
    pub space: Space,
    pub has_alpha: bool,
    pub is_blue_first: bool,
    /// The samples meet their range in `f64`.
    pub is_wide: bool,
}
