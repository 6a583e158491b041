//! CLAHE a stage at a time, on patches of a scene.

use std::iter::empty;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;

use super::per_frame::Pending;
use super::plane::Staged;
use super::rule::{ClaheRule, check_whole_pictures};
use super::scene_settings::SceneSettings;
use crate::array::{PerAxis, Role};
use crate::job::{Patch, TileGrid};
use crate::layout::PixelType;
use crate::ops::{
    Call, ChannelUse, DynOperand, DynView, Form, Given, Operand, Operation, Outline, Reach, Subject,
};
use crate::pixel_type::check_channel_count;
use crate::runtime::Scratch;
use crate::{Error, Origin, Rect, Result, Shape};

/// [`Stream::count_tiles`](crate::Stream::count_tiles) of a patch at `origin` in a `scene`. The result is the
/// [values](crate::TileCounts::values) of the counts, and a given destination is **added to**.
pub fn count_tiles<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    origin: impl Into<Origin>,
) -> impl Operation {
    CountTiles(Placed::at(Settings::Given(rule.into(), scene.into()), origin.into()))
}

/// [`Stream::tile_tables`](crate::Stream::tile_tables) for a `scene` of such `pixels`. The source is the values of the
/// counts, and the result [those](crate::TileTables::values) of the tables.
pub fn tile_tables<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    pixels: PixelType,
) -> impl Operation {
    MakeTables { settings: Settings::Given(rule.into(), scene.into()), pixels }
}

/// [`Stream::apply_tiles`](crate::Stream::apply_tiles) with the values of some `tables`, and a result of this `depth`.
pub fn apply_tiles<'a>(
    rule: impl Into<ClaheRule<'a>>,
    scene: impl Into<Shape>,
    origin: impl Into<Origin>,
    tables: impl Into<DynOperand<'a>>,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    let patch = Placed::at(Settings::Given(rule.into(), scene.into()), origin.into());
    ApplyTiles { patch, tables: tables.into(), depth: depth.into() }
}

impl SceneSettings {
    pub fn counting(&self, origin: Origin) -> impl Operation {
        CountTiles(Placed::at(Settings::Kept(self), origin))
    }

    pub fn tabling(&self) -> impl Operation {
        MakeTables { settings: Settings::Kept(self), pixels: self.scene.pixel_type }
    }

    pub fn applying<'a>(&'a self, origin: Origin, tables: DynView<'a>, depth: Depth) -> impl Operation {
        ApplyTiles {
            patch: Placed::at(Settings::Kept(self), origin),
            tables: tables.into(),
            depth: Some(depth),
        }
    }
}

#[expect(clippy::large_enum_variant, reason = "a warm call stays off the heap")]
pub(super) enum Settings<'a> {
    Given(ClaheRule<'a>, Shape),
    Kept(&'a SceneSettings),
}

impl Settings<'_> {
    /// The scene for such `pixels`, and the rule's limits and range as operands.
    fn checked(&self, src: &Subject<'_>, pixels: PixelType) -> Result<(TileGrid, [Option<Operand<'_>>; 3])> {
        let (scene, operands) = match self {
            Self::Given(rule, shape) => {
                let (scene, operands) = rule.staged(*shape, pixels)?;
                (
                    TileGrid {
                        toned_channels: Subject { pixel_type: pixels, ..*src }
                            .toned_channels(rule.keep_alpha()),
                        ..scene
                    },
                    operands,
                )
            }
            Self::Kept(kept) => (kept.scene, [None; 3]),
        };
        // They belong to the scene's pictures, which are not the source's.
        let operands =
            operands.map(|operand| operand.filter(|operand| !matches!(operand.given, Given::Numbers(_))));
        if src.array.is_some() && operands.iter().any(Option::is_some) {
            return Err(Error::Unsupported {
                what: "a range or clip limits that are not numbers, for an array in stages,",
            });
        }
        Ok((scene, operands))
    }

    fn pending<'a>(&'a self, call: &Call<'a>) -> Pending<'a> {
        match self {
            Self::Given(rule, _) => rule.pending(call),
            Self::Kept(kept) => kept.per_frame().into(),
        }
    }
}

