//! The *row* that a part gets from the last pass, and its use. It is a measure's result, or the table of a tone operation.

use bytemuck::{cast_slice, cast_slice_mut};
use cutone_kernels::formula::curve::{Curves, Purpose};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::Value;
use cutone_kernels::formula::mapping::BinCentre;
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::range::Ends;
use cutone_kernels::formula::tone::given_count;

use super::cut::{LAYOUT, Piece, Position};
use super::moments::Moments;
use super::passes::Findings;
use super::plan::{Measure, Plan, Side};
use super::planes::{apply, on_host, patterns, words};
use super::tables::Running;
use super::tally::{Owner, Tally, Topic};
use crate::array::{DynArray, PerAxis, Strided};
use crate::dispatch::Slot;
use crate::layout::PixelType;
use crate::ops::curves::ThroughGivenCurves;
use crate::ops::form::{C, PICTURES, X, Y, Z};
use crate::ops::functions::{Scene, look_up_rows};
use crate::ops::{Backend, ClaheRule, DynRange, Method, Operation, Toning};
use crate::pixel_type::is_float;
use crate::{Error, Result};

const CURVES: Curves = Curves { channels: 1 };

/// Bit patterns as so many `samples` of a `depth`, in words. Those that are missing are zero.
fn packed(patterns: impl IntoIterator<Item = u64>, depth: Depth, samples: usize) -> Result<Vec<u64>> {
    let bytes = samples * depth.bytes();
    let mut words = bytemuck::try_zeroed_vec(bytes.div_ceil(8)).map_err(|()| Error::OutOfMemory { bytes })?;
    for (sample, pattern) in cast_slice_mut::<u64, u8>(&mut words).chunks_mut(depth.bytes()).zip(patterns) {
        sample.copy_from_slice(&pattern.to_le_bytes()[..depth.bytes()]);
    }
    Ok(words)
}

