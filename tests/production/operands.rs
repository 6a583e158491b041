//! Sources and destinations enough for any operation.

use bytemuck::{Pod, pod_collect_to_vec};
use cutone::traits::Download;
use cutone::{
    Device, Histogram, HostView, Image, Levels, LookUpTable, Pixel, Rect, Shape, Statistics, Stream,
    TablePath, Tensor,
};

use crate::common::random::Random;
use crate::common::{assert_same, pixel_count};
use crate::operations::Operation;

pub const EVEN_BINS: usize = 1000;
pub const PERCENTS: [f64; 3] = [5.0, 50.0, 95.0];

/// Where images come from.
pub trait Memory {
    fn image<P: Pixel>(&mut self, stream: &Stream, shape: Shape) -> Image<P>;
}

struct Pool;

impl Memory for Pool {
    fn image<P: Pixel>(&mut self, stream: &Stream, shape: Shape) -> Image<P> {
        stream.zeros(shape).unwrap()
    }
}

pub struct Images {
    pub gray: Image<u8>,
    pub deep: Image<u16>,
    pub color: Image<[u8; 3]>,
    pub real: Image<f32>,
}

impl Images {
    fn new(stream: &Stream, shape: Shape, memory: &mut impl Memory) -> Self {
        Self {
            gray: memory.image(stream, shape),
            deep: memory.image(stream, shape),
            color: memory.image(stream, shape),
            real: memory.image(stream, shape),
        }
    }

    fn load(&mut self, stream: &Stream, seed: usize) {
        load(stream, &mut self.gray, seed, |pixel| pixel);
        load(stream, &mut self.deep, seed, |pixel| pixel);
        load(stream, &mut self.color, seed, |pixel| pixel);
        load(stream, &mut self.real, seed, |byte: u8| 0.5 + f32::from(byte) / 64.0);
    }
}

fn random<T: Pod>(seed: usize, len: usize) -> Vec<T> {
    Random(seed as u64).values(len)
}

fn load<T: Pod, P: Pixel>(stream: &Stream, image: &mut Image<P>, seed: usize, to_pixel: fn(T) -> P) {
    let pixels: Vec<P> = random(seed, pixel_count(image.shape())).into_iter().map(to_pixel).collect();
    stream.upload_into(HostView::new(&pixels, image.shape()).unwrap(), image).unwrap();
}

fn bytes<T: Pod>(stream: &Stream, src: impl Download<Item = T>) -> Vec<u8> {
    pod_collect_to_vec(&stream.download(src).unwrap())
}

pub struct Operands {
    pub src: Images,
    pub other: Image<u8>,
    pub mask: Image<u8>,
    pub shared_table: LookUpTable<u8, [u8; 3]>,
    pub texture_table: LookUpTable<u16, u8>,
    pub levels: Levels<f32>,
    pub dst: Images,
    pub value_counts: Histogram,
    pub even_counts: Histogram,
    pub range_counts: Histogram,
    pub percentiles: Image<u16>,
    pub otsu_level: Image<u8>,
    pub tone_range: Image<f32>,
    pub mean: Image<f32>,
    pub statistics: Statistics,
    pub tensor: Tensor<f32>,
}

impl Operands {
    pub fn new(stream: &Stream, shape: Shape, seed: usize) -> Self {
        Self::in_memory(stream, shape, seed, &mut Pool)
    }

    pub fn in_memory(stream: &Stream, shape: Shape, seed: usize, memory: &mut impl Memory) -> Self {
        let counts = |bins: &[usize]| Histogram::zeros(stream, bins, shape.frames).unwrap();
        let row = |width| Shape { width, height: 1, ..shape };
        let levels = Levels::new(stream, &[0.0, 1.0, 1.5, 4.0]).unwrap();
        let mut operands = Self {
            src: Images::new(stream, shape, memory),
            other: memory.image(stream, shape),
            mask: memory.image(stream, shape),
            shared_table: LookUpTable::from_slice(stream, &random(0, 1 << 8)).unwrap(),
            texture_table: LookUpTable::from_slice(stream, &random(0, 1 << 16)).unwrap(),
            dst: Images::new(stream, shape, memory),
            value_counts: counts(&[256; 3]),
            even_counts: counts(&[EVEN_BINS]),
            range_counts: counts(levels.bins()),
            percentiles: memory.image(stream, row(PERCENTS.len())),
            otsu_level: memory.image(stream, row(1)),
            tone_range: memory.image(stream, row(2)),
            mean: memory.image(stream, shape.with_frames(1)),
            statistics: Statistics::zeros(stream, 1, shape.frames).unwrap(),
            tensor: Tensor::zeros(stream, shape, 3).unwrap(),
            levels,
        };
        operands.shared_table.set_path(TablePath::Shared).unwrap();
        operands.texture_table.set_path(TablePath::Texture).unwrap();
        operands.load(stream, seed);
        operands
    }

    /// New pixels in the same memory, in the destinations too.
    pub fn load(&mut self, stream: &Stream, seed: usize) {
        self.src.load(stream, seed);
        self.dst.load(stream, seed + 100);
        load(stream, &mut self.other, seed + 200, |pixel| pixel);
        load(stream, &mut self.mask, seed + 300, |byte: u8| byte & 1);
        load(stream, &mut self.percentiles, seed, |pixel| pixel);
        load(stream, &mut self.otsu_level, seed, |pixel| pixel);
        load(stream, &mut self.tone_range, seed, |byte: u8| f32::from(byte));
        load(stream, &mut self.mean, seed, |byte: u8| f32::from(byte));
    }

    fn destinations(&self, stream: &Stream) -> [(&'static str, Vec<u8>); 13] {
        // The last digits of a deviation depend on the device.
        let exact = self.statistics.values().view(Rect::new(0, 0, 5, 1)).unwrap();
        [
            ("gray", bytes(stream, &self.dst.gray)),
            ("deep", bytes(stream, &self.dst.deep)),
            ("color", bytes(stream, &self.dst.color)),
            ("real", bytes(stream, &self.dst.real)),
            ("value_counts", bytes(stream, &self.value_counts)),
            ("even_counts", bytes(stream, &self.even_counts)),
            ("range_counts", bytes(stream, &self.range_counts)),
            ("percentiles", bytes(stream, &self.percentiles)),
            ("otsu_level", bytes(stream, &self.otsu_level)),
            ("tone_range", bytes(stream, &self.tone_range)),
            ("mean", bytes(stream, &self.mean)),
            ("statistics", bytes(stream, exact)),
            ("tensor", bytes(stream, &self.tensor)),
        ]
    }

    /// Every destination holds what it would on the CPU after `operation`, with the pixels of `seed`.
    #[track_caller]
    pub fn assert_result(&self, stream: &Stream, operation: &Operation, seed: usize) {
        let (cpu, shape) = (Device::cpu().stream().unwrap(), self.mask.shape());
        let mut reference = Self::new(&cpu, shape, seed);
        operation.run(&cpu, &mut reference);
        for ((name, found), (_, expected)) in
            self.destinations(stream).iter().zip(reference.destinations(&cpu))
        {
            assert_same(
                found,
                &expected,
                format!("bytes of `{name}` after {operation} on {shape}, seed {seed}"),
            );
        }
    }
}
