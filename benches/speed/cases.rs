//! What is measured. Everything goes through the public API.

use anyhow::Result;
use cutone::dynamic;
use cutone::traits::{LookUp, Operand, SensorSample, Term, ToneSample};
use cutone::{
    AutoRange, Clahe, ColorModel, ColorSpace, ContinuousClahe, Divide, Equalize, EvenBins, Levels,
    LookUpTable, Pixel, Planar, Sample, Shape, Statistics, TablePath, Tensor, f16,
};

use crate::defaults::{CLAHE, UHD, float, gray};
use crate::pictures::Pictures;
use crate::workload::{Copies, Setup, Workload};
use crate::{adjust, any_data, clahe, layouts};

pub type Prepare = for<'a> fn(&'a Setup<'a>) -> Result<Workload<'a>>;

const VGA: Shape = Shape::new(640, 480);
/// A batch of the size that image classifiers train on.
const CROPS: Shape = Shape::new(224, 224).with_frames(256);
const PHOTOS: Shape = Shape::new(512, 512).with_frames(64);
const THUMBNAILS: Shape = Shape::new(64, 64).with_frames(2025);

pub const CASES: &[(&str, Prepare)] = &[
    ("clahe_u8", |s| clahe(s, gray(s)?, CLAHE)),
    ("clahe_u8_new", |s| {
        let stream = s.stream;
        s.reduce(gray(s)?, None, move |src, kept| stream.clahe(src, CLAHE).map(|new| *kept = Some(new)))
    }),
    ("clahe_u8_1080p", |s| clahe(s, s.copies(Shape::new(1920, 1080), Pictures::gray)?, CLAHE)),
    ("clahe_u8_8k", |s| clahe(s, s.copies(Shape::new(7680, 4320), Pictures::gray)?, CLAHE)),
    ("clahe_u8_1001x777", |s| clahe(s, s.copies(Shape::new(1001, 777), Pictures::gray)?, CLAHE)),
    ("clahe_u8_batch", |s| clahe(s, s.copies(Shape::new(512, 512).with_frames(256), Pictures::gray)?, CLAHE)),
    ("clahe_u8_224", |s| clahe(s, s.copies(CROPS, Pictures::gray)?, CLAHE)),
    ("clahe_u8_64", |s| clahe(s, s.copies(THUMBNAILS, Pictures::gray)?, CLAHE)),
    ("calc_hist_u8", |s| calc_hist(s, gray(s)?, 256)),
    ("equalize_u8", |s| equalize(s, gray(s)?)),
    ("equalize_u8_224", |s| equalize(s, s.copies(CROPS, Pictures::gray)?)),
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
    ("clahe_u16_224", |s| clahe(s, deep_crops(s)?, CLAHE)),
    ("clahe_u16_grid64", |s| clahe(s, deep(s, 16)?, CLAHE.grid(64, 64))),
    ("clahe_u8_6bit", |s| {
        let six_bits = |pixels: Vec<u8>| pixels.into_iter().map(|pixel| pixel >> 2).collect();
        clahe(
            s,
            s.copies(UHD, |pictures, input, shape| six_bits(pictures.gray(input, shape)))?,
            CLAHE.bits(6),
        )
    }),
    ("clahe_color_lab", |s| clahe::color(s, s.copies(UHD, Pictures::color)?, ColorSpace::Lab)),
    ("clahe_color_lab_alpha", |s| clahe::color(s, s.copies(UHD, Pictures::opaque)?, ColorSpace::Lab)),
    ("clahe_color_ycrcb", |s| clahe::color(s, s.copies(UHD, Pictures::color)?, ColorSpace::YCrCb)),
    ("clahe_u8_masked", |s| clahe::masked(s, gray(s)?)),
    ("clahe_u16_masked", |s| clahe::masked(s, deep(s, 16)?)),
    ("clahe_u8_mixed", clahe::mixed),
    ("clahe_u8_224_limits", |s| clahe::with_limits(s, s.copies(CROPS, Pictures::gray)?)),
    ("clahe_u8_stages", clahe::in_stages),
    ("clahe_u8c3_each", |s| s.transform(rgb(s)?, |_, src, dst| s.stream.clahe_into(src, CLAHE, dst))),
    ("clahe_color_planar", clahe::planar),
    ("clahe_continuous_f32", |s| clahe::continuous::<_, f32>(s, float(s)?, 256.0, None)),
    ("clahe_continuous_u16_u8", |s| clahe::continuous::<_, u8>(s, deep(s, 16)?, 65_535.0, None)),
    ("clahe_continuous_u16_3d", |s| {
        let volume = s.copies(Shape::new(256, 256).with_frames(256), |pictures, input, shape| {
            pictures.deep(input, shape, 16)
        })?;
        clahe::continuous::<_, u16>(s, volume, 65_535.0, Some(8))
    }),
    ("clahe_video_u16_u8", clahe::video),
    ("stretch_u8", |s| stretch(s, gray(s)?)),
    ("stretch_u16_u8", |s| stretch(s, deep(s, 16)?)),
    ("stretch_u16_u8_224", |s| stretch(s, deep_crops(s)?)),
    ("convert_scale_u16_u8", |s| {
        s.transform::<u16, u8>(deep(s, 16)?, |_, src, dst| s.stream.convert_scale_into(src, 0.003, 1.0, dst))
    }),
    ("threshold_u8", |s| s.transform(gray(s)?, |_, src, dst| s.stream.threshold_into(src, 100, dst))),
    ("threshold_otsu_u8", |s| threshold_at_otsu(s, gray(s)?)),
    ("threshold_otsu_u16", |s| threshold_at_otsu(s, deep(s, 16)?)),
    ("otsu_u8", |s| otsu(s, gray(s)?)),
    ("otsu_u16", |s| otsu(s, deep(s, 16)?)),
    ("add_u8", |s| {
        let other = gray(s)?;
        s.transform::<u8, u8>(gray(s)?, move |slot, src, dst| s.stream.add_into(src, other.view(slot)?, dst))
    }),
    ("flat_field_u16", flat_field),
    ("mean_of_frames_u16", |s| {
        let src = s.copies(Shape::new(1920, 1080).with_frames(16), |pictures, input, shape| {
            pictures.deep(input, shape, 16)
        })?;
        let mean = s.stream.zeros(src.view(0)?.shape().with_frames(1))?;
        s.reduce(src, mean, |src, mean| s.stream.mean_of_frames_into(src, mean))
    }),
    ("to_planar_f16", to_planar),
    ("split_u8c3", |s| {
        let src = rgb(s)?;
        let plane = || s.stream.zeros::<u8>(src.view(0)?.shape());
        let mut planes: Vec<_> =
            (0..src.slots()).map(|_| Ok([plane()?, plane()?, plane()?])).collect::<Result<_>>()?;
        Ok(Workload::new(src.slots(), move |slot| {
            s.stream.split_into(src.view(slot)?, planes[slot].each_mut())
        }))
    }),
    ("swap_channels_u8c3", |s| convert_color::<[u8; 3]>(s, ColorModel::Bgr)),
    ("to_gray_u8c3", |s| convert_color::<u8>(s, ColorModel::Gray)),
    ("to_hsv_u8c3", |s| convert_color::<[u8; 3]>(s, ColorModel::Hsv)),
    ("to_lab_u8c3", |s| convert_color::<[u8; 3]>(s, ColorModel::Lab)),
    ("statistics_u8", |s| statistics(s, gray(s)?)),
    ("statistics_u16", |s| statistics(s, deep(s, 16)?)),
    ("statistics_f32", |s| statistics(s, float(s)?)),
    ("percentiles_f32", |s| {
        s.reduce(float(s)?, s.stream.zeros((2, 1))?, |src, dst| {
            s.stream.percentiles_into(src, &[1.0, 99.0], dst)
        })
    }),
    ("stretch_f32_u8", |s| stretch(s, float(s)?)),
    ("equalize_u8c3_batch", |s| {
        s.transform(s.copies(PHOTOS, Pictures::bytes::<3>)?, |_, src, dst| {
            s.stream.equalize_into(src, Equalize::new(), dst)
        })
    }),
    ("equalize_u16", |s| {
        s.transform(deep(s, 16)?, |_, src, dst| s.stream.equalize_into(src, Equalize::new(), dst))
    }),
    ("hist_even_f32", |s| {
        let bins = EvenBins::new(256, 0, 256)?;
        s.count(float(s)?, 256, move |src, dst| s.stream.hist_even_into(src, bins, dst))
    }),
    ("otsu_f32", |s| otsu(s, float(s)?)),
    ("equalize_f32", |s| {
        s.transform(float(s)?, |_, src, dst| s.stream.equalize_into(src, Equalize::new(), dst))
    }),
    ("match_f32", any_data::matching),
    ("stretch_f32_extremes", |s| {
        s.transform::<_, f32>(float(s)?, |_, src, dst| s.stream.stretch_into(src, 0.0, 100.0, dst))
    }),
    ("clahe_continuous_f16", any_data::clahe_of_halves),
    ("clahe_continuous_lab_f32", any_data::clahe_of_colors),
    ("clahe_continuous_u16_u8_auto", |s| {
        s.transform::<_, u8>(deep(s, 16)?, |_, src, dst| {
            s.stream.clahe_continuous_into(src, AutoRange::new(), ContinuousClahe::new(), dst)
        })
    }),
    ("stretch_bands", |s| any_data::stretch_bands(s, "CHWN")),
    ("stretch_bands_last", |s| any_data::stretch_bands(s, "HWCN")),
    ("percentiles_f32_101", |s| {
        let percents: Vec<_> = (0..=100).map(f64::from).collect();
        s.reduce(float(s)?, s.stream.zeros((101, 1))?, move |src, dst| {
            s.stream.percentiles_into(src, &percents, dst)
        })
    }),
    ("clahe_lab_224", |s| layouts::CROPS.colors(s, layouts::clahe_through_lab())),
    ("clahe_lab_32", |s| layouts::ICONS.colors(s, layouts::clahe_through_lab())),
    ("clahe_u8_nhwc_224", |s| layouts::CROPS.interleaved().bytes(s, layouts::clahe())),
    ("clahe_u8_masked_224", |s| layouts::CROPS.masked().bytes(s, layouts::clahe())),
    ("clahe_u16c3", |s| layouts::FRAME.interleaved().deep(s, layouts::clahe())),
    ("clahe_u16_nhwc_224", |s| layouts::CROPS.interleaved().deep(s, layouts::clahe())),
    ("clahe_u16_masked_224", |s| layouts::CROPS.masked().deep(s, layouts::clahe())),
    ("clahe_continuous_f32_224", |s| layouts::CROPS.floats(s, layouts::clahe_over_own_range())),
    ("clahe_continuous_f32_32", |s| layouts::ICONS.floats(s, layouts::clahe_over_own_range())),
    ("equalize_u16_224", |s| layouts::CROPS.deep(s, dynamic::equalize(Equalize::new()))),
    ("multiply_planar_u8c3", |s| layouts::FRAME.bytes(s, dynamic::multiply(&[0.9, 1.0, 1.1], 1.0, None))),
    ("to_gray_planar", |s| {
        layouts::FRAME.colors(s, dynamic::convert_color(ColorModel::Rgb, ColorModel::Gray))
    }),
    ("adjust_jitter", |s| adjust::jitter(s, false)),
    ("adjust_jitter_f16", |s| adjust::jitter(s, true)),
    ("adjust_two_tones", adjust::two_tones),
    ("adjust_tables_u8", adjust::tables),
    ("adjust_gamma_f32", adjust::gamma),
    ("copy_u8_vga", |s| {
        s.transform(s.copies(VGA, Pictures::gray)?, |_, src, dst| s.stream.copy_into(src, dst))
    }),
    ("clahe_u8_vga", |s| clahe(s, s.copies(VGA, Pictures::gray)?, CLAHE)),
    ("equalize_u8_vga", |s| equalize(s, s.copies(VGA, Pictures::gray)?)),
];

