//! Channels, colour models, and the planes of a model's input.

use std::sync::OnceLock;

use cutone::dynamic::{self, Depth};
use cutone::{ColorModel, Planar};
use pyo3::prelude::*;

use super::with;
use crate::arguments::Operand;

fn planar(channels: Option<Vec<usize>>, [scale, offset, mean, deviation]: [Vec<f64>; 4]) -> Planar {
    let settings = Planar::new().scale(&scale).offset(&offset).normalize(&mean, &deviation);
    with(settings, channels, |settings, channels| settings.channels(&channels))
}

functions!(
    fn pick_channels(call: Call, channels: Vec<usize>) {
        call.run(|step| step.apply(dynamic::pick_channels(&channels)))
    }

    // The planes in the image's own type, and a letter for the role of each of the image's axes.
    fn planes_and_roles(call: Call) {
        let roles = OnceLock::new();
        let planes = call.run(|step| {
            // A piece leaves the roles to its plan.
            if step.stage.is_none() {
                _ = roles.set(step.source().roles()?);
            }
            step.apply(dynamic::to_planar(Planar::new(), step.depth()))
        })?;
        let py = planes.py();
        Ok((planes, roles.into_inner()).into_pyobject(py)?.into_any())
    }

    fn merge(call: Call, channels: Vec<Operand>) {
        call.run(|step| step.apply(dynamic::merge_arrays(&step.inputs.operands[..channels.len()])))
    }

    fn convert_color(call: Call, source: ColorModel, target: ColorModel) {
        call.run(|step| step.apply(dynamic::convert_color(source, target)))
    }

    fn to_planar(
        call: Call,
        channels: Option<Vec<usize>>,
        scale: Vec<f64>,
        offset: Vec<f64>,
        mean: Vec<f64>,
        deviation: Vec<f64>,
        dtype: Option<Depth>,
    ) {
        let settings = planar(channels, [scale, offset, mean, deviation]);
        call.run(|step| step.apply(dynamic::to_planar(settings.clone(), dtype)))
    }

    fn from_planar(
        call: Call,
        channels: Option<Vec<usize>>,
        scale: Vec<f64>,
        offset: Vec<f64>,
        mean: Vec<f64>,
        deviation: Vec<f64>,
        dtype: Option<Depth>,
    ) {
        let settings = planar(channels, [scale, offset, mean, deviation]).inverse();
        call.run(|step| step.apply(dynamic::from_planar(None, settings.clone(), dtype)))
    }
);
