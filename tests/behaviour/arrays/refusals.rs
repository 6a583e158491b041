//! Arrays that do not fit get an error that names the cause, and nothing is written.

use cutone::dynamic::{self, Depth, DynArray, Operation, RawArray, Scene};
use cutone::{AutoRange, ChannelOrder, Clahe, ClaheRule, ContinuousClahe, Equalize, Result, Stream};

use crate::common::streams;

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

fn zeros(stream: &Stream, shape: &[usize], layout: &str) -> DynArray<'static> {
    DynArray::zeros(stream, shape, Depth::U8).unwrap().with_layout(layout).unwrap()
}

/// A further array over the memory of `block`, which must outlive the stream's work on it.
fn alias(
    stream: &Stream,
    block: &DynArray<'_>,
    offset: u64,
    shape: &[usize],
    strides: &[isize],
) -> DynArray<'static> {
    let raw = RawArray::new(block.export(stream).unwrap().address + offset, Depth::U8, shape, strides);
    // SAFETY: the tests keep the samples inside the block, and download the block before they drop it.
    unsafe { DynArray::adopt(stream, raw, ()) }.unwrap()
}

#[test]
fn layouts_that_do_not_fit() {
    for stream in streams() {
        let plain = |shape: &[usize]| DynArray::zeros(&stream, shape, Depth::U8).unwrap();
        let run = |src: &DynArray<'_>| stream.apply_array(dynamic::bitwise_not(), src);
        refused(run(&plain(&[3, 8, 8])), "would have 8 channels, so name its layout: CHW, HWC, NHW or DHW");
        refused(run(&plain(&[1, 1, 1, 2, 2])), "more than 4 axes");
        refused(run(&plain(&[])), "needs an axis");
        refused(run(&plain(&[0, 4])), "is empty");
        refused(run(&zeros(&stream, &[0, 4, 4], "CHW")), "0 channels");
        for (layout, words) in [
            ("HW", "does not fit the shape [3, 8, 8]"),
            ("...NCHW", "does not fit"),
            ("chw", "capitals"),
            ("HYW", "two axes of rows"),
            ("NCH", "no axis of columns"),
        ] {
            refused(plain(&[3, 8, 8]).with_layout(layout), words);
        }
        refused(plain(&[3, 8]).slice(1, 4..9, 1), "no indices 4..9");
        refused(plain(&[3, 8]).slice(2, 0..1, 1), "axis 2");
        refused(plain(&[3, 8]).permute(&[1, 1]), "no order of 2 axes");
        refused(DynArray::zeros(&stream, &[1 << 40, 1 << 40], Depth::U8), "too many bytes");
        refused(DynArray::from_slice(&[0u8; 5], &[2, 3]), "expected 6, found 5");

        let (planes, volume) = (zeros(&stream, &[3, 8, 8], "CHW"), ContinuousClahe::new().volume(2));
        refused(stream.apply_array(dynamic::mean_of_frames(), &planes), "needs a batch");
        refused(
            stream
                .apply_array(dynamic::clahe(ClaheRule::continuous(volume, AutoRange::new()), None), &planes),
            "needs a volume",
        );
        refused(stream.apply_array(dynamic::add(&[1.0, 2.0], None), &planes), "expected 3, found 2");
        refused(
            stream.apply_array(dynamic::add(&plain(&[3, 8, 7]), None), &planes),
            "has the shape [3, 8, 7], but must have [3, 8, 8]",
        );
        refused(
            stream.apply_array(dynamic::copy().masked(&plain(&[2, 8, 8])), &planes),
            "without the axis of channels",
        );
        let color = || dynamic::clahe(ClaheRule::color(Clahe::new(), ChannelOrder::Rgb), None);
        refused(
            stream.apply_array(color().masked(&plain(&[3, 8, 8])), &planes),
            "under a mask that has several",
        );
        refused(stream.apply_array(color(), &zeros(&stream, &[5, 8, 8], "CHW")), "[u8; 3] or [u8; 4]");
        let scene = Scene::new(Clahe::new(), &[2, 3, 8, 8], Some("TZYX"), Depth::U8).unwrap();
        refused(
            stream.apply_array(scene.count_tiles(&[0, 2, 0, 0]), &plain(&[1, 2, 8, 8])),
            "not inside a scene",
        );
        refused(stream.apply_array(scene.count_tiles(&[0, 0]), &plain(&[1, 2, 8, 8])), "expected 4, found 2");
    }
}

