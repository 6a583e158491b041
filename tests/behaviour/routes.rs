//! Which kernels each route of CLAHE runs, and that they give the CPU's bytes.

use cutone::dynamic::{self, Depth, DynArray, Operation};
use cutone::{
    ChannelOrder, Clahe, ClaheRule, ColorSpace, ContinuousClahe, Device, Equalize, Image, Masked, Matching,
    Result, Shape, Stream,
};

use crate::common::{assert_same, devices, noise, noisy_image, pixel_count, upload};

const CLAHE: Clahe = Clahe::new().clip_limit(3.0).grid(2, 2);

/// On a twin, the `call` launches just these `kernels`. Every device gives the same result.
#[track_caller]
fn assert_runs<P>(kernels: &[&str], call: impl Fn(&Stream) -> Result<Image<P>>)
where
    P: cutone::Pixel + PartialEq + std::fmt::Debug,
{
    let result = |stream: &Stream| stream.download(call(stream).unwrap()).unwrap();
    let expected = result(&Device::cpu().stream().unwrap());
    let launches =
        devices::launches_on_twin(|twin| assert_same(&result(&twin.stream().unwrap()), &expected, twin));
    let is_of_clahe =
        |name: &&str| ["clahe_", "tiles_", "equalize_"].iter().any(|start| name.starts_with(start));
    assert_eq!(launches.iter().map(|(name, _)| *name).filter(is_of_clahe).collect::<Vec<_>>(), kernels);
    for stream in devices::streams() {
        assert_same(&result(&stream), &expected, stream.device());
    }
}

fn gray(stream: &Stream, side: usize) -> Image<u8> {
    noisy_image(stream, side, Shape::new(side, side))
}

/// A third of it is zero.
fn sparse_noise(len: usize) -> Vec<u8> {
    noise(7, len).into_iter().map(|byte| byte.saturating_sub(85)).collect()
}

fn holes(stream: &Stream, side: usize) -> Image<u8> {
    upload(stream, &sparse_noise(side * side), (side, side))
}

fn deep(stream: &Stream, side: usize) -> Image<u16> {
    let samples: Vec<u16> = noise(side, side * side).into_iter().map(|byte| u16::from(byte) * 16).collect();
    upload(stream, &samples, (side, side))
}

fn rgb(stream: &Stream, side: usize) -> Image<[u8; 3]> {
    let shape = Shape::new(side, side);
    upload(stream, noise(side, 3 * pixel_count(shape)).as_chunks().0, shape)
}

#[test]
fn large_tiles() {
    assert_runs(&["clahe_large_tiles_u8", "clahe_blend_u8"], |s| s.clahe(gray(s, 260), CLAHE));
    assert_runs(&["clahe_large_tiles_u16", "clahe_blend_u16"], |s| s.clahe(deep(s, 80), CLAHE.bits(12)));
    assert_runs(&["clahe_large_tiles_u8_channels", "clahe_blend_u8_channels"], |s| {
        s.clahe(rgb(s, 260), CLAHE)
    });
}

#[test]
fn small_tiles() {
    assert_runs(&["clahe_small_tiles_u8", "clahe_blend_u8"], |s| s.clahe(gray(s, 60), CLAHE));
    assert_runs(&["clahe_small_tiles_lab3", "clahe_blend_lab3"], |s| {
        s.clahe_color(rgb(s, 60), CLAHE, ChannelOrder::Rgb)
    });
}

#[test]
fn small_frames() {
    assert_runs(&["clahe_small_frames_u8"], |s| s.clahe(gray(s, 20), CLAHE));
    assert_runs(&["clahe_small_frames_lab3"], |s| s.clahe_color(rgb(s, 20), CLAHE, ChannelOrder::Bgr));
}

#[test]
fn sparse() {
    assert_runs(&["clahe_sparse_entries", "clahe_sparse_blend"], |s| s.clahe(deep(s, 60), CLAHE));
}

