//! Each form of each typed method gives what the operation of its name in `dynamic` gives, which the reference
//! cases check.

use cutone::ColorModel::{Bgr, Hsv};
use cutone::dynamic::{self, Depth, DynImage, DynTable, Operation, PixelType};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ContinuousClahe, Divide, Equalize, EqualizeRule, EvenBins,
    Histogram, Image, Levels, LookUpTable, Masked, Matching, Pixel, Planar, Rect, Result, Shape, Stream,
};

use crate::common::random::Random;
use crate::common::{pixel_count, streams, upload};

const SHAPE: Shape = Shape::new(21, 10).with_frames(2);

fn noise<P: Pixel>(stream: &Stream, seed: u64) -> Image<P> {
    upload(stream, &Random(seed).values(pixel_count(SHAPE)), SHAPE)
}

fn bytes<P: Pixel>(stream: &Stream, image: &Image<P>) -> Vec<u8> {
    stream.download(dynamic::DynView::from(image)).unwrap()
}

/// Returns the result's bytes.
#[track_caller]
fn separate_forms<P: Pixel, Q: Pixel>(
    stream: &Stream,
    operation: impl Operation,
    allocating: impl Fn(&Image<P>) -> Result<Image<Q>>,
    into: impl Fn(&Image<P>, &mut Image<Q>) -> Result<()>,
) -> Vec<u8> {
    let src = noise::<P>(stream, 1);
    let expected = stream.apply(operation, &src).unwrap();
    let (mut dst, expected) = (stream.zeros(expected.shape()).unwrap(), stream.download(expected).unwrap());
    assert_eq!(bytes(stream, &allocating(&src).unwrap()), expected, "the allocating form");
    into(&src, &mut dst).unwrap();
    assert_eq!(bytes(stream, &dst), expected, "the `_into` form");
    expected
}

/// `src` stands for the source among the arguments.
macro_rules! check {
    ($stream:ident, $pixel:ty, $operation:expr, [$new:ident $into:ident $in_place:ident], |$src:ident| ($($argument:expr),*)) => {{
        let expected = separate_forms::<$pixel, $pixel>(
            &$stream,
            $operation,
            |$src| $stream.$new($($argument),*),
            |$src, dst| $stream.$into($($argument,)* dst),
        );
        let mut image = noise::<$pixel>(&$stream, 1);
        let $src = &mut image;
        $stream.$in_place($($argument),*).unwrap();
        assert_eq!(bytes(&$stream, &image), expected, stringify!($in_place));
    }};
}

#[test]
#[rustfmt::skip]
fn per_sample_operations() {
    for s in streams() {
        let (other, plane): (_, Image<f32>) = (noise::<[u16; 3]>(&s, 2), s.convert_scale(&noise::<u8>(&s, 3), 0.01, 0.0).unwrap());
        let (how, numbers) = (Divide::new().scale(300.0), [3.0, 900.0, 70.0]);
        let (entries, flat): (Vec<u8>, Image<u8>) = (Random(4).values(256), noise(&s, 5));
        let table = LookUpTable::from_slice(&s, &entries).unwrap();
        let dynamic_table = DynTable::new(&s, Depth::U8, &upload(&s, &entries, (16, 16)), 8).unwrap();
        check!(s, [u16; 3], dynamic::bitwise_and(&other), [bitwise_and bitwise_and_into bitwise_and_in_place], |src| (src, &other));
        check!(s, [u16; 3], dynamic::bitwise_or(&numbers[..]), [bitwise_or bitwise_or_into bitwise_or_in_place], |src| (src, [3, 900, 70]));
        check!(s, [i16; 3], dynamic::bitwise_xor(-5.0), [bitwise_xor bitwise_xor_into bitwise_xor_in_place], |src| (src, -5));
        check!(s, f64, dynamic::bitwise_not(), [bitwise_not bitwise_not_into bitwise_not_in_place], |src| (src));
        check!(s, [u16; 3], dynamic::divide(&other, how.clone(), Depth::U16), [divide divide_into divide_in_place], |src| (src, &other, &how));
        check!(s, [u16; 3], dynamic::divide(&numbers[..], how.clone(), Depth::U16), [divide divide_into divide_in_place], |src| (src, numbers, &how));
        check!(s, [u8; 3], dynamic::divide_scalar_by(&numbers, how.clone(), Depth::U8), [divide_scalar_by divide_scalar_by_into divide_scalar_by_in_place], |src| (numbers, src, &how));
        check!(s, [u8; 4], dynamic::divide_by_plane(&plane), [divide_by_plane divide_by_plane_into divide_by_plane_in_place], |src| (src, &plane));
        check!(s, [i16; 3], dynamic::convert_scale(&[0.5], &numbers, Depth::I16), [convert_scale convert_scale_into convert_scale_in_place], |src| (src, 0.5, numbers));
        check!(s, [u8; 2], dynamic::threshold(99.5), [threshold threshold_into threshold_in_place], |src| (src, 99));
        check!(s, [u8; 3], dynamic::look_up(&dynamic_table), [look_up look_up_into look_up_in_place], |src| (src, &table));
        check!(s, [u16; 3], dynamic::add(&other, Depth::U16), [add add_into add_in_place], |src| (src, &other));
        check!(s, [u16; 3], dynamic::subtract(&numbers[..], Depth::U16), [subtract subtract_into subtract_in_place], |src| (src, numbers));
        check!(s, [u8; 3], dynamic::subtract_from_scalar(&numbers, Depth::U8), [subtract_from_scalar subtract_from_scalar_into subtract_from_scalar_in_place], |src| (numbers, src));
        check!(s, [u16; 3], dynamic::multiply(&other, 1e-5, Depth::U16), [multiply multiply_into multiply_in_place], |src| (src, &other, 1e-5));
        check!(s, [u16; 3], dynamic::add_weighted(0.25, &other, 0.5, 3.0, Depth::U16), [add_weighted add_weighted_into add_weighted_in_place], |src| (src, 0.25, &other, 0.5, 3.0));
        check!(s, [u16; 3], dynamic::absdiff(&other), [absdiff absdiff_into absdiff_in_place], |src| (src, &other));
        check!(s, i8, dynamic::min(9.0), [min min_into min_in_place], |src| (src, 9.0));
        check!(s, i8, dynamic::max(9.0), [max max_into max_in_place], |src| (src, 9.0));
        check!(s, u8, dynamic::flat_field(&plane, &flat, &[99.0], Depth::U8), [flat_field flat_field_into flat_field_in_place], |src| (src, &plane, &flat, 99.0));
        check!(s, [i16; 3], dynamic::pick_channels(&[2, 0, 0]), [pick_channels pick_channels_into pick_channels_in_place], |src| (src, &[2, 0, 0]));
        check!(s, [u8; 3], dynamic::convert_color(Bgr, Hsv), [convert_color convert_color_into convert_color_in_place], |src| (src, Bgr, Hsv));
    }
}

