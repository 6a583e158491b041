//! The statistics of each frame, and the mean of a batch.

use cutone_kernels::abi::Grid;
use cutone_kernels::abi::count::FromTotals;
use cutone_kernels::abi::measure::{Averaging, MOMENTS_BYTES, Measuring, SHARED_BYTES};
use cutone_kernels::entry::measure::{AVERAGE, FLOATS, INTEGERS};
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;

use super::Gpu;
use super::plan::{measure as plan, survey};
use crate::job::Source;
use crate::layout::PixelType;
use crate::pixel_type::is_float;
use crate::runtime::{Region, RegionMut, Scratch};
use crate::{Result, Shape};

impl Gpu<'_> {
    /// Each frame of `dst` gets a row of results for each channel.
    pub fn measure(self, src: Source<'_>, dst: RegionMut<'_>) -> Result<()> {
        let kernel = match src.pixels.pixel_type.depth {
            Depth::U8 | Depth::I8 => return self.count_bytes(src, FromTotals::Statistics, None, dst),
            depth if is_float(depth) => &FLOATS,
            _ => &INTEGERS,
        };
        let (grid, columns) = survey::columns(self.properties, src, kernel.max_threads, (1, 1));
        let (mut scratch, parts) = (Scratch::of(self.queue)?, survey::most_parts(self.properties));
        let room = Shape::new(MAX_CHANNELS * MOMENTS_BYTES as usize, parts);
        let [moments] = scratch.buffers.work.images(self.queue, [(room, PixelType::BYTES)])?;
        let arrivals = scratch.buffers.zeros.bytes(self.queue, 4 * MAX_CHANNELS * parts)?;
        let parameters =
            Measuring { columns, dst: dst.plane(), moments: moments.address, arrivals: arrivals.address };
        let grid = Grid { shared_bytes: SHARED_BYTES, ..grid };
        let operands = [
            dst.write(),
            moments.write(),
            arrivals.write(),
            src.pixels.read(),
            src.count_mask.and_then(Region::read),
        ];
        // SAFETY: the plan is for this source and mask, and the kernel reads their depth. The moments and the
        // zeroed arrivals have room for the most parts that any plan has.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }

    pub fn average(self, src: Region<'_>, dst: RegionMut<'_>) -> Result<()> {
        let (grid, sweep) = plan::averaging(&dst);
        let parameters = Averaging {
            src: src.plane(),
            dst: dst.plane(),
            height: src.shape.height as u32,
            frames: src.shape.frames as u32,
            sweep,
            depth: src.pixel_type.depth,
        };
        // SAFETY: the sweep covers `dst`, which has the shape and the channels of one frame of `src`.
        unsafe { self.queue.launch(&AVERAGE, grid, &parameters, &[dst.write(), src.read()]) }
    }
}
