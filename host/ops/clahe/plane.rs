//! The stages work in `f32`, on each channel alone. Colour, and samples or ranges that need `f64`, reach them through a
//! *plane*: scratch of `f32` that runs from 0 to 1. So do results of colour or `f64` on their way back.

use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::float_color::Space;
use cutone_kernels::formula::range::{Ends, Toned};

use crate::job::{ColorSpace, Lighting, Map, Patch, PerFrameSettings, SOURCE, Target, TileGrid, ToneRanges};
use crate::layout::PixelType;
use crate::ops::{Backend, check_countable};
use crate::runtime::{Constant, Region, RegionMut};
use crate::{Result, Shape};

impl<'a> Patch<'a> {
    fn reads_plane(&self) -> bool {
        self.scene.is_continuous() && (self.scene.color.is_some() || self.is_wide())
    }

    fn writes_plane(&self, result: Depth) -> bool {
        self.scene.is_continuous() && (self.scene.color.is_some() || result == Depth::F64)
    }

    pub(super) fn has_plane(&self, result: Depth) -> bool {
        self.reads_plane() || self.writes_plane(result)
    }

    /// The scratch for pixels of this `shape` and their `result`. It is one sample if they need no plane.
    pub(super) fn plane(&self, shape: Shape, result: Depth) -> (Shape, PixelType) {
        let shape = if self.has_plane(result) {
            shape.with_frames(shape.frames / self.scene.planes)
        } else {
            Shape::new(1, 1)
        };
        (shape, PixelType::new(Depth::F32, self.scene.channels()))
    }

    /// The ranges of so many of its `pictures`, counted from its first.
    fn own_ranges(&self, pictures: usize) -> Result<ToneRanges<'a>> {
        let first = self.origin[2] as usize;
        Ok(self.per_frame.serving(&(first..first + pictures))?.ranges_of(&self.scene))
    }

    fn lighting(&self, pictures: usize) -> Result<Option<Lighting<'a>>> {
        let Some((space, _)) = self.scene.color else { return Ok(None) };
        Ok(Some(Lighting {
            ranges: ToneRanges {
                toned: Toned::new(3, self.scene.pixel_type.depth),
                ..self.own_ranges(pictures)?
            },
            space: if space == ColorSpace::Lab { Space::Lab } else { Space::YCrCb },
            is_blue_first: self.scene.is_blue_first(),
            planes: self.scene.planes,
            is_wide: self.is_wide(),
        }))
    }
}

/// A patch as the stages take it.
pub struct Staged<'a> {
    given: Patch<'a>,
    pub patch: Patch<'a>,
    plane: RegionMut<'a>,
}

impl<'a> Staged<'a> {
    /// Fills the `plane` from `src`, if the stages cannot read that.
    pub fn new(
        backend: Backend<'_>,
        given: Patch<'a>,
        src: Region<'_>,
        mut plane: RegionMut<'a>,
    ) -> Result<Self> {
        if !given.reads_plane() {
            return Ok(Self { given, patch: given, plane });
        }
        let pictures = plane.shape.frames;
        if let Some(lighting) = given.lighting(pictures)? {
            check_countable("pixels in a patch of colour", plane.shape.area())?;
            backend.to_lightness(&lighting, src, plane.reborrow())?;
        } else {
            let target = Target { src: Some(src), ..Target::in_place(plane.reborrow()) };
            backend.map(target, given.own_ranges(pictures)?.stretch::<f64>([0.0, 1.0], 1.0, true))?;
        }
        let ends = Ends { numbers: [0.0, 1.0], columns: 1 };
        let patch = Patch {
            scene: TileGrid { pixel_type: plane.pixel_type, planes: 1, color: None, ..given.scene },
            per_frame: PerFrameSettings { ends, ranges: None, needs_f64: false, ..given.per_frame },
            ..given
        };
        Ok(Self { given, patch, plane })
    }

    /// What the stages count in place of `src`.
    pub fn counted<'s>(&'s self, src: Region<'s>) -> Region<'s> {
        if self.given.reads_plane() { self.plane.shared() } else { src }
    }

    pub fn apply(
        self,
        backend: Backend<'_>,
        target: Target<'_>,
        tables: Region<'_>,
        lab: &mut Constant,
    ) -> Result<()> {
        self.map(backend, target, |patch, target| backend.apply_tiles(patch, target, tables, lab))
    }

    /// Fills the `target`, where `enhance` does what the stages can.
    pub fn map(
        self,
        backend: Backend<'_>,
        target: Target<'_>,
        enhance: impl FnOnce(&Patch<'_>, Target<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { given, patch, mut plane } = self;
        if !given.writes_plane(target.dst.pixel_type.depth) {
            let src = if given.reads_plane() { Some(plane.shared()) } else { target.src };
            return enhance(&patch, Target { src, ..target });
        }
        let src = (!given.reads_plane()).then(|| target.src());
        enhance(&patch, Target { src, ..Target::in_place(plane.reborrow()) })?;
        match given.lighting(plane.shape.frames)? {
            Some(lighting) => backend.with_lightness(&lighting, target, plane.shared()),
            None => {
                let widening = Map::new(Linear { alpha: [1.0f64; _], beta: [0.0; _] }, [SOURCE]);
                backend.map(Target { src: Some(plane.shared()), ..target }, widening)
            }
        }
    }
}
