//! One piece of an operation's work: images that have passed every check.
#![allow(missing_debug_implementations, reason = "callers cannot name this type")]

use std::array;

use cutone_kernels::formula::MAX_CHANNELS;

use super::backend::Backend;
use super::outline::{ChannelUse, MaskUse, Outline};
use crate::Shape;
use crate::array::PerAxis;
use crate::job::{Source, Target};
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};

/// An image is one call. An array may be several, each with some of its channels and pictures.
pub struct Call<'a> {
    pub(crate) backend: Backend<'a>,
    pub(crate) target: Target<'a>,
    pub(crate) count_mask: Option<Region<'a>>,
    /// In the outline's order, each with a frame for each picture or one for all.
    pub(crate) operands: [Option<Region<'a>>; 3],
    /// How many frames of the source and of the destination make a picture.
    pub(crate) planes: [usize; 2],
    /// All frames are counted as one.
    pub(crate) is_pooled: bool,
    /// Which of the caller's channels it starts with, and how many the caller's source has.
    pub(crate) first_channel: usize,
    pub(crate) all_channels: usize,
    /// How many of those are not alpha.
    pub(crate) all_toned_channels: usize,
    /// Where it starts along each of an array's axes of pictures and slices.
    pub(crate) position: PerAxis<usize>,
}

impl<'a> Call<'a> {
    /// With the source's first channels and pictures, of which it has `all_channels`. There is no `src` in place.
    pub(crate) fn new(
        backend: Backend<'a>,
        outline: &Outline<'_>,
        (src, dst): (Option<Region<'a>>, RegionMut<'a>),
        mask: Option<Region<'a>>,
        operands: [Option<Region<'a>>; 3],
        all_channels: usize,
    ) -> Self {
        Self {
            backend,
            target: Target {
                src,
                write_mask: mask.filter(|_| outline.mask_use != MaskUse::Counting),
                blanks: outline.mask_use == MaskUse::Blanking,
                ..Target::in_place(dst)
            },
            count_mask: mask.filter(|_| outline.mask_use == MaskUse::Counting),
            operands,
            planes: outline.planes,
            is_pooled: outline.joins_pictures,
            first_channel: 0,
            all_channels,
            all_toned_channels: outline.toned_channels,
            position: PerAxis::new(),
        }
    }

    /// With so many [`planes`](Self::planes).
    pub(crate) fn in_planes(self, outline: &Outline<'_>, planes: [usize; 2]) -> Self {
        let of_functor = if outline.channels == ChannelUse::ByNumbers { planes[0] } else { 1 };
        Self { planes, target: Target { planes: of_functor, ..self.target }, ..self }
    }

    /// The source's.
    pub(super) fn pixel_type(&self) -> PixelType {
        self.target.src().pixel_type
    }

    /// The source's.
    pub(super) fn shape(&self) -> Shape {
        self.target.src().shape
    }

    pub(super) fn result(&self) -> PixelType {
        self.target.dst.pixel_type
    }

    /// The `value` for each of its channels, which are named as the caller counts them. They repeat to fill four.
    pub(super) fn per_channel<T>(&self, value: impl Fn(usize) -> T) -> [T; MAX_CHANNELS] {
        let channels = self.pixel_type().channels * self.target.planes;
        array::from_fn(|channel| value(self.first_channel + channel % channels))
    }

    /// Its part of a list with one value for all of the caller's channels, or one for each.
    pub(super) fn listed<T: Copy>(&self, values: &[T]) -> [T; MAX_CHANNELS] {
        self.per_channel(|channel| values[channel % values.len()])
    }

    /// How many of its leading channels are not alpha.
    pub(super) fn toned_channels(&self) -> usize {
        self.all_toned_channels.saturating_sub(self.first_channel).min(self.pixel_type().channels)
    }

    /// The pixels to count, and a destination that is no image.
    pub(super) fn into_counted(self) -> (Source<'a>, RegionMut<'a>) {
        let pixels = self.target.src.expect("only an image is written in place");
        (Source { pixels, count_mask: self.count_mask, is_pooled: self.is_pooled }, self.target.dst)
    }
}
