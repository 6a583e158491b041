//! Which bin of a histogram a value falls in.

use super::continuous::Scale;
use super::curve::STEPS_PER_UNIT;
use super::range::{Window, cast};
use super::tone::first_where;
use crate::backend::math;

/// What a lookup returns for a value that no bin takes. Far above any bin, yet safe to add an offset to.
pub const NO_BIN: u32 = 1 << 30;

/// Bins of equal width over 8- or 16-bit values: `floor((value - lower) * bins / (upper - lower))`.
///
/// The division is a fixed-point line with 48 fractional bits. Rounding it up errs by under 2^-32 over
/// 65,536 values, and distinct quotients differ by more, so it is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct EvenScale {
    slope: u64,
    intercept: u64,
    first: i32,
    values: u32,
}

impl EvenScale {
    const FRACTION_BITS: u32 = 48;

    /// For `lower < upper`, at most 65,536 bins, and samples in `smallest..=smallest + 65_535`.
    pub fn new(bins: u32, lower: i32, upper: i32, smallest: i32) -> Self {
        let first = lower.max(smallest);
        let values = (i64::from(upper) - i64::from(first)).clamp(0, 1 << 16) as u32;
        let line = |distance: u32| {
            let scaled = (u128::from(distance) * u128::from(bins)) << Self::FRACTION_BITS;
            scaled.div_ceil(upper.abs_diff(lower).into()) as u64
        };
        Self { slope: line(1), intercept: line(first.abs_diff(lower)), first, values }
    }

    /// The least value that has a bin.
    #[inline(always)]
    pub fn first(&self) -> i32 {
        self.first
    }

    #[inline(always)]
    pub fn bin(&self, value: i32) -> u32 {
        let distance = value.wrapping_sub(self.first) as u32;
        let position = u64::from(distance).wrapping_mul(self.slope).wrapping_add(self.intercept);
        if distance < self.values { (position >> Self::FRACTION_BITS) as u32 } else { NO_BIN }
    }
}

/// Bins between arbitrary levels.
///
/// A guide of equal cells narrows the binary search to the levels in the value's own cell, usually one or
/// none. Levels and guide lie in one table of words. Integer levels are compared as `f32`, which keeps their
/// order relative to every 16-bit value.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LevelSearch {
    lower: f32,
    upper: f32,
    origin: f32,
    cells_per_unit: f32,
    last_cell: u32,
    /// The levels between the outer two lie just before the guide, in reverse order.
    guide_at: u32,
}

impl LevelSearch {
    /// Appends the search data for 2 to 65,537 ordered `levels` to `table`.
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn new(levels: &[f32], table: &mut std::vec::Vec<u32>) -> Self {
        let inner = &levels[1..levels.len() - 1];
        let finite = || levels.iter().copied().filter(|level| level.is_finite());
        let origin = finite().next().unwrap_or(0.0);
        let cells = (4 * levels.len() as u32).min(4096).max(levels.len() as u32);
        let cells_per_unit = cells as f32 / (finite().next_back().unwrap_or(0.0) - origin);
        let search = Self {
            lower: levels[0],
            upper: levels[levels.len() - 1],
            origin,
            cells_per_unit: if cells_per_unit.is_finite() { cells_per_unit } else { 0.0 },
            last_cell: cells - 1,
            guide_at: (table.len() + inner.len()) as u32,
        };
        let levels_before = |cell: u32| inner.partition_point(|&level| search.cell(level) < cell) as u32;
        table.extend(inner.iter().rev().map(|level| level.to_bits()));
        table.extend((0..cells).map(|cell| levels_before(cell) | levels_before(cell + 1) << 16));
        search
    }

    /// Never decreases as `value` grows, which is all the search relies on.
    #[inline(always)]
    fn cell(&self, value: f32) -> u32 {
        math::truncate((value - self.origin) * self.cells_per_unit).min(self.last_cell)
    }

