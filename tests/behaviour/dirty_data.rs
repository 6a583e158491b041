//! The defaults give a good picture of data with stuck pixels, wild frames, alpha and no-data.

use std::collections::BTreeSet;

use cutone::dynamic::{self, Depth, DynImage};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheVideo, ColorSpace, ContinuousClahe, Histogram, Masked, Pixel,
    Stream, Stretch,
};

use crate::common::{noise, streams, upload};

type Size = (usize, usize);

const SETTINGS: ContinuousClahe = ContinuousClahe::new().grid(4, 4);
/// From the smallest thermal cameras up.
const SIZES: [Size; 3] = [(80, 60), (160, 120), (206, 156)];

/// A textured slope near 7,000, a few hundred counts wide.
fn thermal((width, height): Size) -> Vec<u16> {
    let pixel = |(index, grain)| 7000 + (index % width + index / width) as u16 + u16::from(grain) / 4;
    noise(1, width * height).into_iter().enumerate().map(pixel).collect()
}

fn enhanced<P: Pixel>(stream: &Stream, pixels: &[P], size: Size) -> Vec<u8> {
    let rule = cutone::ClaheRule::continuous(SETTINGS, AutoRange::new());
    stream
        .download(stream.apply(dynamic::clahe(rule, Depth::U8), &upload(stream, pixels, size)).unwrap())
        .unwrap()
}

fn levels<'a>(pixels: impl IntoIterator<Item = &'a u8>) -> usize {
    pixels.into_iter().collect::<BTreeSet<_>>().len()
}

#[test]
fn stuck_pixels_and_columns_change_little() {
    type Fault = fn(usize, Size) -> Option<u16>;
    let faults: [(&str, Fault); 4] = [
        ("a hot pixel", |index, _| (index == 1000).then_some(u16::MAX)),
        ("a dead column", |index, (width, _)| (index % width == 33).then_some(0)),
        ("a hot column", |index, (width, _)| (index % width == 33).then_some(16_383)),
        ("both, scattered", |index, _| (index % 397 < 2).then_some((index % 397 * 16_383) as u16)),
    ];
    for (stream, size) in SIZES.into_iter().flat_map(|size| streams().map(move |stream| (stream, size))) {
        let clean = enhanced(&stream, &thermal(size), size);
        for (name, fault) in faults {
            let dirty: Vec<_> =
                (0..).zip(thermal(size)).map(|(index, value)| fault(index, size).unwrap_or(value)).collect();
            let found = enhanced(&stream, &dirty, size);
            let errors = (0..clean.len())
                .filter(|&index| fault(index, size).is_none())
                .map(|index| found[index].abs_diff(clean[index]));
            let mean = errors.map(f64::from).sum::<f64>() / clean.len() as f64;
            assert!(mean < 2.0, "{name} in {size:?} moves a pixel by {mean} levels on {}", stream.device());
        }
    }
}

#[test]
fn a_small_warm_object_keeps_its_levels() {
    for (stream, size @ (width, _)) in
        SIZES.into_iter().flat_map(|size| streams().map(move |stream| (stream, size)))
    {
        // 4x4 pixels, ten times as far above the background as that is wide.
        let object: Vec<_> = (0..16).map(|at| (20 + at / 4) * width + 30 + at % 4).collect();
        let mut pixels = thermal(size);
        (0..).zip(&object).for_each(|(step, &index)| pixels[index] = 10_000 + 100 * step);
        let range = stream.tone_range(upload(&stream, &pixels, size), AutoRange::robust()).unwrap();
        assert_eq!(stream.download(range).unwrap()[1], 11_500.0);
        let found = enhanced(&stream, &pixels, size);
        assert_eq!(levels(object.iter().map(|&index| &found[index])), 16, "{size:?} on {}", stream.device());
    }
}

