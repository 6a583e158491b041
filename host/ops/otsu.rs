//! Otsu's level.

use super::depths::TONE_DEPTHS;
use super::summary::aligned;
use super::{Call, Operation};
use crate::job::{Row, Summary, with_rows};
use crate::layout::{Layout, PixelType};
use crate::pixel_type::check_channel_count;
use crate::runtime::Scratch;
use crate::{Error, Result, Shape};

/// [`Stream::otsu_threshold`](crate::Stream::otsu_threshold).
pub fn otsu_threshold() -> impl Operation {
    OfPixels
}

/// [`Stream::otsu_from_histogram`](crate::Stream::otsu_from_histogram). The source is the result of
/// [`calc_hist`](super::calc_hist) for pixels of the `counted` type. Where a channel's counts add up to 2^32 or more,
/// its level has no meaning.
pub fn otsu_from_histogram(counted: PixelType) -> impl Operation {
    OfCounts(counted)
}

struct OfPixels;

impl Operation for OfPixels {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(TONE_DEPTHS)?;
        let (src, dst) = call.row_per_frame(Summary::OtsuLevel.row(pixel_type))?;
        backend.summarise(src, Summary::OtsuLevel, dst, &mut Scratch::of(backend.queue)?.buffers)
    }
}

#[derive(Clone, Copy)]
struct OfCounts(PixelType);

impl Operation for OfCounts {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, frames, Self(counted)) = (call.backend, call.shape.frames, *self);
        check_channel_count(counted.channels)?;
        counted.check_depth("counted image", TONE_DEPTHS)?;
        let row @ Row(width, words) = Row::counts(counted);
        call.pixel_type.check("source", words)?;
        Error::check_shape("source", Shape { width, height: 1, frames }, call.shape)?;
        let (counts, mut levels) = call.reshaping((1, 1, frames).into(), counted, Layout::padded)?;
        with_rows(
            backend.queue,
            &mut Scratch::of(backend.queue)?.buffers,
            frames,
            [row],
            |frames, [mut spare]| {
                let counts = aligned(backend, counts.frames(frames.clone())?, spare.reborrow())?;
                backend.otsu(counts.unwrap_or(spare.shared()), levels.reborrow().frames(frames)?)
            },
        )
    }
}
