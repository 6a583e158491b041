//! What a caller can say about the planes of a tensor.

use std::array;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::Linear;

use crate::job::for_channels;
use crate::ops::channels::checked_picks;
use crate::ops::operands::per_channel;
use crate::pixel_type::check_channel_count;
use crate::{Error, Result};

/// The start of a caller's list, and its length. Settings stay off the heap.
#[derive(Clone, Copy, Debug, PartialEq)]
struct List<T>([T; MAX_CHANNELS], usize);

impl<T: Copy + Default> List<T> {
    fn new(values: &[T]) -> Self {
        Self(for_channels(values.len(), |index| values[index]), values.len())
    }

    fn per_channel(&self, what: &'static str, channels: usize) -> Result<[T; MAX_CHANNELS]> {
        let values =
            self.0.get(..self.1).ok_or(Error::LengthMismatch { what, expected: channels, found: self.1 })?;
        per_channel(what, values, channels)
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
    channels: Option<List<usize>>,
    scale: List<f64>,
    offset: List<f64>,
    mean: List<f64>,
    deviation: List<f64>,
    is_inverse: bool,
}

impl Planar {
    /// Every channel in its order, with its values unchanged.
    pub fn new() -> Self {
        let (zero, one) = (List::new(&[0.0]), List::new(&[1.0]));
        Self { channels: None, scale: one, offset: zero, mean: zero, deviation: one, is_inverse: false }
    }

    /// The source's channel for each of the result's: `[2, 1, 0]` swaps red and blue, and drops alpha.
    pub fn channels(self, channels: &[usize]) -> Self {
        Self { channels: Some(List::new(channels)), ..self }
    }

    /// What a sample is multiplied by.
    pub fn scale(self, scale: &[f64]) -> Self {
        Self { scale: List::new(scale), ..self }
    }

    /// What is then added.
    pub fn offset(self, offset: &[f64]) -> Self {
        Self { offset: List::new(offset), ..self }
    }

    /// The statistics that a model was trained with, of samples after their scale and offset.
    pub fn normalize(self, mean: &[f64], deviation: &[f64]) -> Self {
        Self { mean: List::new(mean), deviation: List::new(deviation), ..self }
    }

    /// The settings that undo these. Channels go back into their first order.
    pub fn inverse(self) -> Self {
        Self { is_inverse: !self.is_inverse, ..self }
    }

    /// For a source of so many `channels`: the result's, the source's channel for each of them, and their lines.
    pub(crate) fn checked(&self, channels: usize) -> Result<(usize, [usize; MAX_CHANNELS], Linear<f32>)> {
        let List(mut picks, len) = self.channels.unwrap_or(List([0, 1, 2, 3], channels));
        check_channel_count(len)?;
        let (scale, offset) =
            (self.scale.per_channel("scales", len)?, self.offset.per_channel("offsets", len)?);
        let (mean, deviation) =
            (self.mean.per_channel("means", len)?, self.deviation.per_channel("deviations", len)?);
        check_divisors("deviation", deviation)?;
        let mut lines: [_; MAX_CHANNELS] =
            array::from_fn(|at| (scale[at] / deviation[at], (offset[at] - mean[at]) / deviation[at]));
        if self.is_inverse {
            check_divisors("scale to undo", scale)?;
            let (forth, mut order) = (lines, [0, 1, 2, 3]);
            order[..len].sort_unstable_by_key(|&plane| (picks[plane], plane));
            (picks, lines) =
                (order, order.map(|plane| (1.0 / forth[plane].0, -forth[plane].1 / forth[plane].0)));
        }
        let linear = Linear { alpha: lines.map(|line| line.0 as f32), beta: lines.map(|line| line.1 as f32) };
        Ok((len, checked_picks(&picks[..len], channels)?, linear))
    }
}

fn check_divisors(setting: &'static str, divisors: [f64; MAX_CHANNELS]) -> Result<()> {
    match divisors.into_iter().find(|divisor| !divisor.is_normal()) {
        Some(value) => Err(Error::InvalidSetting { setting, value, expected: "finite and not 0" }),
        None => Ok(()),
    }
}

impl Default for Planar {
    fn default() -> Self {
        Self::new()
    }
}
