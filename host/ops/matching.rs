//! Histogram matching.

use cutone_kernels::formula::depth::Depth;

use super::depths::TONE_DEPTHS;
use super::summary::aligned;
use super::{
    Backend, Call, DynOperand, DynView, Form, Matching, Operand, Operation, Outline, Subject, check_countable,
};
use crate::array::DynArray;
use crate::job::{Binning, Row, Source, with_rows};
use crate::runtime::{RegionMut, Scratch};
use crate::{Error, Result};

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to an image, or to the pixels that its
/// `mask` selects.
pub fn match_histogram<'a>(
    reference: impl Into<DynView<'a>>,
    mask: Option<DynView<'a>>,
    settings: Matching,
) -> impl Operation {
    Match { wanted: Distribution::Image(reference.into().into(), mask.map(Into::into)), settings }
}

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to the result of
/// [`calc_hist`](super::calc_hist). Where a channel's counts add up to 2^32 or more, its result has no meaning.
pub fn match_counts<'a>(counts: impl Into<DynOperand<'a>>, settings: Matching) -> impl Operation {
    Match { wanted: Distribution::Counts(counts.into()), settings }
}

/// [`match_histogram`] to an array with the source's axes and any size, or [`match_counts`] if that is of `i32`.
pub fn match_array<'a>(
    reference: &'a DynArray<'a>,
    mask: Option<&'a DynArray<'a>>,
    settings: Matching,
) -> impl Operation {
    let wanted = match (reference.strided.depth, mask) {
        (Depth::I32, None) => Distribution::Counts(reference.into()),
        _ => Distribution::Image(reference.into(), mask.map(Into::into)),
    };
    Match { wanted, settings }
}

pub struct Match<'a> {
    pub wanted: Distribution<'a>,
    pub settings: Matching,
}

pub enum Distribution<'a> {
    Image(DynOperand<'a>, Option<DynOperand<'a>>),
    Counts(DynOperand<'a>),
}

/// Writes the running totals of the `src`'s pixels.
fn total_pixels(backend: Backend<'_>, src: Source<'_>, mut totals: RegionMut<'_>) -> Result<()> {
    backend.count(src, &Binning::by_value(src.pixels.pixel_type), totals.reborrow())?;
    backend.accumulate(None, src.pixels.pixel_type, totals)
}

impl Operation for Match<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let pixels = src.pixel_type;
        src.check_depth(TONE_DEPTHS)?;
        let outline =
            Outline::counting(src, pixels, Form::Image)?.keeping_alpha(src, self.settings.get_keep_alpha());
        Ok(match self.wanted {
            Distribution::Counts(counts) => outline.with(Operand::new(
                "reference",
                counts,
                Form::Counts(pixels.values()),
                pixels.with_depth(Depth::I32),
            )),
            Distribution::Image(image, Some(_))
                if src.array.is_some() && image.pixel_type().depth == Depth::I32 =>
            {
                return Err(Error::Unsupported { what: "a mask for a reference that is counts" });
            }
            Distribution::Image(image, mask) => {
                let mask = mask.map(|mask| Operand::plane("reference's mask", mask, Form::Image, Depth::U8));
                let mask = mask.map(|mask| Operand { masks_previous: true, ..mask });
                outline.with(Operand::new("reference", image, Form::Reference, pixels)).with(mask)
            }
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (pixel_type, shape, channels) =
            (call.pixel_type(), call.shape(), call.changed_channels(self.settings.get_keep_alpha()));
        let Call { backend, mut target, count_mask, operands: [reference, reference_mask, _], .. } = call;
        let reference = Source::new(reference.expect("the outline has a reference"), reference_mask);
        check_countable("pixels in a frame to count", reference.pixels.shape.area())?;
        backend.with_threads_awake(shape, || {
            let rows = [Row::counts(pixel_type), Row::counts(pixel_type), Row::table(pixel_type)];
            let scratch = &mut Scratch::of(backend.queue)?.buffers;
            with_rows(
                backend.queue,
                scratch,
                shape.frames,
                rows,
                |frames, [mut totals, wanted, mut tables]| {
                    let reference = reference.serving(frames.clone())?;
                    let mut wanted = wanted.frames(0..reference.pixels.shape.frames)?;
                    match self.wanted {
                        Distribution::Image(..) => total_pixels(backend, reference, wanted.reborrow())?,
                        Distribution::Counts(_) => {
                            let counts = aligned(backend, reference.pixels, wanted.reborrow())?;
                            backend.accumulate(counts, pixel_type, wanted.reborrow())?;
                        }
                    }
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
