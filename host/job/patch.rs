//! What the stages of CLAHE work on.

use std::ops::Range;

use cutone_kernels::formula::clahe::Clipping;
use cutone_kernels::formula::range::{Ends, Toned};
use cutone_kernels::formula::video::Following;

use super::images::serving;
use super::{Route, Target, TileGrid, Tiles, ToneRanges};
use crate::runtime::{Region, RegionMut};
use crate::{Result, Shape};

/// The settings that may differ from layer to layer. A region has a frame for each layer, or one for all.
#[derive(Clone, Copy)]
pub struct PerFrameSettings<'a> {
    pub clip_limit: f64,
    /// An `f32` or `f64` that takes the place of the clip limit.
    pub limits: Option<Region<'a>>,
    pub ends: Ends,
    /// The rows that `ends` reads, unless it has numbers.
    pub ranges: Option<Region<'a>>,
    /// The caller's range is one that `f32` would not do for.
    pub needs_f64: bool,
}

impl<'a> PerFrameSettings<'a> {
    pub fn new(clip_limit: f64) -> Self {
        Self { clip_limit, limits: None, ends: Ends::in_rows(1), ranges: None, needs_f64: false }
    }

    pub fn ranges_of(&self, scene: &TileGrid) -> ToneRanges<'a> {
        ToneRanges {
            ends: self.ends,
            rows: self.ranges,
            toned: Toned::new(scene.toned_channels, scene.pixel_type.depth),
        }
    }

    pub fn serving(&self, layers: &Range<usize>) -> Result<Self> {
        Ok(Self { limits: serving(self.limits, layers)?, ranges: serving(self.ranges, layers)?, ..*self })
    }
}

/// Where some pixels lie in their scene, and which of them are selected.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    pub scene: TileGrid,
    pub per_frame: PerFrameSettings<'a>,
    /// In pixels and pictures.
    pub origin: [u32; 3],
    /// It has a frame for each picture, or one for all.
    pub mask: Option<Region<'a>>,
}

impl<'a> Patch<'a> {
    /// The size of pixels of this `shape`, counted like the origin.
    pub fn size(&self, shape: Shape) -> [u32; 3] {
        [shape.width, shape.height, shape.frames / self.scene.planes].map(|side| side as u32)
    }

    /// Whether its samples meet their range in `f64`.
    pub fn is_wide(&self) -> bool {
        self.scene.pixel_type.is_wide() || self.per_frame.needs_f64
    }

    /// Some `pictures` of a whole batch, as a batch of their own.
    pub fn serving(&self, pictures: &Range<usize>) -> Result<Self> {
        Ok(Self {
            scene: self.scene.with_pictures(pictures.len()),
            per_frame: self.per_frame.serving(pictures)?,
            origin: [0; 3],
            mask: serving(self.mask, pictures)?,
        })
    }

    /// The whole scene as its fused `route` takes it.
    pub fn tiles(&self, route: Route) -> Tiles<'a> {
        let Self { scene, per_frame: PerFrameSettings { clip_limit, limits, .. }, mask, .. } = *self;
        let TileGrid { axes: [across, down, _], field, color, planes, toned_channels, .. } = scene;
        let clipping = Clipping::new(clip_limit, scene.area() as u32, field.last_bin + 1);
        Tiles {
            route,
            across,
            down,
            clipping,
            field,
            color,
            limits,
            mask,
            channels: scene.channels(),
            planes,
            toned_channels,
        }
    }
}

/// An entry of a list, which is a scene of its own. All have the same grid and rule.
pub struct Picture<'a> {
    pub scene: TileGrid,
    pub target: Target<'a>,
    pub mask: Option<Region<'a>>,
}

/// What a video keeps of its latest frame.
pub struct Previous<'a> {
    /// A row for each channel, with the words of what was [followed](cutone_kernels::formula::video::Followed).
    pub range: RegionMut<'a>,
    pub tables: RegionMut<'a>,
    pub following: Following,
}
