//! Inputs that broke other libraries, each named with its public report. The empty image, the zero grid and the NaN
//! clip limit (opencv 19787) are in `bad_input`, the image over 2^31 pixels (opencv 10211) is in `huge`, and the pitch
//! of 17 (opencv_contrib 4211) is in `host_images`.

use cutone::{
    AutoRange, Clahe, Divide, Equalize, EvenBins, Image, Levels, LookUpTable, Masked, Matching, Pixel, Rect,
    Result, Stream, even_levels,
};

use crate::common::{streams, upload};
use crate::devices;
use crate::operations::{self, ARITHMETIC, BINNED, BITWISE, CLAHE_8, LOOK_UP, TONE_8, per_sample, run};
use crate::scene::{Content, Scene};

fn row<P: Pixel>(stream: &Stream, pixels: &[P]) -> Image<P> {
    upload(stream, pixels, (pixels.len(), 1))
}

#[track_caller]
fn assert_pixels<P: Pixel>(stream: &Stream, found: Result<Image<P>>, expected: &[P]) {
    assert_eq!(stream.download(found.unwrap()).unwrap(), expected, "on {}", stream.device());
}

/// opencv_contrib 3473.
#[test]
fn a_view_narrower_than_its_way_to_alignment() {
    run(&operations::all(), &Scene { margins: [(1, 59); 4], ..Scene::new(devices::all(), (10, 10)) });
}

/// opencv_contrib 3473 and 4210.
#[test]
fn a_view_in_a_zero_parent_counts_only_its_own_pixels() {
    for stream in streams() {
        let levels = Levels::new(&stream, &even_levels(257, 0, 256).unwrap()).unwrap();
        for rect in (0..=33).map(|x| Rect::new(x, 3, 16, 8)).chain([Rect::new(1, 0, 10, 10)]) {
            let mut parent = stream.zeros::<u8>((128, 128)).unwrap();
            stream.fill(parent.view_mut(rect).unwrap(), 9).unwrap();
            let (view, mut expected) = (parent.view(rect).unwrap(), [0; 256]);
            expected[9] = (rect.width * rect.height) as u32;
            let even = EvenBins::new(256, 0, 256).unwrap();
            for found in
                [stream.calc_hist(view), stream.hist_even(view, even), stream.hist_range(view, &levels)]
            {
                assert_eq!(
                    stream.download(found.unwrap()).unwrap(),
                    expected,
                    "{rect} on {}",
                    stream.device()
                );
            }
        }
    }
}

/// opencv_contrib 4210 and 4211.
#[test]
fn a_view_16_wide_at_every_offset() {
    for x in 0..=33 {
        let scene =
            Scene { margins: [(x, 1); 4], in_place: x % 4 == 1, ..Scene::new(devices::all(), (16, 8)) };
        run(&[BITWISE, ARITHMETIC, LOOK_UP, BINNED, TONE_8, CLAHE_8].concat(), &scene);
        run(
            &[operations::TONE_16, operations::CLAHE_16].concat(),
            &Scene { devices: devices::fast(), ..scene },
        );
    }
}

/// opencv 8367, and 20698: the checks of three-channel pixels have one mask byte govern all channels.
#[test]
fn image_and_mask_from_parents_of_different_widths() {
    for (mask_x, in_place) in [(0, false), (2, true), (70, false)] {
        let margins = [(5, 1), (16, 0), (3, 2), (mask_x, 2)];
        let scene = Scene { margins, in_place, masked: true, ..Scene::new(devices::all(), (61, 5)) };
        run(&[BITWISE, BINNED, TONE_8].concat(), &scene);
    }
    run(operations::TONE_16, &Scene { masked: true, ..Scene::new(devices::all(), (61, 5)).in_odd_views() });
}

