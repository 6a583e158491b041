//! Writes a picture as an uncompressed TIFF.

use std::io::Cursor;

use anyhow::Result;
use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use tiff::Directory;
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::{ALPHA, KeptTag};
use crate::Picture;

pub fn encode(picture: &Picture) -> Result<Vec<u8>> {
    if picture.bytes.len() < 3 << 30 {
        encode_as::<TiffKindStandard>(picture)
    } else {
        encode_as::<TiffKindBig>(picture)
    }
}

/// The crate's typed encoders lack gray with alpha, bands and signed colour, so the tags are given by number.
fn encode_as<K: TiffKind>(picture: &Picture) -> Result<Vec<u8>> {
    let (Shape { width, height, frames }, PixelType { depth, channels }) =
        (picture.shape, picture.pixel_type);
    let is_rgb = picture.is_rgb;
    let format: u16 = match depth {
        Depth::U8 | Depth::U16 => 1,
        Depth::I8 | Depth::I16 | Depth::I32 => 2,
        _ => 3,
    };
    let mut extra = vec![0; picture.bands() - if is_rgb { 3 } else { 1 }];
    extra.extend(picture.has_alpha.then_some(ALPHA));
    let no_data =
        picture.no_data.map(|value| KeptTag::from_text(Tag::GdalNodata, &value.to_string().to_lowercase()));
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut file)?;
    let (page_bytes, mut first_offset) = (picture.page_bytes(), 0);
    for index in 0..frames {
        let mut page = encoder.image_directory()?;
        // ImageJ expects the pixels of all pages in one piece.
        if index == 0 {
            first_offset = page.write_data(&picture.bytes[..])?;
        }
        for KeptTag { tag, data_type, bytes } in picture.tags.get(index).into_iter().flatten().chain(&no_data)
        {
            let entry = page.write_entry_bytes(*data_type, bytes)?;
            page.extend_from(&Directory::from_iter([(*tag, entry)]));
        }
        for (tag, side) in [(Tag::ImageWidth, width), (Tag::ImageLength, height), (Tag::RowsPerStrip, height)]
        {
            page.write_tag(tag, u32::try_from(side)?)?;
        }
        page.write_tag(Tag::Compression, 1u16)?;
        page.write_tag(Tag::PhotometricInterpretation, if is_rgb { 2u16 } else { 1 })?;
        page.write_tag(Tag::SamplesPerPixel, channels as u16)?;
        page.write_tag(Tag::BitsPerSample, &vec![8 * depth.bytes() as u16; channels][..])?;
        page.write_tag(Tag::SampleFormat, &vec![format; channels][..])?;
        if !extra.is_empty() {
            page.write_tag(Tag::ExtraSamples, &extra[..])?;
        }
        page.write_tag(Tag::StripOffsets, K::convert_offset(first_offset + (index * page_bytes) as u64)?)?;
        page.write_tag(Tag::StripByteCounts, K::convert_offset(page_bytes as u64)?)?;
        page.finish()?;
    }
    Ok(file.into_inner())
}
