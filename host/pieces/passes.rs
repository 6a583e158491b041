//! Measuring pieces, and concluding from their sum.

use bytemuck::{cast_slice, pod_collect_to_vec};
use cutone_kernels::formula::depth::Depth;

use super::cut::{Parts, Piece, Position};
use super::moments::Moments;
use super::plan::{Measure, Plan, Side};
use super::planes::{Plane, on_host};
use super::tally::{Owner, Tally, Topic};
use crate::array::{DynArray, Samples};
use crate::dispatch::arrange;
use crate::ops::curves::CountInBins;
use crate::ops::form::{C, X, Y, Z};
use crate::ops::functions::{calc_hist, copy};
use crate::ops::{Backend, Description, MaskUse, Operation, Subject};
use crate::{Error, Result};

/// What the passes so far have found: the number of them, the records of the source's search and of the reference's, and
/// after the last pass a row for each part.
#[derive(Clone)]
pub struct Findings(Vec<u64>);

impl Findings {
    pub fn passes(&self) -> usize {
        self.0[0] as usize
    }

    pub fn as_bytes(&self) -> &[u8] {
        cast_slice(&self.0)
    }
}

/// A checked piece, along the common axes.
pub(super) struct Placed<'a> {
    backend: Backend<'a>,
    samples: Samples<'a>,
    pub mask: Option<Samples<'a>>,
    origin: Position,
}

impl Placed<'_> {
    /// Each of its `parts`, with the offset in the piece and the position in the whole.
    pub fn cut<'s>(&'s self, parts: &'s Parts) -> impl Iterator<Item = (Position, Position, Plane<'s>)> {
        parts.within(self.samples.strided.sizes.clone()).filter(|_| !self.samples.strided.is_empty()).map(
            |offset| {
                let at = self.origin.iter().zip(&offset).map(|(start, step)| start + step).collect();
                let mask = self.mask.as_ref().map(|mask| parts.view(mask, &offset));
                let plane =
                    Plane { backend: self.backend, samples: parts.view(&self.samples, &offset), mask };
                (offset, at, plane)
            },
        )
    }
}

