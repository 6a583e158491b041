//! The elements of OpenCV's rule: gray samples, and colour pixels.

use core::hint::select_unpredictable;

use super::ElementFormat;
use super::apply::Spot;
use super::moves::{Colors, Moves, Samples};
use crate::abi::stages::{PatchPixels, TileApplying};
use crate::backend::gpu;
use crate::device::block_share;
use crate::device::clahe::corners::{ScaledWeights, interleave};
use crate::device::color::StagedLab;
use crate::device::group::Group;
use crate::formula::clahe::{BitField, Brightness, Lightness, Weights};
use crate::formula::color::{LAB_TABLE_BYTES, Lab, YCrCb};
use crate::formula::depth::{Depth, Depths};

pub trait Exact {
    /// Of a sample, and of a table's entry.
    const DEPTH: Depth = Depth::U8;
    const IS_COLOR: bool = true;
    const COLOR_BYTES: u32 = 0;
    type Moves: Moves;
    type Brightness: Brightness;

    unsafe fn brightness(pixels: &PatchPixels) -> Self::Brightness;
}

pub struct Gray<const BYTES: u32>;

impl<const BYTES: u32> Exact for Gray<BYTES> {
    const DEPTH: Depth = if BYTES == 1 { Depth::U8 } else { Depth::U16 };
    const IS_COLOR: bool = false;
    type Moves = Samples;
    type Brightness = BitField;

    #[inline(always)]
    unsafe fn brightness(pixels: &PatchPixels) -> BitField {
        // The remainder tells the compiler that the shift needs no check.
        BitField { shift: pixels.field.shift % 32, ..pixels.field }
    }
}

pub struct LabElements;

impl Exact for LabElements {
    const COLOR_BYTES: u32 = LAB_TABLE_BYTES;
    type Moves = Colors;
    type Brightness = Lightness<Lab<StagedLab>>;

    #[inline(always)]
    unsafe fn brightness(pixels: &PatchPixels) -> Self::Brightness {
        Lightness { space: Lab(StagedLab::new()), field: pixels.field, blue_first: pixels.is_blue_first }
    }
}

pub struct YCrCbElements;

impl Exact for YCrCbElements {
    type Moves = Colors;
    type Brightness = Lightness<YCrCb>;

    #[inline(always)]
    unsafe fn brightness(pixels: &PatchPixels) -> Self::Brightness {
        Lightness { space: YCrCb, field: pixels.field, blue_first: pixels.is_blue_first }
    }
}

#[inline(always)]
const fn bytes<E: Exact>() -> u32 {
    E::DEPTH.bytes() as u32
}

impl<E: Exact> ElementFormat for E {
    const COUNTED_AT_ONCE: usize = if E::IS_COLOR { 2 } else { 4 };
    const ENHANCED_AT_ONCE: usize = if E::IS_COLOR { 1 } else { 4 };
    const SOURCES: Depths = Depths::of(&[E::DEPTH]);
    const RESULTS: Depths = Self::SOURCES;
    const COLOR_BYTES: u32 = <E as Exact>::COLOR_BYTES;
    type Moves = <E as Exact>::Moves;
    type Channel = ();
    type Across = ScaledWeights;

    #[inline(always)]
    fn element_bytes(pixels: &PatchPixels) -> u32 {
        if E::IS_COLOR { pixels.element_bytes } else { bytes::<E>() }
    }

    #[inline(always)]
    unsafe fn channel(_: u32) {}

    #[inline(always)]
    unsafe fn bin(pixels: &PatchPixels, (): &(), element: u32) -> (u32, bool) {
        (E::brightness(pixels).bin(element), true)
    }

    #[inline(always)]
    fn across(weights: Weights) -> ScaledWeights {
        ScaledWeights::new(weights)
    }

    #[inline(always)]
    fn table_bytes(parameters: &TileApplying, is_staged: bool) -> u32 {
        parameters.pixels.bins * bytes::<E>() * if is_staged { 4 } else { 1 }
    }

    /// A table is whole words.
    #[inline(always)]
    unsafe fn stage(
        parameters: &TileApplying,
        cells: u32,
        _: u32,
        to: u32,
        tables: impl Fn(u32, u32) -> [u64; 4],
    ) {
        let words = (parameters.pixels.channels * Self::table_bytes(parameters, false) / 4).max(1);
        for piece in block_share(cells * words) {
            let [a, b, c, d] = tables(piece / words, 0);
            let word = |table: u64| gpu::load(table + u64::from(piece % words * 4), 4)[0];
            gpu::store_shared(
                to + 16 * piece,
                16,
                interleave([word(a), word(b), word(c), word(d)], bytes::<E>()),
            );
        }
    }

    #[inline(always)]
    unsafe fn enhance<const STAGED: bool>(
        parameters: &TileApplying,
        spot: &Spot<Self>,
        element: u32,
        is_selected: bool,
    ) -> u32 {
        let enhanced = E::brightness(&parameters.pixels).remap(element, |bin| {
            let staged = STAGED.then(|| {
                Group::from_quad(gpu::load_shared(
                    spot.column.tables[0] + bin * 4 * bytes::<E>(),
                    4 * bytes::<E>(),
                ))
            });
            let entry = |corner: usize| match staged {
                Some(entries) => entries.get(bytes::<E>(), corner as u32) as u32,
                None => gpu::load(spot.table(corner) + u64::from(bin * bytes::<E>()), bytes::<E>())[0],
            };
            spot.column.across.blend([entry(0), entry(1), entry(2), entry(3)], spot.down)
        });
        // Hiding the value keeps its work out of a branch, where the elements of a group could not overlap.
        select_unpredictable(is_selected, gpu::recomputed(enhanced), element)
    }
}
