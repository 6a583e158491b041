//! What the operations that take a list of pictures have in common.

use super::Call;
use crate::Result;
use crate::job::{Picture, TileGrid};

/// Those of a list. They are large, so they are never all kept.
pub type Calls<'l, 'a> = &'l mut dyn Iterator<Item = Call<'a>>;

/// The pictures of a list, each with the tiles that `tiles_of` gives it.
pub fn pictures<'a>(
    calls: impl Iterator<Item = Call<'a>>,
    tiles_of: impl Fn(&Call<'a>) -> Result<TileGrid>,
) -> Result<Vec<Picture<'a>>> {
    let mut pictures = Vec::with_capacity(calls.size_hint().0);
    for call in calls {
        pictures.push(Picture { scene: tiles_of(&call)?, target: call.target, mask: call.count_mask });
    }
    Ok(pictures)
}
