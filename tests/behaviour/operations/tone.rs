//! Operations that start from each frame's histogram.

use cutone::traits::{SensorSample, ToneOutput, ToneSample};
use cutone::{AutoRange, Equalize, EqualizeRule, Matching, Pixel, Shape, Statistics};

use crate::common::assert_statistics;
use crate::oracle::{self, Value};
use crate::scene::{At, Plain, Scene};

/// Whether a channel of `P` is left alone.
fn is_kept<P: Pixel>(keeps_alpha: bool, channel: usize) -> bool {
    keeps_alpha && matches!((P::CHANNELS, channel), (2, 1) | (4, 3))
}

pub fn equalize<P: Pixel<Sample: Value + ToneSample>>(scene: &Scene, rule: EqualizeRule) {
    let (src, mask, keeps_alpha) = (scene.source::<P>(), scene.mask(), scene.random().pick(&[false, true]));
    let tables = scene.per_plane::<P, _>(|frame, channel| {
        let counted = src.selected(frame, channel, mask.as_ref());
        let counts = oracle::count_values(if is_kept::<P>(keeps_alpha, channel) { &[] } else { &counted });
        oracle::equalizing_table(&counts, rule)
    });
    let expected = scene.expect::<P>(|at| tables[at.frame][at.channel][src.at(at).get() as usize]);
    let settings = &Equalize::new().rule(rule).keep_alpha(keeps_alpha);
    scene.check_either(&src, &expected, &|stream, src, dst| match src {
        Some(src) => under_mask!(stream, mask, src => stream.equalize_into(src, settings, dst)),
        None => under_mask!(stream, mask, dst => stream.equalize_in_place(dst, settings)),
    });
}

/// Floats get a few samples that statistics skip.
fn with_gaps<P: Pixel<Sample: Value>>(mut src: Plain<P>) -> Plain<P> {
    let odd = [f64::NAN, f64::INFINITY, -f64::NAN, f64::NEG_INFINITY].into_iter().cycle();
    let places = src.samples.iter_mut().skip(2).step_by(37).filter(|_| !P::Sample::IS_INTEGER);
    places.zip(odd).for_each(|(sample, value)| *sample = Value::store(value));
    src
}

pub fn statistics<P: Pixel<Sample: Value>>(scene: &Scene) {
    let (src, mask) = (with_gaps(scene.source::<P>()), scene.mask());
    let expected = scene
        .per_plane::<P, _>(|frame, channel| oracle::statistics(&src.selected(frame, channel, mask.as_ref())));
    for stream in scene.streams() {
        let (placed, mut again) =
            (src.on(&stream), Statistics::zeros(&stream, P::CHANNELS, scene.shape.frames).unwrap());
        let view = placed.view();
        let found =
            stream.download(under_mask!(&stream, mask, view => stream.statistics(view)).unwrap()).unwrap();
        under_mask!(&stream, mask, view => stream.statistics_into(view, &mut again)).unwrap();
        assert_eq!(stream.download(&again).unwrap(), found, "a second run on {}", stream.device());
        assert_eq!(found.len(), scene.shape.frames * P::CHANNELS);
        for (of, &expected) in found.iter().zip(expected.iter().flatten()) {
            let found = [of.count as f64, of.minimum, of.maximum, of.sum, of.mean, of.deviation];
            assert_statistics(found, expected, P::Sample::IS_INTEGER);
        }
    }
}

/// The samples of an image with one row per frame, given `[frame][channel][column]`.
fn as_rows<S: Copy>(statistics: &[Vec<Vec<S>>]) -> Vec<S> {
    let mut samples = Vec::new();
    for channels in statistics {
        for column in 0..channels[0].len() {
            samples.extend(channels.iter().map(|columns| columns[column]));
        }
    }
    samples
}

/// A GPU selects up to four percentiles directly, and counts every value for a longer list.
pub fn percentiles<P: Pixel<Sample: Value + SensorSample>>(scene: &Scene) {
    let (src, mask, mut random) = (with_gaps(scene.source::<P>()), scene.mask(), scene.random());
    for len in [1 + random.below(4), 5 + random.below(6)] {
        let percent = |_| {
            let any = random.between(0.0, 100.0);
            random.pick(&[0.0, 50.0, 100.0, any, any])
        };
        let mut percents: Vec<_> = (0..len).map(percent).collect();
        percents.sort_by(f64::total_cmp);
        let expected = scene.per_plane::<P, _>(|frame, channel| {
            oracle::percentiles(&src.selected(frame, channel, mask.as_ref()), &percents)
        });
        let shape = Shape::new(len, 1).with_frames(scene.shape.frames);
        scene.check_sized::<P, P>(
            &src,
            shape,
            &as_rows(&expected),
            &|stream, src, dst| under_mask!(stream, mask, src => stream.percentiles_into(src, &percents, dst)),
        );
    }
}

pub fn otsu<P: Pixel<Sample: Value + ToneSample>>(scene: &Scene) {
    let (src, mask) = (scene.source::<P>(), scene.mask());
    let expected = scene
        .per_plane::<P, _>(|frame, channel| vec![oracle::otsu(&src.selected(frame, channel, mask.as_ref()))]);
    let shape = Shape::new(1, 1).with_frames(scene.shape.frames);
    scene.check_sized::<P, P>(
        &src,
        shape,
        &as_rows(&expected),
        &|stream, src, dst| under_mask!(stream, mask, src => stream.otsu_threshold_into(src, dst)),
    );
    scene.check_sized::<P, P>(&src, shape, &as_rows(&expected), &|stream, src, dst| {
        stream.otsu_from_histogram_into(&under_mask!(stream, mask, src => stream.calc_hist(src))?, dst)
    });
}

