//! Colours on their way to a plane of lightness, or back from one.

use cutone_kernels::formula::float_color::Space;

use super::ToneRanges;

#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    /// Black and white, for each picture or for all.
    pub ranges: ToneRanges<'a>,
    pub space: Space,
    pub is_blue_first: bool,
    /// The frames of a picture.
    pub planes: usize,
    /// The samples meet their range in `f64`.
    pub is_wide: bool,
}
