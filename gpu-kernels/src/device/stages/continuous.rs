//! The elements of the continuous rule, which are the bits of an `f32`: first a value, and then its tone.

use super::ElementFormat;
use super::apply::Spot;
use super::header::Shared;
use super::moves::Samples;
use crate::abi::stages::{Header, PatchPixels, TileApplying};
use crate::backend::gpu;
use crate::device::group::from_quads;
use crate::device::scan::lane;
use crate::device::{block_share, stepping};
use crate::formula::clahe::Weights;
use crate::formula::continuous::{Scale, between, blend, with_slopes};
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::Value;
use crate::formula::range::whole_range;

/// An edge's tones in the four tables of a cell.
const CORNER_BYTES: u32 = 16;

pub struct Continuous;

impl ElementFormat for Continuous {
    const ENHANCED_AT_ONCE: usize = 2;
    const SOURCES: Depths = Depths::NARROW;
    const RESULTS: Depths = Depths::TONES.without(Depths::WIDE);
    const IS_CONTINUOUS: bool = true;
    type Moves = Samples;
    type Channel = Scale;
    /// The share of the right tile.
    type Across = f32;

    #[inline(always)]
    unsafe fn channel(channel: u32) -> Scale {
        from_quads(|_| gpu::load_shared(Shared::<Self>::at(Header::SCALES_AT + 16 * channel), 16))
    }

    #[inline(always)]
    fn decode(pattern: u32, depth: Depth) -> u32 {
        f32::decode(pattern.into(), depth).to_bits()
    }

    #[inline(always)]
    fn encode(tone: u32, depth: Depth) -> u32 {
        (f32::from_bits(tone) * whole_range::<f32>(depth)[1]).encode(depth) as u32
    }

    #[inline(always)]
    unsafe fn bin(pixels: &PatchPixels, scale: &Scale, element: u32) -> (u32, bool) {
        let value = f32::from_bits(element);
        (scale.bin(value, pixels.bins as f32), !value.is_nan())
    }

    #[inline(always)]
    fn across(weights: Weights) -> f32 {
        weights.far
    }

    #[inline(always)]
    fn table_bytes(parameters: &TileApplying, is_staged: bool) -> u32 {
        (parameters.pixels.bins + 1) * if is_staged { parameters.copies * CORNER_BYTES } else { 4 }
    }

    #[inline(always)]
    fn own_copy(parameters: &TileApplying) -> u32 {
        (lane() & (parameters.copies - 1)) * CORNER_BYTES
    }

    #[inline(always)]
    unsafe fn stage(
        parameters: &TileApplying,
        cells: u32,
        layers: u32,
        to: u32,
        tables: impl Fn(u32, u32) -> [u64; 4],
    ) {
        let (edges, copies) =
            ((parameters.pixels.channels * (parameters.pixels.bins + 1)).max(1), parameters.copies);
        for piece in block_share(cells * layers * edges) {
            let [a, b, c, d] = tables((piece / edges) >> (layers - 1), (piece / edges) & (layers - 1));
            let tone = |table: u64| f32::from_bits(gpu::load(table + u64::from(piece % edges * 4), 4)[0]);
            let [a, b, c, d] = with_slopes([tone(a), tone(b), tone(c), tone(d)]);
            let corners = [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()];
            // Neighbouring lanes start at different copies, and so in different banks.
            for copy in stepping(lane(), lane() + copies, 1) {
                gpu::store_shared(to + (piece * copies + (copy & (copies - 1))) * CORNER_BYTES, 16, corners);
            }
        }
    }

    #[inline(always)]
    unsafe fn enhance<const STAGED: bool>(
        parameters: &TileApplying,
        spot: &Spot<Self>,
        element: u32,
        is_selected: bool,
    ) -> u32 {
        let step = parameters.copies * CORNER_BYTES;
        let own_copy = spot.column.tables[0];
        let tone = spot.column.channel.tone(
            f32::from_bits(element),
            parameters.pixels.bins as f32,
            is_selected,
            |bin, fraction| {
                let corners = |layer: u64, edge: u32| {
                    let direct = |corner| gpu::load(spot.table(corner) + layer + u64::from(4 * edge), 4)[0];
                    let [a, b, c, d] = match STAGED {
                        true => gpu::load_shared(own_copy + layer as u32 + edge * step, 16),
                        false => [direct(0), direct(1), direct(2), direct(3)],
                    };
                    let tones = [f32::from_bits(a), f32::from_bits(b), f32::from_bits(c), f32::from_bits(d)];
                    if STAGED { tones } else { with_slopes(tones) }
                };
                let in_layer = |layer: u64| {
                    blend(
                        [corners(layer, bin), corners(layer, bin + 1)],
                        fraction,
                        spot.column.across,
                        spot.down.far,
                    )
                };
                let front = in_layer(0);
                spot.deep.map_or(front, |(behind, share)| between(front, in_layer(behind), share))
            },
        );
        tone.to_bits()
    }
}
