//! Files as cameras, scanners and microscopes write them.

use std::fs::{self, File};
use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, GrayImage, ImageEncoder, Luma};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::encoder::colortype::{self, Gray16, Gray32Float, GrayI16};
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::{Folder, examples};

const SIZE: (u32, u32) = (40, 24);
/// Gives the pixels as they were read.
const UNCHANGED: &str = "--alpha 1";

fn ramp<T>(sample: impl Fn(i16) -> T) -> Vec<T> {
    (0..(SIZE.0 * SIZE.1) as i16).map(sample).collect()
}

impl Folder {
    /// A BigTIFF.
    fn save_pages<C: colortype::ColorType>(&self, name: &str, pages: &[Vec<C::Inner>], tags: &[(Tag, u16)])
    where
        [C::Inner]: TiffValue,
    {
        let mut file = TiffEncoder::new_big(File::create(self.0.join(name)).unwrap()).unwrap();
        for samples in pages {
            let mut page = file.new_image::<C>(SIZE.0, SIZE.1).unwrap();
            tags.iter().for_each(|&(tag, value)| page.encoder().write_tag(tag, value).unwrap());
            page.write_data(samples).unwrap();
        }
    }

    /// The size and the bytes of each page.
    fn pages(&self, name: &str) -> Vec<((u32, u32), Vec<u8>)> {
        let (mut decoder, mut pages) =
            (Decoder::new(File::open(self.0.join(name)).unwrap()).unwrap(), Vec::new());
        loop {
            let mut samples = DecodingResult::U8(Vec::new());
            decoder.read_image_to_buffer(&mut samples).unwrap();
            pages.push((decoder.dimensions().unwrap(), samples.as_buffer(0).as_bytes().to_vec()));
            if decoder.next_image().is_err() {
                return pages;
            }
        }
    }

    #[track_caller]
    pub fn assert_refused(&self, name: &str, cause: &str) {
        fs::write(self.0.join("kept.tif"), "as it was").unwrap();
        let message = self.run("clahe", &format!("{name} kept.tif --overwrite")).unwrap_err();
        assert!(
            message.contains(name) && message.contains(cause) && !message.contains("panicked"),
            "{message}"
        );
        assert_eq!(fs::read(self.0.join("kept.tif")).unwrap(), b"as it was");
    }
}

#[test]
fn photographs_come_out_upright() {
    let folder = Folder::new("upright");
    let stored = GrayImage::from_fn(SIZE.0, SIZE.1, |x, y| Luma([if x < 16 && y < 8 { 255 } else { 0 }]));
    for orientation in 1..=8 {
        let mut jpeg = JpegEncoder::new_with_quality(File::create(folder.0.join("in.jpg")).unwrap(), 100);
        let exif =
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[orientation], &[0; 7]].concat();
        jpeg.set_exif_metadata(exif).unwrap();
        jpeg.write_image(&stored, SIZE.0, SIZE.1, ColorType::L8.into()).unwrap();
        folder.save_pages::<colortype::Gray8>(
            "in.tif",
            &[stored.to_vec()],
            &[(Tag::Orientation, orientation.into())],
        );
        let mut upright = image::DynamicImage::from(stored.clone());
        upright.apply_orientation(image::metadata::Orientation::from_exif(orientation).unwrap());
        for input in ["in.jpg", "in.tif"] {
            folder.run("otsu", &format!("{input} out.png --overwrite")).unwrap();
            assert!(folder.open("out.png") == upright, "{input} with orientation {orientation}");
        }
    }
}

#[test]
fn stacks_of_signed_and_float_pages_are_read_and_written_back() {
    let folder = Folder::new("stacks");
    folder.save_pages::<GrayI16>("signed.tif", &[ramp(|index| index - 500), ramp(|index| -3 * index)], &[]);
    folder.save_pages::<Gray32Float>("float.tif", &vec![ramp(|index| f32::from(index) / 7.0 - 9.0); 3], &[]);
    for (name, pages) in [("signed.tif", 2), ("float.tif", 3)] {
        folder.run("convert_scale", &format!("{name} out.tif --overwrite {UNCHANGED}")).unwrap();
        assert_eq!(folder.pages("out.tif"), folder.pages(name));
        for example in ["clahe", "clahe_continuous", "clahe_video", "stretch"] {
            folder.run(example, &format!("{name} out.tif --overwrite")).unwrap();
            assert_eq!(folder.pages("out.tif").len(), pages, "{example} of {name}");
        }
        assert!(folder.run("clahe", &format!("{name} out.png")).unwrap_err().contains("use .tif"));
    }
}

