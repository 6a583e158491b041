//! Rectangles, frames and splits of device images.

use cutone::{Rect, Shape};

use crate::common::{streams, upload};

fn counting() -> Vec<u16> {
    (0..4 * 3 * 3).collect()
}

#[test]
fn views_nest_in_either_order() {
    for stream in streams() {
        let (batch, outer, inner) =
            (upload(&stream, &counting(), (4, 3, 3)), Rect::new(1, 1, 3, 2), Rect::new(1, 1, 2, 1));
        let frames_first = batch.frames(1..3).unwrap().view(outer).unwrap().view(inner).unwrap();
        let frames_last = batch.view(outer).unwrap().view(inner).unwrap().frames(1..3).unwrap();
        for view in [frames_first, frames_last] {
            assert_eq!((view.shape(), view.pitch()), (Shape::from((2, 1, 2)), batch.pitch()));
            assert_eq!(stream.download(view).unwrap(), [22, 23, 34, 35]);
            assert_eq!(stream.download(view.frame(1).unwrap()).unwrap(), [34, 35]);
        }
    }
}

#[test]
fn splits_cover_an_image_exactly_once() {
    for stream in streams() {
        let mut batch = stream.zeros::<u8>((3, 2, 2)).unwrap();
        let (first, second) = batch.as_view_mut().split_at_frame(1).unwrap();
        let (top, bottom) = second.split_at_row(1).unwrap();
        let (left, right) = first.split_at_column(1).unwrap();
        for (part, bit) in [left, right, top, bottom].into_iter().zip([1, 2, 4, 8]) {
            stream.bitwise_xor_in_place(part, bit).unwrap();
        }
        assert_eq!(stream.download(batch).unwrap(), [1, 2, 2, 1, 2, 2, 4, 4, 4, 8, 8, 8]);
    }
}

/// The halves share machine words, which a kernel must not write back whole.
#[test]
fn one_half_of_an_image_can_be_computed_from_the_other() {
    let pixels: Vec<u8> = (0..2 * 37 * 3).collect();
    let with_inverse =
        |row: &[u8]| [row[..37].to_vec(), row[..37].iter().map(|value| !value).collect()].concat();
    for stream in streams() {
        let mut image = upload(&stream, &pixels, (74, 3));
        let (left, right) = image.as_view_mut().split_at_column(37).unwrap();
        stream.bitwise_not_into(&left, right).unwrap();
        assert_eq!(
            stream.download(image).unwrap(),
            pixels.chunks(74).flat_map(with_inverse).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_frame_can_be_the_operand_of_the_frames_after_it() {
    for stream in streams() {
        let mut batch = upload(&stream, &counting(), (4, 3, 3));
        let (first, rest) = batch.as_view_mut().split_at_frame(1).unwrap();
        stream.bitwise_xor_in_place(rest, &first).unwrap();
        let expected =
            counting().into_iter().map(|value| if value < 12 { value } else { value ^ (value % 12) });
        assert_eq!(stream.download(batch).unwrap(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_new_image_is_zero_where_an_old_one_lay() {
    for stream in streams() {
        drop(upload(&stream, &[0xffu8; 300 * 7], (300, 7)));
        assert_eq!(stream.download(stream.zeros::<u8>((300, 7)).unwrap()).unwrap(), [0; 300 * 7]);
    }
}
