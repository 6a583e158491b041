//! From a tile's counts to its table, by any rule, with one running total.

use num_traits::{AsPrimitive, PrimInt};

use super::clahe::Clipping;
use super::tone::Equalizer;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub enum Rule {
    /// OpenCV's CLAHE, with an integer for each bin.
    Clipped,
    /// A tone for each edge of a bin. The first is 0.
    Continuous,
    /// The same with no limit, and as shares of what was counted: a [curve](super::curve).
    Cumulative,
    /// An integer for each bin of so many channels. Later ones get a table that changes nothing.
    Equalized(u32),
    EqualizedByPillow(u32),
}

impl Rule {
    #[inline(always)]
    pub fn equalizes(self) -> bool {
        matches!(self, Self::Equalized(_) | Self::EqualizedByPillow(_))
    }

    /// The entries before that of the first bin.
    #[inline(always)]
    pub fn leading_entries(self) -> u32 {
        matches!(self, Self::Continuous | Self::Cumulative).into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tabler {
    rule: Rule,
    bins: u32,
    area: u32,
    /// What a pixel counts for. A continuous table counts in fractions, so that its limit keeps its own.
    weight: u32,
    limit: u64,
}

impl Tabler {
    /// For a tile of `area` pixels. A `clip_limit` that is not above zero means no limit.
    #[inline(always)]
    pub fn new(rule: Rule, clip_limit: f64, area: u32, bins: u32) -> Self {
        let (weight, limit) = match rule {
            Rule::Clipped => (1, Clipping::new(clip_limit, area, bins).limit.into()),
            Rule::Continuous if clip_limit > 0.0 => (bins, (clip_limit * f64::from(area)) as u64),
            Rule::Continuous => (bins, u64::MAX),
            Rule::Cumulative | Rule::Equalized(_) | Rule::EqualizedByPillow(_) => (1, u64::MAX),
        };
        Self { rule, bins, area, weight, limit }
    }

    /// What a bin with this `count` adds to the running total.
    #[inline(always)]
    pub fn kept(&self, count: u32) -> u64 {
        (u64::from(count) * u64::from(self.weight)).min(self.limit)
    }

    /// Gives the bits of an entry from `(bin, total below it, total at or below it)`. Only equalising needs the
    /// `extremes`: the counts of the lowest and the highest bin in use.
    #[inline(always)]
    pub fn entries(&self, channel: u32, total: u64, extremes: [u32; 2]) -> impl Fn(u32, u64, u64) -> u32 {
        let Self { rule, bins, area, .. } = *self;
        let spread = Clipping::new(0.0, area, bins).spread(total as u32);
        let whole = u64::from(area) * u64::from(bins);
        let (missing, equalizer) = (
            whole.saturating_sub(total),
            Equalizer { total: total as u32, darkest: extremes[0], brightest: extremes[1] },
        );
        #[inline(always)]
        move |bin, below, at_or_below| match rule {
            Rule::Clipped => spread.entry(bin, at_or_below as u32).into(),
            Rule::Continuous => {
                tone([at_or_below.min(whole), missing, whole], (bin + 1).into(), bins.into()).to_bits()
            }
            Rule::Cumulative => (at_or_below as u32 as f32 / (total as u32).max(1) as f32).to_bits(),
            Rule::Equalized(channels) | Rule::EqualizedByPillow(channels) if channel >= channels => bin,
            Rule::EqualizedByPillow(_) => equalizer.pillow(bin, below as u32),
            Rule::Equalized(_) => equalizer.opencv(bin, at_or_below as u32, bins - 1),
        }
    }
}

/// The continuous rule at an `edge`, with so much `kept` below it. What is `missing` from the `whole` is spread evenly.
#[inline(always)]
fn tone<T: PrimInt + AsPrimitive<f32>>([kept, missing, whole]: [T; 3], edge: T, bins: T) -> f32 {
    (kept * bins + missing * edge).as_() / (whole * bins).as_()
}

/// A [`Tabler`] of the continuous rule, for tiles of fewer than 2^16 pixels in up to 256 bins. Their sums fit in 32 bits.
#[derive(Clone, Copy, Debug)]
pub struct SmallTabler {
    bins: u32,
    whole: u32,
    limit: u32,
}

impl SmallTabler {
    #[inline(always)]
    pub fn new(clip_limit: f64, area: u32, bins: u32) -> Self {
        let limit = Tabler::new(Rule::Continuous, clip_limit, area, bins).limit;
        Self { bins, whole: area * bins, limit: limit.min(u32::MAX.into()) as u32 }
    }

    #[inline(always)]
    pub fn kept(&self, count: u32) -> u32 {
        (count * self.bins).min(self.limit)
    }

    #[inline(always)]
    pub fn tone(&self, edge: u32, kept_below: u32, total: u32) -> f32 {
        tone([kept_below, self.whole - total, self.whole], edge, self.bins)
    }
}
