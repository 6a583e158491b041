//! Otsu's level.

use cutone_kernels::formula::bins::BinKind;
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::mapping::BinCentre;
use cutone_kernels::formula::range::Ends;
use cutone_kernels::formula::selection::Goal;

use super::Method;
use super::depths::COUNT_DEPTHS;
use super::summary::by_ranks;
use super::{Backend, Call, ChannelUse, Form, Operation, Outline, Reach, Subject};
use crate::job::{Binning, Map, RangeSearch, Row, SOURCE, Source, Summary, Target, with_rows};
use crate::layout::PixelType;
use crate::pixel_type::{check_channel_count, is_float};
use crate::runtime::{RegionMut, Scratch};
use crate::{Error, Result, Shape};

/// [`Stream::otsu_threshold`](crate::Stream::otsu_threshold).
pub fn otsu_threshold() -> impl Operation {
    OfPixels
}

/// [`Stream::otsu_from_histogram`](crate::Stream::otsu_from_histogram). The source is the result of
/// [`calc_hist`](super::calc_hist) for pixels of the `counted` type, or a sum of them in `u32` or `i64`.
///
/// An array has the layout `...W` by default, with the counts of one channel along its last axis. Their number tells the
/// type, which may so be left out.
pub fn otsu_from_histogram(counted: impl Into<Option<PixelType>>) -> impl Operation {
    OfCounts(counted.into())
}

struct OfPixels;

impl Operation for OfPixels {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Outline::counting(src, src.pixel_type, Form::Pixel)
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Otsu
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        if call.pixel_type().is_countable()
            && let Some((gpu, tiles)) = by_ranks(&call)
        {
            return gpu.otsu_sparse(call.target, &tiles);
        }
        let (backend, (src, dst)) = (call.backend, call.into_counted());
        match src.pixels.pixel_type.is_countable() {
            true => backend.summarise(src, Summary::OtsuLevel, dst, &mut Scratch::of(backend.queue)?.buffers),
            false => backend.with_threads_awake(src.pixels.shape, || among_even_bins(backend, src, dst)),
        }
    }
}

/// The centre of the best of as many bins as a byte has values.
fn among_even_bins(backend: Backend<'_>, src: Source<'_>, mut dst: RegionMut<'_>) -> Result<()> {
    let (pixels @ PixelType { depth, channels }, queue) = (src.pixels.pixel_type, backend.queue);
    let bytes = pixels.with_depth(Depth::U8);
    let rows = [Row(2, pixels.with_depth(Depth::F64)), Row::counts(bytes), Row(1, bytes)];
    let centre = BinCentre { ends: Ends::in_rows(channels), rounds_down: !is_float(depth) };
    // The first set is the one that every other operation uses, and may be large already.
    let (mut for_ranges, mut for_rows) = (Scratch::of(queue)?, Scratch::of(queue)?);
    with_rows(
        queue,
        &mut for_rows.buffers,
        dst.shape.frames,
        rows,
        |frames, [mut ranges, mut counts, mut bins]| {
            let (src, extremes) = (
                src.serving(frames.clone())?,
                Summary::ToneRange(RangeSearch::new(Goal::Extremes, channels)),
            );
            backend.summarise(src, extremes, ranges.reborrow(), &mut for_ranges.buffers)?;
            let binning =
                Binning::over(BinKind::Closed, bytes.values() as u32, channels, Some(ranges.shared()));
            backend.count(src, &binning, counts.reborrow())?;
            backend.otsu(counts.shared(), bins.reborrow())?;
            let target =
                Target { src: Some(bins.shared()), ..Target::in_place(dst.reborrow().frames(frames)?) };
            backend.map(target, Map::new(centre, [SOURCE]).with_rows(Some(ranges.shared())))
        },
    )
}

struct OfCounts(Option<PixelType>);

impl Operation for OfCounts {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let by_length = PixelType::new(if src.shape.width > 256 { Depth::U16 } else { Depth::U8 }, 1);
        let (counted, is_array) = (self.0.unwrap_or(by_length), src.array.is_some());
        check_channel_count(counted.channels)?;
        counted.check_depth("counted image", Depths::COUNTABLE)?;
        // An array's channels are counts of their own, and an image's lie in one row.
        let (channels, in_a_row) =
            if is_array { (src.pixel_type.channels, 1) } else { (1, counted.channels) };
        let Row(width, _) = Row::counts(PixelType::new(counted.depth, in_a_row));
        src.check_depth(COUNT_DEPTHS, "`otsu_threshold` takes pixels")?;
        src.pixel_type.check("source", PixelType { channels, ..src.pixel_type })?;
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
        with_rows(backend.queue, scratch, levels.shape.frames, [row], |frames, [spare]| {
            backend.otsu_of_given(
                src.pixels.frames(frames.clone())?,
                levels.reborrow().frames(frames)?,
                spare,
            )
        })
    }

    fn usual_layout(&self) -> Option<&str> {
        Some("...W")
    }
}
