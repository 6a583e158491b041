//! What a frame's histogram is reduced to.

use std::array;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::range::Toned;
use cutone_kernels::formula::selection::{Goal, MOST_SELECTED, ORDINARY_PERCENTS, Selection};
use cutone_kernels::formula::tone::Percent;

use super::Row;
use crate::layout::PixelType;

/// A row of pixels per frame.
#[derive(Clone, Copy, Debug)]
pub enum Summary<'a> {
    /// An entry for each value. Those of later channels change nothing.
    EqualizingTable {
        channels: usize,
        is_pillow: bool,
    },
    /// They do not decrease.
    Percentiles(&'a [f64]),
    /// A low and a high pixel of `f32` or `f64`.
    ToneRange(RangeSearch),
    OtsuLevel,
}

/// How a tone range is found. [`Selection`] explains the flags.
#[derive(Clone, Copy, Debug)]
pub struct RangeSearch {
    pub goal: Goal,
    /// Each channel's, for a [`Goal::Range`].
    pub percents: [[f64; 2]; MAX_CHANNELS],
    /// The leading ones, which have such a range. Later ones get their depth's whole range.
    pub channels: usize,
    pub are_joined: bool,
    pub falls_back: bool,
    pub starts_at_black: bool,
}

impl RangeSearch {
    /// Of each of so many `channels` by itself, and as it is found.
    pub fn new(goal: Goal, channels: usize) -> Self {
        Self {
            goal,
            percents: [[0.0, 100.0]; _],
            channels,
            are_joined: false,
            falls_back: false,
            starts_at_black: false,
        }
    }

    pub fn selection(&self, depth: Depth) -> Selection {
        let (searches, percents) = match (self.goal, ORDINARY_PERCENTS) {
            (Goal::OwnRange, [low, high]) => (2, [[low, high, low, high]; _]),
            _ => (MOST_SELECTED, self.percents.map(|[low, high]| [0.0, low, high, 100.0])),
        };
        Selection {
            percents: percents.map(|percents| percents.map(Percent::new)),
            order: Order::of(depth),
            toned: Toned::new(self.channels, depth),
            goal: self.goal,
            searches,
            joined_channels: if self.are_joined { self.channels as u32 } else { 0 },
            falls_back: self.falls_back,
            starts_at_black: self.starts_at_black,
        }
    }
}

impl Summary<'_> {
    pub fn row(&self, counted: PixelType) -> Row {
        match self {
            Self::EqualizingTable { .. } => Row::table(counted.tones()),
            Self::Percentiles(percents) => Row(percents.len(), counted),
            Self::ToneRange(_) => Row(2, counted.range()),
            Self::OtsuLevel => Row(1, counted),
        }
    }

    /// The selections that find percentiles or a tone range, each with its first column in the row.
    pub fn selections(&self, depth: Depth) -> impl Iterator<Item = (usize, Selection)> {
        let of = move |percents: &[f64]| Selection {
            percents: [array::from_fn(|index| Percent::new(percents[index % percents.len()])); _],
            searches: percents.len() as u32,
            ..RangeSearch::new(Goal::Percentiles, MAX_CHANNELS).selection(depth)
        };
        let (percents, range) = match *self {
            Self::Percentiles(percents) => (percents, None),
            Self::ToneRange(search) => (&[][..], Some(search.selection(depth))),
            Self::EqualizingTable { .. } | Self::OtsuLevel => (&[][..], None),
        };
        (0..)
            .step_by(MOST_SELECTED as usize)
            .zip(percents.chunks(MOST_SELECTED as usize).map(of).chain(range))
    }
}
