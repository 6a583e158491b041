//! Small tiles and small frames by the continuous rule.

use cutone_kernels::abi::clahe::{Format, SmallContinuous, Tiling};
use cutone_kernels::abi::{Grid, Kernel};
use cutone_kernels::entry::clahe::{CONTINUOUS_FRAMES, CONTINUOUS_TILES};

use super::super::plan::clahe as plan;
use super::{Gpu, tiling};
use crate::Result;
use crate::job::{Patch, Route, Target};
use crate::runtime::{Region, RegionMut};

impl Gpu<'_> {
    /// Writes the `tables` of a `whole` batch, as the stages apply them.
    pub fn continuous_tiles(self, whole: &Patch<'_>, src: Region<'_>, tables: RegionMut<'_>) -> Result<()> {
        let tiles = whole.tiles(Route::ContinuousTiles);
        let plan = plan::tables::small(self.properties, &tiles, Format::CHANNELS, src.shape.frames);
        self.launch_continuous(&CONTINUOUS_TILES, (plan.grid, plan.threads_per_tile), whole, src, &tables)
    }

    pub fn continuous_frames(self, whole: &Patch<'_>, target: Target<'_>) -> Result<()> {
        let (tiles, tile_bytes) =
            (whole.tiles(Route::ContinuousFrames), SmallContinuous::tile_bytes(whole.scene.bins() as u32));
        let grid =
            plan::small_frames::grid(self.properties, &tiles, (tile_bytes, 0), target.dst.shape.frames);
        self.launch_continuous(&CONTINUOUS_FRAMES, (grid, 0), whole, target.src(), &target.dst)
    }

    fn launch_continuous(
        self,
        kernel: &Kernel<SmallContinuous>,
        (grid, threads_per_tile): (Grid, u32),
        whole @ Patch { scene, per_frame, mask, .. }: &Patch<'_>,
        src: Region<'_>,
        dst: &RegionMut<'_>,
    ) -> Result<()> {
        let parameters = SmallContinuous {
            tiling: Tiling {
                entries: scene.bins() as u32,
                ..tiling(&whole.tiles(Route::ContinuousTiles), src, None)
            },
            ranges: per_frame.ranges_of(scene).described(),
            clip_limit: per_frame.clip_limit,
            dst: dst.plane(),
            depth: src.pixel_type.depth,
            result: dst.pixel_type.depth,
            threads_per_tile,
        };
        let [mask, limits, ranges] = [*mask, per_frame.limits, per_frame.ranges].map(|region| region?.read());
        // SAFETY: the grid is for this kernel and for the tiles, which cover the source and its mask. `dst` has their
        // tables or the source's shape. In place, a channel is counted before any of it is written.
        unsafe {
            self.queue.launch(kernel, grid, &parameters, &[dst.write(), src.read(), mask, limits, ranges])
        }
    }
}
