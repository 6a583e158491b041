//! The bins of a histogram.

use cutone_kernels::abi::MAX_CHANNELS;
use cutone_kernels::formula::bins::{BinKind, EvenScale, LevelSearch, ValueBins};
use cutone_kernels::formula::range::whole_range;

use crate::layout::PixelType;
use crate::runtime::Region;

/// How each channel's samples are sorted into bins.
#[derive(Clone, Copy)]
pub struct Binning<'a> {
    /// Zero for channels that the image lacks.
    pub bins: [usize; MAX_CHANNELS],
    pub rules: Rules<'a>,
}

#[derive(Clone, Copy)]
pub enum Rules<'a> {
    Even([EvenScale; MAX_CHANNELS]),
    /// With the row of words that the searches read.
    Range([LevelSearch; MAX_CHANNELS], Region<'a>),
    /// For any depth. The region has the levels, or each frame's range in `f64`.
    Values(BinKind, [ValueBins; MAX_CHANNELS], Option<Region<'a>>),
}

impl<'a> Binning<'a> {
    /// So many `bins` for each of the `channels`, over each frame's range.
    pub fn over(kind: BinKind, bins: u32, channels: usize, ranges: Option<Region<'a>>) -> Self {
        let rules = Rules::Values(kind, [ValueBins { bins, ..ValueBins::default() }; _], ranges);
        Self { bins: for_channels(channels, |_| bins as usize), rules }
    }

    /// A bin for each value of a countable type, from the lowest up.
    pub fn by_value(pixel_type: PixelType) -> Self {
        let values = pixel_type.values();
        let lowest = whole_range::<f64>(pixel_type.depth)[0] as i32;
        let scale = EvenScale::new(values as u32, lowest, lowest + values as i32, lowest);
        Self {
            bins: for_channels(pixel_type.channels, |_| values),
            rules: Rules::Even([scale; MAX_CHANNELS]),
        }
    }

    pub fn is_by_value(&self, pixel_type: PixelType) -> bool {
        let (by_value, channels) = (Self::by_value(pixel_type), pixel_type.channels);
        let (Rules::Even(own), Rules::Even(identity)) = (self.rules, by_value.rules) else { return false };
        self.bins == by_value.bins && own[..channels] == identity[..channels]
    }

    /// Where a channel starts in a frame's counts.
    pub fn first_bin(&self, channel: usize) -> usize {
        self.bins[..channel].iter().sum()
    }

    pub fn total_bins(&self) -> usize {
        self.first_bin(MAX_CHANNELS)
    }
}

/// A value for each of the first `channels`, and the default for the rest.
pub fn for_channels<T: Default>(channels: usize, value: impl Fn(usize) -> T) -> [T; MAX_CHANNELS] {
    std::array::from_fn(|channel| if channel < channels { value(channel) } else { T::default() })
}
