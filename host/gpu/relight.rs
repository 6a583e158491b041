//! From colours of any depth to their lightness, and back.

use cutone_kernels::abi::relight::{BLOCK_PIXELS, COMMON, Colors, Parameters, SHARED_BYTES, THREADS};
use cutone_kernels::abi::{Grid, Kernel, Plane};
use cutone_kernels::entry::channels::{FROM_LIGHTNESS, TO_LIGHTNESS};

use super::Gpu;
use super::plan::blocks_per_frame;
use crate::job::{Lighting, Target};
use crate::layout::Layout;
use crate::runtime::{Access, Region, RegionMut};
use crate::{Result, Shape};

fn colors(image: &Layout, planes: usize) -> Colors {
    let (plane, pixels) = (image.plane(), image.pixel_type);
    Colors {
        plane: Plane { frame_stride: plane.frame_stride * planes as u64, ..plane },
        channel_stride: if planes > 1 { plane.frame_stride } else { pixels.sample_bytes() as u64 },
        pixel_stride: pixels.pixel_bytes() as u32,
        depth: pixels.depth,
    }
}

impl Gpu<'_> {
    pub fn to_lightness(
        self,
        lighting: &Lighting<'_>,
        src: Region<'_>,
        lightness: RegionMut<'_>,
    ) -> Result<()> {
        self.relight(&TO_LIGHTNESS, lighting, [&src, &src, &lightness], [lightness.write(), src.read(), None])
    }

    pub fn with_lightness(
        self,
        lighting: &Lighting<'_>,
        target: Target<'_>,
        lightness: Region<'_>,
    ) -> Result<()> {
        let operands = [target.dst.write(), target.src.and_then(Region::read), lightness.read()];
        self.relight(&FROM_LIGHTNESS, lighting, [&target.src(), &target.dst, &lightness], operands)
    }

    fn relight(
        self,
        kernels: &[Kernel<Parameters>; 2],
        &Lighting { ranges, space, is_blue_first, planes, is_wide }: &Lighting<'_>,
        images @ [src, dst, lightness]: [&Layout; 3],
        [first, second, third]: [Option<Access<'_>>; 3],
    ) -> Result<()> {
        let (area, pictures) = (lightness.shape.area(), lightness.shape.frames);
        // As one long row, a picture needs no division to find a pixel.
        let is_one_row = images.iter().all(|image| image.pitch == image.row_bytes());
        let shape = if is_one_row { Shape::new(area, 1) } else { lightness.shape };
        let parameters = Parameters {
            src: colors(src, planes),
            dst: colors(dst, planes),
            lightness: lightness.plane(),
            ranges: ranges.described(),
            width: shape.width as u32,
            height: shape.height as u32,
            pictures: pictures as u32,
            space,
            has_alpha: src.pixel_type.channels * planes == 4,
            is_blue_first,
            is_wide,
        };
        let blocks = blocks_per_frame(area.div_ceil(BLOCK_PIXELS as usize) as u32, pictures);
        let grid = Grid { blocks, threads: THREADS, shared_bytes: SHARED_BYTES };
        let is_common = !is_wide && [src, dst].iter().all(|image| COMMON.contains(image.pixel_type.depth));
        let kernel = &kernels[usize::from(is_common)];
        let operands = [first, second, third, ranges.rows.and_then(Region::read)];
        // SAFETY: the images have these pictures, of fewer than 2^32 pixels each, and the callers list them as the kernel
        // uses them. In place, each thread reads only the pixels that it then writes.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }
}
