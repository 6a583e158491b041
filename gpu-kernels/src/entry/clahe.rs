//! CLAHE's kernels.

use crate::abi::Kernel;
use crate::abi::clahe::{
    Blend, Format, LISTED_THREADS, LargeTiles, Listed, SmallContinuous, SmallFrames, SmallTiles, Sparse,
    SparseToning, THREADS,
};
use crate::abi::statistics::OTSU_THREADS;
#[cfg(feature = "device")]
use crate::device::clahe::format::{Bytes, Field, Masked, PLANAR, ThroughLab, ThroughYCrCb};
#[cfg(feature = "device")]
use crate::device::clahe::{
    blend, continuous, large_tiles, listed, small_frames, small_tiles, sparse, sparse_tones,
};

/// The kernels of a pixel format.
#[derive(Clone, Copy, Debug)]
pub struct FusedKernels {
    pub plain: InGroups,
    pub masked: InGroups,
    pub for_bytes: Option<ForBytes>,
}

/// The kernels that move groups of pixels, with or without those of a mask.
#[derive(Clone, Copy, Debug)]
pub struct InGroups {
    pub format: Format,
    pub large_tiles: Kernel<LargeTiles>,
    pub blend: Kernel<Blend>,
}

/// The kernels that only 8-bit formats have.
#[derive(Clone, Copy, Debug)]
pub struct ForBytes {
    /// Without a mask, and with one.
    pub small_tiles: [Kernel<SmallTiles>; 2],
    pub small_frames: Kernel<SmallFrames>,
}

macro_rules! in_groups {
    ($name:expr, $format:expr, $pixels:ty) => {
        InGroups {
            format: $format,
            large_tiles: kernel!(
                concat!("clahe_large_tiles_", $name),
                $format.threads(),
                LargeTiles,
                large_tiles::run::<$pixels>
            ),
            blend: kernel!(concat!("clahe_blend_", $name), $format.threads(), Blend, blend::run::<$pixels>),
        }
    };
}

macro_rules! family {
    ($name:literal, $format:expr, $pixels:ty) => {
        family!(
            $name,
            $format,
            $pixels,
            Some(ForBytes {
                small_tiles: [
                    kernel!(
                        concat!("clahe_small_tiles_", $name),
                        THREADS,
                        SmallTiles,
                        small_tiles::run::<$pixels>
                    ),
                    kernel!(
                        concat!("clahe_small_tiles_", $name, "_masked"),
                        THREADS,
                        SmallTiles,
                        small_tiles::run::<Masked<$pixels>>
                    ),
                ],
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
            plain: in_groups!($name, $format, $pixels),
            masked: in_groups!(concat!($name, "_masked"), $format.masked(), Masked<$pixels>),
            for_bytes: $for_bytes,
        }
    };
}

pub static U8: FusedKernels = family!("u8", Format::gray(1), Bytes);
pub static U8_CHANNELS: FusedKernels = family!("u8_channels", Format::CHANNELS, Bytes<true>);
pub static U8_FIELD: FusedKernels = family!("u8_field", Format::gray(1), Field<1>);
pub static U16: FusedKernels = family!("u16", Format::gray(2), Field<2>, None);
pub static LAB_3: FusedKernels = family!("lab3", Format::color(3, true), ThroughLab<3>);
pub static LAB_4: FusedKernels = family!("lab4", Format::color(4, true), ThroughLab<4>);
pub static LAB_PLANAR: FusedKernels = family!("lab_planar", Format::planar(true), ThroughLab<PLANAR>);
pub static YCRCB_3: FusedKernels = family!("ycrcb3", Format::color(3, false), ThroughYCrCb<3>);
pub static YCRCB_4: FusedKernels = family!("ycrcb4", Format::color(4, false), ThroughYCrCb<4>);
pub static YCRCB_PLANAR: FusedKernels = family!("ycrcb_planar", Format::planar(false), ThroughYCrCb<PLANAR>);

/// For cells whose tables do not fit in shared memory, without a mask and with one.
pub static BLEND_U16_IN_WINDOWS: [Kernel<Blend>; 2] = [
    kernel!(
        "clahe_blend_u16_in_windows",
        Format::gray(2).threads(),
        Blend,
        blend::run_in_windows::<Field<2>>
    ),
    kernel!(
        "clahe_blend_u16_in_windows_masked",
        Format::gray(2).masked().threads(),
        Blend,
        blend::run_in_windows::<Masked<Field<2>>>
    ),
];

pub static LISTED_TABLES: Kernel<Listed<SmallTiles>> =
    kernel!("clahe_listed_tables", LISTED_THREADS, Listed<SmallTiles>, listed::tables);
pub static LISTED_BLEND: Kernel<Listed<Blend>> =
    kernel!("clahe_listed_blend", LISTED_THREADS, Listed<Blend>, listed::blend);

pub static SPARSE_ENTRIES: Kernel<Sparse> = kernel!("clahe_sparse_entries", THREADS, Sparse, sparse::entries);
pub static SPARSE_BLEND: Kernel<Sparse> = kernel!("clahe_sparse_blend", THREADS, Sparse, sparse::blend);
pub static EQUALIZE_SPARSE: Kernel<SparseToning> =
    kernel!("equalize_sparse", THREADS, SparseToning, sparse_tones::equalize);
pub static MATCH_SPARSE: Kernel<SparseToning> =
    kernel!("match_sparse", THREADS, SparseToning, sparse_tones::match_histogram);
pub static OTSU_SPARSE: Kernel<SparseToning> =
    kernel!("otsu_sparse", OTSU_THREADS, SparseToning, sparse_tones::otsu);

pub static CONTINUOUS_TILES: Kernel<SmallContinuous> =
    kernel!("clahe_continuous_tiles", THREADS, SmallContinuous, continuous::tiles);
pub static CONTINUOUS_FRAMES: Kernel<SmallContinuous> =
    kernel!("clahe_continuous_frames", THREADS, SmallContinuous, continuous::frames);
