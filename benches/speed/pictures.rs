//! The inputs, which are those of `benches/peers/pictures.py`.

use std::array;

use anyhow::Result;
use clap::ValueEnum;
use cutone::Shape;
use image::{GrayImage, RgbImage};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Input {
    Photo,
    Noise,
    Flat,
    /// The photo, starting one pixel into a wider image.
    View,
}

pub struct Pictures {
    camera: GrayImage,
    coffee: RgbImage,
}

/// Bits that look random and depend only on the arguments.
fn noise(index: usize, channel: usize) -> u64 {
    let mixed = ((4 * index + channel) as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// Calls `pixel(index, x, y)` for every pixel of every frame. The frames of a batch lie side by side in the tiled
/// picture, 16 to a row, so that small ones show different parts of it.
fn draw<P: Send>(shape: Shape, pixel: impl Fn(usize, usize, usize) -> P + Sync) -> Vec<P> {
    let Shape { width, height, frames } = shape;
    (0..width * height * frames)
        .into_par_iter()
        .map(|index| {
            let (frame, x, y) = (index / (width * height), index % width, index / width % height);
            pixel(index, frame % 16 * width + x, frame / 16 * height + y)
        })
        .collect()
}

impl Pictures {
    pub fn load() -> Result<Self> {
        let camera =
            image::load_from_memory(include_bytes!("../../examples/images/camera.png"))?.into_luma8();
        Ok(Self {
            camera,
            coffee: image::load_from_memory(include_bytes!("../../examples/images/coffee.png"))?.into_rgb8(),
        })
    }

    /// The camera picture, tiled. Channel `c` is moved up by `3c` rows.
    pub fn bytes<const N: usize>(&self, input: Input, shape: Shape) -> Vec<[u8; N]> {
        let (width, height) = self.camera.dimensions();
        draw(shape, |index, x, y| {
            array::from_fn(|channel| match input {
                Input::Noise => noise(index, channel) as u8,
                Input::Flat => 128,
                _ => self.camera[(x as u32 % width, (y + 3 * channel) as u32 % height)].0[0],
            })
        })
    }

    pub fn samples<const N: usize>(&self, input: Input, shape: Shape) -> Vec<u8> {
        self.bytes::<N>(input, shape).into_flattened()
    }

    pub fn gray(&self, input: Input, shape: Shape) -> Vec<u8> {
        self.samples::<1>(input, shape)
    }

    /// The picture with `finer(value, noise)` in each sample. A flat one gets no noise.
    fn refined<const N: usize, P>(&self, input: Input, shape: Shape, finer: impl Fn(u8, u8) -> P) -> Vec<P> {
        let low = |index| if input == Input::Flat { 128 } else { noise(index, 1) as u8 };
        self.samples::<N>(input, shape)
            .into_iter()
            .enumerate()
            .map(|(index, value)| finer(value, low(index)))
            .collect()
    }

    pub fn deep_samples<const N: usize>(&self, input: Input, shape: Shape, bits: u32) -> Vec<u16> {
        self.refined::<N, _>(input, shape, |high, low| u16::from_be_bytes([high, low]) >> (16 - bits))
    }

    pub fn deep(&self, input: Input, shape: Shape, bits: u32) -> Vec<u16> {
        self.deep_samples::<1>(input, shape, bits)
    }

    /// No sample is zero.
    pub fn float_samples<const N: usize>(&self, input: Input, shape: Shape) -> Vec<f32> {
        self.refined::<N, _>(input, shape, |whole, part| f32::from(whole) + (f32::from(part) + 0.5) / 256.0)
    }

    pub fn float(&self, input: Input, shape: Shape) -> Vec<f32> {
        self.float_samples::<1>(input, shape)
    }

    pub fn color(&self, input: Input, shape: Shape) -> Vec<[u8; 3]> {
        let (width, height) = self.coffee.dimensions();
        match input {
            Input::Noise | Input::Flat => self.bytes(input, shape),
            _ => draw(shape, |_, x, y| self.coffee[(x as u32 % width, y as u32 % height)].0),
        }
    }

    /// The colour picture with an alpha channel.
    pub fn opaque(&self, input: Input, shape: Shape) -> Vec<[u8; 4]> {
        self.color(input, shape).into_iter().map(|[red, green, blue]| [red, green, blue, 255]).collect()
    }
}
