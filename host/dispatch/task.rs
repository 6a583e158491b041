//! The arrays of a call, along common axes.

use std::ops::Range;

use crate::array::{PerAxis, Samples};
use crate::ops::form::{C, PICTURES, X, Y, Z};
use crate::ops::{ChannelUse, Form, Outline, Reach};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Source,
    Destination,
    Mask,
    Operand(usize),
}

/// One of the arrays. Along an axis that it [follows](Self::follows), it has the task's size or one sample for all.
#[derive(Clone)]
pub struct Part<'a> {
    pub name: &'static str,
    pub slot: Slot,
    pub form: Form,
    pub samples: Samples<'a>,
    /// For an operand that is an array, the common axis of each of its own. Further leading ones have one index.
    pub axes: PerAxis<usize>,
    /// As an image it can have only one channel.
    pub is_plane: bool,
}

impl Part<'_> {
    pub fn follows(&self, axis: usize) -> bool {
        match axis {
            X | Y => self.form.is_image(),
            Z => !matches!(self.form, Form::Reference | Form::Whole(_)),
            _ => true,
        }
    }

    pub fn size(&self, axis: usize) -> usize {
        self.samples.strided.sizes[axis]
    }

    pub fn varies_along(&self, axis: usize) -> bool {
        self.follows(axis) && self.size(axis) > 1
    }
}

/// What an axis can become in a call. They are sorted in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// Rows or columns.
    Inner,
    /// Anything.
    Free,
    /// Frames, together with all others of its kind and no further ones.
    Stacked,
    /// Frames, or separate calls.
    Outer,
    /// Separate calls.
    Looped,
}

#[derive(Clone)]
pub struct Task<'a> {
    pub outline: &'a Outline<'a>,
    /// The source comes first and the destination second, if it has them.
    pub parts: Vec<Part<'a>>,
    /// The channels are those of a result that is an image, and otherwise the source's.
    pub sizes: PerAxis<usize>,
    /// Where it lies in the caller's arrays.
    pub start: PerAxis<usize>,
    /// The axes of pictures and slices, in the source's order.
    pub outer: PerAxis<usize>,
    /// Those of the caller's source.
    pub all_channels: usize,
}

impl<'a> Task<'a> {
    pub fn source(&self) -> &Part<'a> {
        &self.parts[0]
    }

    pub fn destination(&self) -> &Part<'a> {
        &self.parts[1]
    }

    /// How far apart the source's samples lie along an axis, or an axis's place in a sequence.
    pub fn distance(&self, axis: usize) -> usize {
        match self.outer.iter().rev().position(|&outer| outer == axis) {
            Some(place) if self.outline.is_sequence => place,
            _ if self.outline.is_sequence => 0,
            _ => self.source().samples.strided.step(axis).unsigned_abs().wrapping_sub(1),
        }
    }

    /// That of channels holds where they are taken one by one.
    pub fn freedom(&self, axis: usize) -> Freedom {
        let Outline { reach, channels, joins_pictures, is_sequence, .. } = self.outline;
        let is_joined = match axis {
            C if *channels == ChannelUse::Alike => false,
            C if matches!(channels, ChannelUse::Joined(_)) => true,
            C => return Freedom::Looped,
            _ => axis < PICTURES || *joins_pictures,
        };
        let has_own_rows = |part: &Part<'_>| !part.form.is_image() && part.varies_along(axis);
        match reach {
            Reach::Pixel if axis >= PICTURES && is_joined => Freedom::Stacked,
            Reach::Pixel if self.parts.iter().any(has_own_rows) => Freedom::Outer,
            Reach::Pixel => Freedom::Free,
            Reach::Counts | Reach::PooledCounts if is_joined => Freedom::Inner,
            Reach::Tiles | Reach::Stack if axis == X || axis == Y => Freedom::Inner,
            Reach::Stack if is_joined => Freedom::Stacked,
            Reach::Stack => Freedom::Looped,
            Reach::Tiles if *is_sequence && self.outer.last() != Some(&axis) => Freedom::Looped,
            Reach::Counts | Reach::PooledCounts | Reach::Tiles => Freedom::Outer,
        }
    }

    /// Whether the two halves of an axis can be done one after the other.
    pub fn can_cut(&self, axis: usize) -> bool {
        let are_apart = matches!(
            self.outline.channels,
            ChannelUse::Alike | ChannelUse::Apart | ChannelUse::ByNumbers | ChannelUse::OneByOne
        );
        (axis != C || are_apart)
            && self.sizes[axis] > 1
            && !matches!(self.freedom(axis), Freedom::Inner | Freedom::Stacked)
            && (self.destination().varies_along(axis) || self.outline.accumulates)
    }

    pub fn piece(&self, axis: usize, range: Range<usize>) -> Self {
        let mut piece = self.clone();
        for part in piece.parts.iter_mut().filter(|part| part.varies_along(axis)) {
            part.samples.strided.narrow(axis, range.clone());
        }
        (piece.start[axis], piece.sizes[axis]) = (self.start[axis] + range.start, range.len());
        piece
    }

    /// Whether another part is the same view as the destination.
    pub fn is_overwritten(&self, part: &Part<'_>) -> bool {
        let is_same = |dst: &Part<'_>| {
            part.samples.strided.is_same_view(&dst.samples.strided)
                && std::ptr::eq(part.samples.context(), dst.samples.context())
        };
        part.slot != Slot::Destination
            && self.parts.get(1).is_some_and(|dst| dst.slot == Slot::Destination && is_same(dst))
    }
}
