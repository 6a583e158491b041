//! TIFF and BigTIFF, with their stacks of pages and their signed and float samples.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use image::ImageFormat;
use tiff::ColorType;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use crate::Picture;
use crate::read::decode_single;

/// A damaged header must not ask for all memory.
const MOST_PAGE_BYTES: usize = 4 << 30;
/// The value of `ExtraSamples` for plain alpha. That of premultiplied alpha is one less.
const ALPHA: u16 = 2;

pub fn is_tiff(file: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|start| file.starts_with(*start))
}

pub fn decode(file: &[u8]) -> Result<Picture> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_PAGE_BYTES, MOST_PAGE_BYTES);
    let mut decoder = Decoder::new(Cursor::new(file))?.with_limits(limits);
    let Some(mut stack) = decode_page(&mut decoder)? else {
        ensure!(!decoder.more_images(), "a stack must be gray or RGB, with 8, 16, 32 or 64 bits");
        return decode_single(file, ImageFormat::Tiff);
    };
    while decoder.more_images() {
        decoder.next_image()?;
        let is_preview =
            decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.is_some_and(|kind| kind & 1 != 0);
        if is_preview {
            continue;
        }
        let kind = |page: &Picture| (page.shape.with_frames(1), page.pixel_type, page.has_alpha);
        match decode_page(&mut decoder)? {
            Some(page) if kind(&page) == kind(&stack) => stack.bytes.extend(page.bytes),
            _ => bail!("page {} differs from the first in size or type", stack.shape.frames + 1),
        }
        stack.shape.frames += 1;
    }
    Ok(stack)
}

/// `None` for the kinds that the `image` crate converts, such as CMYK and black-and-white.
fn decode_page(decoder: &mut Decoder<Cursor<&[u8]>>) -> Result<Option<Picture>> {
    ensure!(
        decoder.find_tag_unsigned(Tag::FillOrder)? != Some(2u16),
        "its bits are in reversed order (FillOrder 2)"
    );
    let (color, (width, height)) = (decoder.colortype()?, decoder.dimensions()?);
    let extra = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
    ensure!(!extra.contains(&(ALPHA - 1)), "its colours are premultiplied by alpha");
    let (channels, has_alpha, bits) = match color {
        ColorType::Gray(bits) if bits > 1 => (1, false, bits),
        ColorType::RGB(bits) => (3, false, bits),
        ColorType::RGBA(bits) => (4, true, bits),
        ColorType::Multiband { bit_depth, num_samples: bands @ 2..=4 } => {
            (bands.into(), bands != 3 && extra.last() == Some(&ALPHA), bit_depth)
        }
        ColorType::Multiband { num_samples, .. } => {
            bail!("it has {num_samples} bands, and at most 4 are supported")
        }
        _ => return Ok(None),
    };
    ensure!(matches!(bits, 8 | 16 | 32 | 64), "its samples are packed in {bits} bits");
    let mut samples = DecodingResult::U8(Vec::new());
    let cause = match decoder.get_chunk_type() {
        ChunkType::Tile => {
            "its tiles are damaged, or of a kind that the decoder cannot read: save it in strips"
        }
        ChunkType::Strip => "its pixels cannot be decoded",
    };
    let planes = decoder.read_image_to_buffer(&mut samples).context(cause)?.planes;
    // The wider type holds every value.
    let mut samples = match samples {
        DecodingResult::F16(halves) => DecodingResult::F32(halves.into_iter().map(f32::from).collect()),
        DecodingResult::U32(words) => DecodingResult::F64(words.into_iter().map(f64::from).collect()),
        samples => samples,
    };
    let depth = match samples {
        DecodingResult::U8(_) => Depth::U8,
        DecodingResult::I8(_) => Depth::I8,
        DecodingResult::U16(_) => Depth::U16,
        DecodingResult::I16(_) => Depth::I16,
        DecodingResult::I32(_) => Depth::I32,
        DecodingResult::F32(_) => Depth::F32,
        DecodingResult::F64(_) => Depth::F64,
        _ => bail!("its samples are integers of 64 bits"),
    };
    let (shape, pixel_type) = (Shape::new(width as usize, height as usize), PixelType::new(depth, channels));
    let bytes = samples.as_buffer(0).as_bytes().to_vec();
    let page = Picture { name: String::new(), shape, pixel_type, has_alpha, bytes };
    ensure!(
        page.bytes.len() == shape.width * shape.height * page.pixel_bytes(),
        "it has further samples, or too many pixels"
    );
    Ok(Some(arranged(page, planes > 1, decoder.find_tag_unsigned(Tag::Orientation)?.unwrap_or(1))))
}

/// The page with interleaved channels, and upright by its `orientation` tag.
fn arranged(page: Picture, is_planar: bool, orientation: u16) -> Picture {
    let (Shape { width, height, .. }, channels, size) =
        (page.shape, page.pixel_type.channels, page.pixel_type.depth.bytes());
    if !is_planar && orientation == 1 {
        return page;
    }
    let is_transposed = (5..=8).contains(&orientation);
    let shape = if is_transposed { Shape::new(height, width) } else { page.shape };
    let sample = |index: usize| {
        let (x, y, channel) =
            (index / channels % shape.width, index / channels / shape.width, index % channels);
        let (x, y) = if is_transposed { (y, x) } else { (x, y) };
        let x = if matches!(orientation, 2 | 3 | 7 | 8) { width - 1 - x } else { x };
        let y = if matches!(orientation, 3 | 4 | 6 | 7) { height - 1 - y } else { y };
        let stored =
            if is_planar { (channel * height + y) * width + x } else { (y * width + x) * channels + channel };
        &page.bytes[stored * size..][..size]
    };
    Picture { shape, bytes: (0..page.bytes.len() / size).flat_map(sample).copied().collect(), ..page }
}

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
    let is_rgb = channels - usize::from(picture.has_alpha) == 3;
    let format: u16 = match depth {
        Depth::U8 | Depth::U16 => 1,
        Depth::I8 | Depth::I16 | Depth::I32 => 2,
        _ => 3,
    };
    let extra = vec![if picture.has_alpha { ALPHA } else { 0 }; channels - if is_rgb { 3 } else { 1 }];
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut file)?;
    for bytes in picture.bytes.chunks(picture.bytes.len() / frames) {
        let mut page = encoder.image_directory()?;
        let offset = page.write_data(bytes)?;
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
        page.write_tag(Tag::StripOffsets, K::convert_offset(offset)?)?;
        page.write_tag(Tag::StripByteCounts, K::convert_offset(bytes.len() as u64)?)?;
        page.finish()?;
    }
    Ok(file.into_inner())
}
