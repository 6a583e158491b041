//! An image as a view inside a poisoned parent.

use bytemuck::{cast_slice, cast_slice_mut};
use cutone::{Image, Pixel, Rect, Shape, Stream, View, ViewMut};

pub const POISON: u8 = 0xcd;

pub struct Framed<P: Pixel> {
    parent: Image<P>,
    rect: Rect,
}

/// The bytes of the parent that hold each row of the view.
fn rows(parent: Shape, rect: Rect, pixel_bytes: usize) -> Vec<std::ops::Range<usize>> {
    let starts = (0..parent.frames).flat_map(|frame| {
        (0..rect.height).map(move |y| (frame * parent.height + rect.y + y) * parent.width + rect.x)
    });
    starts.map(|start| start * pixel_bytes..(start + rect.width) * pixel_bytes).collect()
}

impl<P: Pixel> Framed<P> {
    /// The parent has `left` more columns and `top` more rows before the view, and as many after it.
    pub fn new(stream: &Stream, pixels: &[P], shape: impl Into<Shape>, (left, top): (usize, usize)) -> Self {
        let shape = shape.into();
        let rect = Rect::new(left, top, shape.width, shape.height);
        let parent = Shape { width: shape.width + 2 * left, height: shape.height + 2 * top, ..shape };
        let mut all = vec![P::zeroed(); parent.width * parent.height * parent.frames];
        let bytes: &mut [u8] = cast_slice_mut(&mut all);
        bytes.fill(POISON);
        assert_eq!(pixels.len(), shape.width * shape.height * shape.frames);
        for (row, pixels) in rows(parent, rect, size_of::<P>()).into_iter().zip(pixels.chunks(shape.width)) {
            bytes[row].copy_from_slice(cast_slice(pixels));
        }
        Self { parent: super::upload(stream, &all, parent), rect }
    }

    /// A destination that is poisoned too.
    pub fn poisoned(stream: &Stream, shape: impl Into<Shape>, margins: (usize, usize)) -> Self {
        let (shape, pixel) = (shape.into(), bytemuck::pod_read_unaligned(&[POISON; 32][..size_of::<P>()]));
        Self::new(stream, &vec![pixel; shape.width * shape.height * shape.frames], shape, margins)
    }

    pub fn view(&self) -> View<'_, P> {
        self.parent.view(self.rect).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, P> {
        self.parent.view_mut(self.rect).unwrap()
    }

    /// The view's pixels. Fails if any byte around them has changed.
    #[track_caller]
    pub fn read(&self, stream: &Stream) -> Vec<P> {
        let mut all = stream.download(&self.parent).unwrap();
        let (bytes, mut pixels): (&mut [u8], _) = (cast_slice_mut(&mut all), Vec::new());
        for row in rows(self.parent.shape(), self.rect, size_of::<P>()) {
            pixels.extend_from_slice(cast_slice(&bytes[row.clone()]));
            bytes[row].fill(POISON);
        }
        let changed = bytes.iter().position(|&byte| byte != POISON);
        assert_eq!(changed, None, "a byte outside {} of {:?} has changed", self.rect, self.parent);
        pixels
    }
}
