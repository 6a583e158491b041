//! Operands of the wrong shape, or on the wrong device.

use cutone::{
    Clahe, Device, Divide, Equalize, EvenBins, Histogram, HostView, HostViewMut, Levels, LookUpTable, Masked,
};
use cutone::{PinnedImage, Result, Shape, Stream, View, ViewMut};

use super::{SIZE, harmless};
use crate::devices::private_twin;

/// Takes a source, a second operand and a destination.
type Call = fn(&Stream, View<u8>, View<u8>, &mut ViewMut<u8>) -> Result<()>;

const MATCH: Call = |stream, src, reference, dst| stream.match_histogram_into(src, reference, dst);

/// Those that ask nothing of the second operand's size.
const UNARY: [Call; 16] = [
    |stream, src, _, dst| stream.add_into(src, 1.0, dst),
    |stream, src, _, dst| stream.equalize_into(src, Equalize::new(), dst),
    |stream, src, _, dst| stream.stretch_over_into(src, [0.0, 9.0], dst),
    |stream, src, _, dst| stream.pick_channels_into(src, &[0], dst),
    |stream, src, _, dst| stream.flat_field_into(src, src, src, 1.0, dst),
    |stream, src, _, dst| stream.copy_into(src, dst),
    |stream, src, _, dst| stream.bitwise_not_into(src, dst),
    |stream, src, _, dst| stream.bitwise_or_into(src, 1, dst),
    |stream, src, _, dst| stream.divide_into(src, 2.0, Divide::new(), dst),
    |stream, src, _, dst| stream.divide_scalar_by_into(2.0, src, Divide::new(), dst),
    |stream, src, _, dst| stream.convert_scale_into(src, 2.0, 1.0, dst),
    |stream, src, _, dst| stream.threshold_into(src, 0, dst),
    |stream, src, _, dst| stream.equalize_hist_into(src, dst),
    |stream, src, _, dst| stream.clahe_into(src, Clahe::new(), dst),
    |stream, src, _, dst| stream.stretch_into(src, 1.0, 99.0, dst),
    MATCH,
];

/// Each with the name of its second operand, which has the source's size.
const BINARY: [(&str, Call); 22] = [
    ("second image", |stream, src, other, dst| stream.absdiff_into(src, other, dst)),
    ("dark frame", |stream, src, dark, dst| stream.flat_field_in_place(dst, dark, src, 1.0)),
    ("flat frame", |stream, src, flat, dst| stream.flat_field_into(src, src, flat, 1.0, dst)),
    ("second channel", |stream, src, other, _| stream.merge([src, other]).map(drop)),
    ("image of levels", |stream, src, levels, dst| stream.threshold_into(src, levels, dst)),
    ("mask", |stream, _, mask, dst| stream.add_in_place(Masked::new(dst, mask), 1.0)),
    ("mask", |stream, _, mask, dst| stream.equalize_in_place(Masked::new(dst, mask), Equalize::new())),
    ("mask", |stream, src, mask, _| stream.statistics(Masked::new(src, mask)).map(drop)),
    ("second image", |stream, src, other, dst| stream.bitwise_and_into(src, other, dst)),
    ("second image", |stream, _, other, dst| stream.bitwise_xor_in_place(dst, other)),
    ("divisor", |stream, src, other, dst| stream.divide_into(src, other, Divide::new(), dst)),
    ("divisor", |stream, _, other, dst| stream.divide_in_place(dst, other, Divide::new())),
    ("mask", |stream, src, mask, dst| stream.copy_into(Masked::new(src, mask), dst)),
    ("mask", |stream, _, mask, dst| stream.fill(Masked::new(dst, mask), 9)),
    ("mask", |stream, _, mask, dst| stream.bitwise_not_in_place(Masked::new(dst, mask))),
    ("mask", |stream, _, mask, dst| stream.stretch_in_place(Masked::new(dst, mask), 1.0, 99.0)),
    ("mask", |stream, src, mask, dst| stream.match_histogram_in_place(dst, Masked::new(src, mask))),
    ("mask", |stream, src, mask, _| stream.bitwise_or(Masked::new(src, mask), 1).map(drop)),
    ("mask", |stream, src, mask, _| stream.calc_hist(Masked::new(src, mask)).map(drop)),
    ("mask", |stream, src, mask, _| {
        stream.hist_even(Masked::new(src, mask), EvenBins::new(65_536, 0, 9)?).map(drop)
    }),
    ("mask", |stream, src, mask, _| stream.percentiles(Masked::new(src, mask), &[50.0]).map(drop)),
    ("mask", |stream, src, mask, _| stream.otsu_threshold(Masked::new(src, mask)).map(drop)),
];

