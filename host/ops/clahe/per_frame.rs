//! A rule's clip limits and range, from their checks until they are on the device.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::mapping::Ends;

use super::ClaheRule;
use super::rule::Kind;
use crate::job::{PerFrameSettings, Source};
use crate::layout::PixelType;
use crate::ops::range::RangeForm;
use crate::ops::{AutoRange, Backend};
use crate::runtime::{Buffers, Region, Scratch};
use crate::{Error, Result, Shape};

const LIMITS: &str = "image of clip limits";
pub const HOST_LIMIT: PixelType = PixelType::new(Depth::F64, 1);

/// A checked [`PerFrameSettings`], and what it still lacks.
pub struct Pending<'a> {
    pub per_frame: PerFrameSettings<'a>,
    /// One for each picture.
    pub host_limits: Option<&'a [f64]>,
    pub own_range: Option<AutoRange>,
}

impl ClaheRule<'_> {
    /// Checks the limits and the range for so many `pictures`.
    pub(super) fn pending(
        &self,
        backend: Backend<'_>,
        pixels: PixelType,
        pictures: usize,
    ) -> Result<Pending<'_>> {
        let pictures = if self.volume().is_some() { 1 } else { pictures };
        let mut pending = Pending {
            per_frame: PerFrameSettings::new(self.clip_limit()),
            host_limits: None,
            own_range: None,
        };
        match self.limits.as_ref().map(|limits| (limits.image(), limits.listed())) {
            None => {}
            Some((Some(image), _)) => {
                let (found, shape) = (image.0.pixel_type, Shape::new(1, 1).with_frames(pictures));
                found.check_depth(LIMITS, Depths::of(&[Depth::F32, Depth::F64]))?;
                pending.per_frame.limits =
                    Some(backend.checked(LIMITS, image, shape, PixelType::new(found.depth, 1))?);
            }
            Some((_, Some(&[limit]))) => pending.per_frame.clip_limit = limit,
            Some((_, Some(limits))) => {
                Error::check_length("clip limits", pictures, limits.len())?;
                pending.host_limits = Some(limits);
            }
            Some((None, None)) => return Err(Error::Unsupported { what: "giving clip limits as bytes" }),
        }
        let limits = pending.host_limits.unwrap_or_default().iter().chain([&pending.per_frame.clip_limit]);
        if let Some(clip_limit) = limits.copied().find(|limit| limit.is_nan()) {
            return Err(Error::InvalidClipLimit { clip_limit });
        }
        match &self.kind {
            Kind::Continuous(_, range) => match &range.0 {
                RangeForm::Given(range) => {
                    (pending.per_frame.ends, pending.per_frame.ranges) =
                        range.checked(backend, pixels, pictures)?
                }
                RangeForm::Own(own) if own.get_keep_alpha() => {
                    return Err(Error::Unsupported { what: "keeping alpha in continuous CLAHE" });
                }
                RangeForm::Own(own) => {
                    pending.own_range =
                        Some(own.clone().joint_frames(own.get_joint_frames() || self.volume().is_some()));
                }
            },
            Kind::EachChannel(_) | Kind::Color(..) | Kind::Planar(..) => {}
        }
        Ok(pending)
    }
}

impl<'a> Pending<'a> {
    /// Checks that the source's own range can be found, if that is needed.
    pub fn check_source(&self, pixels: PixelType, shape: Shape) -> Result<()> {
        self.own_range.as_ref().map_or(Ok(()), |range| range.summary(pixels, shape).map(drop))
    }

    /// Puts what is lacking into a `spare` set of scratch. `sources` are the pixels and masks of all pictures.
    pub fn compute_now<'s, 'q: 's, 'p>(
        &self,
        backend: Backend<'q>,
        sources: impl Iterator<Item = (Region<'p>, Option<Region<'p>>)> + Clone,
        scratch: &mut Buffers,
        spare: &'s mut Option<Scratch<'q>>,
    ) -> Result<PerFrameSettings<'s>>
    where
        'a: 's,
    {
        if self.host_limits.is_none() && self.own_range.is_none() {
            return Ok(self.per_frame);
        }
        let is_pooled = self.own_range.as_ref().is_some_and(AutoRange::get_joint_frames);
        let rows_of = |pixels: Region<'_>| if is_pooled { 1 } else { pixels.shape.frames };
        let rows = if self.own_range.is_some() {
            sources.clone().map(|(pixels, _)| rows_of(pixels)).sum()
        } else {
            1
        };
        let channels = sources.clone().next().map_or(1, |(pixels, _)| pixels.pixel_type.channels);
        let pieces = [
            (Shape::new(1, 1).with_frames(self.host_limits.map_or(1, <[f64]>::len)), HOST_LIMIT),
            (Shape::new(2, 1).with_frames(rows), PixelType::new(Depth::F32, channels)),
        ];
        let [mut limits, mut ranges] =
            spare.insert(Scratch::of(backend.queue)?).buffers.work.images(backend.queue, pieces)?;
        let mut per_frame = self.per_frame;
        if let Some(numbers) = self.host_limits {
            backend.queue.send(bytemuck::cast_slice(numbers), limits.reborrow())?;
            per_frame.limits = Some(limits.into_shared());
        }
        if let Some(range) = &self.own_range {
            let mut first = 0;
            for (pixels, count_mask) in sources {
                let (summary, own) =
                    (range.summary(pixels.pixel_type, pixels.shape)?, first..first + rows_of(pixels));
                first = own.end;
                backend.summarise(
                    Source { pixels, count_mask, is_pooled },
                    summary,
                    ranges.reborrow().frames(own)?,
                    scratch,
                )?;
            }
            (per_frame.ends, per_frame.ranges) =
                (Ends { numbers: [0.0; 2], columns: channels as u32 }, Some(ranges.into_shared()));
        }
        Ok(per_frame)
    }
}
