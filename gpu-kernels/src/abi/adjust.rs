//! The kernels of `adjust`. Along x a launch has the blocks of a picture, and along y and z its pictures.
//!
//! A picture's pixels are swept once for each of its [passes](Chain::passes), and once for the result. A *sweep* runs the steps before
//! its pass, measures the pixels, and completes the pass's [stages](Stage). Blocks work out their own tables from the stages. Bytes
//! that have been mixed are left in the destination, where the next sweep goes on.
//!
//! A block that has a picture to itself makes all sweeps in one launch. Otherwise a launch makes one, and the stages pass through
//! [`Adjusting::measured`].
//!
//! A thread holds a *group* of four *slots* of four samples. A slot's samples are of one channel, so gray fills all four.

use super::count::{Counters, Counting};
use super::map::TypedPlane;
use super::{MAX_CHANNELS, Mask, Plane, WARP};
use crate::formula::adjust::{Chain, Kind, LEVELS, MOST_STEPS, Stage};
use crate::formula::depth::Depth;

/// That leaves each of them 80 registers.
pub const THREADS: u32 = 768;
pub const SLOTS: u32 = MAX_CHANNELS as u32;
/// The samples in a slot, and in a *run*, which is what one access moves.
pub const RUN: u32 = 4;
pub const STAGE_BYTES: u32 = 16;
pub const SWEEP_BYTES: u32 = 16;
/// A stage for each channel of each step.
pub const STAGES_BYTES: u32 = MOST_STEPS * SLOTS * STAGE_BYTES;
/// A pass adds up or raises so many double words.
pub const TALLIES: u32 = 2 * SLOTS;

/// How the runs of a group lie in its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Weave {
    /// A run is a slot.
    None,
    /// Three runs hold four pixels.
    Threes,
    /// A run has a sample of each slot.
    Fours,
}

/// How a picture is cut into groups.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Groups {
    pub across: u32,
    /// Those of a row that do not reach past it.
    pub whole: u32,
    pub height: u32,
    pub width: u32,
    /// Of one plane.
    pub row_samples: u32,
    /// Three or four.
    pub runs: u32,
    pub weave: Weave,
    /// The samples of a row from one group to the next, and from one of its runs to the next.
    pub group_step: u32,
    pub run_step: u32,
    /// The same in pixels: from group to group, from a group's start to each slot's, and within a slot.
    pub group_pixels: u32,
    pub slot_pixels: [u32; MAX_CHANNELS],
    pub pixel_step: u32,
    /// The bits of a slot's number that tell its channel. With three channels, the last slot is none of them.
    pub channel_bits: u32,
}

/// The source or the destination.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Pictures {
    pub plane: Plane,
    /// The bytes from one group to the next, and from one of its runs to the next.
    pub group_bytes: u32,
    pub run_stride: u64,
    pub depth: Depth,
    /// The groups of a row that are whole, if their runs are aligned, or else 0.
    pub aligned: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Adjusting {
    pub src: Pictures,
    pub dst: Pictures,
    pub mask: Mask,
    pub groups: Groups,
    pub pictures: u32,
    /// A block takes so many groups of its picture.
    pub block_groups: u32,
    /// The rows and the columns from one of a thread's groups to the next.
    pub thread_step: [u32; 2],
    /// Those that this launch makes, of a picture that has them.
    pub first_sweep: u32,
    pub last_sweep: u32,
    pub kind: Kind,
    pub channels: u32,
    /// Those that are not alpha.
    pub toned_channels: u32,
    pub len: u32,
    /// The steps and the amounts of all pictures, unless there is a row for each.
    pub chain: Chain,
    pub amounts: [[f64; 4]; 2],
    pub step_rows: TypedPlane,
    pub amount_rows: TypedPlane,
    /// A row for each picture: the stages, and then the [table](equalizing_table_at) of each step that equalises.
    pub measured: Plane,
    /// For a float result, what each slot is multiplied by, and what is then added.
    pub lines: [[f32; 2]; MAX_CHANNELS],
    pub counters: Counters,
    /// Where the blocks of a picture meet: [`MEETING_BYTES`] for each, which are found zero and left zero.
    pub meetings: u64,
}

/// Where a channel's table lies in a picture's row of [`Adjusting::measured`].
#[inline(always)]
pub const fn equalizing_table_at(step: u32, channel: u32, channels: u32) -> u32 {
    STAGES_BYTES + (step * channels + channel) * LEVELS
}

/// For a chain that is one table of bytes, and the same for all pictures but for their counts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tabulating {
    pub counting: Counting,
    /// A row for each picture, as a look-up takes it.
    pub tables: Plane,
    pub chain: Chain,
    pub toned_channels: u32,
    pub stages: [[Stage; 4]; 2],
}

/// The tallies, a counter of arrivals, and the counts.
pub const MEETING_BYTES: u32 = MEETING_COUNTS_AT + 4 * SLOTS * LEVELS;
pub const ARRIVALS_AT: u32 = 8 * TALLIES;
pub const MEETING_COUNTS_AT: u32 = 128;

/// What a block keeps in shared memory after the stages.
pub struct Shared;

impl Shared {
    /// The chain, and the number of sweeps.
    pub const CHAIN_AT: u32 = STAGES_BYTES;
    pub const ANSWER_AT: u32 = Self::CHAIN_AT + 8;
    pub const SWEEPS_AT: u32 = Self::CHAIN_AT + 16;
    /// For bytes, a table for each channel of each step.
    pub const TABLES_AT: u32 = Self::SWEEPS_AT + (MOST_STEPS + 1) * SWEEP_BYTES;
    /// Each tally, for each warp. A launch that measures nothing needs no memory from here on.
    pub const TALLIES_AT: u32 = Self::TABLES_AT + MOST_STEPS * SLOTS * LEVELS;
    /// The picture's counts, twice, to carry them from one to the other.
    pub const TOTALS_AT: u32 = Self::TALLIES_AT + 8 * TALLIES * WARP;
    pub const TOTALS_BYTES: u32 = 4 * SLOTS * LEVELS;
    pub const COUNTERS_AT: u32 = Self::TOTALS_AT + 2 * Self::TOTALS_BYTES;
}
