//! A chain of tone steps with its operands.

use std::ops::Range;

use cutone_kernels::abi::adjust::equalizing_table_at;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::adjust::{Chain, Colors, Kind, MOST_STEPS, Step, mixes};
use cutone_kernels::formula::depth::Depth;

use super::Row;
use super::images::serving;
use crate::Result;
use crate::layout::PixelType;
use crate::runtime::Region;

#[derive(Clone, Copy)]
pub struct Adjustment<'a> {
    pub kind: Kind,
    /// Of a picture in this call, and how many leading ones are not alpha.
    pub channels: usize,
    pub toned_channels: usize,
    /// The frames of a picture.
    pub planes: usize,
    pub len: usize,
    /// The steps and the amounts of all pictures, unless there is a row for each.
    pub chain: Chain,
    pub amounts: [f64; MOST_STEPS as usize],
    pub step_rows: Option<Region<'a>>,
    pub amount_rows: Option<Region<'a>>,
    /// Selects the pixels that are measured.
    pub mask: Option<Region<'a>>,
    /// What each channel of the result is multiplied by, and what is then added. They repeat to fill four.
    pub lines: [[f32; 2]; MAX_CHANNELS],
}

impl Adjustment<'_> {
    /// The part that serves some `pictures`.
    pub fn serving(self, pictures: &Range<usize>) -> Result<Self> {
        let [step_rows, amount_rows, mask] =
            [self.step_rows, self.amount_rows, self.mask].map(|rows| serving(rows, pictures));
        Ok(Self { step_rows: step_rows?, amount_rows: amount_rows?, mask: mask?, ..self })
    }

    /// The most that any picture can need. Leaving a step out never adds one.
    pub fn most_passes(&self) -> usize {
        match self.step_rows {
            Some(_) if self.kind.depth == Depth::U8 && self.kind.colors != Colors::Rgb => self.len.min(1),
            Some(_) => self.len,
            None => self.chain.passes(self.kind).count(),
        }
    }

    /// Whether bytes become bytes by one table, which their counts decide. The steps and the amounts are those of all pictures.
    pub fn is_one_table(&self, result: Depth) -> bool {
        let is_counted = |step| !mixes(step) && !self.kind.measures_gray(step);
        (self.kind.depth, result, self.planes) == (Depth::U8, Depth::U8, 1)
            && self.step_rows.or(self.amount_rows).is_none()
            && self.chain.steps().all(|(_, step)| is_counted(step))
            && self.most_passes() == 1
    }

    /// A picture's scratch for what the passes find.
    pub fn measured(&self) -> Row {
        let may_equalize =
            self.step_rows.is_some() || self.chain.steps().any(|(_, step)| step == Step::Equalize);
        let tables = if may_equalize { self.len as u32 } else { 0 };
        Row(equalizing_table_at(tables, 0, self.channels as u32) as usize / 4, PixelType::WORDS)
    }
}