/// The cases that `benches/peers/opencv_cpu.py` has too.
pub const CPU_CASES: &[&str] = &[
    "clahe_u8",
    "clahe_u16",
    "clahe_color_lab",
    "equalize_u8",
    "calc_hist_u8",
    "calc_hist_u16",
    "hist_even_u8c4",
    "hist_even_u16_256",
    "lut_u8",
    "lut_u8c3",
    "divide_u8",
    "divide_f32",
    "divide_scalar_u8c3",
    "xor_scalar_u8",
    "xor_scalar_u8c3",
    "convert_scale_u16_u8",
    "threshold_u8",
    "threshold_otsu_u8",
    "threshold_otsu_u16",
    "add_u8",
    "split_u8c3",
    "to_gray_u8c3",
    "to_hsv_u8c3",
    "to_lab_u8c3",
    "statistics_u8",
    "statistics_f32",
];

fn rgb(s: &Setup<'_>) -> Result<Copies<[u8; 3]>> {
    s.copies(UHD, Pictures::bytes)
}

fn deep(s: &Setup<'_>, bits: u32) -> Result<Copies<u16>> {
    s.copies(UHD, |pictures, input, shape| pictures.deep(input, shape, bits))
}

fn deep_crops(s: &Setup<'_>) -> Result<Copies<u16>> {
    s.copies(CROPS, |pictures, input, shape| pictures.deep(input, shape, 16))
}