#[test]
#[rustfmt::skip]
fn tone_operations() {
    for s in streams() {
        let (how, order) = (Clahe::new().clip_limit(3.0).grid(3, 2), ChannelOrder::Bgr);
        let dark = s.bitwise_and(noise::<[u8; 2]>(&s, 2), 63).unwrap();
        let counts = s.calc_hist(&dark).unwrap();
        let (opaque, pillow) = (Matching::new().keep_alpha(true), Equalize::new().rule(EqualizeRule::Pillow));
        check!(s, u8, dynamic::equalize(Equalize::new()), [equalize_hist equalize_hist_into equalize_hist_in_place], |src| (src));
        check!(s, u8, dynamic::clahe(&how, Depth::U8), [clahe clahe_into clahe_in_place], |src| (src, &how));
        check!(s, [u8; 3], dynamic::clahe(ClaheRule::color(how.clone(), order), Depth::U8), [clahe_color clahe_color_into clahe_color_in_place], |src| (src, &how, order));
        check!(s, [u8; 2], dynamic::clahe(&how, Depth::U8), [clahe_with clahe_with_into clahe_with_in_place], |src| (src, &how));
        let (fine, range) = (ContinuousClahe::new().grid(2, 2), [20.0, 200.0]);
        check!(s, [u8; 2], dynamic::clahe(ClaheRule::continuous(fine.clone(), range), Depth::U8), [clahe_continuous clahe_continuous_into clahe_continuous_in_place], |src| (src, range, &fine));
        check!(s, [u8; 2], dynamic::stretch(AutoRange::new().percentiles(20.0, 70.0), Depth::U8), [stretch stretch_into stretch_in_place], |src| (src, 20.0, 70.0));
        check!(s, [u8; 2], dynamic::match_histogram(&dark, None, Matching::new()), [match_histogram match_histogram_into match_histogram_in_place], |src| (src, &dark));
        check!(s, [u8; 2], dynamic::match_counts(counts.counts(), Matching::new()), [match_histogram match_histogram_into match_histogram_in_place], |src| (src, &counts));
        check!(s, [u8; 2], dynamic::match_histogram(&dark, None, opaque.clone()), [match_histogram_with match_histogram_with_into match_histogram_with_in_place], |src| (src, &dark, &opaque));
        check!(s, [u8; 3], dynamic::equalize(pillow.clone()), [equalize equalize_into equalize_in_place], |src| (src, &pillow));
        check!(s, [u16; 2], dynamic::stretch([9.0, 5e4], Depth::U16), [stretch_over stretch_over_into stretch_over_in_place], |src| (src, [9.0, 5e4]));
    }
}

#[test]
fn levels_under_a_mask() {
    for s in streams() {
        let (mask, percents) = (s.threshold(noise::<u8>(&s, 2), 128).unwrap(), &[10.0, 50.0, 80.0]);
        separate_forms::<[u8; 2], _>(
            &s,
            dynamic::percentiles(percents).masked(&mask),
            |src| s.percentiles(Masked::new(src, &mask), percents),
            |src, dst| s.percentiles_into(Masked::new(src, &mask), percents, dst),
        );
        separate_forms::<[u8; 2], _>(
            &s,
            dynamic::otsu_threshold().masked(&mask),
            |src| s.otsu_threshold(Masked::new(src, &mask)),
            |src, dst| s.otsu_threshold_into(Masked::new(src, &mask), dst),
        );
        separate_forms::<[i16; 2], _>(
            &s,
            dynamic::tone_range(AutoRange::new()).masked(&mask),
            |src| s.tone_range(Masked::new(src, &mask), AutoRange::new()),
            |src, dst| s.tone_range_into(Masked::new(src, &mask), AutoRange::new(), dst),
        );
    }
}

