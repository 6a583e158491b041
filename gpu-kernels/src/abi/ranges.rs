//! The tone ranges of a launch.

use super::Plane;
use crate::formula::range::{Ends, Toned};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Ranges {
    /// A low and a high pixel for each frame, unless `ends` has the range.
    pub rows: Plane,
    pub ends: Ends,
    pub toned: Toned,
    /// The rows are of `f64`, and not of `f32`.
    pub are_wide: bool,
}
