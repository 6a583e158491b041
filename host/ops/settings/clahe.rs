//! What a caller can say about CLAHE.

use cutone_kernels::formula::clahe::BitField;

use crate::job::ColorSpace;
use crate::layout::PixelType;
use crate::{Error, Result};

/// The settings of [`Stream::clahe`](crate::Stream::clahe) and
/// [`Stream::clahe_color`](crate::Stream::clahe_color), which check them.
///
/// ```
/// # use cutone::Clahe;
/// let twelve_low_bits = Clahe::new().clip_limit(3.0).grid(16, 9).bits(12);
/// let twelve_high_bits = Clahe::new().shift(4);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Clahe {
    clip_limit: f64,
    grid: (usize, usize),
    bits: Option<u32>,
    shift: u32,
    color_space: ColorSpace,
    pub(in crate::ops) keep_alpha: Option<bool>,
}

impl Clahe {
    /// OpenCV's defaults: a clip limit of 40 and a grid of 8 by 8.
    pub const fn new() -> Self {
        Self {
            clip_limit: 40.0,
            grid: (8, 8),
            bits: None,
            shift: 0,
            color_space: ColorSpace::Lab,
            keep_alpha: None,
        }
    }

    /// How many times its even share of a tile a bin may hold. Photographs want 2 to 4; zero or less means no
    /// limit.
    ///
    /// OpenCV's rule cuts the limit to a whole number of pixels, and at least one. So where a tile has fewer pixels than
    /// there are bins, a range of limits gives the same bytes: on a 640x512 frame of 14 bits, every limit from 0.5 to 6.
    /// In [`ContinuousClahe`](crate::ContinuousClahe) the limit always matters.
    pub const fn clip_limit(self, clip_limit: f64) -> Self {
        Self { clip_limit, ..self }
    }

    /// The number of tiles, 1 to 4,096 each way.
    pub const fn grid(self, across: usize, down: usize) -> Self {
        Self { grid: (across, down), ..self }
    }

    /// How many bits of a sample hold data, which makes `2^bits` bins. Larger samples count as the largest that
    /// fits. The default is all the bits above the [`shift`](Self::shift).
    pub const fn bits(self, bits: u32) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// How many low bits lie under the data. They are zero in the result.
    pub const fn shift(self, shift: u32) -> Self {
        Self { shift, ..self }
    }

    /// The space for colour images. Gray ones ignore it.
    pub const fn color_space(self, color_space: ColorSpace) -> Self {
        Self { color_space, ..self }
    }

    alpha_accessors!();

    /// What [`clip_limit`](Self::clip_limit) set.
    pub const fn get_clip_limit(&self) -> f64 {
        self.clip_limit
    }

    /// The tiles across and down.
    pub const fn get_grid(&self) -> (usize, usize) {
        self.grid
    }

    /// What [`bits`](Self::bits) set, or `None` for the default.
    pub const fn get_bits(&self) -> Option<u32> {
        self.bits
    }

    /// What [`shift`](Self::shift) set.
    pub const fn get_shift(&self) -> u32 {
        self.shift
    }

    /// What [`color_space`](Self::color_space) set.
    pub const fn get_color_space(&self) -> ColorSpace {
        self.color_space
    }

    pub(crate) fn field(&self, pixel_type: PixelType) -> Result<BitField> {
        let (width, shift) = (8 * pixel_type.sample_bytes() as u32, self.shift);
        let bits = self.bits.unwrap_or(width.saturating_sub(shift));
        if bits == 0 || bits.saturating_add(shift) > width {
            return Err(Error::InvalidBits { bits, shift, width });
        }
        Ok(BitField { shift, last_bin: (1 << bits) - 1 })
    }
}

impl Default for Clahe {
    fn default() -> Self {
        Self::new()
    }
}