#[test]
fn destinations_that_cannot_be_written() {
    for stream in streams() {
        let block = DynArray::zeros(&stream, &[8, 16], Depth::U8).unwrap();
        let part = |offset, strides: [isize; 2]| alias(&stream, &block, offset, &[8, 8], &strides);
        let invert = |src: &DynArray<'_>, mut dst: DynArray<'_>| {
            stream.apply_array_into(dynamic::bitwise_not(), src, &mut dst)
        };
        let left = part(0, [16, 1]);
        refused(invert(&left, part(4, [16, 1])), "partly overlaps the source");
        refused(invert(&left, part(0, [1, 16])), "partly overlaps the source");
        refused(invert(&left, part(8, [0, 1])), "its axes overlap");
        refused(invert(&left, part(8, [4, 1])), "its axes overlap");
        refused(invert(&left, part(8, [16, 1]).view()), "read-only");
        refused(
            invert(&left, DynArray::zeros(&stream, &[8, 9], Depth::U8).unwrap()),
            "has the shape [8, 9], but must have [8, 8]",
        );
        refused(invert(&left, DynArray::zeros(&stream, &[8, 8], Depth::I8).unwrap()), "must have u8");
        let (sources, mut dsts) =
            ([part(0, [16, 1]), part(8, [16, 1])], [part(8, [16, 1]), part(0, [16, 1])]);
        refused(
            stream.apply_each_array_into(dynamic::equalize(Equalize::new()), &sources, &[], &mut dsts),
            "another picture's source",
        );
        assert_eq!(stream.download(&block).unwrap(), [0; 128]);

        invert(&left, part(8, [16, 1])).unwrap();
        // The destination may also be the second operand.
        stream
            .apply_array_into(dynamic::subtract(&left, None), &part(8, [16, 1]), &mut part(0, [16, 1]))
            .unwrap();
        assert_eq!(stream.download(&block).unwrap(), [255; 128]);
    }
}

#[test]
fn many_columns_of_one_array_are_a_list_in_place() {
    let (stream, columns) = (super::model::cpu(), 3000);
    let block = DynArray::zeros(&stream, &[4, columns], Depth::U8).unwrap();
    let list = |moved: usize| {
        (0..columns)
            .map(|at| at - usize::from(at == moved))
            .map(|at| alias(&stream, &block, at as u64, &[4, 1], &[columns as isize, 1]))
            .collect::<Vec<_>>()
    };
    let run = |mut dsts: Vec<_>| {
        stream.apply_each_array_into(
            dynamic::clahe(Clahe::new().grid(1, 1).clip_limit(0.0), None),
            &list(columns),
            &[],
            &mut dsts,
        )
    };
    refused(run(list(1500)), "another picture's");
    assert!(stream.download(&block).unwrap().iter().all(|&sample| sample == 0));
    run(list(columns)).unwrap();
    assert!(stream.download(&block).unwrap().iter().all(|&sample| sample == 255));
}

#[test]
fn an_empty_batch_gives_an_empty_result() {
    for stream in streams() {
        let batch = zeros(&stream, &[2, 0, 5, 4, 6], "...CHW");
        let shape = |operation: &dyn Operation| {
            stream.apply_array(operation, &batch).map(|result| result.shape().to_vec())
        };
        assert_eq!(shape(&dynamic::clahe(Clahe::new(), None)).unwrap(), [2, 0, 5, 4, 6]);
        assert_eq!(
            shape(&dynamic::add(&batch, None).masked(&zeros(&stream, &[4, 6], "HW"))).unwrap(),
            [2, 0, 5, 4, 6]
        );
        assert_eq!(shape(&dynamic::calc_hist()).unwrap(), [2, 0, 5, 256]);
        assert!(stream.download(&batch).unwrap().is_empty());
        refused(shape(&dynamic::mean_of_frames()), "is empty");
        refused(shape(&dynamic::tone_range(AutoRange::new().joint_frames(true))), "is empty");
    }
}
