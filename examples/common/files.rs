//! Image files, read and written without any conversion.

use std::io::Cursor;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Error, Result, anyhow};
use cutone::traits::ToneSample;
use cutone::{HostView, Image, Pixel, Stream};
use image::{ColorType, DynamicImage, ImageFormat};

/// A bundled file's name and content.
pub type Sample = (&'static str, &'static [u8]);

pub const CAMERA: Sample = ("camera.png", include_bytes!("../images/camera.png"));
pub const CELL: Sample = ("cell.png", include_bytes!("../images/cell.png"));
pub const COFFEE: Sample = ("coffee.png", include_bytes!("../images/coffee.png"));

/// A pixel that a file can hold.
pub trait FilePixel: Pixel<Sample: ToneSample + Into<u32>> {
    const COLOR: ColorType;
}

macro_rules! file_pixels {
    ($($name:ident = $pixel:ty => $color:ident),*) => {$(
        pub type $name = $pixel;

        impl FilePixel for $pixel {
            const COLOR: ColorType = ColorType::$color;
        }
    )*};
}

file_pixels!(
    Gray8 = u8 => L8, GrayAlpha8 = [u8; 2] => La8, Rgb8 = [u8; 3] => Rgb8, Rgba8 = [u8; 4] => Rgba8,
    Gray16 = u16 => L16, GrayAlpha16 = [u16; 2] => La16, Rgb16 = [u16; 3] => Rgb16, Rgba16 = [u16; 4] => Rgba16
);

/// A decoded file.
pub struct Picture {
    pub name: String,
    decoded: DynamicImage,
}

impl Picture {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        Self::decode(&name, &fs::read(path).with_context(|| format!("cannot read {name}"))?)
    }

    pub fn read_or(path: Option<&Path>, (name, bytes): Sample) -> Result<Self> {
        path.map_or_else(|| Self::decode(&format!("the sample {name}"), bytes), Self::read)
    }

    fn decode(name: &str, bytes: &[u8]) -> Result<Self> {
        let decoded = image::load_from_memory(bytes).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name: name.to_owned(), decoded })
    }

    pub fn color(&self) -> ColorType {
        self.decoded.color()
    }

    pub fn size(&self) -> (usize, usize) {
        (self.decoded.width() as usize, self.decoded.height() as usize)
    }

    pub fn sample_bits(&self) -> u8 {
        sample_bits(self.color())
    }

    /// How many values a sample can take.
    pub fn values(&self) -> i32 {
        2i32.saturating_pow(self.sample_bits().into())
    }

    pub fn pixels<P: FilePixel>(&self) -> Result<&[P]> {
        if self.color() != P::COLOR {
            return Err(self.is_none_of(&[P::COLOR]));
        }
        Ok(bytemuck::cast_slice(self.decoded.as_bytes()))
    }

    pub fn upload<P: FilePixel>(&self, stream: &Stream) -> Result<Image<P>> {
        Ok(stream.upload(HostView::new(self.pixels()?, self.size())?)?)
    }

    pub fn is_none_of(&self, accepted: &[ColorType]) -> Error {
        let accepted: Vec<_> = accepted.iter().copied().map(describe).collect();
        anyhow!("{} is {}, but must be {}", self.name, describe(self.color()), accepted.join(" or "))
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.size();
        write!(f, "{} ({width}x{height}, {})", self.name, describe(self.color()))
    }
}

fn sample_bits(color: ColorType) -> u8 {
    8 * (color.bytes_per_pixel() / color.channel_count())
}

fn describe(color: ColorType) -> String {
    let channels = if color.has_color() { "RGB" } else { "gray" };
    format!("{}-bit {channels}{}", sample_bits(color), if color.has_alpha() { " with alpha" } else { "" })
}

/// Encodes in memory first, so that a format that cannot hold the pixels leaves the file as it was.
pub(super) fn write(
    path: &Path,
    bytes: &[u8],
    (width, height): (usize, usize),
    color: ColorType,
) -> Result<()> {
    let format = ImageFormat::from_path(path).context("the name must end in .png, .tif or .jpg")?;
    let mut encoded = Cursor::new(Vec::new());
    image::write_buffer_with_format(
        &mut encoded,
        bytes,
        width.try_into()?,
        height.try_into()?,
        color,
        format,
    )
    .with_context(|| format!("{} cannot be saved in that format; use .png", describe(color)))?;
    Ok(fs::write(path, encoded.into_inner())?)
}
