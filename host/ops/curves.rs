//! Equalising and matching by [curves](cutone_kernels::formula::curve), for samples that are too many to count by value.

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::bins::BinKind;
use cutone_kernels::formula::curve::{BINS, Curves, Purpose, STEPS, ThroughCurve};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::{Toned, cast, whole_range};
use cutone_kernels::formula::selection::Goal;
use cutone_kernels::formula::tile_table::Rule;

use super::{Backend, Call};
use crate::job::{
    Binning, Map, PerFrameSettings, RangeSearch, Row, SOURCE, Source, Summary, Target, TileGrid, with_rows,
};
use crate::layout::PixelType;
use crate::runtime::{Buffers, RegionMut, Scratch};
use crate::{Rect, Result, Shape};

/// How curves are made.
#[derive(Clone, Copy)]
struct Making<'a> {
    backend: Backend<'a>,
    curves: Curves,
    kind: BinKind,
    toned_channels: usize,
}

impl Making<'_> {
    /// Writes the curves of each frame of `src`, over the range that the `goal` finds, to the start of its row of `dst`.
    fn write(
        self,
        src: Source<'_>,
        goal: Goal,
        counts: RegionMut<'_>,
        dst: RegionMut<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let (Self { backend, curves, kind, .. }, channels, frames) =
            (self, self.curves.channels as usize, src.pixels.shape.frames);
        let (rule, bins) = if kind == BinKind::Steps {
            (Rule::EqualizedByPillow(curves.channels), STEPS)
        } else {
            (Rule::Cumulative, BINS)
        };
        let tiles = TileGrid::of_one_tile(
            Shape::new(1, 1).with_frames(frames),
            PixelType::new(Depth::F32, channels),
            rule,
            bins as usize,
        );
        let [counted, entries] =
            [tiles.counts(), tiles.tables()].map(|(shape, _)| Rect::new(0, 0, shape.width, 1));
        let (ranges, tables) = dst.frames(0..frames)?.split_at_column(curves.range_words() as usize)?;
        let (mut ranges, mut counts) =
            (ranges.retyped(PixelType::new(Depth::F64, channels)), counts.frames(0..frames)?.crop(counted)?);
        if kind != BinKind::Steps {
            backend.summarise(
                src,
                Summary::ToneRange(RangeSearch::new(goal, self.toned_channels)),
                ranges.reborrow(),
                scratch,
            )?;
        }
        let ranges = (kind != BinKind::Steps).then(|| ranges.shared());
        backend.count(src, &Binning::over(kind, bins, channels, ranges), counts.reborrow())?;
        backend.finish_tiles(&tiles, &PerFrameSettings::new(0.0), counts.shared(), tables.crop(entries)?)
    }
}

/// Sends each frame through its own curves, and for a match back through those of the `reference`.
pub fn map_by_curves(call: Call<'_>, purpose: Purpose, reference: Option<Source<'_>>) -> Result<()> {
    match call.pixel_type().is_wide() || call.result().is_wide() {
        true => map_in::<f64>(call, purpose, reference),
        false => map_in::<f32>(call, purpose, reference),
    }
}

fn map_in<W: Real>(call: Call<'_>, purpose: Purpose, reference: Option<Source<'_>>) -> Result<()>
where
    ThroughCurve<W>: Compiled<1>,
{
    let (pixels, shape, toned_channels) = (call.pixel_type(), call.shape(), call.toned_channels());
    let ([low, high], [bottom, top]) =
        (whole_range::<f64>(pixels.depth), whole_range::<f64>(call.result().depth));
    let (factor, curves) = ((top - bottom) / (high - low), Curves { channels: pixels.channels as u32 });
    let functor = ThroughCurve::<W> {
        toned: Toned::new(toned_channels, pixels.depth),
        whole_line: cast([factor, bottom - low * factor]),
        top: W::from_sample(top),
        curves,
        purpose,
    };
    let kind = match purpose {
        Purpose::EqualizeByPillow => BinKind::Steps,
        _ if W::IS_WIDE => BinKind::WidePlaces,
        _ => BinKind::Places,
    };
    let Call { backend, mut target, count_mask, .. } = call;
    let (making, words) = (Making { backend, curves, kind, toned_channels }, curves.words() as usize);
    let rows = [pixels.channels * BINS as usize, words * (1 + usize::from(reference.is_some()))]
        .map(|words| Row(words, PixelType::WORDS));
    backend.with_threads_awake(shape, || {
        // The first set is the one that every other operation uses, and may be large already.
        let (mut for_ranges, mut for_rows) = (Scratch::of(backend.queue)?, Scratch::of(backend.queue)?);
        with_rows(
            backend.queue,
            &mut for_rows.buffers,
            shape.frames,
            rows,
            |frames, [mut counts, mut rows]| {
                let src = Source::new(target.src(), count_mask).serving(frames.clone())?;
                making.write(
                    src,
                    Goal::OwnRange,
                    counts.reborrow(),
                    rows.reborrow(),
                    &mut for_ranges.buffers,
                )?;
                if let Some(reference) = reference {
                    let (reference, mut own) =
                        (reference.serving(frames.clone())?, rows.reborrow().split_at_column(words)?.1);
                    making.write(
                        reference,
                        Goal::Extremes,
                        counts,
                        own.reborrow(),
                        &mut for_ranges.buffers,
                    )?;
                    if reference.pixels.shape.frames < frames.len() {
                        let (first, others) =
                            own.crop(Rect::new(0, 0, curves.used_words() as usize, 1))?.split_at_frame(1)?;
                        backend.copy(Target { src: Some(first.shared()), ..Target::in_place(others) })?;
                    }
                }
                backend
                    .map(target.frames(frames)?, Map::new(functor, [SOURCE]).with_rows(Some(rows.shared())))
            },
        )
    })
}
