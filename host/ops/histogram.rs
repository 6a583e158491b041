//! The three histograms.

use cutone_kernels::formula::bins::LevelSearch;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::TONE_DEPTHS;
use super::operands::check_per_channel;
use super::{Call, EvenBins, Form, Operation, Outline, Subject};
use crate::job::{Binning, Rules, for_channels};
use crate::layout::PixelType;
use crate::runtime::Buffer;
use crate::{Rect, Result};

const INTEGER_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16, Depth::I16]);

/// [`Stream::calc_hist`](crate::Stream::calc_hist), with a result like [`Histogram::counts`](crate::Histogram::counts).
pub fn calc_hist() -> impl Operation {
    HistogramKind::EachValue
}

/// [`Stream::hist_even`](crate::Stream::hist_even), with the same bins for all channels or with each one's own,
/// and a result like [`Histogram::counts`](crate::Histogram::counts).
pub fn hist_even(bins: &[EvenBins]) -> impl Operation {
    HistogramKind::Even(bins)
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

pub enum HistogramKind<'a> {
    EachValue,
    Even(&'a [EvenBins]),
    Between(&'a LevelTable),
}

impl<'a> HistogramKind<'a> {
    /// What its list is called, and its length.
    fn list(&self) -> (&'static str, usize) {
        match self {
            Self::EachValue => ("", 1),
            Self::Even(bins) => ("sets of bins for the image's channels", bins.len()),
            Self::Between(levels) => ("lists of levels for the image's channels", levels.bins.len()),
        }
    }

    fn bins(&self, pixels: PixelType, channel: usize) -> usize {
        match self {
            Self::EachValue => pixels.values(),
            Self::Even(bins) => bins[channel % bins.len()].bins(),
            Self::Between(levels) => levels.bins[channel % levels.bins.len()],
        }
    }

    /// For `pixels` of a depth that this histogram takes.
    pub fn binning(&self, pixels: PixelType) -> Result<Binning<'a>> {
        let (what, len) = self.list();
        check_per_channel(what, len, pixels.channels).map(|()| self.binning_from(0, pixels))
    }

    /// For `pixels` that have the caller's channels from the `first` on.
    fn binning_from(&self, first: usize, pixels: PixelType) -> Binning<'a> {
        let listed = |channel: usize| (first + channel % pixels.channels) % self.list().1;
        let rules = match *self {
            Self::EachValue => return Binning::by_value(pixels),
            Self::Even(bins) => Rules::Even(for_channels(pixels.channels, |channel| {
                bins[listed(channel)].scale(pixels.depth)
            })),
            Self::Between(LevelTable { searches, words, .. }) => {
                Rules::Range(std::array::from_fn(|channel| searches[listed(channel)]), words.region())
            }
        };
        Binning { bins: for_channels(pixels.channels, |channel| self.bins(pixels, first + channel)), rules }
    }
}

impl Operation for HistogramKind<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        src.check_depth(match self {
            Self::EachValue => TONE_DEPTHS,
            Self::Between(LevelTable { are_floats: true, .. }) => Depths::of(&[Depth::F32]),
            Self::Even(_) | Self::Between(_) => INTEGER_DEPTHS,
        })?;
        let (pixels, (what, len)) = (src.pixel_type, self.list());
        let outline =
            Outline::counting(src, pixels.with_depth(Depth::I32), Form::Pixel)?.with_list(src, what, len)?;
        let (first, bins) = (self.bins(pixels, 0), (0..len).map(|channel| self.bins(pixels, channel)));
        let is_even = bins.clone().all(|bins| bins == first);
        Ok(Outline {
            form: if is_even { Form::Counts(first) } else { Form::UnevenCounts(bins.sum()) },
            ..outline
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, pixels, first) = (call.backend, call.pixel_type(), call.first_channel);
        if let Self::Between(levels) = self {
            backend.check_device("list of levels", levels.words.region())?;
        }
        let (binning, (src, mut counts)) = (self.binning_from(first, pixels), call.into_counted());
        if counts.shape.width > binning.total_bins() {
            let earlier = (0..first).map(|channel| self.bins(pixels, channel)).sum();
            counts = counts.crop(Rect::new(earlier, 0, binning.total_bins(), 1))?;
        }
        backend.count(src, &binning, counts)
    }
}
