//! CLAHE a stage at a time, on patches of a scene.

use std::iter::empty;

use cutone_kernels::formula::depth::Depth;

use super::per_frame::Pending;
use super::rule::check_whole_pictures;
use super::{ClaheRule, SceneSettings};
use crate::driver::Contents;
use crate::job::{Patch, TileGrid};
use crate::layout::{Layout, PixelType};
use crate::ops::{Backend, Call, DynView, Operation};
use crate::runtime::Scratch;
use crate::{Error, Origin, Result, Shape};

/// [`Stream::count_tiles`](crate::Stream::count_tiles) of a patch at `origin` in a `scene`. The result is the
/// [values](crate::TileCounts::values) of the counts, and a given destination is **added to**.
pub fn count_tiles<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    origin: impl Into<Origin>,
) -> impl Operation {
    Counting { settings: Settings::Given(rule.into(), scene.into()), origin: origin.into() }
}

/// [`Stream::tile_tables`](crate::Stream::tile_tables) for a `scene` of such `pixels`. The source is the values of the
/// counts, and the result [those](crate::TileTables::values) of the tables.
pub fn tile_tables<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    pixels: PixelType,
) -> impl Operation {
    Tabling { settings: Settings::Given(rule.into(), scene.into()), pixels }
}

/// [`Stream::apply_tiles`](crate::Stream::apply_tiles) with the values of some `tables`, and a result of this `depth`.
pub fn apply_tiles<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    origin: impl Into<Origin>,
    tables: impl Into<DynView<'a>>,
    depth: Depth,
) -> impl Operation {
    Applying {
        settings: Settings::Given(rule.into(), scene.into()),
        origin: origin.into(),
        tables: tables.into(),
        depth,
    }
}

#[expect(clippy::large_enum_variant, reason = "a warm call stays off the heap")]
pub(super) enum Settings<'a> {
    Given(ClaheRule<'a>, Shape),
    SceneSettings(&'a SceneSettings),
}

impl Settings<'_> {
    pub fn checked(&self, backend: Backend<'_>, pixels: PixelType) -> Result<(TileGrid, Pending<'_>)> {
        let (rule, shape) = match self {
            Self::Given(rule, shape) => (rule, *shape),
            Self::SceneSettings(kept) => {
                return Ok((
                    kept.scene,
                    Pending { per_frame: kept.per_frame(), host_limits: None, own_range: None },
                ));
            }
        };
        let scene = rule.scene(shape, pixels)?;
        // Callers add counts as `i32`.
        Error::check_limit("pixels in a tile", scene.area() as u128, i32::MAX as u64)?;
        let pending = rule.pending(backend, pixels, shape.frames / scene.planes)?;
        match pending.own_range {
            Some(_) => Err(Error::Unsupported {
                what: "an AutoRange in stages, where no call sees the whole scene,",
            }),
            None => Ok((scene, pending)),
        }
    }
}

/// Checks that the call's source lies in the `scene`, and takes its mask.
fn patch<'a, 'c: 'a>(
    call: &mut Call<'c>,
    scene: TileGrid,
    pending: &Pending<'a>,
    origin: Origin,
) -> Result<Patch<'a>> {
    let (Origin { x, y, frame }, patch, whole) = (origin, call.shape, scene.shape());
    let sides =
        [(x, patch.width, whole.width), (y, patch.height, whole.height), (frame, patch.frames, whole.frames)];
    if sides.iter().any(|&(start, size, length)| start.saturating_add(size) > length) {
        return Err(Error::PatchOutOfBounds { patch, origin, scene: whole });
    }
    check_whole_pictures("first planar frame", frame, scene.planes)?;
    check_whole_pictures("number of planar frames", patch.frames, scene.planes)?;
    let origin = [x, y, frame / scene.planes].map(|start| start as u32);
    Ok(Patch {
        scene,
        per_frame: pending.per_frame,
        origin,
        mask: call.take_mask(patch.frames / scene.planes)?,
    })
}

pub(super) struct Counting<'a> {
    pub settings: Settings<'a>,
    pub origin: Origin,
}

impl Operation for Counting<'_> {
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        let (scene, pending) = self.settings.checked(backend, pixel_type)?;
        let (patch, (shape, words)) = (patch(&mut call, scene, &pending, self.origin)?, scene.counts());
        let (src, counts) = call
            .apart(Layout::packed(shape, words)?, Contents::Zeros)
            .map_err(|error| scene.explain(error))?;
        backend.count_tiles(&patch, src, counts, &mut Scratch::of(backend.queue)?.buffers.lab_tables)
    }
}

pub(super) struct Tabling<'a> {
    pub settings: Settings<'a>,
    pub pixels: PixelType,
}

impl Operation for Tabling<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let backend = call.backend;
        let (scene, pending) = self.settings.checked(backend, self.pixels)?;
        let ((counted, words), (shape, entry)) = (scene.counts(), scene.tables());
        call.pixel_type.check("image of counts", words)?;
        Error::check_shape("image of counts", counted, call.shape)?;
        let (counts, tables) =
            call.reshaping(shape, entry, Layout::packed).map_err(|error| scene.explain(error))?;
        let (mut scratch, mut spare) = (Scratch::of(backend.queue)?, None);
        let per_frame = pending.compute_now(backend, empty(), &mut scratch.buffers, &mut spare)?;
        backend.finish_tiles(&scene, &per_frame, counts, tables)
    }
}

pub(super) struct Applying<'a> {
    pub settings: Settings<'a>,
    pub origin: Origin,
    pub tables: DynView<'a>,
    pub depth: Depth,
}

impl Operation for Applying<'_> {
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        let (mut scene, pending) = self.settings.checked(backend, pixel_type)?;
        let ((shape, entry), result, tables) = (scene.tables(), scene.result(self.depth)?, self.tables.0);
        backend.check_device("image of tables", tables)?;
        tables.pixel_type.check("image of tables", entry)?;
        Error::check_shape("image of tables", shape, tables.shape)?;
        let tile_row_bytes = tables.pitch as u128 * u128::from(scene.axes[0].tiles);
        Error::check_limit("bytes in a row of tiles' tables", tile_row_bytes, u32::MAX.into())?;
        // The tables of one picture serve any number.
        if scene.axes[2].length == 1 && self.origin.frame == 0 {
            scene = scene.with_pictures(call.shape.frames.div_ceil(scene.planes));
        }
        let patch = patch(&mut call, scene, &pending, self.origin)?;
        let target = call.target(result)?;
        backend.apply_tiles(&patch, target, tables, &mut Scratch::of(backend.queue)?.buffers.lab_tables)
    }
}
