//! The calls of a folded task.

use smallvec::{SmallVec, smallvec};

use super::fold::{Channels, Fold};
use super::task::{Part, Slot, Task};
use crate::array::PerAxis;

use crate::layout::Layout;
use crate::ops::form::C;
use crate::ops::{Backend, Call, ChannelUse};
use crate::runtime::Region;

impl<'a> Task<'a> {
    fn images(&self, fold: &Fold) -> SmallVec<[Layout; 3]> {
        self.parts
            .iter()
            .map(|part| fold.image(self, part).expect("a part that does not fit has been copied"))
            .collect()
    }

    /// Those of a task that has only operands.
    ///
    /// # Safety
    /// Nothing writes them while they are in use.
    pub unsafe fn operands(&self, fold: &Fold) -> [Option<Region<'a>>; 3] {
        let mut operands = [None; 3];
        for (part, image) in self.parts.iter().zip(self.images(fold)) {
            if let Slot::Operand(index) = part.slot {
                // SAFETY: the image consists of the part's samples, and the caller vouches for the rest.
                operands[index] = Some(unsafe { part.samples.allocation.region(image) });
            }
        }
        operands
    }

    /// # Safety
    /// The destination may be written. It shares memory with no other part, unless the source is the same view, and nothing
    /// else uses it or writes the others. If calls share samples of it, each ends before the next is taken.
    pub unsafe fn calls(&self, backend: Backend<'a>, fold: &Fold) -> impl Iterator<Item = Call<'a>> {
        let (images, count) = (self.images(fold), fold.looped().map(|axis| self.sizes[axis]).product());
        (0..count).map(move |mut rest: usize| {
            let mut index: PerAxis<usize> = smallvec![0; self.sizes.len()];
            for axis in fold.looped() {
                (index[axis], rest) = (rest % self.sizes[axis], rest / self.sizes[axis]);
            }
            let image = |at: usize, channel: usize| {
                let part: &Part<'a> = &self.parts[at];
                let offset = |axis: usize| {
                    part.samples.strided.step(axis) * if axis == C { channel } else { index[axis] } as isize
                };
                let others = fold.looped().filter(|&axis| axis != C && part.follows(axis));
                let samples: isize = others.chain([C]).map(offset).sum();
                let bytes = samples * part.samples.strided.depth.bytes() as isize;
                (part.samples.allocation, images[at].at(images[at].address.wrapping_add_signed(bytes as i64)))
            };
            // SAFETY: the image consists of the part's samples, which the caller keeps from being written.
            let read =
                |at, channel| Some(image(at, channel)).map(|(memory, image)| unsafe { memory.region(image) });
            let is_axis = fold.channels == Channels::AsAxis;
            let (source, picked) = match &self.outline.channels {
                ChannelUse::Picked(picks) if is_axis => (0, picks[index[C]]),
                ChannelUse::Merged if index[C] > 0 => (index[C] + 1, 0),
                _ => (0, index[C]),
            };
            let (mut mask, mut operands) = (None, [None; 3]);
            // Planes that are merged one by one each become a source.
            let are_sources = is_axis && self.outline.channels == ChannelUse::Merged;
            for (at, part) in self.parts.iter().enumerate().take_while(|_| !are_sources) {
                match part.slot {
                    Slot::Mask => {
                        mask = read(at, index[C]).map(|mask| mask.in_turns(fold.turns(self, part).1))
                    }
                    Slot::Operand(place) => operands[place] = read(at, index[C]),
                    Slot::Source | Slot::Destination => {}
                }
            }
            let (memory, dst) = image(1, index[C]);
            let src = if self.is_overwritten(self.source()) { None } else { read(source, picked) };
            // SAFETY: the image consists of the destination's samples, which the caller lends to this call alone.
            let dst = unsafe { memory.region_mut(dst) };
            let call = Call {
                is_pooled: fold.is_pooled(self),
                first_channel: self.start[C] + index[C],
                position: self.outer.iter().map(|&axis| self.start[axis] + index[axis]).collect(),
                ..Call::new(backend, self.outline, (src, dst), mask, operands, self.all_channels)
            };
            call.in_planes(self.outline, [fold.planes(self.source()), fold.planes(self.destination())])
        })
    }
}