/// opencv 20698.
#[test]
fn one_mask_byte_governs_a_whole_pixel() {
    for stream in streams() {
        let (rgb, mask) = (row(&stream, &[[1u8, 2, 3], [4, 5, 6], [7, 8, 9]]), row(&stream, &[0u8, 128, 0]));
        let masked = cutone::Masked::new(&rgb, &mask);
        assert_pixels(&stream, stream.bitwise_and(masked, &rgb), &[[0; 3], [4, 5, 6], [0; 3]]);
        assert_pixels(&stream, stream.bitwise_or(masked, 16), &[[0; 3], [20, 21, 22], [0; 3]]);
        assert_pixels(&stream, stream.copy(masked), &[[0; 3], [4, 5, 6], [0; 3]]);
        assert_pixels(&stream, stream.percentiles(masked, &[0.0, 100.0]), &[[4, 5, 6]; 2]);
    }
}

/// opencv 18035.
#[test]
fn constant_and_two_level_images() {
    for stream in streams() {
        for value in [0, 1, 128, 255] {
            assert_pixels(&stream, stream.equalize_hist(row(&stream, &[value; 37])), &[value; 37]);
        }
        assert_pixels(&stream, stream.equalize_hist(row(&stream, &[10, 10, 10, 200])), &[0, 0, 0, 255]);
    }
    for content in [Content::Flat, Content::TwoLevels] {
        let scene = Scene { content, ..Scene::new(devices::all(), (33, 9)) };
        run(&[TONE_8, operations::TONE_16, CLAHE_8, operations::CLAHE_16].concat(), &scene);
    }
}

/// Pillow 3331.
#[test]
fn a_stretch_keeps_a_nearly_blank_page_white() {
    let [page, expected] = [(250, [0u8, 30, 60, 90]), (255, [0, 31, 61, 92])]
        .map(|(paper, ink)| [&[paper; 996][..], &ink].concat());
    let deep: Vec<u16> = page.iter().map(|&value| u16::from(value) * 200).collect();
    for stream in streams() {
        assert_pixels(&stream, stream.stretch(row(&stream, &page), 1.0, 99.0), &expected);
        assert_pixels(&stream, stream.stretch(row(&stream, &deep), 1.0, 99.0), &expected);
    }
}

/// torchvision 4999 and ComfyUI 15629.
#[test]
fn a_stretch_keeps_a_constant_channel_at_its_level() {
    for stream in streams() {
        let rgb = row(&stream, &[[10u8, 20, 200], [90, 120, 200]]);
        assert_pixels(&stream, stream.stretch(&rgb, 0.0, 100.0), &[[0u8, 0, 200], [255, 255, 200]]);
        let opaque = row(&stream, &[[10u16, 20, 51_400, 65_535], [90, 120, 51_400, 65_535]]);
        assert_pixels(
            &stream,
            stream.stretch(&opaque, 1.0, 99.0),
            &[[0u8, 0, 200, 255], [255, 255, 200, 255]],
        );
    }
}

/// NumPy 22582. In `f64`, 16.1% of 1,000 is just above 161.
#[test]
fn a_percentile_with_a_whole_rank_is_not_rounded_up() {
    let values: Vec<u16> = (0..1000).collect();
    let bytes: Vec<u8> = values.iter().map(|&value| value.min(255) as u8).collect();
    for stream in streams() {
        for len in [1, 5] {
            assert_pixels(
                &stream,
                stream.percentiles(row(&stream, &values), &vec![16.1; len]),
                &vec![160; len],
            );
            assert_pixels(
                &stream,
                stream.percentiles(row(&stream, &bytes), &vec![16.1; len]),
                &vec![160; len],
            );
        }
    }
}

/// opencv 28002.
#[test]
fn twelve_bits_low_or_high_in_16() {
    let low: Vec<u16> = (0..64 * 64).map(|index| index / 3 + 2700).collect();
    let high: Vec<u16> = low.iter().map(|value| value << 4).collect();
    for stream in streams() {
        let [low, high] = [&low, &high].map(|pixels| upload(&stream, pixels, (64, 64)));
        let count = |image, upper| stream.download(stream.hist_even(image, EvenBins::new(4096, 0, upper)?)?);
        let counts = count(&low, 4096).unwrap();
        assert_eq!((counts.len(), &counts[2699..2702]), (4096, &[0, 3, 3][..]));
        assert_eq!(count(&high, 65_536).unwrap(), counts);

        let settings = Clahe::new().clip_limit(2.0).grid(1, 1);
        let enhanced = stream.download(stream.clahe(&low, settings.clone().bits(12)).unwrap()).unwrap();
        assert!((4000..4096).contains(enhanced.iter().max().unwrap()));
        let shifted: Vec<_> = enhanced.iter().map(|value| value << 4).collect();
        assert_pixels(&stream, stream.clahe(&high, settings.shift(4)), &shifted);
    }
}

