//! Operations that compute each sample by itself.

use bytemuck::{bytes_of, bytes_of_mut, cast_slice};
use cutone::traits::{LookUp, Operand, PerChannel, SensorSample, Term, ToneOutput, ToneSample};
use cutone::{Divide, LookUpTable, Pixel, Result, Shape, Stream, TablePath, View, ViewMut};

use crate::oracle::{self, Value};
use crate::random::Random;
use crate::scene::{At, Plain, Scene, channel, pixel};

pub fn random_pixel<P: Pixel<Sample: Value>>(random: &mut Random, (low, high): (f64, f64)) -> P {
    pixel(|_| P::Sample::store(random.between(low, high)))
}

/// `rule` where the mask selects, and the destination's earlier content elsewhere.
pub fn expect_masked<P: Pixel<Sample: Value>>(
    scene: &Scene,
    rule: impl Fn(At) -> P::Sample,
) -> Vec<P::Sample> {
    let Some(mask) = scene.mask() else { return scene.expect::<P>(rule) };
    let background = scene.background::<P>();
    scene.expect::<P>(|at| if mask.at(at) != 0 { rule(at) } else { background.at(at) })
}

#[derive(Clone, Copy)]
enum Logic {
    And,
    Or,
    Xor,
    Not,
}

impl Logic {
    fn of<S: Value>(self, mut sample: S, other: S) -> S {
        for (byte, other) in bytes_of_mut(&mut sample).iter_mut().zip(bytes_of(&other)) {
            *byte = match self {
                Self::And => *byte & other,
                Self::Or => *byte | other,
                Self::Xor => *byte ^ other,
                Self::Not => !*byte,
            };
        }
        sample
    }

    fn call<P: Pixel>(
        self,
        stream: &Stream,
        (src, mask): (Option<View<P>>, Option<&Plain<u8>>),
        other: impl Operand<P>,
        dst: ViewMut<P>,
    ) -> Result<()> {
        let Some(src) = src else {
            return under_mask!(stream, mask, dst => match self {
                Self::And => stream.bitwise_and_in_place(dst, other),
                Self::Or => stream.bitwise_or_in_place(dst, other),
                Self::Xor => stream.bitwise_xor_in_place(dst, other),
                Self::Not => stream.bitwise_not_in_place(dst),
            });
        };
        under_mask!(stream, mask, src => match self {
            Self::And => stream.bitwise_and_into(src, other, dst),
            Self::Or => stream.bitwise_or_into(src, other, dst),
            Self::Xor => stream.bitwise_xor_into(src, other, dst),
            Self::Not => stream.bitwise_not_into(src, dst),
        })
    }
}

pub fn bitwise<P: Pixel<Sample: Value>>(scene: &Scene) {
    let (src, other, mask) = (scene.source::<P>(), scene.operand::<P>(scene.shape), scene.mask());
    let mut random = scene.random();

    let logic = random.pick(&[Logic::And, Logic::Or, Logic::Xor]);
    let expected = expect_masked::<P>(scene, |at| logic.of(src.at(at), other.at(at)));
    scene.check_either(&src, &expected, &|stream, src, dst| {
        logic.call(stream, (src, mask.as_ref()), other.on(stream).view(), dst)
    });

    let logic = random.pick(&[Logic::And, Logic::Or, Logic::Xor, Logic::Not]);
    let scalar: P = random_pixel(&mut random, P::Sample::RANGE);
    let expected = expect_masked::<P>(scene, |at| logic.of(src.at(at), channel(&scalar, at.channel)));
    scene.check_either(&src, &expected, &|stream, src, dst| {
        logic.call(stream, (src, mask.as_ref()), scalar, dst)
    });
}

/// A copy has no form in place, so a fill takes its turn.
pub fn copy_and_fill<P: Pixel<Sample: Value>>(scene: &Scene) {
    let (src, mask) = (scene.source::<P>(), scene.mask());
    let value: P = random_pixel(&mut scene.random(), P::Sample::RANGE);
    let expected =
        expect_masked::<P>(scene, |at| if scene.in_place { channel(&value, at.channel) } else { src.at(at) });
    scene.check_either(&src, &expected, &|stream, src, dst| match src {
        Some(src) => under_mask!(stream, mask, src => stream.copy_into(src, dst)),
        None => under_mask!(stream, mask, dst => stream.fill(dst, value)),
    });
}

pub fn divide<P, Q>(scene: &Scene)
where
    P: Pixel<Sample: Value, With<f64>: Term<P> + PerChannel<f64, P>>,
    Q: Pixel<Sample: Value, Channels = P::Channels>,
{
    let (src, divisor, mut random) = (scene.source::<P>(), scene.operand::<P>(scene.shape), scene.random());
    let (scale, scalar) =
        (random.pick(&[1.0, 0.3, 100.0]), random_pixel::<P::With<f64>>(&mut random, (-3.0, 30.0)));
    let (settings, quotient) = (&Divide::new().scale(scale), oracle::divide::<P::Sample, Q::Sample>);

    let expected = scene.expect::<Q>(|at| quotient(src.at(at).get(), divisor.at(at).get(), scale, false));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        stream.divide_into(src, divisor.on(stream).view(), settings, dst)
    });
    let expected =
        scene.expect::<Q>(|at| quotient(src.at(at).get(), channel(&scalar, at.channel), scale, true));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| stream.divide_into(src, scalar, settings, dst));
    let expected =
        scene.expect::<Q>(|at| quotient(channel(&scalar, at.channel), src.at(at).get(), scale, true));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        stream.divide_scalar_by_into(scalar, src, settings, dst)
    });
}

