//! The settings that counts and tables remember.

use std::fmt;

use cutone_kernels::formula::range::Ends;

use super::per_frame::HOST_LIMIT;
use super::rule::ClaheRule;
use crate::driver::Contents;
use crate::job::{PerFrameSettings, Target, TileGrid};
use crate::layout::{Layout, PixelType};
use crate::ops::Backend;
use crate::runtime::{Buffer, Region};
use crate::{Error, Result, Shape};

/// A checked rule and scene, with copies of the rule's images.
pub struct SceneSettings {
    pub scene: TileGrid,
    clip_limit: f64,
    ends: Ends,
    needs_f64: bool,
    limits: Option<Buffer>,
    ranges: Option<Buffer>,
}

impl SceneSettings {
    pub fn new(backend: Backend<'_>, rule: ClaheRule<'_>, shape: Shape, pixels: PixelType) -> Result<Self> {
        let (scene, [limits, ranges, _]) = rule.staged(shape, pixels)?;
        let [limits, ranges] = [limits, ranges]
            .map(|operand| operand.map_or(Ok(None), |operand| operand.image(backend.queue.context, shape)));
        let pending = rule.given(limits?, ranges?);
        let copy = |src: Region<'_>| {
            let mut kept = Buffer::new(backend.queue, src.shape, src.pixel_type, Contents::Unwritten)?;
            backend.copy(Target { src: Some(src), ..Target::in_place(kept.region_mut()) }).map(|()| kept)
        };
        let send = |limits: &[f64]| {
            let shape = Shape::new(1, 1).with_frames(limits.len());
            let mut kept = Buffer::new(backend.queue, shape, HOST_LIMIT, Contents::Unwritten)?;
            backend.queue.send(bytemuck::cast_slice(limits), kept.region_mut()).map(|()| kept)
        };
        let PerFrameSettings { clip_limit, limits, ends, ranges, needs_f64 } = pending.per_frame;
        let limits = limits.map(copy).or(pending.host_limits.map(send)).transpose()?;
        Ok(Self { scene, clip_limit, ends, needs_f64, limits, ranges: ranges.map(copy).transpose()? })
    }

    pub(super) fn per_frame(&self) -> PerFrameSettings<'_> {
        let [limits, ranges] = [&self.limits, &self.ranges].map(|kept| kept.as_ref().map(Buffer::region));
        PerFrameSettings {
            clip_limit: self.clip_limit,
            limits,
            ends: self.ends,
            ranges,
            needs_f64: self.needs_f64,
        }
    }

    /// The scene's counts or tables, all zero.
    pub fn zeros(&self, backend: Backend<'_>, (shape, pixel_type): (Shape, PixelType)) -> Result<Buffer> {
        Buffer::with_layout(backend.queue, Layout::packed(shape, pixel_type)?, Contents::Zeros)
            .map_err(|error| self.scene.explain(error))
    }

    /// Refuses an `operand` with `other` settings. What lies on the device is not compared.
    pub fn check_same(&self, operand: &'static str, other: &Self) -> Result<()> {
        let known = |kept: &Self| {
            (
                kept.scene,
                kept.ends,
                kept.needs_f64,
                kept.ranges.is_some(),
                kept.limits.is_none().then_some(kept.clip_limit),
            )
        };
        if known(self) == known(other) {
            return Ok(());
        }
        Err(Error::SettingsMismatch { operand, expected: self.to_string(), found: other.to_string() })
    }
}

impl fmt::Display for SceneSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.scene)?;
        match (&self.ranges, self.ends.numbers) {
            (Some(_), _) => write!(f, " over a range of {} channels on the device", self.ends.columns)?,
            (None, [low, high]) if self.scene.is_continuous() => write!(f, " from {low} to {high}")?,
            (None, _) => {}
        }
        match self.limits {
            Some(_) => f.write_str(", clipped by picture"),
            None => write!(f, ", clipped at {}", self.clip_limit),
        }
    }
}