/// opencv 26899.
#[test]
fn a_table_of_65536_entries_from_first_to_last() {
    let values: Vec<u16> = (0..=u16::MAX).collect();
    let reversed: Vec<u16> = values.iter().rev().copied().collect();
    let pairs: Vec<[f32; 2]> = values.iter().map(|&value| [value.into(), -0.5]).collect();
    for stream in streams() {
        let image = upload(&stream, &values, (256, 256));
        assert_pixels(
            &stream,
            stream.look_up(&image, &LookUpTable::from_slice(&stream, &reversed).unwrap()),
            &reversed,
        );
        assert_pixels(
            &stream,
            stream.look_up(&image, &LookUpTable::from_slice(&stream, &pairs).unwrap()),
            &pairs,
        );
    }
}

/// opencv 7523.
#[test]
fn every_division_rounds_to_even() {
    for stream in streams() {
        for (dividend, divisor, quotient) in [(7u8, 2u8, 4u8), (5, 2, 2), (3, 4, 1)] {
            let (a, b) = (row(&stream, &[dividend]), f64::from(divisor));
            for scale in [1, 2] {
                let (scaled, settings) =
                    (row(&stream, &[divisor * scale]), &Divide::new().scale(scale.into()));
                assert_pixels(&stream, stream.divide(&a, &scaled, settings), &[quotient]);
                assert_pixels(&stream, stream.divide(&a, b * f64::from(scale), settings), &[quotient]);
                assert_pixels(
                    &stream,
                    stream.divide_scalar_by(f64::from(dividend), &scaled, settings),
                    &[quotient],
                );
            }
            assert_pixels(&stream, stream.divide_by_plane(&a, row(&stream, &[b as f32])), &[quotient]);
            assert_pixels(&stream, stream.convert_scale(&a, 1.0 / b, 0.0), &[quotient]);
        }
    }
}

/// opencv 14995.
#[test]
fn a_bare_number_applies_to_every_channel() {
    for stream in streams() {
        let image = row(&stream, &[[6u8, 12]]);
        assert_pixels(&stream, stream.divide(&image, 3.0, Divide::new()), &[[2u8, 4]]);
        assert_pixels(&stream, stream.divide_scalar_by(24.0, &image, Divide::new()), &[[4u8, 2]]);
        assert_pixels(&stream, stream.convert_scale(&image, 2.0, 1.0), &[[13u8, 25]]);
        assert_pixels(&stream, stream.bitwise_and(&image, 4), &[[4, 4]]);
        assert_pixels(&stream, stream.bitwise_or(&image, 1), &[[7, 13]]);
        assert_pixels(&stream, stream.bitwise_xor(&image, 4), &[[2, 8]]);
        assert_pixels(&stream, stream.threshold(&image, 6), &[[0, 255]]);
        let even = stream.hist_even(&image, EvenBins::new(2, 0, 20).unwrap());
        for found in [even, stream.hist_range(&image, &Levels::new(&stream, &[0, 10, 20]).unwrap())] {
            assert_eq!(stream.download(found.unwrap()).unwrap(), [1, 0, 0, 1]);
        }
    }
}

/// snark 121.
#[test]
fn a_gain_plane_applies_to_every_channel_and_frame() {
    let scene = Scene { shares_operands: true, ..Scene::new(devices::all(), (45, 7, 3)) };
    per_sample::divide_by_plane::<[u8; 3]>(&scene);
    per_sample::divide_by_plane::<[u16; 3]>(&scene);
    per_sample::divide_by_plane::<[i16; 4]>(&scene);
    per_sample::divide_by_plane::<[f32; 3]>(&scene);
}

