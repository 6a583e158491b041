//! Flat-field correction.

use cutone_kernels::formula::arithmetic::FlatField;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::SENSOR_DEPTHS;
use super::operands::per_channel;
use super::{Call, DynView, Operation};
use crate::Result;
use crate::job::{Map, SOURCE};

/// [`Stream::flat_field`](crate::Stream::flat_field), with one gain for all channels or one for each, and a result of
/// this `depth`.
pub fn flat_field<'a>(
    dark: impl Into<DynView<'a>>,
    flat: impl Into<DynView<'a>>,
    gain: &'a [f64],
    depth: Depth,
) -> impl Operation {
    Correction { dark: dark.into(), flat: flat.into(), gain, depth }
}

struct Correction<'a> {
    dark: DynView<'a>,
    flat: DynView<'a>,
    gain: &'a [f64],
    depth: Depth,
}

impl<'a> Operation for Correction<'a> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, raw, result) = (call.backend, call.pixel_type, call.pixel_type.with_depth(self.depth));
        call.check_depth(SENSOR_DEPTHS)?;
        result.check_depth("result", SENSOR_DEPTHS)?;
        let calibration = |name, image: DynView<'a>| {
            image.0.pixel_type.check_depth(name, Depths::of(&[raw.depth, Depth::F32]))?;
            call.image(name, image, raw.with_depth(image.0.pixel_type.depth)).map(Some)
        };
        let inputs = [SOURCE, calibration("dark frame", self.dark)?, calibration("flat frame", self.flat)?];
        let gain =
            per_channel("gains for the image's channels", self.gain, raw.channels)?.map(|gain| gain as f32);
        backend.map(call.target(result)?, Map::new(FlatField { gain }, inputs))
    }
}
