//! The bodies of CLAHE in stages; [`crate::abi::stages`] has the overview.

pub mod apply;
pub mod continuous;
pub mod count;
pub mod exact;
mod header;
mod lines;
mod moves;
pub mod table;
pub mod video;

pub use self::header::listed_patch;
use crate::abi::stages::{PatchPixels, TileApplying};
use crate::formula::clahe::Weights;
use crate::formula::depth::{Depth, Depths};

/// The elements that a thread takes side by side.
const GROUP: usize = 4;

/// How a kind of element is moved and binned. An element is a word.
pub trait ElementFormat {
    /// The groups that a thread loads at once, to count them and to enhance them.
    const COUNTED_AT_ONCE: usize = 4;
    const ENHANCED_AT_ONCE: usize;
    const SOURCES: Depths;
    const RESULTS: Depths;
    const COLOR_BYTES: u32 = 0;
    const IS_CONTINUOUS: bool = false;
    type Moves: moves::Moves;
    /// What binning needs to know of a channel.
    type Channel: Copy;
    /// The weights of a column, as blending takes them.
    type Across: Copy;

    /// [`PatchPixels::element_bytes`], as a constant where it is one.
    #[inline(always)]
    fn element_bytes(pixels: &PatchPixels) -> u32 {
        pixels.element_bytes
    }

    /// From what lies in memory to an element, and back.
    #[inline(always)]
    fn decode(pattern: u32, _: Depth) -> u32 {
        pattern
    }

    #[inline(always)]
    fn encode(element: u32, _: Depth) -> u32 {
        element
    }

    unsafe fn channel(channel: u32) -> Self::Channel;
    /// Also whether the element is counted.
    unsafe fn bin(pixels: &PatchPixels, channel: &Self::Channel, element: u32) -> (u32, bool);

    fn across(weights: Weights) -> Self::Across;
    /// The bytes of a channel's table: where it lies, or staged with the other three of a cell.
    fn table_bytes(parameters: &TileApplying, is_staged: bool) -> u32;
    /// How far into a staged table this thread's copy starts.
    #[inline(always)]
    fn own_copy(_: &TileApplying) -> u32 {
        0
    }

    /// The block copies a piece of four tables each, from the addresses that `tables(cell, layer)` gives. A cell has
    /// so many `layers`. A barrier must follow.
    unsafe fn stage(
        parameters: &TileApplying,
        cells: u32,
        layers: u32,
        to: u32,
        tables: impl Fn(u32, u32) -> [u64; 4],
    );
    unsafe fn enhance<const STAGED: bool>(
        parameters: &TileApplying,
        spot: &apply::Spot<Self>,
        element: u32,
        is_selected: bool,
    ) -> u32;
}