#[test]
fn continuous_tiles_and_frames() {
    for (side, kernels) in
        [(60, &["clahe_continuous_tiles", "tiles_apply_continuous"][..]), (20, &["clahe_continuous_frames"])]
    {
        let settings = ContinuousClahe::new().grid(2, 2).bins(100);
        assert_runs::<[u8; 3]>(kernels, |s| s.clahe_continuous(rgb(s, side), [9.0, 240.0], &settings));
        assert_runs::<f32>(kernels, |s| {
            s.clahe_continuous(Masked::new(&deep(s, side), &holes(s, side)), [0.0, 4000.0], &settings)
        });
    }
}

#[test]
fn equalizing_by_ranks() {
    assert_runs(&["equalize_sparse"], |s| {
        s.equalize(Masked::new(&deep(s, 60), &holes(s, 60)), Equalize::new())
    });
}

/// Pictures of two channels of 16 bits.
fn noisy(stream: &Stream, depth: Depth, [pictures, side]: [usize; 2], scale: f64) -> DynArray<'static> {
    let shape = [pictures, side, side, 2];
    let bytes = noise(side, shape.iter().product());
    let bytes = DynArray::from_slice(&bytes, &shape).and_then(|bytes| bytes.with_layout("NHWC")).unwrap();
    let offset = if depth == Depth::I16 { -9000.0 } else { 3.0 };
    stream.apply_array(dynamic::convert_scale(&[scale], &[offset], depth), &bytes).unwrap()
}

/// On a twin, the `call` launches this `kernel` among others. Every device gives the same samples.
#[track_caller]
fn assert_reaches(kernel: &str, call: impl Fn(&Stream) -> Result<DynArray<'static>>) {
    let result = |device: &Device| {
        let (stream, widen) = (device.stream().unwrap(), dynamic::convert_scale(&[1.0], &[0.0], Depth::I32));
        stream.apply_array(widen, &call(&stream).unwrap()).unwrap().to_vec::<i32>(&stream).unwrap()
    };
    let expected = result(&Device::cpu());
    let launches = devices::launches_on_twin(|twin| assert_same(&result(twin), &expected, twin));
    assert!(launches.iter().any(|(name, _)| *name == kernel), "{launches:?}");
    devices::fast().iter().for_each(|device| assert_same(&result(device), &expected, device));
}

#[test]
fn otsu_by_ranks_and_by_counts() {
    for (side, kernel) in [(1, "otsu_sparse"), (33, "otsu_sparse"), (240, "otsu")] {
        let mut mask = sparse_noise(3 * side * side);
        mask[..side * side].fill(0);
        let mask = DynArray::from_slice(&mask, &[3, side, side]).unwrap();
        for depth in [Depth::U16, Depth::I16] {
            let pictures = |stream: &Stream| noisy(stream, depth, [3, side], 150.0);
            assert_reaches(kernel, |s| s.apply_array(dynamic::otsu_threshold(), &pictures(s)));
            assert_reaches(kernel, |s| s.apply_array(dynamic::otsu_threshold().masked(&mask), &pictures(s)));
        }
    }
}

#[test]
fn matching_by_ranks_and_by_tables() {
    for (side, kernel) in [(33, "match_sparse"), (240, "tone_table")] {
        for (depth, references) in [(Depth::U16, 1), (Depth::I16, 3)] {
            assert_reaches(kernel, |stream| {
                let mask = sparse_noise(3 * side * side);
                let mask = DynArray::from_slice(&mask, &[3, side, side]).unwrap();
                let reference = noisy(stream, depth, [references, 20], 101.0);
                let matching = dynamic::match_array(&reference, None, Matching::new()).masked(&mask);
                stream.apply_array(matching, &noisy(stream, depth, [3, side], 150.0))
            });
        }
    }
}

