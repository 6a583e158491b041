//! Equalising and matching samples that are too many to count by value. A channel's *curve* has the share of its samples
//! below each edge of some bins, which makes it a table of [continuous CLAHE](super::continuous).

use super::arithmetic::Real;
use super::continuous::{Scale, between, split};
use super::functor::{Found, FrameRow, Functor};
use super::range::{Toned, clamp, is_range, stretched};

pub const BINS: u32 = 4096;
/// The levels of Pillow's rule, and the factor by which torchvision takes a float to one of them.
pub const STEPS: u32 = 256;
pub const STEPS_PER_UNIT: f32 = 255.999;

/// The words of a frame's curves, which those of its reference may follow: a low and a high pixel of `f64`, and then
/// each channel's table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Curves {
    pub channels: u32,
}

impl Curves {
    #[inline(always)]
    pub fn range_words(self) -> u32 {
        4 * self.channels
    }

    #[inline(always)]
    pub fn used_words(self) -> u32 {
        self.range_words() + self.channels * (BINS + 1)
    }

    /// With the padding that aligns the next.
    #[inline(always)]
    pub fn words(self) -> u32 {
        self.used_words().next_multiple_of(4)
    }

    #[inline(always)]
    fn range<W: Real>(self, first_word: u32, channel: u32, row: impl FrameRow) -> [W; 2] {
        let end = |column: u32| {
            let word = |half: u32| u64::from(row.word(first_word + 2 * column + half)) << (32 * half);
            W::from_sample(f64::from_bits(word(0) | word(1)))
        };
        [end(channel), end(self.channels + channel)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Purpose {
    Equalize,
    /// A table has a whole number for each of the [`STEPS`], and there is no range.
    EqualizeByPillow,
    Match,
}

/// Sends samples through their frame's [`Curves`], which are the row.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThroughCurve<W> {
    pub toned: Toned<W>,
    /// Takes the source's whole range to the result's: where that starts and how wide it is, and the same of the result's.
    pub whole_line: [W; 4],
    /// The white of an equalised result.
    pub top: W,
    pub curves: Curves,
    pub purpose: Purpose,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ChannelCurve<W> {
    scale: Scale<W>,
    /// The reference's extremes.
    low: W,
    high: W,
    table_at: u32,
    /// One of those below.
    treatment: u32,
}

const MAPPED: u32 = 0;
/// Only the whole range is mapped.
const RESCALED: u32 = 1;
/// The same, and values beyond it are not clamped.
const ALPHA: u32 = 2;
const KEPT: u32 = 3;

/// The tones of the edge that is this word of the row, and of the next.
#[inline(always)]
fn edges(at: u32, row: impl FrameRow) -> (f32, f32) {
    (f32::from_bits(row.word_after(at, 0)), f32::from_bits(row.word_after(at, 1)))
}

impl<W: Real> Functor<1> for ThroughCurve<W> {
    type Value = W;
    type Constants = ChannelCurve<W>;
    const IS_COSTLY: bool = true;
    const SEARCHES: bool = true;

    #[inline(always)]
    fn constants(&self, channel: u32, row: impl FrameRow) -> ChannelCurve<W> {
        let (curves, is_match) = (self.curves, self.purpose == Purpose::Match);
        let (range, places, entries) = match self.purpose {
            Purpose::EqualizeByPillow => ([W::zero(), W::one()], STEPS_PER_UNIT, STEPS),
            _ => (curves.range(0, channel, row), BINS as f32, BINS + 1),
        };
        let [low, high] = if is_match { curves.range(curves.words(), channel, row) } else { range };
        // The ends of a range fall where nothing was counted.
        let treatment = match is_match {
            _ if channel >= self.toned.channels => ALPHA,
            true if range[0] > range[1] || low > high => KEPT,
            false if !is_range(range) => RESCALED,
            _ => MAPPED,
        };
        ChannelCurve {
            scale: Scale::new(range, places),
            low: if is_range(range) { low } else { high },
            high,
            table_at: curves.range_words() + channel * entries,
            treatment,
        }
    }

    #[inline(always)]
    fn apply(&self, curve: ChannelCurve<W>, sample: [W; 1], row: impl FrameRow) -> W {
        self.go_on(curve, sample, self.search(curve, sample, row), row)
    }

    /// For a match, the sample's tone and the last of the reference's bins that starts at or below it. The reference's last
    /// bin has samples, unless all of them are equal.
    #[inline(always)]
    fn search(
        &self,
        ChannelCurve { scale, table_at, .. }: ChannelCurve<W>,
        [sample]: [W; 1],
        row: impl FrameRow,
    ) -> Found {
        if self.purpose != Purpose::Match {
            return Found::default();
        }
        let (bin, fraction) = split(scale.place(sample, BINS as f32), BINS as f32);
        let (start, end) = edges(table_at + bin, row);
        // Rounding must not lift a tone to the next bin's, which may lie far away in the reference.
        let highest = f32::from_bits(end.to_bits() - u32::from((fraction < 1.0) & (start < end)));
        let (tone, mut at) = (between(start, end, fraction).min(highest), self.curves.words() + table_at);
        for bit in (0..BINS.ilog2()).rev() {
            at += if f32::from_bits(row.word_after(at, 1 << bit)) <= tone { 1 << bit } else { 0 };
        }
        (at, tone)
    }

    #[inline(always)]
    fn go_on(&self, curve: ChannelCurve<W>, [sample]: [W; 1], (at, tone): Found, row: impl FrameRow) -> W {
        let ChannelCurve { scale, low, high, table_at, treatment } = curve;
        let mapped = match self.purpose {
            Purpose::Equalize => {
                let (bin, fraction) = split(scale.place(sample, BINS as f32), BINS as f32);
                let (start, end) = edges(table_at + bin, row);
                W::from_sample(between(start, end, fraction) * self.top.to_sample::<f32>())
            }
            Purpose::EqualizeByPillow => {
                W::from_sample(row.word(table_at + scale.bin(sample, STEPS as f32)) as f32 * (1.0 / 255.0))
            }
            Purpose::Match => {
                let ((start, end), bin) = (edges(at, row), at - self.curves.words() - table_at);
                let place = bin as f32 + (tone - start) / (end - start).max(f32::MIN_POSITIVE);
                let share = W::from_sample(place / BINS as f32);
                // A denormal width is exact, and leaves one rounding to its coarse steps. Any other might overflow.
                let value = match high - low < W::min_positive_value() {
                    true => share.fused_multiply_add(high - low, low),
                    false => share.fused_multiply_add(high, (-share).fused_multiply_add(low, low)),
                };
                clamp(value, low, high)
            }
        };
        if treatment == MAPPED || treatment == KEPT {
            return if treatment == KEPT || sample.is_nan() { sample } else { mapped };
        }
        let ([bottom, top], [origin, width, start, span]) = (self.toned.whole_range, self.whole_line);
        let clamped = if treatment == ALPHA { sample } else { clamp(sample, bottom, top) };
        stretched(clamped - origin, width, [start, span])
    }

    #[inline(always)]
    fn specialize<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        let with = |purpose| Self { purpose, ..self };
        match self.purpose {
            Purpose::Equalize => work(with(Purpose::Equalize)),
            Purpose::EqualizeByPillow => work(with(Purpose::EqualizeByPillow)),
            Purpose::Match => work(with(Purpose::Match)),
        }
    }
}
