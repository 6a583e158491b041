//! Histogram matching.

use super::depths::TONE_DEPTHS;
use super::summary::aligned;
use super::{Backend, Call, DynView, Matching, Operation, check_countable};
use crate::job::{Binning, Row, Source, with_rows};
use crate::layout::PixelType;
use crate::runtime::{RegionMut, Scratch};
use crate::{Result, Shape};

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to an image, or to the pixels that its
/// `mask` selects.
pub fn match_histogram<'a>(
    reference: impl Into<DynView<'a>>,
    mask: Option<DynView<'a>>,
    settings: Matching,
) -> impl Operation {
    Match { wanted: Distribution::Image(reference.into(), mask), settings }
}

/// [`Stream::match_histogram_with`](crate::Stream::match_histogram_with) to the result of
/// [`calc_hist`](super::calc_hist). Where a channel's counts add up to 2^32 or more, its result has no meaning.
pub fn match_counts<'a>(counts: impl Into<DynView<'a>>, settings: Matching) -> impl Operation {
    Match { wanted: Distribution::Counts(counts.into()), settings }
}

pub struct Match<'a> {
    pub wanted: Distribution<'a>,
    pub settings: Matching,
}

pub enum Distribution<'a> {
    Image(DynView<'a>, Option<DynView<'a>>),
    Counts(DynView<'a>),
}

impl<'a> Distribution<'a> {
    /// The reference's pixels, or its counts.
    fn checked(&self, call: &Call<'_>) -> Result<Source<'a>> {
        match *self {
            Self::Counts(counts) => {
                let Row(width, words) = Row::counts(call.pixel_type);
                call.operand("reference", counts, Shape::new(width, 1), words)
                    .map(|counts| Source::new(counts, None))
            }
            Self::Image(image, mask) => {
                let pixels = call.operand("reference", image, image.0.shape, call.pixel_type)?;
                let count_mask = mask
                    .map(|mask| {
                        call.backend.checked("reference's mask", mask, pixels.shape, PixelType::BYTES)
                    })
                    .transpose()?;
                check_countable("pixels in a frame to count", pixels.shape.area())?;
                Ok(Source::new(pixels, count_mask))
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
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, shape, .. } = call;
        call.check_depth(TONE_DEPTHS)?;
        let (count_mask, reference) = (call.take_count_mask()?, self.wanted.checked(&call)?);
        let (mut target, channels) =
            (call.target(pixel_type)?, pixel_type.changed_channels(self.settings.get_keep_alpha()));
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
