//! TIFFs of any samples, bands and tags, written and read without the examples' code.

use std::collections::BTreeSet;
use std::fs::File;

use bytemuck::Pod;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::{Tag, ValueBuffer};

use super::{Folder, ROOT};

pub const SIDE: usize = 128;

/// Every fourth pixel of the bundled photograph, each way.
pub fn camera<T>(sample: impl Fn(u8) -> T) -> Vec<T> {
    let photo = image::open(format!("{ROOT}/examples/images/camera.png")).unwrap().into_luma8();
    (0..(SIDE * SIDE) as u32)
        .map(|at| sample(photo[(at % SIDE as u32 * 4, at / SIDE as u32 * 4)][0]))
        .collect()
}

pub fn levels(samples: &[u8]) -> usize {
    BTreeSet::from_iter(samples).len()
}

pub fn interleaved<T: Copy>(bands: &[Vec<T>]) -> Vec<T> {
    (0..bands[0].len()).flat_map(|at| bands.iter().map(move |band| band[at])).collect()
}

/// Gray pages of one strip each, unless its tags say otherwise.
pub struct Raster {
    /// The strips or tiles of each page. An empty one is left out of the file.
    pages: Vec<Vec<Vec<u8>>>,
    tags: Vec<(Tag, ValueBuffer)>,
    is_tiled: bool,
}

impl Raster {
    pub fn new<T: Pod>(pages: &[Vec<T>]) -> Self {
        let pages = pages.iter().map(|page| vec![bytemuck::cast_slice(page).to_vec()]).collect();
        let format = 1 + "uif".find(&std::any::type_name::<T>()[..1]).unwrap();
        Self { pages, tags: Vec::new(), is_tiled: false }
            .size(SIDE, SIDE)
            .tag(Tag::BitsPerSample, 8 * size_of::<T>() as u16)
            .tag(Tag::SampleFormat, format as u16)
            .tag(Tag::PhotometricInterpretation, 1u16)
    }

    /// One page of four tiles.
    pub fn tiled<T: Pod>(tiles: &[Vec<T>; 4]) -> Self {
        let raster = Self::new(tiles);
        Self { pages: vec![raster.pages.concat()], is_tiled: true, ..raster }
            .tag(Tag::TileWidth, SIDE as u16 / 2)
            .tag(Tag::TileLength, SIDE as u16 / 2)
    }

    pub fn rgb<T: Pod>(bands: &[Vec<T>], extra_samples: &[u16]) -> Self {
        let raster = Self::new(&[interleaved(bands)])
            .tag(Tag::PhotometricInterpretation, 2u16)
            .tag(Tag::SamplesPerPixel, bands.len() as u16);
        if extra_samples.is_empty() { raster } else { raster.tag(Tag::ExtraSamples, extra_samples) }
    }

    pub fn size(self, width: usize, height: usize) -> Self {
        self.tag(Tag::ImageWidth, width as u32).tag(Tag::ImageLength, height as u32)
    }

    pub fn tag(mut self, tag: Tag, value: impl TiffValue) -> Self {
        self.tags.push((tag, ValueBuffer::from_value(&value)));
        self
    }

    pub fn save(&self, folder: &Folder, name: &str) {
        let mut file = TiffEncoder::new(File::create(folder.0.join(name)).unwrap()).unwrap();
        for chunks in &self.pages {
            let mut page = file.image_directory().unwrap();
            let mut write =
                |chunk: &Vec<u8>| if chunk.is_empty() { 0 } else { page.write_data(&chunk[..]).unwrap() };
            let offsets: Vec<_> = chunks.iter().map(|chunk| write(chunk) as u32).collect();
            let lengths: Vec<_> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
            let (offsets_tag, lengths_tag) = match self.is_tiled {
                true => (Tag::TileOffsets, Tag::TileByteCounts),
                false => (Tag::StripOffsets, Tag::StripByteCounts),
            };
            page.write_tag(offsets_tag, &offsets[..]).unwrap();
            page.write_tag(lengths_tag, &lengths[..]).unwrap();
            self.tags.iter().for_each(|(tag, value)| page.write_tag_buf(*tag, value).unwrap());
            page.finish().unwrap();
        }
    }
}

impl Folder {
    /// Runs a `command`, which is an example and its flags, from `in.tif` to `out.tif`. It returns what that prints.
    #[track_caller]
    pub fn process(&self, command: &str, input: &Raster) -> String {
        input.save(self, "in.tif");
        let (example, flags) = command.split_once(' ').unwrap_or((command, ""));
        self.run(example, &format!("in.tif out.tif --overwrite {flags}")).unwrap()
    }

    /// The samples of all pages of the result.
    #[track_caller]
    pub fn result<T: Pod>(&self, command: &str, input: &Raster) -> Vec<T> {
        self.process(command, input);
        // The decoder would drop bands that follow RGB, so the samples are taken from where they lie.
        let (file, mut decoder) = (std::fs::read(self.0.join("out.tif")).unwrap(), self.decoder("out.tif"));
        let mut samples = Vec::new();
        loop {
            let [start, length] = [Tag::StripOffsets, Tag::StripByteCounts]
                .map(|tag| decoder.get_tag_unsigned::<usize>(tag).unwrap());
            assert_eq!(usize::from(decoder.colortype().unwrap().bit_depth()), 8 * size_of::<T>());
            decoder.read_image_to_buffer(&mut DecodingResult::U8(Vec::new())).unwrap();
            samples.extend(bytemuck::pod_collect_to_vec::<u8, T>(&file[start..][..length]));
            if decoder.next_image().is_err() {
                return samples;
            }
        }
    }

    pub fn tag(&self, name: &str, tag: Tag) -> Option<Value> {
        self.decoder(name).find_tag(tag).unwrap()
    }

    /// A tag of the result.
    pub fn text(&self, tag: Tag) -> String {
        self.tag("out.tif", tag).unwrap().into_string().unwrap()
    }

    fn decoder(&self, name: &str) -> Decoder<File> {
        Decoder::new(File::open(self.0.join(name)).unwrap()).unwrap()
    }
}