#[test]
fn images_of_different_shapes() {
    harmless(|stream, src, dst| {
        for shape in [(5, 4, 1), (6, 5, 1), (4, 6, 1), (6, 4, 2)].map(Shape::from) {
            let (odd, named) = (stream.zeros::<u8>(shape).unwrap(), &shape.to_string());
            let sides = &format!("destination is 6x4, but must be {shape}");
            for call in UNARY {
                assert_refused!(call(stream, odd.as_view(), src, dst), ShapeMismatch, sides);
            }
            for (operand, call) in BINARY {
                assert_refused!(
                    call(stream, src, odd.as_view(), dst),
                    ShapeMismatch,
                    operand,
                    named,
                    "must be 6x4"
                );
            }
            let plane = stream.zeros::<f32>(shape).unwrap();
            assert_refused!(
                stream.divide_by_plane_in_place(&mut *dst, &plane),
                ShapeMismatch,
                "plane",
                named,
                "6x4"
            );
        }
    });
}

#[test]
fn operands_with_neither_one_frame_nor_all() {
    harmless(|stream, _, _| {
        let [src, two, mut dst] = [3, 2, 3].map(|frames| stream.zeros::<u8>((6, 4, frames)).unwrap());
        for (operand, call) in BINARY.into_iter().chain([("reference", MATCH)]) {
            let (src, two, dst) = (src.as_view(), two.as_view(), &mut dst.as_view_mut());
            assert_refused!(call(stream, src, two, dst), ShapeMismatch, operand, "2 frames", "3 frames");
        }
    });
}

#[test]
fn destinations_that_do_not_fit_the_statistics() {
    harmless(|stream, src, dst| {
        assert_refused!(stream.percentiles_into(src, &[1.0, 2.0], &mut *dst), ShapeMismatch, "6x4", "2x1");
        assert_refused!(stream.otsu_threshold_into(src, &mut *dst), ShapeMismatch, "6x4", "1x1");

        let mut counts = Histogram::from_counts(stream, &[2], &[5, 6, 7, 8]).unwrap();
        let (two_bins, levels) =
            (EvenBins::new(2, 0, 9).unwrap(), Levels::new(stream, &[0, 1, 2, 3]).unwrap());
        assert_refused!(stream.calc_hist_into(src, &mut counts), BinsMismatch, "[2]", "[256]");
        assert_refused!(stream.hist_range_into(src, &levels, &mut counts), BinsMismatch, "[2]", "[3]");
        assert_refused!(
            stream.hist_even_into(src, two_bins, &mut counts),
            LengthMismatch,
            "frames",
            "expected 1, found 2"
        );
        assert_refused!(stream.match_histogram_in_place(&mut *dst, &counts), BinsMismatch, "[2]", "[256]");
        assert_eq!(stream.download(counts).unwrap(), [5, 6, 7, 8]);

        let three_lists = Levels::per_channel(stream, &[[0, 1]; 3]).unwrap();
        assert_refused!(
            stream.hist_range(src, &three_lists),
            LengthMismatch,
            "levels",
            "expected 1, found 3"
        );
    });
}

