//! A step with its numbers worked out.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::{Kind, Step};
use crate::backend::math::{self, fma_f32};
use crate::formula::float_color::{octaves, raised};

/// Those in which a picture is equalised.
pub const LEVELS: u32 = 256;
/// A power may lie so many octaves from 1 and still be a normal `f32`.
const MOST_OCTAVES: f32 = 125.0;

/// The numbers of a step for one channel. What each means depends on the step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Stage([f32; 4]);

impl Stage {
    /// For a step that [is done](Kind::step). One that is measured still lacks its measure.
    #[inline(always)]
    pub fn new(kind: Kind, step: Step, exact_amount: f64) -> Self {
        let (amount, top) = (exact_amount as f32, kind.top());
        // From a sample to 0 to 1, and back to where cutting off finds it again.
        let (unit, back) =
            (kind.choose([1.0 / 255.0, 1.0 / 65_535.0, 1.0]), kind.choose([255.999, 65_535.5, 1.0]));
        Self(match step {
            // torchvision takes the difference before it narrows the amount.
            Step::Contrast | Step::Saturation => [amount, (1.0 - exact_amount) as f32, 0.0, 0.0],
            Step::Hue => {
                let from = |centre: f32| match 6.0 * amount - centre {
                    sixths if sixths > 1.0 => sixths - 6.0,
                    sixths if sixths < -5.0 => sixths + 6.0,
                    sixths => sixths,
                };
                [from(0.0), from(2.0), from(4.0), unit * back]
            }
            Step::Gamma => [amount, MOST_OCTAVES / amount.abs(), unit, back],
            Step::Posterize => {
                let levels = (1u32 << (math::truncate(amount) % 32)) as f32;
                let values = kind.choose([256.0, 65_536.0, 1.0]);
                [levels / values, levels - 1.0, values / levels, 0.0]
            }
            Step::Autocontrast => [0.0, 1.0, unit, 0.0],
            Step::Equalize => {
                [kind.choose([1.0, 1.0 / 256.0, 255.999]), kind.choose([1.0, 256.0, 1.0 / 255.0]), 0.0, 0.0]
            }
            Step::Invert => [f32::NEG_INFINITY, top, 0.0, 0.0],
            _ => [amount, top, 0.0, 0.0],
        })
    }

    /// For contrast.
    #[inline(always)]
    pub fn with_mean(self, mean: f32) -> Self {
        Self([self.0[0], self.0[1], mean, 0.0])
    }

    /// For autocontrast. A constant channel is kept.
    #[inline(always)]
    pub fn with_extremes(self, least: f32, greatest: f32) -> Self {
        // The sum makes both zeros one.
        if least < greatest { Self([least + 0.0, (greatest - least) * self.0[2], 0.0, 0.0]) } else { self }
    }

    /// For equalising: in which of the [`LEVELS`] a sample is counted.
    #[inline(always)]
    pub fn level(self, sample: f32) -> u32 {
        math::truncate_to_byte(sample * self.0[0])
    }

    /// The unsettled result of a step that does not mix. `equalized` gives a level's new one.
    #[inline(always)]
    pub fn curve(self, kind: Kind, step: Step, sample: f32, equalized: impl FnOnce(u32) -> u32) -> f32 {
        let Self([a, b, c, d]) = self;
        let unless_nan = |result: f32| select_unpredictable(sample.is_nan(), sample, result);
        match step {
            Step::Brightness | Step::Contrast => kind.clamped(fma_f32(c, b, sample * a)),
            Step::Gamma => {
                let (base, of_black) = (sample * c, if a == 0.0 { d } else { 0.0 });
                let power = raised(octaves(base).max(-b).min(b), a) * d;
                unless_nan(select_unpredictable(base >= f32::MIN_POSITIVE, power, of_black))
            }
            Step::Invert | Step::Solarize if sample >= a => b - sample,
            Step::Posterize => unless_nan(math::round_down(sample * a).max(0.0).min(b) * c),
            Step::Autocontrast => kind.clamped((sample - a) / b),
            Step::Equalize => unless_nan(math::to_f32(equalized(self.level(sample)) as i32) * b),
            _ => sample,
        }
    }

    /// The unsettled result of a step that mixes.
    #[inline(always)]
    pub fn mix(self, kind: Kind, step: Step, rgb @ [red, green, blue]: [f32; 3]) -> [f32; 3] {
        let (Self([a, b, c, d]), gray) = (self, kind.gray(rgb));
        match step {
            Step::Saturation => {
                let blend = |sample: f32| kind.clamped(fma_f32(gray, b, sample * a));
                [blend(red), blend(green), blend(blue)]
            }
            // A turn keeps the least and the greatest channel. Hues are in sixths times their spread, which spares a division.
            Step::Hue => {
                let (least, greatest) = (red.min(green).min(blue), red.max(green).max(blue));
                let spread = greatest - least;
                let not_red = if greatest == green {
                    fma_f32(2.0, spread, blue - red)
                } else {
                    fma_f32(4.0, spread, red - green)
                };
                let hue = if greatest == red { green - blue } else { not_red };
                let channel = |shift: f32| {
                    let from_opposite = fma_f32(-3.0, spread, math::magnitude(fma_f32(shift, spread, hue)));
                    kind.within(math::magnitude(from_opposite) + (least - spread), least, greatest) * d
                };
                [channel(a), channel(b), channel(c)]
            }
            _ => [gray; 3],
        }
    }
}