pub fn divide_by_plane<P: Pixel<Sample: Value + SensorSample>>(scene: &Scene) {
    let (src, mut plane) = (scene.source::<P>(), scene.operand::<f32>(scene.shape));
    plane.samples.iter_mut().for_each(|gain| *gain /= 300.0);
    let expected =
        scene.expect::<P>(|at| oracle::divide::<f32, _>(src.at(at).get(), plane.at(at).get(), 1.0, false));
    scene.check_either(&src, &expected, &|stream, src, dst| match src {
        Some(src) => stream.divide_by_plane_into(src, plane.on(stream).view(), dst),
        None => stream.divide_by_plane_in_place(dst, plane.on(stream).view()),
    });
}

pub fn convert<P, Q>(scene: &Scene)
where
    P: Pixel<Sample: Value, With<f64>: PerChannel<f64, P>>,
    Q: Pixel<Sample: Value, Channels = P::Channels>,
{
    let (src, mut random) = (scene.source::<P>(), scene.random());
    let gain = Q::Sample::RANGE.1 / P::Sample::RANGE.1;
    let [alpha, beta] =
        [(0.0, 1.5 * gain), (-20.0, 20.0)].map(|range| random_pixel::<P::With<f64>>(&mut random, range));
    let expected = scene.expect::<Q>(|at| {
        oracle::convert(src.at(at), channel(&alpha, at.channel), channel(&beta, at.channel))
    });
    scene
        .check::<P, Q>(&src, &expected, &|stream, src, dst| stream.convert_scale_into(src, alpha, beta, dst));
}

pub fn threshold<P: Pixel<Sample: Value>>(scene: &Scene) {
    let (src, levels) = (scene.source::<P>(), scene.operand::<P>(Shape::new(1, 1)));
    let above = |at, level| if src.at(at) > level { 255 } else { 0 };

    let expected = scene.expect::<P::With<u8>>(|at| above(at, levels.at(At { pixel: 0, ..at })));
    scene.check(&src, &expected, &|stream, src, dst| {
        stream.threshold_into(src, levels.on(stream).view(), dst)
    });

    let levels = scene.operand::<P>(scene.shape);
    let expected = scene.expect::<P::With<u8>>(|at| above(at, levels.at(at)));
    scene.check(&src, &expected, &|stream, src, dst| {
        stream.threshold_into(src, levels.on(stream).view(), dst)
    });

    // A level that occurs in the image tells `>` from `>=`.
    let level: P = pixel(|channel| src.samples[channel]);
    let expected = scene.expect::<P::With<u8>>(|at| above(at, channel(&level, at.channel)));
    scene.check(&src, &expected, &|stream, src, dst| stream.threshold_into(src, level, dst));
}

pub fn look_up<P, E>(scene: &Scene)
where
    P: LookUp<E, Sample: Value + ToneSample>,
    E: Pixel<Sample: Value + ToneOutput>,
{
    let (src, mut random) = (scene.source::<P>(), scene.random());
    let (low, high) = E::Sample::RANGE;
    let samples =
        (0..E::CHANNELS << (8 * size_of::<P::Sample>())).map(|_| Value::store(random.between(low, high)));
    let entries: Vec<E::Sample> = samples.collect();
    let expected = scene.expect::<P::Output>(|at| {
        entries[src.at(at).get() as usize * E::CHANNELS + at.channel % E::CHANNELS]
    });
    let width = 8 * size_of::<P::Sample>() as u32;
    for path in [TablePath::Texture, if width == 8 { TablePath::Shared } else { TablePath::Direct }] {
        scene.check(&src, &expected, &|stream, src, dst| {
            let mut table = LookUpTable::<P::Sample, E>::from_slice(stream, cast_slice(&entries))?;
            table.set_path(path)?;
            stream.look_up_into(src, &table, dst)
        });
    }

    // Large batches get small tables.
    let bits = if scene.shape.frames > 9 { 2 } else { width - random.below(3) as u32 };
    let entries = scene.operand::<E>(Shape::new(1 << (bits - 1), 2));
    let expected = scene.expect::<P::Output>(|at| {
        entries.at(At { pixel: (src.at(at).get() as usize).min((1 << bits) - 1), ..at })
    });
    scene.check(&src, &expected, &|stream, src, dst| {
        stream.look_up_into(src, &LookUpTable::from_frames(stream, entries.on(stream).view(), bits)?, dst)
    });
}
