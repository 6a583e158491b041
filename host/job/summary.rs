//! What a frame's histogram is reduced to.

use cutone_kernels::abi::count::{MOST_SELECTED, Selection};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::tone::{self, Percent};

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
    /// The low and the high end of a stretch between these percentiles, in `f32`. The leading `channels` have such a
    /// range, which they share if they `are_joined`, and later ones their depth's whole range.
    ToneRange {
        percents: [f64; 2],
        channels: usize,
        are_joined: bool,
    },
    OtsuLevel,
}

impl Summary<'_> {
    pub fn row(&self, counted: PixelType) -> Row {
        match self {
            Self::EqualizingTable { .. } => Row::table(counted),
            Self::Percentiles(percents) => Row(percents.len(), counted),
            Self::ToneRange { .. } => Row(2, counted.with_depth(Depth::F32)),
            Self::OtsuLevel => Row(1, counted),
        }
    }

    /// The selections that find percentiles or a tone range, each with its first column in the row.
    pub fn selections(&self, depth: Depth) -> impl Iterator<Item = (usize, Selection)> {
        let of = move |percents: &[f64]| Selection {
            percents: std::array::from_fn(|index| Percent::new(percents[index % percents.len()])),
            searches: percents.len() as u32,
            joined_channels: 0,
            ranged_channels: 0,
            is_tone_range: false,
            depth,
        };
        let (percents, range) = match *self {
            Self::Percentiles(percents) => (percents, None),
            Self::ToneRange { percents, channels, are_joined } => {
                let range = Selection {
                    joined_channels: if are_joined { channels as u32 } else { 0 },
                    ranged_channels: channels as u32,
                    is_tone_range: true,
                    ..of(&tone::tone_range_percents(percents))
                };
                (&[][..], Some(range))
            }
            Self::EqualizingTable { .. } | Self::OtsuLevel => (&[][..], None),
        };
        (0..)
            .step_by(MOST_SELECTED as usize)
            .zip(percents.chunks(MOST_SELECTED as usize).map(of).chain(range))
    }
}
