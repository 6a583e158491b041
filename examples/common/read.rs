//! Reads files by way of the `image` and `tiff` crates.

use std::io::Cursor;
use std::path::Path;
use std::{fs, panic};

use anyhow::{Context, Result, anyhow, ensure};
use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::number::{is_float, load_all};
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
        let picture = decoded.with_context(|| format!("cannot read {name}"))?;
        // NaN needs no tag to be no-data.
        let depth = picture.pixel_type.depth;
        let has_nan = is_float(depth) && load_all(depth, &picture.bytes).any(f64::is_nan);
        Ok(Self {
            name: name.to_owned(),
            no_data: picture.no_data.or(has_nan.then_some(f64::NAN)),
            ..picture
        })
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
    let shape = Shape::new(decoded.width() as usize, decoded.height() as usize);
    Ok(Picture {
        is_rgb: color.has_color(),
        has_alpha: color.has_alpha(),
        ..Picture::new(shape, PixelType::new(depth, color.channel_count().into()), decoded.into_bytes())
    })
}