impl Plan<'_> {
    /// Where the source's records, the reference's and the rows start in the findings.
    fn sections(&self) -> [usize; 3] {
        let after_source = 1 + self.source.search_words();
        [1, after_source, after_source + self.reference.as_ref().map_or(0, Side::search_words)]
    }

    pub fn first_findings(&self) -> Result<Findings> {
        let bytes = self.sections()[2].saturating_mul(8);
        bytemuck::try_zeroed_vec(self.sections()[2]).map(Findings).map_err(|()| Error::OutOfMemory { bytes })
    }

    pub fn findings_from(&self, bytes: &[u8]) -> Result<Findings> {
        let words: Vec<u64> = pod_collect_to_vec(bytes);
        let passes = words.first().map_or(usize::MAX, |&passes| passes as usize);
        let rows = if passes == self.passes() {
            self.source.parts.len().saturating_mul(self.row_words()?)
        } else {
            0
        };
        match passes <= self.passes()
            && bytes.len() == self.sections()[2].saturating_add(rows).saturating_mul(8)
        {
            true => Ok(Findings(words)),
            false => Err(Error::Unsupported {
                what: "resuming from the state of another operation or another whole",
            }),
        }
    }

    pub(super) fn records<'f>(&self, findings: &'f Findings, side: &Side) -> &'f [u64] {
        &findings.0[self.sections()[usize::from(side.is_reference)]..][..side.search_words()]
    }

    /// Zeros, if there is no search.
    pub(super) fn range(&self, findings: &Findings, side: &Side, at: &Position) -> [f64; 2] {
        side.search.as_ref().map_or([0.0; 2], |search| search.range(self.records(findings, side), at))
    }

    pub(super) fn rows<'f>(&self, findings: &'f Findings) -> Result<&'f [u64]> {
        Error::check_length("passes that are concluded", self.passes(), findings.passes())?;
        Ok(&findings.0[self.sections()[2]..])
    }

    fn next_pass(&self, findings: &Findings) -> Result<usize> {
        Error::check_limit("passes over the pieces", findings.passes() as u128 + 1, self.passes() as u64)
            .map(|()| findings.passes())
    }

    pub(super) fn place<'p>(
        &self,
        backend: Backend<'p>,
        side: &Side,
        piece: &Piece<'p>,
    ) -> Result<Placed<'p>> {
        let origin = side.whole.place(piece, self.needs_all_channels())?;
        if self.outline.mask.is_some() || self.outline.mask_use != MaskUse::Counting {
            let what = "giving a piece to an operation that has a mask of its own, or needs no pass,";
            return Err(Error::Unsupported { what });
        }
        let samples = side.whole.spread(piece.samples.samples());
        let mut placed = Placed { backend, samples, mask: None, origin };
        if let Some(mask) = piece.mask.filter(|_| !piece.samples.strided.is_empty()) {
            // Its axes are told as for any operation.
            let (roles, src, copying) = (&side.whole.roles, piece.samples, copy().masked(mask));
            let subject = Subject::of_array(roles, &src.strided)?;
            let outline = copying.outline(&subject)?;
            let result = Description::new(&outline, &subject, roles, &src.strided)?;
            let strided =
                arrange(&outline, (&subject, roles, src), (&result, None))?.parts[2].samples.strided.clone();
            placed.mask = Some(Samples { strided, ..mask.samples() });
        }
        Ok(placed)
    }

    pub fn measure(
        &self,
        backend: Backend<'_>,
        findings: &Findings,
        piece: &Piece<'_>,
        is_reference: bool,
    ) -> Result<Tally> {
        let side = if is_reference { self.reference.as_ref() } else { Some(&self.source) };
        let side = side
            .ok_or(Error::Unsupported { what: "a piece of a reference, for an operation that has none," })?;
        let (pass, placed, mut tally) =
            (self.next_pass(findings)?, self.place(backend, side, piece)?, Tally::default());
        if let Some(search) = side.search.as_ref().filter(|search| pass < search.passes()) {
            for (_, at, plane) in placed.cut(&side.planes) {
                search.measure(pass, self.records(findings, side), (&at, &plane), &mut tally)?;
            }
        } else if pass + 1 == self.passes() {
            for (_, at, part) in placed.cut(&side.parts).filter(|(_, at, _)| at[C] < self.toned_channels()) {
                self.measure_part(findings, side, (&at, &part), &mut tally)?;
            }
        }
        Ok(tally.sorted())
    }

    fn measure_part(
        &self,
        findings: &Findings,
        side: &Side,
        (at, part): (&Position, &Plane<'_>),
        tally: &mut Tally,
    ) -> Result<()> {
        let owner = Owner { index: side.parts.index(at), is_reference: side.is_reference };
        let count = |operation: &dyn Operation| part.count(&part.samples, operation);
        let counts = match self.measure {
            Measure::Nothing => Vec::new(),
            Measure::Moments => {
                Moments::of(owner.index, part)?.into_iter().for_each(|moments| tally.note_moments(moments));
                Vec::new()
            }
            Measure::Counts => count(self.operation)?,
            Measure::Values => count(&calc_hist())?,
            Measure::Bins(kind, bins) => {
                let ends = self.range(findings, side, at).map(f64::to_bits);
                let range: DynArray<'_> = on_host(&ends, Depth::F64, &[2, 1])?;
                count(&CountInBins { bins: (kind, bins), range: (&range).into() })?
            }
            Measure::Tiles => {
                count(&self.scene_at(part.backend, findings, at)?.count_tiles(&self.tile_origin(at)))?
            }
        };
        tally.note(owner, Topic::Bins, counts);
        Ok(())
    }

    /// A part's place in the scene of its tiles.
    pub(super) fn tile_origin(&self, at: &Position) -> [usize; 3] {
        [if self.source.parts.differ_along(Z) { 0 } else { at[Z] }, at[Y], at[X]]
    }

    pub fn conclude(&self, backend: Backend<'_>, findings: &Findings, tally: &Tally) -> Result<Findings> {
        let (pass, mut next) = (self.next_pass(findings)?, findings.clone());
        next.0[0] += 1;
        for (side, start) in [&self.source].into_iter().chain(&self.reference).zip(self.sections()) {
            if let Some(search) = side.search.as_ref().filter(|search| pass < search.passes()) {
                search.conclude(pass, &mut next.0[start..][..search.words()], side.whole.sizes(), tally);
            }
        }
        if next.passes() == self.passes() {
            let words = self.source.parts.len().saturating_mul(self.row_words()?);
            next.0
                .try_reserve_exact(words)
                .map_err(|_| Error::OutOfMemory { bytes: words.saturating_mul(8) })?;
            for at in self.source.parts.within(self.source.whole.sizes()) {
                let row = self.row(backend, &next, tally, &at)?;
                next.0.extend(row);
            }
        }
        Ok(next)
    }
}
