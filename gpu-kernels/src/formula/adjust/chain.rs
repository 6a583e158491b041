//! A picture's steps, and the passes over its pixels that they need.

use core::ops::Range;

use bytemuck::{Contiguous, Pod, Zeroable};

use super::{Kind, Step, is_measured, mixes};
use crate::formula::depth::Depth;

pub const MOST_STEPS: u32 = 8;

/// What a pass measures. Only bytes have two at once: the sum and the counts.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// Of the gray.
    pub sum: bool,
    pub extremes: bool,
    pub counts: bool,
}

/// Four bits for each step, with the first lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Chain(pub u32);

impl Chain {
    /// With a `step` at an `index` that had none.
    #[inline(always)]
    pub fn with(self, index: u32, step: Step) -> Self {
        Self(self.0 | (step as u32) << (4 * index))
    }

    #[inline(always)]
    pub fn step(self, index: u32) -> Step {
        // The bound spares kernels a branch.
        Step::from_integer(((self.0 >> (4 * index) & 0xf) as u8).min(Step::MAX_VALUE)).unwrap_or(Step::None)
    }

    /// Only the steps at some `indices`.
    #[inline(always)]
    pub fn between(self, indices: Range<u32>) -> Self {
        Self(self.0 & ((1u64 << (4 * indices.end)) - (1 << (4 * indices.start))) as u32)
    }

    /// Each step that changes something, with its index.
    #[inline(always)]
    pub fn steps(self) -> impl Iterator<Item = (u32, Step)> {
        let mut rest = self;
        core::iter::from_fn(move || {
            let index = (rest.0 != 0).then(|| rest.take_first().0)?;
            Some((index, self.step(index)))
        })
    }

    /// Removes the first step, which there must be. Returns its index and its number.
    #[inline(always)]
    pub fn take_first(&mut self) -> (u32, u32) {
        let shift = self.0.trailing_zeros() & 28;
        let number = self.0 >> shift & 0xf;
        self.0 ^= number << shift;
        (shift / 4, number)
    }

    #[inline(always)]
    pub fn mixes(self) -> bool {
        self.steps().any(|(_, step)| mixes(step))
    }

    /// Keeps only the last of each run of steps that do not mix. For bytes, its table stands for the whole run.
    #[inline(always)]
    pub fn fused(self) -> Self {
        let (mut kept, mut last_of_run) = (self, 0);
        for (index, step) in self.steps() {
            kept.0 &= if mixes(step) { !0 } else { !last_of_run };
            last_of_run = if mixes(step) { 0 } else { 0xf << (4 * index) };
        }
        kept
    }

    /// The steps that the first pass over the pixels from an `index` on serves, or none, at the chain's end. A pass measures the
    /// picture as it is before the first of them. The counts of bytes can be carried through tables, and so serve later steps too.
    #[inline(always)]
    pub fn pass_from(self, kind: Kind, index: u32) -> Range<u32> {
        let mut pass = MOST_STEPS..MOST_STEPS;
        for (index, step) in self.between(index..MOST_STEPS).steps() {
            if !pass.is_empty() && (kind.depth != Depth::U8 || mixes(step) || kind.measures_gray(step)) {
                break;
            }
            if is_measured(step) {
                pass = pass.start.min(index)..index + 1;
            }
        }
        pass
    }

    pub fn passes(self, kind: Kind) -> impl Iterator<Item = Range<u32>> {
        core::iter::successors(Some(self.pass_from(kind, 0)), move |pass| {
            Some(self.pass_from(kind, pass.end))
        })
        .take_while(|pass| !pass.is_empty())
    }

    #[inline(always)]
    pub fn wanted(self, kind: Kind, pass: &Range<u32>) -> Wanted {
        let step = self.step(pass.start % MOST_STEPS);
        match (kind.depth, kind.measures_gray(step)) {
            (Depth::U8, sum) => Wanted { sum, extremes: false, counts: !sum || pass.end > pass.start + 1 },
            _ => Wanted {
                sum: step == Step::Contrast,
                extremes: step == Step::Autocontrast,
                counts: step == Step::Equalize,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::super::Colors;
    use super::Step::*;
    use super::*;

    fn chain(steps: &[Step]) -> Chain {
        (0..).zip(steps).fold(Chain::default(), |chain, (index, &step)| chain.with(index, step))
    }

    #[test]
    fn a_run_of_tables_is_its_last() {
        let fused = chain(&[Gamma, None, Invert, Hue, Saturation, Equalize, Contrast, Posterize]).fused();
        assert_eq!(fused, chain(&[None, None, Invert, Hue, Saturation, None, None, Posterize]));
    }

    #[test]
    fn only_mixing_costs_bytes_another_pass() {
        let passes = |steps: &[Step], depth, colors| {
            let passes = chain(steps).passes(Kind { depth, colors });
            passes.map(|pass| (pass.start, pass.end)).collect::<Vec<_>>()
        };
        let tables = [Gamma, Autocontrast, Invert, Contrast, Equalize, Invert];
        assert_eq!(passes(&tables, Depth::U8, Colors::Gray), [(1, 5)]);
        assert_eq!(passes(&tables, Depth::U8, Colors::Rgb), [(1, 2), (3, 5)]);
        assert_eq!(passes(&tables, Depth::F32, Colors::Gray), [(1, 2), (3, 4), (4, 5)]);
        assert_eq!(passes(&[Hue, Equalize, Hue, Equalize], Depth::U8, Colors::Rgb), [(1, 2), (3, 4)]);
        assert_eq!(passes(&[Hue, Gamma, Saturation], Depth::U8, Colors::Rgb), []);
    }
}
