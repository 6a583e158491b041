//! Histogram matching.

use cutone_kernels::formula::curve::Purpose;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::Method;
use super::curves::map_by_curves;
use super::depths::COUNT_DEPTHS;
use super::summary::by_ranks;
use super::{
    Backend, Call, DynOperand, DynView, Form, Matching, Operand, Operation, Outline, Subject, check_countable,
};
use crate::array::DynArray;
use crate::job::{Binning, Row, Source, with_rows};
use crate::layout::PixelType;
use crate::runtime::{RegionMut, Scratch};
use crate::{Error, Result};

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to an image, or to the pixels that its
/// `mask` selects. The result has the reference's depth.
pub fn match_histogram<'a>(
    reference: impl Into<DynView<'a>>,
    mask: Option<DynView<'a>>,
    settings: Matching,
) -> impl Operation {
    Match { wanted: Distribution::Image(reference.into().into(), mask.map(Into::into)), settings }
}

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to the result of
/// [`calc_hist`](super::calc_hist), or to sums of them in `u32` or `i64`.
pub fn match_counts<'a>(counts: impl Into<DynOperand<'a>>, settings: Matching) -> impl Operation {
    Match { wanted: Distribution::Counts(counts.into()), settings }
}

/// [`match_histogram`] to an array with the source's axes and any size, or [`match_counts`] if that is of wide
/// integers and the source of 8- or 16-bit ones.
pub fn match_array<'a>(
    reference: &'a DynArray<'a>,
    mask: Option<&'a DynArray<'a>>,
    settings: Matching,
) -> impl Operation {
    Match { wanted: Distribution::Either(reference.into(), mask.map(Into::into)), settings }
}

pub struct Match<'a> {
    pub wanted: Distribution<'a>,
    pub settings: Matching,
}

#[derive(Clone, Copy)]
pub enum Distribution<'a> {
    Image(DynOperand<'a>, Option<DynOperand<'a>>),
    Counts(DynOperand<'a>),
    /// One of those, by the types.
    Either(DynOperand<'a>, Option<DynOperand<'a>>),
}

impl Distribution<'_> {
    fn is_counts(self, source: PixelType) -> bool {
        match self {
            Self::Image(..) => false,
            Self::Counts(_) => true,
            Self::Either(reference, _) => {
                source.is_countable() && COUNT_DEPTHS.contains(reference.pixel_type().depth)
            }
        }
    }
}

/// Writes the running totals of the `src`'s pixels.
fn total_pixels(backend: Backend<'_>, src: Source<'_>, mut totals: RegionMut<'_>) -> Result<()> {
    backend.count(src, &Binning::by_value(src.pixels.pixel_type), totals.reborrow())?;
    backend.accumulate(None, src.pixels.pixel_type, totals)
}

impl Operation for Match<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (reference, mask) = match self.wanted {
            Distribution::Image(image, mask) | Distribution::Either(image, mask) => (image, mask),
            Distribution::Counts(counts) => (counts, None),
        };
        let (pixels, own) = (src.pixel_type, src.pixel_type.with_depth(reference.pixel_type().depth));
        let outline = |result| {
            Outline::counting(src, result, Form::Image)
                .map(|outline| outline.toning(src, src.toned_channels(self.settings.keep_alpha)))
        };
        if !self.wanted.is_counts(pixels) {
            let mask = mask.map(|mask| Operand::plane("reference's mask", mask, Form::Image, Depth::U8));
            let mask = mask.map(|mask| Operand { masks_previous: true, ..mask });
            return Ok(outline(own)?
                .with(Operand::new("reference", reference, Form::Reference, own))
                .with(mask));
        }
        src.check_depth(Depths::COUNTABLE, "any other type is matched to an image")?;
        reference.pixel_type().check_depth("reference", COUNT_DEPTHS)?;
        if mask.is_some() {
            return Err(Error::Unsupported { what: "a mask for a reference that is counts" });
        }
        Ok(outline(pixels)?.with(Operand::new("reference", reference, Form::Counts(pixels.values()), own)))
    }

    fn method(&self, src: &Subject<'_>) -> Method<'_> {
        Method::Match { is_to_counts: self.wanted.is_counts(src.pixel_type) }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (pixels, shape, channels) = (call.pixel_type(), call.shape(), call.toned_channels());
        let ([reference, reference_mask, _], is_counts) = (call.operands, self.wanted.is_counts(pixels));
        let reference = Source::new(reference.expect("the outline has a reference"), reference_mask);
        check_countable("pixels in a frame to count", reference.pixels.shape.area())?;
        if !pixels.is_countable() || call.result() != pixels {
            return map_by_curves(call, Purpose::Match, Some(reference));
        }
        let (sparse, Call { backend, mut target, count_mask, .. }) = (by_ranks(&call), call);
        let Row(bins, words) = Row::counts(pixels);
        let wanted_row = Row(bins, if is_counts { words.with_depth(Depth::I64) } else { words });
        let total_reference = |reference: Source<'_>, wanted: RegionMut<'_>| match is_counts {
            true => backend.accumulate(Some(reference.pixels), pixels, wanted),
            false => total_pixels(backend, reference, wanted),
        };
        if let Some((gpu, tiles)) = sparse {
            let (references, scratch) =
                (reference.pixels.shape.frames, &mut Scratch::of(backend.queue)?.buffers);
            return with_rows(backend.queue, scratch, references, [wanted_row], |frames, [mut wanted]| {
                total_reference(reference.serving(frames.clone())?, wanted.reborrow())?;
                let frames = if references == 1 { 0..shape.frames } else { frames };
                gpu.tone_sparse(
                    target.frames(frames.clone())?,
                    &tiles.serving(&frames)?,
                    Some(wanted.shared()),
                )
            });
        }
        let rows = [Row(bins, words), wanted_row, Row::table(pixels)];
        backend.with_threads_awake(shape, || {
            let scratch = &mut Scratch::of(backend.queue)?.buffers;
            with_rows(
                backend.queue,
                scratch,
                shape.frames,
                rows,
                |frames, [mut totals, wanted, mut tables]| {
                    let reference = reference.serving(frames.clone())?;
                    let mut wanted = wanted.frames(0..reference.pixels.shape.frames)?;
                    total_reference(reference, wanted.reborrow())?;
                    total_pixels(
                        backend,
                        Source::new(target.src(), count_mask).serving(frames.clone())?,
                        totals.reborrow(),
                    )?;
                    backend.matching_tables(totals.shared(), wanted.shared(), channels, tables.reborrow())?;
                    backend.look_up(target.frames(frames)?, tables.shared(), None)
                },
            )
        })
    }
}
