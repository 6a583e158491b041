//! The kernels that copy an array to other strides.
//!
//! A block reads a *tile* of the first two axes into shared memory and writes it from there, each side in the order
//! in which it lies. A launch has a block for each tile and each index of the further axes, all along x.

pub const THREADS: u32 = 256;
pub const AXES: usize = 6;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Side {
    pub address: u64,
    /// In bytes.
    pub strides: [i64; AXES],
    /// Neighbouring threads take neighbours along the second axis, and not along the first.
    pub follows_second_axis: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Parameters {
    pub src: Side,
    pub dst: Side,
    /// Of the first two axes.
    pub sizes: [u64; 2],
    pub tile: [u32; 2],
    /// Along each axis.
    pub blocks: [u32; AXES],
    /// The bytes in shared memory from one index of the second axis to the next.
    pub shared_pitch: u32,
}
