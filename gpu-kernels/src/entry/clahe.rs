//! CLAHE's kernels.

use crate::abi::Kernel;
use crate::abi::clahe::{
    Blend, Format, LISTED_THREADS, LargeTiles, Listed, SmallFrames, SmallTiles, Sparse, THREADS,
};
#[cfg(feature = "device")]
use crate::device::clahe::{blend, format, large_tiles, listed, small_frames, small_tiles, sparse};

/// The kernels of a pixel format.
#[derive(Clone, Copy, Debug)]
pub struct FusedKernels {
    pub format: Format,
    pub large_tiles: Kernel<LargeTiles>,
    pub blend: Kernel<Blend>,
    pub for_bytes: Option<ForBytes>,
}

/// The kernels that only 8-bit formats have.
#[derive(Clone, Copy, Debug)]
pub struct ForBytes {
    pub small_tiles: Kernel<SmallTiles>,
    pub small_frames: Kernel<SmallFrames>,
}

macro_rules! family {
    ($name:literal, $format:expr, $pixels:ty) => {
        family!(
            $name,
            $format,
            $pixels,
            Some(ForBytes {
                small_tiles: kernel!(
                    concat!("clahe_small_tiles_", $name),
                    THREADS,
                    SmallTiles,
                    small_tiles::run::<$pixels>
                ),
                small_frames: kernel!(
                    concat!("clahe_small_frames_", $name),
                    THREADS,
                    SmallFrames,
                    small_frames::run::<$pixels>
                ),
            })
        )
    };
    ($name:literal, $format:expr, $pixels:ty, $for_bytes:expr) => {
        FusedKernels {
            format: $format,
            large_tiles: kernel!(
                concat!("clahe_large_tiles_", $name),
                $format.threads(),
                LargeTiles,
                large_tiles::run::<$pixels>
            ),
            for_bytes: $for_bytes,
            blend: kernel!(concat!("clahe_blend_", $name), $format.threads(), Blend, blend::run::<$pixels>),
        }
    };
}

pub static U8: FusedKernels = family!("u8", Format::gray(1), format::Bytes);
pub static U8_MASKED: FusedKernels = family!("u8_masked", Format::MASKED_BYTES, format::Bytes<true>, None);
pub static U8_FIELD: FusedKernels = family!("u8_field", Format::gray(1), format::Field<1>);
pub static U16: FusedKernels = family!("u16", Format::gray(2), format::Field<2>, None);
pub static LAB_3: FusedKernels = family!("lab3", Format::color(3, true), format::ThroughLab<3>);
pub static LAB_4: FusedKernels = family!("lab4", Format::color(4, true), format::ThroughLab<4>);
pub static YCRCB_3: FusedKernels = family!("ycrcb3", Format::color(3, false), format::ThroughYCrCb<3>);
pub static YCRCB_4: FusedKernels = family!("ycrcb4", Format::color(4, false), format::ThroughYCrCb<4>);

/// For cells whose tables do not fit in shared memory.
pub static BLEND_U16_IN_WINDOWS: Kernel<Blend> =
    kernel!("clahe_blend_u16_in_windows", Format::gray(2).threads(), Blend, blend::run_in_windows);

pub static LISTED_TABLES: Kernel<Listed<SmallTiles>> =
    kernel!("clahe_listed_tables", LISTED_THREADS, Listed<SmallTiles>, listed::tables);
pub static LISTED_BLEND: Kernel<Listed<Blend>> =
    kernel!("clahe_listed_blend", LISTED_THREADS, Listed<Blend>, listed::blend);

pub static SPARSE_ENTRIES: Kernel<Sparse> = kernel!("clahe_sparse_entries", THREADS, Sparse, sparse::entries);
pub static SPARSE_BLEND: Kernel<Sparse> = kernel!("clahe_sparse_blend", THREADS, Sparse, sparse::blend);
