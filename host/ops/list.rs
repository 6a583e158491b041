//! What the operations that take a list of pictures have in common.

use super::Call;
use crate::job::{Picture, TileGrid};
use crate::layout::PixelType;
use crate::{Error, Result, Shape};

/// Checks every entry of a list that is not empty, and only then asks for the destinations. `scene` checks a source.
pub fn pictures<'a>(
    mut calls: Vec<Call<'a>>,
    result: PixelType,
    scene: impl Fn(Shape) -> Result<TileGrid>,
) -> Result<Vec<Picture<'a>>> {
    let pixel_type = calls[0].pixel_type;
    let check = |call: &mut Call<'a>| {
        call.pixel_type.check("picture in the list", pixel_type)?;
        call.check_countable()?;
        let scene = scene(call.shape)?;
        Error::check_shape("picture in the list", call.shape.with_frames(scene.planes), call.shape)?;
        Ok((scene, call.take_mask(1)?))
    };
    let checked = calls.iter_mut().map(check).collect::<Result<Vec<_>>>()?;
    calls
        .into_iter()
        .zip(checked)
        .map(|(call, (scene, mask))| Ok(Picture { scene, target: call.target(result)?, mask }))
        .collect()
}
