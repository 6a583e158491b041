//! What the typed methods refuse at compile time, `dynamic` refuses at run time.

use cutone::dynamic::Depth::{F16, F32, F64, I8, I16, I32, I64, U8, U16};
use cutone::dynamic::{self, Depth, DynImage, DynTable, DynView, Input, Operation, PixelType};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ColorModel, Divide, Equalize, EqualizeRule, Matching, Planar,
    Stream,
};

use super::{SIZE, harmless};
use crate::common::streams;

fn zeros(stream: &Stream, depth: Depth, channels: usize) -> DynImage {
    DynImage::zeros(stream, SIZE, PixelType::new(depth, channels)).unwrap()
}

#[test]
fn a_source_of_a_type_that_the_operation_lacks() {
    for stream in streams() {
        let plane = zeros(&stream, F32, 1);
        let table = DynTable::new(&stream, U8, &stream.zeros::<u8>((256, 1)).unwrap(), 8).unwrap();
        let refuse = |operation: &dyn Operation, depth, channels, wanted: &str| {
            let src = zeros(&stream, depth, channels);
            assert_refused!(
                stream.apply(operation, &src),
                TypeMismatch,
                &src.pixel_type().to_string(),
                wanted
            );
        };
        refuse(&dynamic::calc_hist(), F32, 1, "`hist_even`");
        refuse(&dynamic::equalize(Equalize::new().rule(EqualizeRule::Pillow)), U16, 1, "OpenCV's rule");
        refuse(&dynamic::flat_field(&plane, &plane, &[1.0], F32), I32, 1, "`convert_scale`");
        refuse(&dynamic::add(1.0, None), I64, 1, "`convert_scale`");
        refuse(&dynamic::match_counts(&plane, Matching::new()), F32, 1, "matched to an image");
        refuse(&dynamic::convert_color(ColorModel::Rgb, ColorModel::Hsv), U16, 3, "[u8; 3] or [u8; 4]");
        refuse(&dynamic::convert_color(ColorModel::Gray, ColorModel::Rgb), U8, 3, "u8");
        refuse(&dynamic::to_planar(Planar::new(), F16), I16, 3, "`convert_scale`");
        refuse(&dynamic::from_planar(1, Planar::new(), U8), U16, 1, "`convert_scale`");
        refuse(&dynamic::merge(&[plane.as_view()]), F32, 2, "f32");
        refuse(&dynamic::otsu_from_histogram(PixelType::new(U8, 1)), F32, 1, "`otsu_threshold`");
        refuse(&dynamic::clahe(Clahe::new(), I16), I16, 2, "continuous");
        refuse(
            &dynamic::clahe(ClaheRule::color(Clahe::new(), ChannelOrder::Rgb), U8),
            U8,
            2,
            "[u8; 3] or [u8; 4]",
        );
        refuse(&dynamic::divide_by_plane(&plane), F64, 1, "`convert_scale`");
        refuse(&dynamic::look_up_rows(&plane), F32, 1, "`stretch`");
        refuse(&dynamic::look_up(&table), U16, 1, "u8");
    }
}

#[test]
fn an_operand_or_a_destination_of_another_type() {
    harmless(|stream, src, dst| {
        let (wide, pairs) = (zeros(stream, U16, 1), zeros(stream, U8, 2));
        let mut refuse = |operation: &dyn Operation, name: &str, found: &str| {
            assert_refused!(stream.apply_into(operation, src, dst.as_view_mut()), TypeMismatch, name, found);
        };
        refuse(&dynamic::bitwise_and(&wide), "second image", "u16");
        refuse(&dynamic::bitwise_not().masked(&pairs), "mask", "[u8; 2]");
        refuse(&dynamic::divide(&pairs, Divide::new(), U8), "divisor", "[u8; 2]");
        refuse(&dynamic::divide_by_plane(&wide), "plane", "f32");
        refuse(&dynamic::match_histogram(&wide, None, Matching::new()), "destination", "u16");
        refuse(&dynamic::match_histogram(src, Some(wide.as_view()), Matching::new()), "mask", "u16");
        refuse(&dynamic::match_counts(&wide, Matching::new()), "reference", "i32");
        refuse(&dynamic::stretch(AutoRange::new(), I8), "result", "i8");
        refuse(&dynamic::add(&wide, U8), "second image", "u16");
        refuse(&dynamic::flat_field(&wide, src, &[1.0], U8), "dark frame", "u8 or f32");
        refuse(&dynamic::flat_field(src, &pairs, &[1.0], U8), "flat frame", "[u8; 2]");
        refuse(&dynamic::merge(&[src.into(), wide.as_view()]), "third channel", "u16");
        refuse(&dynamic::stretch(&wide, U8), "tone range", "u16");
        refuse(&dynamic::convert_scale(&[1.0], &[0.0], F32), "destination", "f32");
        let widening = dynamic::convert_scale(&[1.0], &[0.0], U16);
        assert_refused!(stream.apply_in_place(widening, dst.as_view_mut()), TypeMismatch, "u8", "u16");
        assert_refused!(DynView::from(src).typed::<i8>(), TypeMismatch, "u8", "i8");
    });
}