    /// `word` reads the table.
    #[inline(always)]
    pub fn bin(&self, value: f32, word: impl Fn(u32) -> u32) -> u32 {
        let bounds = word(self.guide_at + self.cell(value));
        let (mut low, mut high) = (bounds & 0xffff, bounds >> 16);
        while low < high {
            let middle = (low + high) / 2;
            if f32::from_bits(word(self.guide_at - 1 - middle)) <= value {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if self.lower <= value && value < self.upper { low } else { NO_BIN }
    }
}

/// Bins of equal width over any values: `floor((value - low) * bins / (high - low))` in `f64`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct EvenLine {
    low: f64,
    /// The lowest value beyond the last bin.
    end: f64,
    window: Window<f64>,
    reciprocal: f64,
    bins: f64,
    last_bin: u64,
}

impl EvenLine {
    /// The last bin takes the high end if it `is_closed`.
    #[inline(always)]
    pub fn new(range @ [low, high]: [f64; 2], bins: u32, is_closed: bool) -> Self {
        let (window, end) = (Window::new(range), if is_closed { high.next_up() } else { high });
        Self {
            low,
            end,
            window,
            reciprocal: 1.0 / window.width,
            bins: bins.into(),
            last_bin: (bins - 1).into(),
        }
    }

    #[inline(always)]
    pub fn bin(&self, value: f64) -> u32 {
        // Correcting a product with the reciprocal by its exact remainder gives the quotient, for a third of the cost.
        let dividend = self.window.distance(value) * self.bins;
        let estimate = dividend * self.reciprocal;
        let quotient =
            math::fma_f64(math::fma_f64(-estimate, self.window.width, dividend), self.reciprocal, estimate);
        if self.low <= value && value < self.end {
            math::truncate_f64(quotient).min(self.last_bin as u32)
        } else {
            NO_BIN
        }
    }
}

/// How the values of any depth are sorted into [`ValueBins`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum BinKind {
    /// By an [`EvenLine`], which is open or closed.
    Even,
    Closed,
    /// Between levels of `f64`.
    Levels,
    /// By a [`Scale`] of `f32` or of `f64`.
    Places,
    WidePlaces,
    /// As torchvision takes floats to `u8`.
    Steps,
}

/// One channel's bins.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ValueBins {
    pub range: [f64; 2],
    pub bins: u32,
    /// Where its levels start among those of all channels.
    pub first_level: u32,
}

/// [`ValueBins`], ready for any [`BinKind`].
#[derive(Clone, Copy)]
pub struct Binner {
    kind: BinKind,
    bins: ValueBins,
    line: EvenLine,
    scale: Scale<f32>,
    wide_scale: Scale<f64>,
}

impl Binner {
    #[inline(always)]
    pub fn new(kind: BinKind, bins: ValueBins) -> Self {
        let (range, places) = if kind == BinKind::Steps {
            ([0.0, 1.0], STEPS_PER_UNIT)
        } else {
            (bins.range, bins.bins as f32)
        };
        Self {
            kind,
            bins,
            line: EvenLine::new(range, bins.bins, kind == BinKind::Closed),
            scale: Scale::new(cast(range), places),
            wide_scale: Scale::new(range, places),
        }
    }

    /// Gives each of some `values` its bin, with one branch for all. `level` reads the levels of all channels.
    #[inline(always)]
    pub fn sort(&self, values: &[f64], bins: &mut [u32], level: impl Fn(u32) -> f64) {
        #[inline(always)]
        fn each(values: &[f64], bins: &mut [u32], bin: impl Fn(f64) -> u32) {
            for index in 0..values.len().min(bins.len()) {
                let found = bin(values[index]);
                bins[index] = if values[index].is_nan() { NO_BIN } else { found };
            }
        }
        let ValueBins { bins: count, first_level, .. } = self.bins;
        match self.kind {
            BinKind::Even | BinKind::Closed => each(
                values,
                bins,
                #[inline(always)]
                |value| self.line.bin(value),
            ),
            BinKind::Places | BinKind::Steps => each(
                values,
                bins,
                #[inline(always)]
                |value| self.scale.bin(value as f32, count as f32),
            ),
            BinKind::WidePlaces => each(
                values,
                bins,
                #[inline(always)]
                |value| self.wide_scale.bin(value, count as f32),
            ),
            BinKind::Levels => each(values, bins, |value| {
                let below =
                    first_where([0, count + 1], |index| value < level(first_level + index)).wrapping_sub(1);
                if below < count { below } else { NO_BIN }
            }),
        }
    }
}
