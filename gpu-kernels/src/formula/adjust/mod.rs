//! The steps of `adjust`, by torchvision's formulas. Samples are `f32` in their own units, and each step's result is
//! [settled](Kind::settled) as a separate call would store it.

mod chain;
mod kind;
mod stage;

use core::fmt;

use bytemuck::Contiguous;
pub use chain::{Chain, MOST_STEPS, Wanted};
pub use kind::{Colors, Kind, luma, settled_byte};
pub use stage::{LEVELS, Stage};

/// A change of tone, as torchvision's function of that name makes it. In an array of steps it is its number, `step as u8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Contiguous)]
#[non_exhaustive]
#[repr(u8)]
pub enum Step {
    /// Changes nothing.
    None,
    /// Multiplies by the amount, which is at least 0.
    Brightness,
    /// Blends with the picture's mean gray. An amount of 0 gives that gray, and 1 changes nothing.
    Contrast,
    /// Blends with each pixel's gray, likewise.
    Saturation,
    /// Turns the hue by the amount, from -0.5 to 0.5.
    Hue,
    /// Raises to the power of the amount, which is at least 0.
    Gamma,
    /// Gives the negative.
    Invert,
    /// Puts each pixel's gray in all three channels.
    Grayscale,
    /// Inverts the samples at or above the amount, which is in their units.
    Solarize,
    /// Keeps as many leading bits as the amount says.
    Posterize,
    /// Stretches each channel from its least to its greatest sample.
    Autocontrast,
    /// Equalises each channel in 256 levels, by Pillow's rule.
    Equalize,
}

impl Step {
    /// The step that has this number.
    #[inline(always)]
    pub fn from_number(number: u64) -> Option<Self> {
        Self::from_integer(u8::try_from(number).ok()?)
    }
}

/// The name in small letters.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Brightness => "brightness",
            Self::Contrast => "contrast",
            Self::Saturation => "saturation",
            Self::Hue => "hue",
            Self::Gamma => "gamma",
            Self::Invert => "invert",
            Self::Grayscale => "grayscale",
            Self::Solarize => "solarize",
            Self::Posterize => "posterize",
            Self::Autocontrast => "autocontrast",
            Self::Equalize => "equalize",
        })
    }
}

/// Whether a channel's result depends on the pixel's other channels.
#[inline(always)]
pub fn mixes(step: Step) -> bool {
    matches!(step, Step::Saturation | Step::Hue | Step::Grayscale)
}

/// Whether the step needs a measure of the picture as it is at that step.
#[inline(always)]
pub fn is_measured(step: Step) -> bool {
    matches!(step, Step::Contrast | Step::Autocontrast | Step::Equalize)
}

/// Calls `work` with a step that [`mixes`], from a separate branch for each.
#[inline(always)]
pub fn specialize_mixing<R>(step: Step, mut work: impl FnMut(Step) -> R) -> R {
    match step {
        Step::Saturation => work(Step::Saturation),
        Step::Hue => work(Step::Hue),
        _ => work(Step::Grayscale),
    }
}

/// The same for any other step that changes something. Those that share a [formula](Stage::curve) share a branch.
#[inline(always)]
pub fn specialize_curve<R>(step: Step, mut work: impl FnMut(Step) -> R) -> R {
    match step {
        Step::Brightness | Step::Contrast => work(Step::Contrast),
        Step::Gamma => work(Step::Gamma),
        Step::Invert | Step::Solarize => work(Step::Solarize),
        Step::Posterize => work(Step::Posterize),
        Step::Autocontrast => work(Step::Autocontrast),
        _ => work(Step::Equalize),
    }
}
