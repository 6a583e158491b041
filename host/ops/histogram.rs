//! The three histograms.

use cutone_kernels::formula::bins::LevelSearch;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::TONE_DEPTHS;
use super::operands::per_channel;
use super::{Call, EvenBins, Operation};
use crate::Result;
use crate::job::{Binning, Row, Rules, for_channels};
use crate::layout::PixelType;
use crate::runtime::Buffer;

const INTEGER_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16, Depth::I16]);

/// [`Stream::calc_hist`](crate::Stream::calc_hist), with a result like [`Histogram::counts`](crate::Histogram::counts).
pub fn calc_hist() -> impl Operation {
    Counting::EachValue
}

/// [`Stream::hist_even`](crate::Stream::hist_even), with the same bins for all channels or with each one's own,
/// and a result like [`Histogram::counts`](crate::Histogram::counts).
pub fn hist_even(bins: &[EvenBins]) -> impl Operation {
    Counting::Even(bins)
}

/// Checked levels, ready to be searched.
pub struct LevelTable {
    pub are_floats: bool,
    /// The bins and the search of one list for all channels, or of one each.
    pub bins: Vec<usize>,
    pub searches: Vec<LevelSearch>,
    /// What the searches read.
    pub words: Buffer,
}

pub enum Counting<'a> {
    EachValue,
    Even(&'a [EvenBins]),
    Between(&'a LevelTable),
}

impl<'a> Counting<'a> {
    /// For `pixels` of a depth that this histogram takes.
    pub fn binning(&self, pixels: PixelType) -> Result<Binning<'a>> {
        let channels = pixels.channels;
        match *self {
            Self::EachValue => Ok(Binning::by_value(pixels)),
            Self::Even(bins) => {
                let bins = per_channel("sets of bins for the image's channels", bins, channels)?;
                let scales = for_channels(channels, |channel| bins[channel].scale(pixels.depth));
                Ok(Binning {
                    bins: for_channels(channels, |channel| bins[channel].bins()),
                    rules: Rules::Even(scales),
                })
            }
            Self::Between(LevelTable { bins, searches, words, .. }) => {
                let searches = per_channel("lists of levels for the image's channels", searches, channels)?;
                let bins = for_channels(channels, |channel| bins[channel % bins.len()]);
                Ok(Binning { bins, rules: Rules::Range(searches, words.region()) })
            }
        }
    }
}

impl Operation for Counting<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let backend = call.backend;
        match self {
            Self::EachValue => call.check_depth(TONE_DEPTHS)?,
            Self::Even(_) => call.check_depth(INTEGER_DEPTHS)?,
            Self::Between(levels) => {
                call.check_depth(if levels.are_floats { Depths::of(&[Depth::F32]) } else { INTEGER_DEPTHS })?;
                backend.check_device("list of levels", levels.words.region())?;
            }
        }
        let binning = self.binning(call.pixel_type)?;
        let (src, counts) = call.row_per_frame(Row(binning.total_bins(), PixelType::WORDS))?;
        backend.count(src, &binning, counts)
    }
}
