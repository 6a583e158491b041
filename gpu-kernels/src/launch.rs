//! What every launch is made of: a kernel, a grid, and the planes of its operands.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

pub const WARP: u32 = 32;

/// The host's handle to a kernel that takes one `P`.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<P> {
    /// Names the entry point and its PTX file.
    pub name: &'static str,
    pub max_threads: u32,
    #[cfg(feature = "twin")]
    pub body: unsafe fn(&P),
    pub(crate) parameters: PhantomData<fn(&P)>,
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: u32,
    pub shared_bytes: u32,
}

/// Where an operand's rows are. A single frame has stride 0, so it applies to every frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    pub address: u64,
    pub pitch: u64,
    pub frame_stride: u64,
}

impl Plane {
    pub const ABSENT: Self = Self { address: 0, pitch: 0, frame_stride: 0 };

    #[inline(always)]
    pub fn is_present(&self) -> bool {
        self.address != 0
    }

    /// The address of a row.
    #[inline(always)]
    pub fn row(&self, frame: u32, y: u32) -> u64 {
        self.address + u64::from(frame) * self.frame_stride + u64::from(y) * self.pitch
    }

    /// The part of one frame that starts `x_bytes` into row `y`.
    #[inline(always)]
    pub fn patch(&self, frame: u32, x_bytes: u32, y: u32) -> Self {
        Self { address: self.row(frame, y) + u64::from(x_bytes), pitch: self.pitch, frame_stride: 0 }
    }
}

/// A mask, each of whose frames may serve several of the source's in turn, as it does for the planes of a picture.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Mask {
    pub plane: Plane,
    /// The turns that its first frame has already had.
    skipped: u32,
    /// 2^31 over the turns of a frame, rounded up.
    per_turn: u32,
}

impl Mask {
    /// Below this product of the source's frames and the turns, a frame is found exactly.
    pub const MOST_FRAMES_TIMES_TURNS: usize = 1 << 30;

    pub fn new(plane: Plane, turns: u32, skipped: u32) -> Self {
        Self { plane, skipped, per_turn: (1u32 << 31).div_ceil(turns) }
    }

    #[inline(always)]
    pub fn is_present(&self) -> bool {
        self.plane.is_present()
    }

    /// Its frame for this one of the source.
    #[inline(always)]
    pub fn serving(&self, frame: u32) -> u32 {
        ((u64::from(2 * (frame + self.skipped)) * u64::from(self.per_turn)) >> 32) as u32
    }

    /// As [`Plane::patch`], for a `frame` of the source.
    #[inline(always)]
    pub fn patch(&self, frame: u32, x: u32, y: u32) -> Plane {
        self.plane.patch(self.serving(frame), x, y)
    }
}
