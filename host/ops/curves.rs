//! Equalising and matching by [curves](cutone_kernels::formula::curve), for samples that are too many to count by value.

use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::bins::BinKind;
use cutone_kernels::formula::curve::{BINS, Curves, Purpose, STEPS, ThroughCurve};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::{Toned, whole_range};
use cutone_kernels::formula::selection::Goal;
use cutone_kernels::formula::tile_table::Rule;

use super::{Backend, Call, DynOperand, Form, Operand, Operation, Outline, Subject};
use crate::job::{
    Binning, Map, PerFrameSettings, RangeSearch, Row, SOURCE, Source, Summary, Target, TileGrid, with_rows,
};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Region, RegionMut, Scratch};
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

/// The bins of a curve from a `source` to a `result`, and how many there are.
pub fn bins_of(purpose: Purpose, source: PixelType, result: PixelType) -> (BinKind, u32) {
    match purpose {
        Purpose::EqualizeByPillow => (BinKind::Steps, STEPS),
        _ if source.is_wide() || result.is_wide() => (BinKind::WidePlaces, BINS),
        _ => (BinKind::Places, BINS),
    }
}

/// Maps a target through the curves that are its `rows`.
fn through(
    backend: Backend<'_>,
    target: Target<'_>,
    purpose: Purpose,
    toned_channels: usize,
    rows: Region<'_>,
) -> Result<()> {
    fn functor<W: Real>(
        [pixels, result]: [PixelType; 2],
        purpose: Purpose,
        toned_channels: usize,
    ) -> ThroughCurve<W> {
        let [[low, high], [bottom, top]] = [pixels, result].map(|each| whole_range::<f64>(each.depth));
        // Within one range a sample is copied, to its last bit.
        let line = if [low, high] == [bottom, top] {
            [0.0, 1.0, -0.0, 1.0]
        } else {
            [low, high - low, bottom, top - bottom]
        };
        ThroughCurve {
            toned: Toned::new(toned_channels, pixels.depth),
            whole_line: line.map(W::from_sample),
            top: W::from_sample(top),
            curves: Curves { channels: pixels.channels as u32 },
            purpose,
        }
    }
    let (types, rows) = ([target.src().pixel_type, target.dst.pixel_type], Some(rows));
    match types.iter().any(|each| each.is_wide()) {
        true => backend
            .map(target, Map::new(functor::<f64>(types, purpose, toned_channels), [SOURCE]).with_rows(rows)),
        false => backend
            .map(target, Map::new(functor::<f32>(types, purpose, toned_channels), [SOURCE]).with_rows(rows)),
    }
}

/// Counts one channel in so many bins over a `range` of `f64`, which is shaped like a tone range.
pub struct CountInBins<'a> {
    pub bins: (BinKind, u32),
    pub range: DynOperand<'a>,
}

impl Operation for CountInBins<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let range = Operand::new("range", self.range, Form::Row(2), PixelType::new(Depth::F64, 1));
        Ok(Outline::counting(src, PixelType::WORDS, Form::Counts(self.bins.1 as usize))?.with(range))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (kind, bins) = self.bins;
        let binning = Binning::over(kind, bins, 1, call.operands[0].filter(|_| kind != BinKind::Steps));
        let (backend, (src, counts)) = (call.backend, call.into_counted());
        backend.count(src, &binning, counts)
    }
}

/// Sends one channel through curves that are given as a table of their `words`.
pub struct ThroughGivenCurves<'a> {
    pub purpose: Purpose,
    pub words: DynOperand<'a>,
    pub result: Depth,
}

impl Operation for ThroughGivenCurves<'_> {
    fn outline(&self, _: &Subject<'_>) -> Result<Outline<'_>> {
        let curves = Operand::new("curves", self.words, Form::Table, PixelType::WORDS);
        Ok(Outline::per_pixel(PixelType::new(self.result, 1)).with(curves))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (toned_channels, rows) =
            (call.toned_channels(), call.operands[0].expect("the outline has curves"));
        through(call.backend, call.target, self.purpose, toned_channels, rows)
    }
}

/// Sends each frame through its own curves, and for a match back through those of the `reference`.
pub fn map_by_curves(call: Call<'_>, purpose: Purpose, reference: Option<Source<'_>>) -> Result<()> {
    let (pixels, shape, toned_channels) = (call.pixel_type(), call.shape(), call.toned_channels());
    let (curves, (kind, _)) =
        (Curves { channels: pixels.channels as u32 }, bins_of(purpose, pixels, call.result()));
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
                through(backend, target.frames(frames)?, purpose, toned_channels, rows.shared())
            },
        )
    })
}
