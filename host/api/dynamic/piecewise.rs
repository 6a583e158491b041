//! An operation on an array that is seen in pieces.

use std::fmt;

use super::{Depth, Description, DynArray, Operation, Piece, Tally};
use crate::pieces::{Findings, Plan};
use crate::{Result, Stream};

/// Any tone operation or measure of an array that is too large to be seen at once, with the bytes of the call on the whole.
///
/// In each of a few [passes](Self::passes), [measure](Self::measure) every piece, add the tallies, and
/// [conclude](Self::conclude). Then take a measure's [result](Self::result), or [apply](Self::apply_into) a tone operation to
/// each piece. Pieces may have any shapes and come in any order, on any devices. The whole may have more than 2^32 pixels.
///
/// ```
/// use cutone::dynamic::{self, Depth, DynArray, Piece, Piecewise, Tally};
/// # let stream = cutone::Device::cpu().stream()?;
///
/// let (top, bottom) = ([0.5f32, 9.0, 2.0], [7.0f32, f32::NAN, 1.0]);
/// let rows = [DynArray::from_slice(&top, &[1, 3])?, DynArray::from_slice(&bottom, &[1, 3])?];
/// let pieces = [Piece::new(&rows[0], &[0, 0]), Piece::new(&rows[1], &[1, 0])];
///
/// let median = dynamic::percentiles(&[50.0]);
/// let mut whole = Piecewise::new(&median, &[2, 3], None, Depth::F32)?;
/// for _ in 0..whole.passes() {
///     let tally: cutone::Result<Tally> = pieces.iter().map(|piece| whole.measure(&stream, piece)).sum();
///     whole.conclude(&stream, &tally?)?;
/// }
/// assert_eq!(whole.result()?, 2f32.to_le_bytes());
/// # Ok::<(), cutone::Error>(())
/// ```
///
/// A mask goes with each [`Piece`], and not with the operation. Of the reference of a match only the shape and the depth are
/// used, and [its pieces](Self::measure_reference) are measured too. Other operands are those of the whole.
pub struct Piecewise<'a> {
    plan: Plan<'a>,
    findings: Findings,
}

impl<'a> Piecewise<'a> {
    /// For a whole of this `shape`, [`layout`](DynArray::with_layout) and `depth`. It checks the settings and the operands,
    /// and reads nothing.
    ///
    /// # Errors
    /// Also if the operation is a video's or a stage of CLAHE.
    pub fn new(
        operation: &'a dyn Operation,
        shape: &[usize],
        layout: Option<&str>,
        depth: Depth,
    ) -> Result<Self> {
        let plan = Plan::new(operation, shape, layout, depth)?;
        Ok(Self { findings: plan.first_findings()?, plan })
    }

    /// How often each piece is measured. With 0, the operation's ordinary calls serve.
    pub fn passes(&self) -> usize {
        self.plan.passes()
    }

    /// The result for the whole. Counts are of `i64` if a picture has 2^31 pixels or more.
    pub fn describe(&self) -> &Description {
        &self.plan.result
    }

    /// What a piece adds to the current pass. It waits for the `stream`.
    ///
    /// # Errors
    /// The piece does not lie in the whole, or all passes are concluded.
    pub fn measure(&self, stream: &Stream, piece: &Piece<'_>) -> Result<Tally> {
        self.plan.measure(stream.backend(), &self.findings, piece, false)
    }

    /// [`measure`](Self::measure) for a piece of the reference of a match, with all the source's axes. It reads the piece only
    /// in the passes that [need it](Self::reads_reference).
    pub fn measure_reference(&self, stream: &Stream, piece: &Piece<'_>) -> Result<Tally> {
        self.plan.measure(stream.backend(), &self.findings, piece, true)
    }

    /// Ends a pass with the sum of its tallies.
    pub fn conclude(&mut self, stream: &Stream, tally: &Tally) -> Result<()> {
        self.plan.conclude(stream.backend(), &self.findings, tally).map(|next| self.findings = next)
    }

    /// After the last pass, the bytes of a measure's result in index order.
    pub fn result(&self) -> Result<Vec<u8>> {
        self.plan.result_bytes(&self.findings)
    }

    /// After the last pass, writes a piece's part of the result of a tone operation. `dst` has the piece's shape.
    pub fn apply_into(&self, stream: &Stream, piece: &Piece<'_>, dst: &mut DynArray<'_>) -> Result<()> {
        self.plan.apply(stream.backend(), &self.findings, piece, dst)
    }

    /// What has been concluded so far, for another process of the same release to [resume](Self::resume) from.
    pub fn state(&self) -> &[u8] {
        self.findings.as_bytes()
    }

    /// Goes on from the [`state`](Self::state) of an equal one.
    pub fn resume(&mut self, state: &[u8]) -> Result<()> {
        self.plan.findings_from(state).map(|findings| self.findings = findings)
    }
}

/// # For schedulers
impl Piecewise<'_> {
    /// The whole's [roles](DynArray::roles).
    pub fn roles(&self) -> String {
        self.plan.roles().letters()
    }

    /// Whether the result has a pixel for each of the source's.
    pub fn is_image(&self) -> bool {
        self.plan.is_image()
    }

    /// Whether this pass, counted from 0, measures the reference of a match.
    pub fn reads_reference(&self, pass: usize) -> bool {
        self.plan.reads_reference(pass)
    }

    /// Whether a piece must have every channel, as for colour and histograms.
    pub fn needs_all_channels(&self) -> bool {
        self.plan.needs_all_channels()
    }

    /// For each of the whole's axes, whether blocks along it need nothing of each other, and so can be wholes of their own.
    pub fn separate_axes(&self) -> Vec<bool> {
        self.plan.separate_axes()
    }

    /// For each of the result's axes, the whole's axis that it follows, if any.
    pub fn result_axes(&self) -> Vec<Option<usize>> {
        self.plan.result_axes()
    }

    /// The same for an array that is the operation's mask or one of its operands, and `None` for any other.
    pub fn operand_axes(&self, operand: &DynArray<'_>) -> Result<Option<Vec<Option<usize>>>> {
        self.plan.operand_axes(operand)
    }
}

impl fmt::Debug for Piecewise<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Piecewise after {} of {} passes", self.findings.passes(), self.passes())
    }
}
