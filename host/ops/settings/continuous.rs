//! What a caller can say about continuous CLAHE.

use crate::job::{ChannelOrder, ColorSpace};

/// The settings of [`Stream::clahe_continuous`](crate::Stream::clahe_continuous), which checks them.
///
/// ```
/// # use cutone::ContinuousClahe;
/// let thermal = ContinuousClahe::new().clip_limit(3.0).grid(8, 6);
/// let ct = ContinuousClahe::new().grid(4, 4).volume(4).bins(128);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ContinuousClahe {
    clip_limit: f64,
    grid: (usize, usize),
    volume: Option<usize>,
    bins: usize,
    color: Option<(ColorSpace, ChannelOrder)>,
    pub(in crate::ops) keep_alpha: Option<bool>,
}

impl ContinuousClahe {
    /// A clip limit of 2, a grid of 8 by 8 on each frame, and 256 bins.
    pub const fn new() -> Self {
        Self { clip_limit: 2.0, grid: (8, 8), volume: None, bins: 256, color: None, keep_alpha: None }
    }

    accessors! {
        /// How many times its even share of a tile a bin may hold. Zero or less means no limit.
        clip_limit, get_clip_limit: f64;
        /// Into how many equal parts the range is cut, from 2 to 4,096. Values within a bin stay apart.
        bins, get_bins: usize;
    }

    /// The number of tiles, 1 to 4,096 each way.
    pub const fn grid(self, across: usize, down: usize) -> Self {
        Self { grid: (across, down), ..self }
    }

    /// The tiles across and down.
    pub const fn get_grid(&self) -> (usize, usize) {
        self.grid
    }

    /// Enhances only the lightness of three colours, which keeps their hue. The range is then black and white, and a
    /// fourth channel is alpha.
    pub const fn color(self, space: ColorSpace, order: ChannelOrder) -> Self {
        Self { color: Some((space, order)), ..self }
    }

    /// What [`color`](Self::color) set, or `None` for each channel alone.
    pub const fn get_color(&self) -> Option<(ColorSpace, ChannelOrder)> {
        self.color
    }

    alpha_accessors!();

    /// Takes the frames as the slices of one volume, with 1 to 4,096 tiles along them. It has one range and one limit.
    pub const fn volume(self, tiles_deep: usize) -> Self {
        Self { volume: Some(tiles_deep), ..self }
    }

    /// What [`volume`](Self::volume) set, or `None` for a batch of pictures.
    pub const fn get_volume(&self) -> Option<usize> {
        self.volume
    }
}

impl Default for ContinuousClahe {
    fn default() -> Self {
        Self::new()
    }
}
