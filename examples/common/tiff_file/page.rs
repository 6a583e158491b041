//! One page of a TIFF. The `tiff` crate decodes its strips or tiles, and they are put in their places here.

use anyhow::{Context, Result, bail, ensure};
use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use tiff::ColorType;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::{ByteOrder, Tag};

use super::{ALPHA, Decoder, MOST_PAGE_BYTES, tags};
use crate::number::store;
use crate::{Picture, no_data};

/// Values of `PhotometricInterpretation`.
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const YCBCR: u16 = 6;

pub struct Page {
    /// As it is stored, and with no bytes.
    header: Picture,
    is_planar: bool,
    orientation: u16,
    /// A sparse file leaves out the strips or tiles that hold no data.
    is_stored: Vec<bool>,
}

impl Page {
    /// The decoder's current page, which has this `index`. `None` for the kinds that the `image` crate converts, such as
    /// CMYK and black-and-white.
    pub fn open(decoder: &mut Decoder<'_>, index: usize) -> Result<Option<Self>> {
        let mut number = |tag| decoder.find_tag_unsigned::<u16>(tag).map(|value| value.unwrap_or(1));
        ensure!(number(Tag::FillOrder)? != 2, "its bits are in reversed order (FillOrder 2)");
        let (channels, photometric) =
            (number(Tag::SamplesPerPixel)?.into(), number(Tag::PhotometricInterpretation)?);
        let (is_planar, orientation) = (number(Tag::PlanarConfiguration)? == 2, number(Tag::Orientation)?);
        let extra = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
        ensure!(!extra.contains(&(ALPHA - 1)), "its colours are premultiplied by alpha");
        ensure!(!extra.iter().rev().skip(1).any(|&kind| kind == ALPHA), "its alpha is not the last band");
        let (color, no_data) = (decoder.colortype()?, tags::no_data(decoder)?);
        let is_inverted_or_converted =
            ![BLACK_IS_ZERO, RGB, YCBCR].contains(&photometric) || color.bit_depth() == 1;
        ensure!(
            no_data.is_none() || !is_inverted_or_converted,
            "it has a no-data value, but its samples would be inverted or converted"
        );
        let lengths = match decoder.get_chunk_type() {
            ChunkType::Strip => Tag::StripByteCounts,
            ChunkType::Tile => Tag::TileByteCounts,
        };
        let is_stored: Vec<_> = decoder.get_tag_u64_vec(lengths)?.iter().map(|&length| length > 0).collect();
        if !matches!(
            color,
            ColorType::Gray(2..) | ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::Multiband { .. }
        ) {
            ensure!(!is_stored.contains(&false), "it is sparse, and its samples would have to be converted");
            return Ok(None);
        }
        let (depth, (width, height)) = (depth(decoder, color.bit_depth())?, decoder.dimensions()?);
        let header = Picture {
            is_rgb: photometric == RGB,
            has_alpha: extra.last() == Some(&ALPHA)
                || (extra.is_empty() && matches!(color, ColorType::RGBA(_))),
            no_data: no_data.and_then(|value| no_data::as_sample(value, depth)),
            ..Picture::new(
                Shape::new(width as usize, height as usize),
                PixelType::new(depth, channels),
                Vec::new(),
            )
        };
        ensure!(header.bands() > 0, "it has nothing but alpha");
        ensure!(
            width as usize * height as usize <= MOST_PAGE_BYTES / header.pixel_bytes(),
            "a page of {width}x{height} takes more than 4 GiB"
        );
        if usize::from(color.num_samples()) < channels {
            declare_bands(decoder, index)?;
        }
        Ok(Some(Self { header, is_planar, orientation, is_stored }))
    }

