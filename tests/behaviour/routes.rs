//! Which kernels each route of CLAHE runs, and that they give the CPU's bytes.

use cutone::{ChannelOrder, Clahe, ContinuousClahe, Device, Image, Masked, Result, Shape, Stream};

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
    let is_of_clahe = |name: &&str| name.starts_with("clahe_") || name.starts_with("tiles_");
    assert_eq!(launches.iter().map(|(name, _)| *name).filter(is_of_clahe).collect::<Vec<_>>(), kernels);
    for stream in devices::streams() {
        assert_same(&result(&stream), &expected, stream.device());
    }
}

fn gray(stream: &Stream, side: usize) -> Image<u8> {
    noisy_image(stream, side, Shape::new(side, side))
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
    assert_runs(&["clahe_large_tiles_u8_masked", "clahe_blend_u8_masked"], |s| {
        s.clahe(Masked::new(&gray(s, 20), &gray(s, 20)), CLAHE)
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
fn listed() {
    assert_runs::<u8>(&["clahe_listed_tables", "clahe_listed_blend"], |s| {
        Ok(s.clahe_each(&[gray(s, 60), gray(s, 45)], CLAHE)?.remove(1))
    });
}

#[test]
fn stages() {
    assert_runs(&["tiles_count_u8", "tiles_apply_u8"], |s| s.clahe(rgb(s, 60), CLAHE));
    assert_runs::<u8>(&["tiles_count_continuous", "tiles_apply_continuous"], |s| {
        s.clahe_continuous(gray(s, 60), [0.0, 255.0], ContinuousClahe::new().grid(2, 2))
    });
    assert_runs::<[u8; 3]>(&["tiles_count_u8", "tiles_apply_u8"], |s| {
        Ok(s.clahe_each(&[rgb(s, 60), rgb(s, 45)], CLAHE)?.remove(1))
    });
}
