//! A file's pixels, on the host.

use std::fmt;

use cutone::dynamic::PixelType;
use cutone::{Pixel, Shape};

use crate::hyperstack::Axes;
use crate::number::{is_float, is_signed_integer};
use crate::tiff_file::KeptTag;

#[derive(Clone)]
pub struct Picture {
    pub name: String,
    /// It has a frame for each page.
    pub shape: Shape,
    /// With any number of channels.
    pub pixel_type: PixelType,
    /// Whether the first three channels are red, green and blue.
    pub is_rgb: bool,
    /// Whether the last channel is opacity.
    pub has_alpha: bool,
    pub bytes: Vec<u8>,
    /// The value of samples that hold no data.
    pub no_data: Option<f64>,
    /// What the pages of an ImageJ file are.
    pub(crate) hyperstack: Option<Axes>,
    /// For the leading pages of a TIFF.
    pub(crate) tags: Vec<Vec<KeptTag>>,
}

impl Picture {
    /// Gray, RGB or bands, with no alpha and no tags.
    pub fn new(shape: Shape, pixel_type: PixelType, bytes: Vec<u8>) -> Self {
        Self {
            name: String::new(),
            shape,
            pixel_type,
            is_rgb: pixel_type.channels == 3,
            has_alpha: false,
            bytes,
            no_data: None,
            hyperstack: None,
            tags: Vec::new(),
        }
    }

    pub fn from_pixels<P: Pixel>(name: &str, pixels: &[P], shape: impl Into<Shape>) -> Self {
        let bytes = bytemuck::cast_slice(pixels).to_vec();
        Self { name: name.to_owned(), ..Self::new(shape.into(), PixelType::of::<P>(), bytes) }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.pixel_type.depth.bytes() * self.pixel_type.channels
    }

    pub fn page_bytes(&self) -> usize {
        self.shape.width * self.shape.height * self.pixel_bytes()
    }

    /// The channels other than alpha.
    pub fn bands(&self) -> usize {
        self.pixel_type.channels - usize::from(self.has_alpha)
    }

    /// Whether it is RGB with no further band.
    pub fn is_color(&self) -> bool {
        self.is_rgb && self.bands() == 3
    }

    /// The pages of a plain stack count as slices.
    pub(crate) fn axes(&self) -> Axes {
        self.hyperstack.unwrap_or(Axes { channels: 1, slices: self.shape.frames, times: 1 })
    }

    /// Whether only a TIFF can say where it lies or which samples are missing.
    pub(crate) fn is_map(&self) -> bool {
        self.no_data.is_some() || self.tags.iter().flatten().any(KeptTag::is_geographic)
    }

    /// Such as "16-bit RGB with alpha".
    pub fn kind(&self) -> String {
        let depth = self.pixel_type.depth;
        let number = match depth {
            _ if is_float(depth) => " float",
            _ if is_signed_integer(depth) => " signed",
            _ => "",
        };
        let channels = match (self.bands(), self.axes().channels) {
            (_, channels @ 2..) => format!("with {channels} channels as pages"),
            (1, _) => "gray".to_owned(),
            _ if self.is_color() => "RGB".to_owned(),
            (bands, _) => format!("with {bands} bands"),
        };
        let alpha = if self.has_alpha { " with alpha" } else { "" };
        let no_data = if self.no_data.is_some() { " with no-data" } else { "" };
        format!("{}-bit{number} {channels}{alpha}{no_data}", 8 * depth.bytes())
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.shape, self.kind())
    }
}
