//! Reads files by way of the `image` and `tiff` crates.

use std::io::Cursor;
use std::path::Path;
use std::{fs, panic};

use anyhow::{Context, Result, anyhow, ensure};
use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::{Picture, tiff_file};

impl Picture {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        Self::decode(&name, &fs::read(path).with_context(|| format!("cannot read {name}"))?)
    }

    pub fn decode(name: &str, file: &[u8]) -> Result<Self> {
        let decoded = without_panic(|| match image::guess_format(file) {
            _ if tiff_file::is_tiff(file) => tiff_file::decode(file),
            format => decode_single(file, format?),
        });
        Ok(Self { name: name.to_owned(), ..decoded.with_context(|| format!("cannot read {name}"))? })
    }
}

/// The decoders panic on some valid files.
fn without_panic(decode: impl FnOnce() -> Result<Picture> + panic::UnwindSafe) -> Result<Picture> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(decode);
    panic::set_hook(report);
    outcome.unwrap_or_else(|_| Err(anyhow!("the decoder does not support the way its pixels are laid out")))
}

/// The file's first image, upright.
pub fn decode_single(file: &[u8], format: ImageFormat) -> Result<Picture> {
    if format == ImageFormat::Jpeg {
        // The decoder would fill in the missing rows with gray.
        let last = |marker: u8| file.windows(2).rposition(|pair| pair == [0xff, marker]);
        let (end_of_image, start_of_scan) = (0xd9, 0xda);
        ensure!(last(end_of_image) > last(start_of_scan), "the file is cut short");
    }
    let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut decoded = DynamicImage::from_decoder(decoder)?;
    decoded.apply_orientation(orientation);
    let color = decoded.color();
    let depth = match color.bytes_per_pixel() / color.channel_count() {
        1 => Depth::U8,
        2 => Depth::U16,
        _ => Depth::F32,
    };
    Ok(Picture {
        name: String::new(),
        shape: Shape::new(decoded.width() as usize, decoded.height() as usize),
        pixel_type: PixelType::new(depth, color.channel_count().into()),
        has_alpha: color.has_alpha(),
        bytes: decoded.into_bytes(),
    })
}