fn equalize<'a>(s: &'a Setup<'a>, src: Copies<u8>) -> Result<Workload<'a>> {
    s.transform(src, |_, src, dst| s.stream.equalize_hist_into(src, dst))
}

fn stretch<'a, S: SensorSample>(s: &'a Setup<'a>, src: Copies<S>) -> Result<Workload<'a>> {
    s.transform::<S, u8>(src, |_, src, dst| s.stream.stretch_into(src, 2.0, 98.0, dst))
}

fn otsu<'a, S: Sample>(s: &'a Setup<'a>, src: Copies<S>) -> Result<Workload<'a>> {
    s.reduce(src, s.stream.zeros((1, 1))?, |src, level| s.stream.otsu_threshold_into(src, level))
}

fn statistics<'a, P: Pixel>(s: &'a Setup<'a>, src: Copies<P>) -> Result<Workload<'a>> {
    s.reduce(src, Statistics::zeros(s.stream, P::CHANNELS, 1)?, |src, dst| s.stream.statistics_into(src, dst))
}

/// The dark frame has 8 bits, and the flat frame is a little brighter than the raw one.
fn flat_field<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let brighter = |pixels: Vec<u16>| pixels.into_iter().map(|pixel| pixel.saturating_add(1000)).collect();
    let (dark, flat) =
        (deep(s, 8)?, s.copies(UHD, |pictures, input, shape| brighter(pictures.deep(input, shape, 16)))?);
    s.transform::<u16, u16>(deep(s, 16)?, move |slot, raw, dst| {
        s.stream.flat_field_into(raw, dark.view(slot)?, flat.view(slot)?, 30_000.0, dst)
    })
}

