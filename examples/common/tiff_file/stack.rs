//! A TIFF's pages, as one picture.

use std::borrow::Cow;
use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::ImageFormat;
use tiff::decoder::{ChunkType, Limits};
use tiff::tags::Tag;

use super::page::{Page, is_transposed};
use super::{Decoder, KeptTag, MOST_PAGE_BYTES, tags};
use crate::hyperstack::Axes;
use crate::read::decode_single;
use crate::{Picture, no_data};

/// Bits of `NewSubfileType`.
const PREVIEW: u32 = 1;
const MASK: u32 = 4;
/// MetaMorph's tag with an entry for each plane.
const STK_PLANES: Tag = Tag::Unknown(33_629);

pub fn decode(file: &[u8]) -> Result<Picture> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_PAGE_BYTES, MOST_PAGE_BYTES);
    let mut decoder = Decoder::new(Cursor::new(Cow::Borrowed(file)))?.with_limits(limits);
    let description = tags::text(&mut decoder, Tag::ImageDescription)?.unwrap_or_default();
    refuse_unknown_stacks(&mut decoder, &description)?;
    let (hyperstack, first) = (Axes::parse(&description)?, Page::open(&mut decoder, 0)?);
    let mut stack = match &first {
        Some(page) => page.decode(&mut decoder)?,
        None => {
            let converted = decode_single(file, ImageFormat::Tiff)?;
            let no_data = tags::no_data(&mut decoder)?;
            Picture {
                no_data: no_data.and_then(|value| no_data::as_sample(value, converted.pixel_type.depth)),
                ..converted
            }
        }
    };
    stack.tags.push(kept_tags(&mut decoder)?);
    let pages = hyperstack.map(Axes::pages);
    match (first, pages) {
        (Some(first), Some(pages @ 2..)) if !decoder.more_images() => {
            append_unlisted(&mut stack, &mut decoder, file, &first, pages).with_context(|| {
                format!("its ImageJ description has {pages} images, but it lists one page")
            })?
        }
        (first, _) => append_listed(&mut stack, &mut decoder, first.is_some())?,
    }
    let found = stack.shape.frames;
    let pages = pages.unwrap_or(found);
    ensure!(pages == found, "its ImageJ description has {pages} images, but it has {found}");
    Ok(Picture { hyperstack, ..stack })
}

/// Read as plain pages, these would lose slices or mix channels.
fn refuse_unknown_stacks(decoder: &mut Decoder<'_>, description: &str) -> Result<()> {
    let advice = "save it as an ImageJ TIFF";
    let planes = decoder.image_ifd().find_entry(STK_PLANES).map_or(1, |entry| entry.count());
    ensure!(planes <= 1, "it is a MetaMorph stack of {planes} planes: {advice}");
    ensure!(
        !description.contains("\"truncated\": true"),
        "it lists only the first page of a stack: {advice}"
    );
    let samples = decoder.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1u32);
    let channels =
        description.split_once(" SizeC=\"").and_then(|(_, rest)| rest.split('"').next()?.parse().ok());
    ensure!(channels.unwrap_or(1u32) <= samples, "it is an OME-TIFF with channels as pages: {advice}");
    Ok(())
}

fn kept_tags(decoder: &mut Decoder<'_>) -> Result<Vec<KeptTag>> {
    let orientation = decoder.find_tag_unsigned(Tag::Orientation)?.unwrap_or(1);
    let kept = tags::kept(decoder, is_transposed(orientation))?;
    ensure!(
        orientation == 1 || !kept.iter().any(KeptTag::is_geographic),
        "it has a place on Earth and the orientation {orientation}, which programs combine in different ways"
    );
    Ok(kept)
}

fn append_listed(stack: &mut Picture, decoder: &mut Decoder<'_>, can_be_stack: bool) -> Result<()> {
    let kind = |page: &Picture| (page.shape.with_frames(1), page.pixel_type, page.is_rgb, page.has_alpha);
    let mut index = 0;
    while decoder.more_images() {
        decoder.next_image()?;
        index += 1;
        let role = decoder.find_tag_unsigned(Tag::NewSubfileType)?.unwrap_or(0u32);
        if role & PREVIEW != 0 {
            continue;
        }
        ensure!(role & MASK == 0, "it marks no-data with a mask: use a no-data value instead");
        ensure!(can_be_stack, "a stack must be gray or RGB, with 8, 16, 32 or 64 bits");
        let number = stack.shape.frames + 1;
        let page = Page::open(decoder, index)?.map(|page| page.decode(decoder)).transpose()?;
        let page = page.filter(|page| kind(page) == kind(stack));
        let page = page.with_context(|| format!("page {number} differs from the first in size or type"))?;
        ensure!(
            page.no_data.is_none() || page.no_data.map(f64::to_bits) == stack.no_data.map(f64::to_bits),
            "page {number} differs from the first in its no-data value"
        );
        stack.bytes.extend(page.bytes);
        stack.tags.push(kept_tags(decoder)?);
        stack.shape.frames = number;
    }
    Ok(())
}

/// ImageJ lists only the first page of a large stack. The pixels of the others follow its pixels directly.
fn append_unlisted<'a>(
    stack: &mut Picture,
    decoder: &mut Decoder<'a>,
    file: &'a [u8],
    first: &Page,
    pages: usize,
) -> Result<()> {
    let is_compressed = decoder.find_tag_unsigned(Tag::Compression)?.unwrap_or(1u16) != 1;
    ensure!(
        !is_compressed && decoder.get_chunk_type() == ChunkType::Strip,
        "that page is compressed or tiled"
    );
    let page_bytes = decoder.image_buffer_layout()?.complete_len;
    let start = decoder.get_tag_u64_vec(Tag::StripOffsets)?[0];
    let pixels = start..start.saturating_add((pages as u64).saturating_mul(page_bytes as u64));
    let holds_tags = decoder.ifd_pointer().is_some_and(|tags| pixels.contains(&tags.0));
    ensure!(pixels.end <= file.len() as u64 && !holds_tags, "the file is cut short");
    for page in 1..pages {
        // With the file's start cut off, the first page's offsets lead to this page.
        *decoder.inner() = Cursor::new(Cow::Borrowed(&file[page * page_bytes..]));
        stack.bytes.extend(first.decode(decoder)?.bytes);
    }
    stack.shape.frames = pages;
    Ok(())
}
