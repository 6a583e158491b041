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
