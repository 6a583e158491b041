//! The route with one block for each frame.

use cutone_kernels::abi::Kernel;
use cutone_kernels::abi::clahe::{Format, SmallFrames};

use super::super::plan::clahe::small_frames as plan;
use super::{Gpu, lab_tables, tiling};
use crate::Result;
use crate::job::{Target, Tiles};
use crate::runtime::{Buffers, Region};

pub fn run(
    gpu: Gpu<'_>,
    target: Target<'_>,
    tiles: &Tiles<'_>,
    format: Format,
    kernel: &Kernel<SmallFrames>,
    scratch: &mut Buffers,
) -> Result<()> {
    let lab_tables = lab_tables(gpu, format.color_bytes, &mut scratch.lab_tables)?;
    let grid = plan::grid(
        gpu.properties,
        tiles,
        (SmallFrames::TILE_BYTES, format.color_bytes),
        target.dst.shape.frames / tiles.planes,
    );
    let (src, dst) = (target.src(), &target.dst);
    let parameters =
        SmallFrames { tiling: tiling(tiles, src, lab_tables), clipping: tiles.clipping, dst: dst.plane() };
    // SAFETY: the kernel is for the format of both images, which the tiles cover, and the router has checked that
    // a frame's tables fit in shared memory. In place, a frame is counted before any of it is written.
    unsafe {
        gpu.queue.launch(
            kernel,
            grid,
            &parameters,
            &[
                dst.write(),
                src.read(),
                lab_tables.and_then(Region::read),
                tiles.limits.and_then(Region::read),
                tiles.mask.and_then(Region::read),
            ],
        )
    }
}
