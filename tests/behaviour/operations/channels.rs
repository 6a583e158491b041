//! Operations that read or write whole pixels.

use std::array;

use bytemuck::{cast_slice, pod_collect_to_vec};
use cutone::dynamic::{DynImage, PixelType};
use cutone::traits::{TensorSample, ToneOutput};
use cutone::{ColorModel, Device, Image, Pixel, Planar, Sample, Tensor, f16};

use crate::common::{Framed, upload};
use crate::oracle::{self, Value};
use crate::scene::{At, Scene, assert_same};

pub fn split_and_merge<S: Value + Sample, const N: usize>(scene: &Scene)
where
    [S; N]: Pixel<Sample = S>,
{
    let src = scene.source::<[S; N]>();
    for stream in scene.streams() {
        let mut planes: [_; N] =
            array::from_fn(|index| Framed::<S>::poisoned(&stream, scene.shape, scene.margins[index]));
        stream.split_into(src.on(&stream).view(), planes.each_mut().map(Framed::view_mut)).unwrap();
        for (channel, plane) in planes.iter().enumerate() {
            let expected = scene.expect::<S>(|at| src.at(At { channel, ..at }));
            assert_same(&plane.read(&stream), &expected, &stream.device());
        }
        let mut merged = Framed::<[S; N]>::poisoned(&stream, scene.shape, scene.margins[1]);
        stream.merge_into(planes.each_ref().map(Framed::view), merged.view_mut()).unwrap();
        assert_same(cast_slice(&merged.read(&stream)), &src.samples, &stream.device());
    }
}

fn picks(scene: &Scene, among: usize, len: usize) -> Vec<usize> {
    let mut random = scene.random();
    (0..len).map(|_| random.below(among)).collect()
}

pub fn pick<P: Pixel<Sample: Value>, Q: Pixel<Sample = P::Sample>>(scene: &Scene) {
    let src = scene.source::<P>();
    let [fewer, as_many] = [Q::CHANNELS, P::CHANNELS].map(|len| picks(scene, P::CHANNELS, len));
    let expected = scene.expect::<Q>(|at| src.at(At { channel: fewer[at.channel], ..at }));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| stream.pick_channels_into(src, &fewer, dst));
    let expected = scene.expect::<P>(|at| src.at(At { channel: as_many[at.channel], ..at }));
    scene.check_either(&src, &expected, &|stream, src, dst| match src {
        Some(src) => stream.pick_channels_into(src, &as_many, dst),
        None => stream.pick_channels_in_place(dst, &as_many),
    });
}

pub trait InTensor: TensorSample + std::fmt::Debug + Into<f32> {
    fn nearest(value: f32) -> Self;
}

impl InTensor for f32 {
    fn nearest(value: f32) -> Self {
        value
    }
}

impl InTensor for f16 {
    fn nearest(value: f32) -> Self {
        Self::from_f32(value)
    }
}

/// From `P` to as many planes as `Q` has channels, and from those to `Q`.
pub fn planar<P: Pixel<Sample: Value + ToneOutput>, T: InTensor, Q: Pixel<Sample: Value + ToneOutput>>(
    scene: &Scene,
) {
    let (src, picks, area) =
        (scene.source::<P>(), picks(scene, P::CHANNELS, Q::CHANNELS), scene.shape.width * scene.shape.height);
    let (scale, offset) = (&[0.01, 0.02, -0.03, 0.5][..Q::CHANNELS], &[1.5, 0.0, 9.0, -3.0][..Q::CHANNELS]);
    let planes = (0..scene.shape.frames).flat_map(|frame| (0..Q::CHANNELS).map(move |plane| (frame, plane)));
    let sample = |frame, plane: usize, pixel| {
        T::nearest(oracle::convert(
            src.at(At { frame, pixel, channel: picks[plane] }),
            scale[plane],
            offset[plane],
        ))
    };
    let planes: Vec<T> =
        planes.flat_map(|(frame, plane)| (0..area).map(move |pixel| sample(frame, plane, pixel))).collect();
    let settings = &Planar::new().channels(&picks).scale(scale).offset(offset);
    for stream in scene.streams() {
        let tensor: Tensor<T> = stream.to_planar(src.on(&stream).view(), settings).unwrap();
        assert_eq!((tensor.shape(), tensor.channels()), (scene.shape, Q::CHANNELS));
        assert_same(&stream.download(tensor).unwrap(), &planes, &stream.device());
    }

    let reversed: Vec<usize> = (0..Q::CHANNELS).rev().collect();
    let expected = scene.expect::<Q>(|at| {
        oracle::convert::<f32, _>(
            sample(at.frame, reversed[at.channel], at.pixel).into(),
            40.0,
            offset[at.channel],
        )
    });
    scene.check::<P, Q>(&src, &expected, &|stream, _, dst| {
        let shape = scene.shape.with_frames(scene.shape.frames * Q::CHANNELS);
        let padded = DynImage::upload(stream, cast_slice(&planes), shape, PixelType::new(T::DEPTH, 1))?;
        let tensor = Tensor::<T>::from_planes(padded, Q::CHANNELS)?;
        stream.from_planar_into(&tensor, Planar::new().channels(&reversed).scale(&[40.0]).offset(offset), dst)
    });
}

/// `colour.rs` checks the formulas on every colour, so the CPU's result for one packed row is what is expected.
pub fn convert_color<P: Pixel<Sample = u8>>(scene: &Scene) {
    let (src, cpu, mut random) = (scene.source::<P>(), Device::cpu().stream().unwrap(), scene.random());
    let row = upload::<P>(&cpu, &pod_collect_to_vec(&src.samples), (src.samples.len() / P::CHANNELS, 1));
    let order = random.pick(&[ColorModel::Rgb, ColorModel::Bgr]);
    let gray: Image<u8> = cpu.convert_color(&row, order, ColorModel::Gray).unwrap();
    scene.check::<P, u8>(&src, &cpu.download(gray).unwrap(), &|stream, src, dst| {
        stream.convert_color_into(src, order, ColorModel::Gray, dst)
    });

    let other = random.pick(&[ColorModel::Hsv, ColorModel::Lab, ColorModel::YCrCb]);
    let (from, to) = random.pick(&[(order, other), (other, order)]);
    let expected = cpu.download(cpu.convert_color::<P, P>(&row, from, to).unwrap()).unwrap();
    let expected: &[u8] = cast_slice(&expected);
    assert!(
        P::CHANNELS == 3
            || expected.iter().zip(&src.samples).skip(3).step_by(4).all(|(kept, alpha)| kept == alpha)
    );
    scene.check_either(&src, expected, &|stream, src, dst| match src {
        Some(src) => stream.convert_color_into(src, from, to, dst),
        None => stream.convert_color_in_place(dst, from, to),
    });
}
