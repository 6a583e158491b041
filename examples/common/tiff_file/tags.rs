//! The tags that go from an input to its result: its place on Earth, the size of its pixels and ImageJ's axes.

use anyhow::{Context, Result};
use tiff::tags::{ByteOrder, Tag, Type, ValueBuffer};

use super::Decoder;
use crate::hyperstack;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
const RATIONAL_POLYNOMIALS: Tag = Tag::Unknown(50_844);
const GEOGRAPHIC: [Tag; 7] = [
    Tag::ModelPixelScaleTag,
    Tag::ModelTiepointTag,
    Tag::ModelTransformationTag,
    Tag::GeoKeyDirectoryTag,
    Tag::GeoDoubleParamsTag,
    Tag::GeoAsciiParamsTag,
    RATIONAL_POLYNOMIALS,
];

#[derive(Clone)]
pub struct KeptTag {
    pub tag: Tag,
    pub data_type: Type,
    /// In the host's order.
    pub bytes: Vec<u8>,
}

impl KeptTag {
    /// The inverse of [`text`].
    pub fn from_text(tag: Tag, text: &str) -> Self {
        Self { tag, data_type: Type::ASCII, bytes: text.chars().map(|byte| byte as u8).chain([0]).collect() }
    }

    fn read(decoder: &mut Decoder<'_>, tag: Tag) -> Result<Option<Self>> {
        let mut value = ValueBuffer::empty(Type::BYTE);
        let entry = decoder.image_ifd().find_tag_buf(tag, &mut value);
        let entry = entry.with_context(|| format!("its tag {} is damaged", tag.to_u16()))?;
        value.set_byte_order(ByteOrder::native());
        Ok(entry.map(|_| Self { tag, data_type: value.data_type(), bytes: value.as_bytes().to_vec() }))
    }

    pub fn is_geographic(&self) -> bool {
        GEOGRAPHIC.contains(&self.tag)
    }
}

/// Each byte is a character, so that text of any encoding is written back as it was.
pub fn text(decoder: &mut Decoder<'_>, tag: Tag) -> Result<Option<String>> {
    let characters =
        |tag: KeptTag| tag.bytes.into_iter().take_while(|&byte| byte != 0).map(char::from).collect();
    Ok(KeptTag::read(decoder, tag)?.map(characters))
}

pub fn no_data(decoder: &mut Decoder<'_>) -> Result<Option<f64>> {
    let parse = |text: String| {
        text.trim().parse().with_context(|| format!("its no-data value {text:?} is not a number"))
    };
    text(decoder, Tag::GdalNodata)?.filter(|text| !text.trim().is_empty()).map(parse).transpose()
}

/// Those of the current page, once that is upright.
pub fn kept(decoder: &mut Decoder<'_>, is_transposed: bool) -> Result<Vec<KeptTag>> {
    let mut kept = Vec::new();
    for tag in GEOGRAPHIC.into_iter().chain([Tag::XResolution, Tag::YResolution, Tag::ResolutionUnit]) {
        let stored = match tag {
            Tag::XResolution if is_transposed => Tag::YResolution,
            Tag::YResolution if is_transposed => Tag::XResolution,
            _ => tag,
        };
        kept.extend(KeptTag::read(decoder, stored)?.map(|stored| KeptTag { tag, ..stored }));
    }
    if let Some(description) =
        text(decoder, Tag::ImageDescription)?.filter(|text| hyperstack::is_imagej(text))
    {
        kept.push(KeptTag::from_text(
            Tag::ImageDescription,
            &hyperstack::description_of_result(&description),
        ));
    }
    if let Some(metadata) = text(decoder, GDAL_METADATA)? {
        kept.push(KeptTag::from_text(GDAL_METADATA, &gdal_metadata_of_result(&metadata)));
    }
    Ok(kept)
}

/// Without the items about values and their storage, which a result would no longer fit.
fn gdal_metadata_of_result(metadata: &str) -> String {
    let stale =
        ["\"STATISTICS_", "role=\"scale\"", "role=\"offset\"", "role=\"unittype\"", "\"IMAGE_STRUCTURE\""];
    let pieces = metadata.split_inclusive("</Item>").map(|piece| match piece.split_once("<Item") {
        Some((before, item)) if stale.iter().any(|mark| item.contains(mark)) => before.trim_end(),
        _ => piece,
    });
    pieces.collect()
}
