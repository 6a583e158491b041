//! Flat-field correction.

use cutone_kernels::formula::arithmetic::FlatField;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::{CONVERT, SENSOR_DEPTHS};
use super::{Call, DynOperand, Form, Operand, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};

/// [`Stream::flat_field`](crate::Stream::flat_field), with one gain for all channels or one for each, and a result of
/// this `depth`.
pub fn flat_field<'a>(
    dark: impl Into<DynOperand<'a>>,
    flat: impl Into<DynOperand<'a>>,
    gain: &'a [f64],
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Correction { dark: dark.into(), flat: flat.into(), gain, depth: depth.into() }
}

struct Correction<'a> {
    dark: DynOperand<'a>,
    flat: DynOperand<'a>,
    gain: &'a [f64],
    depth: Option<Depth>,
}

impl<'a> Operation for Correction<'a> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (raw, result) = (src.pixel_type, src.result(self.depth));
        src.check_depth(SENSOR_DEPTHS, CONVERT)?;
        result.check_depth("result", SENSOR_DEPTHS)?;
        let calibration = |name, image: DynOperand<'a>| {
            let found = image.pixel_type();
            found.check_depth(name, Depths::of(&[raw.depth, Depth::F32]))?;
            Ok(Operand::new(name, image, Form::Image, raw.with_depth(found.depth)))
        };
        Outline::per_pixel(result)
            .with(calibration("dark frame", self.dark)?)
            .with(calibration("flat frame", self.flat)?)
            .with_list(src, "gains for the image's channels", self.gain.len())
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let ([dark, flat, _], gain) = (call.operands, call.listed(self.gain).map(|gain| gain as f32));
        call.backend.map(call.target, Map::new(FlatField { gain }, [SOURCE, dark, flat]))
    }
}
