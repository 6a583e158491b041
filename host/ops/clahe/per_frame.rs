//! A rule's clip limits and range, from their checks until they are on the device.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::range::Ends;
use cutone_kernels::formula::selection::Goal;

use super::ClaheRule;
use super::rule::Kind;
use crate::job::{PerFrameSettings, RangeSearch, Source, Summary, TileGrid};
use crate::layout::PixelType;
use crate::ops::range::RangeForm;
use crate::ops::{AutoRange, Backend, Call, DynOperand, Form, Given, Operand};
use crate::runtime::{Buffers, Region, Scratch};
use crate::{Error, Result, Shape};

const LIMITS: &str = "image of clip limits";
pub const HOST_LIMIT: PixelType = PixelType::new(Depth::F64, 1);

/// A checked [`PerFrameSettings`], and what it still lacks.
pub struct Pending<'a> {
    pub per_frame: PerFrameSettings<'a>,
    /// One for each picture.
    pub host_limits: Option<&'a [f64]>,
    /// How the source's own range is found, and whether that is one for all frames.
    pub own_range: Option<(RangeSearch, bool)>,
}

impl<'a> From<PerFrameSettings<'a>> for Pending<'a> {
    fn from(per_frame: PerFrameSettings<'a>) -> Self {
        Self { per_frame, host_limits: None, own_range: None }
    }
}

impl ClaheRule<'_> {
    pub(crate) fn own_range(&self) -> Option<&AutoRange> {
        match &self.kind {
            Kind::Continuous(_, range) => {
                if let RangeForm::Own(own) = &range.0 {
                    Some(own)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Checks the limits and the range for so many `pictures`, and gives those of them that are operands.
    pub(super) fn operands(&self, pixels: PixelType, pictures: usize) -> Result<[Option<Operand<'_>>; 3]> {
        let (own, mut operands) = ([self.clip_limit()], [None; 3]);
        let mut numbers = &own[..];
        match self.limits.as_ref().map(|limits| (limits.image(), limits.listed())) {
            None => {}
            Some((Some(image), _)) => {
                let found = image.pixel_type();
                found.check_depth(LIMITS, Depths::of(&[Depth::F32, Depth::F64]))?;
                operands[0] = Some(Operand::new(LIMITS, image, Form::Number, PixelType::new(found.depth, 1)));
            }
            Some((_, Some(limits @ [_]))) => numbers = limits,
            Some((_, Some(limits))) => {
                operands[0] =
                    Some(Operand::new(LIMITS, DynOperand(Given::Numbers(limits)), Form::Number, HOST_LIMIT));
                numbers = limits;
            }
            Some((None, None)) => return Err(Error::Unsupported { what: "giving clip limits as bytes" }),
        }
        if let Some(&clip_limit) = numbers.iter().find(|limit| limit.is_nan()) {
            return Err(Error::InvalidClipLimit { clip_limit });
        }
        if let Kind::Continuous(_, range) = &self.kind
            && let RangeForm::Given(range) = range.0
        {
            operands[1] = range.operand(pixels)?;
        }
        operands.iter_mut().flatten().for_each(|operand| operand.pictures = Some(pictures));
        Ok(operands)
    }

    /// Checks the settings of a scene that is seen in patches, and gives the operands among them.
    pub(super) fn staged(
        &self,
        shape: Shape,
        pixels: PixelType,
    ) -> Result<(TileGrid, [Option<Operand<'_>>; 3])> {
        let scene = self.scene(shape, pixels)?;
        // Callers add counts as `i32`.
        Error::check_limit("pixels in a tile", scene.area() as u128, i32::MAX as u64)?;
        let operands =
            self.operands(pixels, if self.volume().is_some() { 1 } else { shape.frames / scene.planes })?;
        if let Some(Operand { given: Given::Numbers(limits), pictures: Some(pictures), .. }) = operands[0] {
            Error::check_length("clip limits", pictures, limits.len())?;
        }
        match self.own_range() {
            Some(_) => Err(Error::Unsupported {
                what: "an AutoRange in stages, where no call sees the whole scene,",
            }),
            None => Ok((scene, operands)),
        }
    }

    /// The settings, given what its [operands](Self::operands) have become.
    pub(super) fn given<'a>(&'a self, limits: Option<Region<'a>>, ranges: Option<Region<'a>>) -> Pending<'a> {
        let mut pending =
            Pending::from(PerFrameSettings { limits, ranges, ..PerFrameSettings::new(self.clip_limit()) });
        match self.limits.as_ref().and_then(|limits| limits.listed()) {
            Some(&[limit]) => pending.per_frame.clip_limit = limit,
            listed => pending.host_limits = listed.filter(|_| limits.is_none()),
        }
        if let Kind::Continuous(_, range) = &self.kind
            && let RangeForm::Given(range) = range.0
        {
            (pending.per_frame.ends, pending.per_frame.needs_f64) = (range.ends(ranges), range.needs_f64());
        }
        pending
    }

    pub(super) fn pending<'a>(&'a self, call: &Call<'a>) -> Pending<'a> {
        let is_color = self.color_of_continuous().is_some();
        let own_range = self.own_range().map(|own| {
            let search = own.search(call, Goal::OwnRange);
            let (are_joined, starts_at_black) =
                (search.are_joined || is_color, is_color && search.goal == Goal::OwnRange);
            (RangeSearch { are_joined, starts_at_black, ..search }, call.is_pooled)
        });
        Pending { own_range, ..self.given(call.operands[0], call.operands[1]) }
    }
}

impl<'a> Pending<'a> {
    /// Sends the host's limits and finds the source's own range, both into a `spare` set of scratch. `sources` are the pixels and masks of all pictures.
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
        let is_pooled = self.own_range.is_some_and(|(_, is_pooled)| is_pooled);
        let rows_of = |pixels: Region<'_>| if is_pooled { 1 } else { pixels.shape.frames };
        let rows = if self.own_range.is_some() {
            sources.clone().map(|(pixels, _)| rows_of(pixels)).sum()
        } else {
            1
        };
        let range = sources.clone().next().map_or(PixelType::BYTES, |(pixels, _)| pixels.pixel_type).range();
        let pieces = [
            (Shape::new(1, 1).with_frames(self.host_limits.map_or(1, <[f64]>::len)), HOST_LIMIT),
            (Shape::new(2, 1).with_frames(rows), range),
        ];
        let [mut limits, mut ranges] =
            spare.insert(Scratch::of(backend.queue)?).buffers.work.images(backend.queue, pieces)?;
        let mut per_frame = self.per_frame;
        if let Some(numbers) = self.host_limits {
            backend.queue.send(bytemuck::cast_slice(numbers), limits.reborrow())?;
            per_frame.limits = Some(limits.into_shared());
        }
        if let Some((search, _)) = self.own_range {
            let mut first = 0;
            for (pixels, count_mask) in sources {
                let own = first..first + rows_of(pixels);
                first = own.end;
                backend.summarise(
                    Source { pixels, count_mask, is_pooled },
                    Summary::ToneRange(search),
                    ranges.reborrow().frames(own)?,
                    scratch,
                )?;
            }
            (per_frame.ends, per_frame.ranges) = (Ends::in_rows(range.channels), Some(ranges.into_shared()));
        }
        Ok(per_frame)
    }
}
