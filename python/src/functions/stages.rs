//! CLAHE a stage at a time.

use cutone::ClaheRule;
use cutone::dynamic::{Depth, Scene};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::clahe::{Channels, continuous_settings};
use crate::arguments::{Operand, Parse};
use crate::errors::{Result, wrong_value};

fn field<T: Parse>(scene: &Bound<'_, PyAny>, name: &str) -> Result<T> {
    T::parse(name, &scene.getattr(name)?)
}

/// From the fields of `cutone.Scene`.
impl Parse for Scene {
    fn parse(_: &str, scene: &Bound<'_, PyAny>) -> Result<Self> {
        let channels = Channels {
            color: field(scene, "color")?,
            order: field(scene, "order")?,
            keep_alpha: field(scene, "keep_alpha")?,
        };
        let (bits, shift) = (field(scene, "bits")?, field(scene, "shift")?);
        let rule = match field::<Option<[f64; 2]>>(scene, "range")? {
            None => channels.exact_rule(field(scene, "grid")?, bits, shift),
            Some(ends) if (bits, shift) == (None, 0) => {
                let grid: Vec<usize> = field(scene, "grid")?;
                let settings = continuous_settings(&grid, field(scene, "bins")?)?;
                ClaheRule::continuous(channels.continuous(settings), ends)
            }
            Some(_) => {
                return wrong_value(
                    "`bits` and `shift` are settings of `clahe`, and do not go with a `range`",
                );
            }
        };
        let (limits, shape): (Vec<f64>, Vec<usize>) = (field(scene, "clip_limit")?, field(scene, "shape")?);
        let layout: Option<PyBackedStr> = field(scene, "layout")?;
        Ok(Self::new(rule.clip_limits(&limits), &shape, layout.as_deref(), field(scene, "dtype")?)?)
    }
}

/// Checks a scene's settings, and gives its layout, which it may have left to the default.
#[pyfunction]
pub fn scene_layout(scene: &Bound<'_, PyAny>) -> Result<String> {
    Ok(Scene::parse("scene", scene)?.layout().to_owned())
}

functions!(
    fn count_tiles(call: Call, origin: Vec<usize>, scene: Scene) {
        call.run(|step| step.apply(scene.count_tiles(&origin)))
    }

    fn tile_tables(call: Call, scene: Scene) {
        call.run(|step| step.apply(scene.tile_tables()))
    }

    fn apply_tiles(call: Call, origin: Vec<usize>, scene: Scene, tables: Operand, dtype: Option<Depth>) {
        call.run(|step| step.apply(scene.apply_tiles(&origin, step.array(tables), dtype)))
    }
);
