//! Samples that hold no data, which a file marks with a value of its choice or with NaN.

use cutone::dynamic::Depth;

use crate::Picture;
use crate::number::{is_float, least, load, load_all, store, white};

/// A tag's value as a sample of this `depth`, or `None` if no sample can have it.
pub fn as_sample(value: f64, depth: Depth) -> Option<f64> {
    match depth {
        Depth::F32 => Some((value as f32).into()),
        Depth::F64 => Some(value),
        _ => (value.fract() == 0.0 && (least(depth)..=white(depth)).contains(&value)).then_some(value),
    }
}

/// Whether each sample is missing, or `None` if the picture marks none.
pub fn missing(picture: &Picture) -> Option<Vec<bool>> {
    let marker = picture.no_data?;
    Some(
        load_all(picture.pixel_type.depth, &picture.bytes)
            .map(|value| value == marker || value.is_nan())
            .collect(),
    )
}

/// The value that marks no-data in a result. An integer result can keep the `own` value of its input.
pub fn marker(depth: Depth, own: Option<f64>) -> f64 {
    if is_float(depth) { f64::NAN } else { own.unwrap_or(least(depth)) }
}

/// Gives the missing samples the `marker`, and moves any other that has it to the next value.
pub fn mark(result: &mut Picture, is_missing: impl Fn(usize) -> bool, marker: f64) {
    let depth = result.pixel_type.depth;
    let next = if marker == white(depth) { marker - 1.0 } else { marker + 1.0 };
    for (index, sample) in result.bytes.chunks_mut(depth.bytes()).enumerate() {
        if is_missing(index) {
            store(depth, marker, sample);
        } else if load(depth, sample) == marker {
            store(depth, next, sample);
        }
    }
    result.no_data = Some(marker);
}