#[test]
fn transfers_between_different_shapes() {
    harmless(|stream, src, dst| {
        let (mut host, mut pinned) = ([7u8; 24], PinnedImage::<u8>::zeros(&stream.device(), (4, 6)).unwrap());
        assert_refused!(
            stream.upload_into(HostView::new(&host, (4, 6))?, &mut *dst),
            ShapeMismatch,
            "4x6",
            "6x4"
        );
        assert_refused!(
            stream.download_into(src, HostViewMut::new(&mut host, (4, 6))?),
            ShapeMismatch,
            "4x6",
            "6x4"
        );
        assert_refused!(stream.upload_async(&pinned, &mut *dst), ShapeMismatch, "4x6", "6x4");
        assert_refused!(stream.download_async(src, &mut pinned), ShapeMismatch, "4x6", "6x4");
        assert_eq!((host, pinned.pixels().unwrap()), ([7; 24], &[0; 24][..]));
    });
}

/// A stream of another device, and the end of the message that names both.
fn stranger(stream: &Stream) -> (Stream, String) {
    let other = if stream.device() == Device::cpu() { private_twin(1 << 20) } else { Device::cpu() };
    (other.stream().unwrap(), format!("is on {other}, but the stream is on {}", stream.device()))
}

#[test]
fn images_on_another_device() {
    harmless(|stream, src, dst| {
        let (other, sides) = &stranger(stream);
        let mut foreign = other.zeros::<u8>(SIZE).unwrap();
        for call in UNARY {
            assert_refused!(call(stream, foreign.as_view(), src, dst), DeviceMismatch, "source", sides);
            assert_refused!(
                call(stream, src, src, &mut foreign.as_view_mut()),
                DeviceMismatch,
                "destination",
                sides
            );
        }
        for (operand, call) in BINARY {
            assert_refused!(call(stream, src, foreign.as_view(), dst), DeviceMismatch, operand, sides);
        }
        assert_refused!(
            stream.match_histogram_in_place(&mut *dst, &foreign),
            DeviceMismatch,
            "reference",
            sides
        );
        assert_refused!(stream.calc_hist(&foreign), DeviceMismatch, sides);
        assert_refused!(stream.fill(&mut foreign, 9), DeviceMismatch, sides);
        assert_refused!(stream.export(&foreign), DeviceMismatch, sides);
        assert_refused!(stream.download(&foreign), DeviceMismatch, sides);
        assert_refused!(
            stream.download_into(&foreign, HostViewMut::new(&mut [0; 24], SIZE)?),
            DeviceMismatch,
            sides
        );
        assert_refused!(
            stream.upload_into(HostView::new(&[9; 24], SIZE)?, &mut foreign),
            DeviceMismatch,
            sides
        );
        assert_eq!(other.download(foreign).unwrap(), [0; 24]);
    });
}

#[test]
fn objects_on_another_device() {
    harmless(|stream, src, dst| {
        let (other, sides) = &stranger(stream);
        let table = LookUpTable::<u8, u8>::from_slice(other, &[0; 256]).unwrap();
        assert_refused!(stream.look_up_into(src, &table, &mut *dst), DeviceMismatch, "table", sides);
        assert_refused!(stream.download(&table), DeviceMismatch, sides);
        let entries = other.zeros::<f32>((256, 256)).unwrap();
        assert_refused!(LookUpTable::<u16, _>::from_image(stream, &entries), DeviceMismatch, sides);

        let levels = Levels::new(other, &[0, 9]).unwrap();
        assert_refused!(stream.hist_range(src, &levels), DeviceMismatch, "levels", sides);
        assert_refused!(stream.download(&levels), DeviceMismatch, sides);

        let mut counts = Histogram::zeros(other, &[256], 1).unwrap();
        assert_refused!(stream.calc_hist_into(src, &mut counts), DeviceMismatch, "histogram", sides);
        assert_refused!(
            stream.match_histogram_in_place(&mut *dst, &counts),
            DeviceMismatch,
            "histogram",
            sides
        );

        let (event, pinned) = (other.record().unwrap(), PinnedImage::zeros(&other.device(), SIZE).unwrap());
        assert_refused!(stream.wait_for(&event), DeviceMismatch, "event", sides);
        assert_refused!(stream.upload_async(&pinned, &mut *dst), DeviceMismatch, sides);
    });
}
