//! Bins of equal width.

use std::fmt;

use cutone_kernels::formula::bins::EvenScale;
use cutone_kernels::formula::range::{is_range, whole_range};

use crate::layout::PixelType;
use crate::{Error, Result};

const MAX_BINS: usize = 1 << 16;

pub fn check_bin_count(bins: usize) -> Result<()> {
    if (1..=MAX_BINS).contains(&bins) { Ok(()) } else { Err(Error::InvalidBinCount { bins }) }
}

pub fn check_level_count(levels: usize) -> Result<()> {
    if (2..=MAX_BINS + 1).contains(&levels) { Ok(()) } else { Err(Error::InvalidLevelCount { levels }) }
}

/// One channel's bins for [`Stream::hist_even`](crate::Stream::hist_even).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EvenBins {
    bins: usize,
    /// The bits of two `f64`.
    ends: [u64; 2],
}

impl EvenBins {
    /// A value in `lower..upper` falls in bin `(value - lower) * bins / (upper - lower)`, rounded down.
    ///
    /// # Errors
    /// The range is empty, or `bins` is not 1 to 65,536.
    pub fn new(bins: usize, lower: i32, upper: i32) -> Result<Self> {
        check_bin_count(bins)?;
        if lower < upper {
            Self::between(bins, lower.into(), upper.into())
        } else {
            Err(Error::EmptyRange { lower, upper })
        }
    }

    /// [`new`](Self::new) for any finite ends.
    pub fn between(bins: usize, lower: f64, upper: f64) -> Result<Self> {
        check_bin_count(bins)?;
        match (is_range([lower, upper]), lower.is_finite()) {
            // Adding zero leaves one of the two that a float has.
            (true, _) => Ok(Self { bins, ends: [lower, upper].map(|end| (end + 0.0).to_bits()) }),
            (_, true) => Err(Error::InvalidSetting {
                setting: "upper end of the bins",
                value: upper,
                expected: "finite and above the lower",
            }),
            _ => Err(Error::InvalidSetting {
                setting: "lower end of the bins",
                value: lower,
                expected: "finite",
            }),
        }
    }

    /// How many there are.
    pub fn bins(&self) -> usize {
        self.bins
    }

    /// The lowest `i32` that is counted.
    pub fn lower(&self) -> i32 {
        self.range()[0].ceil() as i32
    }

    /// The lowest `i32` above those that are counted.
    pub fn upper(&self) -> i32 {
        self.range()[1].ceil() as i32
    }

    pub(crate) fn range(&self) -> [f64; 2] {
        self.ends.map(f64::from_bits)
    }

    /// The rule in exact integers, if such `pixels` and its ends allow it.
    pub(crate) fn scale(&self, pixels: PixelType) -> Option<EvenScale> {
        let are_whole = pixels.is_countable() && self.range() == [self.lower(), self.upper()].map(f64::from);
        are_whole.then(|| {
            EvenScale::new(
                self.bins as u32,
                self.lower(),
                self.upper(),
                whole_range::<f64>(pixels.depth)[0] as i32,
            )
        })
    }
}

impl fmt::Debug for EvenBins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [lower, upper] = self.range();
        write!(f, "EvenBins({} from {lower} to {upper})", self.bins)
    }
}

/// `count` levels from `lower` to `upper`, like OpenCV's and NPP's `evenLevels`.
///
/// Where the range does not divide evenly, the first bins are one wider. Only where it does are these the
/// edges of [`EvenBins`].
///
/// ```
/// assert_eq!(cutone::even_levels(4, 0, 10)?, [0, 4, 7, 10]);
/// # Ok::<(), cutone::Error>(())
/// ```
///
/// # Errors
/// `upper` is below `lower`, or `count` is not 2 to 65,537.
pub fn even_levels(count: usize, lower: i32, upper: i32) -> Result<Vec<i32>> {
    check_level_count(count)?;
    if upper < lower {
        return Err(Error::EmptyRange { lower, upper });
    }
    let (span, bins) = (upper.abs_diff(lower), count as u32 - 1);
    Ok((0..=bins)
        .map(|level| lower.wrapping_add_unsigned(level * (span / bins) + level.min(span % bins)))
        .collect())
}