impl Plan<'_> {
    /// The tiles of one part under a `rule` that has only numbers.
    pub(super) fn scene(&self, rule: ClaheRule<'_>) -> Result<Scene> {
        let sizes = self.source.whole.sizes();
        let shape =
            [Z, Y, X, C].map(|axis| if self.source.parts.differ_along(axis) { 1 } else { sizes[axis] });
        Scene::new(rule, &shape, Some(LAYOUT), self.source.whole.depth)
    }

    /// What the operand at this `index` has for a part, if there is one.
    fn operand_at(
        &self,
        backend: Backend<'_>,
        index: usize,
        at: &Position,
    ) -> Result<Option<(Vec<u64>, Depth)>> {
        if self.outline.operands[index].is_none() {
            return Ok(None);
        }
        let operands = self.operands()?;
        let part =
            operands.iter().find(|part| part.slot == Slot::Operand(index)).expect("the outline has it");
        let view = self.source.parts.view(&part.samples, at);
        Ok(Some((patterns(backend, &view)?, view.strided.depth)))
    }

    pub(super) fn scene_at(&self, backend: Backend<'_>, findings: &Findings, at: &Position) -> Result<Scene> {
        let Method::Clahe(rule) = self.method else { unreachable!("only CLAHE has tiles") };
        // As on a device, NaN is no limit.
        let limit =
            self.operand_at(backend, 0, at)?.map(|(limit, depth)| f64::decode(limit[0], depth).max(0.0));
        let range = match self.operand_at(backend, 1, at)? {
            Some((ends, depth)) => {
                let (lows, highs) = ends.split_at(ends.len() / 2);
                if [lows, highs].iter().any(|end| end.iter().take(3).any(|&each| each != end[0])) {
                    return Err(Error::Unsupported {
                        what: "a range for each channel of colour, in pieces,",
                    });
                }
                Some(DynRange::found([lows[0], highs[0]].map(|end| f64::decode(end, depth)), depth))
            }
            None => rule.own_range().map(|_| {
                DynRange::found(self.range(findings, &self.source, at), self.pixels().range().depth)
            }),
        };
        self.scene(rule.settled(limit, range))
    }

    /// The shape and the depth of a part's counts of tiles, and of its tables.
    fn tiles(&self) -> Result<[Strided; 2]> {
        let Method::Clahe(rule) = self.method else { unreachable!("only CLAHE has tiles") };
        self.scene(rule.settled(Some(0.0), Some(DynRange::found([0.0, 1.0], Depth::F32))))?
            .counts_and_tables()
    }

    /// The samples in a row, and their depth.
    fn row_kind(&self) -> Result<(usize, Depth)> {
        Ok(match (&self.method, self.purpose()) {
            (_, Some(purpose)) => {
                (CURVES.words() as usize * (1 + usize::from(purpose == Purpose::Match)), Depth::I32)
            }
            (Method::Equalize { .. } | Method::Match { .. }, _) => {
                (self.pixels().values(), self.result.depth())
            }
            (Method::Clahe(_), _) => {
                self.tiles().map(|[_, tables]| (tables.sizes.iter().product(), tables.depth))?
            }
            (Method::Plain | Method::Stretch(..), _) => (0, Depth::U8),
            _ => (self.own_result_axes().map(|(size, _)| size).product(), self.result.depth()),
        })
    }

    /// The sizes and strides of the result's axes that lie within a part.
    fn own_result_axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        let axes = self.result.axes.iter().zip(self.result.shape().iter().zip(self.result.strides()));
        axes.filter(|(axis, _)| !self.source.parts.differ_along(**axis))
            .map(|(_, (&size, &stride))| (size, stride))
    }

    pub(super) fn row_words(&self) -> Result<usize> {
        self.row_kind().map(|(samples, depth)| (samples * depth.bytes()).div_ceil(8))
    }

    pub(super) fn row(
        &self,
        backend: Backend<'_>,
        findings: &Findings,
        tally: &Tally,
        at: &Position,
    ) -> Result<Vec<u64>> {
        let ((samples, depth), pixels, source) = (self.row_kind()?, self.pixels(), &self.source);
        let counts = |side: &Side, bins: usize| {
            let owner = Owner { index: side.parts.index(at), is_reference: side.is_reference };
            let mut entries = tally.counts(owner, Topic::Bins).iter().peekable();
            (0..bins as u64)
                .map(move |bin| entries.next_if(|entry| entry.key == bin).map_or(0, |entry| entry.count))
        };
        let running = |side| {
            Running::new(counts(
                side,
                if let Measure::Bins(_, bins) = self.measure { bins as usize } else { pixels.values() },
            ))
        };
        let range = |side| self.range(findings, side, at);
        let signed = |bin: u64| Order::of(pixels.depth).pattern(bin);
        let row: Vec<u64> = match (&self.method, self.purpose()) {
            (_, Some(purpose)) => {
                let curves = |side| {
                    let ends = range(side).into_iter().flat_map(|end| [end.to_bits(), end.to_bits() >> 32]);
                    let table = if purpose == Purpose::EqualizeByPillow {
                        running(side).equalized_by_pillow()
                    } else {
                        running(side).curve().collect()
                    };
                    ends.chain(table).chain(std::iter::repeat(0)).take(CURVES.words() as usize)
                };
                [source].into_iter().chain(&self.reference).flat_map(curves).collect()
            }
            (Method::Plain | Method::Stretch(..), _) => Vec::new(),
            (Method::Counts, _) => counts(source, samples).collect(),
            (Method::Statistics, _) => {
                Moments::merged(tally.moments(source.parts.index(at)), pixels.depth).map(f64::to_bits).into()
            }
            (Method::Percentiles(_), _) => source
                .search
                .iter()
                .flat_map(|search| search.percentiles(self.records(findings, source), at))
                .collect(),
            (Method::Range(_), _) => range(source).map(|end| end.encode(depth)).into(),
            (Method::Otsu, _) if pixels.is_countable() => vec![signed(running(source).otsu())],
            (Method::Otsu, _) => {
                let centre = BinCentre { ends: Ends::in_rows(1), rounds_down: !is_float(depth) };
                vec![centre.of(range(source), running(source).otsu() as f64).encode(depth)]
            }
            (Method::Equalize { is_pillow: true }, _) => running(source).equalized_by_pillow(),
            (Method::Equalize { .. }, _) => running(source).equalized(),
            (Method::Match { .. }, _) => {
                let reference = match &self.reference {
                    Some(side) => running(side),
                    None => Running::new(
                        self.operand_at(backend, 0, at)?
                            .into_iter()
                            .flat_map(|(counts, _)| counts)
                            .map(given_count),
                    ),
                };
                running(source).matched(&reference).into_iter().map(signed).collect()
            }
            (Method::Clahe(_), _) => {
                let [Strided { sizes, depth, .. }, _] = self.tiles()?;
                let bins = sizes.iter().product();
                let counts = packed(counts(source, bins), depth, bins)?;
                let scene = self.scene_at(backend, findings, at)?;
                return words(
                    backend,
                    &apply(backend, &scene.tile_tables(), &on_host(&counts, depth, &sizes)?)?.samples(),
                );
            }
        };
        packed(row, depth, samples)
    }

    /// The samples of a measure's result in index order.
    pub fn result_bytes(&self, findings: &Findings) -> Result<Vec<u8>> {
        if self.is_image() || self.passes() == 0 {
            return Err(Error::Unsupported { what: "one result for all pieces, where each has its own," });
        }
        let (rows, (samples, depth), parts) = (self.rows(findings)?, self.row_kind()?, &self.source.parts);
        let (own, mut result): (PerAxis<_>, _) =
            (self.own_result_axes().rev().collect(), vec![0; self.result.strided.bytes()]);
        for (at, row) in parts.within(self.source.whole.sizes()).zip(rows.chunks(self.row_words()?)) {
            let axes = self.result.axes.iter().zip(self.result.strides());
            let start: usize = axes
                .filter(|(axis, _)| **axis == C || **axis >= PICTURES)
                .map(|(&axis, &stride)| at[axis] * stride as usize)
                .sum();
            for (index, sample) in cast_slice::<_, u8>(row).chunks(depth.bytes()).take(samples).enumerate() {
                let step = |(place, index), &(size, stride): &(usize, isize)| {
                    (place + index % size * stride as usize, index / size)
                };
                let (place, _) = own.iter().fold((start, index), step);
                result[place * depth.bytes()..][..depth.bytes()].copy_from_slice(sample);
            }
        }
        Ok(result)
    }

    pub fn apply(
        &self,
        backend: Backend<'_>,
        findings: &Findings,
        piece: &Piece<'_>,
        dst: &mut DynArray<'_>,
    ) -> Result<()> {
        if !self.is_image() {
            return Err(Error::Unsupported {
                what: "a result for each piece, where a measure has one for all,",
            });
        }
        let (mut placed, rows, result) =
            (self.place(backend, &self.source, piece)?, self.rows(findings)?, self.result.depth());
        PixelType::new(dst.strided.depth, 1).check("destination", PixelType::new(result, 1))?;
        if dst.strided.sizes != piece.samples.strided.sizes {
            let (expected, found) =
                (format!("{:?}", piece.samples.strided.sizes), dst.strided.sizes.to_vec());
            return Err(Error::ArrayShapeMismatch { operand: "destination", expected, found });
        }
        // For any other operation, a mask only selects what is counted.
        placed.mask.take_if(|_| self.measure != Measure::Tiles);
        let (parts, (samples, depth), row_words) = (&self.source.parts, self.row_kind()?, self.row_words()?);
        let whole_dst = self.source.whole.spread(dst.samples());
        for (offset, at, part) in placed.cut(parts) {
            let row = &rows[parts.index(&at) * row_words..][..row_words];
            let toned = if self.is_color() {
                self.toned_channels()
            } else {
                usize::from(at[C] < self.toned_channels())
            };
            let mut own_dst = DynArray { is_read_only: dst.is_read_only, ..parts.view(&whole_dst, &offset) };
            let mut run = |operation: &dyn Operation| part.run_into(&Toning(operation, toned), &mut own_dst);
            let table = on_host(row, depth, &[samples, 1])?;
            match (&self.method, self.purpose()) {
                (_, Some(purpose)) => run(&ThroughGivenCurves { purpose, words: (&table).into(), result }),
                (Method::Stretch(settings, _), _) => {
                    let settings =
                        settings.over_found(self.range(findings, &self.source, &at), self.pixels(), result);
                    run(&crate::ops::functions::stretch(settings, result))
                }
                (Method::Clahe(_), _) => {
                    let (scene, [_, tables]) = (self.scene_at(backend, findings, &at)?, self.tiles()?);
                    run(&scene.apply_tiles(
                        &self.tile_origin(&at),
                        &on_host(row, depth, &tables.sizes)?,
                        result,
                    ))
                }
                _ => run(&look_up_rows(&table)),
            }?;
        }
        Ok(())
    }
}
