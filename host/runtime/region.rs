//! Untyped borrows of device memory. Like slices, they are either shared or exclusive.
//!
//! Hidden methods of public traits return them, so they are opaque outside the crate.
#![allow(missing_debug_implementations, reason = "callers cannot name these types")]

use std::ops::{Deref, Range};
use std::slice;

use bytemuck::Pod;
use cutone_kernels::abi::Mask;

use super::{Access, Allocation, Context};
use crate::driver::host;
use crate::layout::{Layout, PixelType};
use crate::{Rect, Result, Shape};

#[derive(Clone, Copy)]
pub struct Region<'a> {
    allocation: &'a Allocation,
    layout: Layout,
    /// How many frames of a source each of its own serves in turn, and how many its first has served already. Only a GPU's
    /// mask has more than one.
    turns: [u32; 2],
}

pub struct RegionMut<'a>(Region<'a>);

impl Deref for Region<'_> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl Deref for RegionMut<'_> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.0.layout
    }
}

impl Allocation {
    /// # Safety
    /// The `layout`'s rows are initialised and lie in the allocation, and nothing writes them while the region is used.
    pub(crate) unsafe fn region(&self, layout: Layout) -> Region<'_> {
        Region::new(self, layout)
    }

    /// # Safety
    /// The `layout`'s rows lie in the allocation and may be written, and nothing else uses them while the region is used.
    pub(crate) unsafe fn region_mut(&self, layout: Layout) -> RegionMut<'_> {
        RegionMut::new(self, layout)
    }
}

impl<'a> Region<'a> {
    /// `layout` lies in `allocation`, and nothing writes it during `'a`.
    pub(super) fn new(allocation: &'a Allocation, layout: Layout) -> Self {
        Self { allocation, layout, turns: [1, 0] }
    }

    pub(crate) fn allocation(&self) -> &'a Allocation {
        self.allocation
    }

    pub(crate) fn context(&self) -> &'static Context {
        self.allocation.context
    }

    pub(crate) fn crop(self, rect: Rect) -> Result<Self> {
        Ok(Self { layout: self.layout.crop(rect)?, ..self })
    }

    pub(crate) fn frames(self, frames: Range<usize>) -> Result<Self> {
        Ok(Self { layout: self.layout.frames(frames)?, ..self })
    }

    pub(crate) fn retyped(self, pixel_type: PixelType) -> Self {
        Self { layout: self.layout.retyped(pixel_type), ..self }
    }

    /// Like [`frames`](Self::frames), except that a single frame stands for all of them.
    pub(crate) fn serving(self, frames: Range<usize>) -> Result<Self> {
        if self.shape.frames == 1 {
            return Ok(self);
        }
        let [turns, skipped] = self.turns.map(|turns| turns as usize);
        let (start, end) = (frames.start + skipped, frames.end + skipped);
        Ok(Self {
            turns: [turns as u32, (start % turns) as u32],
            ..self.frames(start / turns..end.div_ceil(turns))?
        })
    }

    /// A GPU's mask, each of whose frames serves so many of the source's.
    pub(crate) fn in_turns(self, turns: usize) -> Self {
        Self { turns: [turns as u32, 0], ..self }
    }

    pub(crate) fn mask(mask: Option<Self>) -> Mask {
        mask.map_or(Mask::default(), |mask| Mask::new(mask.plane(), mask.turns[0], mask.turns[1]))
    }

    pub(crate) fn read(self) -> Option<Access<'a>> {
        Some(Access { allocation: self.allocation, layout: self.layout, writes: false })
    }

    /// A row of an image on the CPU device. A single frame stands for every frame.
    #[inline]
    pub(crate) fn row<T: Pod>(&self, frame: usize, y: usize) -> &'a [T] {
        // SAFETY: the row is initialised host memory, and nothing writes it while the region is borrowed.
        bytemuck::cast_slice(unsafe { slice::from_raw_parts(self.row_on_cpu(frame, y), self.row_bytes()) })
    }

    #[inline]
    fn row_on_cpu(&self, frame: usize, y: usize) -> *mut u8 {
        assert!(self.context().properties.is_none(), "operations check their operands' device");
        host::pointer(self.row_address(frame, y))
    }
}

impl<'a> RegionMut<'a> {
    /// `layout` lies in `allocation`, and nothing else uses it during `'a`.
    pub(super) fn new(allocation: &'a Allocation, layout: Layout) -> Self {
        Self(Region::new(allocation, layout))
    }

    pub(crate) fn shared(&self) -> Region<'_> {
        self.0
    }

    pub(crate) fn into_shared(self) -> Region<'a> {
        self.0
    }

    pub(crate) fn reborrow(&mut self) -> RegionMut<'_> {
        Self(self.0)
    }

    pub(crate) fn crop(self, rect: Rect) -> Result<Self> {
        self.0.crop(rect).map(Self)
    }

    pub(crate) fn frames(self, frames: Range<usize>) -> Result<Self> {
        self.0.frames(frames).map(Self)
    }

    pub(crate) fn retyped(self, pixel_type: PixelType) -> Self {
        Self(self.0.retyped(pixel_type))
    }

    pub(crate) fn split_at_column(self, x: usize) -> Result<(Self, Self)> {
        let Shape { width, height, .. } = self.shape;
        let left = self.0.crop(Rect::new(0, 0, x, height))?;
        Ok((Self(left), self.crop(Rect::new(x, 0, width - x, height))?))
    }

    pub(crate) fn split_at_row(self, y: usize) -> Result<(Self, Self)> {
        let Shape { width, height, .. } = self.shape;
        let top = self.0.crop(Rect::new(0, 0, width, y))?;
        Ok((Self(top), self.crop(Rect::new(0, y, width, height - y))?))
    }

    pub(crate) fn split_at_frame(self, frame: usize) -> Result<(Self, Self)> {
        let (earlier, frames) = (self.0.frames(0..frame)?, self.shape.frames);
        Ok((Self(earlier), self.frames(frame..frames)?))
    }

    pub(crate) fn write(&self) -> Option<Access<'_>> {
        Some(Access { allocation: self.0.allocation, layout: self.0.layout, writes: true })
    }

    /// A row of an image on the CPU device.
    #[inline]
    pub(crate) fn row_mut<T: Pod>(&mut self, frame: usize, y: usize) -> &mut [T] {
        // SAFETY: the row is initialised host memory that only this region can reach.
        bytemuck::cast_slice_mut(unsafe {
            slice::from_raw_parts_mut(self.0.row_on_cpu(frame, y), self.row_bytes())
        })
    }
}
