//! What a caller can say about a chain of tone steps.

use cutone_kernels::formula::adjust::Step;

use crate::ops::{DynOperand, Input};

#[derive(Clone, Copy, Debug)]
pub enum Steps<'a> {
    Listed(&'a [Step]),
    PerPicture(DynOperand<'a>),
}

/// The settings of [`Stream::adjust`](crate::Stream::adjust), which checks them: up to eight steps, each with an amount.
///
/// The amounts are a number for each step, or an image of `f32` or `f64` with a row of them for each frame. In an array
/// that row is the last axis, after those of the pictures.
#[derive(Clone, Debug)]
#[must_use]
pub struct Adjust<'a> {
    pub(crate) steps: Steps<'a>,
    pub(crate) amounts: Input<'a>,
    /// The means and the deviations.
    pub(crate) normal: Option<[&'a [f64]; 2]>,
    pub(crate) keep_alpha: Option<bool>,
}

impl<'a> Adjust<'a> {
    /// The same `steps` for all pictures.
    pub fn new(steps: &'a [Step], amounts: impl Into<Input<'a>>) -> Self {
        Self { steps: Steps::Listed(steps), amounts: amounts.into(), normal: None, keep_alpha: None }
    }

    /// Each picture has its own `steps`, as a row of their [numbers](Step) in any integer type.
    ///
    /// Nothing waits to check what lies on a device, so there an unknown step or a bad amount is left out. In an array on
    /// the host it is an error.
    pub fn per_picture(steps: impl Into<DynOperand<'a>>, amounts: impl Into<Input<'a>>) -> Self {
        Self { steps: Steps::PerPicture(steps.into()), ..Self::new(&[], amounts) }
    }

    /// Ends with `(tone - mean) / deviation` in a float, where tones run from 0 to 1. Each list has one number for all channels,
    /// or one for each.
    pub fn normalize(self, mean: &'a [f64], deviation: &'a [f64]) -> Self {
        Self { normal: Some([mean, deviation]), ..self }
    }

    /// Whether the last of two or four channels is alpha, which no step changes. By default, four channels of `u8` have
    /// alpha, unless they are a volume's.
    pub fn keep_alpha(self, keep_alpha: bool) -> Self {
        Self { keep_alpha: Some(keep_alpha), ..self }
    }
}
