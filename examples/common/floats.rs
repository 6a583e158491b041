//! Samples as floats, with NaN for no-data.

use anyhow::{Result, ensure};
use cutone::dynamic::{Depth, PixelType};

use crate::Picture;
use crate::number::load_all;

pub fn exact(picture: &Picture) -> Picture {
    let bytes = values(picture).flat_map(f64::to_ne_bytes).collect();
    Picture::new(picture.shape, PixelType::new(Depth::F64, picture.pixel_type.channels), bytes)
}

/// For the corrections that work in `f32`. It refuses values that `f32` cannot keep to 16 bits of their range.
pub fn rounded(picture: &Picture) -> Result<Picture> {
    let finite = || values(picture).filter(|value| value.is_finite());
    let range = finite().fold(f64::MIN, f64::max) - finite().fold(f64::MAX, f64::min);
    ensure!(
        range == 0.0 || finite().all(|value| (f64::from(value as f32) - value).abs() <= range / 65_536.0),
        "{} must fit in 32-bit floats, which would merge its values: move and scale them with `convert_scale`",
        picture.name
    );
    let bytes = values(picture).flat_map(|value| (value as f32).to_ne_bytes()).collect();
    Ok(Picture::new(picture.shape, PixelType::new(Depth::F32, picture.pixel_type.channels), bytes))
}

fn values(picture: &Picture) -> impl Iterator<Item = f64> {
    let samples = load_all(picture.pixel_type.depth, &picture.bytes);
    samples.map(|value| if Some(value) == picture.no_data { f64::NAN } else { value })
}
