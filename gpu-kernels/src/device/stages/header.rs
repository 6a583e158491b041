//! What a block knows of its patch. One warp works it out, and the others read it from shared memory when they need
//! it, which keeps it out of their registers.

use core::marker::PhantomData;
use core::mem::{offset_of, transmute_copy};

use super::ElementFormat;
use crate::abi::Mask;
use crate::abi::stages::{Elements, Extent, Header, PatchLayout, PatchPixels};
use crate::backend::gpu;
use crate::backend::select::choose;
use crate::device::group::{from_quads, to_quads};
use crate::device::ranges::range_of;
use crate::device::{frame, stage};
use crate::formula::clahe::MOST_RUNS;
use crate::formula::continuous::Scale;
use crate::formula::range::cast;

#[inline(always)]
pub unsafe fn listed_patch(list: u64, picture: u32) -> PatchLayout {
    from_quads(|offset| {
        gpu::load(list + u64::from(picture) * size_of::<PatchLayout>() as u64 + u64::from(offset), 16)
    })
}

pub struct Shared<F>(PhantomData<F>);

impl<F: ElementFormat> Shared<F> {
    #[inline(always)]
    pub fn at(offset: u32) -> u32 {
        gpu::shared_memory() + F::COLOR_BYTES + offset
    }

    /// Fills in the patch and the runs. A barrier must follow.
    ///
    /// `runs(axis, extent, note)` calls `note(index, run)` for the block's runs along each axis.
    #[inline(always)]
    pub unsafe fn locate(pixels: &PatchPixels, runs: impl Fn(u32, Extent, &dyn Fn(u32, (u32, u32)))) {
        if pixels.list != 0 {
            gpu::wait_for_earlier_kernels();
        }
        let thread = gpu::thread();
        if thread < 3 {
            let mut patch = pixels.patch;
            if pixels.list != 0 {
                patch = listed_patch(pixels.list, frame());
            }
            if thread == 0 {
                to_quads(&patch, |offset, words| {
                    gpu::store_shared(Self::at(Header::PATCH_AT + offset), 16, words)
                });
            }
            let [across, down, deep] = patch.extents;
            let note = |index, (start, length)| {
                gpu::store_shared(Self::run_at(thread, index), 8, [start, length, 0, 0])
            };
            runs(thread, choose(thread == 0, across, choose(thread == 1, down, deep)), &note);
        }
    }

    /// Waits for earlier kernels, and fills in the colour tables and the scales of a `layer`. A barrier must follow.
    #[inline(always)]
    pub unsafe fn fetch(pixels: &PatchPixels, layer: u32) {
        gpu::wait_for_earlier_kernels();
        stage(pixels.lab_tables, gpu::shared_memory(), F::COLOR_BYTES / 16, 16);
        // From the other end, so that another warp does this meanwhile.
        let channel = gpu::threads() - 1 - gpu::thread();
        if F::IS_CONTINUOUS && channel < pixels.channels {
            let scale = Scale::<f32>::of_channel(
                cast(range_of(&pixels.ranges, layer, channel)),
                pixels.bins as f32,
                channel >= pixels.ranges.toned.channels,
            );
            gpu::store_shared(Self::at(Header::SCALES_AT + 16 * channel), 16, transmute_copy(&scale));
        }
    }

    #[inline(always)]
    fn run_at(axis: u32, index: u32) -> u32 {
        Self::at(Header::RUNS_AT + 8 * (axis * MOST_RUNS + index))
    }

    /// A start and a length, counted in the patch.
    #[inline(always)]
    pub unsafe fn run(axis: u32, index: u32) -> (u32, u32) {
        let [start, length, ..] = gpu::load_shared(Self::run_at(axis, index), 8);
        (start, length)
    }

    #[inline(always)]
    unsafe fn read<T>(offset: usize) -> T {
        from_quads(|further| gpu::load_shared(Self::at(Header::PATCH_AT + offset as u32 + further), 16))
    }

    #[inline(always)]
    pub unsafe fn src() -> Elements {
        Self::read(offset_of!(PatchLayout, src))
    }

    #[inline(always)]
    pub unsafe fn mask() -> Mask {
        Self::read(offset_of!(PatchLayout, mask))
    }

    #[inline(always)]
    pub unsafe fn dst() -> Elements {
        Self::read(offset_of!(PatchLayout, dst))
    }

    #[inline(always)]
    pub unsafe fn extent(axis: usize) -> Extent {
        Self::read(offset_of!(PatchLayout, extents) + axis * size_of::<Extent>())
    }
}
