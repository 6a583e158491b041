//! What the operations that summarise each frame's histogram have in common.

use cutone_kernels::formula::tile_table::Rule;

use super::{Backend, Call};
use crate::Result;
use crate::gpu::Gpu;
use crate::job::{
    Patch, PerFrameSettings, Route, RouteInput, Source, Summary, Target, TileGrid, Tiles, route, with_rows,
};
use crate::runtime::{Region, Scratch};

/// Which pixels of a target's source are summarised.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub mask: Option<Region<'a>>,
    /// One summary serves all frames.
    pub is_pooled: bool,
}

/// The frames of 16 bits as one tile each, if they are so small that a GPU counts them by ranks and needs no tables.
pub fn by_ranks<'a>(call: &Call<'a>) -> Option<(Gpu<'a>, Tiles<'a>)> {
    let (gpu, pixels, mask) = (call.backend.gpu?, call.pixel_type(), call.count_mask);
    let (toned_channels, per_frame) = (call.toned_channels(), PerFrameSettings::new(0.0));
    let scene =
        TileGrid::of_one_tile(call.shape(), pixels, Rule::Equalized(toned_channels as u32), pixels.values());
    let scene = TileGrid { toned_channels, ..scene };
    let is_sparse = route(&RouteInput::batch(&scene, mask.is_some()), Some(gpu.properties)) == Route::Sparse;
    is_sparse.then(|| (gpu, Patch { scene, per_frame, origin: [0; 3], mask }.tiles(Route::Sparse)))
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