/// A patch's place in its scene.
pub(super) struct Placed<'a> {
    pub settings: Settings<'a>,
    pub origin: Origin,
    /// For each axis of pictures or slices of an array, how many of the scene's pictures a step along it passes.
    pub steps: PerAxis<usize>,
}

impl<'a> Placed<'a> {
    fn at(settings: Settings<'a>, origin: Origin) -> Self {
        Self { settings, origin, steps: PerAxis::from_elem(1, 1) }
    }

    /// The tables of one picture serve any number.
    fn serves_any_batch(&self, scene: &TileGrid) -> bool {
        scene.axes[2].length == 1 && self.origin.frame == 0
    }

    /// Checks that the source lies in the scene, which it also gives.
    fn outline(
        &self,
        src: &Subject<'_>,
        depth: Option<Depth>,
        applies: bool,
    ) -> Result<(Outline<'_>, TileGrid)> {
        let (scene, operands) = self.settings.checked(src, src.pixel_type)?;
        let (origin, patch, mut whole) = (self.origin, src.shape, scene.shape());
        if applies && self.serves_any_batch(&scene) {
            whole.frames = patch.frames.next_multiple_of(scene.planes);
        }
        let sides = [
            (origin.x, patch.width, whole.width),
            (origin.y, patch.height, whole.height),
            (origin.frame, patch.frames, whole.frames),
        ];
        if sides.iter().any(|&(start, size, length)| start.saturating_add(size) > length) {
            return Err(Error::PatchOutOfBounds { patch, origin, scene: whole });
        }
        check_whole_pictures("first planar frame", origin.frame, scene.planes)?;
        check_whole_pictures("number of planar frames", patch.frames, scene.planes)?;
        let outer_axes: usize =
            [Role::Picture, Role::Slice].into_iter().filter_map(|role| src.axes(role)).sum();
        if outer_axes > self.steps.len() && scene.axes[2].length > 1 {
            return Err(Error::InvalidAxes {
                reason: "the patch has more axes of pictures and slices than its scene".into(),
            });
        }
        let subject = Subject { dst_depth: src.dst_depth.filter(|_| applies), ..*src };
        let mut outline = Outline { is_sequence: true, operands, ..scene.outline(&subject, depth)? };
        if outline.channels == ChannelUse::Alike {
            outline.channels = ChannelUse::Apart;
        }
        Ok((outline, scene))
    }

    /// The call's patch, in a scene that has only the call's channels.
    fn patch<'c>(&'c self, call: &Call<'c>, applies: bool) -> Result<Patch<'c>> {
        let (mut scene, planes) = match &self.settings {
            Settings::Given(rule, whole) => (rule.scene_of(call, *whole)?, rule.planes()),
            Settings::Kept(kept) => (kept.scene, kept.scene.planes),
        };
        let mut picture = self.origin.frame / planes;
        if applies && self.serves_any_batch(&scene) {
            scene = scene.with_pictures(call.shape().frames / scene.planes);
        } else {
            picture += call
                .position
                .iter()
                .rev()
                .zip(self.steps.iter().rev())
                .map(|(index, step)| index * step)
                .sum::<usize>();
        }
        let origin = [self.origin.x, self.origin.y, picture].map(|start| start as u32);
        Ok(Patch { scene, per_frame: self.settings.pending(call).per_frame, origin, mask: call.count_mask })
    }
}

/// The columns of some counts or tables that hold the `scene`'s channels, of which the first is the caller's `first`.
fn columns(scene: &TileGrid, first: usize, (shape, _): (Shape, PixelType)) -> Rect {
    Rect::new(first * shape.width / scene.channels(), 0, shape.width, shape.height)
}

pub(super) struct CountTiles<'a>(pub Placed<'a>);

