//! A thread's share of a territory: the same group of pixels in every `rows_at_once`-th row.
//!
//! Groups are cut where the destination is aligned, so the first and the last of a row may lack some pixels.
//! Those take the same loop as the whole ones and differ only in their loads and stores. Unlike a
//! [`Sweep`](crate::abi::Sweep), this spends no second pass, with its own wait for memory, on a row's ends.

use super::cursor::MaskOf;
use super::format::PixelFormat;
use super::territory::Territory;
use crate::abi::clahe::Blend;
use crate::abi::{Packing, Plane};
use crate::backend::gpu;

#[derive(Clone, Copy)]
pub struct BlendStrip {
    /// The column of the group's first pixel, which is negative if that lies left of the image.
    pub x: i32,
    /// At least the territory's bottom, if the thread has nothing to do.
    pub first_row: u32,
    pub rows_at_once: u32,
    /// A bit for each pixel of the group that lies in the territory.
    pub present: u32,
}

/// How many pixels of an aligned group come before the one at `address`.
#[inline(always)]
fn pixels_before(address: u64, packing: Packing) -> u32 {
    match packing.element_bytes {
        3 => (address as u32).wrapping_neg() % 4,
        bytes => address as u32 % packing.alignment() / bytes,
    }
}

/// Whether every group of a territory is whole, and aligned in all images.
#[inline(always)]
pub fn all_are_aligned<P: PixelFormat>(parameters: &Blend, territory: &Territory) -> bool {
    let (Territory { frame, left, right, top, .. }, packing) = (*territory, P::FORMAT.blending());
    let start = |image: &Plane| {
        let first = image.patch(frame * P::FORMAT.planes, left * packing.element_bytes, top).address;
        (if P::FORMAT.planes > 1 { first | image.frame_stride } else { first }) as u32
    };
    let mask = parameters.tiling.mask.patch(frame, left, top).address as u32;
    parameters.period == 1
        && (start(&parameters.tiling.src) | start(&parameters.dst)).is_multiple_of(packing.alignment())
        && (!MaskOf::<P>::HAS_CURSOR || mask.is_multiple_of(packing.len))
        && (right - left).is_multiple_of(packing.len)
}

impl BlendStrip {
    #[inline(always)]
    pub fn of_thread<P: PixelFormat>(parameters: &Blend, territory: &Territory) -> Self {
        let packing = P::FORMAT.blending();
        let (Territory { frame, left, right, top, bottom, threads, .. }, len) = (*territory, packing.len);
        let (dst, period) = (
            parameters.dst.patch(frame * P::FORMAT.planes, left * packing.element_bytes, top),
            parameters.period,
        );
        let most_missing = if period == 1 { pixels_before(dst.address, packing) } else { len - 1 };
        let columns = (most_missing + right - left).div_ceil(len).max(1);
        let (row, column) = (threads.rank / columns, threads.rank % columns);
        // A multiple of the period keeps a strip's alignment. With fewer rows than that, each has its own threads.
        let rows_at_once = ((threads.size / columns) & !(period - 1)).max(period);
        let missing = pixels_before(dst.row(0, row), packing);
        let x = (left + column * len).wrapping_sub(missing) as i32;
        let first = if column == 0 { missing } else { 0 };
        let end = (right as i32).wrapping_sub(x).clamp(0, len as i32);
        let present = (((1 << end) - 1) >> first) << first;
        let first_row = if row < rows_at_once && present != 0 { top + row } else { bottom };
        let [first_row, rows_at_once, present] =
            [compute_now(first_row), compute_now(rows_at_once), compute_now(present)];
        Self { x, first_row, rows_at_once, present }
    }
}

/// The value, worked out here and now. The compiler would put that off until its first use, behind the wait for
/// the tables, and keep all its ingredients in registers meanwhile.
#[inline(always)]
pub fn compute_now(value: u32) -> u32 {
    gpu::recomputed(value)
}
