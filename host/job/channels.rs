//! Moving channels between interleaved and planar images.

use std::ops::Deref;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::Linear;

use crate::layout::Layout;
use crate::runtime::{Region, RegionMut};

/// The channels of a batch: interleaved in one image, stacked as its frames, or in an image each.
#[derive(Clone, Copy)]
pub struct Channels<R> {
    pub images: [Option<R>; MAX_CHANNELS],
    /// How many frames of the image make one of the batch.
    pub stacked: usize,
}

impl<R: Deref<Target = Layout>> Channels<R> {
    pub fn interleaved(image: R) -> Self {
        Self::stacked(image, 1)
    }

    pub fn stacked(image: R, stacked: usize) -> Self {
        Self { images: [Some(image), None, None, None], stacked }
    }

    /// One to four images of one channel.
    pub fn separate(images: impl IntoIterator<Item = R>) -> Self {
        let mut images = images.into_iter();
        Self { images: std::array::from_fn(|_| images.next()), stacked: 1 }
    }

    pub fn layouts(&self) -> impl Iterator<Item = &Layout> + Clone {
        self.images.iter().flatten().map(|image| &**image)
    }

    /// The images differ at most in their frames and strides.
    pub fn first(&self) -> &Layout {
        self.layouts().next().expect("there is at least one channel")
    }
}

pub struct Regrouping<'a> {
    /// `None` in place.
    pub src: Option<Channels<Region<'a>>>,
    pub dst: Channels<RegionMut<'a>>,
    /// The source's channel for each of the destination's.
    pub picks: [usize; MAX_CHANNELS],
    /// For each channel of the destination. Without it, samples are copied.
    pub linear: Option<Linear<f32>>,
}

impl<'a> Regrouping<'a> {
    /// Copies the channels in their order.
    pub fn copying(src: Option<Channels<Region<'a>>>, dst: Channels<RegionMut<'a>>) -> Self {
        Self { src, dst, picks: [0, 1, 2, 3], linear: None }
    }
}
