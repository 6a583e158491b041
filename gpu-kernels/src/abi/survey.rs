//! The kernels that read samples of any depth. A thread reads single ones down a column, so it needs no alignment and
//! sees one channel. Where a gray image is aligned for that, a column is a [`GROUP`] wide.
//!
//! A frame is shared among one or more *parts*, which a launch has along x. It has its frames along y and z.

use super::count::{ChannelBins, Counters, Merging};
use super::{MAX_CHANNELS, Plane, Ranges, WARP};
use crate::formula::bins::{BinKind, ValueBins};
use crate::formula::depth::Depth;
use crate::formula::selection::Selection;

/// Whole warps of whole pixels.
pub const THREAD_STEP: u32 = 96;
pub const THREADS: u32 = 8 * THREAD_STEP;
/// A histogram needs more registers.
pub const BINNING_THREADS: u32 = 6 * THREAD_STEP;
/// The rows that a thread loads at once, of samples up to 4 bytes.
pub const ROWS_IN_FLIGHT: u32 = 16;

pub const GROUP: u32 = 4;

/// The samples, and how threads share them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Columns {
    pub src: Plane,
    pub mask: Plane,
    pub columns: u32,
    pub height: u32,
    pub frames: u32,
    pub channels: u32,
    pub parts: u32,
    /// A frame's threads lie over so many columns, which are whole pixels, of so many rows.
    pub columns_at_once: u32,
    pub rows_at_once: u32,
    /// The samples in a row of a column: 1, or [`GROUP`] of those up to 4 bytes.
    pub group: u32,
    pub depth: Depth,
}

/// The bits of a digit.
pub const DIGIT_BITS: u32 = 8;
/// A pass for extremes has a partial sum for each end of each channel, and one that counts the parts.
pub const EXTREME_SLOTS: u32 = 2 * MAX_CHANNELS as u32 + 1;
/// Its shared memory has each warp's value for each of those.
pub const EXTREME_BYTES: u32 = EXTREME_SLOTS * WARP * 8;

/// One pass of a [selection](crate::formula::selection). It does nothing where no channel needs it. A block that has a
/// frame to itself finds all digits in one launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Searching {
    pub columns: Columns,
    pub merging: Merging,
    pub selection: Selection,
    /// A row per frame, with the progress of each channel.
    pub progress: Plane,
    /// The pass that finishes a channel writes its results, of so many bytes each.
    pub dst: Plane,
    pub result_bytes: u32,
    /// For extremes: it is the first such pass.
    pub is_first: bool,
}

/// A histogram. Along x a launch has the *windows* of each part, each with as many bins as the counters hold.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ValueCounting {
    pub columns: Columns,
    /// A row per frame, which is added to.
    pub counts: Plane,
    /// If they have rows, those take the place of the ranges of the bins.
    pub ranges: Ranges,
    pub levels: u64,
    pub channel_bins: [ChannelBins<ValueBins>; MAX_CHANNELS],
    pub counters: Counters,
    pub bins: u32,
    pub windows: u32,
    pub kind: BinKind,
}
