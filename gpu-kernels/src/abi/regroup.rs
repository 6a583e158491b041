//! The kernels that move channels between interleaved and planar images.
//!
//! A block copies a *tile* of the source to shared memory and writes the same tile of the destination from there, so
//! both sides move in aligned groups. A *segment* is one row of one plane of a tile, and has its own threads. A launch
//! has a block per tile along x, and its frames along y and z.

use super::{MAX_CHANNELS, Plane};
use crate::formula::arithmetic::Linear;

/// Every number of segments divides it, and a lone plane's threads per segment are a multiple of its channels.
pub const THREADS: u32 = 384;
pub const MOST_TILE_ROWS: u32 = 16;
/// The quads of 16 bytes that a thread loads at once.
pub const QUADS_IN_FLIGHT: u32 = 4;
/// Shared memory starts with the address of each segment's first sample.
pub const SEGMENTS_AT: u32 = 4 * MOST_TILE_ROWS * MAX_CHANNELS as u32;

/// One plane of interleaved channels, or several planes of one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Side {
    pub planes: [Plane; MAX_CHANNELS],
    pub plane_count: u32,
    /// In each plane.
    pub channels: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Parameters {
    pub src: Side,
    pub dst: Side,
    /// The source's channel for each of the destination's.
    pub picks: [u32; MAX_CHANNELS],
    /// For each channel of the destination, in the kernels that convert.
    pub linear: Linear<f32>,
    pub width: u32,
    pub height: u32,
    pub frames: u32,
    pub tile_width: u32,
    /// A power of two.
    pub tile_rows: u32,
    pub tiles_across: u32,
    /// The room for a segment of the source, which keeps its place within 16 bytes.
    pub segment_bytes: u32,
    /// The side that has halves has `bf16`.
    pub is_brain_float: bool,
}
