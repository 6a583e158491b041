//! What is measured. Everything goes through the public API.

use anyhow::Result;
use cutone::traits::{Divisor, LookUp, Operand, ToneSample};
use cutone::{ChannelOrder, Clahe, Divide, EvenBins, Levels, LookUpTable, Pixel, Shape, TablePath};

use crate::pictures::Pictures;
use crate::workload::{Copies, Setup, Workload};

pub type Prepare = for<'a> fn(&'a Setup<'a>) -> Result<Workload<'a>>;

const UHD: Shape = Shape::new(3840, 2160);
const CLAHE: Clahe = Clahe::new().clip_limit(2.0).grid(8, 8);

pub const CASES: &[(&str, Prepare)] = &[
    ("clahe_u8", |s| clahe(s, gray(s)?, CLAHE)),
    ("clahe_u8_1080p", |s| clahe(s, s.copies(Shape::new(1920, 1080), Pictures::gray)?, CLAHE)),
    ("clahe_u8_8k", |s| clahe(s, s.copies(Shape::new(7680, 4320), Pictures::gray)?, CLAHE)),
    ("clahe_u8_1001x777", |s| clahe(s, s.copies(Shape::new(1001, 777), Pictures::gray)?, CLAHE)),
    ("clahe_u8_batch", |s| clahe(s, s.copies(Shape::new(512, 512).with_frames(256), Pictures::gray)?, CLAHE)),
    ("calc_hist_u8", |s| calc_hist(s, gray(s)?, 256)),
    ("equalize_u8", |s| s.transform(gray(s)?, |_, src, dst| s.stream.equalize_hist_into(src, dst))),
    ("lut_u8", |s| look_up(s, gray(s)?, |entry| entry, TablePath::Shared)),
    ("lut_u8_texture", |s| look_up(s, gray(s)?, |entry| entry, TablePath::Texture)),
    ("lut_u8c3", |s| look_up(s, rgb(s)?, |entry| [entry, !entry, entry ^ 85], TablePath::Shared)),
    ("lut_u8c3_texture", |s| look_up(s, rgb(s)?, |entry| [entry, !entry, entry ^ 85], TablePath::Texture)),
    ("divide_u8", |s| divide(s, gray(s)?, gray(s)?, 200.0)),
    ("divide_f32", |s| divide(s, float(s)?, float(s)?, 1.0)),
    ("divide_scalar_u8c3", |s| divide_by_scalar(s, rgb(s)?, [3.0, 5.0, 7.0])),
    ("xor_scalar_u8", |s| xor(s, gray(s)?, 3)),
    ("xor_scalar_u8c3", |s| xor(s, rgb(s)?, [3, 5, 7])),
    ("hist_even_u8c4", |s| {
        let bins = EvenBins::new(256, 0, 256)?;
        s.count(s.copies(UHD, Pictures::bytes::<4>)?, 256, move |src, dst| {
            s.stream.hist_even_into(src, bins, dst)
        })
    }),
    ("hist_even_u16_256", |s| hist_even_u16(s, 256)),
    ("hist_even_u16_4096", |s| hist_even_u16(s, 4096)),
    ("calc_hist_u16", |s| calc_hist(s, deep(s, 16)?, 1 << 16)),
    ("hist_range_f32", |s| {
        let levels = Levels::new(s.stream, &(0..=256).map(|k| (k * k) as f32 / 256.0).collect::<Vec<_>>())?;
        s.count(float(s)?, 256, move |src, dst| s.stream.hist_range_into(src, &levels, dst))
    }),
    ("clahe_u16", |s| clahe(s, deep(s, 16)?, CLAHE)),
    ("clahe_u16_12bit", |s| clahe(s, deep(s, 12)?, CLAHE.bits(12))),
    ("clahe_color_lab", |s| {
        s.transform(s.copies(UHD, Pictures::color)?, |_, src, dst| {
            s.stream.clahe_color_into(src, CLAHE, ChannelOrder::Rgb, dst)
        })
    }),
    ("stretch_u16_u8", |s| {
        s.transform::<u16, u8>(deep(s, 16)?, |_, src, dst| s.stream.stretch_into(src, 2.0, 98.0, dst))
    }),
];

fn gray(s: &Setup<'_>) -> Result<Copies<u8>> {
    s.copies(UHD, Pictures::gray)
}

fn rgb(s: &Setup<'_>) -> Result<Copies<[u8; 3]>> {
    s.copies(UHD, Pictures::bytes)
}

fn float(s: &Setup<'_>) -> Result<Copies<f32>> {
    s.copies(UHD, Pictures::float)
}

fn deep(s: &Setup<'_>, bits: u32) -> Result<Copies<u16>> {
    s.copies(UHD, |pictures, input, shape| pictures.deep(input, shape, bits))
}

fn clahe<'a, S: ToneSample>(s: &'a Setup<'a>, src: Copies<S>, settings: Clahe) -> Result<Workload<'a>> {
    s.transform(src, move |_, src, dst| s.stream.clahe_into(src, &settings, dst))
}

fn calc_hist<'a, S: ToneSample>(s: &'a Setup<'a>, src: Copies<S>, bins: usize) -> Result<Workload<'a>> {
    s.count(src, bins, |src, dst| s.stream.calc_hist_into(src, dst))
}

fn hist_even_u16<'a>(s: &'a Setup<'a>, bins: usize) -> Result<Workload<'a>> {
    let even = EvenBins::new(bins, 0, 1 << 16)?;
    s.count(deep(s, 16)?, bins, move |src, dst| s.stream.hist_even_into(src, even, dst))
}

/// `entry` makes a table's entry from a permuted byte.
fn look_up<'a, P: LookUp<P, Sample = u8>>(
    s: &'a Setup<'a>,
    src: Copies<P>,
    entry: fn(u8) -> P,
    path: TablePath,
) -> Result<Workload<'a>> {
    let entries: Vec<P> = (0..=u8::MAX).map(|value| entry(value.wrapping_mul(167))).collect();
    let mut table = LookUpTable::from_slice(s.stream, &entries)?;
    table.set_path(path)?;
    s.transform(src, move |_, src, dst| s.stream.look_up_into(src, &table, dst))
}

fn divide<'a, P: Pixel>(
    s: &'a Setup<'a>,
    src: Copies<P>,
    divisor: Copies<P>,
    scale: f64,
) -> Result<Workload<'a>> {
    s.transform::<P, P>(src, move |slot, src, dst| {
        s.stream.divide_into(src, divisor.view(slot)?, Divide::new().scale(scale), dst)
    })
}

fn divide_by_scalar<'a, P: Pixel>(
    s: &'a Setup<'a>,
    src: Copies<P>,
    scalar: impl Divisor<P> + Copy + 'a,
) -> Result<Workload<'a>> {
    s.transform::<P, P>(src, move |_, src, dst| s.stream.divide_into(src, scalar, Divide::new(), dst))
}

fn xor<'a, P: Pixel>(
    s: &'a Setup<'a>,
    src: Copies<P>,
    scalar: impl Operand<P> + Copy + 'a,
) -> Result<Workload<'a>> {
    s.transform(src, move |_, src, dst| s.stream.bitwise_xor_into(src, scalar, dst))
}
