//! The launches that smooth a video from frame to frame.

use cutone_kernels::abi::Grid;
use cutone_kernels::abi::stages::{FollowingRanges, SmoothingTables};
use cutone_kernels::entry::stages::{FOLLOW_RANGES, SMOOTH_TABLES};

use super::Gpu;
use crate::Result;
use crate::job::{Previous, TileGrid, ToneRanges};
use crate::runtime::{Region, RegionMut};

impl Gpu<'_> {
    pub fn follow_ranges(
        self,
        own: &ToneRanges<'_>,
        previous: &Previous<'_>,
        followed: RegionMut<'_>,
    ) -> Result<()> {
        let latest = previous.range.shared();
        let parameters = FollowingRanges {
            ranges: own.described(),
            latest: latest.plane(),
            followed: followed.plane(),
            frames: followed.shape.frames as u32 - 1,
            channels: followed.pixel_type.channels as u32,
            following: previous.following,
        };
        let grid = Grid { blocks: [1; 3], threads: FOLLOW_RANGES.max_threads, shared_bytes: 0 };
        let operands = [followed.write(), own.rows.and_then(Region::read), latest.read()];
        // SAFETY: the one block writes a range for each frame and channel of `followed`, and the ranges that it
        // reads have a row for each of those frames, or one for all.
        unsafe { self.queue.launch(&FOLLOW_RANGES, grid, &parameters, &operands) }
    }

    pub fn smooth_tables(
        self,
        scene: &TileGrid,
        followed: Region<'_>,
        previous: &mut Previous<'_>,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        let parameters = SmoothingTables {
            followed: followed.plane(),
            latest_range: previous.range.plane(),
            latest: previous.tables.plane(),
            tables: tables.plane(),
            frames: tables.shape.frames as u32,
            bins: scene.bins() as u32,
            smoothing: previous.following.smoothing,
        };
        let grid = Grid {
            blocks: [scene.tiles_per_layer() as u32, scene.channels() as u32, 1],
            threads: SMOOTH_TABLES.max_threads,
            shared_bytes: 2 * 4 * scene.entries() as u32,
        };
        let operands = [tables.write(), previous.range.write(), previous.tables.write(), followed.read()];
        // SAFETY: the grid has a block for each tile and channel of `scene`, which both sets of tables are laid
        // out for, and shared memory for two tables. `followed` has a row more than there are frames.
        unsafe { self.queue.launch(&SMOOTH_TABLES, grid, &parameters, &operands) }
    }
}
