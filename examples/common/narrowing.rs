//! Samples as `f32`, for the operations that lack their own depth.

use anyhow::{Result, ensure};
use cutone::dynamic::{Depth, PixelType};

use crate::Picture;
use crate::number::load_all;

/// The difference of two narrowed samples must be finite too.
const LARGEST: f64 = f32::MAX as f64 / 4.0;

/// Moves and scales values in `f64` first, so that those near 1e6, or 1e-60 apart, stay apart. Tones do not depend on it.
pub struct Narrowing {
    sorted: Vec<f64>,
    origin: f64,
    unit: f64,
}

impl Narrowing {
    /// It goes by medians, since one wild sample would take the precision from all others.
    pub fn of(picture: &Picture) -> Self {
        let mut sorted: Vec<_> = values(picture).filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        let at = |quarters: usize| sorted.get(sorted.len() * quarters / 4).copied().unwrap_or(0.0);
        let (origin, spread) = (at(2), (at(2) - at(1)).min(f64::MAX));
        // Dividing by a power of two rounds nothing.
        let unit =
            if spread > 0.0 { (spread.log2().floor() - 1.0).exp2().max(f64::MIN_POSITIVE) } else { 1.0 };
        Self { sorted, origin, unit }
    }

    pub fn narrow(&self, value: f64) -> f32 {
        if value.is_finite() {
            ((value - self.origin) / self.unit).clamp(-LARGEST, LARGEST) as f32
        } else {
            value as f32
        }
    }

    /// The lowest sample that became this `value`.
    pub fn original(&self, value: f32) -> f64 {
        let index = self.sorted.partition_point(|&sample| self.narrow(sample) < value);
        self.sorted.get(index).copied().unwrap_or(self.origin)
    }

    pub fn apply(&self, picture: &Picture) -> Picture {
        floats(picture, |value| self.narrow(value))
    }
}

/// For arithmetic, which needs the values themselves. It refuses those that `f32` cannot keep to 16 bits of their range.
pub fn rounded(picture: &Picture) -> Result<Picture> {
    let finite = || values(picture).filter(|value| value.is_finite());
    let range = finite().fold(f64::MIN, f64::max) - finite().fold(f64::MAX, f64::min);
    ensure!(
        range == 0.0 || finite().all(|value| (f64::from(value as f32) - value).abs() <= range / 65_536.0),
        "{} must fit in 32-bit floats, which would merge its values: move and scale them with `convert_scale`",
        picture.name
    );
    Ok(floats(picture, |value| value as f32))
}

/// With NaN for no-data.
fn values(picture: &Picture) -> impl Iterator<Item = f64> {
    let samples = load_all(picture.pixel_type.depth, &picture.bytes);
    samples.map(|value| if Some(value) == picture.no_data { f64::NAN } else { value })
}

fn floats(picture: &Picture, convert: impl Fn(f64) -> f32) -> Picture {
    let bytes = values(picture).flat_map(|value| convert(value).to_ne_bytes()).collect();
    Picture::new(picture.shape, PixelType::new(Depth::F32, picture.pixel_type.channels), bytes)
}
