//! The kernels of CLAHE in stages.

use crate::abi::Kernel;
use crate::abi::stages::{
    DIRECT_THREADS, Finishing, FollowingRanges, SmoothingTables, THREADS, TileApplying, TileCounting,
};
#[cfg(feature = "device")]
use crate::device::stages::{apply, continuous::Continuous, count, exact, table, video};
use crate::formula::color::LAB_TABLE_BYTES;

/// The kernels of a kind of element.
pub struct StageKernels {
    pub count: Kernel<TileCounting>,
    pub apply_staged: Kernel<TileApplying>,
    /// Reads the tables where they lie.
    pub apply_direct: Kernel<TileApplying>,
    /// Shared memory for colour tables, which come first in it.
    pub color_bytes: u32,
}

macro_rules! family {
    ($name:literal, $format:ty, $color_bytes:expr) => {
        StageKernels {
            count: kernel!(concat!("tiles_count_", $name), THREADS, TileCounting, count::run::<$format>),
            apply_staged: kernel!(
                concat!("tiles_apply_", $name),
                THREADS,
                TileApplying,
                apply::run::<$format, true>
            ),
            apply_direct: kernel!(
                concat!("tiles_apply_direct_", $name),
                DIRECT_THREADS,
                TileApplying,
                apply::run::<$format, false>
            ),
            color_bytes: $color_bytes,
        }
    };
}

pub static U8: StageKernels = family!("u8", exact::Gray<1>, 0);
pub static U16: StageKernels = family!("u16", exact::Gray<2>, 0);
pub static LAB: StageKernels = family!("lab", exact::LabElements, LAB_TABLE_BYTES);
pub static YCRCB: StageKernels = family!("ycrcb", exact::YCrCbElements, 0);
pub static CONTINUOUS: StageKernels = family!("continuous", Continuous, 0);

pub static FINISH: Kernel<Finishing> = kernel!("tiles_finish", THREADS, Finishing, table::run);
pub static FOLLOW_RANGES: Kernel<FollowingRanges> =
    kernel!("follow_ranges", 32, FollowingRanges, video::follow_ranges);
pub static SMOOTH_TABLES: Kernel<SmoothingTables> =
    kernel!("smooth_tables", 256, SmoothingTables, video::smooth_tables);
