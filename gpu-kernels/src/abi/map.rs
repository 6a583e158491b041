//! The per-sample kernels: one loop, compiled for each functor and [`Signature`].
//!
//! A launch has a thread per strip along x and a block per frame along y and z.

use super::{Mask, Packing, Plane, Sweep};
use crate::formula::depth::{Depth, Depths};

pub const THREADS: u32 = 256;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Parameters<F, const N: usize> {
    pub inputs: [TypedPlane; N],
    /// Selects the pixels that are written.
    pub mask: Mask,
    /// What the functor reads as its [`FrameRow`](crate::formula::functor::FrameRow).
    pub row: TypedPlane,
    /// A texture over the row, for the kernels that read it that way.
    pub texture: u64,
    pub dst: TypedPlane,
    pub height: u32,
    pub frames: u32,
    pub channels: u32,
    /// So many frames in turn are the channels of a picture.
    pub planes: u32,
    /// What the mask leaves out becomes zero.
    pub blanks: bool,
    pub sweep: Sweep,
    pub functor: F,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TypedPlane {
    pub plane: Plane,
    pub depth: Depth,
    /// The plane has one channel and the destination several, so each of its samples stands for a whole pixel.
    pub is_spread: bool,
}

impl TypedPlane {
    pub const ABSENT: Self = Self { plane: Plane::ABSENT, depth: Depth::U8, is_spread: false };
}

/// The calls that a kernel is compiled for. Where a set has several depths, the kernel branches on the actual one.
#[derive(Clone, Copy, Debug)]
pub struct Signature<const N: usize> {
    pub inputs: [Depths; N],
    pub result: Depths,
    /// Empty if the kernel reads no row.
    pub row: Depths,
    /// The input that may be [spread](TypedPlane::is_spread).
    pub spread_input: Option<usize>,
    /// The kernel takes a mask, and also runs without one.
    pub is_masked: bool,
    pub reads_texture: bool,
    /// The kernel first fills a table in shared memory with the functor's result for every 8-bit value.
    pub tabulates: bool,
    /// The samples in a group.
    pub len: u32,
    /// The rows that a thread takes once the device is full. One keeps the most loads in flight, and more repay a
    /// costly start.
    pub strip_rows: u32,
    /// Whether the compiler would otherwise spill, to fit more blocks on a processor.
    pub keeps_registers: bool,
}

impl<const N: usize> Signature<N> {
    /// For a kernel that needs no branch between loading a group and storing its result. A group holds 16 bytes
    /// of the operand with the widest samples, but never less than a word of any.
    pub const fn new(inputs: [Depths; N], result: Depths) -> Self {
        let widest = most_bytes(&inputs, result.most_bytes());
        Self {
            inputs,
            result,
            row: Depths::NONE,
            spread_input: None,
            is_masked: false,
            reads_texture: false,
            tabulates: false,
            keeps_registers: false,
            len: if widest > 4 { 4 } else { 16 / widest },
            strip_rows: 1,
        }
    }

    /// For a kernel that converts whole groups to and from a working type of `value_bytes`. They are as long as
    /// they can be, since each costs a few branches.
    pub const fn general(self, value_bytes: u32) -> Self {
        let widest = most_bytes(&self.inputs, most_bytes(&[self.result], value_bytes));
        Self { len: 32 / widest, strip_rows: 2, ..self }
    }

    pub const fn masked(self) -> Self {
        Self { is_masked: true, ..self }
    }

    pub const fn spreading(self, input: usize) -> Self {
        Self { spread_input: Some(input), ..self }
    }

    pub const fn with_row(self, row: Depths) -> Self {
        Self { row, ..self }
    }

    pub const fn with_texture(self, row: Depths) -> Self {
        Self { row, reads_texture: true, ..self }
    }

    pub const fn tabulating(self) -> Self {
        Self { tabulates: true, strip_rows: 2, ..self }
    }

    pub const fn keeping_registers(self) -> Self {
        Self { keeps_registers: true, ..self }
    }

    pub const fn with_strips_of(self, strip_rows: u32) -> Self {
        Self { strip_rows, ..self }
    }

    /// Whether [`Parameters::planes`] may be more than one, which it is only for numbers that differ by channel.
    #[inline(always)]
    pub const fn takes_planes(&self) -> bool {
        N <= 1
    }

    #[inline(always)]
    pub const fn packing(&self, sample_bytes: u32) -> Packing {
        Packing::samples(sample_bytes, self.len)
    }
}

/// The size of the widest samples in `sets`, or `least`.
const fn most_bytes(sets: &[Depths], least: u32) -> u32 {
    match sets {
        [] => least,
        [first, rest @ ..] => {
            most_bytes(rest, if first.most_bytes() > least { first.most_bytes() } else { least })
        }
    }
}

/// The shared memory of a kernel that tabulates.
#[inline(always)]
pub const fn table_bytes(channels: u32, result_bytes: u32) -> u32 {
    256 * channels * result_bytes
}
