//! How the range and the tables of a video's channel move from frame to frame.

use super::continuous::{between, split};
use super::range::{Window, is_range};
use crate::backend::math;

/// How a video's ranges are followed.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Following {
    /// The range of a constant frame that is mapped alone.
    pub whole_range: [f64; 2],
    pub smoothing: f32,
    /// The video finds its own range, and so passes over odd frames.
    pub is_wary: bool,
    /// Ranges are used in `f64`, and not rounded to `f32`.
    pub is_wide: bool,
}

/// What became of a frame. All zeros stand for the time before the first.
#[derive(Clone, Copy, Debug)]
pub struct Followed {
    /// The range that it is mapped by.
    pub range: [f64; 2],
    flags: u64,
}

impl Followed {
    /// Its own range reached more than a width beyond the previous one.
    const WILD: u64 = 1;
    /// It is mapped by the previous range and tables.
    const HELD: u64 = 2;
    /// It is mapped alone, and is no previous frame to the next.
    const ALONE: u64 = 4;
    pub const WORDS: usize = 3;

    /// The first two words are the range.
    #[inline(always)]
    pub fn from_words(word: impl Fn(usize) -> u64) -> Self {
        Self { range: [f64::from_bits(word(0)), f64::from_bits(word(1))], flags: word(2) }
    }

    #[inline(always)]
    pub fn words(&self) -> [u64; Self::WORDS] {
        [self.range[0].to_bits(), self.range[1].to_bits(), self.flags]
    }

    #[inline(always)]
    fn is_remembered(&self) -> bool {
        is_range(self.range) && self.flags & Self::ALONE == 0
    }

    /// The next frame, whose `own` range is none if it is constant or counts nothing.
    #[inline(always)]
    pub fn next(&self, own: [f64; 2], following: &Following) -> Self {
        let ([low, high], is_blank) = (self.range, !is_range(own));
        if !self.is_remembered() {
            let is_alone = following.is_wary && is_blank;
            let (range, flags) = if is_alone { (following.whole_range, Self::ALONE) } else { (own, 0) };
            return Self { range, flags };
        }
        let is_wild = !is_blank && (own[0] < low - (high - low) || own[1] > high + (high - low));
        let flags = if is_wild { Self::WILD } else { 0 };
        if following.is_wary && (is_blank || is_wild && self.flags & Self::WILD == 0) {
            return Self { range: self.range, flags: flags | Self::HELD };
        }
        let moved = |from: f64, to: f64| {
            let end = from + f64::from(following.smoothing) * (to - from);
            if following.is_wide { end } else { (end as f32).into() }
        };
        let moved = [moved(low, own[0]), moved(high, own[1])];
        let end = |end: usize| match is_blank {
            true => self.range[end],
            false if following.smoothing < 1.0 && is_range(moved) => moved[end],
            false => own[end],
        };
        Self { range: [end(0), end(1)], flags }
    }
}

/// Moves a table of a video's previous frame towards that of the next, whose range may differ.
#[derive(Clone, Copy, Debug)]
pub struct Smoothing {
    /// The previous place of the first edge, and the step to the next.
    start: f32,
    step: f32,
    bins: f32,
    /// The share of the frame's own table.
    share: f32,
}

impl Smoothing {
    #[inline(always)]
    pub fn new(previous: &Followed, own: &Followed, bins: u32, smoothing: f32) -> Self {
        let (window, bins) = (Window::new(previous.range), bins as f32);
        let (low, high) = (window.distance(own.range[0]), window.distance(own.range[1]));
        let share = if previous.is_remembered() { smoothing } else { 1.0 };
        Self {
            start: (low / window.width) as f32 * bins,
            step: ((high - low) / window.width) as f32,
            bins,
            share: if own.flags & Followed::HELD == 0 { share } else { 0.0 },
        }
    }

    /// `previous` reads the previous table.
    #[inline(always)]
    pub fn tone(&self, edge: u32, own: f32, previous: impl Fn(u32) -> f32) -> f32 {
        if self.share == 1.0 {
            return own;
        }
        if self.share == 0.0 {
            return previous(edge);
        }
        let place = math::fma_f32(edge as f32, self.step, self.start).max(0.0).min(self.bins);
        let (bin, fraction) = split(place, self.bins);
        between(between(previous(bin), previous(bin + 1), fraction), own, self.share)
    }
}