#[test]
fn results_of_another_shape() {
    for s in streams() {
        separate_forms::<[i16; 2], _>(
            &s,
            dynamic::mean_of_frames(),
            |src| s.mean_of_frames(src),
            |src, dst| s.mean_of_frames_into(src, dst),
        );
        let second = noise::<i16>(&s, 2);
        separate_forms::<i16, _>(
            &s,
            dynamic::merge(&[(&second).into()]),
            |src| s.merge([src, &second]),
            |src, dst| s.merge_into([src, &second], dst),
        );

        // Planes that keep their depth are the split channels, frame by frame.
        let src = noise::<[i32; 2]>(&s, 1);
        let planes = s.apply(dynamic::to_planar(Planar::new(), Depth::I32), &src).unwrap();
        let [_, last] = s.split(&src).unwrap();
        assert_eq!(
            s.download(planes.as_view().frame(1).unwrap().typed::<i32>().unwrap()),
            s.download(last.frame(0).unwrap())
        );
        let back = s.apply(dynamic::from_planar(2, Planar::new(), Depth::I32), &planes).unwrap();
        assert_eq!(s.download(back).unwrap(), bytes(&s, &src));
    }
}

#[test]
fn histograms_whole_and_frame_by_frame() {
    for s in streams() {
        let src = &noise::<[u8; 2]>(&s, 1);
        let bins = [EvenBins::new(5, 0, 200).unwrap(), EvenBins::new(2, 9, 99).unwrap()];
        let levels = &Levels::new(&s, &[3, 50, 240]).unwrap();
        let check =
            |operation: &dyn Operation, new: Histogram, into: &dyn Fn(&mut Histogram) -> Result<()>| {
                let expected = s.download(s.apply(operation, src).unwrap()).unwrap();
                let expected: Vec<u32> = bytemuck::pod_collect_to_vec(&expected);
                assert_eq!(s.download(&new).unwrap(), expected);

                let mut stale = Histogram::from_counts(&s, new.bins(), &vec![7; expected.len()]).unwrap();
                into(&mut stale).unwrap();
                for (index, frame) in expected.chunks(expected.len() / SHAPE.frames).enumerate() {
                    assert_eq!(s.download(stale.frame(index).unwrap()).unwrap(), frame);
                }
                assert!(stale.frame(SHAPE.frames).is_err());
            };
        check(&dynamic::calc_hist(), s.calc_hist(src).unwrap(), &|dst| s.calc_hist_into(src, dst));
        check(&dynamic::hist_even(&bins), s.hist_even(src, bins).unwrap(), &|dst| {
            s.hist_even_into(src, bins, dst)
        });
        check(&dynamic::hist_range(levels), s.hist_range(src, levels).unwrap(), &|dst| {
            s.hist_range_into(src, levels, dst)
        });
    }
}

#[test]
fn counts_may_lie_anywhere_in_an_image() {
    for s in streams() {
        let (src, reference) = (noise::<u8>(&s, 1), s.bitwise_and(noise::<u8>(&s, 2), 63).unwrap());
        let (mut wider, rect) = (s.zeros::<i32>((257, 1, SHAPE.frames)).unwrap(), Rect::new(1, 0, 256, 1));
        s.apply_into(dynamic::calc_hist(), &reference, wider.view_mut(rect).unwrap()).unwrap();
        let matched =
            s.apply(dynamic::match_counts(wider.view(rect).unwrap(), Matching::new()), &src).unwrap();
        assert_eq!(s.download(matched).unwrap(), bytes(&s, &s.match_histogram(&src, &reference).unwrap()));
        let level =
            s.apply(dynamic::otsu_from_histogram(PixelType::of::<u8>()), wider.view(rect).unwrap()).unwrap();
        assert_eq!(s.download(level).unwrap(), bytes(&s, &s.otsu_threshold(&reference).unwrap()));
    }
}

#[test]
fn an_image_changes_doors_without_a_copy() {
    for s in streams() {
        let mut image = DynImage::zeros(&s, (2, 1), PixelType::new(Depth::I16, 2)).unwrap();
        s.apply_in_place(dynamic::fill(&[-1.0, 300.0][..]), &mut image).unwrap();
        s.fill(image.as_view_mut().typed().unwrap().view_mut(Rect::new(1, 0, 1, 1)).unwrap(), [5i16, 6])
            .unwrap();
        let image = image.into_typed::<[u16; 2]>().expect_err("the samples are signed");
        assert_eq!(s.download(image.into_typed::<[i16; 2]>().unwrap()).unwrap(), [[-1, 300], [5, 6]]);
    }
}
