//! Count, extremes, sum, mean and deviation, from sums that can be merged.
//!
//! A plain sum of squares loses a small spread around a large mean. So distances are summed from a *centre* near the
//! samples, and moved to a common one before they are added.

use crate::backend::math;

/// How many numbers [`Moments::results`] gives.
pub const RESULTS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub count: u32,
    pub minimum: f64,
    pub maximum: f64,
    /// The sum of integers, which is exact for those of 32 bits until it wraps. It is 0 for floats.
    pub whole_sum: i64,
    pub centre: f64,
    pub distances: f64,
    pub squared_distances: f64,
}

impl Moments {
    pub const NONE: Self = Self {
        count: 0,
        minimum: f64::INFINITY,
        maximum: f64::NEG_INFINITY,
        whole_sum: 0,
        centre: 0.0,
        distances: 0.0,
        squared_distances: 0.0,
    };

    /// From how often each of some bytes occurs.
    #[inline(always)]
    pub fn of_bytes(counts: impl Iterator<Item = (u8, u32)>, are_signed: bool) -> Self {
        let with = |all: Self, (byte, count): (u8, u32)| {
            let value = f64::from(if are_signed { byte as i8 as i32 } else { byte.into() });
            let own = Self { count, minimum: value, maximum: value, centre: value, ..Self::NONE };
            if count > 0 { all.plus(own.about(0.0)) } else { all }
        };
        counts.fold(Self::NONE, with).of_integers()
    }

    /// With one more finite sample. The first is the centre.
    #[inline(always)]
    pub fn with(self, value: f64) -> Self {
        let centre = if self.count == 0 { value } else { self.centre };
        let distance = value - centre;
        let one = Self {
            count: 1,
            minimum: value,
            maximum: value,
            distances: distance,
            squared_distances: distance * distance,
            ..Self::NONE
        };
        Self { centre, ..self }.plus(one)
    }

    /// Sets the sum of integers whose centre is one too, and whose distances have been added up exactly.
    #[inline(always)]
    pub fn of_integers(self) -> Self {
        Self {
            whole_sum: i64::from(self.count)
                .wrapping_mul(self.centre as i64)
                .wrapping_add(self.distances as i64),
            ..self
        }
    }

    #[inline(always)]
    pub fn sum(&self) -> f64 {
        f64::from(self.count) * self.centre + self.distances
    }

    /// The centre for `count` samples with this `sum`. A whole one keeps the arithmetic on small integers exact.
    #[inline(always)]
    pub fn centre_of(sum: f64, count: u32, are_integers: bool) -> f64 {
        let mean = sum / f64::from(count.max(1));
        if are_integers { math::round(mean) } else { mean }
    }

    #[inline(always)]
    pub fn about(self, centre: f64) -> Self {
        let step = if self.count == 0 { 0.0 } else { self.centre - centre };
        let distances = self.distances + f64::from(self.count) * step;
        let squared_distances = self.squared_distances + step * (self.distances + distances);
        Self { centre, distances, squared_distances, ..self }
    }

    /// Both are about the same centre.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            minimum: if other.minimum < self.minimum { other.minimum } else { self.minimum },
            maximum: if other.maximum > self.maximum { other.maximum } else { self.maximum },
            whole_sum: self.whole_sum.wrapping_add(other.whole_sum),
            centre: self.centre,
            distances: self.distances + other.distances,
            squared_distances: self.squared_distances + other.squared_distances,
        }
    }

    #[inline(always)]
    pub fn merged(self, other: Self, are_integers: bool) -> Self {
        let centre = Self::centre_of(self.sum() + other.sum(), self.count + other.count, are_integers);
        self.about(centre).plus(other.about(centre))
    }

    /// Count, minimum, maximum, sum, mean and population deviation. All are 0 without samples.
    #[inline(always)]
    pub fn results(&self, are_integers: bool) -> [f64; RESULTS] {
        let (count, divisor) = (f64::from(self.count), f64::from(self.count.max(1)));
        let largest = self.maximum.max(-self.minimum);
        let is_whole = are_integers && largest <= u32::MAX.into() && largest * count < i64::MAX as f64;
        let sum = if is_whole { self.whole_sum as f64 } else { self.sum() };
        let spread = self.squared_distances - self.distances * (self.distances / divisor);
        let deviation = math::sqrt(if spread < 0.0 { 0.0 } else { spread / divisor });
        let or_zero = |extreme| if self.count == 0 { 0.0 } else { extreme };
        [count, or_zero(self.minimum), or_zero(self.maximum), sum, sum / divisor, deviation]
    }
}