#[test]
fn it_takes_four_ordinary_samples_to_tell_an_outlier() {
    for stream in streams() {
        for (ordinary, high) in [(2, 9000.0), (3, 9000.0), (4, 7004.0)] {
            let pixels: Vec<u16> = (7000..=7000 + ordinary).chain([9000]).collect();
            let src = upload(&stream, &pixels, (pixels.len(), 1));
            let range = stream.download(stream.tone_range(&src, AutoRange::robust()).unwrap()).unwrap();
            assert_eq!(range, [7000.0, high], "{ordinary} on {}", stream.device());
        }
    }
}

#[test]
fn an_unmarked_no_data_value_is_an_outlier_in_every_signed_type() {
    const SIZE: Size = (96, 64);
    let samples: Vec<_> = (0..)
        .zip(thermal(SIZE))
        .map(|(index, value)| if index < 500 { -9999 } else { value as i16 })
        .collect();
    for stream in streams() {
        let (src, expected) = (upload(&stream, &samples, SIZE), enhanced(&stream, &samples, SIZE));
        assert!(levels(&expected) > 200);
        for depth in [Depth::I32, Depth::I64, Depth::F32, Depth::F64] {
            let wide: DynImage = stream.apply(dynamic::convert_scale(&[1.0], &[0.0], depth), &src).unwrap();
            let rule = cutone::ClaheRule::continuous(SETTINGS, AutoRange::new());
            let found =
                stream.download(stream.apply(dynamic::clahe(rule, Depth::U8), &wide).unwrap()).unwrap();
            assert!(
                found.iter().zip(&expected).all(|(a, b)| a.abs_diff(*b) <= 1),
                "{depth} on {}",
                stream.device()
            );
        }
    }
}

#[test]
fn one_odd_frame_leaves_a_still_video_as_it_was() {
    const SIZE: Size = (80, 60);
    let (still, all, none) = (thermal(SIZE), vec![1u8; 80 * 60], vec![0u8; 80 * 60]);
    let wild: Vec<_> = noise(2, still.len()).into_iter().map(|grain| 30_000 + u16::from(grain)).collect();
    for stream in streams() {
        let next = |video: &mut ClaheVideo, pixels: &[u16], mask: &[u8]| {
            let (src, mask) = (upload(&stream, pixels, SIZE), upload(&stream, mask, SIZE));
            let result = stream.clahe_video::<u8, _>(Masked::new(&src, &mask), AutoRange::new(), video);
            stream.download(result.unwrap()).unwrap()
        };
        for (odd, mask) in [(&vec![7100; still.len()], &all), (&still, &none), (&wild, &all)] {
            let video = &mut ClaheVideo::new(SETTINGS, 0.1);
            let before = next(video, &still, &all);
            next(video, odd, mask);
            assert_eq!(next(video, &still, &all), before, "on {}", stream.device());
        }
        // A change that lasts is followed.
        let video = &mut ClaheVideo::new(SETTINGS, 1.0);
        next(video, &still, &all);
        assert_eq!(levels(&next(video, &wild, &all)), 1);
        assert_eq!(next(video, &wild, &all), enhanced(&stream, &wild, SIZE));
    }
}

#[test]
fn the_fourth_of_four_bytes_is_alpha_unless_it_is_called_a_band() {
    const SIZE: Size = (40, 30);
    let grains = noise(3, 40 * 30);
    let pixels: Vec<_> =
        grains.iter().map(|&grain| [grain / 2, grain / 3, grain / 4, 128 + grain % 2 * 127]).collect();
    let alpha = |pixels: &[[u8; 4]]| pixels.iter().map(|pixel| pixel[3]).collect::<Vec<_>>();
    for stream in streams() {
        let (src, reference) = (upload(&stream, &pixels, SIZE), upload(&stream, &[[9u8; 4]; 4], (2, 2)));
        let video = &mut ClaheVideo::new(SETTINGS, 0.5);
        let results = [
            stream.stretch(&src, 0.0, 100.0),
            stream.stretch_over(&src, [20.0, 90.0]),
            stream.equalize(&src, cutone::Equalize::new()),
            stream.match_histogram(&src, &reference),
            stream.clahe_with(&src, Clahe::new()),
            stream.clahe_continuous(&src, AutoRange::new(), SETTINGS),
            stream.clahe_continuous(&src, [0.0, 99.0], SETTINGS.color(ColorSpace::Lab, ChannelOrder::Rgb)),
            stream.clahe_video(&src, AutoRange::new(), video),
        ];
        for (index, result) in results.into_iter().enumerate() {
            let found = stream.download(result.unwrap()).unwrap();
            assert!(
                found != pixels && alpha(&found) == alpha(&pixels),
                "call {index} on {}",
                stream.device()
            );
        }
        let bands = stream.stretch_over(&src, Stretch::over(AutoRange::new()).keep_alpha(false)).unwrap();
        assert_eq!(BTreeSet::from_iter(alpha(&stream.download(bands).unwrap())), [0, 255].into());
    }
}

