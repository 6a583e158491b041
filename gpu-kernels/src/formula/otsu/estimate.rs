//! Otsu's variance from exact running totals, which threads can compute side by side, and a bound on how far the
//! recurrence of [`Split`] can disagree with it about which of two levels is better.
//!
//! # The bound
//! Let `u = 2^-53` and `M` be the overall mean. At a level, the darker class has the share `q` and adds `s` to the
//! mean. With `W = q(1 - q)` and `D = Mq - s`, the gap between the classes' means is `D / W`, and the root of the
//! variance is `R = D / sqrt(W)`. Of `k` levels with pixels, take the best estimate `b` and another, `j` such
//! levels away. From here on `W` is the smaller of their two, and `H = (1 + M / gap(b)) / W`.
//!
//! 1. A step rounds the share once, and `s` three times. What the steps add is rounded two and three times, and
//!    sums to at most 1 and `M`. So `n` steps move `q` by at most `(n + 2)u` and `D` by at most `(4n + 5)uM`.
//! 2. `R(b) = gap(b) sqrt(W(b))`, so an error `d` in `D` moves either root by at most `R(b) d / (gap(b) W)`. An error
//!    `a` in `q` moves it by at most `R(b) a / 2W`. For candidates `a / W < 2^-11`, so higher orders are negligible.
//! 3. The `j` steps between the levels therefore change the lead by at most `(4j + 5)uH R(b)`. Evaluating two
//!    variances and two estimates adds under `6uH R(b)`.
//! 4. The errors of the earlier steps are the same at both levels. They change the lead only as far as the factors
//!    `1 / sqrt(W)` and `1 / W` differ, which is by a fraction of at most `f = min(|q - q(b)| / W, 1)`. That makes
//!    `(4k + 5)uH f R(b)`, and a share of the lead itself that is below 2^-11.
//!
//! So the level loses if its root is lower by the fraction `4uH(j + 3 + (k + 2)f)`, which holds if its variance is
//! lower by twice that. The margin doubles this again, for the higher orders and its own rounding. Step 4 is what
//! keeps it near 10^-14 between neighbours, whose variances differ by about 10^-10 in a 16-bit photograph.

use core::ops::Add;

use super::Split;
use crate::backend::math;

/// `16u` in the bound.
const MARGIN_PER_STEP: f64 = 8.0 * f64::EPSILON;

/// The pixels of some levels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Class {
    pub pixels: u32,
    /// How many of the levels have pixels.
    pub levels: u32,
    /// The sum of the pixels' values.
    pub sum: u64,
}

impl Class {
    #[inline(always)]
    pub fn of_level(level: u32, count: u32) -> Self {
        Self { pixels: count, levels: count.min(1), sum: u64::from(level) * u64::from(count) }
    }
}

impl Add for Class {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            pixels: self.pixels + other.pixels,
            levels: self.levels + other.levels,
            sum: self.sum + other.sum,
        }
    }
}

/// Judges a level by its darker class, which holds that level and all below it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    all: Class,
    too_small: Class,
    overall_mean: f64,
}

impl Estimate {
    /// `too_small` is the largest darker class that the recurrence finds too small. It leaves those pixels' values
    /// out of every later mean, so the estimate does too.
    #[inline(always)]
    pub fn new(all: Class, too_small: Class) -> Self {
        Self { all, too_small, overall_mean: Split::new(all.pixels.into(), all.sum as f64).overall_mean }
    }

    /// The variance between the classes, or 0 where the recurrence is sure to pass the level over.
    #[inline(always)]
    pub fn variance(&self, darker: Class) -> f64 {
        if darker.pixels <= self.too_small.pixels || !self.leaves_share(darker, 24) {
            return 0.0;
        }
        let shortfall = self.shortfall(darker);
        shortfall * shortfall / self.pairs(darker)
    }

    /// Whether the recurrence is sure to score a level that has a variance.
    #[inline(always)]
    pub fn is_sure_candidate(&self, darker: Class) -> bool {
        self.leaves_share(darker, 22)
    }

    /// The fraction by which a level's variance must lie below that of `best` for the recurrence to prefer `best`
    /// for certain, if that is a sure candidate. It holds for every level from `first` to `last`, and is 1 where
    /// nothing is certain.
    #[inline(always)]
    pub fn margin(&self, best: Class, [first, last]: [Class; 2]) -> f64 {
        let pixels = f64::from(self.all.pixels);
        let steps = best.levels.abs_diff(first.levels).max(best.levels.abs_diff(last.levels));
        let moved = best.pixels.abs_diff(first.pixels).max(best.pixels.abs_diff(last.pixels));
        // `W` is concave, so it is least at one of the ends. No level with a variance has it below 2^-25.
        let least_pairs = self.pairs(best).min(self.pairs(first)).min(self.pairs(last));
        let per_weight = pixels * pixels / least_pairs.max(pixels * pixels / f64::from(1 << 25));
        let per_gap = self.pairs(best) / (self.shortfall(best) * pixels);
        let per_step = MARGIN_PER_STEP * (1.0 + self.overall_mean * per_gap) * per_weight;
        let all_steps = f64::from(self.all.levels + 2);
        // The bound needs all errors together to be a small fraction.
        if per_step * all_steps > 0.25 {
            return 1.0;
        }
        per_step * (f64::from(steps + 3) + all_steps * (f64::from(moved) / pixels * per_weight).min(1.0))
    }

    /// Whether the lighter class has a share of at least `2^-exponent`. The recurrence asks for 2^-23, of a share
    /// that has been rounded.
    #[inline(always)]
    fn leaves_share(&self, darker: Class, exponent: u32) -> bool {
        u64::from(self.all.pixels - darker.pixels) << exponent >= u64::from(self.all.pixels)
    }

    /// How far the class's sum lies below that of as many average pixels: `D` times the number of all pixels.
    #[inline(always)]
    fn shortfall(&self, darker: Class) -> f64 {
        math::fma_f64(self.overall_mean, darker.pixels.into(), -((darker.sum - self.too_small.sum) as f64))
    }

    /// The pairs of a darker and a lighter pixel: `W` times the square of the number of all pixels.
    #[inline(always)]
    fn pairs(&self, darker: Class) -> f64 {
        f64::from(darker.pixels) * f64::from(self.all.pixels - darker.pixels)
    }
}
