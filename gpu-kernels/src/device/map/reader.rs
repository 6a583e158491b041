//! Reads the operands of the per-sample loop.

use super::decode;
use crate::abi::Packing;
use crate::abi::map::TypedPlane;
use crate::backend::gpu;
use crate::device::group::{Group, load_single};
use crate::device::prefetch_strip;
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::{FrameRow, Value};

/// Where a strip starts in the destination, in terms that every operand shares.
#[derive(Clone, Copy)]
pub struct StripStart {
    pub frame: u32,
    pub row: u32,
    /// In samples.
    pub x: u32,
    pub pixel: u32,
    pub channel: u32,
    pub channels: u32,
    pub rows_at_once: u32,
}

/// Walks down one input's strip.
#[derive(Clone, Copy)]
pub struct Reader {
    at: u64,
    step: u64,
    depths: Depths,
    depth: Depth,
    is_spread: bool,
}

impl Reader {
    #[cfg_attr(target_arch = "nvptx64", inline(always))]
    pub fn new(input: &TypedPlane, depths: Depths, may_spread: bool, origin: &StripStart) -> Self {
        let is_spread = may_spread && input.is_spread;
        let x = if is_spread { origin.pixel } else { origin.x };
        let bytes = depths.select_size(
            input.depth,
            #[inline(always)]
            |bytes| bytes,
        );
        Self {
            at: input.plane.row(origin.frame, origin.row) + u64::from(x * bytes),
            step: input.plane.pitch * u64::from(origin.rows_at_once),
            depths,
            depth: input.depth,
            is_spread,
        }
    }

    #[inline(always)]
    pub unsafe fn prefetch(&self, origin: &StripStart, height: u32, rows: u32) {
        prefetch_strip(self.at, self.step, origin.row, origin.rows_at_once, height, rows);
    }

    #[inline(always)]
    fn advance(&mut self) -> u64 {
        self.at += self.step;
        self.at - self.step
    }

    #[cfg_attr(target_arch = "nvptx64", inline(always))]
    pub unsafe fn next_group(&mut self, origin: &StripStart, len: u32) -> Group {
        let at = self.advance();
        self.depths.select_size(
            self.depth,
            #[inline(always)]
            |bytes| {
                let packing = Packing::samples(bytes, len);
                if self.is_spread {
                    Group::load_spread(at, packing, origin.channel, origin.channels)
                } else {
                    Group::load(at, packing)
                }
            },
        )
    }

    #[inline(always)]
    pub unsafe fn next_single(&mut self) -> u64 {
        load_sample(self.advance(), 0, self.depths, self.depth)
    }
}

#[cfg_attr(target_arch = "nvptx64", inline(always))]
unsafe fn load_sample(row: u64, index: u32, depths: Depths, depth: Depth) -> u64 {
    depths.select_size(
        depth,
        #[inline(always)]
        |bytes| load_single(row + u64::from(index * bytes), Packing::samples(bytes, 1)),
    )
}

/// The block's frame's row, in global memory or behind a texture.
#[derive(Clone, Copy)]
pub struct DeviceRow {
    address: u64,
    texture: Option<u64>,
    is_present: bool,
    depths: Depths,
    depth: Depth,
}

impl DeviceRow {
    #[inline(always)]
    pub unsafe fn new(rows: &TypedPlane, texture: Option<u64>, depths: Depths, frame: u32) -> Self {
        let is_present = !depths.is_empty() && rows.plane.is_present();
        Self { address: rows.plane.row(frame, 0), texture, is_present, depths, depth: rows.depth }
    }
}

impl FrameRow for DeviceRow {
    #[inline(always)]
    fn is_present(self) -> bool {
        self.is_present
    }

    #[inline(always)]
    fn sample<V: Value>(self, index: u32) -> V {
        // SAFETY: only a running kernel makes a row, and the host gives it as many samples as its functor indexes.
        let pattern = unsafe {
            match self.texture {
                Some(texture) => gpu::fetch_texel(texture, index).into(),
                None => load_sample(self.address, index, self.depths, self.depth),
            }
        };
        decode(pattern, self.depths, self.depth)
    }

    #[inline(always)]
    fn word_after(self, index: u32, further: u32) -> u32 {
        // SAFETY: as above.
        unsafe { gpu::load(self.address + 4 * u64::from(index) + 4 * u64::from(further), 4)[0] }
    }
}