#[test]
fn colour_of_16_bits_keeps_its_hue() {
    const SIZE: Size = (64, 48);
    let hue = |[r, g, b]: [u16; 3]| {
        (3f64.sqrt() * (f64::from(g) - f64::from(b))).atan2(2.0 * f64::from(r) - f64::from(g) - f64::from(b))
    };
    let pixels: Vec<_> =
        thermal(SIZE).into_iter().map(|value| [9, 6, 4].map(|part| (value - 6700) * part * 8)).collect();
    for stream in streams() {
        let worst_turn = |settings| {
            let result = stream.clahe_continuous(upload(&stream, &pixels, SIZE), [0.0, 65_535.0], settings);
            let found: Vec<[u16; 3]> = stream.download(result.unwrap()).unwrap();
            assert_ne!(found, pixels);
            found
                .into_iter()
                .zip(&pixels)
                .map(|(a, &b)| (hue(a) - hue(b)).abs().to_degrees())
                .fold(0.0, f64::max)
        };
        for space in [ColorSpace::Lab, ColorSpace::YCrCb] {
            let (together, apart) =
                (worst_turn(SETTINGS.color(space, ChannelOrder::Rgb)), worst_turn(SETTINGS));
            assert!(together < 2.0 && together < apart, "{together} and {apart} degrees in {space:?}");
        }
    }
}

#[test]
fn counts_may_total_more_than_2_to_the_32() {
    let counts: Vec<_> = (0..256).map(|bin| u32::from((100..164).contains(&bin)) << 26).collect();
    let ramp: Vec<_> = (0..=255u8).collect();
    for stream in streams() {
        let saved = Histogram::from_counts(&stream, &[256], &counts).unwrap();
        let matched = stream
            .download(stream.match_histogram(upload(&stream, &ramp, (256, 1)), &saved).unwrap())
            .unwrap();
        assert_eq!(matched, ramp.iter().map(|value| 100 + value / 4).collect::<Vec<_>>());
        assert_eq!(stream.download(stream.otsu_from_histogram::<u8>(&saved).unwrap()).unwrap(), [131]);
    }
}

#[test]
fn pictures_with_no_range_have_a_harmless_result() {
    let (nan, huge) = (f64::NAN, f64::INFINITY);
    for stream in streams() {
        let stretched = |samples: [f64; 4]| {
            stream
                .download(stream.stretch::<u8, _>(upload(&stream, &samples, (4, 1)), 0.0, 100.0).unwrap())
                .unwrap()
        };
        assert_eq!(stretched([nan; 4]), [0; 4]);
        assert_eq!(stretched([0.2; 4]), [51; 4]);
        assert_eq!(stretched([-huge, 1.0, 2.0, huge]), [0, 0, 255, 255]);
        assert_eq!(stretched([0.0, 0.2e-60, nan, 1e-60]), [0, 51, 0, 255]);
        assert_eq!(stretched([f64::MIN, 0.0, f64::MAX / 5.0, f64::MAX]), [0, 128, 153, 255]);
    }
}
