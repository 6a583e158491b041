//! What a caller can say about the operations that follow a whole frame's histogram.

/// A tone range that is found in the image itself, for [`Stream::tone_range`](crate::Stream::tone_range) and wherever
/// a [`ToneRange`](crate::traits::ToneRange) is taken.
///
/// It lies between two [percentiles](crate::Stream::percentiles). Where those are equal it is the minimum and the
/// maximum, and where those are equal too, the whole range of the type, or 0 to 1 for `f32`. So a nearly blank page
/// stays white, and a constant channel keeps its level.
///
/// ```
/// # use cutone::AutoRange;
/// let without_a_colour_cast = AutoRange::new().percentiles(1.0, 99.0).joint_channels(true).keep_alpha(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AutoRange {
    percentiles: (f64, f64),
    joint_channels: bool,
    joint_frames: bool,
    keep_alpha: bool,
}

impl AutoRange {
    /// From the minimum to the maximum of each channel of each frame.
    pub const fn new() -> Self {
        Self { percentiles: (0.0, 100.0), joint_channels: false, joint_frames: false, keep_alpha: false }
    }

    /// The ends, from 0 to 100 percent.
    pub const fn percentiles(self, low: f64, high: f64) -> Self {
        Self { percentiles: (low, high), ..self }
    }

    /// What [`percentiles`](Self::percentiles) set.
    pub const fn get_percentiles(&self) -> (f64, f64) {
        self.percentiles
    }

    accessors! {
        /// Whether the channels share one range, which keeps the balance of colours.
        joint_channels, get_joint_channels: bool;
        /// Whether all frames share one range, as the slices of a volume should.
        joint_frames, get_joint_frames: bool;
        /// Whether the last of two or four channels is left out, and gets the whole range of its type.
        keep_alpha, get_keep_alpha: bool;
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
    /// That of `equalizeHist`, extended to `u16`.
    #[default]
    OpenCv,
    /// That of Pillow's `ImageOps.equalize` and of torchvision, for `u8`.
    Pillow,
}

/// The settings of [`Stream::equalize`](crate::Stream::equalize).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Equalize {
    rule: EqualizeRule,
    keep_alpha: bool,
}

impl Equalize {
    /// OpenCV's rule, for every channel.
    pub const fn new() -> Self {
        Self { rule: EqualizeRule::OpenCv, keep_alpha: false }
    }

    accessors! {
        /// Whose bytes to give.
        rule, get_rule: EqualizeRule;
        /// Whether the last of two or four channels is copied.
        keep_alpha, get_keep_alpha: bool;
    }
}

/// The settings of [`Stream::match_histogram_with`](crate::Stream::match_histogram_with).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Matching {
    keep_alpha: bool,
}

impl Matching {
    /// Every channel is matched.
    pub const fn new() -> Self {
        Self { keep_alpha: false }
    }

    accessors! {
        /// Whether the last of two or four channels is copied.
        keep_alpha, get_keep_alpha: bool;
    }
}
