//! The pixel formats that CLAHE's kernels are compiled for.

use core::marker::PhantomData;

use super::walk::Pixels;
use crate::abi::Plane;
use crate::abi::clahe::{BYTE_ENTRIES, Format, Tiling};
use crate::backend::gpu;
use crate::device::color::StagedLab;
use crate::device::group::{load_single, store_single};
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

    /// [`Tiling::channels`], likewise.
    #[inline(always)]
    fn channels(tiling: &Tiling) -> u32 {
        if Self::FORMAT.has_channels { tiling.channels } else { 1 }
    }

    #[inline(always)]
    fn is_alpha(tiling: &Tiling, channel: u32) -> bool {
        Self::FORMAT.has_channels && channel >= tiling.toned_channels
    }

    /// A `channel` of a `picture` of the source or the destination.
    #[inline(always)]
    fn pixels(tiling: &Tiling, image: &Plane, picture: u32, channel: u32) -> Pixels {
        let Format { pixel_bytes, planes, .. } = Self::FORMAT;
        Pixels::new(image, picture * planes, (channel, Self::channels(tiling)), pixel_bytes)
    }

    /// The pixel of an `image` that starts `at` an address.
    #[inline(always)]
    unsafe fn load(image: &Plane, at: u64) -> u32 {
        let of_plane = |plane: u32| {
            load_single(at + u64::from(plane) * image.frame_stride, Self::FORMAT.counting()) as u32
        };
        (0..Self::FORMAT.planes).fold(0, |pixel, plane| pixel | of_plane(plane) << (8 * plane))
    }

    #[inline(always)]
    unsafe fn store(image: &Plane, at: u64, pixel: u32) {
        for plane in 0..Self::FORMAT.planes {
            let at = at + u64::from(plane) * image.frame_stride;
            store_single(at, Self::FORMAT.counting(), (pixel >> (8 * plane)).into());
        }
    }
}

/// The same pixels under a mask.
pub struct Masked<P>(PhantomData<P>);

impl<P: PixelFormat> PixelFormat for Masked<P> {
    const FORMAT: Format = P::FORMAT.masked();
    const BYTES_ARE_BINS: bool = P::BYTES_ARE_BINS;
    type Brightness = P::Brightness;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> P::Brightness {
        P::brightness(tiling)
    }
}

/// 8-bit samples with all their bits.
pub struct Bytes<const HAS_CHANNELS: bool = false>;

impl<const HAS_CHANNELS: bool> PixelFormat for Bytes<HAS_CHANNELS> {
    const FORMAT: Format = if HAS_CHANNELS { Format::CHANNELS } else { Format::gray(1) };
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

/// Stands for the channels of planar colour.
pub const PLANAR: u32 = 0;

const fn color(channels: u32, lab: bool) -> Format {
    if channels == PLANAR { Format::planar(lab) } else { Format::color(channels, lab) }
}

pub struct ThroughYCrCb<const CHANNELS: u32>;

impl<const CHANNELS: u32> PixelFormat for ThroughYCrCb<CHANNELS> {
    const FORMAT: Format = color(CHANNELS, false);
    type Brightness = Lightness<YCrCb>;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> Self::Brightness {
        Lightness { space: YCrCb, field: tiling.field, blue_first: tiling.blue_first }
    }
}

pub struct ThroughLab<const CHANNELS: u32>;

impl<const CHANNELS: u32> PixelFormat for ThroughLab<CHANNELS> {
    const FORMAT: Format = color(CHANNELS, true);
    type Brightness = Lightness<Lab<StagedLab>>;

    #[inline(always)]
    unsafe fn brightness(tiling: &Tiling) -> Self::Brightness {
        Lightness { space: Lab(StagedLab::new()), field: tiling.field, blue_first: tiling.blue_first }
    }
}
