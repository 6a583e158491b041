//! Otsu's threshold. Exact ties are settled by the rounding of this serial recurrence, as in OpenCV.

mod estimate;

pub use estimate::{Class, Estimate};

/// Levels that leave either class a smaller share of the pixels are passed over.
const LEAST_SHARE: f64 = f32::EPSILON as f64;

/// The darker class after some levels have joined it.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pixel_share: f64,
    overall_mean: f64,
    share: f64,
    mean: f64,
}

impl Split {
    /// `sum` adds up the values of all `pixels`.
    #[inline(always)]
    pub fn new(pixels: u64, sum: f64) -> Self {
        let pixel_share = 1.0 / pixels.max(1) as f64;
        Self { pixel_share, overall_mean: sum * pixel_share, share: 0.0, mean: 0.0 }
    }

    /// Moves the `count` pixels of the next `level` into the darker class.
    ///
    /// A level without pixels may be left out, since it changes nothing and so cannot win. Until the first
    /// candidate the mean is 0. From then on it is a rounded quotient `x / share`. Rounding `mean * share` gives a
    /// number at least as close to that product as `x` is, so dividing it by the share gives the same mean again.
    #[inline(always)]
    pub fn advance(&mut self, level: u32, count: u64) {
        let added = count as f64 * self.pixel_share;
        self.mean *= self.share;
        self.share += added;
        if self.is_candidate() {
            self.mean = (self.mean + f64::from(level) * added) / self.share;
        }
    }

    /// The variance between the classes, or 0 where the level is passed over. The first maximum wins.
    #[inline(always)]
    pub fn variance(&self) -> f64 {
        let other_share = 1.0 - self.share;
        let gap = self.mean - (self.overall_mean - self.share * self.mean) / other_share;
        if self.is_candidate() { self.share * other_share * gap * gap } else { 0.0 }
    }

    /// Whether the darker class is still too small for a candidate.
    #[inline(always)]
    pub fn is_too_small(&self) -> bool {
        self.share < LEAST_SHARE
    }

    #[inline(always)]
    fn is_candidate(&self) -> bool {
        !self.is_too_small() && self.share <= 1.0 - LEAST_SHARE
    }
}

/// The number of pixels in some counts, and the sum of their levels. That can pass 2^64, so it is kept in two parts.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub pixels: u64,
    pub low_sum: u64,
    pub high_sum: u64,
}

impl Totals {
    #[inline(always)]
    pub fn with(self, level: u32, count: u64) -> Self {
        Self {
            pixels: self.pixels + count,
            low_sum: self.low_sum + u64::from(level) * (count & 0xffff_ffff),
            high_sum: self.high_sum + u64::from(level) * (count >> 32),
        }
    }

    /// The recurrence's choice among so many `levels`.
    #[inline(always)]
    pub fn best_level(self, levels: u32, count: impl Fn(u32) -> u64) -> u32 {
        let sum = self.high_sum as f64 * 4_294_967_296.0 + self.low_sum as f64;
        let (mut split, mut best_variance, mut best_level) = (Split::new(self.pixels, sum), 0.0, 0);
        for (level, count) in (0..levels).map(|level| (level, count(level))).filter(|&(_, count)| count > 0) {
            split.advance(level, count);
            if split.variance() > best_variance {
                (best_variance, best_level) = (split.variance(), level);
            }
        }
        best_level
    }
}
