//! Arrays as plain numbers, and the many ways in which they can lie in memory.

use cutone::dynamic::{self, Depth, DynArray, DynImage, PixelType, RawArray};
use cutone::{Device, Shape, Stream};
use ndarray::{ArrayD, Axis, IxDyn, Slice};

use crate::random::Random;

/// The axes of every [`Values`], of which a layout has some.
pub const AXES: &str = "TNCZYX";

pub fn axis(letter: char) -> usize {
    AXES.find(letter).unwrap()
}

pub fn without(layout: &str, letters: &str) -> String {
    layout.chars().filter(|&letter| !letters.contains(letter)).collect()
}

/// The bits of each sample, along [`AXES`].
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub depth: Depth,
    pub bits: ArrayD<u64>,
}

fn to_bytes<'a>(bits: impl IntoIterator<Item = &'a u64>, depth: Depth) -> Vec<u8> {
    bits.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(depth.bytes())).collect()
}

pub fn to_bits(bytes: &[u8], depth: Depth) -> Vec<u64> {
    bytes
        .chunks(depth.bytes())
        .map(|sample| sample.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        .collect()
}

impl Values {
    pub fn from_fn(depth: Depth, sizes: [usize; 6], mut number: impl FnMut(&[usize]) -> f64) -> Self {
        let encode = |number: f64| match depth {
            Depth::F32 => (number as f32).to_bits().into(),
            Depth::F64 => number.to_bits(),
            Depth::F16 => cutone::f16::from_f64(number).to_bits().into(),
            Depth::BF16 => cutone::bf16::from_f64(number).to_bits().into(),
            _ => number as i64 as u64 & (u64::MAX >> (64 - 8 * depth.bytes())),
        };
        Self {
            depth,
            bits: ArrayD::from_shape_fn(IxDyn(&sizes), |at| encode(number(ndarray::Dimension::slice(&at)))),
        }
    }

    /// Each plane has a range of its own, so that counting a wrong one shows.
    pub fn noise(random: &mut Random, depth: Depth, sizes: [usize; 6]) -> Self {
        let top = if depth.bytes() == 1 { 100.0 } else { 1500.0 };
        Self::from_fn(depth, sizes, |at| {
            let plane = (7 * at[0] + 3 * at[1] + 11 * at[2] + 5 * at[3]) % 16;
            top * (plane as f64 / 11.0 + random.between(0.0, 1.0))
        })
    }

    pub fn sizes(&self) -> [usize; 6] {
        self.bits.shape().try_into().unwrap()
    }

    /// The part at `index` along those `letters` along which it has more than one.
    pub fn part(&self, letters: &str, index: &[usize]) -> Self {
        let range = |axis: usize| match letters.contains(&AXES[axis..=axis]) && self.bits.shape()[axis] > 1 {
            true => Slice::from(index[axis]..=index[axis]),
            false => Slice::from(..),
        };
        Self { bits: self.bits.slice_each_axis(|along| range(along.axis.0)).to_owned(), ..*self }
    }

    pub fn repeated(&self, sizes: [usize; 6]) -> Self {
        Self { bits: self.bits.broadcast(IxDyn(&sizes)).unwrap().to_owned(), ..*self }
    }

    /// With the axes of a `layout`. The others have one index.
    pub fn along(&self, layout: &str) -> ArrayD<u64> {
        let order: Vec<_> = without(AXES, layout).chars().chain(layout.chars()).map(axis).collect();
        let mut bits = self.bits.view().permuted_axes(order);
        while bits.ndim() > layout.len() {
            assert_eq!(bits.shape()[0], 1);
            bits = bits.index_axis_move(Axis(0), 0);
        }
        bits.to_owned()
    }

    /// A plain image on the CPU. All axes but those of its `frames`, `X` and perhaps `C` become rows.
    pub fn image(&self, frames: &str, is_interleaved: bool) -> DynImage {
        let size = |letters: &str| letters.chars().map(|letter| self.sizes()[axis(letter)]).product();
        let pixels = if is_interleaved { "XC" } else { "X" };
        let rows = without(&without(AXES, frames), pixels);
        let bytes = to_bytes(&self.along(&format!("{frames}{rows}{pixels}")), self.depth);
        let shape = Shape::new(size("X"), size(&rows)).with_frames(size(frames));
        DynImage::upload(&cpu(), &bytes, shape, PixelType::new(self.depth, size(&pixels[1..]))).unwrap()
    }
}

pub fn cpu() -> Stream {
    Device::cpu().stream().unwrap()
}

pub fn shuffled<T>(random: &mut Random, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    (1..items.len()).for_each(|at| items.swap(at, random.below(at + 1)));
    items
}

/// An array in a larger block of memory, on a device or on the host.
pub struct Placed {
    block: DynArray<'static>,
    /// What the block holds outside the array.
    filling: ArrayD<u64>,
    /// For each axis of the block, the array's first index and its step.
    slices: Vec<(usize, isize)>,
    /// The block's axis for each of the array's.
    order: Vec<usize>,
    shape: Vec<usize>,
}

impl Placed {
    pub fn new(random: &mut Random, stream: &Stream, bits: &ArrayD<u64>, depth: Depth) -> Self {
        let (rank, is_plain) = (bits.ndim(), random.below(2) == 0);
        let order = if random.below(4) == 0 { shuffled(random, 0..rank) } else { (0..rank).collect() };
        let (mut sizes, mut slices) = (vec![0; rank], vec![(0, 1); rank]);
        for (&at, &size) in order.iter().zip(bits.shape()) {
            let (before, after, step): (usize, usize, isize) = match random.below(8) {
                0 | 1 if !is_plain => (random.below(3), random.below(3), 1),
                2 if !is_plain => (random.below(2), 0, random.pick(&[-1, -1, 2, -2])),
                _ => (0, 0, 1),
            };
            (sizes[at], slices[at]) = (before + (size - 1) * step.unsigned_abs() + 1 + after, (before, step));
        }
        let filling = ArrayD::from_elem(sizes.clone(), 0x5a5a_5a5a_5a5a_5a5a >> (64 - 8 * depth.bytes()));
        let home = if random.below(6) == 0 { &cpu() } else { stream };
        let block = DynArray::zeros(home, &sizes, depth).unwrap();
        let placed = Self { block, filling, slices, order, shape: bits.shape().to_vec() };
        let bytes = to_bytes(&placed.block_with(bits), depth);
        let row =
            DynImage::upload(home, &bytes, (placed.filling.len(), 1), PixelType::new(depth, 1)).unwrap();
        let raw = placed.block.export(home).unwrap();
        let shape = [1, 1, placed.filling.len(), 1];
        // SAFETY: the block has these samples, and outlives the work because the stream is waited for.
        let mut flat =
            unsafe { DynArray::adopt(home, RawArray::new(raw.address, depth, &shape, &[1; 4]), ()) }.unwrap();
        home.apply_array_into(dynamic::copy(), &row.as_view().into(), &mut flat).unwrap();
        home.synchronize().unwrap();
        placed
    }

    pub fn of(random: &mut Random, stream: &Stream, values: &Values, layout: &str) -> Self {
        Self::new(random, stream, &values.along(layout), values.depth)
    }

    fn ranges(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>, isize)> + use<> {
        let range = |(&at, &size): (&usize, &usize)| {
            let (first, step) = self.slices[at];
            (at, first..first + (size - 1) * step.unsigned_abs() + 1, step)
        };
        self.order.iter().zip(&self.shape).map(range).collect::<Vec<_>>().into_iter()
    }

    fn block_with(&self, bits: &ArrayD<u64>) -> ArrayD<u64> {
        let mut block = self.filling.clone();
        let mut view = block.view_mut();
        self.ranges().for_each(|(at, range, step)| {
            view.slice_axis_inplace(Axis(at), Slice::from(range).step_by(step))
        });
        view.permuted_axes(self.order.clone()).assign(bits);
        block
    }

    pub fn view(&self) -> DynArray<'_> {
        let sliced = self
            .ranges()
            .fold(self.block.view(), |view, (at, range, step)| view.slice(at, range, step).unwrap());
        sliced.permute(&self.order).unwrap()
    }

    pub fn view_mut(&mut self) -> DynArray<'_> {
        let ranges = self.ranges();
        let sliced = ranges
            .fold(self.block.view_mut(), |view, (at, range, step)| view.slice(at, range, step).unwrap());
        sliced.permute(&self.order).unwrap()
    }

    /// Its samples, having checked that the rest of its block is unchanged.
    pub fn read(&self, stream: &Stream) -> ArrayD<u64> {
        let bits = read(stream, &self.view());
        assert!(read(stream, &self.block) == self.block_with(&bits), "memory beside the array was written");
        bits
    }
}

