//! What the operations that summarise each frame's histogram have in common.

use super::Backend;
use crate::Result;
use crate::job::{Source, Summary, Target, with_rows};
use crate::runtime::{Region, Scratch};

/// Which pixels of a target's source are summarised.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub mask: Option<Region<'a>>,
    /// One summary serves all frames.
    pub is_pooled: bool,
}

/// Works through a batch in chunks of frames, handing each to `apply` with a row of summary for each frame.
pub fn map_by_summary(
    backend: Backend<'_>,
    mut target: Target<'_>,
    (Counted { mask, is_pooled }, summary): (Counted<'_>, Summary<'_>),
    apply: impl Fn(Target<'_>, Region<'_>) -> Result<()> + Send,
) -> Result<()> {
    let (shape, row) = (target.dst.shape, summary.row(target.src().pixel_type));
    backend.with_threads_awake(shape, move || {
        // The first set is the one that every other operation uses, and may be large already.
        let (mut for_counts, mut for_rows) = (Scratch::of(backend.queue)?, Scratch::of(backend.queue)?);
        let summaries = if is_pooled { 1 } else { shape.frames };
        with_rows(backend.queue, &mut for_rows.buffers, summaries, [row], |frames, [mut rows]| {
            let src = Source { is_pooled, ..Source::new(target.src(), mask) }.serving(frames.clone())?;
            backend.summarise(src, summary, rows.reborrow(), &mut for_counts.buffers)?;
            apply(target.frames(if is_pooled { 0..shape.frames } else { frames })?, rows.shared())
        })
    })
}
