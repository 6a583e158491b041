//! What the operations that take a list of pictures have in common.

use super::Call;
use crate::Result;
use crate::job::{Picture, TileGrid};

/// The pictures of a list, each with the tiles that `tiles_of` gives it.
pub fn pictures<'a>(
    calls: Vec<Call<'a>>,
    tiles_of: impl Fn(&Call<'a>) -> Result<TileGrid>,
) -> Result<Vec<Picture<'a>>> {
    let picture =
        |call: Call<'a>| Ok(Picture { scene: tiles_of(&call)?, target: call.target, mask: call.count_mask });
    calls.into_iter().map(picture).collect()
}