/// Two pictures of noise, whose rows and planes start at any alignment if the side is odd.
fn enhanced_batch(
    stream: &Stream,
    rule: ClaheRule<'_>,
    (layout, channels, depth): (&str, usize, Depth),
    side: usize,
    is_masked: bool,
) -> Result<DynArray<'static>> {
    let shape = if layout == "NCHW" { [2, channels, side, side] } else { [2, side, side, channels] };
    let (bytes, mask) = (noise(side, shape.iter().product()), sparse_noise(2 * side * side));
    let widen = dynamic::convert_scale(if depth == Depth::U8 { &[1.0] } else { &[250.0] }, &[0.0], depth);
    let src = DynArray::from_slice(&bytes, &shape).and_then(|bytes| bytes.with_layout(layout)).unwrap();
    let (mut array, mask) =
        (stream.apply_array(widen, &src).unwrap(), DynArray::from_slice(&mask, &[2, side, side]).unwrap());
    match is_masked {
        true => stream.apply_array_in_place(dynamic::clahe(rule, None).masked(&mask), &mut array),
        false => stream.apply_array_in_place(dynamic::clahe(rule, None), &mut array),
    }
    .map(|()| array)
}

#[test]
fn every_format_takes_each_of_its_routes_with_and_without_a_mask() {
    let through = |space| ClaheRule::color(CLAHE.color_space(space), ChannelOrder::Bgr);
    let of_bytes = [
        ("small_frames", 21),
        ("small_tiles", 61),
        ("small_tiles", 64),
        ("large_tiles", 261),
        ("large_tiles", 272),
    ];
    let of_words = [("sparse", 61), ("large_tiles", 261)];
    let formats = [
        ("u8", CLAHE.into(), ("NHWC", 1, Depth::U8)),
        ("u8_field", CLAHE.bits(6).shift(1).into(), ("NHWC", 2, Depth::U8)),
        ("u8_channels", CLAHE.into(), ("NHWC", 2, Depth::U8)),
        ("u8_channels", CLAHE.into(), ("NHWC", 3, Depth::U8)),
        ("u8_channels", CLAHE.into(), ("NHWC", 4, Depth::U8)),
        ("u16", CLAHE.into(), ("NHWC", 1, Depth::U16)),
        ("u16", CLAHE.bits(14).shift(2).into(), ("NHWC", 3, Depth::U16)),
        ("lab3", through(ColorSpace::Lab), ("NHWC", 3, Depth::U8)),
        ("lab4", through(ColorSpace::Lab), ("NHWC", 4, Depth::U8)),
        ("lab_planar", through(ColorSpace::Lab), ("NCHW", 3, Depth::U8)),
        ("ycrcb3", through(ColorSpace::YCrCb), ("NHWC", 3, Depth::U8)),
        ("ycrcb4", through(ColorSpace::YCrCb), ("NHWC", 4, Depth::U8)),
        ("ycrcb_planar", through(ColorSpace::YCrCb), ("NCHW", 3, Depth::U8)),
    ];
    for (format, rule, pixels) in formats {
        let routes = if pixels.2 == Depth::U8 { &of_bytes[..] } else { &of_words };
        for (&(route, side), is_masked) in routes.iter().flat_map(|route| [(route, false), (route, true)]) {
            let kernel = match route {
                "sparse" => "clahe_sparse_entries".into(),
                _ => format!(
                    "clahe_{route}_{format}{}",
                    if is_masked && route != "small_frames" { "_masked" } else { "" }
                ),
            };
            println!("{kernel} on {pixels:?} with sides of {side}");
            assert_reaches(&kernel, |s| enhanced_batch(s, rule.clone(), pixels, side, is_masked));
        }
    }
}

#[test]
fn listed() {
    assert_runs::<u8>(&["clahe_listed_tables", "clahe_listed_blend"], |s| {
        Ok(s.clahe_each(&[gray(s, 60), gray(s, 45)], CLAHE)?.remove(1))
    });
}

#[test]
fn stages() {
    assert_runs::<u8>(&["tiles_count_continuous", "tiles_apply_continuous"], |s| {
        s.clahe_continuous(gray(s, 260), [0.0, 255.0], ContinuousClahe::new().grid(2, 2))
    });
    assert_runs::<[u8; 3]>(&["tiles_count_u8", "tiles_apply_u8"], |s| {
        Ok(s.clahe_each(&[rgb(s, 60), rgb(s, 45)], CLAHE)?.remove(1))
    });
}
