//! What a caller can say about the planes of a tensor.

use cutone_kernels::formula::MAX_CHANNELS;
use smallvec::SmallVec;

use crate::ops::operands::check_per_channel;
use crate::{Error, Result};

/// The settings of an image stay off the heap.
type List<T> = SmallVec<[T; MAX_CHANNELS]>;

/// Where a channel of the result comes from.
#[derive(Clone, Copy)]
pub struct Line {
    pub pick: usize,
    /// What a sample is multiplied by, and what is then added.
    pub numbers: [f32; 2],
}

impl Line {
    pub fn is_identity(&self) -> bool {
        self.numbers == [1.0, 0.0]
    }
}

/// The settings of [`Stream::to_planar`](crate::Stream::to_planar) and
/// [`Stream::from_planar`](crate::Stream::from_planar), which check them.
///
/// A sample becomes `(sample * scale + offset - mean) / deviation`. The four are folded into one product and one sum
/// in `f32`, which round once. Each list has one number for all channels, or one for each channel of the result.
///
/// ```
/// # use cutone::Planar;
/// let bgr_for_imagenet =
///     Planar::new().channels(&[2, 1, 0]).scale(&[1.0 / 255.0]).normalize(&[0.485, 0.456, 0.406], &[0.229, 0.224, 0.225]);
/// let back_to_bgr = bgr_for_imagenet.clone().inverse();
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Planar {
    picks: List<usize>,
    /// As an `Option`, an absent list would have its length read ahead, which valgrind reports.
    has_picks: bool,
    scale: List<f64>,
    offset: List<f64>,
    mean: List<f64>,
    deviation: List<f64>,
    is_inverse: bool,
}

impl Planar {
    /// Every channel in its order, with its values unchanged.
    pub fn new() -> Self {
        let [scale, offset, mean, deviation] = [1.0, 0.0, 0.0, 1.0].map(|number| List::from_elem(number, 1));
        Self { picks: List::new(), has_picks: false, scale, offset, mean, deviation, is_inverse: false }
    }

    /// The source's channel for each of the result's: `[2, 1, 0]` swaps red and blue, and drops alpha.
    pub fn channels(self, channels: &[usize]) -> Self {
        Self { picks: List::from_slice(channels), has_picks: true, ..self }
    }

    /// What a sample is multiplied by.
    pub fn scale(self, scale: &[f64]) -> Self {
        Self { scale: List::from_slice(scale), ..self }
    }

    /// What is then added.
    pub fn offset(self, offset: &[f64]) -> Self {
        Self { offset: List::from_slice(offset), ..self }
    }

    /// The statistics that a model was trained with, of samples after their scale and offset.
    pub fn normalize(self, mean: &[f64], deviation: &[f64]) -> Self {
        Self { mean: List::from_slice(mean), deviation: List::from_slice(deviation), ..self }
    }

    /// The settings that undo these. Channels go back into their first order.
    pub fn inverse(self) -> Self {
        Self { is_inverse: !self.is_inverse, ..self }
    }

    /// A line for each channel of the result, for a source of so many `channels`. The picks are yet to be checked.
    pub(crate) fn lines(&self, channels: usize) -> Result<List<Line>> {
        let len = if self.has_picks { self.picks.len() } else { channels };
        if len == 0 {
            return Err(Error::InvalidChannelCount { channels: len });
        }
        let lists = [&self.scale, &self.offset, &self.mean, &self.deviation];
        for (what, list) in ["scales", "offsets", "means", "deviations"].into_iter().zip(lists) {
            check_per_channel(what, list.len(), len)?;
        }
        check_divisors("deviation", &self.deviation)?;
        let pick = |plane: usize| self.picks.get(plane).copied().unwrap_or(plane);
        let forth = |plane: usize| {
            let [scale, offset, mean, deviation] = lists.map(|list| list[plane % list.len()]);
            [scale / deviation, (offset - mean) / deviation]
        };
        let line = |pick, numbers: [f64; 2]| Line { pick, numbers: numbers.map(|number| number as f32) };
        if !self.is_inverse {
            return Ok((0..len).map(|plane| line(pick(plane), forth(plane))).collect());
        }
        check_divisors("scale to undo", &self.scale)?;
        let mut order: List<_> = (0..len).collect();
        order.sort_unstable_by_key(|&plane| (pick(plane), plane));
        let back = |[alpha, beta]: [f64; 2]| [1.0 / alpha, -beta / alpha];
        Ok(order.into_iter().map(|plane| line(plane, back(forth(plane)))).collect())
    }
}

fn check_divisors(setting: &'static str, divisors: &[f64]) -> Result<()> {
    match divisors.iter().copied().find(|divisor| !divisor.is_normal()) {
        Some(value) => Err(Error::InvalidSetting { setting, value, expected: "finite and not 0" }),
        None => Ok(()),
    }
}

impl Default for Planar {
    fn default() -> Self {
        Self::new()
    }
}
