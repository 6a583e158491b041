//! Sums, products, extremes and flat-field correction.

use cutone::traits::{Calibration, PerChannel, SensorSample, Term};
use cutone::{Pixel, Result, Stream, View, ViewMut};

use super::per_sample::{expect_masked, random_pixel};
use crate::oracle::{self, Value};
use crate::scene::{At, Plain, Scene, channel};

#[derive(Clone, Copy)]
enum Rule {
    Add,
    Subtract,
    Multiply,
    Weighted,
    Distance,
    Least,
    Greatest,
}

const TO_ANY_DEPTH: [Rule; 4] = [Rule::Add, Rule::Subtract, Rule::Multiply, Rule::Weighted];

impl Rule {
    fn of<S: Value, D: Value>(self, a: f64, b: f64, has_scalar: bool) -> D {
        macro_rules! work_in {
            ($float:ty) => {{
                let (a, b) = (a as $float, b as $float);
                f64::from(match self {
                    Self::Add => a + b,
                    Self::Subtract => a - b,
                    Self::Multiply => a * 0.01 * b,
                    Self::Weighted => a.mul_add(0.7, b.mul_add(-0.3, 2.5)),
                    Self::Distance => (a - b).abs(),
                    Self::Least => a.min(b),
                    Self::Greatest => a.max(b),
                })
            }};
        }
        D::store(if oracle::is_wide::<S, D>(has_scalar) { work_in!(f64) } else { work_in!(f32) })
    }

    fn call<P: Pixel, Q: Pixel<Channels = P::Channels>>(
        self,
        stream: &Stream,
        src: View<P>,
        other: impl Term<P>,
        dst: ViewMut<Q>,
    ) -> Result<()> {
        match self {
            Self::Add => stream.add_into(src, other, dst),
            Self::Subtract => stream.subtract_into(src, other, dst),
            Self::Multiply => stream.multiply_into(src, other, 0.01, dst),
            _ => stream.add_weighted_into(src, 0.7, other, -0.3, 2.5, dst),
        }
    }

    fn call_masked<P: Pixel>(
        self,
        stream: &Stream,
        (src, mask): (Option<View<P>>, Option<&Plain<u8>>),
        other: impl Term<P>,
        dst: ViewMut<P>,
    ) -> Result<()> {
        let Some(src) = src else {
            return under_mask!(stream, mask, dst => match self {
                Self::Add => stream.add_in_place(dst, other),
                Self::Subtract => stream.subtract_in_place(dst, other),
                Self::Multiply => stream.multiply_in_place(dst, other, 0.01),
                Self::Weighted => stream.add_weighted_in_place(dst, 0.7, other, -0.3, 2.5),
                Self::Distance => stream.absdiff_in_place(dst, other),
                Self::Least => stream.min_in_place(dst, other),
                Self::Greatest => stream.max_in_place(dst, other),
            });
        };
        under_mask!(stream, mask, src => match self {
            Self::Add => stream.add_into(src, other, dst),
            Self::Subtract => stream.subtract_into(src, other, dst),
            Self::Multiply => stream.multiply_into(src, other, 0.01, dst),
            Self::Weighted => stream.add_weighted_into(src, 0.7, other, -0.3, 2.5, dst),
            Self::Distance => stream.absdiff_into(src, other, dst),
            Self::Least => stream.min_into(src, other, dst),
            Self::Greatest => stream.max_into(src, other, dst),
        })
    }
}

pub fn combine<P: Pixel<Sample: Value, With<f64>: Term<P>>>(scene: &Scene) {
    let (src, other, mask, mut random) =
        (scene.source::<P>(), scene.operand::<P>(scene.shape), scene.mask(), scene.random());
    let rules = [&TO_ANY_DEPTH[..], &[Rule::Distance, Rule::Least, Rule::Greatest]].concat();

    let rule = random.pick(&rules);
    let expected =
        expect_masked::<P>(scene, |at| rule.of::<P::Sample, _>(src.at(at).get(), other.at(at).get(), false));
    scene.check_either(&src, &expected, &|stream, src, dst| {
        rule.call_masked(stream, (src, mask.as_ref()), other.on(stream).view(), dst)
    });

    let (rule, scalar) = (random.pick(&rules), random_pixel::<P::With<f64>>(&mut random, (-30.0, 130.0)));
    let expected = expect_masked::<P>(scene, |at| {
        rule.of::<P::Sample, _>(src.at(at).get(), channel(&scalar, at.channel), true)
    });
    scene.check_either(&src, &expected, &|stream, src, dst| {
        rule.call_masked(stream, (src, mask.as_ref()), scalar, dst)
    });
}

pub fn combine_to<P, Q>(scene: &Scene)
where
    P: Pixel<Sample: Value, With<f64>: Term<P> + PerChannel<f64, P>>,
    Q: Pixel<Sample: Value, Channels = P::Channels>,
{
    let (src, other, mut random) = (scene.source::<P>(), scene.operand::<P>(scene.shape), scene.random());
    let (rule, scalar) =
        (random.pick(&TO_ANY_DEPTH), random_pixel::<P::With<f64>>(&mut random, (-30.0, 130.0)));
    let expected =
        scene.expect::<Q>(|at| rule.of::<P::Sample, _>(src.at(at).get(), other.at(at).get(), false));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        rule.call(stream, src, other.on(stream).view(), dst)
    });
    let expected = scene.expect::<Q>(|at| {
        Rule::Subtract.of::<P::Sample, _>(channel(&scalar, at.channel), src.at(at).get(), true)
    });
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        stream.subtract_from_scalar_into(scalar, src, dst)
    });
}

pub fn flat_field<P, C, Q>(scene: &Scene)
where
    P: Pixel<Sample: Value + SensorSample, With<f64>: PerChannel<f64, P>>,
    C: Calibration<P, Sample: Value>,
    Q: Pixel<Sample: Value + SensorSample, Channels = P::Channels>,
{
    let (raw, dark) = (scene.source::<P>(), scene.operand::<C>(scene.shape));
    let flat = Scene { seed: !scene.seed, margins: [scene.margins[3]; 4], ..scene.clone() }
        .operand::<C>(scene.shape);
    let gain = random_pixel::<P::With<f64>>(&mut scene.random(), (1.0, 200.0));
    let expected = scene.expect::<Q>(|at| {
        let [raw, dark, flat, gain] =
            [raw.at(at).get(), dark.at(at).get(), flat.at(at).get(), channel(&gain, at.channel)]
                .map(|value| value as f32);
        Value::store(if flat > dark { ((raw - dark) * gain / (flat - dark)).into() } else { 0.0 })
    });
    scene.check::<P, Q>(&raw, &expected, &|stream, raw, dst| {
        stream.flat_field_into(raw, dark.on(stream).view(), flat.on(stream).view(), gain, dst)
    });
}

pub fn mean_of_frames<P: Pixel<Sample: Value>>(scene: &Scene) {
    let (src, frames, shape) = (scene.source::<P>(), scene.shape.frames, scene.shape.with_frames(1));
    let expected = Scene { shape, ..scene.clone() }.expect::<P::With<f32>>(|at| {
        ((0..frames).fold(0.0, |sum, frame| sum + src.at(At { frame, ..at }).get()) / frames as f64) as f32
    });
    scene.check_sized(&src, shape, &expected, &|stream, src, dst| stream.mean_of_frames_into(src, dst));
}
