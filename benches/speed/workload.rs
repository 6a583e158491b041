//! A call and the buffers that it rotates through.

use anyhow::Result;
use cutone::{Histogram, HostView, Image, Pixel, Rect, Shape, Stream, View, ViewMut};

use crate::pictures::{Input, Pictures};

/// On a GPU, inputs rotate through this much memory, so that no call finds its own in the L2 cache.
const ROTATION_BYTES: usize = 256 << 20;

pub struct Workload<'a> {
    pub slots: usize,
    /// Queues one call on a slot's buffers.
    pub call: Box<dyn FnMut(usize) -> cutone::Result<()> + 'a>,
}

impl<'a> Workload<'a> {
    pub fn new(slots: usize, call: impl FnMut(usize) -> cutone::Result<()> + 'a) -> Self {
        Self { slots, call: Box::new(call) }
    }
}

pub struct Setup<'a> {
    pub stream: &'a Stream,
    pub pictures: &'a Pictures,
    pub input: Input,
    /// What every height is multiplied by.
    pub taller: usize,
}

/// An input in as many copies as rotation needs.
pub struct Copies<P: Pixel> {
    parents: Vec<Image<P>>,
    rect: Rect,
}

impl<P: Pixel> Copies<P> {
    pub fn slots(&self) -> usize {
        self.parents.len()
    }

    pub fn view(&self, slot: usize) -> cutone::Result<View<'_, P>> {
        self.parents[slot].view(self.rect)
    }
}

impl<'a> Setup<'a> {
    pub fn taller(&self, shape: Shape) -> Shape {
        Shape { height: shape.height * self.taller, ..shape }
    }

    /// How many copies of an input of so many `bytes` rotate.
    pub fn slots(&self, bytes: usize) -> usize {
        if self.stream.device().cuda_ordinal().is_some() { ROTATION_BYTES.div_ceil(bytes) } else { 1 }
    }

    /// `draw` makes the pixels.
    pub fn copies<P: Pixel>(
        &self,
        shape: Shape,
        draw: impl Fn(&Pictures, Input, Shape) -> Vec<P>,
    ) -> Result<Copies<P>> {
        let (stream, shape) = (self.stream, self.taller(shape));
        let pixels = draw(self.pictures, self.input, shape);
        let rect = Rect::new(usize::from(self.input == Input::View), 0, shape.width, shape.height);
        let mut parent = stream.zeros(Shape { width: rect.x + shape.width, ..shape })?;
        stream.upload_into(HostView::new(&pixels, shape)?, parent.view_mut(rect)?)?;
        let slots = self.slots(size_of_val(&pixels[..]));
        Ok(Copies { parents: (0..slots).map(|_| stream.copy(&parent)).collect::<Result<_, _>>()?, rect })
    }

    /// `call` gets the slot, its source and a destination of the same shape.
    pub fn transform<P: Pixel, Q: Pixel>(
        &self,
        src: Copies<P>,
        mut call: impl FnMut(usize, View<'_, P>, ViewMut<'_, Q>) -> cutone::Result<()> + 'a,
    ) -> Result<Workload<'a>> {
        let (slots, shape) = (src.slots(), src.view(0)?.shape());
        let mut dst: Vec<Image<Q>> =
            (0..slots).map(|_| self.stream.zeros(shape)).collect::<Result<_, _>>()?;
        Ok(Workload::new(slots, move |slot| call(slot, src.view(slot)?, dst[slot].as_view_mut())))
    }

    /// Every slot writes the same small `result`.
    pub fn reduce<P: Pixel, R: 'a>(
        &self,
        src: Copies<P>,
        mut result: R,
        call: impl Fn(View<'_, P>, &mut R) -> cutone::Result<()> + 'a,
    ) -> Result<Workload<'a>> {
        Ok(Workload::new(src.slots(), move |slot| call(src.view(slot)?, &mut result)))
    }

    pub fn count<P: Pixel>(
        &self,
        src: Copies<P>,
        bins: usize,
        call: impl Fn(View<'_, P>, &mut Histogram) -> cutone::Result<()> + 'a,
    ) -> Result<Workload<'a>> {
        let (slots, bins) = (src.slots(), vec![bins; P::CHANNELS]);
        let mut dst: Vec<_> =
            (0..slots).map(|_| Histogram::zeros(self.stream, &bins, 1)).collect::<Result<_, _>>()?;
        Ok(Workload::new(slots, move |slot| call(src.view(slot)?, &mut dst[slot])))
    }
}
