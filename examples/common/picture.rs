//! A file's pixels, on the host.

use std::fmt;

use anyhow::Result;
use cutone::dynamic::{self, Depth, DynImage, PixelType};
use cutone::{Pixel, Shape, Stream};

pub struct Picture {
    pub name: String,
    /// It has a frame for each page.
    pub shape: Shape,
    pub pixel_type: PixelType,
    /// Whether the last channel is opacity.
    pub has_alpha: bool,
    pub bytes: Vec<u8>,
}

/// The value of full brightness or opacity.
pub fn white(depth: Depth) -> f64 {
    let bits = 8 * depth.bytes() as i32;
    match depth {
        Depth::U8 | Depth::U16 => 2f64.powi(bits) - 1.0,
        Depth::I8 | Depth::I16 | Depth::I32 => 2f64.powi(bits - 1) - 1.0,
        _ => 1.0,
    }
}

impl Picture {
    pub fn from_pixels<P: Pixel>(name: &str, pixels: &[P], shape: impl Into<Shape>) -> Self {
        let (shape, bytes) = (shape.into(), bytemuck::cast_slice(pixels).to_vec());
        Self { name: name.to_owned(), shape, pixel_type: PixelType::of::<P>(), has_alpha: false, bytes }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.pixel_type.depth.bytes() * self.pixel_type.channels
    }

    /// The tones, and apart from them any alpha.
    pub fn upload(&self, stream: &Stream) -> Result<(DynImage, Option<DynImage>)> {
        let all = DynImage::upload(stream, &self.bytes, self.shape, self.pixel_type)?;
        if !self.has_alpha {
            return Ok((all, None));
        }
        let (tones, alpha) = [0, 1, 2, 3][..self.pixel_type.channels].split_at(self.pixel_type.channels - 1);
        let pick = |channels| stream.apply(dynamic::pick_channels(channels), &all);
        Ok((pick(tones)?, Some(pick(alpha)?)))
    }

    /// Such as "16-bit RGB with alpha".
    pub fn kind(&self) -> String {
        let depth = self.pixel_type.depth;
        let number = match depth {
            Depth::U8 | Depth::U16 => "",
            Depth::I8 | Depth::I16 | Depth::I32 => " signed",
            _ => " float",
        };
        let channels = ["gray", "with 2 bands", "RGB", "with 4 bands"]
            [self.pixel_type.channels - 1 - usize::from(self.has_alpha)];
        format!(
            "{}-bit{number} {channels}{}",
            8 * depth.bytes(),
            if self.has_alpha { " with alpha" } else { "" }
        )
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.shape, self.kind())
    }
}
