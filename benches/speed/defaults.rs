//! What a case uses unless its name says otherwise.

use anyhow::Result;
use cutone::{Clahe, Shape};

use crate::pictures::Pictures;
use crate::workload::{Copies, Setup};

pub const UHD: Shape = Shape::new(3840, 2160);
pub const CLAHE: Clahe = Clahe::new().clip_limit(2.0).grid(8, 8);

pub fn gray(s: &Setup<'_>) -> Result<Copies<u8>> {
    s.copies(UHD, Pictures::gray)
}

pub fn float(s: &Setup<'_>) -> Result<Copies<f32>> {
    s.copies(UHD, Pictures::float)
}

/// A mask of the ellipse that touches each frame's sides.
pub fn ellipse(Shape { width, height, frames }: Shape) -> Vec<u8> {
    let from_centre = |position: usize, length: usize| (2 * position + 1) as f64 / length as f64 - 1.0;
    let is_inside = |index| from_centre(index % width, width).hypot(from_centre(index / width, height)) < 1.0;
    (0..width * height).map(|index| u8::from(is_inside(index))).collect::<Vec<_>>().repeat(frames)
}
