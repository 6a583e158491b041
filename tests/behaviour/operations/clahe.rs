//! CLAHE, against the CPU's result for each frame by itself.

use bytemuck::cast_slice;
use cutone::traits::{ColorPixel, ToneSample};
use cutone::{ChannelOrder, Clahe, ColorSpace, Device, Pixel};

use crate::common::upload;
use crate::oracle::Value;
use crate::scene::{EitherCall, Plain, Scene};

fn settings(scene: &Scene) -> Clahe {
    Clahe::new().clip_limit(scene.random().pick(&[0.0, 1.5, 4.0, 40.0])).grid(scene.grid.0, scene.grid.1)
}

fn check_against_cpu<P: Pixel<Sample: Value>>(scene: &Scene, src: &Plain<P>, call: EitherCall<P>) {
    let (cpu, size) = (Device::cpu().stream().unwrap(), scene.shape.with_frames(1));
    let enhance = |frame: &[P]| {
        let mut dst = cpu.zeros(size).unwrap();
        call(&cpu, Some(upload(&cpu, frame, size).as_view()), dst.as_view_mut()).unwrap();
        cpu.download(dst).unwrap()
    };
    let expected: Vec<P> =
        cast_slice(&src.samples).chunks(size.width * size.height).flat_map(enhance).collect();
    scene.check_either(src, cast_slice(&expected), call);
}

pub fn gray<S: Value + ToneSample>(scene: &Scene, bits: u32, shift: u32) {
    // Some values lie above the field, where the type has room for them.
    let src = scene.source_within::<S>((0.0, 1.2 * f64::from(1 << (bits + shift))));
    let settings = &settings(scene).bits(bits).shift(shift);
    check_against_cpu(scene, &src, &|stream, src, dst| match src {
        Some(src) => stream.clahe_into(src, settings, dst),
        None => stream.clahe_in_place(dst, settings),
    });
}

pub fn color<P: ColorPixel<Sample = u8>>(scene: &Scene, space: ColorSpace) {
    let order = if scene.seed.is_multiple_of(3) { ChannelOrder::Bgr } else { ChannelOrder::Rgb };
    let settings = &settings(scene).color_space(space);
    check_against_cpu::<P>(scene, &scene.source(), &|stream, src, dst| match src {
        Some(src) => stream.clahe_color_into(src, settings, order, dst),
        None => stream.clahe_color_in_place(dst, settings, order),
    });
}