pub fn read(stream: &Stream, array: &DynArray<'_>) -> ArrayD<u64> {
    ArrayD::from_shape_vec(array.shape(), to_bits(&stream.download(array).unwrap(), array.depth())).unwrap()
}

/// A layout with the `needed` letters and none of the `absent` ones, and sizes along [`AXES`] that suit it.
pub fn layout_and_sizes(
    random: &mut Random,
    channels: usize,
    needed: &str,
    absent: &str,
) -> (String, [usize; 6]) {
    let is_present = |&letter: &char| {
        let is_needed = "YX".contains(letter) || needed.contains(letter) || (letter == 'C' && channels > 1);
        is_needed || (!absent.contains(letter) && random.below(if letter == 'N' { 2 } else { 3 }) == 0)
    };
    let letters: String = AXES.chars().filter(is_present).collect();
    let layout: String = match random.below(5) {
        0 | 1 => letters,
        2 | 3 => without(&letters, "C") + &without(&letters, "TNZYX"),
        _ => shuffled(random, letters.chars()).into_iter().collect(),
    };
    let (width, mut sizes) = (random.pick(&[1, 5, 16, 23, 37, 70]), [1; 6]);
    for letter in layout.chars() {
        sizes[axis(letter)] = match letter {
            'C' => channels,
            'X' => width,
            'Y' => 1 + random.below(9),
            _ => 1 + random.below(if channels > 6 { 2 } else { 3 }),
        };
    }
    (layout, sizes)
}

pub fn any_channels(random: &mut Random) -> usize {
    if random.below(2) == 0 { 1 + random.below(4) } else { 1 + random.below(20) }
}

#[track_caller]
pub fn assert_bits(found: &ArrayD<u64>, expected: &ArrayD<u64>, what: &str) {
    assert_eq!(found.shape(), expected.shape(), "{what}");
    if let Some(((at, found), expected)) =
        found.indexed_iter().zip(expected).find(|((_, found), expected)| found != expected)
    {
        panic!("{what}: {found:#x} at {at:?}, where {expected:#x} is right");
    }
}
