//! The kernels that count whole frames.
//!
//! A frame is shared among one or more *parts*. A block counts its part into *slots* in shared memory, and where
//! the slots do not fit, they are cut into *windows* with a block each. Along x a launch has the windows of each
//! part, and along y and z its frames.

use super::{MAX_CHANNELS, Mask, Packing, Plane, SharedSweep, WARP};
use crate::formula::bins::{EvenScale, LevelSearch};
use crate::formula::selection::{MOST_SELECTED, Selection};

pub const THREADS: u32 = 1024;
/// The values of a byte, and so the slots that it takes to count one.
pub const BYTE_VALUES: u32 = 256;
/// The size of a slot's sum in [`Merging::partial_sums`].
pub const PARTIAL_SUM_BYTES: u32 = 8;

/// The size of a [`ChannelBins`] of any rule.
pub const CHANNEL_BINS_BYTES: u32 = 32;

/// A block's counters. Copies of a slot lie in different banks, so with 32 no input makes a warp collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Counters {
    pub slots: u32,
    /// A power of two, at most 32.
    pub copies: u32,
}

impl Counters {
    /// The slots, then a word per lane for the elements that no slot takes.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        ((self.slots * self.copies + WARP) * 4).next_multiple_of(16)
    }
}

/// What a kernel that gathers a frame's totals keeps behind its counters, as offsets from their end.
pub struct Gathering;

impl Gathering {
    /// A word for each search of each channel: the digits found so far, the rank among the samples that have them,
    /// and at last the sample's bits. Until then, that third word leads from a key to the search's row.
    pub const PREFIXES_AT: u32 = 0;
    pub const RANKS_AT: u32 = 4 * MOST_SELECTED * MAX_CHANNELS as u32;
    pub const SELECTED_AT: u32 = 2 * Self::RANKS_AT;
    /// For each high byte of each channel, a byte that says which slots count its low bytes.
    pub const HIGH_BYTES_AT: u32 = 3 * Self::RANKS_AT;
    /// A word per slot, and then a byte per slot that says whether the word has every part's count.
    pub const TOTALS_AT: u32 = Self::HIGH_BYTES_AT + BYTE_VALUES * MAX_CHANNELS as u32;

    pub const fn bytes(slots: u32) -> u32 {
        Self::TOTALS_AT + 5 * slots
    }
}

/// A block's counters, and how those of a frame's parts come together.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Merging {
    /// Where the parts add up their counts: a sum for each slot of each frame, found zero and left zero.
    pub partial_sums: u64,
    pub parts: u32,
    /// How many blocks add to a sum: the parts of a frame, or of all frames if they are counted as one.
    pub contributors: u32,
    pub counters: Counters,
    /// Every so many sectors of 32 bytes hold partial sums. Spread out, they meet in more slices of the L2 cache.
    pub sum_spacing: u32,
}

/// The pixels to count, and how blocks share them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Counting {
    pub src: Plane,
    pub mask: Mask,
    pub merging: Merging,
    pub height: u32,
    pub frames: u32,
    pub channels: u32,
    pub sweep: SharedSweep,
}

/// A histogram of 16- or 32-bit samples, with a slot per bin.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Histogram<Rule: Copy> {
    pub counting: Counting,
    /// A row per frame.
    pub counts: Plane,
    /// Whether the counts are zero and blocks add to them. If not, there are partial sums or one part.
    pub is_cleared: bool,
    pub bins: u32,
    pub windows: u32,
    /// The table of the [`LevelSearch`] rules.
    pub table: u64,
    /// The table's size if blocks copy it into shared memory, or else 0.
    pub staged_words: u32,
    pub channel_bins: [ChannelBins<Rule>; MAX_CHANNELS],
}

/// What the kernel of a [`Histogram`] keeps behind its counters: each channel's bins, and then the staged table.
#[inline(always)]
pub const fn histogram_spare_bytes(staged_words: u32) -> u32 {
    CHANNEL_BINS_BYTES * MAX_CHANNELS as u32 + 4 * staged_words
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ChannelBins<Rule> {
    pub rule: Rule,
    /// Where the channel starts in a frame's counts.
    pub first_bin: u32,
    /// Takes the place of padding, because kernels read the struct word by word.
    filler: u32,
}

impl<Rule> ChannelBins<Rule> {
    #[inline(always)]
    pub fn new(rule: Rule, first_bin: u32) -> Self {
        const {
            assert!(
                size_of::<Self>() == size_of::<Rule>() + 8
                    && size_of::<Self>() == CHANNEL_BINS_BYTES as usize
            )
        };
        Self { rule, first_bin, filler: 0 }
    }
}

/// Counts 8-bit samples with a slot per value, and turns each frame's totals into its row of `dst`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ByteCounting {
    pub counting: Counting,
    pub dst: Plane,
    pub result: FromTotals,
    pub is_signed: bool,
}

/// What the totals of 8-bit values are turned into.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum FromTotals {
    /// From the lowest value up.
    Counts,
    EvenBins {
        bins: u32,
        channel_bins: [ChannelBins<EvenScale>; MAX_CHANNELS],
    },
    RangeBins {
        bins: u32,
        channel_bins: [ChannelBins<LevelSearch>; MAX_CHANNELS],
        table: u64,
    },
    /// Later channels get a table that changes nothing.
    EqualizingTable {
        channels: u32,
        is_pillow: bool,
    },
    Selection(Selection),
    /// A row of results for each channel.
    Statistics,
}

/// One launch of a selection among `u16`, `i16` or `f32`. Each finds a byte of every percentile's key, from the highest down.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WideSelection {
    pub counting: Counting,
    pub selection: Selection,
    /// The byte that this launch finds.
    pub byte: u32,
    /// From launch to launch, a row per frame with two words for each of a channel's [`MOST_SELECTED`] percentiles:
    /// the bytes found so far, and its rank among the samples that have them.
    pub narrowed: Plane,
    pub dst: Plane,
}

#[inline(always)]
pub const fn packing(sample_bytes: u32) -> Packing {
    Packing::samples(sample_bytes, 16 / sample_bytes)
}
