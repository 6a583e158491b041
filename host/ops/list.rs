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
    collect_entries(
        calls.map(|call| Ok(Picture { scene: tiles_of(&call)?, target: call.target, mask: call.count_mask })),
    )
}

/// `collect` would move these large values again and again as its vector grows.
pub fn collect_entries<T>(mut entries: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(entries.size_hint().0);
    entries.try_for_each(|entry| entry.map(|entry| all.push(entry))).map(|()| all)
}
