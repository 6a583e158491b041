//! The kernels that read samples of any depth. A thread reads single ones down a column, so it needs no alignment and
//! sees one channel. Where a gray image is aligned for that, a column is a [`GROUP`] wide.
//!
//! A frame is shared among one or more *parts*, which a launch has along x. It has its frames along y and z.

use super::count::{ChannelBins, Counters, Merging};
use super::{MAX_CHANNELS, Mask, Plane, Ranges, WARP};
use crate::backend::select::{choose, pick};
use crate::formula::bins::{BinKind, ValueBins};
use crate::formula::depth::Depth;
use crate::formula::order::Order;
use crate::formula::selection::Selection;
use crate::formula::tone::Percent;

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
    pub mask: Mask,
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
    /// For digits: the rows of slots that a channel has.
    pub rows: u32,
    /// It is the first pass for extremes, or for digits.
    pub is_first: bool,
}

/// The searches of each channel that [`ManySearches`] takes.
pub const MOST_AT_ONCE: u32 = 128;

/// The percentiles of a selection that has too many for [`Searching`], whose first pass it follows. Each digit has two
/// launches: one counts it, and one with a block for each channel of each row takes it in. The last writes the results.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ManySearches {
    pub columns: Columns,
    pub order: Order,
    /// As the first pass has left it.
    pub progress: Plane,
    /// A row per frame, with the prefix and the rank of each search of each channel.
    pub searches: Plane,
    /// A row per frame, with so many [rows](Self::rows) of slots for each channel. They are found zero and left zero.
    pub counts: Plane,
    pub dst: Plane,
    pub counters: Counters,
    /// So many of them, which do not decrease.
    pub len: u32,
    pub percents: [[[[Percent; 4]; 4]; 4]; 2],
    /// How many digits have been found.
    pub digit: u32,
}

impl ManySearches {
    pub const SEARCH_BYTES: u32 = 16;
    /// Shared memory starts with each channel's prefixes, and then has the counters.
    pub const PREFIX_BYTES: u32 = 8 * MOST_AT_ONCE * MAX_CHANNELS as u32;

    /// All searches share the counts of the first digit.
    #[inline(always)]
    pub fn rows(&self) -> u32 {
        if self.digit == 0 { 1 } else { self.len }
    }

    #[inline(always)]
    pub fn percent(&self, search: u32) -> Percent {
        let among = |fours: &[[[Percent; 4]; 4]; 4]| {
            let of_sixteen = |sixteen: &[[Percent; 4]; 4]| pick(&pick(sixteen, search / 4 % 4), search % 4);
            let [a, b, c, d] = fours;
            pick(&[of_sixteen(a), of_sixteen(b), of_sixteen(c), of_sixteen(d)], search / 16 % 4)
        };
        choose(search < 64, among(&self.percents[0]), among(&self.percents[1]))
    }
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
