//! Statistics of a whole from those of its pieces.

use bytemuck::{Pod, Zeroable, cast};
use cutone_kernels::formula::depth::{Depth, Depths};

use super::planes::Plane;
use crate::Result;

/// Those of one piece's part of a plane. They are merged only at the end and in order, so that no sum depends on a schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    pub plane: u64,
    /// The bits of the six results, and of what the sum has lost to rounding.
    numbers: [u64; 7],
}

impl Moments {
    pub fn of(index: usize, plane: &Plane<'_>) -> Result<Option<Self>> {
        let [count, least, greatest, sum, mean, deviation] = plane.statistics(&plane.samples)?;
        let mut lost = 0.0;
        if let depth @ (Depth::U32 | Depth::I32) = plane.samples.strided.depth
            && sum.abs() >= 2f64.powi(f64::MANTISSA_DIGITS as i32)
        {
            let sum_of =
                |offset, half| Ok::<_, crate::Error>(plane.statistics(&plane.bits(offset, half))?[3] as i128);
            let high = sum_of(2, if depth == Depth::I32 { Depth::I16 } else { Depth::U16 })?;
            lost = ((high << 16) + sum_of(0, Depth::U16)? - sum as i128) as f64;
        }
        let numbers = cast([count, least, greatest, sum, mean, deviation, lost]);
        Ok((count > 0.0).then_some(Self { plane: index as u64, numbers }))
    }

    pub fn merged(pieces: &[Self], depth: Depth) -> [f64; 6] {
        if pieces.is_empty() {
            return [0.0; 6];
        }
        let each = |index: usize| pieces.iter().map(move |piece| f64::from_bits(piece.numbers[index]));
        let (count, least, greatest) =
            (each(0).sum(), each(1).fold(f64::MAX, f64::min), each(2).fold(f64::MIN, f64::max));
        let sum = match Depths::FLOATS.contains(depth) {
            true => each(3).sum(),
            false => each(3).chain(each(6)).fold(0i128, |sum, part| sum.saturating_add(part as i128)) as f64,
        };
        // Distances from one piece's mean keep the digits that a large offset would take.
        let centre = each(4).next().unwrap_or_default();
        let shift: f64 = each(0).zip(each(4)).map(|(own, mean)| own / count * (mean - centre)).sum();
        let squares =
            each(4).zip(each(5)).map(|(mean, deviation)| (mean - centre - shift).powi(2) + deviation.powi(2));
        let variance: f64 = each(0).zip(squares).map(|(own, square)| own / count * square).sum();
        [count, least, greatest, sum, sum / count, variance.sqrt()]
    }
}
