//! The route with one block for each frame.

use cutone_kernels::abi::clahe::SmallFrames;
use cutone_kernels::abi::{Grid, Kernel};

use super::{Gpu, tiling};
use crate::Result;
use crate::job::{Target, Tiles};
use crate::runtime::Region;

pub fn run(
    gpu: Gpu<'_>,
    kernel: &Kernel<SmallFrames>,
    grid: Grid,
    target: Target<'_>,
    tiles: &Tiles<'_>,
    lab_tables: Option<Region<'_>>,
) -> Result<()> {
    let (src, dst) = (target.src(), &target.dst);
    let parameters =
        SmallFrames { tiling: tiling(tiles, src, lab_tables), clipping: tiles.clipping, dst: dst.plane() };
    // SAFETY: see the back end's module. In place, a frame is counted before any of it is written.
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
            ],
        )
    }
}
