//! The bodies of CLAHE in stages; [`crate::abi::stages`] has the overview.

pub mod apply;
pub mod continuous;
pub mod count;
pub mod exact;
pub mod follow;
mod header;
mod strips;
pub mod table;

use crate::abi::stages::{Applying, Pixels};
use crate::formula::clahe::Weights;
use crate::formula::depth::{Depth, Depths};

/// How a kind of element is moved and binned. An element is a word.
pub trait Format {
    /// A thread takes so many columns, a warp's width apart, and loads so many rows of them at once.
    const COLUMNS: usize;
    const ROWS: usize;
    const SOURCES: Depths;
    const RESULTS: Depths;
    const COLOR_BYTES: u32 = 0;
    const IS_CONTINUOUS: bool = false;
    /// What binning needs to know of a channel.
    type Channel: Copy;
    /// The weights of a column, as blending takes them.
    type Across: Copy;

    /// [`Pixels::element_bytes`], as a constant where it is one.
    #[inline(always)]
    fn element_bytes(pixels: &Pixels) -> u32 {
        pixels.element_bytes
    }

    unsafe fn channel(channel: u32) -> Self::Channel;
    unsafe fn load(pixels: &Pixels, at: u64, channel_stride: u64, depth: Depth) -> u32;
    unsafe fn store(pixels: &Pixels, at: u64, channel_stride: u64, depth: Depth, element: u32);
    /// `None` for an element that is not counted.
    unsafe fn bin(pixels: &Pixels, channel: &Self::Channel, element: u32) -> Option<u32>;

    fn across(weights: Weights) -> Self::Across;
    /// The bytes of a channel's table: where it lies, or staged with the other three of a cell.
    fn table_bytes(parameters: &Applying, is_staged: bool) -> u32;
    /// The block copies a piece of four tables each, from the addresses that `tables(cell, layer)` gives. A cell has
    /// so many `layers`. A barrier must follow.
    unsafe fn stage(
        parameters: &Applying,
        cells: u32,
        layers: u32,
        to: u32,
        tables: impl Fn(u32, u32) -> [u64; 4],
    );
    unsafe fn enhance<const STAGED: bool>(
        parameters: &Applying,
        spot: &apply::Spot<Self>,
        element: u32,
        is_selected: bool,
    ) -> u32;
}
