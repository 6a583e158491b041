//! What a caller can say about the operations that follow a whole frame's histogram.

use std::slice;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Percentiles {
    Unset,
    Pair((f64, f64)),
    Listed,
}

/// A tone range that is found in the image itself, for [`Stream::tone_range`](crate::Stream::tone_range) and wherever
/// a [`ToneRange`](crate::traits::ToneRange) is taken.
///
/// With no percentiles it is the extremes, from which [continuous CLAHE](crate::Stream::clahe_continuous) leaves out stuck
/// pixels and other outliers. Otherwise it lies between two [percentiles](crate::Stream::percentiles). Where those are equal it is the minimum and the
/// maximum, and where those are equal too, the whole range of the type, or 0 to 1 for floats. So a nearly blank page
/// stays white, and a constant channel keeps its level.
///
/// ```
/// # use cutone::AutoRange;
/// let without_a_colour_cast = AutoRange::new().percentiles(1.0, 99.0).joint_channels(true).keep_alpha(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AutoRange {
    percentiles: Percentiles,
    /// One pair for all channels, or one for each.
    listed: Option<Arc<[(f64, f64)]>>,
    joint_channels: bool,
    joint_frames: bool,
    pub(in crate::ops) keep_alpha: Option<bool>,
}

impl AutoRange {
    /// That of each channel of each frame.
    pub const fn new() -> Self {
        Self {
            percentiles: Percentiles::Unset,
            listed: None,
            joint_channels: false,
            joint_frames: false,
            keep_alpha: None,
        }
    }

    /// The ends, from 0 to 100 percent.
    pub const fn percentiles(mut self, low: f64, high: f64) -> Self {
        self.percentiles = Percentiles::Pair((low, high));
        self
    }

    /// [`percentiles`](Self::percentiles) for each channel, as stains of unlike strength need.
    pub fn channel_percentiles(self, pairs: &[(f64, f64)]) -> Self {
        Self { percentiles: Percentiles::Listed, listed: Some(pairs.into()), ..self }
    }

    /// What [`percentiles`](Self::percentiles) set, or else 0 and 100.
    pub const fn get_percentiles(&self) -> (f64, f64) {
        if let Percentiles::Pair(pair) = self.percentiles { pair } else { (0.0, 100.0) }
    }

    /// The pairs that have been set.
    pub(in crate::ops) fn pairs(&self) -> Option<&[(f64, f64)]> {
        match &self.percentiles {
            Percentiles::Unset => None,
            Percentiles::Pair(pair) => Some(slice::from_ref(pair)),
            Percentiles::Listed => self.listed.as_deref(),
        }
    }

    alpha_accessors!();

    accessors! {
        /// Whether the channels share one range, which keeps the balance of colours.
        joint_channels, get_joint_channels: bool;
        /// Whether all frames share one range, as the slices of a volume should.
        joint_frames, get_joint_frames: bool;

    }
}

impl Default for AutoRange {
    fn default() -> Self {
        Self::new()
    }
}

/// How [`Stream::equalize`](crate::Stream::equalize) turns counts into levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EqualizeRule {
    /// That of `equalizeHist`, extended to every type.
    #[default]
    OpenCv,
    /// That of Pillow's `ImageOps.equalize` and of torchvision, for 8 bits and for floats from 0 to 1.
    Pillow,
}

/// The settings of [`Stream::equalize`](crate::Stream::equalize).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Equalize {
    rule: EqualizeRule,
    pub(in crate::ops) keep_alpha: Option<bool>,
}

impl Equalize {
    /// OpenCV's rule.
    pub const fn new() -> Self {
        Self { rule: EqualizeRule::OpenCv, keep_alpha: None }
    }

    accessors! {
    /// Whose bytes to give.
    rule, get_rule: EqualizeRule;
    }

    alpha_accessors!();
}

/// The settings of [`Stream::match_histogram_with`](crate::Stream::match_histogram_with).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Matching {
    pub(in crate::ops) keep_alpha: Option<bool>,
}

impl Matching {
    /// The defaults.
    pub const fn new() -> Self {
        Self { keep_alpha: None }
    }

    alpha_accessors!();
}