/// A scene that shares its operands also shares the range among its frames.
pub fn stretch<P, Q>(scene: &Scene)
where
    P: Pixel<Sample: Value + SensorSample>,
    Q: Pixel<Sample: Value + ToneOutput, Channels = P::Channels>,
{
    let (src, mask, mut random) = (scene.source::<P>(), scene.mask(), scene.random());
    let (low, high) = (random.between(0.0, 30.0), random.between(70.0, 100.0));
    let high = random.pick(&[low, high, high, high]);
    let [is_joint, keeps_alpha] = [(); 2].map(|()| random.pick(&[false, true]));
    let ranges = if scene.shares_operands { 1 } else { scene.shape.frames };
    let range = |frame: usize, own: usize| {
        let frames = if scene.shares_operands { 0..scene.shape.frames } else { frame..frame + 1 };
        let channels = (0..P::CHANNELS)
            .filter(|&channel| !is_kept::<P>(keeps_alpha, channel) && !is_kept::<P>(keeps_alpha, own));
        let channels = channels.filter(|&channel| is_joint || channel == own);
        let planes = frames.flat_map(|frame| channels.clone().map(move |channel| (frame, channel)));
        let counted: Vec<_> =
            planes.flat_map(|(frame, channel)| src.selected(frame, channel, mask.as_ref())).collect();
        oracle::tone_range(&counted, low, high)
    };
    let bounds: Vec<Vec<_>> =
        (0..ranges).map(|frame| (0..P::CHANNELS).map(|own| range(frame, own)).collect()).collect();
    let settings = AutoRange::new().percentiles(low, high).joint_channels(is_joint).keep_alpha(keeps_alpha);
    let settings = &settings.joint_frames(scene.shares_operands);
    let expected = scene.expect::<Q>(|at| {
        let [low, high] = bounds[at.frame % ranges][at.channel];
        oracle::stretch(src.at(at), low, high)
    });
    scene.check::<P, Q>(
        &src,
        &expected,
        &|stream, src, dst| under_mask!(stream, mask, src => stream.stretch_over_into(src, settings, dst)),
    );

    let as_floats = |ends: &[P::Sample; 2]| ends.map(|end| end.get() as f32).to_vec();
    let expected =
        as_rows(&bounds.iter().map(|channels| channels.iter().map(as_floats).collect()).collect::<Vec<_>>());
    scene.check_sized::<P, P::With<f32>>(
        &src,
        (2, 1, ranges).into(),
        &expected,
        &|stream, src, dst| under_mask!(stream, mask, src => stream.tone_range_into(src, settings, dst)),
    );
}

/// About half of the pairs on the device do not increase. They have the channels of `R`.
pub fn stretch_over<P, Q, R>(scene: &Scene)
where
    P: Pixel<Sample: Value + SensorSample>,
    Q: Pixel<Sample: Value + ToneOutput, Channels = P::Channels>,
    R: Pixel<Sample = f32>,
{
    let (src, ranges) = (scene.source::<P>(), scene.operand::<R>(Shape::new(2, 1)));
    let stretched = |at, low, high| oracle::stretch_in_f32(src.at(at).get() as f32, low, high);
    let expected = scene
        .expect::<Q>(|at| stretched(at, ranges.at(At { pixel: 0, ..at }), ranges.at(At { pixel: 1, ..at })));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        stream.stretch_over_into(src, ranges.on(stream).view(), dst)
    });
    let expected = scene.expect::<Q>(|at| stretched(at, 20.5, 200.0));
    scene.check::<P, Q>(&src, &expected, &|stream, src, dst| {
        stream.stretch_over_into(src, [20.5, 200.0], dst)
    });
}

/// A mask applies to both images. Without one, the reference has a size of its own.
pub fn match_histogram<P: Pixel<Sample: Value + ToneSample>>(scene: &Scene) {
    let (src, mask, keeps_alpha) = (scene.source::<P>(), scene.mask(), scene.random().pick(&[false, true]));
    let reference = scene.operand::<P>(if scene.masked { scene.shape } else { Shape::new(7, 5) });
    let tables = scene.per_plane::<P, _>(|frame, channel| {
        let [own, wanted] = [&src, &reference].map(|image| image.selected(frame, channel, mask.as_ref()));
        oracle::matching_table(if is_kept::<P>(keeps_alpha, channel) { &[] } else { &own }, &wanted)
    });
    let expected = scene.expect::<P>(|at| tables[at.frame][at.channel][src.at(at).get() as usize]);
    let settings = &Matching::new().keep_alpha(keeps_alpha);
    scene.check_either(&src, &expected, &|stream, src, dst| {
        let placed = reference.on(stream);
        let reference = placed.view();
        under_mask!(stream, mask, reference => match src {
            Some(src) => under_mask!(stream, mask, src => stream.match_histogram_with_into(src, reference, settings, dst)),
            None => under_mask!(stream, mask, dst => {
                stream.match_histogram_with_in_place(dst, &stream.calc_hist(reference)?, settings)
            }),
        })
    });
}