/// ComfyUI 15629.
#[test]
fn alpha_can_be_kept_and_an_opaque_picture_stays_so() {
    for stream in streams() {
        let layer = row(&stream, &[[10u8, 20, 30, 128], [90, 80, 70, 255]]);
        let opaque = row(&stream, &[[1u8, 2, 3, 255], [7, 8, 9, 255]]);
        let stretched = stream.stretch_over(&layer, AutoRange::new().keep_alpha(true));
        assert_pixels(&stream, stretched, &[[0u8, 0, 0, 128], [255; 4]]);
        let matched = stream.match_histogram_with(&layer, &opaque, Matching::new().keep_alpha(true));
        assert_pixels(&stream, matched, &[[1, 2, 3, 128], [7, 8, 9, 255]]);
        assert_pixels(&stream, stream.stretch(&opaque, 0.0, 100.0), &[[0u8, 0, 0, 255], [255; 4]]);
        assert_pixels(&stream, stream.match_histogram(&opaque, &opaque), &[[1, 2, 3, 255], [7, 8, 9, 255]]);
    }
}

/// Pillow 5350.
#[test]
fn one_range_for_all_channels_keeps_the_hue() {
    for stream in streams() {
        let photo = row(&stream, &[[50u8; 3], [200, 100, 60]]);
        let stretched = stream.stretch_over(&photo, AutoRange::new().joint_channels(true));
        assert_pixels(&stream, stretched, &[[0u8; 3], [255, 85, 17]]);
    }
}

/// scikit-image 7212.
#[test]
fn matching_ignores_the_masked_background_of_both_images() {
    for stream in streams() {
        let (src, reference) =
            (row(&stream, &[0u16, 0, 0, 0, 10, 20, 30, 40]), row(&stream, &[0u16, 0, 100, 200, 300, 400]));
        let [src, reference] =
            [&src, &reference].map(|image| Masked::new(image, stream.threshold(image, 0).unwrap()));
        assert_pixels(&stream, stream.match_histogram(src, reference), &[0, 0, 0, 0, 100, 200, 300, 400]);
    }
}

/// scikit-image 2677.
#[test]
fn equalizing_16_bits_tells_neighbouring_values_apart() {
    for stream in streams() {
        let equalized = stream.equalize(row(&stream, &[1000u16, 1001, 1002, 1003]), Equalize::new());
        assert_pixels(&stream, equalized, &[0, 21845, 43690, 65535]);
    }
}

/// scikit-image 5496.
#[test]
fn otsus_level_of_counts_that_are_already_there() {
    for stream in streams() {
        let histogram = stream.calc_hist(row(&stream, &[20u16, 30, 2000, 2200])).unwrap();
        assert_pixels(&stream, stream.otsu_from_histogram(&histogram), &[30u16]);
    }
}

/// albumentations 1006.
#[test]
fn clahe_of_floats() {
    for stream in streams() {
        let settings = cutone::ContinuousClahe::new().grid(1, 1).bins(2).clip_limit(0.0);
        let extremes = AutoRange::new().percentiles(0.0, 100.0);
        let enhanced =
            stream.clahe_continuous(row(&stream, &[-1.0f32, -0.75, -0.5, 1.0]), extremes, settings);
        assert_pixels::<f32>(&stream, enhanced, &[0.0, 0.1875, 0.375, 1.0]);
    }
}

/// AlbumentationsX 123.
#[test]
fn clahe_of_four_bands_of_16_bits() {
    operations::staged::each_channel::<[u16; 4]>(&Scene::new(devices::all(), (61, 47)), 16, 0);
}

/// ImageMagick 1404. The sums are those of OpenCV's result.
#[test]
fn clahe_on_a_grid_of_300() {
    let pixels: Vec<u8> = (0..600 * 600usize).map(|index| (index * index / 7 % 251) as u8).collect();
    for device in devices::fast() {
        let stream = device.stream().unwrap();
        let enhanced =
            stream.clahe(upload(&stream, &pixels, (600, 600)), Clahe::new().grid(300, 300)).unwrap();
        let weighted = stream
            .download(enhanced)
            .unwrap()
            .into_iter()
            .zip(1..)
            .map(|(pixel, place)| [pixel.into(), u64::from(pixel) * place]);
        assert_eq!(
            weighted.fold([0, 0], |sums, own| [sums[0] + own[0], sums[1] + own[1]]),
            [52_755_564, 9_494_996_586_877]
        );
    }
}
