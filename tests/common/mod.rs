//! The support module of every test program: devices, seeded data and assertions.
#![allow(dead_code, unused_imports, reason = "each program uses a part")]

mod assertions;
pub mod devices;
mod framed;
mod patches;
pub mod random;

pub use assertions::{assert_same, assert_says, assert_statistics};
use cutone::{HostView, Image, Pixel, Shape, Stream};
pub use devices::streams;
pub use framed::{DynFramed, Framed};
pub use patches::through_stages;
pub use random::noise;

pub fn upload<P: Pixel>(stream: &Stream, pixels: &[P], shape: impl Into<Shape>) -> Image<P> {
    stream.upload(HostView::new(pixels, shape).unwrap()).unwrap()
}

pub fn pixel_count(shape: Shape) -> usize {
    shape.width * shape.height * shape.frames
}

pub fn noisy_image(stream: &Stream, seed: usize, shape: Shape) -> Image<u8> {
    upload(stream, &noise(seed, pixel_count(shape)), shape)
}

pub fn inverted(pixels: &[u8]) -> Vec<u8> {
    pixels.iter().map(|pixel| !pixel).collect()
}