fn to_planar<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let settings =
        Planar::new().scale(&[1.0 / 255.0]).normalize(&[0.485, 0.456, 0.406], &[0.229, 0.224, 0.225]);
    let src = s.copies(PHOTOS, Pictures::bytes::<3>)?;
    let tensor = |_| Tensor::<f16>::zeros(s.stream, src.view(0)?.shape(), 3);
    let mut tensors: Vec<_> = (0..src.slots()).map(tensor).collect::<Result<_, _>>()?;
    Ok(Workload::new(src.slots(), move |slot| {
        s.stream.to_planar_into(src.view(slot)?, &settings, &mut tensors[slot])
    }))
}

fn convert_color<'a, Q: Pixel<Sample = u8>>(s: &'a Setup<'a>, to: ColorModel) -> Result<Workload<'a>> {
    s.transform::<_, Q>(s.copies(UHD, Pictures::color)?, move |_, src, dst| {
        s.stream.convert_color_into(src, ColorModel::Rgb, to, dst)
    })
}

fn threshold_at_otsu<'a, S: ToneSample>(s: &'a Setup<'a>, src: Copies<S>) -> Result<Workload<'a>> {
    let mut level = s.stream.zeros::<S>((1, 1))?;
    s.transform(src, move |_, src, dst| {
        s.stream.otsu_threshold_into(src, &mut level)?;
        s.stream.threshold_into(src, &level, dst)
    })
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
    scalar: impl Term<P> + Copy + 'a,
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
