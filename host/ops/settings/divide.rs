//! What a caller can say about division.

use cutone_kernels::formula::arithmetic::{Division, Real};

/// The settings of [`Stream::divide`](crate::Stream::divide) and
/// [`Stream::divide_scalar_by`](crate::Stream::divide_scalar_by).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Divide {
    scale: f64,
    ieee: bool,
}

impl Divide {
    /// A scale of 1, and 0 for a zero divisor.
    pub const fn new() -> Self {
        Self { scale: 1.0, ieee: false }
    }

    accessors! {
        /// What the dividend is multiplied by before the division.
        scale, get_scale: f64;
        /// Whether a zero divisor gives infinity or NaN instead of 0. An integer stores those as its limit and as 0.
        ieee, get_ieee: bool;
    }

    pub(crate) fn division<W: Real>(&self) -> Division<W> {
        Division { scale: W::from_sample(self.scale), ieee: self.ieee }
    }
}

impl Default for Divide {
    fn default() -> Self {
        Self::new()
    }
}
