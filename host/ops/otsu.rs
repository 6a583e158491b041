//! Otsu's level.

use cutone_kernels::formula::depth::Depth;

use super::depths::TONE_DEPTHS;
use super::summary::aligned;
use super::{Call, ChannelUse, Form, Operation, Outline, Reach, Subject};
use crate::job::{Row, Summary, with_rows};
use crate::layout::PixelType;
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
///
/// An array has the layout `...W` by default, with the counts of one channel along its last axis. Their number tells the
/// type, which may so be left out.
pub fn otsu_from_histogram(counted: impl Into<Option<PixelType>>) -> impl Operation {
    OfCounts(counted.into())
}

struct OfPixels;

impl Operation for OfPixels {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        src.check_depth(TONE_DEPTHS)?;
        Outline::counting(src, src.pixel_type, Form::Pixel)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, (src, dst)) = (call.backend, call.into_counted());
        backend.summarise(src, Summary::OtsuLevel, dst, &mut Scratch::of(backend.queue)?.buffers)
    }
}

struct OfCounts(Option<PixelType>);

impl Operation for OfCounts {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let by_length = PixelType::new(if src.shape.width > 256 { Depth::U16 } else { Depth::U8 }, 1);
        let (counted, is_array) = (self.0.unwrap_or(by_length), src.array.is_some());
        check_channel_count(counted.channels)?;
        counted.check_depth("counted image", TONE_DEPTHS)?;
        // An array's channels are counts of their own, and an image's lie in one row.
        let (channels, in_a_row) =
            if is_array { (src.pixel_type.channels, 1) } else { (1, counted.channels) };
        let Row(width, words) = Row::counts(PixelType::new(counted.depth, in_a_row));
        src.pixel_type.check("source", PixelType { channels, ..words })?;
        Error::check_shape(
            "source",
            Shape::new(width, 1).with_frames(src.shape.frames / src.slices()),
            src.shape,
        )?;
        let result = PixelType::new(counted.depth, channels * in_a_row);
        Ok(Outline {
            form: Form::Pixel,
            reach: Reach::Tiles,
            channels: ChannelUse::OneByOne,
            ..Outline::per_pixel(result)
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, row, (src, mut levels)) =
            (call.backend, Row::counts(call.result()), call.into_counted());
        let scratch = &mut Scratch::of(backend.queue)?.buffers;
        with_rows(backend.queue, scratch, levels.shape.frames, [row], |frames, [mut spare]| {
            let counts = aligned(backend, src.pixels.frames(frames.clone())?, spare.reborrow())?;
            backend.otsu(counts.unwrap_or(spare.shared()), levels.reborrow().frames(frames)?)
        })
    }

    fn usual_layout(&self) -> Option<&str> {
        Some("...W")
    }
}