    pub fn decode(&self, decoder: &mut Decoder<'_>) -> Result<Picture> {
        let (Shape { width, height, .. }, PixelType { depth, channels }) =
            (self.header.shape, self.header.pixel_type);
        let mut blank = vec![0; depth.bytes()];
        store(depth, self.header.no_data.unwrap_or(0.0), &mut blank);
        let mut bytes = blank.repeat(width * height * channels);

        let cause = match decoder.get_chunk_type() {
            ChunkType::Tile => {
                "its tiles are damaged, or of a kind that the decoder cannot read: save it in strips"
            }
            ChunkType::Strip => "its pixels cannot be decoded",
        };
        let (chunk_width, chunk_height) = decoder.chunk_dimensions();
        let (chunk_width, chunk_height) = (chunk_width as usize, chunk_height as usize);
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let pixel_bytes = if self.is_planar { depth.bytes() } else { self.header.pixel_bytes() };
        for chunk in (0..self.is_stored.len()).filter(|&chunk| self.is_stored[chunk]) {
            let samples = widened(decoder.read_chunk(chunk.try_into()?).context(cause)?)?;
            let (plane, top, left) =
                (chunk / across / down, chunk / across % down * chunk_height, chunk % across * chunk_width);
            for (y, row) in (top..height).zip(samples.chunks(chunk_width.min(width - left) * pixel_bytes)) {
                bytes[((plane * height + y) * width + left) * pixel_bytes..][..row.len()]
                    .copy_from_slice(row);
            }
        }
        Ok(arranged(Picture { bytes, ..self.header.clone() }, self.is_planar, self.orientation))
    }
}

/// The crate drops what follows red, green and blue unless it is alpha, but gives every band of a gray page. So this
/// calls the page gray, in the decoder's copy of the file.
fn declare_bands(decoder: &mut Decoder<'_>, index: usize) -> Result<()> {
    let order = decoder.byte_order();
    let stored =
        |number: u16| if order == ByteOrder::BigEndian { number.to_be_bytes() } else { number.to_le_bytes() };
    let start = decoder.ifd_pointer().context("it has no page")?.0 as usize;
    let file = decoder.inner().get_mut().to_mut();
    let is_big = file[2..4] == stored(43);
    let (count_bytes, entry_bytes, value_at) = if is_big { (8, 20, 12) } else { (2, 12, 8) };
    let photometric = stored(Tag::PhotometricInterpretation.to_u16());
    let entry =
        file[start + count_bytes..].chunks_exact_mut(entry_bytes).find(|entry| entry[..2] == photometric);
    let entry = entry.context("it does not say what its samples are")?;
    entry[2..4].copy_from_slice(&stored(tiff::tags::Type::SHORT.to_u16()));
    entry[value_at..][..2].copy_from_slice(&stored(BLACK_IS_ZERO));
    Ok(decoder.seek_to_image(index)?)
}

/// That of the samples once they are [`widened`].
fn depth(decoder: &mut Decoder<'_>, bits: u8) -> Result<Depth> {
    let formats = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?.unwrap_or_default();
    let (unsigned, signed, float) = (1, 2, 3);
    let format = formats.first().copied().unwrap_or(unsigned);
    ensure!([unsigned, signed, float].contains(&format), "its samples are complex or of no stated type");
    Ok(match bits {
        8 if format == unsigned => Depth::U8,
        8 if format == signed => Depth::I8,
        16 if format == unsigned => Depth::U16,
        16 if format == signed => Depth::I16,
        32 if format == signed => Depth::I32,
        16 | 32 if format == float => Depth::F32,
        32 | 64 => Depth::F64,
        _ => bail!("its samples are packed in {bits} bits"),
    })
}

/// The bytes of the samples, in a wider type where the library lacks theirs.
fn widened(samples: DecodingResult) -> Result<Vec<u8>> {
    let exactly = |value: i128| {
        ensure!(
            value as f64 as i128 == value,
            "its sample {value} is too large for a 64-bit float to hold exactly"
        );
        Ok(value as f64)
    };
    let mut samples = match samples {
        DecodingResult::F16(halves) => DecodingResult::F32(halves.into_iter().map(f32::from).collect()),
        DecodingResult::U32(words) => DecodingResult::F64(words.into_iter().map(f64::from).collect()),
        DecodingResult::U64(longs) => {
            DecodingResult::F64(longs.into_iter().map(i128::from).map(exactly).collect::<Result<_>>()?)
        }
        DecodingResult::I64(longs) => {
            DecodingResult::F64(longs.into_iter().map(i128::from).map(exactly).collect::<Result<_>>()?)
        }
        samples => samples,
    };
    Ok(samples.as_buffer(0).as_bytes().to_vec())
}

pub fn is_transposed(orientation: u16) -> bool {
    (5..=8).contains(&orientation)
}

/// The page with interleaved channels, and upright by its `orientation` tag.
fn arranged(page: Picture, is_planar: bool, orientation: u16) -> Picture {
    let (Shape { width, height, .. }, channels, size) =
        (page.shape, page.pixel_type.channels, page.pixel_type.depth.bytes());
    if !is_planar && orientation == 1 {
        return page;
    }
    let is_transposed = is_transposed(orientation);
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