#[test]
fn numbers_that_do_not_suit_the_pixels() {
    harmless(|stream, src, dst| {
        let mut apply = |operation: &dyn Operation| stream.apply_into(operation, src, dst.as_view_mut());
        for number in [256.0, -1.0, 0.5, f64::NAN] {
            assert_refused!(apply(&dynamic::bitwise_or(number)), InvalidSample, &number.to_string(), "u8");
            assert_refused!(apply(&dynamic::fill(number)), InvalidSample);
        }
        assert_refused!(apply(&dynamic::bitwise_xor(&[1.0, 2.0][..])), LengthMismatch, "channels", "2");
        assert_refused!(apply(&dynamic::bitwise_xor(Input::bytes(&[]))), LengthMismatch, "bytes", "0");
        assert_refused!(apply(&dynamic::convert_scale(&[], &[0.0], U8)), LengthMismatch, "alphas");
        assert_refused!(apply(&dynamic::divide_scalar_by(&[], Divide::new(), U8)), LengthMismatch);
        assert_refused!(apply(&dynamic::hist_even(&[])), LengthMismatch, "bins");
        assert_refused!(apply(&dynamic::fill(src)), Unsupported, "image");
    });
}

#[test]
fn a_mask_or_a_form_that_the_operation_lacks() {
    harmless(|stream, src, dst| {
        let mut apply = |operation: &dyn Operation| stream.apply_in_place(operation, dst.as_view_mut());
        assert_refused!(apply(&dynamic::threshold(3.0).masked(src)), Unsupported, "mask");
        assert_refused!(apply(&dynamic::bitwise_not().masked(src).masked(src)), Unsupported, "second mask");
        assert_refused!(apply(&dynamic::stretch([0.0, 9.0], U8).masked(src)), Unsupported, "mask");
        assert_refused!(
            apply(&dynamic::convert_color(ColorModel::Gray, ColorModel::Gray).masked(src)),
            Unsupported,
            "mask"
        );
        assert_refused!(apply(&dynamic::mean_of_frames()), Unsupported, "in place");
        assert_refused!(apply(&dynamic::otsu_threshold()), Unsupported, "in place");
    });
}

#[test]
fn images_and_tables_that_cannot_be() {
    for stream in streams() {
        for channels in [0, 5, usize::MAX] {
            let pixel_type = PixelType::new(F64, channels);
            assert_refused!(DynImage::zeros(&stream, SIZE, pixel_type), InvalidChannelCount);
            assert_refused!(DynImage::upload(&stream, &[], SIZE, pixel_type), InvalidChannelCount);
        }
        let gray = PixelType::new(U16, 1);
        assert_refused!(DynImage::upload(&stream, &[0; 24], SIZE, gray), LengthMismatch, "48", "24");

        let triples = stream.zeros::<[u8; 3]>((256, 1)).unwrap();
        assert_refused!(DynTable::new(&stream, I32, &triples, 8), TypeMismatch, "index", "i32");

        assert_refused!(DynTable::new(&stream, U16, &triples, 16), LengthMismatch, "65536", "256");
        let (table, pairs) = (DynTable::new(&stream, U8, &triples, 8).unwrap(), zeros(&stream, U8, 2));
        assert_refused!(stream.apply(dynamic::look_up(&table), &pairs), TypeMismatch, "1 or 2 channels");
    }
}