impl Operation for CountTiles<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (outline, scene) = self.0.outline(src, None, false)?;
        let (shape, result) = scene.counts();
        let planes = [scene.planes, 1];
        Ok(Outline {
            result,
            form: Form::Whole(shape),
            planes,
            accumulates: true,
            tiles: Some(scene),
            ..outline
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, patch) = (call.backend, self.0.patch(&call, false)?);
        let (columns, (src, counts)) =
            (columns(&patch.scene, call.first_channel, patch.scene.counts()), call.into_counted());
        let buffers = &mut Scratch::of(backend.queue)?.buffers;
        let [plane] = buffers.work.images(backend.queue, [patch.plane(src.pixels.shape, Depth::F32)])?;
        let staged = Staged::new(backend, patch, src.pixels, plane)?;
        backend.count_tiles(
            &staged.patch,
            staged.counted(src.pixels),
            counts.crop(columns)?,
            &mut buffers.lab_tables,
        )
    }
}

pub(super) struct MakeTables<'a> {
    pub settings: Settings<'a>,
    pub pixels: PixelType,
}

impl Operation for MakeTables<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        if src.array.is_none() || self.pixels.channels == 0 {
            check_channel_count(self.pixels.channels)?;
        }
        let (scene, operands) = self.settings.checked(src, self.pixels)?;
        let ((counted, words), (shape, entry)) = (scene.counts(), scene.tables());
        src.pixel_type.check("image of counts", words)?;
        Error::check_shape("image of counts", counted, src.shape)?;
        Ok(Outline {
            form: Form::Whole(shape),
            reach: Reach::Stack,
            joins_pictures: true,
            is_sequence: true,
            operands,
            tiles: Some(scene),
            ..Outline::per_pixel(entry)
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let whole = match &self.settings {
            Settings::Given(rule, shape) => rule.scene(*shape, self.pixels)?,
            Settings::Kept(kept) => kept.scene,
        };
        let (backend, pending, (counts, mut tables)) =
            (call.backend, self.settings.pending(&call), call.into_counted());
        let (mut scratch, mut spare) = (Scratch::of(backend.queue)?, None);
        let per_frame = pending.compute_now(backend, empty(), &mut scratch.buffers, &mut spare)?;
        (0..self.pixels.channels).step_by(MAX_CHANNELS).try_for_each(|first| {
            let channels = MAX_CHANNELS.min(self.pixels.channels - first);
            let scene = TileGrid { pixel_type: PixelType { channels, ..whole.pixel_type }, ..whole };
            let counts = counts.pixels.crop(columns(&scene, first, scene.counts()))?;
            backend.finish_tiles(
                &scene,
                &per_frame,
                counts,
                tables.reborrow().crop(columns(&scene, first, scene.tables()))?,
            )
        })
    }

    fn usual_layout(&self) -> Option<&str> {
        Some("NHW")
    }
}

pub(super) struct ApplyTiles<'a> {
    pub patch: Placed<'a>,
    pub tables: DynOperand<'a>,
    pub depth: Option<Depth>,
}

impl Operation for ApplyTiles<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (mut outline, scene) = self.patch.outline(src, self.depth, true)?;
        let (shape, entry) = scene.tables();
        outline.operands[2] = Some(Operand::new("image of tables", self.tables, Form::Whole(shape), entry));
        Ok(outline)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, patch) = (call.backend, self.patch.patch(&call, true)?);
        let tables = call.operands[2].expect("the outline has tables");
        let tile_row_bytes = tables.pitch as u128 * u128::from(patch.scene.axes[0].tiles);
        Error::check_limit("bytes in a row of tiles' tables", tile_row_bytes, u32::MAX.into())?;
        let tables = tables.crop(columns(&patch.scene, call.first_channel, patch.scene.tables()))?;
        let buffers = &mut Scratch::of(backend.queue)?.buffers;
        let [plane] = buffers.work.images(backend.queue, [patch.plane(call.shape(), call.result().depth)])?;
        Staged::new(backend, patch, call.target.src(), plane)?.apply(
            backend,
            call.target,
            tables,
            &mut buffers.lab_tables,
        )
    }
}