#[test]
fn every_example_takes_each_kind_or_says_why_not() {
    let folder = Folder::new("every_kind");
    folder.save_ramps("alpha.png", ColorType::Rgba8);
    folder.save_ramps("deep.png", ColorType::Rgba16);
    folder.save_pages::<GrayI16>("signed.tif", &vec![ramp(|index| index - 500); 2], &[]);
    folder.save_pages::<Gray32Float>("float.tif", &[ramp(f32::from)], &[]);
    let needs_unsigned = "bitwise channels clahe_color lut pipeline";
    let refusals = [
        ("alpha.png", "pipeline".to_owned()),
        ("deep.png", "channels pipeline".to_owned()),
        ("signed.tif", format!("{needs_unsigned} to_planar")),
        ("float.tif", format!("{needs_unsigned} calc_hist even_levels")),
    ];
    for (example, (input, refusing)) in
        examples().flat_map(|example| refusals.iter().map(move |kind| (example.clone(), kind)))
    {
        let flags = if example == "match_histogram" { format!("--reference {input}") } else { String::new() };
        let outcome = folder.run(&example, &format!("{input} out.tif --overwrite {flags}"));
        match refusing.split(' ').any(|name| name == example) {
            true => assert!(
                outcome.is_err_and(|message| message.contains(input) && message.contains("must")),
                "{example} of {input}"
            ),
            false => assert!(outcome.is_ok(), "{example} of {input}: {outcome:?}"),
        }
    }
}

#[test]
fn what_the_decoders_would_misread_is_refused() {
    let folder = Folder::new("misread");
    folder.save_pages::<Gray16>("reversed.tif", &[ramp(|index| index as u16)], &[(Tag::FillOrder, 2)]);
    folder.assert_refused("reversed.tif", "reversed order");

    let mut file = TiffEncoder::new(File::create(folder.0.join("uneven.tif")).unwrap()).unwrap();
    [2, 3].into_iter().for_each(|width| file.write_image::<Gray16>(width, 1, &[9; 3]).unwrap());
    folder.assert_refused("uneven.tif", "page 2 differs");

    folder.save_ramps("whole.jpg", ColorType::Rgb8);
    let jpeg = fs::read(folder.0.join("whole.jpg")).unwrap();
    fs::write(folder.0.join("cut.jpg"), &jpeg[..jpeg.len() - 40]).unwrap();
    folder.assert_refused("cut.jpg", "cut short");
}

/// The `planes` of 16 bits in tiles of 16x16, which reach past the image.
fn tiled(planes: &[Vec<u16>], is_compressed: bool) -> Vec<u8> {
    let (mut file, (width, height)) = (Cursor::new(Vec::new()), (SIZE.0 as usize, SIZE.1 as usize));
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let (mut page, mut offsets, mut lengths) = (encoder.image_directory().unwrap(), Vec::new(), Vec::new());
    for (plane, tile) in planes.iter().flat_map(|plane| (0..6).map(move |tile| (plane, tile))) {
        let at = |index: usize| {
            plane[(tile / 3 * 16 + index / 16).min(height - 1) * width
                + (tile % 3 * 16 + index % 16).min(width - 1)]
        };
        let predicted =
            |index: usize| if is_compressed && !index.is_multiple_of(16) { at(index - 1) } else { 0 };
        let mut bytes: Vec<u8> =
            (0..256).flat_map(|index| at(index).wrapping_sub(predicted(index)).to_le_bytes()).collect();
        if is_compressed {
            let plain = std::mem::take(&mut bytes);
            Lzw.write_to(&mut bytes, &plain).unwrap();
        }
        offsets.push(page.write_data(&bytes[..]).unwrap() as u32);
        lengths.push(bytes.len() as u32);
    }
    let (compression, predictor) = if is_compressed { (5, 2) } else { (1, 1) };
    let tags = [
        (Tag::ImageWidth, width),
        (Tag::ImageLength, height),
        (Tag::TileWidth, 16),
        (Tag::TileLength, 16),
        (Tag::SamplesPerPixel, planes.len()),
        (Tag::PlanarConfiguration, planes.len().min(2)),
        (Tag::PhotometricInterpretation, planes.len().min(2)),
        (Tag::Compression, compression),
        (Tag::Predictor, predictor),
    ];
    tags.into_iter().for_each(|(tag, value)| page.write_tag(tag, value as u16).unwrap());
    page.write_tag(Tag::BitsPerSample, &vec![16u16; planes.len()][..]).unwrap();
    page.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    page.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    page.finish().unwrap();
    file.into_inner()
}

#[test]
fn tiles_give_their_pixels_or_a_refusal() {
    let folder = Folder::new("tiles");
    for (channels, is_compressed) in [(1, false), (3, false), (1, true)] {
        let planes: Vec<_> =
            (1..=channels).map(|channel| ramp(|index| (index as u16).wrapping_mul(977 * channel))).collect();
        fs::write(folder.0.join("tiled.tif"), tiled(&planes, is_compressed)).unwrap();
        if folder.run("convert_scale", &format!("tiled.tif out.tif --overwrite {UNCHANGED}")).is_err() {
            assert!(is_compressed);
            folder.assert_refused("tiled.tif", "cannot read");
            continue;
        }
        let pixels = ramp(|index| {
            planes.iter().flat_map(|plane| plane[index as usize].to_le_bytes()).collect::<Vec<_>>()
        });
        assert_eq!(folder.pages("out.tif"), [(SIZE, pixels.concat())]);
    }
}

#[test]
fn a_nearly_blank_page_stays_white() {
    let folder = Folder::new("page");
    GrayImage::from_fn(100, 100, |x, y| Luma([if y == 50 && x < 20 { 10 } else { 250 }]))
        .save(folder.0.join("page.png"))
        .unwrap();
    folder.run("stretch", "page.png out.png").unwrap();
    let page = folder.open("out.png").into_luma8();
    assert_eq!([page[(0, 0)], page[(0, 50)]], [Luma([255]), Luma([0])]);
}
