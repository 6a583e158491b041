//! The three histograms.

use std::array;

use cutone_kernels::formula::bins::{BinKind, LevelSearch, ValueBins};
use cutone_kernels::formula::depth::{Depth, Depths};

use super::Method;
use super::operands::check_per_channel;
use super::{Call, EvenBins, Form, Operation, Outline, Subject};
use crate::job::{Binning, Rules, for_channels};
use crate::layout::PixelType;
use crate::runtime::{Buffer, Region};
use crate::{Rect, Result};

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
    pub depth: Depth,
    /// The bins and the search of one list for all channels, or of one each.
    pub bins: Vec<usize>,
    pub searches: Vec<LevelSearch>,
    /// All levels as `f64`, and then what the searches read.
    pub words: Buffer,
}

impl LevelTable {
    /// The levels of the lists before this one.
    fn first_level(&self, list: usize) -> usize {
        self.bins[..list].iter().map(|bins| bins + 1).sum()
    }

    /// The levels, and what the searches read.
    fn parts(&self) -> [Region<'_>; 2] {
        let (words, first_search) = (self.words.region(), 2 * self.first_level(self.bins.len()));
        [0..first_search, first_search..words.shape.width].map(|part| {
            words.crop(Rect::new(part.start, 0, part.len(), 1)).expect("the table has both parts")
        })
    }

    /// Whether the searches, which compare in `f32`, are exact for such samples and have kernels for them.
    fn has_searches_for(&self, samples: Depth) -> bool {
        match samples {
            Depth::U8 | Depth::I8 | Depth::U16 => self.depth != Depth::F64,
            _ => samples == Depth::F32 && self.depth == Depth::F32,
        }
    }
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
        let values = |range, channel: usize, first_level: usize| ValueBins {
            range,
            bins: self.bins(pixels, listed(channel)) as u32,
            first_level: first_level as u32,
        };
        let rules = match *self {
            Self::EachValue => return Binning::by_value(pixels),
            Self::Even(bins) => {
                let scales = for_channels(pixels.channels, |channel| bins[listed(channel)].scale(pixels));
                match scales[..pixels.channels].contains(&None) {
                    false => Rules::Even(scales.map(Option::unwrap_or_default)),
                    true => Rules::Values(
                        BinKind::Even,
                        array::from_fn(|channel| values(bins[listed(channel)].range(), channel, 0)),
                        None,
                    ),
                }
            }
            Self::Between(levels) if levels.has_searches_for(pixels.depth) => {
                Rules::Range(array::from_fn(|channel| levels.searches[listed(channel)]), levels.parts()[1])
            }
            Self::Between(levels) => {
                let own =
                    array::from_fn(|channel| values([0.0; 2], channel, levels.first_level(listed(channel))));
                Rules::Values(BinKind::Levels, own, Some(levels.parts()[0]))
            }
        };
        Binning { bins: for_channels(pixels.channels, |channel| self.bins(pixels, first + channel)), rules }
    }
}

impl Operation for HistogramKind<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        if let Self::EachValue = self {
            src.check_depth(Depths::COUNTABLE, "`hist_even` takes any type")?;
        }
        let (pixels, (what, len)) = (src.pixel_type, self.list());
        let outline =
            Outline::counting(src, pixels.with_depth(Depth::I32), Form::Pixel)?.with_list(src, what, len)?;
        let (first, bins) = (self.bins(pixels, 0), (0..len).map(|channel| self.bins(pixels, channel)));
        let is_even = bins.clone().all(|bins| bins == first);
        Ok(Outline { form: if is_even { Form::Counts(first) } else { Form::Numbers(bins.sum()) }, ..outline })
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Counts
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
