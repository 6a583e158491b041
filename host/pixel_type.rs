//! Pixel types as values.

use std::fmt;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::{Depth, Depths};

use crate::{Error, Result};

/// The type of an image's pixels, as a value. It prints as the Rust type, such as `u16` or `[f32; 3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PixelType {
    /// The type of each channel.
    pub depth: Depth,
    /// An image has 1 to 4.
    pub channels: usize,
}

impl PixelType {
    pub(crate) const BYTES: Self = Self::new(Depth::U8, 1);
    pub(crate) const WORDS: Self = Self::new(Depth::I32, 1);

    /// So many `channels` of `depth`.
    pub const fn new(depth: Depth, channels: usize) -> Self {
        Self { depth, channels }
    }

    pub(crate) fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn sample_bytes(self) -> usize {
        self.depth.bytes()
    }

    pub(crate) fn pixel_bytes(self) -> usize {
        self.sample_bytes() * self.channels
    }

    /// The leading channels that a tone operation changes. Alpha is the last of two or four, and unless the caller says
    /// whether to keep it, only four bytes have it.
    pub(crate) fn toned_channels(self, keep_alpha: Option<bool>) -> usize {
        let keeps_alpha = keep_alpha.unwrap_or(self == Self::new(Depth::U8, 4));
        self.channels - usize::from(keeps_alpha && matches!(self.channels, 2 | 4))
    }

    /// Whether it has values that an `f32` cannot hold.
    pub(crate) fn is_wide(self) -> bool {
        Depths::WIDE.contains(self.depth)
    }

    pub(crate) fn is_countable(self) -> bool {
        Depths::COUNTABLE.contains(self.depth)
    }

    /// The type of its tone ranges.
    pub(crate) fn range(self) -> Self {
        self.with_depth(if self.is_wide() { Depth::F64 } else { Depth::F32 })
    }

    /// The usual type of its tones.
    pub(crate) fn tones(self) -> Self {
        match self.sample_bytes() {
            _ if is_float(self.depth) => self,
            1 => self.with_depth(Depth::U8),
            _ => self.with_depth(Depth::U16),
        }
    }

    /// How many values an 8- or 16-bit sample can take.
    pub(crate) fn values(self) -> usize {
        1 << (8 * self.sample_bytes())
    }

    /// Refuses an `operand` of this type where another is `expected`.
    pub(crate) fn check(self, operand: &'static str, expected: Self) -> Result<()> {
        if self == expected { Ok(()) } else { Err(self.mismatch(operand, expected)) }
    }

    pub(crate) fn check_depth(self, operand: &'static str, depths: Depths) -> Result<()> {
        if depths.contains(self.depth) {
            Ok(())
        } else {
            Err(self.mismatch(operand, format_args!("channels of {depths}")))
        }
    }

    pub(crate) fn mismatch(self, operand: &'static str, expected: impl fmt::Display) -> Error {
        Error::TypeMismatch { operand, expected: expected.to_string(), found: self.to_string() }
    }
}

pub fn is_float(depth: Depth) -> bool {
    Depths::FLOATS.contains(depth)
}

impl fmt::Display for PixelType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.channels {
            1 => write!(f, "{}", self.depth),
            channels => write!(f, "[{}; {channels}]", self.depth),
        }
    }
}

pub fn check_channel_count(channels: usize) -> Result<()> {
    if (1..=MAX_CHANNELS).contains(&channels) { Ok(()) } else { Err(Error::InvalidChannelCount { channels }) }
}
