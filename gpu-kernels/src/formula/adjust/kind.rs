//! What the steps make of a picture's depth and channels.

use core::hint::select_unpredictable;

use super::{Step, mixes};
use crate::backend::math;
use crate::formula::depth::Depth;
use crate::formula::functor::Value;
use crate::formula::number::is_finite;
use crate::formula::range::clamp;

/// What the channels are, alpha aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Colors {
    Gray,
    Rgb,
    /// Any other number, which has no gray.
    Bands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Kind {
    /// `u8`, `u16` or a float.
    pub depth: Depth,
    pub colors: Colors,
}

/// Floats are added up as whole numbers of this unit, which gives the same sum in any order. Those beyond
/// [`MOST_SUMMED`] count as that.
const SUMMED_PER_UNIT: f32 = (1 << 22) as f32;
const MOST_SUMMED: f32 = 256.0;

/// A step's result as a byte, which is [`Kind::settled`] without the way back.
#[inline(always)]
pub fn settled_byte(value: f32) -> u32 {
    math::truncate_to_byte(value)
}

/// The unsettled [`Kind::gray`].
#[inline(always)]
pub fn luma([red, green, blue]: [f32; 3]) -> f32 {
    math::fma_f32(blue, 0.114, math::fma_f32(green, 0.587, red * 0.2989))
}

impl Kind {
    /// One of three numbers, for `u8`, `u16` and floats.
    #[inline(always)]
    pub(super) fn choose(self, [byte, deep, float]: [f32; 3]) -> f32 {
        select_unpredictable(
            self.depth == Depth::U8,
            byte,
            select_unpredictable(self.depth == Depth::U16, deep, float),
        )
    }

    /// White.
    #[inline(always)]
    pub fn top(self) -> f32 {
        self.choose([255.0, 65_535.0, 1.0])
    }

    /// Whether it has the channels that a step needs.
    #[inline(always)]
    pub fn takes(self, step: Step) -> bool {
        self.colors != Colors::Bands || !(mixes(step) || step == Step::Contrast)
    }

    /// What a step's amount must be, if this one is not that.
    #[inline(always)]
    pub fn fault(self, step: Step, amount: f64) -> Option<&'static str> {
        let amount = amount as f32;
        let (is_good, expected) = match step {
            Step::Brightness | Step::Contrast | Step::Saturation | Step::Gamma => {
                (amount >= 0.0 && is_finite(amount), "finite and at least 0")
            }
            Step::Hue => (amount.abs() <= 0.5, "from -0.5 to 0.5"),
            Step::Solarize => {
                (amount <= self.top(), "at most white, which is 255 in u8, 65535 in u16 and 1 in floats")
            }
            Step::Posterize => (
                amount >= 0.0
                    && amount <= self.choose([8.0, 16.0, 8.0])
                    && math::round_down(amount) == amount,
                "a whole number from 0 to 8, or to 16 in u16",
            ),
            _ => return None,
        };
        (!is_good).then_some(expected)
    }

    /// The step that is done for this `number`. One that is unknown or unfit is left out, and gray has nothing to mix.
    #[inline(always)]
    pub fn step(self, number: u64, amount: f64) -> Step {
        let is_done = |&step: &Step| {
            self.takes(step)
                && self.fault(step, amount).is_none()
                && !(mixes(step) && self.colors == Colors::Gray)
        };
        Step::from_number(number).filter(is_done).unwrap_or(Step::None)
    }

    /// Whether a step needs the mean of the pixels' gray, which no counts of their channels tell.
    #[inline(always)]
    pub fn measures_gray(self, step: Step) -> bool {
        step == Step::Contrast && self.colors == Colors::Rgb
    }

    /// A step's result as a sample. Integers are cut off, as in torchvision.
    #[inline(always)]
    #[expect(clippy::manual_clamp, reason = "NaN becomes 0")]
    pub fn settled(self, value: f32) -> f32 {
        match self.depth {
            Depth::U8 => math::to_f32(math::truncate_to_byte(value) as i32),
            Depth::U16 => math::round_down(value.max(0.0).min(65_535.0)),
            Depth::F16 => f32::decode(value.encode(Depth::F16), Depth::F16),
            Depth::BF16 => f32::decode(value.encode(Depth::BF16), Depth::BF16),
            _ => value,
        }
    }

    /// Clamps. NaN passes, which takes more instructions than bytes need.
    #[inline(always)]
    pub(super) fn within(self, value: f32, low: f32, high: f32) -> f32 {
        if self.depth == Depth::U8 { value.max(low).min(high) } else { clamp(value, low, high) }
    }

    /// Clamps from black to white, unless settling will.
    #[inline(always)]
    pub(super) fn clamped(self, value: f32) -> f32 {
        if self.depth == Depth::U8 { value } else { clamp(value, 0.0, self.top()) }
    }

    #[inline(always)]
    pub fn gray(self, rgb: [f32; 3]) -> f32 {
        let gray = luma(rgb);
        match self.depth {
            Depth::U8 => self.settled(gray),
            depth => select_unpredictable(depth == Depth::U16, math::round_down(gray), gray),
        }
    }

    /// What a finite gray adds to the sum for a [`mean`](Self::mean).
    #[inline(always)]
    pub fn summand(self, gray: f32) -> i32 {
        if self.depth == Depth::U8 {
            return settled_byte(gray) as i32;
        }
        let (per_unit, most) = (self.choose([1.0, 1.0, SUMMED_PER_UNIT]), self.top().max(MOST_SUMMED));
        math::round_f32(gray.max(-most).min(most) * per_unit, i32::MIN, i32::MAX)
    }

    #[inline(always)]
    pub fn mean(self, sum: i64, count: u32) -> f32 {
        (sum as f64 / f64::from(count.max(1))) as f32 * self.choose([1.0, 1.0, 1.0 / SUMMED_PER_UNIT])
    }
}
