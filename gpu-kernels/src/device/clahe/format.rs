//! The pixel formats that CLAHE's kernels are compiled for.

use crate::abi::clahe::{BYTE_ENTRIES, Format, Tiling};
use crate::backend::gpu;
use crate::device::color::StagedLab;
use crate::device::stage;
use crate::formula::clahe::{BitField, Brightness, FullRange, Lightness};
use crate::formula::color::{LAB_ENCODING_BYTES, LAB_TABLE_BYTES, Lab, YCrCb};

pub trait PixelFormat {
    const FORMAT: Format;
    /// Whether each pixel is one byte, and that byte is its bin.
    const BYTES_ARE_BINS: bool = false;
    type Brightness: Brightness;

    /// May be used only after [`stage`](Self::stage) and a barrier.
    unsafe fn brightness(tiling: &Tiling) -> Self::Brightness;

    /// The block copies the format's colour tables to shared memory. Only blending `decodes`.
    #[inline(always)]
    unsafe fn stage(tiling: &Tiling, decodes: bool) {
        if Self::FORMAT.color_bytes > 0 {
            let bytes = if decodes { LAB_TABLE_BYTES } else { LAB_ENCODING_BYTES };
            stage(tiling.lab_tables, gpu::shared_memory(), bytes / 16, 16);
        }
    }

    /// [`Tiling::entries`], as a constant where it is one.
    #[inline(always)]
    fn entries(tiling: &Tiling) -> u32 {
        if Self::FORMAT.sample_bytes == 1 { BYTE_ENTRIES } else { tiling.entries }
    }
}

/// 8-bit gray with all its bits.
pub struct Bytes<const IS_MASKED: bool = false>;

impl<const IS_MASKED: bool> PixelFormat for Bytes<IS_MASKED> {
    const FORMAT: Format = if IS_MASKED { Format::MASKED_BYTES } else { Format::gray(1) };
    const BYTES_ARE_BINS: bool = true;
    type Brightness = FullRange;

    #[inline(always)]
    unsafe fn brightness(_: &Tiling) -> FullRange {
        FullRange
    }
}

/// Gray of which any run of bits is used.
pub struct Field<const BYTES: u32>;

impl<const BYTES: u32> PixelFormat for Field<BYTES> {
    const FORMAT: Format = Format::gray(BYTES);
    type Brightness = BitField;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> BitField {
        tiling.field
    }
}

pub struct ThroughYCrCb<const CHANNELS: u32>;

impl<const CHANNELS: u32> PixelFormat for ThroughYCrCb<CHANNELS> {
    const FORMAT: Format = Format::color(CHANNELS, false);
    type Brightness = Lightness<YCrCb>;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> Self::Brightness {
        Lightness { space: YCrCb, field: tiling.field, blue_first: tiling.blue_first }
    }
}

pub struct ThroughLab<const CHANNELS: u32>;

impl<const CHANNELS: u32> PixelFormat for ThroughLab<CHANNELS> {
    const FORMAT: Format = Format::color(CHANNELS, true);
    type Brightness = Lightness<Lab<StagedLab>>;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> Self::Brightness {
        Lightness { space: Lab(StagedLab::new()), field: tiling.field, blue_first: tiling.blue_first }
    }
}
