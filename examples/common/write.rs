//! Writes files, without any conversion.

use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cutone::dynamic::Depth;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ColorType, ImageEncoder, ImageFormat};

use crate::{Picture, tiff_file};

impl Picture {
    /// Its type in the `image` crate, unless only a TIFF can hold it.
    pub fn color_type(&self) -> Option<ColorType> {
        use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
        let types = match self.pixel_type.depth {
            Depth::U8 => [L8, La8, Rgb8, Rgba8],
            Depth::U16 => [L16, La16, Rgb16, Rgba16],
            _ => return None,
        };
        let color = *types.get(self.pixel_type.channels - 1)?;
        (color.has_alpha() == self.has_alpha && self.shape.frames == 1).then_some(color)
    }

    /// Encodes in memory first, so that a format that cannot hold the pixels leaves the file as it was.
    pub fn write(&self, path: &Path, may_replace: bool) -> Result<()> {
        let open = if may_replace { File::create } else { File::create_new };
        self.encode(path)
            .and_then(|bytes| Ok(open(path)?.write_all(&bytes)?))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn encode(&self, path: &Path) -> Result<Vec<u8>> {
        let format = ImageFormat::from_path(path)
            .context("the name must end in .png, .tif, .jpg, .bmp, .webp, .pgm, .ppm or .pam")?;
        if format == ImageFormat::Tiff {
            return tiff_file::encode(self);
        }
        let unfit = || format!("{} of {} cannot be saved in that format; use .tif", self.shape, self.kind());
        let (color, mut file) = (self.color_type().with_context(unfit)?, Cursor::new(Vec::new()));
        // That encoder would drop the alpha.
        ensure!((format, color) != (ImageFormat::Bmp, ColorType::La8), unfit());
        let (width, height) = (self.shape.width.try_into()?, self.shape.height.try_into()?);
        let subtype = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "pgm" => Some(PnmSubtype::Graymap(SampleEncoding::Binary)),
            Some(extension) if extension == "ppm" => Some(PnmSubtype::Pixmap(SampleEncoding::Binary)),
            _ => None,
        };
        match subtype {
            Some(subtype) => PnmEncoder::new(&mut file).with_subtype(subtype).write_image(
                &self.bytes,
                width,
                height,
                color.into(),
            ),
            None => image::write_buffer_with_format(&mut file, &self.bytes, width, height, color, format),
        }
        .with_context(unfit)?;
        if self.is_map() {
            println!("only a .tif keeps the place on Earth and the no-data value");
        }
        Ok(file.into_inner())
    }
}
